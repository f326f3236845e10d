//! The input of a fit or a forecast.

use std::ops::Range;

use holdout_series::{Error, FittedSeries, Forecast, Regressor};

/// A history, and what is known in advance about it and about the slots after it.
#[derive(Clone, Debug, Default)]
pub struct Series<'a> {
    /// Oldest first. NaN is missing.
    pub values: &'a [f64],
    /// The local time of each slot in seconds since 1970, at least to the end of a forecast. `None` without dates.
    pub timestamps: Option<&'a [i64]>,
    /// Each reaches at least the end of a forecast.
    pub regressors: Vec<Regressor<'a>>,
}

impl<'a> Series<'a> {
    /// Returns the series with other `values`.
    pub fn with_values<'b>(&self, values: &'b [f64]) -> Series<'b>
    where
        'a: 'b,
    {
        Series { values, ..self.clone() }
    }

    /// Returns the series from the slot `start`.
    pub fn skip_slots(&self, start: usize) -> Self {
        let skip = |regressor: &Regressor<'a>| Regressor { values: &regressor.values[start..], ..*regressor };
        Self {
            values: &self.values[start..],
            timestamps: self.timestamps.map(|timestamps| &timestamps[start..]),
            regressors: self.regressors.iter().map(skip).collect(),
        }
    }

    pub fn slice_regressors(&self, slots: Range<usize>) -> Vec<Regressor<'a>> {
        let slice =
            |regressor: &Regressor<'a>| Regressor { values: &regressor.values[slots.clone()], ..*regressor };
        self.regressors.iter().map(slice).collect()
    }

    /// Advances `fit` to the request's origin, and forecasts from there.
    pub fn forecast_with(&self, fit: &FittedSeries, request: &ForecastRequest) -> Result<Forecast, Error> {
        let ForecastRequest { origin, step_count, probabilities } = *request;
        let advanced = fit.advance_origin(&self.values[..=origin], &self.slice_regressors(0..origin + 1))?;
        advanced.forecast(
            step_count,
            &self.slice_regressors(origin + 1..origin + 1 + step_count),
            probabilities,
        )
    }
}

/// A forecast of the `step_count` slots after `origin`, from the values up to `origin`.
#[derive(Clone, Copy, Debug)]
pub struct ForecastRequest<'a> {
    pub origin: usize,
    pub step_count: usize,
    /// The probabilities of the quantiles, ascending and strictly between 0 and 1.
    pub probabilities: &'a [f64],
}
