use std::sync::Arc;

use futures::future::{AbortHandle, abortable};
use holdout_spec::{Diagnostic, ExperimentJson, JsonPath, Results};

use holdout_study::DeviceChoice;
use reactive_graph::computed::Memo;
use reactive_graph::graph::untrack;
use reactive_graph::owner::StoredValue;
use reactive_graph::prelude::*;
use reactive_graph::signal::{ReadSignal, RwSignal, WriteSignal, signal};
use reactive_graph::spawn_local;

use crate::editor::EditorKind;
use crate::platform::{Browser, Service};

use crate::{AUTO_RUN_MAX_SECONDS, Editor, LocalState, Progress, Route, Router, RunRecord, Step};

pub const STOPPED_MESSAGE: &str = "The run was stopped.";

/// Runs an editor's document, and holds the history of its runs.
#[derive(Clone, Copy)]
pub struct Runner {
    /// The complete runs, oldest first.
    pub runs: ReadSignal<Vec<Arc<RunRecord>>>,
    set_runs: WriteSignal<Vec<Arc<RunRecord>>>,
    /// The run whose results are displayed. It may be incomplete.
    pub selected_run: ReadSignal<Option<Arc<RunRecord>>>,
    set_selected_run: WriteSignal<Option<Arc<RunRecord>>>,
    /// `selected_run`, with the results of the selected horizon at the top level.
    pub selected_horizon_run: Memo<Option<Arc<RunRecord>>>,
    horizon: RwSignal<Option<usize>>,
    /// The document's classification threshold, if it is valid. It applies to the selected run at once.
    pub threshold: Memo<Option<f64>>,
    /// The document that [`Self::set_threshold`] last produced.
    threshold_document: StoredValue<Option<Arc<ExperimentJson>>>,
    /// The number of the latest run, if it only rescored the run before it at another threshold.
    rescored_run_number: StoredValue<Option<usize>>,
    pub progress: ReadSignal<Option<Progress>>,
    set_progress: WriteSignal<Option<Progress>>,
    pub is_running: Memo<bool>,
    pub device: ReadSignal<DeviceChoice>,
    set_device: WriteSignal<DeviceChoice>,
    /// Is cleared when another document opens.
    pub local_state: LocalState,
    abort_handle: StoredValue<Option<AbortHandle>>,
    pub(crate) editor: Editor,
    pub(crate) router: Router,
    browser: Service<dyn Browser>,
}

impl Runner {
    pub(crate) fn new(editor: Editor, router: Router, browser: Service<dyn Browser>) -> Self {
        let (runs, set_runs) = signal(Vec::new());
        let (selected_run, set_selected_run) = editor.selected_run.split();
        let (progress, set_progress) = signal(None);
        let (device, set_device) = signal(DeviceChoice::default());
        let local_state = LocalState::default();
        let horizon = local_state.create_signal("horizon");
        Self {
            runs,
            set_runs,
            selected_run,
            set_selected_run,
            selected_horizon_run: Memo::new(move |_| Some(selected_run.get()?.select_horizon(horizon.get()))),
            horizon,
            threshold: Memo::new(move |_| {
                let threshold = editor.document_with_defaults.read().0["threshold"].as_f64();
                threshold.filter(|threshold| (0.0..=1.0).contains(threshold))
            }),
            threshold_document: StoredValue::default(),
            rescored_run_number: StoredValue::default(),
            progress,
            set_progress,
            is_running: Memo::new(move |_| progress.read().is_some()),
            device,
            set_device,
            local_state,
            abort_handle: StoredValue::default(),
            editor,
            router,
            browser,
        }
    }

    /// Returns a key in `local_state` for the setting `name`. An edit of the document's `sections` changes the key, so
    /// that an older choice in a view cannot override the edit.
    pub fn format_setting_key(self, name: &str, sections: &[&str]) -> String {
        let document = self.editor.document.get_untracked();
        let values: Vec<_> = sections.iter().map(|&section| &document.0[section]).collect();
        format!("{name}/{:x}", holdout_codec::hash_value(&values))
    }

    pub fn set_device(self, device: DeviceChoice) {
        self.set_device.set(device);
    }

    pub fn select_horizon(self, horizon: Option<usize>) {
        self.horizon.set(horizon);
    }

    /// Stores `threshold` in the document. If nothing else has changed since the selected run, runs again to score
    /// at `threshold`, unless the fits are slow and not cached. Consecutive calls form one undo step and one run.
    pub fn set_threshold(self, threshold: f64) {
        let path = JsonPath::from_dotted("threshold");
        let record = self.selected_run.get_untracked().filter(|record| {
            let mut document = ExperimentJson::clone(&self.editor.document.get_untracked());
            document.set(&path, record.document.get(&path).cloned());
            document.has_same_settings(&record.document)
        });
        self.editor.set_typed_value(&path, Some(threshold.into()));
        let Some(record) = record else { return };
        self.threshold_document.set_value(Some(self.editor.document.get_untracked()));
        let is_cached = !record.is_stored && record.results.is_complete();
        if is_cached || self.is_running.get_untracked() {
            self.start_run()
        } else {
            self.start_run_if_short()
        }
    }

    /// Runs the document, publishing partial results, and navigates to Results or to the step with an error.
    pub async fn run_document(self) -> Result<Arc<Results>, String> {
        self.stop_run();
        let (run, abort_handle) = abortable(self.execute_run(self.editor.document.get_untracked()));
        self.abort_handle.set_value(Some(abort_handle));
        self.set_progress.set(Some(Progress::default()));
        if !self.router.route.read_untracked().is_results_step() {
            self.navigate_to_step(Step::Results);
        }
        let result = run.await.map_err(|_| STOPPED_MESSAGE)?;
        self.stop_run();
        result.map_err(|diagnostics| {
            self.navigate_to_step(Step::from_path(&diagnostics[0].path));
            let message = diagnostics[0].to_string();
            self.editor.replace_diagnostics(diagnostics);
            message
        })
    }

