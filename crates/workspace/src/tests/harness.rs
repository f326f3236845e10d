//! In-memory implementations of the platform traits, and a tab that connects them to the stores.

use std::any::Any;
use std::cell::{Cell, RefCell};
use std::collections::HashMap;
use std::mem::ManuallyDrop;
use std::rc::Rc;
use std::sync::Arc;

use any_spawner::{CustomExecutor, Executor, PinnedFuture, PinnedLocalFuture};
use futures::executor::{LocalPool, LocalSpawner};
use futures::future::{pending, ready};
use futures::task::LocalSpawnExt;
use holdout_authoring::{AutoForecastOptions, AutoForecastPlan, AutoForecastRequest};
use holdout_features::{Dataset, convert_read_error};
use holdout_spec::{Diagnostic, Experiment, ExperimentJson, JsonPath, Results};
use holdout_storage::{Project, StoredWorkspace, VersionedFormat};
use holdout_study::{DeviceChoice, ExperimentPlan};
use holdout_table::{ParsedTable, ReadOptions};
use reactive_graph::owner::Owner;
use reactive_graph::prelude::*;
use serde_json::json;

use crate::platform::{Backend, Browser, Fallible, Platform, Storage, StorageError};
use crate::{LoadedTable, Progress, Snapshot, Stores};

pub const CROSS_ORIGIN_URL: &str = "https://example.test/data.csv";

thread_local! {
    /// Never dropped, because dropping a task at thread exit may use other thread-locals.
    static TASK_POOL: RefCell<ManuallyDrop<LocalPool>> = RefCell::default();
    static SPAWNER: LocalSpawner = TASK_POOL.with_borrow(|pool| pool.spawner());
    static ID_COUNT: Cell<usize> = Cell::default();
}

/// Runs each test's tasks and effects on the test's own thread.
struct ThreadExecutor;

impl CustomExecutor for ThreadExecutor {
    fn spawn(&self, task: PinnedFuture<()>) {
        self.spawn_local(task);
    }

    fn spawn_local(&self, task: PinnedLocalFuture<()>) {
        SPAWNER.with(|spawner| spawner.spawn_local(task)).unwrap();
    }

    fn poll_local(&self) {
        TASK_POOL.with_borrow_mut(|pool| pool.run_until_stalled());
    }
}

/// Runs tasks and effects until none can proceed.
pub fn run_pending_tasks() {
    Executor::poll_local();
}

/// Returns a CSV file of 40 rows with the columns `x` and `y`. Each `seed` gives other values.
pub fn create_csv(seed: usize) -> Vec<u8> {
    let rows = (0..40).map(|row| format!("{}.5,{}.25\n", (row * 7 + seed) % 31, (row * row + seed) % 37));
    format!("x,y\n{}", rows.collect::<String>()).into_bytes()
}

pub fn create_experiment(source: &str) -> ExperimentJson {
    ExperimentJson(json!({
        "title": "Test", "data": {"source": source}, "target": {"column": "y"}, "models": [{"model": "mean"}]
    }))
}

#[derive(Default)]
pub struct FakeBrowser {
    pub fragment: RefCell<String>,
    pub history_state: RefCell<Option<String>>,
    pub requested_urls: RefCell<Vec<String>>,
    pub handoff_payload: RefCell<Option<Vec<u8>>>,
    pub prefers_pretrained: Cell<bool>,
}

impl Browser for FakeBrowser {
    fn get_fragment(&self) -> String {
        self.fragment.borrow().clone()
    }

    fn push_fragment(&self, fragment: &str) {
        self.replace_fragment(fragment);
    }

    fn replace_fragment(&self, fragment: &str) {
        if self.fragment.replace(fragment.into()) != fragment {
            self.history_state.take();
        }
    }

    fn get_history_state(&self) -> Option<String> {
        self.history_state.borrow().clone()
    }

    fn set_history_state(&self, state: &str) {
        self.history_state.replace(Some(state.into()));
    }

    fn is_cross_origin(&self, url: &str) -> bool {
        url.starts_with("https://")
    }

    fn get_asset_url(&self, path: &str) -> String {
        format!("/assets/{path}")
    }

    fn download<'a>(&'a self, url: &'a str) -> Fallible<'a, Vec<u8>> {
        self.requested_urls.borrow_mut().push(url.into());
        Box::pin(ready(Ok(create_csv(0))))
    }

