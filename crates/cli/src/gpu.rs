use std::sync::Mutex;

use futures::executor::block_on;
use holdout_chronos::{Group, GroupForecast};
use holdout_neural::{Trainer, TrainingJob, TrainingOutcome};

use crate::weights::WeightsOptions;

/// The GPU, or `None` once it has failed. Threads prepare their jobs concurrently and run them under the mutex.
#[derive(Default)]
pub struct Gpu(Mutex<Option<OpenGpu>>);

struct OpenGpu {
    trainer: Trainer,
    /// Uploaded by the first forecast.
    #[cfg(feature = "gpu")]
    chronos: Option<holdout_chronos::Chronos>,
}

impl Gpu {
    #[cfg(feature = "gpu")]
    pub fn open(allow_software: bool) -> Result<Self, String> {
        let trainer = block_on(Trainer::gpu())?;
        if trainer.is_software() && !allow_software {
            return Err("the only adapter is emulated in software".into());
        }
        Ok(Self(Mutex::new(Some(OpenGpu { trainer, chronos: None }))))
    }

    #[cfg(not(feature = "gpu"))]
    pub fn open(_allow_software: bool) -> Result<Self, String> {
        Err("this build was compiled without the cargo feature `gpu`".into())
    }

    pub fn train(&self, job: &TrainingJob) -> Option<Vec<Vec<TrainingOutcome>>> {
        self.run_job(|gpu| block_on(holdout_attention::train(&gpu.trainer, job, &|_| {})).ok())
    }

    #[cfg(feature = "gpu")]
    pub fn forecast(&self, groups: &[Group], weights: &WeightsOptions) -> Option<Vec<GroupForecast>> {
        self.run_job(|gpu| {
            if gpu.chronos.is_none() {
                let device = gpu.trainer.device().clone();
                gpu.chronos = holdout_chronos::Chronos::load_on_gpu(weights.take_shards().ok()?, device).ok();
            }
            block_on(gpu.chronos.as_ref()?.forecast(groups)).ok()
        })
    }

    #[cfg(not(feature = "gpu"))]
    pub fn forecast(&self, _groups: &[Group], _weights: &WeightsOptions) -> Option<Vec<GroupForecast>> {
        None
    }

    /// After a failure, the GPU is not used again.
    fn run_job<T: Send>(&self, job: impl FnOnce(&mut OpenGpu) -> Option<T> + Send) -> Option<T> {
        let mut slot = self.0.lock().ok()?;
        let mut gpu = slot.take()?;
        // On a separate thread, because the driver reports a lost device by panicking.
        let output = std::thread::scope(|scope| scope.spawn(|| job(&mut gpu)).join()).ok()??;
        *slot = Some(gpu);
        Some(output)
    }
}
