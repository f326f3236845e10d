//! Multi-step forecasts from one origin.

use holdout_spec::{Levels, Prediction};
use serde::{Deserialize, Serialize};

/// The forecasts from one origin, which end at the horizon. A step and the total are each a row of numbers: the
/// point forecast, the mean, and the quantiles at [`Levels::list_probabilities`].
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct ForecastPath {
    /// The steps' rows, concatenated.
    pub steps: Vec<f64>,
    pub total: Vec<f64>,
}

impl ForecastPath {
    /// The index in a row of its first quantile.
    pub const QUANTILE_OFFSET: usize = 2;

    pub fn get_step(&self, step: usize) -> &[f64] {
        &self.steps[step * self.total.len()..][..self.total.len()]
    }

    pub fn iter_steps(&self) -> impl ExactSizeIterator<Item = &[f64]> {
        self.steps.chunks(self.total.len())
    }

    pub fn build_step_predictions(&self, levels: &Levels) -> impl Iterator<Item = Prediction> {
        self.iter_steps().map(move |row| build_prediction(levels, row))
    }

    pub fn build_total_prediction(&self, levels: &Levels) -> Prediction {
        build_prediction(levels, &self.total)
    }
}

fn build_prediction(levels: &Levels, row: &[f64]) -> Prediction {
    levels.build_prediction(row[0], row[1], &row[ForecastPath::QUANTILE_OFFSET..])
}
