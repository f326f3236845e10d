//! The state of an embedded study or quick forecast: its link, and the reader's file and settings.

use std::sync::Arc;

use holdout_authoring::{
    AutoForecastOptions, find_target_source, get_source_title, infer_has_classes, is_series,
    list_target_candidates, rebind_dataset,
};
use holdout_spec::{Diagnostic, ExperimentJson, JsonPath};
use holdout_storage::{Control, Link, Project, StoredLocalState, Workspace, bind_controls};
use reactive_graph::effect::Effect;
use reactive_graph::graph::untrack;
use reactive_graph::owner::StoredValue;
use reactive_graph::prelude::*;
use reactive_graph::signal::{ReadSignal, RwSignal, WriteSignal, signal};

use crate::{AutosaveQueue, DataFile, Forecaster, LoadedTable, LocalState, Session, Snapshot};

const WORKSPACE_ID_PREFIX: &str = "embed-";

/// Whether the saved workspace `id` holds a reader's changes to an embed. Only that embed can open it.
pub fn is_embed_workspace_id(id: &str) -> bool {
    id.starts_with(WORKSPACE_ID_PREFIX)
}

#[derive(Clone, Copy)]
pub struct EmbedStore {
    /// The file that the reader has supplied: their own data, or the data that the link names but does not contain.
    pub user_file: ReadSignal<Option<DataFile>>,
    set_user_file: WriteSignal<Option<DataFile>>,
    link: StoredValue<Link>,
    /// The ID under which changes are saved. It is `None` until the saved ones are restored, and in a preview.
    workspace_id: RwSignal<Option<String>>,
    /// Whether storage has an entry, which a reset has to overwrite.
    is_stored: StoredValue<bool>,
    session: Session,
    forecaster: Forecaster,
    autosave: AutosaveQueue,
}

impl EmbedStore {
    pub(crate) fn new(session: Session, forecaster: Forecaster, autosave: AutosaveQueue) -> Self {
        let (user_file, set_user_file) = signal(None);
        let store = Self {
            user_file,
            set_user_file,
            link: StoredValue::default(),
            workspace_id: RwSignal::default(),
            is_stored: StoredValue::default(),
            session,
            forecaster,
            autosave,
        };
        Effect::new(move || store.save_changes());
        store
    }

    /// Opens `link`. If `is_persistent`, restores the reader's earlier changes, and saves further ones.
    pub async fn open_link(self, link: Link, is_persistent: bool) -> Result<(), Diagnostic> {
        // The URL is hashed, because a later release may serialise the same link differently.
        let hash = holdout_codec::hash_bytes(self.session.router.read_address().to_path().as_bytes());
        let id = format!("{WORKSPACE_ID_PREFIX}{hash:016x}");
        self.workspace_id.set(None);
        self.link.set_value(link.clone());
        let saved = if is_persistent { self.autosave.load_workspace(&id).await.ok().flatten() } else { None };
        self.is_stored.set_value(saved.is_some());
        let result = match saved {
            Some((stored, Project { work, files, .. })) => {
                self.autosave.set_base_revision(&id, Some(&stored));
                let files = self.session.create_files(files);
                let file = files.iter().find(|file| Some(file.hash()) == work.file);
                let file = file.map(|file| file.with_source(work.source()));
                let result = self.open_state(work, file).await;
                let local_state = self.get_local_state();
                let fingerprint = untrack(|| local_state.get_fingerprint());
                local_state.load_stored(StoredLocalState { fingerprint, ..stored.local }, &files);
                result
            }
            None => self.open_state(link.work, None).await,
        };
        self.workspace_id.set(is_persistent.then_some(id));
        result
    }

    /// Returns to the link's settings and data. The file that stands in for the link's data remains.
    pub async fn reset_changes(self) -> Result<(), Diagnostic> {
        let file = self.user_file.get_untracked().filter(|file| !self.is_user_dataset(file));
        self.open_state(self.link.get_value().work, file).await
    }

    async fn open_state(self, mut work: Workspace, file: Option<DataFile>) -> Result<(), Diagnostic> {
        let (session, link) = (self.session, self.link.get_value());
        self.set_user_file.set(file.clone());
        match file {
            Some(file) if self.is_user_dataset(&file) => {
                session.blobs.register(&file);
                session.open_link(&Link { work, data: None, ..link }).await?;
            }
            None if link.is_empty_forecast() => session.open_study(ExperimentJson::default()),
            _ => {
                work.experiment.set(&JsonPath::from_dotted("data.source"), Some(link.work.source().into()));
                work.file = link.work.file;
                // A forecast whose data is pending would otherwise leave the previous one open.
                session.close_forecast();
                session.open_link(&Link { work, ..link }).await?;
                if let Some((file, pending_link)) = file.zip(session.pending_link.get_untracked()) {
                    session.blobs.register(&file);
                    session.attach_link_data(pending_link, &file.source).await?;
                }
            }
        }
        if untrack(|| session.editor.is_open()) {
            session.runner.start_run_if_short();
        }
        Ok(())
    }

    fn save_changes(self) {
        let Some(id) = self.workspace_id.get().filter(|_| self.session.router.is_embedded()) else { return };
        let (original, file) = (self.link.read_value().work.clone(), self.user_file.get());
        let displayed = match self.session.pending_link.get() {
            Some(link) if link.work.forecast.is_some() => Some(link.work),
            _ => self.session.create_snapshot().map(|snapshot| snapshot.workspace),
        };
        let Workspace { experiment, forecast, .. } = displayed.unwrap_or_else(|| original.clone());
        let is_changed =
            self.has_local_work() || experiment != original.experiment || forecast != original.forecast;
        if is_changed || self.is_stored.get_value() {
            self.is_stored.set_value(true);
            // The link's data is not saved, so that data at a URL is downloaded again.
            let workspace =
                Workspace { experiment, forecast, file: file.as_ref().map(DataFile::hash), ..original };
            self.autosave
                .enqueue_snapshot(id, Snapshot::new(workspace, Vec::new(), file, self.get_local_state()));
        }
    }

