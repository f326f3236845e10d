//! Scores a model at every step from the test origins, not only at the horizon.

use holdout_spec::{Backtest, BacktestMetrics, ForecastPoint};
use holdout_study::ExperimentPlan;
use itertools::Itertools;

use crate::forecast_path::ForecastPath;

/// Limit on origins × steps. Above it, evenly spaced origins are sampled.
const MAX_FORECASTS: usize = 200_000;
/// The same limit on the numbers in those forecasts, when many quantiles are requested.
const MAX_NUMBERS: usize = 2_000_000;
const MAX_PATHS: usize = 12;

/// Returns the stride between the test rows that get a forecast path. `None` if the target has no steps.
pub fn compute_path_stride(study: &ExperimentPlan) -> Option<usize> {
    let forecasts = study.folds.test_rows.len().saturating_mul(study.metadata.horizon);
    let max_forecasts = MAX_FORECASTS.min(MAX_NUMBERS / compute_row_length(study));
    study.has_steps().then(|| forecasts.div_ceil(max_forecasts))
}

/// Returns the length of each row of a [`ForecastPath`].
fn compute_row_length(study: &ExperimentPlan) -> usize {
    ForecastPath::QUANTILE_OFFSET + study.experiment.dataset.target.levels.list_probabilities().len()
}

/// Returns the period index of each origin that has a forecast path.
fn list_path_origins(study: &ExperimentPlan) -> Option<Vec<usize>> {
    let stride = compute_path_stride(study)?;
    Some(
        study
            .folds
            .test_rows
            .iter()
            .filter(|row| row % stride == 0)
            .map(|row| study.metadata.periods[row])
            .collect(),
    )
}

/// Builds constant forecast paths, without intervals, for a model whose `predictions` of the test rows apply to
/// every step.
pub fn build_constant_paths(study: &ExperimentPlan, predictions: &[f64]) -> Vec<ForecastPath> {
    let (horizon, row_length) = (study.metadata.horizon, compute_row_length(study));
    let to_path = |value| ForecastPath {
        steps: vec![value; row_length * horizon],
        total: vec![value * horizon as f64; row_length],
    };
    let stride = compute_path_stride(study);
    let has_path = |row: usize| stride.is_some_and(|stride| row.is_multiple_of(stride));
    study
        .folds
        .test_rows
        .iter()
        .zip(predictions)
        .filter(|pair| has_path(pair.0))
        .map(|pair| to_path(*pair.1))
        .collect()
}

pub fn compute_backtest(
    study: &ExperimentPlan,
    forecast_paths: &[ForecastPath],
    has_intervals: bool,
) -> Option<Backtest> {
    let (metadata, origins) = (&study.metadata, list_path_origins(study)?);
    let levels = &study.experiment.dataset.target.levels;
    let probabilities = levels.list_probabilities();
    let probabilities = has_intervals.then_some(&probabilities[..]);
    let pairs_at_step = |step: usize| {
        let pairs = origins
            .iter()
            .zip(forecast_paths)
            .map(move |(origin, path)| (metadata.series()[origin + step + 1], path.get_step(step)));
        pairs.filter(|(actual, _)| !actual.is_nan())
    };
    let mut next_origin = usize::MAX;
    let non_overlapping = origins.iter().zip(forecast_paths).rev().filter(|&(&origin, _)| {
        let fits = origin + metadata.horizon <= next_origin;
        next_origin = if fits { origin } else { next_origin };
        fits
    });
    let to_points = |(origin, path): (&usize, &ForecastPath)| {
        (origin + 1..)
            .zip(path.build_step_predictions(levels))
            .map(|(period, prediction)| ForecastPoint { time: metadata.get_date(period), prediction })
            .collect()
    };
    Some(Backtest {
        origins: origins.len(),
        overall: compute_metrics((0..metadata.horizon).flat_map(pairs_at_step), probabilities)?,
        steps: (0..metadata.horizon)
            .map(|step| compute_metrics(pairs_at_step(step), probabilities))
            .collect(),
        paths: non_overlapping.filter(|_| has_intervals).take(MAX_PATHS).map(to_points).collect(),
    })
}

/// Scores `pairs` of an actual value and a row of a [`ForecastPath`]. `probabilities` are those of the rows'
/// quantiles, or `None` for a model without intervals.
fn compute_metrics<'a>(
    pairs: impl Iterator<Item = (f64, &'a [f64])>,
    probabilities: Option<&[f64]>,
) -> Option<BacktestMetrics> {
    let pairs = pairs.collect_vec();
    let mean = |get_value: &dyn Fn(f64, &[f64]) -> f64| {
        pairs.iter().map(|&(actual, row)| get_value(actual, row)).sum::<f64>() / pairs.len() as f64
    };
    let count_covered = |probabilities: &[f64], bounds: [f64; 2]| {
        let [lower, upper] = bounds.map(|bound| {
            ForecastPath::QUANTILE_OFFSET + probabilities.partition_point(|&probability| probability < bound)
        });
        // A constant's interval has no width, and rounding must not put the constant outside it.
        let is_covered = |&&(actual, row): &&(f64, &[f64])| {
            (actual - actual.max(row[lower]).min(row[upper])).abs() <= 1e-12 * actual.abs()
        };
        pairs.iter().filter(is_covered).count()
    };
    (!pairs.is_empty()).then(|| BacktestMetrics {
        count: pairs.len(),
        mae: mean(&|actual, row| (actual - row[0]).abs()),
        level: mean(&|actual, _| actual.abs()),
        coverage_counts: probabilities.map(|probabilities| {
            [[0.1, 0.9], [0.025, 0.975]].map(|bounds| count_covered(probabilities, bounds))
        }),
        pinball: probabilities
            .map(|probabilities| mean(&|actual, row| compute_pinball_loss(actual, row, probabilities))),
    })
}

/// Returns the mean pinball loss of the quantiles in `row`. The point forecast stands for the median, unless
/// `probabilities` include 0.5.
fn compute_pinball_loss(actual: f64, row: &[f64], probabilities: &[f64]) -> f64 {
    let median = (!probabilities.contains(&0.5)).then_some((&0.5, &row[0]));
    let count = probabilities.len() + usize::from(median.is_some());
    let quantiles = probabilities.iter().zip(&row[ForecastPath::QUANTILE_OFFSET..]).chain(median);
    let losses = quantiles.map(|(probability, quantile)| {
        (probability * (actual - quantile)).max((probability - 1.0) * (actual - quantile))
    });
    losses.sum::<f64>() / count as f64
}
