//! Estimates the memory of a run in bytes, so that a run that cannot fit is rejected before it starts.

use holdout_dataset::Fold;
use holdout_spec::text::{format_thousands, pluralize};
use holdout_spec::{Diagnostic, JsonPath};

use crate::plan::ExperimentPlan;

/// The page and each worker can address 4 GB. The command line is assumed to have more.
const MAX_BYTES: f64 = if cfg!(target_pointer_width = "32") { 3.5e9 } else { 16e9 };

impl ExperimentPlan {
    /// Returns how many workers fit in `memory` bytes.
    pub fn count_workers_fitting_in(&self, memory: f64) -> usize {
        ((memory / self.estimate_worker_bytes()) as usize).max(1)
    }

    /// Rejects a run in which one worker, or the predictions that the page retains, need more than `memory` bytes.
    pub fn check_memory(&self, memory: f64) -> Result<(), Diagnostic> {
        let excess =
            |bytes: f64| format!("about {:.1} GB, but the limit is {} GB", bytes / 1e9, memory / 1e9);
        let rows = pluralize(self.metadata.target.len(), "row");
        if self.estimate_worker_bytes() > memory {
            let is_order = self.dataset.target_lag_count > self.metadata.features.len();
            return Err(JsonPath::from_dotted(if is_order { "models" } else { "features" }).to_diagnostic(format!(
                "Fitting {} on {rows} would run out of memory: it needs {}. Use fewer rows, columns or lags.",
                pluralize(self.count_inputs(), if is_order { "lag" } else { "feature" }),
                excess(self.estimate_worker_bytes()),
            )));
        }
        let models = 0..self.candidates.len();
        let horizons = self.experiment.dataset.target.horizons.len() as f64;
        let model_bytes: f64 = models.clone().map(|model| self.estimate_model_bytes(model)).sum();
        let retained_bytes = horizons * (64.0 * self.metadata.target.len() as f64 + model_bytes);
        if retained_bytes <= memory {
            return Ok(());
        }
        let (path, advice) = match self.folds.resamples.len() {
            0 => ("models", format!("on {rows}. Use fewer models, horizons or rows")),
            resamples => (
                "resampling",
                format!(
                    "on {} of {rows}. Use fewer candidates, resamples or horizons",
                    pluralize(resamples, "resample")
                ),
            ),
        };
        Err(JsonPath::from_dotted(path).to_diagnostic(format!(
            "The predictions would not fit in memory: they need {}. There are {} candidates {advice}.",
            excess(retained_bytes),
            format_thousands(models.map(|model| self.count_max_candidates(model)).sum()),
        )))
    }

    pub fn check_platform_memory(&self) -> Result<(), Diagnostic> {
        self.check_memory(MAX_BYTES)
    }

    /// Counts the features, or the lags of an autoregression if there are more.
    fn count_inputs(&self) -> usize {
        self.metadata.features.len().max(self.dataset.target_lag_count)
    }

    /// A worker holds the features, a few copies of a fit's rows, and the extra memory of the most demanding model.
    fn estimate_worker_bytes(&self) -> f64 {
        let (rows, inputs) = (self.metadata.target.len() as f64, self.count_inputs() as f64);
        let extra_bytes = self
            .experiment
            .models
            .iter()
            .map(|model| (model.kind.descriptor().cost.extra_bytes)(rows, inputs));
        40e6 + 40.0 * rows * (inputs + 4.0) + extra_bytes.fold(0.0, f64::max)
    }

    /// Until a candidate is chosen, each candidate's resample predictions are stored twice: per task and
    /// concatenated.
    fn estimate_model_bytes(&self, model: usize) -> f64 {
        let row_bytes = 16.0 * self.metadata.outputs_per_row() as f64;
        let rows = |folds: &[Fold]| folds.iter().map(|fold| fold.assess.len() as f64).sum::<f64>();
        let (resampled, candidates) = (rows(&self.folds.resamples), self.count_max_candidates(model) as f64);
        let inner = if candidates > 1.0 { rows(&self.folds.inner) } else { 0.0 };
        let result_bytes = row_bytes * (self.metadata.target.len() as f64 + resampled);
        candidates * (2000.0 + row_bytes * (resampled + inner)) + result_bytes
    }
}
