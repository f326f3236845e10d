//! The likelihood of standardized returns, and its derivatives. A point holds the mean, omega, the alphas, the
//! betas and, for Student errors, one over the degrees of freedom, in which the likelihood is nearly quadratic.

use std::f64::consts::{PI, TAU};
use std::ops::Range;

use statrs::function::gamma::{digamma, ln_gamma};

use holdout_stats::Cholesky;

use super::specification::Garch;
use crate::least_squares::{Bounds, UNBOUNDED};
use crate::numeric::{GeometricMean, dot};

pub const MEAN: usize = 0;
pub const OMEGA: usize = 1;
const FINITE_DIFFERENCE_STEP: f64 = 1e-7;

pub struct Likelihood<'a> {
    pub model: Garch,
    values: &'a [f64],
    pub start: f64,
}

/// Returns `constant` plus the weighted lags of `values`, for each index. Values before the first equal `start`.
fn apply_lag_weights(constant: f64, weights: &[f64], values: &[f64], start: f64) -> Vec<f64> {
    let mut sums = vec![constant; values.len()];
    for (weight, lag) in weights.iter().zip(1..) {
        let (first, rest) = sums.split_at_mut(values.len().min(lag));
        first.iter_mut().for_each(|sum| *sum += weight * start);
        rest.iter_mut().zip(values).for_each(|(sum, value)| *sum += weight * value);
    }
    sums
}

/// Applies the recursive filter with coefficients `betas` to `values`. Outputs before the first equal `start`.
fn apply_recursive_filter(mut values: Vec<f64>, betas: &[f64], start: f64) -> Vec<f64> {
    let Some((first, others)) = betas.split_first() else { return values };
    let mut latest = start;
    for index in 0..values.len() {
        let earlier = |(beta, lag): (&f64, usize)| {
            beta * index.checked_sub(lag).map_or(start, |earlier_index| values[earlier_index])
        };
        latest = values[index] + others.iter().zip(2..).map(earlier).sum::<f64>() + first * latest;
        values[index] = latest;
    }
    values
}

pub fn compute_variances(omega: f64, alphas: &[f64], betas: &[f64], squares: &[f64], start: f64) -> Vec<f64> {
    apply_recursive_filter(apply_lag_weights(omega, alphas, squares, start), betas, start)
}

impl<'a> Likelihood<'a> {
    /// The recursion starts from an exponentially weighted mean of the first squares, as in Python's arch, so that
    /// the two agree.
    pub fn new(model: Garch, values: &'a [f64]) -> Self {
        let weights: Vec<f64> = (0..75).take(values.len()).map(|age| 0.94_f64.powi(age)).collect();
        let squares: f64 = weights.iter().zip(values).map(|(weight, value)| weight * value * value).sum();
        Self { model, values, start: squares / weights.iter().sum::<f64>() }
    }

    /// The indices of the alphas and betas in a point.
    pub fn weight_indices(&self) -> Range<usize> {
        2..2 + self.model.p + self.model.q
    }

    pub fn get_bounds(&self, parameter: usize) -> Bounds {
        match parameter {
            MEAN => UNBOUNDED,
            OMEGA => (1e-8, 10.0),
            _ if self.weight_indices().contains(&parameter) => (0.0, f64::INFINITY),
            _ => (1.0 / 500.0, 1.0 / 2.05),
        }
    }

    fn get_degrees_of_freedom(&self, point: &[f64]) -> Option<f64> {
        point.get(self.weight_indices().end).map(|reciprocal| reciprocal.recip())
    }

    /// Returns the squared innovations and their conditional variances.
    fn filter_variances(&self, point: &[f64]) -> (Vec<f64>, Vec<f64>) {
        let squares: Vec<f64> = self.values.iter().map(|value| (value - point[MEAN]).powi(2)).collect();
        let (alphas, betas) = point[self.weight_indices()].split_at(self.model.p);
        let variances = compute_variances(point[OMEGA], alphas, betas, &squares, self.start);
        (squares, variances)
    }

    pub fn compute_log_likelihood(&self, point: &[f64]) -> f64 {
        let ((squares, variances), count) = (self.filter_variances(point), self.values.len());
        let mean_log = |values: &mut dyn Iterator<Item = f64>| {
            let mut mean = GeometricMean::new();
            values.for_each(|value| mean.push(value));
            mean.compute_mean(count).ln()
        };
        let ratios = squares.iter().zip(&variances).map(|(square, variance)| square / variance);
        let density = match self.get_degrees_of_freedom(point) {
            None => -0.5 * (TAU.ln() + ratios.sum::<f64>() / count as f64),
            Some(nu) => {
                let tails = mean_log(&mut ratios.map(|ratio| 1.0 + ratio / (nu - 2.0)));
                let constant = ln_gamma((nu + 1.0) / 2.0) - ln_gamma(nu / 2.0) - 0.5 * (PI * (nu - 2.0)).ln();
                constant - (nu + 1.0) / 2.0 * tails
            }
        };
        count as f64 * (density - 0.5 * mean_log(&mut variances.iter().copied()))
    }

