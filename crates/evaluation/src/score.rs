use std::ops::Range;

use holdout_dataset::{DatasetMetadata, Fold, Rows};
use holdout_spec::{CandidateResults, Classes, Dimension, Estimate, Metric, Results};
use holdout_stats::{
    ClassPredictions, Confusion, compute_directional_accuracy, compute_mae, compute_mape, compute_mase_scale,
    compute_mean, compute_qlike, compute_r_squared, compute_rmse, compute_smape, compute_standard_error,
};
use holdout_study::{ExperimentPlan, select_ranking_metric};
use indexmap::IndexMap;
use itertools::Itertools;

use crate::fold_predictions::{FoldPredictions, ProbabilityMetrics};

pub fn create_class_predictions<'a>(
    classes: &Classes,
    actual: &'a [f64],
    predicted: &'a [f64],
) -> ClassPredictions<'a> {
    ClassPredictions { actual, predicted, class_count: classes.names.len(), event: classes.event }
}

/// Computes the metrics that depend on the threshold.
pub fn compute_confusion_metrics(counts: &Confusion) -> impl Iterator<Item = (Metric, Option<f64>)> + use<> {
    let values = [
        counts.compute_accuracy(),
        counts.compute_sensitivity(),
        counts.compute_specificity(),
        counts.compute_precision(),
        counts.compute_f1(),
        counts.compute_kappa(),
    ];
    Metric::THRESHOLD_DEPENDENT.into_iter().zip(values)
}

/// Scores predictions against the concatenated rows of some folds.
pub struct Scorer<'a> {
    pub actual: Vec<f64>,
    latest: Vec<f64>,
    spans: Vec<Range<usize>>,
    /// The denominator of MASE.
    naive_error: Option<f64>,
    /// QLIKE means something only for a volatility, so it is given only on request.
    includes_qlike: bool,
    classes: Option<&'a Classes>,
    threshold: f64,
}

type Scores = Vec<(Metric, Option<f64>)>;

impl<'a> Scorer<'a> {
    /// Creates a scorer for the `rows` of each of `folds`.
    pub fn new(study: &'a ExperimentPlan, folds: &[Fold], rows: impl Fn(&Fold) -> &Rows) -> Self {
        Self::from_metadata(&study.metadata, &study.experiment.metrics, folds, rows)
            .with_threshold(study.experiment.threshold)
    }

    /// Like `new`, with a threshold of 0.5.
    pub fn from_metadata(
        metadata: &'a DatasetMetadata,
        metrics: &[Metric],
        folds: &[Fold],
        rows: impl Fn(&Fold) -> &Rows,
    ) -> Self {
        let first = folds.first().filter(|_| !metadata.is_tabular());
        let past =
            first.map_or(&[][..], |fold| &metadata.series()[..=metadata.periods[fold.assess.get_row(0)]]);
        let season = metadata
            .seasons()
            .unwrap_or_default()
            .iter()
            .copied()
            .next()
            .filter(|&season| season < past.len());
        let mut scorer = Self {
            actual: Vec::new(),
            latest: Vec::new(),
            spans: Vec::new(),
            naive_error: compute_mase_scale(past, season.unwrap_or(1)),
            includes_qlike: metrics.contains(&Metric::Qlike),
            classes: metadata.classes.as_ref(),
            threshold: 0.5,
        };
        for rows in folds.iter().map(rows) {
            scorer.spans.push(scorer.actual.len()..scorer.actual.len() + rows.len());
            scorer.actual.extend_from_slice(&rows.select_values(&metadata.target));
            if !metadata.is_tabular() {
                scorer.latest.extend_from_slice(&rows.select_values(metadata.latest()));
            }
        }
        scorer
    }

    pub fn from_folds(study: &'a ExperimentPlan, folds: &[Fold]) -> Self {
        Self::new(study, folds, |fold| &fold.assess)
    }

