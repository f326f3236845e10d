//! Bootstrap confidence intervals of tabular test scores. Every score is expressed as a function of sums over rows,
//! so a resample needs only additions. All models use the same resamples, so their differences are paired.

use std::ops::Range;

use holdout_spec::{Interval, Intervals, Metric, ModelResults, Partition, Results, SignificanceTests};
use holdout_stats::{
    Bootstrap, ClassPredictions, Clusters, Confusion, compute_mae, compute_mape, compute_mean,
    compute_percentile_interval, compute_qlike, compute_smape,
};
use itertools::Itertools;

use crate::compare::NamedModel;
use crate::score::{compute_confusion_metrics, create_class_predictions};

/// One score of one model.
struct Score {
    metric: Metric,
    estimate: f64,
    /// The columns of sums that the score is computed from.
    columns: Range<usize>,
}

pub fn add_intervals(
    evidence: &mut SignificanceTests,
    results: &Results,
    models: &[NamedModel],
    clusters: &Clusters,
) {
    let mut columns = vec![clusters.sizes().to_vec()];
    let scores =
        models.iter().map(|model| build_scores(results, model.1, clusters, &mut columns)).collect_vec();
    let sums = create_bootstrap(results, 1).resample_sums(&columns);
    let event = results.target.classes.as_ref().map_or(0, |classes| classes.event);
    let resampled = |score: &Score| {
        let value = |sums: &Vec<f64>| {
            score.evaluate(sums[0], &sums[score.columns.clone()], event).unwrap_or(f64::NAN)
        };
        (score.metric, score.estimate, sums.iter().map(value).collect_vec())
    };
    let resampled =
        scores.iter().map(|model_scores| model_scores.iter().map(resampled).collect_vec()).collect_vec();
    let interval = |metric: Metric, estimate: f64, values: &[f64]| {
        let [lower, upper] = compute_percentile_interval(values, results.compare.level)?;
        (upper - lower).is_finite().then_some((metric, Interval { estimate, lower, upper }))
    };
    for (&(name, _), model_scores) in models.iter().zip(&resampled) {
        evidence.intervals.insert(
            name.into(),
            model_scores.iter().filter_map(|score| interval(score.0, score.1, &score.2)).collect(),
        );
    }
    let paired =
        || models.iter().map(|model| model.0).zip(&resampled).take(SignificanceTests::MAX_PAIRED_MODELS);
    for ((name, model_scores), (other, other_scores)) in
        paired().cartesian_product(paired()).filter(|(a, b)| a.0 != b.0)
    {
        let difference = |(metric, estimate, values): &(Metric, f64, Vec<f64>)| {
            let other_score = other_scores.iter().find(|score| score.0 == *metric)?;
            interval(
                *metric,
                estimate - other_score.1,
                &values.iter().zip(&other_score.2).map(|(a, b)| a - b).collect_vec(),
            )
        };
        let differences: Intervals = model_scores.iter().filter_map(difference).collect();
        evidence.differences.entry(name.into()).or_default().insert(other.into(), differences);
    }
}

/// Returns the scores of `model`, and appends the sums that they need to `columns`.
fn build_scores(
    results: &Results,
    model: &ModelResults,
    clusters: &Clusters,
    columns: &mut Vec<Vec<f64>>,
) -> Vec<Score> {
    let Some((_, actual, predicted)) = results.get_partition(model, Partition::Test) else {
        return Vec::new();
    };
    let scored =
        results.target.classes.as_ref().map(|classes| create_class_predictions(classes, actual, predicted));
    let mut margins = None;
    let mut score = |metric: Metric| {
        let estimate = *model.test.get(&metric)?;
        let mut add = |new: Vec<Vec<f64>>| {
            let start = columns.len();
            columns.extend(new);
            start..columns.len()
        };
        let columns = match scored {
            Some(scored) if Metric::THRESHOLD_DEPENDENT.contains(&metric) => {
                let threshold = model.resolve_threshold(results.evaluation.threshold);
                margins.get_or_insert_with(|| add(sum_confusion_margins(scored, threshold, clusters))).clone()
            }
            Some(scored) => add(vec![sum_probability_terms(metric, scored, clusters)?]),
            None => add(sum_regression_terms(metric, actual, predicted, clusters)?),
        };
        Some(Score { metric, estimate, columns })
    };
    results.metrics.iter().filter_map(|&metric| score(metric)).collect()
}

