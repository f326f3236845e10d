//! Converts the open workspace to and from snapshots and projects.

use std::sync::Arc;

use holdout_examples::Example;
use holdout_spec::{Diagnostic, ExperimentJson};
use holdout_storage::{Project, StoredRun, StoredWorkspace, Workspace};
use itertools::Itertools;
use reactive_graph::computed::Memo;
use reactive_graph::effect::Effect;
use reactive_graph::prelude::*;
use reactive_graph::signal::RwSignal;
use serde_bytes::ByteBuf;
use serde_json::json;

use super::Session;
use super::models::get_model_route;
use crate::platform::StorageError;
use crate::{DataFile, Route, RunRecord, Snapshot, Step};

/// Whether two partial results are of one run and have the same models finished.
fn has_same_statuses(first: &RunRecord, second: &RunRecord) -> bool {
    let list_statuses =
        |record: &RunRecord| record.results.models.values().map(|model| model.status).collect_vec();
    Arc::ptr_eq(&first.document, &second.document) && list_statuses(first) == list_statuses(second)
}

impl Session {
    pub(super) fn start_autosave(self) {
        // Partial results are saved when a model finishes, and not on every update of a learning curve.
        let run_to_save = Memo::new(move |previous: Option<&Option<Arc<RunRecord>>>| {
            let (previous, current) = (previous.cloned().flatten(), self.runner.selected_run.get()?);
            let unchanged = previous
                .filter(|previous| self.runner.is_running.get() && has_same_statuses(previous, &current));
            Some(unchanged.unwrap_or(current))
        });
        self.save_on_change(self.study_id, Box::new(move || self.create_study_snapshot(run_to_save.get())));
        self.save_on_change(self.forecast_id, Box::new(move || self.create_forecast_snapshot()));
        self.save_on_change(self.model_id, Box::new(move || self.create_model_snapshot()));
    }

    fn save_on_change(
        self,
        id: RwSignal<Option<String>>,
        create_snapshot: Box<dyn Fn() -> Option<Snapshot>>,
    ) {
        Effect::new(move || {
            if let Some((id, snapshot)) = id.get().zip(create_snapshot())
                // `EmbedStore` saves an embedded study or forecast.
                && (snapshot.is_model || !self.router.is_embedded())
            {
                self.autosave.enqueue_snapshot(id, snapshot);
            }
        });
        Effect::new(move || {
            if let Some(copy_id) = self.autosave.find_copy_id(id.get_untracked().as_deref()) {
                id.set(Some(copy_id));
                self.notifications.show_alert(
                    "Another tab has also changed this work, so this tab continues in a copy. Both versions are listed on the Home page.",
                );
            }
        });
    }

    /// Whether closing the tab would lose edits that are neither in storage nor downloaded.
    pub fn has_unsaved_edits(self) -> bool {
        self.editor.document.get_untracked() != self.last_exported_document.get_value()
            && !self.autosave.is_saved()
    }

    /// Records that the user has downloaded the current document.
    pub fn mark_exported(self) {
        self.last_exported_document.set_value(self.editor.document.get_untracked());
    }

    fn attach_file(self, workspace: Workspace, runs: Vec<Arc<RunRecord>>) -> Snapshot {
        let file = self.blobs.lookup(workspace.source()).filter(|file| !file.is_example());
        let local_state = self.get_local_state(workspace.forecast.is_some());
        Snapshot::new(
            Workspace { file: file.as_ref().map(DataFile::hash), ..workspace },
            runs,
            file,
            local_state,
        )
    }

    fn create_study_snapshot(self, selected_run: Option<Arc<RunRecord>>) -> Option<Snapshot> {
        self.editor.track_source();
        let mut runs = self.runner.runs.get();
        runs.extend(selected_run.filter(|record| !runs.contains(record)));
        self.editor.is_open().then(|| {
            let experiment = ExperimentJson::clone(&self.editor.document.get());
            self.attach_file(
                Workspace { experiment, device: self.runner.device.get(), ..Workspace::default() },
                runs,
            )
        })
    }

    fn create_forecast_snapshot(self) -> Option<Snapshot> {
        let forecaster = self.forecaster;
        forecaster.table.track();
        let experiment = ExperimentJson(
            json!({"title": forecaster.title.get(), "data": {"source": forecaster.source.get()?}}),
        );
        let workspace =
            Workspace { experiment, forecast: Some(forecaster.options.get()), ..Workspace::default() };
        Some(self.attach_file(workspace, Vec::new()))
    }

