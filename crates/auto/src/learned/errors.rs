//! The distribution of out-of-sample errors: a log-linear model of their scale, and empirical quantiles of the errors
//! over that scale.

use holdout_stats::{compute_quantile, dot, to_sorted};
use itertools::{Itertools, izip};
use serde::{Deserialize, Serialize};

use crate::numeric::{MIN_SCALE, compute_present_mean};
use crate::ridge::{NormalEquations, combine_columns};

/// The number of intervals between the stored quantiles.
const GRID_SIZE: usize = 200;
/// The leading columns of the scale model, which depend on the step alone.
const STEP_COLUMN_COUNT: usize = 3;
/// The prior standard deviation of the other coefficients.
const PRIOR_DEVIATION: f64 = 0.2;
/// An error counts for at most this multiple of its scale.
const MAX_ERROR_RATIO: f64 = 3.5;

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct ScaleModel {
    /// The mean and the range of each training column.
    summaries: Vec<[f64; 3]>,
    coefficients: Vec<f64>,
    intercept: f64,
}

impl ScaleModel {
    /// Fits the mean absolute value of `errors` by a gamma regression with a log link, `offsets` and a ridge penalty.
    /// `redundancy` is the number of rows that are worth one independent error. Also returns the fitted scales.
    pub fn fit(
        mut columns: Vec<Vec<f64>>,
        offsets: &[f64],
        errors: &[f64],
        weights: &[f64],
        redundancy: f64,
    ) -> (Self, Vec<f64>) {
        let centre = |column: &mut Vec<f64>| {
            let (lowest, highest) = column.iter().copied().minmax().into_option().unwrap_or_default();
            let mean = compute_present_mean(column.iter().copied());
            column.iter_mut().for_each(|value| *value -= mean);
            [mean, lowest, highest]
        };
        let summaries = columns.iter_mut().map(centre).collect_vec();
        columns.push(vec![1.0; errors.len()]);
        let get_penalty =
            |index: usize| if index < STEP_COLUMN_COUNT { 1.0 } else { redundancy / PRIOR_DEVIATION.powi(2) };
        let penalties = (0..summaries.len()).map(get_penalty).chain([0.0]).collect_vec();
        let mut coefficients = vec![0.0; columns.len()];
        let sizes = errors
            .iter()
            .zip(offsets)
            .map(|(error, offset)| error.abs().max(MIN_SCALE) / offset.exp())
            .collect_vec();
        coefficients[summaries.len()] = holdout_stats::compute_mean(&sizes).ln();
        let equations = NormalEquations::new(&columns, &sizes, weights, 0..errors.len());
        let factor = equations.factorise(&penalties);
        for _ in 0..6 {
            // Fisher scoring, whose weights are constant under this link.
            let log_scales = combine_columns(&columns, &coefficients, errors.len());
            let working = izip!(log_scales, &sizes, weights)
                .map(|(log_scale, size, weight)| {
                    weight * (log_scale + (size / log_scale.exp()).min(MAX_ERROR_RATIO) - 1.0)
                })
                .collect_vec();
            coefficients = factor.solve(&columns.iter().map(|column| dot(column, &working)).collect_vec());
        }
        let log_scales = combine_columns(&columns, &coefficients, errors.len());
        let scales =
            log_scales.iter().zip(offsets).map(|(log_scale, offset)| (log_scale + offset).exp()).collect();
        (Self { intercept: coefficients.pop().unwrap_or_default(), summaries, coefficients }, scales)
    }

    /// Features beyond their training range are clamped to it; the offset is not.
    pub fn predict(&self, features: &[f64], offset: f64) -> f64 {
        let centred = features
            .iter()
            .zip(&self.summaries)
            .map(|(value, [mean, lowest, highest])| value.max(*lowest).min(*highest) - mean);
        (self.intercept
            + offset
            + centred.zip(&self.coefficients).map(|(value, coefficient)| value * coefficient).sum::<f64>())
        .exp()
    }
}

/// An empirical distribution with exponential tails beyond its outermost stored quantiles.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Distribution {
    quantiles: Vec<f64>,
}

impl Distribution {
    /// Centres `sample` on its median, which the point forecast stands for, and multiplies it by `inflation`.
    pub fn from_sample(sample: &[f64], inflation: f64) -> Self {
        let sorted = to_sorted(sample);
        let compute =
            |index: usize| compute_quantile(&sorted, index as f64 / GRID_SIZE as f64).unwrap_or(0.0);
        Self {
            quantiles: (1..GRID_SIZE)
                .map(|index| inflation * (compute(index) - compute(GRID_SIZE / 2)))
                .collect(),
        }
    }

    pub fn get_quantile(&self, probability: f64) -> f64 {
        let tail = 1.0 / GRID_SIZE as f64;
        let inner = probability.clamp(tail, 1.0 - tail);
        let interpolate = |probability: f64| {
            let position = (probability - tail) / (1.0 - 2.0 * tail);
            compute_quantile(&self.quantiles, position.clamp(0.0, 1.0)).unwrap_or(0.0)
        };
        // The tail's rate is that between its outermost quantile and the one with ten times its probability.
        let rate = interpolate(inner) - interpolate(inner.clamp(10.0 * tail, 1.0 - 10.0 * tail));
        interpolate(inner) + rate * (tail / probability.min(1.0 - probability)).log10().max(0.0)
    }
}