fn sum_regression_terms(
    metric: Metric,
    actual: &[f64],
    predicted: &[f64],
    clusters: &Clusters,
) -> Option<Vec<Vec<f64>>> {
    let rows = || actual.iter().zip(predicted);
    let squares = || clusters.sum_by_cluster(rows().map(|(y, f)| (y - f).powi(2)));
    let row_metric = match metric {
        Metric::Rmse => return Some(vec![squares()]),
        Metric::R2 => {
            let centre = compute_mean(actual);
            let power =
                |exponent| clusters.sum_by_cluster(actual.iter().map(|y| (y - centre).powi(exponent)));
            return Some(vec![squares(), power(1), power(2)]);
        }
        Metric::Mae => compute_mae,
        Metric::Mape => compute_mape,
        Metric::Smape => compute_smape,
        Metric::Qlike => compute_qlike,
        _ => return None,
    };
    Some(vec![clusters.sum_by_cluster(rows().map(|(&y, &f)| row_metric(&[y], &[f]).unwrap_or(f64::NAN)))])
}

fn sum_probability_terms(metric: Metric, scored: ClassPredictions, clusters: &Clusters) -> Option<Vec<f64>> {
    let rows = 0..scored.actual.len();
    Some(match metric {
        Metric::Brier => clusters.sum_by_cluster(rows.map(|row| scored.compute_squared_error(row))),
        Metric::LogLoss => clusters.sum_by_cluster(rows.map(|row| scored.compute_row_log_loss(row))),
        Metric::RocAuc => clusters.sum_by_cluster(scored.compute_roc_influence()),
        Metric::PrAuc => clusters.sum_by_cluster(scored.compute_precision_recall_influence()),
        _ => return None,
    })
}

/// Returns three columns for each class: true positives, actual count and predicted count.
fn sum_confusion_margins(scored: ClassPredictions, threshold: f64, clusters: &Clusters) -> Vec<Vec<f64>> {
    let rows = (0..scored.actual.len())
        .map(|row| (scored.actual[row] as usize, scored.predict_class(row, threshold)));
    let rows = rows.collect_vec();
    let margins = |class: usize| {
        let count = |predicate: fn(bool, bool) -> bool| {
            clusters.sum_by_cluster(
                rows.iter().map(|pair| f64::from(predicate(pair.0 == class, pair.1 == class))),
            )
        };
        [
            count(|is_actual, is_predicted| is_actual && is_predicted),
            count(|is_actual, _| is_actual),
            count(|_, is_predicted| is_predicted),
        ]
    };
    (0..scored.class_count).flat_map(margins).collect()
}

impl Score {
    /// Evaluates the score on a resample of `row_count` rows.
    fn evaluate(&self, row_count: f64, sums: &[f64], event: usize) -> Option<f64> {
        match self.metric {
            Metric::Rmse => Some((sums[0] / row_count).sqrt()),
            Metric::R2 => Some(sums[2] - sums[1] * sums[1] / row_count)
                .filter(|&total_squares| total_squares > 1e-12 * sums[2])
                .map(|total_squares| 1.0 - sums[0] / total_squares),
            Metric::RocAuc | Metric::PrAuc => Some((self.estimate + sums[0]).clamp(0.0, 1.0)),
            metric if Metric::THRESHOLD_DEPENDENT.contains(&metric) => {
                compute_confusion_metrics(&Confusion::from_margins(sums.as_chunks().0, event))
                    .find(|entry| entry.0 == metric)?
                    .1
            }
            _ => Some(sums[0] / row_count),
        }
    }
}

pub(super) fn create_bootstrap(results: &Results, block: usize) -> Bootstrap {
    Bootstrap {
        resample_count: results.compare.bootstrap_count(),
        block_length: block,
        seed: results.evaluation.seed,
    }
}
