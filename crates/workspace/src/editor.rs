use std::sync::Arc;

use holdout_authoring::{difference_new_models, reconcile_after_edit};
use holdout_spec::schema::TaskType;
use holdout_spec::{Diagnostic, ExperimentJson, JsonPath};
use holdout_study::ExperimentPlan;
use reactive_graph::computed::Memo;
use reactive_graph::effect::Effect;
use reactive_graph::prelude::*;
use reactive_graph::signal::{ReadSignal, RwSignal, Trigger, WriteSignal, signal};
use serde_json::Value;

use crate::history::History;
use crate::kept_candidates::pin_kept_candidates;
use crate::{ComputeClient, LoadedTable, RunRecord, TaskHandle};

#[derive(Clone, Copy, PartialEq)]
pub(crate) enum EditorKind {
    Study,
    /// Edits a lesson step's experiment, which is never saved and whose runs do not navigate.
    Lesson,
}

/// The experiment being edited, its undo history, and the table, plan and diagnostics that derive from it.
#[derive(Clone, Copy)]
pub struct Editor {
    /// JSON null if no experiment is open.
    pub document: Memo<Arc<ExperimentJson>>,
    pub document_with_defaults: Memo<Arc<ExperimentJson>>,
    pub table: ReadSignal<Option<Arc<LoadedTable>>>,
    set_table: WriteSignal<Option<Arc<LoadedTable>>>,
    /// The fraction of the file that has been parsed, while it is being parsed.
    pub read_progress: ReadSignal<Option<f64>>,
    set_read_progress: WriteSignal<Option<f64>>,
    /// The plan of the last valid document. It remains while the document is invalid.
    pub plan: ReadSignal<Option<Arc<ExperimentPlan>>>,
    set_plan: WriteSignal<Option<Arc<ExperimentPlan>>>,
    pub diagnostics: ReadSignal<Vec<Diagnostic>>,
    set_diagnostics: WriteSignal<Vec<Diagnostic>>,
    history: RwSignal<History>,
    /// Fires when `data.source` may resolve to another file although the document is unchanged.
    source_changed: Trigger,
    /// The run that the editor's runner displays. Only the runner writes it.
    pub(crate) selected_run: RwSignal<Option<Arc<RunRecord>>>,
    pub(crate) kind: EditorKind,
    pub(crate) compute: ComputeClient,
}

impl Editor {
    pub(crate) fn new(kind: EditorKind, compute: ComputeClient) -> Self {
        let history = RwSignal::new(History::default());
        let document = Memo::new(move |_| history.with(History::get_current));
        let (table, set_table) = signal(None);
        let (read_progress, set_read_progress) = signal(None);
        let (plan, set_plan) = signal(None);
        let (diagnostics, set_diagnostics) = signal(Vec::new());
        let editor = Self {
            document,
            document_with_defaults: Memo::new(move |_| Arc::new(document.read().with_defaults())),
            table,
            set_table,
            read_progress,
            set_read_progress,
            plan,
            set_plan,
            diagnostics,
            set_diagnostics,
            history,
            source_changed: Trigger::new(),
            selected_run: RwSignal::new(None),
            kind,
            compute,
        };
        Effect::new(move |_: Option<TaskHandle>| {
            editor.source_changed.track();
            let document = document.get();
            TaskHandle::spawn(async move {
                if !document.0.is_null() {
                    set_diagnostics.set(editor.prepare_plan(&document).await.err().unwrap_or_default());
                }
            })
        });
        editor
    }

    /// Loads the table and builds the plan of `document`. Publishes each if `document` is still current.
    pub(crate) async fn prepare_plan(
        self,
        document: &ExperimentJson,
    ) -> Result<(Arc<LoadedTable>, Arc<ExperimentPlan>), Vec<Diagnostic>> {
        let is_current = || **self.document.read_untracked() == *document;
        let experiment = document.validate();
        if self.table.read_untracked().as_ref().map(|table| table.file.source.as_str())
            != document.get_text("data.source")
        {
            self.publish_table(None);
            self.report_read_progress(Some(0.0));
        }
        let table = self
            .compute
            .load_table(document, move |fraction| self.report_read_progress(Some(fraction)))
            .await;
        if is_current() {
            self.report_read_progress(None);
            self.publish_table(table.clone().ok());
        }
        let table = match (table, experiment) {
            (Ok(table), Ok(_)) => table,
            (table, experiment) => {
                return Err(table.err().into_iter().chain(experiment.err().unwrap_or_default()).collect());
            }
        };
        let plan = self.compute.build_plan(document, &table).await.map_err(|diagnostic| vec![diagnostic])?;
        if is_current() {
            self.set_plan.set(Some(plan.clone()));
        }
        Ok((table, plan))
    }