    /// Creates a scorer for the test rows of `results`.
    pub fn from_test_rows(results: &'a Results, naive_error: Option<f64>) -> Self {
        Self {
            actual: results.test.actual.clone(),
            latest: results.test.latest.iter().map(|latest| latest.unwrap_or(f64::NAN)).collect(),
            spans: Vec::new(),
            naive_error,
            includes_qlike: results.metrics.contains(&Metric::Qlike),
            classes: results.target.classes.as_ref(),
            threshold: results.evaluation.threshold,
        }
    }

    pub fn with_threshold(self, threshold: f64) -> Self {
        Self { threshold, ..self }
    }

    /// Converts a range of rows to the range of their prediction values.
    fn to_value_range(&self, span: &Range<usize>) -> Range<usize> {
        let width = Classes::outputs_per_row(self.classes);
        span.start * width..span.end * width
    }

    /// Lists the range of each fold's prediction values.
    pub fn list_fold_ranges(&self) -> impl Iterator<Item = Range<usize>> {
        self.spans.iter().map(|span| self.to_value_range(span))
    }

    /// Computes every metric that applies to the target, in a fixed order. Empty if `predicted` does not cover
    /// `span`.
    fn score_range(
        &self,
        predicted: &[f64],
        known: &[(Range<usize>, ProbabilityMetrics)],
        span: &Range<usize>,
    ) -> Scores {
        let range = self.to_value_range(span);
        let Some(predicted) = predicted.get(range.clone()) else { return Vec::new() };
        let actual = &self.actual[span.clone()];
        if let Some(scored) = self.classes.map(|classes| create_class_predictions(classes, actual, predicted))
        {
            let known = known.iter().find(|(fold, _)| *fold == range);
            let metrics = known.map_or_else(|| ProbabilityMetrics::compute(scored), |&(_, metrics)| metrics);
            return compute_confusion_metrics(&scored.compute_confusion(self.threshold))
                .chain(metrics.iter())
                .collect();
        }
        let values = [
            compute_rmse(actual, predicted),
            compute_mae(actual, predicted),
            self.naive_error
                .and_then(|naive| Some(compute_mae(actual, predicted)? / naive))
                .filter(|mase| mase.is_finite()),
            compute_mape(actual, predicted),
            compute_smape(actual, predicted),
            self.includes_qlike.then(|| compute_qlike(actual, predicted)).flatten(),
            compute_r_squared(actual, predicted),
            self.latest
                .get(span.clone())
                .and_then(|latest| compute_directional_accuracy(actual, predicted, latest)),
        ];
        Metric::REGRESSION.into_iter().zip(values).collect()
    }

