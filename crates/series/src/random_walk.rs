//! The baselines: naive, seasonal naive and drift are all random walks.

use serde::{Deserialize, Serialize};

use crate::error::{Error, require_length};
use crate::numeric::{compute_differences, compute_mean, compute_root_mean_square, compute_variance};
use crate::path::ModelRun;
use crate::periods::filter_usable_periods;

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct RandomWalk {
    lag: usize,
    drift: Option<f64>,
    sigma: f64,
}

impl RandomWalk {
    pub fn fit_naive(y: &[f64], lag: usize) -> Result<Self, Error> {
        require_length("The seasonal naive method", lag.saturating_add(1), y.len())?;
        Ok(Self { lag, drift: None, sigma: compute_root_mean_square(&compute_differences(y, lag)) })
    }

    /// With no seasonal period, this is the naive method.
    pub fn fit_seasonal(y: &[f64], periods: &[usize]) -> Result<Self, Error> {
        let seasonal = || periods.iter().copied().filter(|&period| period > 1);
        let shortest = Self::fit_naive(y, seasonal().min().unwrap_or(1))?;
        let others = filter_usable_periods(periods, y.len())
            .into_iter()
            .filter_map(|period| Self::fit_naive(y, period).ok());
        Ok(others.fold(shortest, |best, other| if other.sigma < best.sigma { other } else { best }))
    }

    pub fn fit_drift(y: &[f64]) -> Result<Self, Error> {
        require_length("The drift method", 3, y.len())?;
        let changes = compute_differences(y, 1);
        let n = changes.len() as f64;
        Ok(Self {
            lag: 1,
            drift: Some(compute_mean(&changes)),
            sigma: (compute_variance(&changes) * n / (n - 1.0)).sqrt(),
        })
    }

    pub fn get_period(&self) -> Option<usize> {
        (self.lag > 1).then_some(self.lag)
    }

    pub fn name(&self) -> &'static str {
        match (self.lag, self.drift) {
            (_, Some(_)) => "Drift",
            (1, _) => "Naive",
            _ => "Seasonal naive",
        }
    }

    pub fn run_forecast(&self, y: &[f64], horizon: usize) -> ModelRun {
        let (lag, drift) = (self.lag, self.drift.unwrap_or(0.0));
        let fitted = (0..y.len()).map(|t| if t < lag { f64::NAN } else { y[t - lag] + drift }).collect();
        let future = (0..horizon).map(|h| y[y.len() - lag + h % lag] + drift * (h + 1) as f64).collect();
        ModelRun::new(fitted, future, self.sigma, |step| f64::from(step % lag == 0))
    }
}