    fn navigate_to_step(self, step: Step) {
        if self.editor.kind == EditorKind::Study {
            self.router.navigate(&step.to_route());
        }
    }

    async fn execute_run(self, document: Arc<ExperimentJson>) -> Result<Arc<Results>, Vec<Diagnostic>> {
        let (table, plan) = self.editor.prepare_plan(&document).await?;
        let is_rescoring =
            self.threshold_document.read_value().as_ref().is_some_and(|other| Arc::ptr_eq(other, &document));
        let run_count = self.runs.read_untracked().len();
        let is_latest_selected =
            self.selected_run.read_untracked().as_ref().is_some_and(|run| run.number == run_count);
        let replaces_latest =
            is_rescoring && is_latest_selected && self.rescored_run_number.get_value() == Some(run_count);
        let number = run_count + usize::from(!replaces_latest);
        let publish_results = |results| {
            let record = Arc::new(RunRecord {
                number,
                key: self.browser.get_value().generate_id(),
                is_stored: false,
                document: document.clone(),
                file: table.file.clone(),
                results: Arc::new(results),
            });
            self.set_selected_run.set(Some(record.clone()));
            record
        };
        let on_progress = |progress, partial_results: Option<Results>| {
            self.set_progress.set(Some(progress));
            partial_results.map(publish_results);
        };
        let results =
            self.editor.compute.run_experiment(plan, &table, self.device.get_untracked(), &on_progress).await;
        let record = publish_results(results.map_err(|diagnostic| vec![diagnostic])?);
        self.set_runs.update(|runs| {
            runs.truncate(number - 1);
            runs.push(record.clone());
        });
        self.threshold_document.set_value(None);
        self.rescored_run_number.set_value(is_rescoring.then_some(number));
        Ok(record.results.clone())
    }

    pub fn start_run(self) {
        spawn_local(async move { drop(self.run_document().await) });
    }

    /// Starts a run if the document is valid, has no current results, and should take at most [`AUTO_RUN_MAX_SECONDS`].
    pub fn start_run_if_short(self) {
        let document = self.editor.document.get_untracked();
        spawn_local(async move {
            let Ok((_, plan)) = self.editor.prepare_plan(&document).await else { return };
            if untrack(|| self.editor.compute.estimate_seconds(&plan)) <= AUTO_RUN_MAX_SECONDS
                && document == self.editor.document.get_untracked()
                && self.progress.read_untracked().is_none()
                && untrack(|| self.get_current_run()).is_none()
            {
                self.start_run();
            }
        });
    }

    /// Reloads the data file after it has become available, and starts a short run if the route shows results.
    pub(crate) fn resume_with_source(self) {
        self.editor.reload_source();
        let route = self.router.route.get_untracked();
        if route.is_results_step() || matches!(route, Route::Embed(_)) {
            self.start_run_if_short();
        }
    }

    /// Terminates the busy workers. Finished fits stay displayed and cached, so the next run resumes from them.
    pub fn stop_run(self) {
        if let Some(abort_handle) = self.abort_handle.try_update_value(Option::take).flatten() {
            abort_handle.abort();
            self.set_progress.set(None);
            self.editor.compute.prestart_workers();
        }
    }

    /// Whether the document, apart from its title, or the data file has changed since `record` was run.
    pub fn is_outdated(self, record: &RunRecord) -> bool {
        !self.editor.document.read().has_same_settings(&record.document)
            || self.editor.table.read().as_ref().is_some_and(|table| table.file.hash() != record.file.hash())
    }

    /// Returns the selected run if it is complete and not outdated.
    pub fn get_current_run(self) -> Option<Arc<RunRecord>> {
        self.selected_run.get().filter(|record| record.results.is_complete() && !self.is_outdated(record))
    }

    /// Selects `record`, and restores its document and data file.
    pub fn restore_run(self, record: Arc<RunRecord>) {
        self.stop_run();
        self.editor.compute.blobs.register(&record.file);
        self.editor.replace_document(ExperimentJson::clone(&record.document));
        self.editor.reload_source();
        self.set_selected_run.set(Some(record));
    }

    /// Opens `document` in the editor. With `keeps_history`, the undo history and the earlier runs remain.
    pub(crate) fn open_document(self, document: ExperimentJson, keeps_history: bool) {
        self.stop_run();
        self.set_selected_run.set(None);
        self.local_state.clear();
        self.rescored_run_number.set_value(None);
        if !keeps_history {
            self.set_runs.set(Vec::new());
        }
        self.editor.open_document(document, keeps_history);
    }

    /// Replaces the history with `records`, of which the last may be incomplete.
    ///
    /// Selects the latest that is incomplete or is of the open document, as a restored run is. Otherwise selects the last.
    pub(crate) fn load_runs(self, mut records: Vec<Arc<RunRecord>>) {
        let document = self.editor.document.get_untracked();
        let file = self.editor.compute.blobs.lookup(document.get_text("data.source").unwrap_or_default());
        let selected = records.iter().rfind(|record| {
            let has_same_file = file.as_ref().is_none_or(|file| file.hash() == record.file.hash());
            !record.results.is_complete() || (record.document == document && has_same_file)
        });
        self.set_selected_run.set(selected.or(records.last()).cloned());
        records.retain(|record| record.results.is_complete());
        self.set_runs.set(records);
    }
}
