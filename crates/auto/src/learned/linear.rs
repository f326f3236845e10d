//! The base forecast and its linear correction. Both are fitted at a few steps, the knots, and interpolated between
//! them.

use itertools::Itertools;
use serde::{Deserialize, Serialize};

use super::features::{Query, Signals};
use super::sampling::{FOLD_COUNT, Sampler, build_columns};
use crate::numeric::{
    MIN_SCALE, compute_inverse_error_weights, compute_lag_correlation, compute_variance_inflation,
    compute_weighted_mean, subtract_values,
};
use crate::ridge::{NormalEquations, combine_columns};

const MAX_ROWS: usize = 2000;
/// A level's weight is in proportion to its mean absolute error to the power of minus this.
const WEIGHT_EXPONENT: f64 = 12.0;
/// The prior standard deviation of a coefficient.
const PRIOR_DEVIATION: f64 = 0.2;
/// The loss is quadratic within this fraction of the mean absolute residual.
const HUBER_THRESHOLD: f64 = 0.4;

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
struct Knot {
    step: usize,
    level_weights: Vec<f64>,
    /// Of the features and an intercept: fitted without each fold, and last on all rows.
    coefficients: Vec<Vec<f64>>,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct LinearMember {
    knots: Vec<Knot>,
}

impl LinearMember {
    /// Returns `None` if a knot has no training rows.
    pub fn fit(signals: &Signals, sampler: &Sampler) -> Option<Self> {
        let doubling = std::iter::successors(Some(1), |step| Some(2 * step));
        let steps = doubling.take_while(|step| 4 * step < 3 * sampler.horizon).chain([sampler.horizon]);
        Some(Self { knots: steps.map(|step| Knot::fit(signals, sampler, step)).collect::<Option<_>>()? })
    }

    /// Overwrites `features` with those of `query`. Returns the base forecast, and its correction by the coefficients
    /// that were fitted without `fold`.
    pub fn predict(
        &self,
        signals: &Signals,
        query: Query,
        fold: Option<usize>,
        features: &mut Vec<f64>,
    ) -> (f64, f64) {
        let step = query.get_step();
        let index = self.knots.partition_point(|knot| knot.step < step).min(self.knots.len() - 1);
        let (lower, upper) = (&self.knots[index.saturating_sub(1)], &self.knots[index]);
        let fraction = ((step - lower.step) as f64 / (upper.step - lower.step).max(1) as f64).min(1.0);
        let interpolate = |(lower, upper): (&f64, &f64)| lower + fraction * (upper - lower);
        let level_weights =
            lower.level_weights.iter().zip(&upper.level_weights).map(interpolate).collect_vec();
        let base = signals.write_features(query, &level_weights, features);
        let [lower, upper] = [lower, upper].map(|knot| &knot.coefficients[fold.unwrap_or(FOLD_COUNT)]);
        let terms = lower.iter().zip(upper).map(interpolate).zip(features.iter().chain([&1.0]));
        (base, terms.map(|(coefficient, feature)| coefficient * feature).sum())
    }
}

impl Knot {
    fn fit(signals: &Signals, sampler: &Sampler, step: usize) -> Option<Self> {
        // Jittered steps keep the fit from relying on the phase that one step has relative to the origin.
        let draw_step = |variate: f64| (step as f64 * (0.75 + 0.5 * variate)).round() as usize;
        let count = sampler.count_slots().min(MAX_ROWS);
        let queries = sampler.draw_queries(count, step as u64, draw_step);
        queries.first()?;
        let row_weights = queries.iter().map(|query| sampler.get_recency(query.target)).collect_vec();
        let compute_loss = |errors: &[f64]| {
            compute_weighted_mean(errors.iter().map(|error| error.abs()).zip(row_weights.iter().copied()))
        };

        let level_errors = build_columns(queries.iter(), |&query, row| {
            let level = sampler.targets[query.target] - signals.get_base_profile(query);
            row.clear();
            row.extend(signals.iter_levels(query.origin).map(|estimate| level - estimate));
        });
        let losses = level_errors.iter().map(|errors| compute_loss(errors)).collect_vec();
        let level_weights = compute_inverse_error_weights(&losses, WEIGHT_EXPONENT);
        let target = combine_columns(&level_errors, &level_weights, queries.len());
        let columns = build_columns(queries.iter(), |&query, row| {
            signals.write_features(query, &level_weights, row);
            row.push(1.0);
        });

        // Least absolute deviations by iteratively reweighted least squares, with a normal prior on each coefficient.
        // Overlapping forecasts have correlated errors, so the prior counts for more against slowly varying columns.
        let column_correlations = columns.iter().map(|column| compute_lag_correlation(column)).collect_vec();
        let (mut residuals, mut coefficients) = (target.clone(), Vec::new());
        for _ in 0..3 {
            let scale = compute_loss(&residuals).max(MIN_SCALE);
            let weights = residuals
                .iter()
                .zip(&row_weights)
                .map(|(residual, weight)| weight / residual.abs().max(HUBER_THRESHOLD * scale))
                .collect_vec();
            let correlation = compute_lag_correlation(
                &residuals.iter().map(|residual| residual.clamp(-2.0 * scale, 2.0 * scale)).collect_vec(),
            );
            let mut penalties = column_correlations
                .iter()
                .map(|&other| {
                    scale * compute_variance_inflation(correlation, other) / PRIOR_DEVIATION.powi(2)
                })
                .collect_vec();
            // The other columns are in the units of the series, and the intercept is not.
            penalties[columns.len() - 1] /= (0.5 * scale).powi(2);
            let folds = sampler
                .find_fold_rows(&queries)
                .map(|rows| NormalEquations::new(&columns, &target, &weights, rows));
            let solve_without = |excluded: usize| {
                let mut included = folds
                    .iter()
                    .enumerate()
                    .filter(|(fold, _)| *fold != excluded)
                    .map(|(_, equations)| equations);
                included
                    .next()
                    .map(|first| included.fold(first.clone(), NormalEquations::merge).solve(&penalties))
            };
            coefficients = (0..=FOLD_COUNT).map(solve_without).collect::<Option<Vec<_>>>()?;
            residuals = subtract_values(
                &target,
                &combine_columns(&columns, &coefficients[FOLD_COUNT], queries.len()),
            );
        }
        Some(Self { step, level_weights, coefficients })
    }
}
