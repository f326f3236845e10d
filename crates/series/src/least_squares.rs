//! Levenberg-Marquardt within bounds. With the variance concentrated out, the likelihoods of ETS and ARIMA
//! are sums of squares, which this minimises in about ten steps where a simplex takes thousands.

use holdout_stats::Cholesky;

use crate::numeric::dot;

const MAX_STEPS: usize = 40;
/// Stops after a step that gains less than this in twice the log-likelihood.
const TOLERANCE: f64 = 2e-3;
const FINITE_DIFFERENCE_STEP: f64 = 1e-7;

pub type Bounds = (f64, f64);
pub const UNBOUNDED: Bounds = (f64::NEG_INFINITY, f64::INFINITY);

/// Moves `point` to a local minimum of the sum of the `len` squared values that `residuals` writes, and returns
/// that sum. `residuals` marks an infeasible point with NaN. Returns None if the initial point is infeasible.
pub fn minimize_squares(
    point: &mut Vec<f64>,
    bounds: &[Bounds],
    len: usize,
    mut residuals: impl FnMut(&[f64], &mut [f64]),
) -> Option<f64> {
    let (mut current, mut candidate_residuals) = (vec![0.0; len], vec![0.0; len]);
    let mut jacobian = vec![vec![0.0; len]; point.len()];
    residuals(point, &mut current);
    let mut squares = Some(dot(&current, &current)).filter(|sum| sum.is_finite())?;
    let mut damping = 1e-2;
    for _ in 0..MAX_STEPS {
        let (mut free, mut descent) = (Vec::new(), Vec::new());
        for (i, column) in jacobian.iter_mut().enumerate() {
            let value = point[i];
            point[i] += FINITE_DIFFERENCE_STEP;
            residuals(point, column);
            point[i] = value;
            column
                .iter_mut()
                .zip(&current)
                .for_each(|(perturbed, base)| *perturbed = (*perturbed - base) / FINITE_DIFFERENCE_STEP);
            let negative_gradient = -dot(column, &current);
            if (negative_gradient < 0.0 && value > bounds[i].0)
                || (negative_gradient > 0.0 && value < bounds[i].1)
            {
                free.push(i);
                descent.push(negative_gradient);
            }
        }
        let gram = compute_gram(&free.iter().map(|&i| &jacobian[i][..]).collect::<Vec<_>>());
        let before = squares;
        while squares == before && damping < 1e6 && !free.is_empty() {
            let mut damped = gram.clone();
            damped.iter_mut().enumerate().for_each(|(i, row)| row[i] *= 1.0 + damping);
            let mut candidate = point.clone();
            for (&i, step) in free.iter().zip(Cholesky::new(damped).solve(&descent)) {
                candidate[i] = (point[i] + step).clamp(bounds[i].0, bounds[i].1);
            }
            residuals(&candidate, &mut candidate_residuals);
            let sum = dot(&candidate_residuals, &candidate_residuals);
            if sum < squares {
                (*point, squares) = (candidate, sum);
                std::mem::swap(&mut current, &mut candidate_residuals);
                damping /= 4.0;
            } else {
                damping = (damping * 6.0).max(1e-2);
            }
        }
        if (before - squares) * len as f64 <= TOLERANCE * squares {
            break;
        }
    }
    Some(squares)
}

/// The lower triangle of the columns' cross products.
pub fn compute_gram(columns: &[&[f64]]) -> Vec<Vec<f64>> {
    (0..columns.len()).map(|i| columns[..=i].iter().map(|other| dot(columns[i], other)).collect()).collect()
}