    /// Returns why `metric` is undefined for these rows, whatever the predictions.
    pub fn find_undefined_reason(&self, metric: Metric) -> Option<&'static str> {
        match metric {
            Metric::Mape | Metric::Smape if self.actual.contains(&0.0) => {
                Some("the target is 0 in at least one row, where a percentage error is undefined")
            }
            Metric::Qlike if self.actual.iter().any(|&value| value <= 0.0) => {
                Some("it is a loss for volatility, and the target is not always positive")
            }
            Metric::Mase if self.naive_error.is_none() && !self.actual.is_empty() => {
                Some("it divides by the in-sample error of the naive forecast, which is 0")
            }
            Metric::RocAuc | Metric::PrAuc if !self.actual.is_empty() && self.actual.iter().all_equal() => {
                Some("all the rows belong to one class")
            }
            _ => None,
        }
    }

    /// Scores all the rows together.
    pub fn compute_scores(&self, predicted: &[f64]) -> IndexMap<Metric, f64> {
        self.score_all_rows(predicted, &[])
    }

    /// Like `compute_scores`, and reuses the metrics that came with `predictions` if they are of a single fold.
    pub fn compute_pooled_scores(&self, predictions: &FoldPredictions) -> IndexMap<Metric, f64> {
        self.score_all_rows(&predictions.values, &predictions.metrics)
    }

    fn score_all_rows(
        &self,
        predicted: &[f64],
        known: &[(Range<usize>, ProbabilityMetrics)],
    ) -> IndexMap<Metric, f64> {
        let scores = self.score_range(predicted, known, &(0..self.actual.len()));
        scores.into_iter().filter_map(|(metric, value)| Some((metric, value?))).collect()
    }

    pub fn compute_fold_scores(&self, predictions: &FoldPredictions) -> IndexMap<Metric, Vec<Option<f64>>> {
        let folds = self
            .spans
            .iter()
            .map(|span| self.score_range(&predictions.values, &predictions.metrics, span))
            .collect_vec();
        let metrics = folds.last().into_iter().flatten().enumerate();
        metrics
            .map(|(index, &(metric, _))| (metric, folds.iter().map(|fold| fold[index].1).collect()))
            .collect()
    }

    /// The mean of the scores `by_fold`; or, if the `pooled` predictions are given, the metric of all rows
    /// together, since the mean of one-row RMSEs would only be the MAE.
    pub fn compute_estimates(
        &self,
        by_fold: &IndexMap<Metric, Vec<Option<f64>>>,
        pooled: Option<&FoldPredictions>,
    ) -> IndexMap<Metric, Estimate> {
        let pooled = pooled.map(|predictions| self.compute_pooled_scores(predictions));
        let estimate = |(&metric, folds): (&Metric, &Vec<Option<f64>>)| {
            let folds = folds.iter().flatten().copied().collect_vec();
            // A mean without the folds that contain a zero would be optimistically biased.
            if matches!(metric, Metric::Mape | Metric::Smape | Metric::Qlike)
                && folds.len() < self.spans.len()
            {
                return None;
            }
            let Some(pooled) = &pooled else {
                let estimate = Estimate {
                    mean: compute_mean(&folds),
                    std_err: compute_standard_error(&folds),
                    n: folds.len(),
                };
                return estimate.mean.is_finite().then_some((metric, estimate));
            };
            let mean = *pooled.get(&metric)?;
            let std_err = match metric {
                // By the delta method, from the folds' mean squared errors.
                Metric::Rmse => compute_standard_error(&folds.iter().map(|rmse| rmse * rmse).collect_vec())
                    .map(|error| if mean > 0.0 { error / (2.0 * mean) } else { 0.0 }),
                Metric::R2 | Metric::F1 | Metric::Kappa | Metric::RocAuc | Metric::PrAuc => None,
                _ => compute_standard_error(&folds),
            };
            Some((metric, Estimate { mean, std_err, n: self.spans.len() }))
        };
        by_fold.iter().filter_map(estimate).collect()
    }
}

/// Returns the index of the best of `scores`: by `metric`, or by squared error if none of them has it.
pub fn find_best<'a>(
    metric: Metric,
    scores: impl Iterator<Item = &'a IndexMap<Metric, Estimate>> + Clone,
) -> Option<usize> {
    let metric = select_ranking_metric(metric, scores.clone())?;
    let losses = scores
        .enumerate()
        .filter_map(|(index, estimates)| Some((index, metric.as_loss(estimates.get(&metric)?.mean))));
    losses.min_by(|a, b| a.1.total_cmp(&b.1)).map(|(index, _)| index)
}

/// Breiman's one-standard-error rule: the least flexible candidate that scores nearly as well as the `best`.
pub fn find_simplest(
    metric: Metric,
    best: usize,
    candidates: &[CandidateResults],
    tuned: &[Dimension],
) -> Option<usize> {
    let loss = |index: usize| Some(metric.as_loss(candidates[index].metrics.get(&metric)?.mean));
    let bound = loss(best)? + candidates[best].metrics[&metric].std_err?;
    let order = |index: usize| {
        let flexibility = tuned
            .iter()
            .zip(&candidates[index].point)
            .map(|(dimension, value)| dimension.score_flexibility(value));
        flexibility.chain(loss(index)).collect_vec()
    };
    let within_bound = (0..candidates.len()).filter(|&index| loss(index).is_some_and(|loss| loss <= bound));
    within_bound.min_by(|&a, &b| order(a).partial_cmp(&order(b)).unwrap_or(std::cmp::Ordering::Equal))
}
