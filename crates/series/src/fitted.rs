//! Fits a raw history, with its missing values, units and regressors, and forecasts from it.

use serde::{Deserialize, Serialize};

use crate::error::{Error, require_length};
use crate::imputation::impute_seasonally;
use crate::interval::{ErrorQuantiles, Estimate, Forecast, compute_calibration_factor};
use crate::limits::MAX_HORIZON;
use crate::method::Method;
use crate::model::Model;
use crate::numeric::{
    compute_magnitude, compute_root_mean_square, divide_values, drop_missing, subtract_values,
};
use crate::path::ForecastPath;
use crate::periods::filter_usable_periods;
use crate::regression::{Effect, Regression, Regressor, UnusedReason};
use crate::stages::MAX_TRAINING_LENGTH;

/// A fitted model and the history up to its forecast origin. Its serialised form therefore contains the values of
/// the training window.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct FittedSeries {
    model: Model,
    regression: Regression,
    periods: Vec<usize>,
    /// The index of the first row that the model uses.
    start: usize,
    /// The model works in this unit, so that the fit is invariant to the scale of the series.
    unit: f64,
    /// The number of non-missing training values.
    observation_count: usize,
    /// The factor applied to forecast deviations: imputed values are smoother than observed ones, and
    /// `Method::Auto` is calibrated.
    deviation_factor: f64,
    history: History,
    /// Whether the method is `Method::BoxCox`, whose forecasts are medians and come with their means.
    #[serde(default)]
    forecasts_medians: bool,
}

/// The history as the model's input.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
struct History {
    /// From `start` to the last known value: without the regressors' effects, scaled and imputed.
    values: Vec<f64>,
    missing_indices: Vec<usize>,
    /// The number of missing rows between the last known value and the origin.
    trailing_missing_count: usize,
    is_nonnegative: bool,
}

impl Method {
    /// Fits `history`, oldest first. `periods` are the seasonal periods that the calendar allows, such as `[12]` or
    /// `[24, 168]`; those that do not fit twice in the history are ignored.
    pub fn fit(
        &self,
        history: &[f64],
        periods: &[usize],
        regressors: &[Regressor],
    ) -> Result<FittedSeries, Error> {
        let end = validate_and_find_end(history, regressors)?;
        require_length("A forecast", 2, drop_missing(history).len())?;
        let start = self.find_window_start(&history[..end], periods);
        let window = &history[start..end];
        let regression = if self.takes_regressors() {
            let columns =
                regressors.iter().map(|column| Regressor { values: &column.values[start..end], ..*column });
            Regression::fit(window, periods, &columns.collect::<Vec<_>>())?
        } else {
            Regression::from_ignored(regressors)
        };
        let unit = compute_magnitude(window);
        let model_history = History::new(history, regressors, &regression, start, unit, |rest| {
            impute_seasonally(rest, periods)
        })?;
        let model = self.fit_model(&model_history.values, periods)?;
        let observation_count = window.len() - model_history.missing_indices.len();
        let mut fitted = FittedSeries {
            model,
            regression,
            periods: periods.to_vec(),
            start,
            unit,
            observation_count,
            deviation_factor: 1.0,
            history: model_history,
            forecasts_medians: matches!(self, Self::BoxCox { .. }),
        };
        if observation_count < window.len() {
            let overall_error = compute_root_mean_square(&fitted.compute_scaled_errors());
            fitted.deviation_factor =
                (compute_root_mean_square(&divide_values(&fitted.compute_residuals(), unit)) / overall_error)
                    .max(1.0);
        }
        if matches!(self, Self::Auto | Self::AutoSeasonal) {
            fitted.deviation_factor *= compute_calibration_factor(
                &divide_values(&drop_missing(&fitted.compute_residuals()), unit),
                observation_count,
            );
        }
        Ok(fitted)
    }

    /// Returns the index of the first training row. Older values cost time and add little; only the drift method is
    /// defined on the whole history.
    fn find_window_start(&self, history: &[f64], periods: &[usize]) -> usize {
        let longest = filter_usable_periods(periods, history.len()).last().copied().unwrap_or(1);
        let span = if *self == Self::Drift {
            history.len()
        } else {
            (longest * 12).clamp(2 * MAX_TRAINING_LENGTH, (20 * MAX_TRAINING_LENGTH).max(3 * longest))
        };
        let known = || (0..history.len()).filter(|&t| !history[t].is_nan());
        let in_span = known().find(|t| t + span >= history.len());
        in_span.min(known().nth_back(1)).unwrap_or(0)
    }
}

/// Validates the input, and returns the index after the last known value.
fn validate_and_find_end(history: &[f64], regressors: &[Regressor]) -> Result<usize, Error> {
    if let Some(row) = history.iter().position(|value| value.is_infinite()) {
        return Err(Error::Infinite(row + 1));
    }
    if let Some(column) = regressors.iter().find(|column| column.values.len() != history.len()) {
        return Err(Error::RegressorLength {
            name: column.name.into(),
            needed: history.len(),
            found: column.values.len(),
        });
    }
    Ok(history.iter().rposition(|value| !value.is_nan()).map_or(0, |last| last + 1))
}

impl History {
    fn new(
        history: &[f64],
        regressors: &[Regressor],
        regression: &Regression,
        start: usize,
        unit: f64,
        fill: impl Fn(&[f64]) -> Vec<f64>,
    ) -> Result<Self, Error> {
        let end = validate_and_find_end(history, regressors)?;
        let effects = regression.compute_past_effects(regressors, history.len())?;
        let rest = divide_values(
            &subtract_values(history.get(start..end).ok_or(Error::NotLater)?, &effects[start..]),
            unit,
        );
        Ok(Self {
            values: fill(&rest),
            missing_indices: (0..rest.len()).filter(|&t| rest[t].is_nan()).collect(),
            trailing_missing_count: history.len() - end,
            is_nonnegative: !history.iter().any(|&value| value < 0.0),
        })
    }
}

