//! Opens, saves and closes the study, the quick forecast and the model file.

mod forecast_sync;
mod handoff;
mod links;
mod models;
mod origin;
mod persistence;

use std::sync::Arc;

use holdout_authoring::AutoForecastOptions;
use holdout_spec::ExperimentJson;
use holdout_storage::Link;
use reactive_graph::owner::StoredValue;
use reactive_graph::prelude::*;
use reactive_graph::signal::{ReadSignal, RwSignal, WriteSignal, signal};

use crate::platform::{Browser, Service};
use crate::{
    AutosaveQueue, BlobStore, DataFile, Editor, Forecaster, LocalState, Notifications, Route, Router, Runner,
};

pub use self::models::{LOCAL_MODEL_PREFIX, format_model_source};

/// Which study, quick forecast and model file are open. It coordinates the stores when one is replaced.
#[derive(Clone, Copy)]
pub struct Session {
    /// A link whose data file the user has yet to choose or allow.
    pub pending_link: ReadSignal<Option<Link>>,
    set_pending_link: WriteSignal<Option<Link>>,
    /// The key under which the study is autosaved.
    study_id: RwSignal<Option<String>>,
    /// The key under which the quick forecast is autosaved.
    forecast_id: RwSignal<Option<String>>,
    pub forecast_state: LocalState,
    /// The key under which the model file is autosaved.
    model_id: RwSignal<Option<String>>,
    /// Its `source` is its title.
    model_file: RwSignal<Option<DataFile>>,
    pub model_state: LocalState,
    /// The IDs of a quick forecast and of the study that "Explore the data" created from it.
    linked_ids: StoredValue<Option<(Option<String>, Option<String>)>>,
    /// The document as it was opened, or last downloaded.
    last_exported_document: StoredValue<Arc<ExperimentJson>>,
    pub(crate) editor: Editor,
    pub(crate) runner: Runner,
    pub(crate) router: Router,
    pub(crate) blobs: BlobStore,
    pub(crate) notifications: Notifications,
    forecaster: Forecaster,
    autosave: AutosaveQueue,
    pub(crate) browser: Service<dyn Browser>,
}

impl Session {
    pub(crate) fn new(
        runner: Runner,
        forecaster: Forecaster,
        autosave: AutosaveQueue,
        notifications: Notifications,
        browser: Service<dyn Browser>,
    ) -> Self {
        let (pending_link, set_pending_link) = signal(None);
        let session = Self {
            pending_link,
            set_pending_link,
            study_id: RwSignal::default(),
            forecast_id: RwSignal::default(),
            forecast_state: LocalState::default(),
            model_id: RwSignal::default(),
            model_file: RwSignal::default(),
            model_state: LocalState::default(),
            linked_ids: StoredValue::default(),
            last_exported_document: StoredValue::default(),
            editor: runner.editor,
            runner,
            router: runner.router,
            blobs: runner.editor.compute.blobs,
            notifications,
            forecaster,
            autosave,
            browser,
        };
        session.start_autosave();
        session.sync_forecast_with_data_step();
        session
    }

    /// Opens `document` as a new study, and closes the previous study and the quick forecast.
    ///
    /// Those remain in storage. If saving has failed, they remain in memory instead, and Undo restores the study.
    pub fn open_study(self, document: ExperimentJson) {
        if !self.autosave.has_failed() {
            self.close_forecast();
        }
        self.replace_study(document);
    }

    fn replace_study(self, document: ExperimentJson) {
        self.cancel_pending_link();
        self.study_id.set((!document.0.is_null()).then(|| self.browser.get_value().generate_id()));
        self.runner.open_document(document, self.autosave.has_failed());
        self.mark_exported();
    }

    /// Opens a quick forecast, and closes the study, whose file may have had the name `source`.
    pub(crate) fn open_forecast(self, source: &str, title: &str, options: AutoForecastOptions) {
        if !self.autosave.has_failed() {
            self.open_study(ExperimentJson::default());
        }
        self.forecaster.open_source(source, title, options);
        self.forecast_state.clear();
        self.forecast_id.set(Some(self.browser.get_value().generate_id()));
    }

    pub(crate) fn close_forecast(self) {
        self.forecast_id.set(None);
        self.forecaster.close_source();
    }

    /// Closes the saved workspace `id`, if it is open.
    pub fn close_workspace(self, id: &str) {
        if self.study_id.read_untracked().as_deref() == Some(id) {
            self.open_study(ExperimentJson::default());
        }
        if self.forecast_id.read_untracked().as_deref() == Some(id) {
            self.close_forecast();
        }
        if self.model_id.read_untracked().as_deref() == Some(id) {
            self.close_model();
        }
    }

    /// Whether the page displays the quick forecast, and not the study.
    fn is_forecast_displayed(self) -> bool {
        match self.router.route.get() {
            Route::Embed(_) => self.forecaster.source.read().is_some(),
            route => route == Route::QuickForecast,
        }
    }

    /// Returns the ID of the open workspace that `route` displays.
    pub(crate) fn get_workspace_id(self, route: &Route) -> Option<String> {
        match route {
            Route::Study { .. } => self.study_id.get(),
            Route::QuickForecast => self.forecast_id.get(),
            _ => None,
        }
    }
}
