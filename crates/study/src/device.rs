//! Chooses the device that networks train on.

use holdout_spec::{Device, DeviceReason, Network, RunInfo};
use serde::{Deserialize, Serialize};

use crate::plan::ExperimentPlan;

#[derive(Clone, Copy, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum DeviceChoice {
    #[default]
    Auto,
    Cpu,
    Gpu,
}

impl ExperimentPlan {
    /// A step of SAINT or AutoInt is hundreds of kernel launches, and one GPU trains the fits of all workers in turn.
    /// So it pays off only if a step takes this long on the CPU.
    const MIN_ATTENTION_STEP_SECONDS: f64 = 0.15;

    /// Returns the device that `model` trains on, given the run's.
    pub fn select_device(&self, model: usize, run: RunInfo) -> Device {
        let is_automatic = run.reason == Some(DeviceReason::AboveGpuThreshold);
        if self.supports_gpu(model) && !(is_automatic && self.is_too_small_for_gpu(model)) {
            run.device
        } else {
            Device::Cpu
        }
    }

    /// Whether `model` is a SAINT or an AutoInt that a GPU would slow down, however many fits it has.
    fn is_too_small_for_gpu(&self, model: usize) -> bool {
        let is_small = |network: &Network| {
            let batch_size = network.resolve_batch_size(self.metadata.target.len());
            let step_seconds =
                network.estimate_attention_step_seconds(self.metadata.features.len(), batch_size);
            network.attention.is_some() && step_seconds < Self::MIN_ATTENTION_STEP_SECONDS
        };
        self.candidates[model]
            .iter()
            .all(|candidate| candidate.workflow.model.as_network().is_some_and(is_small))
    }
}

impl DeviceChoice {
    /// A GPU takes seconds to initialise, so it pays off only for networks that need this long on the CPU.
    const GPU_THRESHOLD_SECONDS: f64 = 10.0;

    /// Whether to look for a GPU for this study.
    pub fn should_request_gpu(self, study: &ExperimentPlan, worker_count: usize) -> bool {
        let networks = (0..study.candidates.len()).filter(|&model| study.supports_gpu(model));
        let networks = networks.filter(|&model| self == Self::Gpu || !study.is_too_small_for_gpu(model));
        let seconds: f64 = networks.map(|model| study.estimate_parallel_cost(model)).sum();
        match self {
            Self::Auto => seconds / worker_count as f64 >= Self::GPU_THRESHOLD_SECONDS,
            Self::Cpu => false,
            Self::Gpu => seconds > 0.0,
        }
    }

    /// Resolves the device that networks train on. `has_gpu` is `None` if no GPU was requested.
    pub fn resolve_device(self, has_gpu: Option<bool>) -> RunInfo {
        let (device, reason) = match (self, has_gpu) {
            (_, Some(false)) => (Device::Cpu, DeviceReason::NoGpu),
            (Self::Auto, Some(true)) => (Device::Gpu, DeviceReason::AboveGpuThreshold),
            (Self::Auto, None) => (Device::Cpu, DeviceReason::BelowGpuThreshold),
            (_, Some(true)) => (Device::Gpu, DeviceReason::Chosen),
            (_, None) => (Device::Cpu, DeviceReason::Chosen),
        };
        RunInfo { device, reason: Some(reason) }
    }
}
