//! Callbacks from a running task to its caller.

use futures::future::LocalBoxFuture;
use holdout_chronos::{Group, GroupForecast};
use holdout_neural::{TrainingJob, TrainingOutcome};
use holdout_spec::TrainingHistory;

/// The services that a task can request from its runtime.
#[expect(async_fn_in_trait, reason = "a task stays on the thread that started it")]
pub trait Host {
    /// Reports the completed fraction of the task.
    fn report_progress(&self, _fraction: f64) {}

    /// Called after each epoch of the network whose diagnostics are collected.
    fn report_training_history(&self, _history: &TrainingHistory) {}

    /// Returns `None` if there is no GPU or it was lost.
    async fn train_on_gpu(&self, _job: &TrainingJob) -> Option<Vec<Vec<TrainingOutcome>>> {
        None
    }

    /// Runs Chronos-2. Returns `None` if there is no GPU or it was lost.
    async fn forecast_on_gpu(&self, _groups: &[Group]) -> Option<Vec<GroupForecast>> {
        None
    }

    /// Returns the bytes of Chronos-2's int8 safetensors files, or a sentence for the user.
    ///
    /// Each call reads all 120 MB again, so the caller must cache what it builds from them.
    async fn load_weights(&self) -> Result<Vec<Vec<u8>>, String> {
        Err("Chronos-2's weights are not available.".into())
    }
}

/// A host with no GPU and no weights that ignores progress.
pub struct NoopHost;

impl Host for NoopHost {}

/// The object-safe part of [`Host`] that estimators use.
pub trait DynHost {
    fn send_training_history(&self, history: &TrainingHistory);

    fn run_on_gpu<'a>(
        &'a self,
        job: &'a TrainingJob,
    ) -> LocalBoxFuture<'a, Option<Vec<Vec<TrainingOutcome>>>>;

    fn run_chronos_on_gpu<'a>(
        &'a self,
        groups: &'a [Group],
    ) -> LocalBoxFuture<'a, Option<Vec<GroupForecast>>>;

    /// Calls [`Host::load_weights`].
    #[cfg_attr(not(feature = "chronos"), allow(dead_code))]
    fn fetch_weights(&self) -> LocalBoxFuture<'_, Result<Vec<Vec<u8>>, String>>;
}

impl<H: Host> DynHost for H {
    fn send_training_history(&self, history: &TrainingHistory) {
        self.report_training_history(history);
    }

    fn run_on_gpu<'a>(
        &'a self,
        job: &'a TrainingJob,
    ) -> LocalBoxFuture<'a, Option<Vec<Vec<TrainingOutcome>>>> {
        Box::pin(self.train_on_gpu(job))
    }

    fn run_chronos_on_gpu<'a>(
        &'a self,
        groups: &'a [Group],
    ) -> LocalBoxFuture<'a, Option<Vec<GroupForecast>>> {
        Box::pin(self.forecast_on_gpu(groups))
    }

    fn fetch_weights(&self) -> LocalBoxFuture<'_, Result<Vec<Vec<u8>>, String>> {
        Box::pin(self.load_weights())
    }
}
