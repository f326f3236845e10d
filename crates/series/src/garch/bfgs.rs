//! Maximises the likelihood by BFGS, subject to the bounds and to a persistence of at most 1.

use holdout_stats::Cholesky;

use super::likelihood::{Likelihood, sum_scores};
use super::specification::Garch;
use crate::numeric::{dot, subtract_values};

const MAX_STEPS: usize = 300;
/// A step whose predicted log-likelihood gain is below this is not taken.
const TOLERANCE: f64 = 1e-9;

type Matrix = Vec<Vec<f64>>;

/// Returns the maximiser and its log-likelihood.
pub fn maximize_likelihood(likelihood: &Likelihood) -> Option<(Vec<f64>, f64)> {
    let starts = iter_starting_points(likelihood.model)
        .map(|point| (likelihood.compute_log_likelihood(&point), point));
    let (_, start) = starts.filter(|start| start.0.is_finite()).max_by(|a, b| a.0.total_cmp(&b.0))?;
    // With several betas there can be a local maximum for each, where it alone carries the persistence.
    let betas = likelihood.weight_indices().start + likelihood.model.p..likelihood.weight_indices().end;
    let single_beta_starts = betas.clone().filter(|_| betas.len() > 1).map(|beta_index| {
        let mut point = start.clone();
        point[betas.clone()].fill(0.0);
        point[beta_index] = start[betas.clone()].iter().sum();
        point
    });
    let optima = single_beta_starts.chain([start.clone()]).map(|point| maximize_from(likelihood, point));
    optima.filter(|optimum| optimum.1.is_finite()).max_by(|a, b| a.1.total_cmp(&b.1))
}

fn maximize_from(likelihood: &Likelihood, mut point: Vec<f64>) -> (Vec<f64>, f64) {
    let mut log_likelihood = likelihood.compute_log_likelihood(&point);
    let mut scores = likelihood.compute_scores(&point);
    let (mut hessian, mut is_fresh) = (compute_outer_products(&scores), true);
    for _ in 0..MAX_STEPS {
        let slope = sum_scores(&scores);
        let step = compute_constrained_step(likelihood, &point, &slope, &hessian);
        let predicted_gain = dot(&step, &slope);
        let attempt = |halvings: i32| {
            let step_length = 0.5_f64.powi(halvings);
            let moved =
                |index: usize| (point[index] + step_length * step[index]).max(likelihood.get_bounds(index).0);
            let candidate: Vec<f64> = (0..point.len()).map(moved).collect();
            let candidate_value = likelihood.compute_log_likelihood(&candidate);
            (candidate_value > log_likelihood + 0.1 * step_length * predicted_gain)
                .then_some((candidate, candidate_value))
        };
        match (0..25).take_while(|_| predicted_gain > TOLERANCE).find_map(attempt) {
            Some((next, next_value)) => {
                scores = likelihood.compute_scores(&next);
                update_hessian(
                    &mut hessian,
                    &subtract_values(&next, &point),
                    &subtract_values(&slope, &sum_scores(&scores)),
                );
                (point, log_likelihood, is_fresh) = (next, next_value, false);
            }
            None if is_fresh => break,
            // The BFGS approximation may be stale, so convergence is confirmed only with a recomputed one.
            None => (hessian, is_fresh) = (compute_outer_products(&scores), true),
        }
    }
    (point, log_likelihood)
}

/// Iterates over starting points with low and high persistence, all with an unconditional variance of 1.
fn iter_starting_points(Garch { p, q, is_student }: Garch) -> impl Iterator<Item = Vec<f64>> {
    [(0.05, 0.5), (0.3, 0.6), (0.1, 0.9), (0.2, 0.95), (0.03, 0.98), (0.1, 0.98)].into_iter().map(
        move |(alpha_sum, persistence): (f64, f64)| {
            let alpha_sum = if q == 0 { persistence - alpha_sum } else { alpha_sum };
            let beta_sum = if q == 0 { 0.0 } else { persistence - alpha_sum };
            let weights = [vec![alpha_sum / p as f64; p], vec![beta_sum / q as f64; q]].concat();
            [0.0, 1.0 - alpha_sum - beta_sum]
                .into_iter()
                .chain(weights)
                .chain(is_student.then_some(0.125))
                .collect()
        },
    )
}

/// Returns the outer-product estimate of the negative Hessian (Berndt, Hall, Hall and Hausman, 1974).
fn compute_outer_products(scores: &[Vec<f64>]) -> Matrix {
    let mut products: Matrix = scores.iter().map(|a| scores.iter().map(|b| dot(a, b)).collect()).collect();
    products.iter_mut().enumerate().for_each(|(index, row)| row[index] *= 1.0 + 1e-8);
    products
}

fn update_hessian(hessian: &mut Matrix, step: &[f64], gradient_change: &[f64]) {
    let expected: Vec<f64> = hessian.iter().map(|row| dot(row, step)).collect();
    let (old, new) = (dot(step, &expected), dot(step, gradient_change));
    if new <= 1e-8 * old {
        return;
    }
    for (i, row) in hessian.iter_mut().enumerate() {
        for (j, entry) in row.iter_mut().enumerate() {
            *entry += gradient_change[i] * gradient_change[j] / new - expected[i] * expected[j] / old;
        }
    }
}

/// Returns the step that maximises the quadratic model. A parameter that reaches its bound is fixed there, and the
/// step continues with the rest.
fn compute_constrained_step(
    likelihood: &Likelihood,
    point: &[f64],
    slope: &[f64],
    hessian: &Matrix,
) -> Vec<f64> {
    let distance_to_bound = |index: usize, direction: f64| {
        let (low, high) = likelihood.get_bounds(index);
        (if direction < 0.0 { low } else { high }) - point[index]
    };
    let mut free: Vec<usize> =
        (0..point.len()).filter(|&index| distance_to_bound(index, slope[index]).abs() > 1e-14).collect();
    let mut step = vec![0.0; point.len()];
    loop {
        let lower = |(row, &index): (usize, &usize)| {
            free[..=row].iter().map(|&other| hessian[index][other]).collect()
        };
        let factor = Cholesky::new(free.iter().enumerate().map(lower));
        let remaining_gradient: Vec<f64> =
            free.iter().map(|&index| slope[index] - dot(&hessian[index], &step)).collect();
        let mut direction = factor.solve(&remaining_gradient);

        let is_weight: Vec<f64> =
            free.iter().map(|index| f64::from(likelihood.weight_indices().contains(index))).collect();
        let persistence: f64 = likelihood.weight_indices().map(|index| point[index] + step[index]).sum();
        let (excess, correction) =
            (persistence + dot(&is_weight, &direction) - 1.0, factor.solve(&is_weight));
        let effect = dot(&is_weight, &correction);
        if excess > 0.0 && effect > 0.0 {
            direction
                .iter_mut()
                .zip(&correction)
                .for_each(|(component, correction)| *component -= correction * excess / effect);
        }

        let step_limits = free
            .iter()
            .zip(&direction)
            .map(|(&index, &component)| (distance_to_bound(index, component) - step[index]) / component)
            .enumerate();
        let stop = step_limits
            .filter(|&(row, fraction)| direction[row] != 0.0 && fraction < 1.0)
            .min_by(|a, b| a.1.total_cmp(&b.1));
        let step_length = stop.map_or(1.0, |(_, fraction)| fraction.max(0.0));
        free.iter().zip(&direction).for_each(|(&index, component)| step[index] += step_length * component);
        let Some((row, _)) = stop else { return step };
        free.remove(row);
    }
}