    fn receive_handoff(&self) -> Fallible<'_, Option<Vec<u8>>> {
        Box::pin(ready(Ok(self.handoff_payload.take())))
    }

    fn get_locale(&self) -> String {
        "de-AT".into()
    }

    fn prefers_pretrained(&self) -> bool {
        self.prefers_pretrained.get()
    }

    fn get_core_count(&self) -> usize {
        1
    }

    fn get_unix_time_ms(&self) -> f64 {
        0.0
    }

    fn generate_id(&self) -> String {
        ID_COUNT.set(ID_COUNT.get() + 1);
        format!("id-{}", ID_COUNT.get())
    }
}

/// Reads tables and plans experiments as a worker does. Every run returns the results of a stored sample.
#[derive(Default)]
pub struct FakeBackend {
    pub read_count: Cell<usize>,
    /// Makes a run publish partial results and then never finish.
    pub blocks_runs: Cell<bool>,
    pub has_weights: Cell<bool>,
    /// The options of the latest quick forecast that was to be planned.
    pub forecast_options: RefCell<AutoForecastOptions>,
}

fn load_sample_results() -> Results {
    let project =
        Project::from_bytes(include_bytes!("../../../storage/tests/samples/project-1.holdout")).unwrap();
    Results::clone(&project.runs[0].results)
}

impl Backend for FakeBackend {
    fn read_table<'a>(
        &'a self,
        _key: u64,
        bytes: &'a [u8],
        options: &'a ReadOptions,
        _on_progress: &'a dyn Fn(f64),
    ) -> Fallible<'a, (ParsedTable, Box<dyn Any + Send + Sync>)> {
        self.read_count.set(self.read_count.get() + 1);
        let parsed = holdout_table::read_table(bytes, options, &mut |_| {})
            .map_err(|error| convert_read_error(error, "data.read", "data.source"));
        Box::pin(ready(parsed.map(|parsed| (parsed, Box::new(()) as _))))
    }

    fn build_plan<'a>(
        &'a self,
        experiment: Experiment,
        table: &'a Arc<LoadedTable>,
    ) -> Fallible<'a, ExperimentPlan> {
        let columns = Arc::new(table.parsed.table.clone());
        let build_metadata = async move |request| Ok(Arc::new(Dataset::new(&columns, &request)?.metadata));
        Box::pin(ExperimentPlan::new(experiment, table.key, build_metadata))
    }

    fn build_forecast_plan<'a>(
        &'a self,
        request: AutoForecastRequest,
        _table: &'a LoadedTable,
    ) -> Fallible<'a, AutoForecastPlan> {
        self.forecast_options.replace(request.options);
        Box::pin(ready(Err(Diagnostic::from_message("The fake backend plans no forecasts."))))
    }

    fn run_experiment<'a>(
        &'a self,
        _plan: Arc<ExperimentPlan>,
        _table: &'a LoadedTable,
        _worker_count: usize,
        _device: DeviceChoice,
        on_progress: &'a dyn Fn(Progress, Option<Results>),
    ) -> Fallible<'a, Results> {
        Box::pin(async move {
            if self.blocks_runs.get() {
                on_progress(Progress { fraction: 0.5, ..Progress::default() }, Some(load_sample_results()));
                pending::<()>().await;
            }
            Ok(load_sample_results())
        })
    }

    fn has_weights(&self) -> futures::future::LocalBoxFuture<'_, bool> {
        Box::pin(ready(self.has_weights.get()))
    }

    fn set_idle_worker_count(&self, _count: usize) {}
}

#[derive(Default)]
pub struct FakeStorage {
    pub workspaces: RefCell<HashMap<String, (StoredWorkspace, Project)>>,
    pub is_full: Cell<bool>,
}

impl FakeStorage {
    /// Lists the titles of the saved workspaces, sorted.
    pub fn list_titles(&self) -> Vec<String> {
        let mut titles: Vec<_> =
            self.workspaces.borrow().values().map(|(stored, _)| stored.work.title().to_owned()).collect();
        titles.sort();
        titles
    }
}

