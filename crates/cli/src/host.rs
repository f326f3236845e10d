use holdout_chronos::{Group, GroupForecast};
use holdout_estimators::Host;
use holdout_neural::{TrainingJob, TrainingOutcome};

use crate::gpu::Gpu;
use crate::weights::WeightsOptions;

/// Gives a command's tasks its GPU and its weights.
pub struct CommandHost<'a> {
    pub gpu: Gpu,
    pub weights: &'a WeightsOptions,
}

impl<'a> CommandHost<'a> {
    pub fn without_gpu(weights: &'a WeightsOptions) -> Self {
        Self { gpu: Gpu::default(), weights }
    }
}

impl Host for CommandHost<'_> {
    async fn train_on_gpu(&self, job: &TrainingJob) -> Option<Vec<Vec<TrainingOutcome>>> {
        self.gpu.train(job)
    }

    async fn forecast_on_gpu(&self, groups: &[Group]) -> Option<Vec<GroupForecast>> {
        self.gpu.forecast(groups, self.weights)
    }

    async fn load_weights(&self) -> Result<Vec<Vec<u8>>, String> {
        self.weights.take_shards().map_err(|error| error.to_string())
    }
}