    /// For each parameter, the derivative of each return's log-likelihood.
    pub fn compute_scores(&self, point: &[f64]) -> Vec<Vec<f64>> {
        let ((squares, variances), nu) = (self.filter_variances(point), self.get_degrees_of_freedom(point));
        let (alphas, betas) = point[self.weight_indices()].split_at(self.model.p);
        let rows = || 0..self.values.len();
        let ratios: Vec<f64> = rows().map(|index| squares[index] / variances[index]).collect();
        // Student errors down-weight large innovations.
        let robust_weights: Vec<f64> =
            ratios.iter().map(|ratio| nu.map_or(1.0, |nu| (nu + 1.0) / (nu - 2.0 + ratio))).collect();
        let by_variance: Vec<f64> = rows()
            .map(|index| (robust_weights[index] * ratios[index] - 1.0) / (2.0 * variances[index]))
            .collect();

        let square_derivatives: Vec<f64> =
            self.values.iter().map(|value| 2.0 * (point[MEAN] - value)).collect();
        let shifted =
            |values: &[f64], lag: usize| [&vec![self.start; lag], &values[..values.len() - lag]].concat();
        let direct = [apply_lag_weights(0.0, alphas, &square_derivatives, 0.0), vec![1.0; squares.len()]]
            .into_iter()
            .chain((1..=alphas.len()).map(|lag| shifted(&squares, lag)))
            .chain((1..=betas.len()).map(|lag| shifted(&variances, lag)));
        let mut scores: Vec<Vec<f64>> =
            direct.map(|effect| apply_recursive_filter(effect, betas, 0.0)).collect();
        for score in &mut scores {
            score.iter_mut().zip(&by_variance).for_each(|(score, factor)| *score *= factor);
        }
        rows().for_each(|index| {
            scores[MEAN][index] -=
                robust_weights[index] * square_derivatives[index] / (2.0 * variances[index])
        });
        if let Some(nu) = nu {
            let constant = digamma((nu + 1.0) / 2.0) - digamma(nu / 2.0) - 1.0 / (nu - 2.0);
            let score = |index: usize| {
                let scaled_ratio = ratios[index] / (nu - 2.0);
                -0.5 * nu * nu * (constant - scaled_ratio.ln_1p() + robust_weights[index] * scaled_ratio)
            };
            scores.push(rows().map(score).collect());
        }
        scores
    }

    /// Returns the robust standard errors of Bollerslev and Wooldridge (1992), which hold even if the error
    /// distribution is misspecified.
    pub fn compute_std_errors(&self, point: &[f64]) -> Vec<Option<f64>> {
        let is_inside = |&index: &usize| {
            self.get_bounds(index).0 + FINITE_DIFFERENCE_STEP < point[index]
                && point[index] + FINITE_DIFFERENCE_STEP < self.get_bounds(index).1
        };
        let free: Vec<usize> = (0..point.len()).filter(is_inside).collect();
        let hessian = free.iter().enumerate().map(|(row, &index)| {
            let [below, above] = [-FINITE_DIFFERENCE_STEP, FINITE_DIFFERENCE_STEP].map(|offset| {
                let mut moved = point.to_vec();
                moved[index] += offset;
                sum_scores(&self.compute_scores(&moved))
            });
            free[..=row]
                .iter()
                .map(|&other| (below[other] - above[other]) / (2.0 * FINITE_DIFFERENCE_STEP))
                .collect()
        });
        let (factor, scores) = (Cholesky::new(hessian), self.compute_scores(point));
        let mut errors = vec![None; point.len()];
        if (0..free.len()).any(|row| factor.is_redundant(row)) {
            return errors;
        }
        for &index in &free {
            let inverse_column =
                factor.solve(&free.iter().map(|&other| f64::from(other == index)).collect::<Vec<_>>());
            let influence = |row: usize| {
                free.iter()
                    .zip(&inverse_column)
                    .map(|(&parameter, weight)| scores[parameter][row] * weight)
                    .sum()
            };
            let influences: Vec<f64> = (0..self.values.len()).map(influence).collect();
            errors[index] = Some(dot(&influences, &influences).sqrt()).filter(|error| error.is_normal());
        }
        errors
    }
}

pub fn sum_scores(scores: &[Vec<f64>]) -> Vec<f64> {
    scores.iter().map(|score| score.iter().sum()).collect()
}
