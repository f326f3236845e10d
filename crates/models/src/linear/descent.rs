//! Coordinate descent on a Gram matrix (Friedman, Hastie and Tibshirani, 2010). It finds the active set quickly but
//! converges slowly on correlated features, so Newton steps on the active set finish the solve.

use faer::{Mat, Side};
use holdout_stats::dot;

use crate::algebra::add_scaled;

const MAX_ITERATIONS: usize = 500;

/// ½ βᵀGβ − cᵀβ + l1 ‖β‖₁ + ½ l2 ‖β‖²
pub(crate) struct Quadratic<'a> {
    pub gram: &'a Mat<f64>,
    pub correlations: &'a [f64],
    pub l1: f64,
    pub l2: f64,
}

impl Quadratic<'_> {
    /// Minimises over `slopes` in place, and returns whether the solver converged.
    pub fn minimize(&self, slopes: &mut [f64], tolerance: f64) -> bool {
        for _ in 0..MAX_ITERATIONS {
            let mut negative_gradient = self.compute_negative_gradient(slopes);
            // A Newton step is taken once the sweeps have cost about as much as it does.
            let active = slopes.iter().filter(|slope| **slope != 0.0).count();
            for _ in 0..3 + active / 32 {
                if self.sweep_coordinates(slopes, &mut negative_gradient) <= tolerance * tolerance {
                    return true;
                }
            }
            self.take_newton_step(slopes, &negative_gradient);
        }
        false
    }

    /// Returns c − Gβ: each feature's mean product with the residuals.
    fn compute_negative_gradient(&self, slopes: &[f64]) -> Vec<f64> {
        let mut negative_gradient = self.correlations.to_vec();
        for (member, &slope) in slopes.iter().enumerate().filter(|(_, slope)| **slope != 0.0) {
            add_scaled(&mut negative_gradient, -slope, self.gram.col_as_slice(member));
        }
        negative_gradient
    }

    /// Minimises over each slope in turn. Returns the largest mean squared change in the fitted values caused by
    /// one update.
    fn sweep_coordinates(&self, slopes: &mut [f64], negative_gradient: &mut [f64]) -> f64 {
        let mut largest = 0.0_f64;
        for (member, slope) in slopes.iter_mut().enumerate() {
            if *slope == 0.0 && negative_gradient[member].abs() <= self.l1 {
                continue;
            }
            let products = self.gram.col_as_slice(member);
            let unpenalized = negative_gradient[member] + products[member] * *slope;
            let excess = unpenalized.abs() - self.l1;
            let new =
                if excess > 0.0 { excess.copysign(unpenalized) / (products[member] + self.l2) } else { 0.0 };
            let change = new - *slope;
            add_scaled(negative_gradient, -change, products);
            *slope = new;
            largest = largest.max(change * change * products[member]);
        }
        largest
    }

    /// Minimises over the nonzero slopes with their signs fixed. A slope that reaches zero leaves the active set,
    /// and the step continues with the rest.
    fn take_newton_step(&self, slopes: &mut [f64], negative_gradient: &[f64]) {
        let active: Vec<usize> = (0..slopes.len()).filter(|&member| slopes[member] != 0.0).collect();
        let mut hessian = Mat::zeros(active.len(), active.len());
        for (position, &member) in active.iter().enumerate() {
            let (products, lower) =
                (self.gram.col_as_slice(member), &mut hessian.col_as_slice_mut(position)[position..]);
            lower.iter_mut().zip(&active[position..]).for_each(|(cell, &other)| *cell = products[other]);
            // The diagonal jitter keeps collinear features solvable; the step then runs until one of their slopes
            // is zero.
            lower[0] = lower[0] * (1.0 + 1e-11) + self.l2;
        }
        let Ok(mut factor) = hessian.llt(Side::Lower).map(|cholesky| cholesky.L().to_owned()) else { return };
        let penalized_residual = |&member: &usize| {
            negative_gradient[member] - self.l2 * slopes[member] - self.l1.copysign(slopes[member])
        };
        let mut right_hand_side: Vec<f64> = active.iter().map(penalized_residual).collect();
        loop {
            let step = solve_cholesky(&factor, &right_hand_side);
            let zeros = active.iter().zip(&step).map(|(&member, step)| -slopes[member] / step).enumerate();
            let first =
                zeros.filter(|&(_, length)| length > 0.0 && length < 1.0).min_by(|a, b| a.1.total_cmp(&b.1));
            let length = first.map_or(1.0, |(_, length)| length);
            active.iter().zip(&step).for_each(|(&member, step)| slopes[member] += length * step);
            let Some((position, _)) = first else { return };
            right_hand_side.iter_mut().for_each(|value| *value *= 1.0 - length);
            (slopes[active[position]], right_hand_side[position]) = (0.0, 0.0);
            remove_from_factor(&mut factor, position);
        }
    }
}

/// Solves LLᵀx = `right` for the Cholesky factor L.
fn solve_cholesky(factor: &Mat<f64>, right: &[f64]) -> Vec<f64> {
    let mut x = right.to_vec();
    for index in 0..x.len() {
        let column = &factor.col_as_slice(index)[index..];
        x[index] /= column[0];
        let known = x[index];
        add_scaled(&mut x[index + 1..], -known, &column[1..]);
    }
    for index in (0..x.len()).rev() {
        let column = &factor.col_as_slice(index)[index..];
        x[index] = (x[index] - dot(&column[1..], &x[index + 1..])) / column[0];
    }
    x
}

/// Updates `factor` by Givens rotations so that row and column `removed` of its matrix become those of the
/// identity.
fn remove_from_factor(factor: &mut Mat<f64>, removed: usize) {
    let mut rest = factor.col_as_slice(removed).to_vec();
    factor.col_mut(removed).fill(0.0);
    factor.row_mut(removed).fill(0.0);
    factor[(removed, removed)] = 1.0;
    for index in removed + 1..rest.len() {
        let column = &mut factor.col_as_slice_mut(index)[index..];
        let length = (column[0] * column[0] + rest[index] * rest[index]).sqrt();
        let (cosine, sine) = (column[0] / length, rest[index] / length);
        for (kept, moved) in column.iter_mut().zip(&mut rest[index..]) {
            (*kept, *moved) = (cosine * *kept + sine * *moved, cosine * *moved - sine * *kept);
        }
    }
}
