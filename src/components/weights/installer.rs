//! The state of the weights' download. It outlives the pages, so that the download continues during navigation.

use gloo::file::File;
use holdout_protocol::{ShardDownload, ShardSource};
use holdout_weights::{CHRONOS_2, format_megabytes};
use holdout_workspace::{ComputeClient, TaskHandle};
use leptos::prelude::*;
use leptos::task::spawn_local;

use super::source::{DownloadSource, find_weights};
use crate::platform::browser::focus_element;
use crate::platform::weights::WeightsStore;
use crate::platform::workers::WorkerPool;

pub(super) const PROMPT_ID: &str = "weights-prompt";

#[derive(Clone, Copy, PartialEq)]
pub(super) enum Activity {
    Idle,
    Downloading,
    /// Reading the files that the user has chosen.
    Importing,
}

#[derive(Clone, Copy)]
pub struct WeightsInstaller {
    pub(super) weights: WeightsStore,
    pub(super) source: RwSignal<DownloadSource>,
    pub(super) activity: RwSignal<Activity>,
    /// The completed fraction of the first missing shard.
    shard_progress: RwSignal<f64>,
    pub(super) error: RwSignal<Option<String>>,
    /// Whether the prompt was opened by other means than a waiting request.
    is_open: RwSignal<bool>,
    task: StoredValue<Option<TaskHandle>>,
    pool: WorkerPool,
}

impl WeightsInstaller {
    pub fn new(pool: WorkerPool, compute: ComputeClient) -> Self {
        let installer = Self {
            weights: pool.weights(),
            source: RwSignal::new(DownloadSource::from_page()),
            activity: RwSignal::new(Activity::Idle),
            shard_progress: RwSignal::new(0.0),
            error: RwSignal::new(None),
            is_open: RwSignal::new(false),
            task: StoredValue::new(None),
            pool,
        };
        Effect::new(move |previous: Option<Option<bool>>| {
            let has_weights = installer.has_weights();
            if previous.flatten().is_some_and(|had_weights| Some(had_weights) != has_weights) {
                compute.notify_weights_change();
            }
            has_weights
        });
        installer
    }

    /// Whether all the weights are on the device. `None` until [`Self::refresh_status`] has finished.
    pub fn has_weights(self) -> Option<bool> {
        self.weights.missing_shards.read().as_ref().map(Vec::is_empty)
    }

    pub fn refresh_status(self) {
        spawn_local(async move { _ = self.weights.refresh_status().await });
    }

    fn list_missing_shards(self) -> Vec<usize> {
        self.weights.missing_shards.get().unwrap_or_else(|| (0..CHRONOS_2.shards.len()).collect())
    }

    pub(super) fn has_any_shard(self) -> bool {
        self.list_missing_shards().len() < CHRONOS_2.shards.len()
    }

    /// Formats the size of what [`Self::start_download`] would download at most.
    pub fn format_download_size(self) -> String {
        format_megabytes(self.source.get().count_bytes(self.list_missing_shards()))
    }

    /// Returns the completed and the total bytes of the whole download.
    pub(super) fn get_progress(self) -> (u64, u64) {
        let (source, missing_shards) = (self.source.get(), self.list_missing_shards());
        let total = source.count_bytes(0..CHRONOS_2.shards.len());
        let partial = self.shard_progress.get() * source.count_bytes(missing_shards.first().copied()) as f64;
        (total - source.count_bytes(missing_shards) + partial as u64, total)
    }

    pub(super) fn is_prompt_visible(self) -> bool {
        self.is_open.get() || self.weights.has_waiters()
    }

    pub fn open_prompt(self) {
        self.is_open.set(true);
    }

    /// Also call it when the focused button of the prompt is about to be removed.
    pub fn open_and_focus_prompt(self) {
        self.open_prompt();
        request_animation_frame(|| focus_element(PROMPT_ID));
    }

    /// The waiting requests continue without the weights.
    pub(super) fn close_prompt(self) {
        self.is_open.set(false);
        self.error.set(None);
        self.weights.release_waiters();
    }

    /// Asks the site whether it has the weights, which a host may have added or removed since the build.
    pub(super) async fn update_source(self) {
        if let Some(source) = DownloadSource::probe_site().await {
            self.source.set(source);
        }
    }

    /// Call it only from a click on a control that shows [`Self::format_download_size`].
    pub fn start_download(self) {
        let stated_source = self.source.get_untracked();
        self.start_task(Activity::Downloading, async move {
            self.update_source().await;
            let source = self.source.get_untracked();
            if (stated_source, source) == (DownloadSource::Site, DownloadSource::Hub) {
                return Err(format!("This site no longer has the weights, but {} does.", source.get_name()));
            }
            self.download_shards(source.to_shard_source()).await
        });
    }

    pub(super) fn import_files(self, files: Vec<File>) {
        self.start_task(Activity::Importing, async move {
            let (source, _object_urls) = find_weights(&files, &untrack(|| self.list_missing_shards()))?;
            self.download_shards(source).await
        });
    }

    async fn download_shards(self, source: ShardSource) -> Result<(), String> {
        let download = ShardDownload { shard_indices: untrack(|| self.list_missing_shards()), source };
        let result = self.pool.download_shards(download, &|fraction| self.shard_progress.set(fraction)).await;
        result.map_err(|diagnostic| diagnostic.message)
    }

    /// Runs `install` unless a task is running or the weights are complete. Closes the prompt if it succeeds.
    fn start_task(self, activity: Activity, install: impl Future<Output = Result<(), String>> + 'static) {
        self.open_prompt();
        if self.activity.get_untracked() != Activity::Idle {
            return;
        }
        self.activity.set(activity);
        self.shard_progress.set(0.0);
        self.error.set(None);
        self.task.set_value(Some(TaskHandle::spawn(async move {
            let result = if self.weights.refresh_status().await { Ok(()) } else { install.await };
            self.activity.set(Activity::Idle);
            match result {
                // The prompt stays open to say that the weights could not be saved.
                Ok(()) => self.is_open.set(untrack(|| self.weights.has_unsaved_shards())),
                Err(message) => self.error.set(Some(message)),
            }
        })));
    }

    /// The shards that are complete stay on the device.
    pub(super) fn stop_task(self) {
        self.task.set_value(None);
        self.activity.set(Activity::Idle);
        self.refresh_status();
        self.open_and_focus_prompt();
    }

    pub(super) async fn delete_weights(self) {
        self.open_and_focus_prompt();
        self.error.set(None);
        self.weights.delete_shards().await;
        self.pool.release_weights();
    }
}