impl FittedSeries {
    /// Such as "ETS(M,Ad,M)" or "Combination of 5 models".
    pub fn format_name(&self) -> String {
        self.model.format_name()
    }

    /// Returns the names of the averaged models, or the one name of a single model.
    pub fn list_member_names(&self) -> Vec<String> {
        self.model.list_member_names()
    }

    /// Lists the seasonal periods that the fitted model uses, possibly with repeats.
    pub fn list_periods(&self) -> Vec<usize> {
        self.model.list_periods()
    }

    /// The regressors in use. A forecast needs future values only for these.
    pub fn effects(&self) -> &[Effect] {
        &self.regression.effects
    }

    pub fn unused_regressors(&self) -> &[(String, UnusedReason)] {
        &self.regression.unused
    }

    /// Returns each value of the history minus its one-step forecast, or NaN where either is missing.
    pub fn compute_residuals(&self) -> Vec<f64> {
        let mut residuals = vec![f64::NAN; self.start];
        residuals.extend(self.compute_scaled_errors().iter().map(|error| error * self.unit));
        self.history.missing_indices.iter().for_each(|index| residuals[self.start + index] = f64::NAN);
        residuals.resize(residuals.len() + self.history.trailing_missing_count, f64::NAN);
        residuals
    }

    fn compute_scaled_errors(&self) -> Vec<f64> {
        let values = &self.history.values;
        self.model
            .compute_path(values, 0, 0)
            .map_or_else(|| vec![f64::NAN; values.len()], |path| subtract_values(values, &path.fitted))
    }

    /// Returns the same parameters at a later origin. `history` and `regressors` start at the same row as in the
    /// fit.
    pub fn advance_origin(&self, history: &[f64], regressors: &[Regressor]) -> Result<Self, Error> {
        let extend = |values: &[f64]| self.impute_new_values(values);
        let history = History::new(history, regressors, &self.regression, self.start, self.unit, extend)?;
        if history.values.len() < self.history.values.len() {
            return Err(Error::NotLater);
        }
        Ok(Self { history, ..self.clone() })
    }

    /// Imputes the part of `values` after the current history. Earlier imputed values are kept, and only the latest
    /// values are used.
    fn impute_new_values(&self, values: &[f64]) -> Vec<f64> {
        let old_length = self.history.values.len().min(values.len());
        let (retained, latest) =
            self.history.values[..old_length].split_at(old_length.saturating_sub(2 * MAX_TRAINING_LENGTH));
        [retained, &impute_seasonally(&[latest, &values[old_length..]].concat(), &self.periods)].concat()
    }

    /// Forecasts the `horizon` periods after the history's last row, with the quantiles at `probabilities`, which
    /// lie strictly between 0 and 1. `future` holds the regressors' values for those periods.
    pub fn forecast(
        &self,
        horizon: usize,
        future: &[Regressor],
        probabilities: &[f64],
    ) -> Result<Forecast, Error> {
        let History { values, trailing_missing_count, is_nonnegative, .. } = &self.history;
        if horizon == 0 || horizon.saturating_add(*trailing_missing_count) > MAX_HORIZON {
            return Err(Error::Horizon);
        }
        let effects = divide_values(&self.regression.compute_future_effects(future, horizon)?, self.unit);
        let errors = ErrorQuantiles::new(probabilities, self.observation_count);
        let floor = if *is_nonnegative { 0.0 } else { f64::NEG_INFINITY };
        let mut path = self.compute_future_path(&self.model, values, horizon)?;
        let mut forecast = match &self.model {
            Model::Transformed(power, inner) if self.forecasts_medians => {
                let transformed = self.compute_future_path(inner, &power.apply(values), horizon)?;
                power.invert_forecast(&transformed, path.total_deviation, &effects, &errors, floor)
            }
            _ => {
                path.future.iter_mut().zip(&effects).for_each(|(value, effect)| *value += effect);
                Forecast::from_path(&path, &errors, floor)
            }
        };
        if let (Model::Intermittent(counts), []) = (&self.model, self.effects()) {
            let value = forecast.steps[0].value;
            // The 80% interval and all wider ones contain the forecast.
            let compute_quantile = |&probability: &f64| match counts.compute_quantile(values, probability) {
                quantile if probability <= 0.1 => quantile.min(value),
                quantile if probability >= 0.9 => quantile.max(value),
                quantile => quantile,
            };
            forecast
                .steps
                .fill(Estimate { value, quantiles: probabilities.iter().map(compute_quantile).collect() });
        }
        for number in forecast.iter_mut() {
            *number = number.max(floor) * self.unit;
            if !number.is_finite() {
                return Err(Error::Unstable(self.format_name()));
            }
        }
        Ok(forecast)
    }

    /// Runs `model` on `values` for `horizon` steps after the origin, and applies `deviation_factor`.
    fn compute_future_path(
        &self,
        model: &Model,
        values: &[f64],
        horizon: usize,
    ) -> Result<ForecastPath, Error> {
        let path = model.compute_path(values, self.history.trailing_missing_count, horizon);
        let mut path = path.ok_or_else(|| Error::Unstable(self.format_name()))?;
        path.deviations
            .iter_mut()
            .chain([&mut path.total_deviation])
            .for_each(|deviation| *deviation *= self.deviation_factor);
        Ok(path)
    }
}