    fn get_local_state(self) -> LocalState {
        self.session.get_local_state(self.link.read_value().work.forecast.is_some())
    }

    /// Whether the reader has supplied something that a link cannot hold: a file, new rows or a view's settings.
    pub fn has_local_work(self) -> bool {
        self.user_file.read().is_some() || self.get_local_state().has_user_input()
    }

    fn accepts_files(self) -> bool {
        self.link.read_value().embed.as_ref().is_some_and(|embed| embed.takes_files)
    }

    /// Whether `file` is the reader's own data, as opposed to a copy of the link's.
    pub fn is_user_dataset(self, file: &DataFile) -> bool {
        self.accepts_files() && Some(file.hash()) != self.link.read_value().work.file
    }

    /// Imports the registered file or the URL `source`. `read_table` parses it, or returns `None` if cancelled.
    pub(crate) async fn import_source(
        self,
        source: &str,
        read_table: impl Future<Output = Result<Option<Arc<LoadedTable>>, Diagnostic>>,
    ) -> Result<(), Diagnostic> {
        // A URL is not registered until it has been downloaded.
        let file = self.session.blobs.lookup(source);
        let is_link_data = match &file {
            Some(file) => !self.is_user_dataset(file),
            None => source == self.link.read_value().work.source(),
        };
        if let Some(mut link) = self.session.pending_link.get_untracked().filter(|_| is_link_data) {
            if link.work.forecast.is_none() {
                link.work.experiment = ExperimentJson::clone(&self.session.editor.document.get_untracked());
            }
            self.session.attach_link_data(link, source).await?;
            self.set_user_file.set(file);
            return Ok(());
        }
        if !self.accepts_files() {
            return Err(Diagnostic::from_message(
                "This embed does not accept other files. Choose Open in Holdout, and open the file there.",
            ));
        }
        if is_link_data {
            let experiment = untrack(|| self.create_controlled_experiment());
            return self.open_state(Workspace { experiment, ..self.link.get_value().work }, file).await;
        }
        let Some(table) = read_table.await? else { return Ok(()) };
        if self.link.read_value().work.forecast.is_none() {
            self.open_study(&table, &untrack(|| self.list_targets(&table))?[0]);
        } else if is_series(&table.parsed) || table.parsed.time.is_some() {
            let options =
                AutoForecastOptions { read: table.options.clone(), ..self.session.create_forecast_options() };
            self.session.cancel_pending_link();
            self.session.open_forecast(source, get_source_title(source), options);
        } else {
            return Err(Diagnostic::from_message(
                "This is not a time series. A forecast needs a column of dates and a column of numbers.",
            ));
        }
        self.set_user_file.set(Some(table.file.clone()));
        Ok(())
    }

    /// Whether the embedded study is a classification. Its own data may be unavailable.
    fn has_classes(self) -> bool {
        let inferred = infer_has_classes(&self.link.read_value().work.experiment);
        inferred.or_else(|| self.session.editor.get_task_type().has_classes) == Some(true)
    }

    /// Lists the columns of `table` that the embedded study can predict, most likely first.
    pub fn list_targets(self, table: &LoadedTable) -> Result<Vec<String>, Diagnostic> {
        list_target_candidates(&self.link.read_value().work.experiment, self.has_classes(), &table.parsed)
    }

    /// Returns the column of the data file that the study predicts.
    pub fn get_target(self) -> String {
        find_target_source(&self.session.editor.document.read()).to_owned()
    }

    /// Runs the study on the reader's file, with the column `target` as its target.
    pub fn select_target(self, target: &str) {
        if let Some(table) = self.session.editor.table.get_untracked() {
            self.open_study(&table, target);
        }
    }

    /// Returns the link's experiment with the values that the controls have now.
    pub fn create_controlled_experiment(self) -> ExperimentJson {
        let link = self.link.read_value();
        let (original, current) = (&link.work.experiment, self.session.editor.document_with_defaults.get());
        let controls: &[Control] = link.embed.as_ref().map_or(&[], |embed| &embed.controls);
        let (mut document, defaults) = (original.clone(), original.with_defaults());
        for path in bind_controls(original, controls).into_iter().map(|binding| binding.control.path) {
            if let Some(value) = current.get(&path).filter(|value| Some(*value) != defaults.get(&path)) {
                document = document.with_control_defaults();
                document.set(&path, Some(value.clone()));
            }
        }
        document
    }

    /// Rebinds the link's experiment, and not the open one, so that no adjustment for an earlier file carries over.
    fn open_study(self, table: &LoadedTable, target: &str) {
        let (original, has_classes) = untrack(|| (self.create_controlled_experiment(), self.has_classes()));
        let source = &table.file.source;
        let mut document = table.add_read_options(rebind_dataset(&original, source, &table.parsed, target));
        document.set(&JsonPath::from_dotted("title"), Some(get_source_title(source).into()));
        // A column of 0 and 1 would otherwise be read as classes, which the study's models may not support.
        let is_binary = table.parsed.table.get_column(target).is_some_and(|column| column.is_categorical());
        if is_binary && !has_classes && document.get_text("target.as").is_none() {
            document.set(&JsonPath::from_dotted("target.as"), Some("number".into()));
        }
        self.session.open_study(document);
        self.session.runner.start_run_if_short();
    }

    pub fn is_busy(self) -> bool {
        self.session.runner.is_running.get() || self.forecaster.is_busy.get()
    }
}