impl Storage for FakeStorage {
    fn list_workspaces(&self) -> Fallible<'_, Vec<(String, StoredWorkspace)>, StorageError> {
        let workspaces = self.workspaces.borrow();
        Box::pin(ready(Ok(workspaces.iter().map(|(id, (stored, _))| (id.clone(), stored.clone())).collect())))
    }

    fn load_workspace<'a>(
        &'a self,
        id: &'a str,
    ) -> Fallible<'a, Option<(StoredWorkspace, Project)>, StorageError> {
        Box::pin(ready(Ok(self.workspaces.borrow().get(id).cloned())))
    }

    fn save_workspace<'a>(
        &'a self,
        id: &'a str,
        base_revision: Option<u64>,
        stored: &'a StoredWorkspace,
        snapshot: &'a Snapshot,
    ) -> Fallible<'a, bool, StorageError> {
        Box::pin(async move {
            if self.is_full.get() {
                return Err(StorageError("it is full".into()));
            }
            let mut workspaces = self.workspaces.borrow_mut();
            let revision = workspaces.get(id).map(|(previous, _)| previous.compute_revision());
            let has_conflict = revision.is_some()
                && revision != base_revision
                && revision != Some(stored.compute_revision());
            if !has_conflict {
                let mut project = snapshot.to_project();
                project.files.extend(snapshot.new_rows.iter().map(|file| file.bytes().to_vec().into()));
                workspaces.insert(id.into(), (stored.clone(), project));
            }
            Ok(!has_conflict)
        })
    }
}

pub struct Tab {
    pub stores: Stores,
    pub browser: Rc<FakeBrowser>,
    pub backend: Rc<FakeBackend>,
    pub storage: Rc<FakeStorage>,
}

impl Tab {
    /// Opens a tab at `fragment`, with empty storage.
    pub fn open(fragment: &str) -> Self {
        Self::new(
            FakeBrowser { fragment: RefCell::new(fragment.into()), ..FakeBrowser::default() },
            Rc::default(),
        )
    }

    /// Opens a tab at the Data step of a valid study of the file `a.csv`.
    pub fn open_with_study() -> Self {
        let tab = Self::open("#/data");
        let Stores { blobs, session, .. } = tab.stores;
        blobs.register(&blobs.create_file("a.csv", create_csv(0)));
        session.open_study(create_experiment("a.csv"));
        run_pending_tasks();
        assert_eq!(tab.stores.editor.diagnostics.get_untracked(), []);
        tab
    }

    /// Opens another tab with the same address, history state and storage, as a reload does.
    pub fn duplicate(&self) -> Self {
        let (fragment, history_state) = (self.browser.fragment.clone(), self.browser.history_state.clone());
        Self::new(FakeBrowser { fragment, history_state, ..FakeBrowser::default() }, self.storage.clone())
    }

    /// Opens another tab at `fragment`, with the same storage.
    pub fn open_sibling(&self, fragment: &str) -> Self {
        let fragment = RefCell::new(fragment.into());
        Self::new(FakeBrowser { fragment, ..FakeBrowser::default() }, self.storage.clone())
    }

    pub fn new(browser: FakeBrowser, storage: Rc<FakeStorage>) -> Self {
        // Only the first call in the process succeeds.
        _ = Executor::init_custom_executor(ThreadExecutor);
        // Initialised here, because it borrows the pool, which is borrowed while tasks run.
        SPAWNER.with(|_| {});
        let (browser, backend) = (Rc::new(browser), Rc::new(FakeBackend::default()));
        let platform =
            Platform { browser: browser.clone(), backend: backend.clone(), storage: storage.clone() };
        // Like the page's root owner, it is never disposed.
        let owner = ManuallyDrop::new(Owner::new());
        let stores = owner.with(|| Stores::new(platform, 1));
        run_pending_tasks();
        Self { stores, browser, backend, storage }
    }

    /// Sets the value at the dotted `path` of the document, and runs the effects.
    pub fn set_value(&self, path: &str, value: impl Into<serde_json::Value>) {
        self.stores.editor.set_value(&JsonPath::from_dotted(path), Some(value.into()));
        run_pending_tasks();
    }

    pub fn get_title(&self) -> Option<String> {
        self.stores.editor.document.get_untracked().get_text("title").map(str::to_owned)
    }

    pub fn get_alert(&self) -> String {
        self.stores.notifications.alert.get_untracked().unwrap_or_default()
    }

    /// Imports a file as the page's file picker does.
    pub fn import_file(&self, name: &'static str, bytes: Vec<u8>) {
        let importer = self.stores.importer;
        self.stores.notifications.spawn_import(name.into(), importer.import_file(name, bytes));
        run_pending_tasks();
    }

    pub fn run_study(&self) {
        self.stores.runner.start_run();
        run_pending_tasks();
    }
}
