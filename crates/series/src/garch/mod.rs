//! GARCH(p, q) with a constant mean (Bollerslev 1986, 1987), by maximum likelihood.

mod bfgs;
mod likelihood;
mod specification;

use serde::{Deserialize, Serialize};

use self::bfgs::maximize_likelihood;
use self::likelihood::{Likelihood, MEAN, OMEGA, compute_variances};
use crate::Error;
use crate::error::require_length;
use crate::numeric::{compute_magnitude, compute_mean, compute_variance, drop_missing, is_constant};

pub use self::specification::Garch;

const MIN_VALUES: usize = 30;

/// All parameters are in the unit of the returns.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct FittedGarch {
    pub mu: f64,
    pub omega: f64,
    pub alphas: Vec<f64>,
    pub betas: Vec<f64>,
    /// The degrees of freedom of Student errors.
    pub nu: Option<f64>,
    /// In the order of the fields above, if requested. None for a parameter on its bound.
    pub std_errors: Vec<Option<f64>>,
    pub log_likelihood: f64,
    /// The presample value of the squared innovations and of the variances.
    start: f64,
}

impl Garch {
    /// Missing returns are skipped.
    pub fn fit(self, returns: &[f64], with_errors: bool) -> Result<FittedGarch, Error> {
        let mut values = drop_missing(returns);
        require_length("GARCH", MIN_VALUES.max(5 * (self.p + self.q + 2)), values.len())?;
        let size = compute_magnitude(&values);
        values.iter_mut().for_each(|value| *value /= size);
        if is_constant(&values) {
            return Err(Error::Setting("The returns are constant."));
        }
        // Standardising makes the optimisation invariant to the unit of the returns.
        let (centre, std_dev) = (compute_mean(&values), compute_variance(&values).sqrt());
        values.iter_mut().for_each(|value| *value = (*value - centre) / std_dev);
        let (centre, unit) = (centre * size, std_dev * size);

        let likelihood = Likelihood::new(self, &values);
        let (point, log_likelihood) =
            maximize_likelihood(&likelihood).ok_or_else(|| Error::Unstable("GARCH".into()))?;
        let nu = self.is_student.then(|| point[point.len() - 1].recip());
        let rescaled = |(index, error): (usize, Option<f64>)| {
            let slope = match (index, nu) {
                (MEAN, _) => unit,
                (OMEGA, _) => unit * unit,
                (_, Some(nu)) if index == point.len() - 1 => nu * nu,
                _ => 1.0,
            };
            error.map(|error| error * slope)
        };
        let errors = if with_errors { likelihood.compute_std_errors(&point) } else { Vec::new() };
        let (alphas, betas) = point[likelihood.weight_indices()].split_at(self.p);
        Ok(FittedGarch {
            mu: centre + point[MEAN] * unit,
            omega: point[OMEGA] * unit * unit,
            alphas: alphas.to_vec(),
            betas: betas.to_vec(),
            nu,
            std_errors: errors.into_iter().enumerate().map(rescaled).collect(),
            log_likelihood: log_likelihood - values.len() as f64 * unit.ln(),
            start: likelihood.start * unit * unit,
        })
    }
}

impl FittedGarch {
    /// The fraction of a variance shock that remains one period later.
    pub fn persistence(&self) -> f64 {
        self.alphas.iter().chain(&self.betas).sum()
    }

    /// Filters `returns`, which start at the same row as in the fit and may extend past it.
    pub fn filter_variances(&self, returns: &[f64]) -> ConditionalVariances<'_> {
        let squares: Vec<f64> = drop_missing(returns).iter().map(|value| (value - self.mu).powi(2)).collect();
        let mut present_counts = vec![0];
        returns.iter().for_each(|value| {
            present_counts.push(present_counts[present_counts.len() - 1] + usize::from(value.is_finite()))
        });
        let variances = compute_variances(self.omega, &self.alphas, &self.betas, &squares, self.start);
        ConditionalVariances { fit: self, squares, variances, present_counts }
    }
}

/// A fit's conditional variances along a series of returns.
pub struct ConditionalVariances<'a> {
    fit: &'a FittedGarch,
    squares: Vec<f64>,
    variances: Vec<f64>,
    /// The number of non-missing returns before each period.
    present_counts: Vec<usize>,
}

impl ConditionalVariances<'_> {
    /// Returns the variance forecasts for `steps` periods from `period` on, using only the returns before `period`.
    pub fn forecast_variances(&self, period: usize, steps: usize) -> Vec<f64> {
        let (FittedGarch { omega, alphas, betas, start, .. }, present_count) =
            (self.fit, self.present_counts[period]);
        let mut forecasts: Vec<f64> = Vec::with_capacity(steps);
        for step in 0..steps {
            // The expectation of a future squared innovation is its variance.
            let weighted = |weights: &[f64], past: &[f64]| -> f64 {
                let value_at = |lag: usize| match step.checked_sub(lag) {
                    Some(earlier) => forecasts[earlier],
                    None => (present_count + step).checked_sub(lag).map_or(*start, |index| past[index]),
                };
                weights.iter().zip(1..).map(|(weight, lag)| weight * value_at(lag)).sum()
            };
            let variance = omega + weighted(alphas, &self.squares) + weighted(betas, &self.variances);
            forecasts.push(variance);
        }
        forecasts
    }
}