    /// Returns the displayed workspace, pinned to the device that computed its results.
    pub fn create_snapshot(self) -> Option<Snapshot> {
        if self.is_forecast_displayed() {
            return self.create_forecast_snapshot();
        }
        let snapshot = self.create_study_snapshot(self.runner.selected_run.get())?;
        let current_run = self.runner.selected_run.get().filter(|record| !self.runner.is_outdated(record));
        let workspace =
            snapshot.workspace.with_pinned_device(current_run.as_ref().map(|record| &*record.results));
        Some(Snapshot { workspace, ..snapshot })
    }

    /// Opens `project` as a new workspace without fitting anything, and returns the route that displays it.
    pub(crate) async fn open_project(self, project: Project) -> Result<Route, Diagnostic> {
        self.open_workspace(project.work, project.runs, &self.create_files(project.files), &[]).await
    }

    /// Returns unnamed files, which a workspace finds by hash.
    pub(crate) fn create_files(self, contents: Vec<ByteBuf>) -> Vec<DataFile> {
        contents.into_iter().map(|bytes| self.blobs.create_file("", bytes.into_vec())).collect()
    }

    /// `workspace` and `runs` refer to `files` by hash. `run_keys` are the keys of `runs`, if those are in storage.
    pub(super) async fn open_workspace(
        self,
        workspace: Workspace,
        runs: Vec<StoredRun>,
        files: &[DataFile],
        run_keys: &[String],
    ) -> Result<Route, Diagnostic> {
        let find_file = |source: &str, hash: Option<u64>| {
            let hash = hash.filter(|_| Example::from_source(source).is_none())?;
            Some(files.iter().find(|file| file.hash() == hash)?.with_source(source))
        };
        let mut records = Vec::new();
        for (index, run) in runs.into_iter().enumerate() {
            let source = run.experiment.get_text("data.source").unwrap_or_default();
            let file = match find_file(source, run.file) {
                Some(file) => file,
                None if Example::from_source(source).is_some() => self.blobs.load_file(source).await?,
                None => return Err(Diagnostic::from_message("The data for one of its runs is missing.")),
            };
            records.push(Arc::new(RunRecord {
                number: index + 1,
                key: run_keys.get(index).cloned().unwrap_or_else(|| self.browser.get_value().generate_id()),
                is_stored: true,
                document: Arc::new(run.experiment),
                file,
                results: run.results,
            }));
        }
        match find_file(workspace.source(), workspace.file) {
            Some(file) => self.blobs.register(&file),
            None => self.blobs.invalidate(workspace.source(), workspace.file),
        }
        if let Some(options) = workspace.forecast.clone() {
            self.open_forecast(workspace.source(), workspace.title(), options);
            return Ok(Route::QuickForecast);
        }
        let step = if records.is_empty() { Step::Data } else { Step::Results };
        self.open_study(workspace.experiment);
        self.runner.set_device(workspace.device);
        self.runner.load_runs(records);
        Ok(step.to_route())
    }

    /// Opens the saved workspace `id`, so that edits are saved to it, and returns the route that displays it.
    pub async fn resume_workspace(self, id: String) -> Result<Route, Diagnostic> {
        let fail =
            |reason: &str| Diagnostic::from_message(format!("The saved work could not be opened: {reason}"));
        let loaded = self.autosave.load_workspace(&id).await.map_err(|StorageError(reason)| fail(&reason))?;
        let (stored, project) = loaded.ok_or_else(|| fail("it has been deleted."))?;
        if stored.is_model {
            return Ok(get_model_route(&stored));
        }
        let files = self.create_files(project.files);
        let route = self.open_workspace(project.work, project.runs, &files, &stored.runs).await?;
        self.continue_saved_workspace(id, stored, &files);
        Ok(route)
    }

    /// Gives the workspace that has just opened the ID and the local state of `stored`, whose files are `files`.
    pub(super) fn continue_saved_workspace(self, id: String, stored: StoredWorkspace, files: &[DataFile]) {
        let is_forecast = stored.work.forecast.is_some();
        self.autosave.set_base_revision(&id, Some(&stored));
        self.get_local_state(is_forecast).load_stored(stored.local, files);
        if is_forecast { self.forecast_id } else { self.study_id }.set(Some(id));
    }
}
