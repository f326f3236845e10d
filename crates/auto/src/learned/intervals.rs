//! Prediction intervals from the cross-validated errors of whole forecast paths.

use holdout_stats::{dot, sum};
use itertools::Itertools;
use serde::{Deserialize, Serialize};

use super::errors::{Distribution, ScaleModel};
use super::features::{Query, Signals};
use super::members::{Members, PointForecast};
use super::sampling::{FOLD_COUNT, Sampler, build_columns};
use super::transform::Transform;
use crate::numeric::{MIN_SCALE, compute_present_mean, find_median, replace_missing};

const MAX_PATHS: usize = 240;
const MAX_PATH_STEPS: usize = 28;

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct IntervalModel {
    horizon: usize,
    scales: ScaleModel,
    /// The power of the step by which errors grow, which extends the scale beyond `horizon`.
    growth: f64,
    /// The errors of single steps over their scale, on the transformed series.
    pub step_errors: Distribution,
    /// The distance from the median to the mean of a step, over its scale, in the original units.
    pub mean_error: f64,
    /// The mean correlation between the errors of two steps of a path.
    correlation: f64,
    /// The errors of totals over [`Self::compute_total_scale`], in the original units.
    pub total_errors: Distribution,
}

impl IntervalModel {
    pub fn fit(
        signals: &Signals,
        sampler: &Sampler,
        members: &Members,
        transform: &Transform,
    ) -> Option<Self> {
        let horizon = sampler.horizon;
        let paths = sampler.draw_paths(MAX_PATHS, MAX_PATH_STEPS);
        let queries = paths.concat();
        queries.first()?;
        let mut points = vec![PointForecast { value: 0.0, disagreement: 0.0 }; queries.len()];
        for fold in 0..FOLD_COUNT {
            let rows = queries.iter().positions(|query| sampler.get_fold(query.target) == fold).collect_vec();
            let predictions =
                members.predict(signals, &rows.iter().map(|&row| queries[row]).collect_vec(), Some(fold));
            rows.into_iter().zip(predictions).for_each(|(row, point)| points[row] = point);
        }
        let errors = queries
            .iter()
            .zip(&points)
            .map(|(query, point)| sampler.targets[query.target] - point.value)
            .collect_vec();

        let mut offsets = Vec::new();
        let columns = build_columns(queries.iter().zip(&points), |(&query, &point), row| {
            offsets.push(write_scale_features(signals, query, horizon, point, row));
        });
        let weights = queries.iter().map(|query| sampler.get_recency(query.target)).collect_vec();
        // About this many paths fit in the history without overlapping.
        let independent_count = sampler.count_slots() as f64 / horizon as f64;
        let redundancy = queries.len() as f64 / (independent_count * horizon.min(3) as f64);
        let (scales, fitted_scales) = ScaleModel::fit(columns, &offsets, &errors, &weights, redundancy);
        // Cross-validation sees both sides of a fold, and the scale model is fitted on the same errors.
        let inflation = 1.0 + 1.0 / independent_count;
        let standardised =
            errors.iter().zip(&fitted_scales).map(|(error, scale)| error / scale).collect_vec();

        let compute_mean_error = |fractions: std::ops::RangeInclusive<f64>| {
            let pairs = queries.iter().zip(&errors);
            let selected =
                pairs.filter(|(query, _)| fractions.contains(&(query.get_step() as f64 / horizon as f64)));
            compute_present_mean(selected.map(|(_, error)| error.abs())).max(MIN_SCALE)
        };
        let growth =
            (compute_mean_error(0.7..=1.0) / compute_mean_error(0.0..=0.5)).log(3.5).clamp(0.1, 0.75);

        let (mut path_errors, mut start) = (Vec::new(), 0);
        let (mut products, mut squares) = (0.0, 0.0);
        for path in &paths {
            let (mut error_sum, mut path_scales) = (0.0, Vec::new());
            for row in start..start + path.len() {
                let forecast = points[row].value + signals.get_adjustment(queries[row].target);
                error_sum += (transform.invert(forecast + errors[row]) - transform.invert(forecast))
                    / transform.get_unit();
                path_scales.push(fitted_scales[row] * transform.compute_slope(forecast));
            }
            let clipped = standardised[start..start + path.len()]
                .iter()
                .map(|error| error.clamp(-3.0, 3.0))
                .collect_vec();
            products += sum(&clipped).powi(2) - dot(&clipped, &clipped);
            squares += (path.len() - 1) as f64 * dot(&clipped, &clipped);
            path_errors.push((error_sum, path_scales));
            start += path.len();
        }
        let (error_sum, scale_sum) = path_errors
            .iter()
            .fold((0.0, 0.0), |sums, (error, scales)| (sums.0 + error, sums.1 + sum(scales)));
        let mean_error = error_sum / scale_sum - find_median(standardised.iter().copied());
        let correlation = replace_missing(products / squares, 0.5).clamp(0.0, 1.0);
        let total_errors = path_errors
            .iter()
            .map(|(error, scales)| error / compute_total_scale(scales, correlation))
            .collect_vec();
        Some(Self {
            horizon,
            scales,
            growth,
            mean_error,
            step_errors: Distribution::from_sample(&standardised, inflation),
            correlation,
            total_errors: Distribution::from_sample(&total_errors, inflation * inflation),
        })
    }

    /// Returns the scale of the error of `point`, on the transformed series. `row` is scratch space.
    pub fn predict_scale(
        &self,
        signals: &Signals,
        query: Query,
        point: PointForecast,
        row: &mut Vec<f64>,
    ) -> f64 {
        let offset = write_scale_features(signals, query, self.horizon, point, row);
        self.scales.predict(row, offset)
            * (query.get_step() as f64 / self.horizon as f64).max(1.0).powf(self.growth)
    }

    /// Returns the scale of the error of a total, from those of its steps in the original units.
    pub fn compute_total_scale(&self, scales: &[f64]) -> f64 {
        compute_total_scale(scales, self.correlation)
    }
}

fn compute_total_scale(scales: &[f64], correlation: f64) -> f64 {
    (correlation * sum(scales).powi(2) + (1.0 - correlation) * dot(scales, scales)).sqrt()
}

/// Overwrites `row` with the features of the scale model, and returns its offset: the prior belief that errors follow
/// the recent ones.
fn write_scale_features(
    signals: &Signals,
    query: Query,
    horizon: usize,
    point: PointForecast,
    row: &mut Vec<f64>,
) -> f64 {
    let step = query.get_step().min(horizon) as f64;
    let fraction = step / horizon as f64;
    row.clear();
    row.extend([step.ln(), fraction, 1.0 / step]);
    let volatilities = signals.get_log_volatilities(query.origin);
    let [near_recent, near, far_recent, far, far_overall] = volatilities;
    row.extend(volatilities);
    row.push((near_recent - far_overall) * (1.0 - fraction).powi(3));
    row.extend([point.value + signals.get_adjustment(query.target), signals.get_base_profile(query)]);
    row.push((3.0 * point.disagreement / far_overall.exp()).ln_1p());
    signals.append_calendar_volatilities(query, row);
    0.05 * near_recent + 0.1 * near + 0.15 * far_recent + 0.2 * far + 0.2 * far_overall
}
