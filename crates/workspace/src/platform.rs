//! What the stores need from their environment. The page implements these traits with browser APIs, and the tests
//! implement them in memory.

use std::any::Any;
use std::rc::Rc;
use std::sync::Arc;

use futures::future::LocalBoxFuture;
use holdout_authoring::{AutoForecastPlan, AutoForecastRequest};
use holdout_spec::{Diagnostic, Experiment, Results};
use holdout_storage::{Project, StoredWorkspace};
use holdout_study::{DeviceChoice, ExperimentPlan};
use holdout_table::{ParsedTable, ReadOptions};
use reactive_graph::owner::{LocalStorage, StoredValue};

use crate::{LoadedTable, Progress, Snapshot};

pub struct Platform {
    pub browser: Rc<dyn Browser>,
    pub backend: Rc<dyn Backend>,
    pub storage: Rc<dyn Storage>,
}

/// A `Copy` handle to a value that stays on the page's thread.
pub(crate) type Service<T> = StoredValue<Rc<T>, LocalStorage>;

pub type Fallible<'a, T, E = Diagnostic> = LocalBoxFuture<'a, Result<T, E>>;

/// The address bar, the network and the clock.
pub trait Browser {
    /// Returns the URL's fragment, with its `#`.
    fn get_fragment(&self) -> String;

    /// Navigates to `fragment` in a new history entry.
    fn push_fragment(&self, fragment: &str);

    /// Navigates to `fragment` in place of the current history entry.
    fn replace_fragment(&self, fragment: &str);

    fn get_history_state(&self) -> Option<String>;

    fn set_history_state(&self, state: &str);

    /// Whether `url`, resolved against the page's URL, has another origin.
    fn is_cross_origin(&self, url: &str) -> bool;

    /// Returns the URL of the build asset at `path`.
    fn get_asset_url(&self, path: &str) -> String;

    /// Downloads a data or project file, bypassing stale HTTP caches. The diagnostic's path is `data.source`.
    fn download<'a>(&'a self, url: &'a str) -> Fallible<'a, Vec<u8>>;

    /// Returns the payload from the embed that opened this tab, if one did and it has not been returned before.
    fn receive_handoff(&self) -> Fallible<'_, Option<Vec<u8>>>;

    fn get_core_count(&self) -> usize;

    /// Returns the user's preferred locale, such as `en-GB`.
    fn get_locale(&self) -> String;

    /// Whether the user has chosen to add Chronos-2 to new quick forecasts on this device.
    fn prefers_pretrained(&self) -> bool;

    /// Returns the milliseconds since 1970.
    fn get_unix_time_ms(&self) -> f64;

    /// Returns an ID that is unique across tabs.
    fn generate_id(&self) -> String;
}

/// Executes requests off the page's thread. Dropping a future cancels its work.
pub trait Backend {
    /// Parses `bytes` as the table `key`. The second value becomes [`LoadedTable::backend_data`].
    fn read_table<'a>(
        &'a self,
        key: u64,
        bytes: &'a [u8],
        options: &'a ReadOptions,
        on_progress: &'a dyn Fn(f64),
    ) -> Fallible<'a, (ParsedTable, Box<dyn Any + Send + Sync>)>;

    fn build_plan<'a>(
        &'a self,
        experiment: Experiment,
        table: &'a Arc<LoadedTable>,
    ) -> Fallible<'a, ExperimentPlan>;

    fn build_forecast_plan<'a>(
        &'a self,
        request: AutoForecastRequest,
        table: &'a LoadedTable,
    ) -> Fallible<'a, AutoForecastPlan>;

    /// `on_progress` also receives the partial results when they are worth redrawing.
    fn run_experiment<'a>(
        &'a self,
        plan: Arc<ExperimentPlan>,
        table: &'a LoadedTable,
        worker_count: usize,
        device: DeviceChoice,
        on_progress: &'a dyn Fn(Progress, Option<Results>),
    ) -> Fallible<'a, Results>;

    /// Whether Chronos-2's weights are on the device.
    fn has_weights(&self) -> LocalBoxFuture<'_, bool>;

    /// Starts or terminates idle workers until there are `count`.
    fn set_idle_worker_count(&self, count: usize);
}

/// Why storage failed, as a clause that can follow "because".
#[derive(Clone, Debug, PartialEq)]
pub struct StorageError(pub String);

/// The workspaces that are saved on this device. Other tabs write to the same storage.
pub trait Storage {
    /// Lists the readable workspaces with their IDs, the most recently changed first.
    fn list_workspaces(&self) -> Fallible<'_, Vec<(String, StoredWorkspace)>, StorageError>;

    /// Returns `None` if there is no workspace `id`. The project's files include that of the new rows.
    fn load_workspace<'a>(
        &'a self,
        id: &'a str,
    ) -> Fallible<'a, Option<(StoredWorkspace, Project)>, StorageError>;

    /// Saves `stored` with the runs and files of `snapshot`, atomically.
    ///
    /// Saves nothing and returns `false` if [`StoredWorkspace`] `id` exists with a revision that is neither
    /// `base_revision` nor that of `stored`.
    fn save_workspace<'a>(
        &'a self,
        id: &'a str,
        base_revision: Option<u64>,
        stored: &'a StoredWorkspace,
        snapshot: &'a Snapshot,
    ) -> Fallible<'a, bool, StorageError>;
}

/// Byte strings that are saved on this device, by key. Other tabs write to the same storage.
pub trait KeyValueStorage {
    fn get_value<'a>(&'a self, key: &'a str) -> Fallible<'a, Option<Vec<u8>>, StorageError>;

    /// Lists the entries whose keys start with `key_prefix`.
    fn list_values<'a>(&'a self, key_prefix: &'a str) -> Fallible<'a, Vec<(String, Vec<u8>)>, StorageError>;

    /// Deletes the entry if `bytes` is `None`. Writes take effect in the order in which they are first polled.
    fn set_value<'a>(&'a self, key: &'a str, bytes: Option<Vec<u8>>) -> Fallible<'a, (), StorageError>;
}