    fn publish_table(self, table: Option<Arc<LoadedTable>>) {
        if *self.table.read_untracked() != table {
            self.set_plan.set(None);
            self.set_table.set(table);
        }
    }

    pub fn report_read_progress(self, fraction: Option<f64>) {
        self.set_read_progress.set(fraction);
    }

    /// Adds a diagnostic that a worker found outside validation. The next edit clears it.
    pub fn add_diagnostic(self, diagnostic: &Diagnostic) {
        if !self.diagnostics.read_untracked().contains(diagnostic) {
            self.set_diagnostics.write().push(diagnostic.clone());
        }
    }

    pub fn replace_diagnostics(self, diagnostics: Vec<Diagnostic>) {
        self.set_diagnostics.set(diagnostics);
    }

    /// Returns the diagnostic that says why `data.source` could not be loaded.
    pub fn find_source_diagnostic(self) -> Option<Diagnostic> {
        let path = JsonPath::from_dotted("data.source");
        self.diagnostics.read().iter().find(|diagnostic| diagnostic.path == path).cloned()
    }

    /// Resolves `data.source` again, after the blob store has changed.
    pub(crate) fn reload_source(self) {
        self.source_changed.notify();
    }

    /// Subscribes the current effect to changes of the file that `data.source` resolves to.
    pub(crate) fn track_source(self) {
        self.table.track();
        self.source_changed.track();
    }

    /// Returns the task type as far as it is known, which determines the options that the forms offer.
    pub fn get_task_type(self) -> TaskType {
        let declared = TaskType::from_json(&self.document.read().0);
        let infer_classes = || {
            self.plan
                .read()
                .as_ref()?
                .get_task_type()
                .has_classes
                .filter(|_| self.diagnostics.read().is_empty())
        };
        TaskType { has_classes: declared.has_classes.or_else(infer_classes), ..declared }
    }

    pub fn is_open(self) -> bool {
        !self.document.read().0.is_null()
    }

    /// Switches to another experiment. With `keeps_history`, Undo returns to the previous one.
    pub(crate) fn open_document(self, document: ExperimentJson, keeps_history: bool) {
        self.set_diagnostics.set(Vec::new());
        if !keeps_history {
            self.history.set(History::default());
        }
        self.replace_document(document);
        self.reload_source();
    }

    /// Replaces the document as one undo step, without adjusting dependent settings.
    pub fn replace_document(self, document: ExperimentJson) {
        self.history.update(|history| history.push(document, None));
    }

    /// Applies `change` and adjusts the settings that depend on it, as one undo step.
    pub fn edit_document(self, change: impl FnOnce(&mut ExperimentJson)) {
        self.apply_edit(None, change);
    }

    /// Sets the value at `path`, or removes it if `value` is `None`.
    pub fn set_value(self, path: &JsonPath, value: Option<Value>) {
        self.edit_document(|document| document.set(path, value));
    }

    /// Like [`Self::set_value`], but consecutive calls with one `path` form a single undo step.
    pub fn set_typed_value(self, path: &JsonPath, value: Option<Value>) {
        self.apply_edit(Some(path.clone()), |document| document.set(path, value));
    }

    fn apply_edit(self, typed_path: Option<JsonPath>, change: impl FnOnce(&mut ExperimentJson)) {
        let previous = self.document.get_untracked();
        let mut document = ExperimentJson::clone(&previous);
        change(&mut document);
        let (plan, run) = (self.plan.get_untracked(), self.selected_run.get_untracked());
        pin_kept_candidates(&previous, &mut document, plan.as_deref(), run.as_deref());
        if let Some(table) = self.table.get_untracked() {
            reconcile_after_edit(&previous, &mut document, &table.parsed);
        }
        // A lesson demonstrates what a trend does to a tree model, so its models are not differenced.
        if self.kind == EditorKind::Study && plan.is_some_and(|plan| plan.has_trend()) {
            difference_new_models(&previous, &mut document);
        }
        self.history.update(|history| history.push(document, typed_path));
    }

    pub fn can_undo(self) -> bool {
        self.history.with(History::can_undo)
    }

    pub fn can_redo(self) -> bool {
        self.history.with(History::can_redo)
    }

    pub fn undo(self) {
        self.history.update(History::undo);
    }

    pub fn redo(self) {
        self.history.update(History::redo);
    }
}
