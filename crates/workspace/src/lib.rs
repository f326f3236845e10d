//! The page's state, without the DOM: the open document and its undo history, runs, routes, data files and autosave.
//!
//! Each store is a `Copy` handle. Its public fields are read-only signals, and only its methods write them. The
//! browser, the workers and IndexedDB are behind the traits in [`platform`], so the crate is tested natively.

mod autosave;
mod blob_store;
mod compute;
mod control_limits;
mod data_file;
mod editor;
mod embed;
mod forecaster;
mod history;
mod importer;
mod kept_candidates;
mod key_value;
mod lessons;
mod local_state;
mod notifications;
pub mod platform;
mod route;
mod route_loader;
mod router;
mod run_record;
mod runner;
mod session;
mod single_entry_cache;
mod snapshot;
mod table;
mod task;
#[cfg(test)]
mod tests;

pub use autosave::{AutosaveQueue, SaveStatus};
pub use blob_store::{BlobStore, is_url};
pub use compute::{AUTO_RUN_MAX_SECONDS, ComputeClient, MAX_WORKERS};
pub use control_limits::NarrowedDomain;
pub use data_file::DataFile;
pub use editor::Editor;
pub use embed::{EmbedStore, is_embed_workspace_id};
pub use forecaster::Forecaster;
pub use importer::Importer;
pub use key_value::KeyValueStore;
pub use lessons::{
    DRAFT_PREFIX, LessonOptions, LessonProgress, LessonRequest, LessonStatus, LessonStore, SavedWork,
    StudentPrompt, SubmissionEntry, SubmissionList, UserDataset, hash_experiment,
};
pub use local_state::LocalState;
pub use notifications::{Notifications, ReadPrompt};
pub use route::{LessonMode, Route, Step};
pub use route_loader::RouteLoader;
pub use router::Router;
pub use run_record::{Progress, RunRecord};
pub use runner::{Runner, STOPPED_MESSAGE};
pub use session::{LOCAL_MODEL_PREFIX, Session, format_model_source};
pub use single_entry_cache::SingleEntryCache;
pub use snapshot::Snapshot;
pub use table::LoadedTable;
pub use task::TaskHandle;

use crate::editor::EditorKind;
use crate::platform::{Platform, Service};

/// Creates the stores and connects them. The page provides each one to its components as a separate context.
#[derive(Clone, Copy)]
pub struct Stores {
    pub router: Router,
    pub notifications: Notifications,
    pub blobs: BlobStore,
    pub compute: ComputeClient,
    pub autosave: AutosaveQueue,
    pub editor: Editor,
    pub runner: Runner,
    pub forecaster: Forecaster,
    pub session: Session,
    pub embed: EmbedStore,
    pub importer: Importer,
    pub route_loader: RouteLoader,
}

impl Stores {
    /// The stores and their effects live as long as the current reactive owner.
    pub fn new(platform: Platform, worker_count: usize) -> Self {
        let browser = Service::new_local(platform.browser);
        let notifications = Notifications::new();
        let router = Router::new(browser, notifications);
        let blobs = BlobStore::new(browser);
        let compute = ComputeClient::new(platform.backend, browser, blobs, worker_count);
        let autosave = AutosaveQueue::new(platform.storage, browser);
        let forecaster = Forecaster::new(compute, router);
        let editor = Editor::new(EditorKind::Study, compute);
        let runner = Runner::new(editor, router, browser);
        let session = Session::new(runner, forecaster, autosave, notifications, browser);
        let embed = EmbedStore::new(session, forecaster, autosave);
        let importer = Importer::new(session, embed);
        let route_loader = RouteLoader::new(session, browser);
        Self {
            router,
            notifications,
            blobs,
            compute,
            autosave,
            editor,
            runner,
            forecaster,
            session,
            embed,
            importer,
            route_loader,
        }
    }
}
