//! Linear regression that minimises RSS/2n + penalty × (mixture × ‖β‖₁ + (1 − mixture)/2 × ‖β‖²).

pub(crate) mod descent;
mod elastic_net;
mod least_squares;
pub(crate) mod newey_west;
mod ridge;

use holdout_stats::{Moments, compute_mean};
use serde::{Deserialize, Serialize};

use crate::algebra::add_scaled;
use crate::scaling::build_scaled_matrix;
use crate::{Columns, FitError, Scaling};

#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Penalty {
    pub strength: f64,
    pub mixture: f64,
}

impl Penalty {
    pub const NONE: Self = Self { strength: 0.0, mixture: 0.0 };

    pub(crate) fn l1(self) -> f64 {
        self.strength * self.mixture
    }

    pub(crate) fn l2(self) -> f64 {
        self.strength * (1.0 - self.mixture)
    }
}

/// Coefficients on the original scale of the features.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct LinearFit {
    pub intercept: f64,
    pub slopes: Vec<f64>,
    /// Present only for least squares with positive residual degrees of freedom.
    pub errors: Option<StandardErrors>,
    pub warning: Option<SolverWarning>,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct StandardErrors {
    pub intercept: f64,
    /// None for a dropped feature.
    pub slopes: Vec<Option<f64>>,
    /// 0 if the test statistics are normal, as in logistic regression.
    pub degrees_of_freedom: usize,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub enum SolverWarning {
    /// These features are collinear with earlier ones, and were dropped.
    Collinear(Vec<usize>),
    /// There are at least as many features as rows, so the minimum-norm solution was used.
    Underdetermined,
    NotConverged,
    /// These features separate some classes perfectly, so their coefficients have no finite maximum-likelihood
    /// estimate.
    Separated(Vec<usize>),
}

impl LinearFit {
    pub fn predict(&self, columns: &Columns, rows: usize) -> Vec<f64> {
        let mut predictions = vec![self.intercept; rows];
        for (column, &slope) in columns.iter().zip(&self.slopes).filter(|(_, slope)| **slope != 0.0) {
            add_scaled(&mut predictions, slope, column);
        }
        predictions
    }
}

/// Slopes on the centred and scaled features.
struct Solution {
    slopes: Vec<f64>,
    errors: Option<StandardErrors>,
    warning: Option<SolverWarning>,
}

/// Training rows, centred and scaled once for all penalties. No value may be missing.
pub struct Regression {
    features: faer::Mat<f64>,
    target: Vec<f64>,
    scalings: Vec<Scaling>,
    target_mean: f64,
}

impl Regression {
    pub fn new(columns: &Columns, target: &[f64], standardize: bool) -> Self {
        let compute_scale =
            |moments: &Moments| if standardize { moments.compute_population_std_dev() } else { 1.0 };
        let scalings: Vec<Scaling> =
            columns.iter().map(|column| Scaling::fit(column, compute_scale)).collect();
        let target_mean = compute_mean(target);
        Self {
            features: build_scaled_matrix(columns, &scalings, target.len()),
            target: target.iter().map(|value| value - target_mean).collect(),
            scalings,
            target_mean,
        }
    }

    /// Returns one fit per penalty. `starts` is empty, or holds warm-start slopes for each penalty; they affect the
    /// running time but not the solution.
    pub fn fit(&self, penalties: &[Penalty], starts: &[Vec<f64>]) -> Result<Vec<LinearFit>, FitError> {
        let is_wide =
            self.scalings.iter().filter(|scaling| scaling.factor > 0.0).count() >= self.target.len();
        let is_sparse = |penalty: &Penalty| penalty.l1() > 0.0;
        let is_ridge = |penalty: &Penalty| !is_sparse(penalty) && (penalty.l2() > 0.0 || is_wide);

        let sparse = penalties.iter().enumerate().filter(|(_, penalty)| is_sparse(penalty));
        let sparse =
            sparse.map(|(index, &penalty)| (penalty, starts.get(index).map(|start| self.to_scaled(start))));
        let mut sparse = elastic_net::solve_path(self, sparse.collect()).into_iter();
        let ridges: Vec<f64> =
            penalties.iter().filter(|penalty| is_ridge(penalty)).map(|penalty| penalty.l2()).collect();
        let mut ridges = ridge::solve_ridge(self, &ridges)?.into_iter();

        let solutions = penalties.iter().map(|penalty| match penalty {
            penalty if is_sparse(penalty) => sparse.next(),
            penalty if is_ridge(penalty) => ridges.next(),
            _ => Some(least_squares::solve_least_squares(self)),
        });
        solutions
            .map(|solution| self.to_original_scale(solution?))
            .collect::<Option<_>>()
            .ok_or(FitError::Numerical)
    }

    fn row_count(&self) -> f64 {
        self.target.len() as f64
    }

    fn to_scaled(&self, slopes: &[f64]) -> Vec<f64> {
        let scaled = |(slope, scaling): (&f64, &Scaling)| {
            if scaling.factor > 0.0 { slope / scaling.factor } else { 0.0 }
        };
        slopes.iter().zip(&self.scalings).map(scaled).collect()
    }

    fn to_original_scale(&self, solution: Solution) -> Option<LinearFit> {
        let Solution { mut slopes, mut errors, warning } = solution;
        let mut intercept = self.target_mean;
        for (index, (slope, scaling)) in slopes.iter_mut().zip(&self.scalings).enumerate() {
            *slope *= scaling.factor;
            intercept -= *slope * scaling.mean;
            if let Some(error) = errors.as_mut().and_then(|errors| errors.slopes[index].as_mut()) {
                *error *= scaling.factor;
            }
        }
        intercept.is_finite().then_some(LinearFit { intercept, slopes, errors, warning })
    }
}
