//! Newton's method, with a proximal step where there is a lasso penalty (Lee, Sun and Saunders, 2014).

use faer::Mat;
use holdout_stats::{Cholesky, dot};

use super::likelihood::Likelihood;
use crate::algebra::add_scaled;
use crate::linear::Penalty;
use crate::linear::descent::Quadratic;

const MAX_STEPS: usize = 100;
/// If one Hessian costs more multiplications than this, it is maintained by BFGS updates while those converge well.
const EXPENSIVE_HESSIAN_COST: usize = 20_000_000;

pub(super) struct Solution {
    pub parameters: Vec<f64>,
    /// Whether each parameter is fixed at zero because it is collinear with earlier ones.
    pub is_fixed: Vec<bool>,
    /// The last step. It stays large along a direction in which the classes are separated.
    pub step: Vec<f64>,
    pub steps: usize,
    pub is_converged: bool,
}

/// With `drops_collinear`, features that are collinear with earlier ones are dropped, as in R's `glm`. Stops at the
/// first step that reduces the objective by no more than `tolerance`.
pub(super) fn minimize_loss(
    likelihood: &Likelihood,
    penalty: Penalty,
    drops_collinear: bool,
    mut parameters: Vec<f64>,
    tolerance: f64,
) -> Solution {
    let (width, count, rows) = (likelihood.parameters_per_set(), parameters.len(), likelihood.labels.len());
    let sum_over_slopes = |parameters: &[f64], transform: fn(f64) -> f64| {
        parameters.chunks(width).flat_map(|set| &set[1..]).map(|&slope| transform(slope)).sum::<f64>()
    };
    let cost = |parameters: &[f64]| {
        penalty.l1() * sum_over_slopes(parameters, f64::abs)
            + 0.5 * penalty.l2() * sum_over_slopes(parameters, |slope| slope * slope)
    };
    let is_expensive = rows.saturating_mul(count * count) > EXPENSIVE_HESSIAN_COST;

    let mut current = likelihood.evaluate_loss(&parameters, true);
    let mut hessian = current.hessian.take().unwrap_or_else(Mat::new);
    let mut is_fixed = vec![false; count];
    // Without a reference class, the intercepts are identified only up to a common shift.
    is_fixed[0] = likelihood.reference_count == 0;
    if drops_collinear {
        let factor = factor_hessian(&hessian, &is_fixed, 1e-11);
        is_fixed = (0..count).map(|index| factor.is_redundant(index)).collect();
    }
    let (mut steps, mut earlier_gain) = (0, f64::INFINITY);
    loop {
        let mut step = match penalty.l1() > 0.0 {
            true => {
                compute_proximal_step(&hessian, &current.gradient, &parameters, &is_fixed, width, penalty)
            }
            false => {
                compute_newton_step(&hessian, &current.gradient, &parameters, &is_fixed, width, penalty.l2())
            }
        };
        let apply_step = |step: &[f64]| {
            parameters.iter().zip(step).map(|(parameter, step)| parameter + step).collect::<Vec<_>>()
        };
        let gain = cost(&parameters) - cost(&apply_step(&step)) - dot(&current.gradient, &step);
        steps += 1;
        if gain <= tolerance || gain.is_nan() || steps == MAX_STEPS {
            return Solution {
                parameters: apply_step(&step),
                is_fixed,
                step,
                steps,
                is_converged: gain <= tolerance,
            };
        }
        // Limits the step: after an overshoot some rows have zero weight, and the next Newton step would be
        // unbounded.
        let max_norm = |values: &[f64]| values.iter().fold(0.0_f64, |max, value| max.max(value.abs()));
        let shrink = ((10.0 + max_norm(&parameters)) / max_norm(&step)).min(1.0);
        step.iter_mut().for_each(|component| *component *= shrink);
        let refreshes = !is_expensive || gain > 0.1 * earlier_gain || gain > 0.01;
        let before = current.loss + cost(&parameters);
        let mut next = likelihood.evaluate_loss(&apply_step(&step), refreshes);
        for _ in 0..30 {
            if next.loss + cost(&apply_step(&step)) <= before + 1e-13 {
                break;
            }
            step.iter_mut().for_each(|component| *component /= 2.0);
            next = likelihood.evaluate_loss(&apply_step(&step), refreshes);
        }
        match next.hessian.take() {
            Some(exact) => hessian = exact,
            None => update_hessian(
                &mut hessian,
                &step,
                next.gradient.iter().zip(&current.gradient).map(|(a, b)| a - b).collect(),
            ),
        }
        (parameters, current, earlier_gain) = (apply_step(&step), next, gain);
    }
}

