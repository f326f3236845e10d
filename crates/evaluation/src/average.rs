//! Averages the predictions of a combination's members.

use holdout_stats::compute_median;
use holdout_study::ExperimentPlan;
use itertools::Itertools;
use serde::{Deserialize, Serialize};

use crate::forecast_path::ForecastPath;

#[derive(Clone, Copy, Debug, Serialize, Deserialize)]
pub struct Average {
    is_median: bool,
    /// The number of values in one prediction.
    outputs_per_row: usize,
}

impl Average {
    /// Creates the average of the combination at `index`.
    pub fn new(study: &ExperimentPlan, index: usize) -> Self {
        Self {
            is_median: study.experiment.models[index].uses_median(),
            outputs_per_row: study.metadata.outputs_per_row(),
        }
    }

    pub fn name(self) -> &'static str {
        if self.is_median { "median" } else { "mean" }
    }

    pub fn combine_values(self, values: impl ExactSizeIterator<Item = f64>) -> f64 {
        let count = values.len() as f64;
        if self.is_median {
            compute_median(&values.collect_vec()).unwrap_or(f64::NAN)
        } else {
            values.sum::<f64>() / count
        }
    }

    pub fn combine_predictions<T>(self, members: &[T], values: impl Fn(&T) -> &Vec<f64>) -> Vec<f64> {
        let average = |index: usize| self.combine_values(members.iter().map(|member| values(member)[index]));
        let mut averages = (0..values(&members[0]).len()).map(average).collect_vec();
        if self.is_median && self.outputs_per_row > 1 {
            // The medians of several classes' probabilities need not add up to 1.
            for row in averages.chunks_mut(self.outputs_per_row) {
                let sum: f64 = row.iter().sum();
                row.iter_mut().for_each(|probability| {
                    *probability =
                        if sum > 0.0 { *probability / sum } else { 1.0 / self.outputs_per_row as f64 }
                });
            }
        }
        averages
    }

    /// The interval bounds are averaged too (Lichtendahl, Grushka-Cockayne and Winkler, 2013).
    pub fn combine_paths(self, members: &[&ForecastPath]) -> ForecastPath {
        let average = |select: fn(&ForecastPath) -> &[f64]| {
            let indices = 0..select(members[0]).len();
            indices.map(|index| self.combine_values(members.iter().map(|path| select(path)[index]))).collect()
        };
        ForecastPath { steps: average(|path| &path.steps), total: average(|path| &path.total) }
    }
}
