//! The stores and services that components get from context. A component asks only for those that it needs.

use std::rc::Rc;

use holdout_workspace::platform::Platform;
use holdout_workspace::{
    AutosaveQueue, BlobStore, ComputeClient, Editor, EmbedStore, Forecaster, Importer, KeyValueStore,
    Notifications, RouteLoader, Router, Runner, Session, Stores,
};
use leptos::prelude::*;

use crate::components::weights::WeightsInstaller;
use crate::platform::browser::WebBrowser;
use crate::platform::downloads::Downloader;
use crate::platform::plotly::Plotly;
use crate::platform::storage::{Database, KeyValueDatabase};
use crate::platform::tab_settings::TabSetting;
use crate::platform::weights::WeightsStore;
use crate::platform::workers::{WorkerBackend, WorkerPool, get_default_worker_count};

/// Creates the stores and services, and provides each as a context of the current owner.
pub fn provide_stores() {
    let (database, plotly) = (Database::new(), Plotly::default());
    let pool = WorkerPool::new(WeightsStore::new(database));
    let platform = Platform {
        browser: Rc::new(WebBrowser),
        backend: Rc::new(WorkerBackend::new(pool)),
        storage: Rc::new(database),
    };
    let stores = Stores::new(platform, get_default_worker_count());
    if let Some(worker_count) = TabSetting::WORKER_COUNT.load_value() {
        stores.compute.set_worker_count(worker_count);
    }
    provide_context(stores.router);
    provide_context(stores.notifications);
    provide_context(stores.blobs);
    provide_context(stores.compute);
    provide_context(stores.autosave);
    provide_context(stores.editor);
    provide_context(stores.runner);
    provide_context(stores.forecaster);
    provide_context(stores.session);
    provide_context(stores.embed);
    provide_context(stores.importer);
    provide_context(stores.route_loader);
    provide_context(pool);
    provide_context(WeightsInstaller::new(pool, stores.compute));
    provide_context(database);
    let key_values = KeyValueDatabase::new(database);
    provide_context(key_values);
    provide_context(KeyValueStore::new(Rc::new(key_values)));
    provide_context(plotly);
    provide_context(Downloader::new(pool, plotly, stores.compute, stores.notifications));
}

pub fn use_router() -> Router {
    expect_context()
}

pub fn use_notifications() -> Notifications {
    expect_context()
}

pub fn use_blobs() -> BlobStore {
    expect_context()
}

pub fn use_compute() -> ComputeClient {
    expect_context()
}

pub fn use_autosave() -> AutosaveQueue {
    expect_context()
}

/// Inside a lesson, returns the lesson's editor.
pub fn use_editor() -> Editor {
    expect_context()
}

/// Inside a lesson, returns the lesson's runner.
pub fn use_runner() -> Runner {
    expect_context()
}

pub fn use_forecaster() -> Forecaster {
    expect_context()
}

pub fn use_session() -> Session {
    expect_context()
}

pub fn use_embed() -> EmbedStore {
    expect_context()
}

pub fn use_importer() -> Importer {
    expect_context()
}

pub fn use_route_loader() -> RouteLoader {
    expect_context()
}

pub fn use_pool() -> WorkerPool {
    expect_context()
}

pub fn use_database() -> Database {
    expect_context()
}

pub fn use_key_values() -> KeyValueStore {
    expect_context()
}

pub fn use_plotly() -> Plotly {
    expect_context()
}

pub fn use_downloader() -> Downloader {
    expect_context()
}

pub fn use_weights_installer() -> WeightsInstaller {
    expect_context()
}