/// Applies the BFGS update for `step` and the `change` in the gradient over it.
fn update_hessian(hessian: &mut Mat<f64>, step: &[f64], change: Vec<f64>) {
    let expected: Vec<f64> = (0..step.len()).map(|index| dot(hessian.col_as_slice(index), step)).collect();
    let (actual_curvature, expected_curvature) = (dot(&change, step), dot(&expected, step));
    for column in (0..step.len()).filter(|_| actual_curvature > 0.0 && expected_curvature > 0.0) {
        add_scaled(hessian.col_as_slice_mut(column), change[column] / actual_curvature, &change);
        add_scaled(hessian.col_as_slice_mut(column), -expected[column] / expected_curvature, &expected);
    }
}

fn compute_newton_step(
    hessian: &Mat<f64>,
    gradient: &[f64],
    parameters: &[f64],
    is_fixed: &[bool],
    width: usize,
    l2: f64,
) -> Vec<f64> {
    let (mut hessian, mut negative_gradient) =
        (hessian.clone(), gradient.iter().map(|partial| -partial).collect::<Vec<_>>());
    for slope in (0..parameters.len()).filter(|index| index % width > 0) {
        // The diagonal jitter keeps a feature solvable when all its nonzero rows have zero weight.
        hessian[(slope, slope)] = hessian[(slope, slope)] * (1.0 + 1e-12) + l2;
        negative_gradient[slope] -= l2 * parameters[slope];
    }
    factor_hessian(&hessian, is_fixed, 1e-14).solve(&negative_gradient)
}

/// The intercepts are not penalised, so they are eliminated first and solved for last.
fn compute_proximal_step(
    hessian: &Mat<f64>,
    gradient: &[f64],
    parameters: &[f64],
    is_fixed: &[bool],
    width: usize,
    penalty: Penalty,
) -> Vec<f64> {
    let count = parameters.len();
    let (mut gram, mut negative_gradient) =
        (hessian.clone(), gradient.iter().map(|partial| -partial).collect::<Vec<_>>());
    let mut eliminated = Vec::new();
    for intercept in (0..count).step_by(width).filter(|&index| !is_fixed[index]) {
        let (column, intercept_gradient) =
            (gram.col_as_slice(intercept).to_vec(), negative_gradient[intercept]);
        let pivot = column[intercept].max(1e-300);
        (0..count)
            .for_each(|other| add_scaled(gram.col_as_slice_mut(other), -column[other] / pivot, &column));
        add_scaled(&mut negative_gradient, -intercept_gradient / pivot, &column);
        eliminated.push((intercept, column, intercept_gradient, pivot));
    }
    let slopes: Vec<usize> = (0..count).filter(|index| index % width > 0).collect();
    let jitter = |a, b| if a == b { 1e-10 } else { 0.0 };
    let gram = Mat::from_fn(slopes.len(), slopes.len(), |a, b| gram[(slopes[a], slopes[b])] + jitter(a, b));
    let mut new: Vec<f64> = slopes.iter().map(|&index| parameters[index]).collect();
    let correlations: Vec<f64> = slopes
        .iter()
        .enumerate()
        .map(|(position, &index)| negative_gradient[index] + dot(gram.col_as_slice(position), &new))
        .collect();
    Quadratic { gram: &gram, correlations: &correlations, l1: penalty.l1(), l2: penalty.l2() }
        .minimize(&mut new, 1e-9);

    let mut step = vec![0.0; count];
    slopes.iter().zip(new).for_each(|(&slope, new)| step[slope] = new - parameters[slope]);
    for (intercept, column, intercept_gradient, pivot) in eliminated.into_iter().rev() {
        step[intercept] = (intercept_gradient - dot(&column, &step)) / pivot;
    }
    step
}

/// Returns the Cholesky factor of `hessian`, skipping rank-deficient parameters and those for which `is_fixed` is
/// true.
pub(super) fn factor_hessian(hessian: &Mat<f64>, is_fixed: &[bool], tolerance: f64) -> Cholesky {
    let mut factor = Cholesky::default();
    for (index, &is_skipped) in is_fixed.iter().enumerate() {
        factor.push_row(
            hessian.col_as_slice(index)[..=index].to_vec(),
            if is_skipped { f64::INFINITY } else { tolerance },
        );
    }
    factor
}
