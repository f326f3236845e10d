//! The Theta method, as exponential smoothing with half the series' slope (Hyndman and Billah, 2003).

use serde::{Deserialize, Serialize};

use crate::error::{Error, require_length};
use crate::ets::{Ets, Form};
use crate::numeric::{compute_differences, compute_median, fit_line};
use crate::path::ModelRun;

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Theta {
    smoothing: Ets,
    drift: f64,
    pub name: String,
}

impl Theta {
    pub fn fit(y: &[f64]) -> Result<Self, Error> {
        Self::with_drift("Theta", y, fit_line(y).1 / 2.0)
    }

    /// Uses the full slope in place of half: the median change over an eighth of the series, which is robust to
    /// level shifts and outliers.
    pub fn with_median_drift(y: &[f64]) -> Result<Self, Error> {
        let lag = (y.len() / 8).max(1);
        Self::with_drift("Smoothing with drift", y, compute_median(&compute_differences(y, lag)) / lag as f64)
    }

    fn with_drift(name: &'static str, y: &[f64], drift: f64) -> Result<Self, Error> {
        require_length(name, 4, y.len())?;
        Ok(Self { smoothing: Ets::fit(y, 1, Form::SIMPLE)?, drift, name: name.into() })
    }

    pub fn run_forecast(&self, y: &[f64], horizon: usize) -> ModelRun {
        let mut run = self.smoothing.run_forecast(y, horizon);
        // The smoothed level trails a trend by (1 − (1 − α)ᵗ) / α steps.
        let mut level_lag = 0.0;
        for fitted in &mut run.fitted {
            *fitted += self.drift * level_lag;
            level_lag = 1.0 + (1.0 - self.smoothing.alpha()) * level_lag;
        }
        run.future
            .iter_mut()
            .enumerate()
            .for_each(|(h, value)| *value += self.drift * (level_lag + h as f64));
        run
    }
}
