//! Rough estimates of one worker's time and memory.
//!
//! The scheduler partitions fits into tasks by these estimates, and the fits of a task may share a warm start. A change
//! to a formula can therefore change the last digits of the results.

use crate::ModelParams;

#[derive(Clone, Copy, Debug)]
pub struct CostModel {
    /// The seconds for fitting one candidate on one training set. `params` are of the descriptor's kind.
    pub fit_seconds: fn(params: &ModelParams, size: FitSize) -> f64,
    /// The seconds for one prediction from a fit on `row_count` rows.
    pub prediction_seconds: fn(row_count: f64, horizon: f64) -> f64,
    /// The bytes that a fit needs beyond a few copies of its training set.
    pub extra_bytes: fn(row_count: f64, column_count: f64) -> f64,
}

impl CostModel {
    /// For a model whose predictions and extra memory are negligible.
    pub(super) const fn from_fit(fit_seconds: fn(&ModelParams, FitSize) -> f64) -> Self {
        Self { fit_seconds, prediction_seconds: |_, _| 0.0, extra_bytes: |_, _| 0.0 }
    }
}

/// The size of a training set, after the recipe.
#[derive(Clone, Copy, Debug)]
pub struct FitSize {
    pub rows: f64,
    pub columns: f64,
    /// The first candidate on a training set is charged for the work that all candidates share.
    pub is_first_candidate: bool,
}

impl FitSize {
    /// `seconds` for the first candidate, and 0 for the others.
    pub(super) fn charge_once(self, seconds: f64) -> f64 {
        if self.is_first_candidate { seconds } else { 0.0 }
    }
}
