//! Predictions of consecutive folds, with the metrics that were computed where they were predicted.

use std::ops::Range;

use holdout_spec::Metric;
use holdout_stats::ClassPredictions;
use serde::{Deserialize, Serialize};

/// The metrics of probabilities that do not depend on the threshold. The areas under the curves need a sort,
/// which for many rows is too slow for the page's main thread, so the executor computes them.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
pub struct ProbabilityMetrics([Option<f64>; 4]);

impl ProbabilityMetrics {
    pub fn compute(predictions: ClassPredictions) -> Self {
        let [roc_auc, pr_auc] = predictions.compute_curve_areas();
        Self([roc_auc, pr_auc, predictions.compute_brier_score(), predictions.compute_log_loss()])
    }

    pub(crate) fn iter(self) -> impl Iterator<Item = (Metric, Option<f64>)> {
        [Metric::RocAuc, Metric::PrAuc, Metric::Brier, Metric::LogLoss].into_iter().zip(self.0)
    }
}

/// The metrics of some folds, each with the range of its values among the predictions of all the folds.
pub type FoldMetrics = Vec<(Range<usize>, ProbabilityMetrics)>;

/// The concatenated predictions of some folds. A scorer computes the `metrics` that are absent.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct FoldPredictions {
    pub values: Vec<f64>,
    pub metrics: FoldMetrics,
}

impl From<Vec<f64>> for FoldPredictions {
    fn from(values: Vec<f64>) -> Self {
        Self { values, metrics: Vec::new() }
    }
}

impl FoldPredictions {
    /// Appends the folds whose values are `values`, and shifts their `metrics` to match.
    pub fn append(&mut self, values: &[f64], metrics: &[(Range<usize>, ProbabilityMetrics)]) {
        let offset = self.values.len();
        self.values.extend_from_slice(values);
        self.metrics.extend(
            metrics.iter().map(|(range, metrics)| (range.start + offset..range.end + offset, *metrics)),
        );
    }

    /// Appends the folds of `other` whose values lie in `range`. Appends nothing if `other` ends before `range` does.
    pub fn append_range(&mut self, other: &Self, range: Range<usize>) {
        let Some(values) = other.values.get(range.clone()) else { return };
        let metrics: FoldMetrics = other
            .metrics
            .iter()
            .filter(|(fold, _)| range.start <= fold.start && fold.end <= range.end)
            .map(|(fold, metrics)| (fold.start - range.start..fold.end - range.start, *metrics))
            .collect();
        self.append(values, &metrics);
    }

    /// Returns the folds whose values lie in `range`, or none if the values end before `range` does.
    pub fn select(&self, range: Range<usize>) -> Self {
        let mut selected = Self::default();
        selected.append_range(self, range);
        selected
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn metrics_stay_with_their_fold_when_folds_are_reordered() {
        let [first, second] = [0.6, 0.9].map(|value| ProbabilityMetrics([Some(value); 4]));
        let mut predictions = FoldPredictions::default();
        predictions.append(&[0.1, 0.2], &[(0..2, first)]);
        predictions.append(&[0.3, 0.4, 0.5], &[(0..3, second)]);

        let mut reordered = predictions.select(2..5);
        reordered.append_range(&predictions, 0..2);
        assert_eq!(reordered.values, [0.3, 0.4, 0.5, 0.1, 0.2]);
        assert_eq!(reordered.metrics, [(0..3, second), (3..5, first)]);

        assert_eq!(predictions.select(1..4).metrics, []);
        assert_eq!(predictions.select(2..6), FoldPredictions::default());
    }
}
