//! Chooses the members for a series, and applies the constraints around them.

use holdout_series::{Effect, Error, FittedSeries, Forecast, MAX_HORIZON, Method, is_intermittent};
use itertools::Itertools;
use serde::{Deserialize, Serialize};

use crate::adjustment::{POOLED_HOLIDAYS, is_public_holiday};
use crate::blend::{blend_forecasts, compute_pretrained_weight};
use crate::constraints::{Bounds, Closures, find_outlier_slots, is_running_total};
use crate::cycles::Cycles;
use crate::dates::{get_date, get_day};
use crate::learned::LearnedModel;
use crate::numeric::{compute_present_mean, compute_running_medians, estimate_scale, subtract_values};
use crate::running_total::{accumulate_forecast, compute_increments};
use crate::series::{ForecastRequest, Series};
use crate::summary::{FitSummary, remove_effects};

/// The learned members read at most this many of the latest slots, or four of the longest short cycle.
const MAX_WINDOW_LENGTH: usize = 27_000;
/// They need this many values.
const MIN_LEARNED_LENGTH: usize = 84;

#[derive(Clone, Copy, Debug)]
pub struct AutoSettings<'a> {
    /// The seasonal periods that the calendar allows, such as `[12]` or `[24, 168, 8766]`.
    pub periods: &'a [usize],
    /// The number of steps that the learned members are trained for. A forecast may be longer.
    pub horizon: usize,
    /// Whether the user chose `periods`.
    pub has_given_periods: bool,
    pub is_percentage: bool,
    /// Whether the classical members treat one-off episodes as missing.
    pub ignores_outliers: bool,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
enum Members {
    /// The forecaster of the increments of a running total.
    Increments(Box<AutoForecaster>),
    Classical {
        fit: Box<FittedSeries>,
        outlier_slots: Vec<usize>,
    },
    /// Fitted on the series from the slot `start`.
    Learned {
        model: Box<LearnedModel>,
        start: usize,
    },
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct AutoForecaster {
    members: Members,
    closures: Closures,
    is_percentage: bool,
}

impl AutoForecaster {
    pub fn fit(series: &Series, settings: AutoSettings) -> Result<Self, Error> {
        let timestamps = series.timestamps.map(|timestamps| &timestamps[..series.values.len()]);
        let cycles = timestamps.and_then(|timestamps| Cycles::new(timestamps, settings.periods));
        if cycles.is_some_and(|cycles| cycles.is_weekly_or_finer()) && is_running_total(series.values) {
            let increments = compute_increments(series.values);
            // Gaps may leave too few increments.
            if let Ok(fit) =
                Self::fit(&series.with_values(&increments), AutoSettings { is_percentage: false, ..settings })
            {
                let members = Members::Increments(Box::new(fit));
                return Ok(Self {
                    members,
                    closures: Closures::default(),
                    is_percentage: settings.is_percentage,
                });
            }
        }
        let slots_per_day = cycles.filter(Cycles::resolves_days).map(|cycles| cycles.slots_per_day);
        let closures = Closures::fit(series, settings.periods, slots_per_day);
        let values = closures.mask_values(series);
        let series = series.with_values(&values);
        let members = match cycles.and_then(|cycles| fit_learned(&series, cycles, settings)) {
            Some(members) => members,
            None => fit_classical(&series, settings)?,
        };
        Ok(Self { members, closures, is_percentage: settings.is_percentage })
    }

    /// Returns a forecast for each request. `series` starts at the same slot as in the fit, and no origin is before
    /// the fit's. A forecast depends on no value after its own origin.
    pub fn forecast(&self, series: &Series, requests: &[ForecastRequest]) -> Result<Vec<Forecast>, Error> {
        self.forecast_with_pretrained(series, requests, &[])
    }

    /// Returns the values that the members forecast: closed slots and outliers are missing, and a running total is
    /// differenced.
    pub fn prepare_values(&self, series: &Series) -> Vec<f64> {
        let values = self.mask_values(series);
        match &self.members {
            Members::Increments(fit) => fit.prepare_values(&series.with_values(&compute_increments(&values))),
            _ => values,
        }
    }

    /// As [`Self::forecast`], with one more member. `pretrained` is empty, or has a forecast of
    /// [`Self::prepare_values`] for each request.
    pub fn forecast_with_pretrained(
        &self,
        series: &Series,
        requests: &[ForecastRequest],
        pretrained: &[Forecast],
    ) -> Result<Vec<Forecast>, Error> {
        if requests.iter().any(|request| !(1..=MAX_HORIZON).contains(&request.step_count)) {
            return Err(Error::Horizon);
        }
        let values = self.mask_values(series);
        let masked = series.with_values(&values);
        let mut forecasts: Vec<Forecast> = match &self.members {
            Members::Increments(fit) => {
                let increments = compute_increments(&values);
                let increments =
                    fit.forecast_with_pretrained(&series.with_values(&increments), requests, pretrained)?;
                let pairs = increments.iter().zip(requests);
                pairs
                    .map(|(forecast, request)| accumulate_forecast(forecast, &values[..=request.origin]))
                    .collect()
            }
            Members::Classical { fit, .. } => {
                requests.iter().map(|request| masked.forecast_with(fit, request)).try_collect()?
            }
            Members::Learned { model, start } => {
                let requests = requests
                    .iter()
                    .map(|&request| ForecastRequest { origin: request.origin - start, ..request });
                model.forecast(&masked.skip_slots(*start), &requests.collect_vec())?
            }
        };
        if !matches!(self.members, Members::Increments(_)) {
            let has_learned_members = matches!(self.members, Members::Learned { .. });
            for ((forecast, other), request) in forecasts.iter_mut().zip(pretrained).zip(requests) {
                let weight = compute_pretrained_weight(&masked, request.origin, has_learned_members);
                blend_forecasts(forecast, other, weight);
            }
        }
        let end = requests.iter().map(|request| request.origin + 1 + request.step_count).max().unwrap_or(0);
        let is_closed = self.closures.mark_slots(series, end);
        for (forecast, &ForecastRequest { origin, .. }) in forecasts.iter_mut().zip(requests) {
            let is_closed = |target: usize| {
                is_closed[target] && !self.closures.has_reopened(series.values, origin, target)
            };
            Bounds::from_history(&series.values[..=origin], self.is_percentage)
                .apply(forecast, |step| is_closed(origin + 1 + step));
        }
        Ok(forecasts)
    }

    /// Lists the seasonal periods in use, possibly with repeats.
    pub fn list_periods(&self) -> Vec<usize> {
        let mut periods = match &self.members {
            Members::Increments(fit) => fit.list_periods(),
            Members::Classical { fit, .. } => fit.list_periods(),
            Members::Learned { model, .. } => model.list_periods(),
        };
        periods.extend(self.closures.iter_periods());
        periods
    }

    /// `series` is the one that was fitted.
    pub fn summarise(&self, series: &Series) -> FitSummary {
        let values = self.mask_values(series);
        let masked = series.with_values(&values);
        let mut summary = match &self.members {
            Members::Increments(fit) => FitSummary {
                adjusted_values: values.clone(),
                ..fit.summarise(&series.with_values(&compute_increments(&values)))
            },
            Members::Classical { fit, outlier_slots } => FitSummary {
                ignored_slots: outlier_slots.clone(),
                ..FitSummary::from_classical(fit, &masked)
            },
            Members::Learned { model, start } => {
                let mut summary = model.summarise(&masked.skip_slots(*start));
                summary.residuals.splice(..0, vec![f64::NAN; *start]);
                summary.adjusted_values.splice(..0, values[..*start].iter().copied());
                summary
            }
        };
        // A flag that closes the series takes away its recent level.
        let level = compute_present_mean(values.iter().rev().take(28.max(values.len() / 10)).copied());
        let is_holiday = |name: &str| is_public_holiday(&series.regressors, name);
        // A single holiday's term is its departure from the pooled effect.
        let pooled = summary
            .effects
            .iter()
            .find(|effect| effect.name == POOLED_HOLIDAYS)
            .map_or(0.0, |effect| effect.estimate);
        summary
            .effects
            .iter_mut()
            .filter(|effect| is_holiday(&effect.name))
            .for_each(|effect| effect.estimate += pooled);
        for (name, closed_value) in &self.closures.flags {
            if name.is_none() {
                summary.effects.retain(|effect| !is_holiday(&effect.name));
            }
            let name = name.as_deref().unwrap_or(POOLED_HOLIDAYS);
            summary.unused_regressors.retain(|(unused, _)| unused != name);
            summary.effects.retain(|effect| effect.name != name);
            let estimate = if *closed_value == 0.0 { level } else { -level };
            summary.effects.push(Effect {
                name: name.into(),
                estimate,
                std_error: 0.0,
                centre: 1.0 - closed_value,
            });
        }
        summary
    }

    fn mask_values(&self, series: &Series) -> Vec<f64> {
        let mut values = self.closures.mask_values(series);
        if let Members::Classical { outlier_slots, .. } = &self.members {
            outlier_slots.iter().for_each(|&slot| values[slot] = f64::NAN);
        }
        values
    }
}

/// Returns `None` for a series that suits the classical members better.
fn fit_learned(series: &Series, cycles: Cycles, settings: AutoSettings) -> Option<Members> {
    let oldest = series.values.len().saturating_sub(MAX_WINDOW_LENGTH.max(4 * cycles.long));
    let start = oldest + series.values[oldest..].iter().position(|value| !value.is_nan())?;
    let window = series.skip_slots(start);
    let present = window.values.iter().copied().filter(|value| !value.is_nan()).collect_vec();
    let is_suitable = cycles.is_weekly_or_finer()
        && present.len() >= MIN_LEARNED_LENGTH
        && 5 * present.len() >= window.values.len()
        && present.iter().all(|value| value.is_finite())
        && !present.iter().all_equal()
        && !is_intermittent(&present);
    let cycles =
        Cycles::new(&window.timestamps?[..window.values.len()], settings.periods).filter(|_| is_suitable)?;
    Some(Members::Learned { model: Box::new(LearnedModel::fit(&window, cycles, settings.horizon)?), start })
}

fn fit_classical(series: &Series, settings: AutoSettings) -> Result<Members, Error> {
    let regressors = series.slice_regressors(0..series.values.len());
    let method = if settings.has_given_periods || settings.periods == [12] && has_december_peak(series) {
        Method::AutoSeasonal
    } else {
        Method::Auto
    };
    let fit_values = |values: &[f64]| method.fit(values, settings.periods, &regressors);
    let mut fit = fit_values(series.values)?;
    let period = settings.periods.iter().copied().min().unwrap_or(1);
    let outlier_slots = match settings.ignores_outliers {
        // A spike that a regressor explains is no outlier.
        true => find_outlier_slots(&remove_effects(fit.effects(), series), period),
        false => Vec::new(),
    };
    if !outlier_slots.is_empty() {
        let mut values = series.values.to_vec();
        outlier_slots.iter().for_each(|&slot| values[slot] = f64::NAN);
        fit = fit_values(&values)?;
    }
    Ok(Members::Classical { fit: Box::new(fit), outlier_slots })
}

/// Returns whether the highest value stands out and falls in December, which is evidence of a season even if it has
/// been seen once. A peak above `MAX_PEAK_RATIO` times its neighbours is more likely a typing error.
fn has_december_peak(series: &Series) -> bool {
    const MIN_PEAK_SCORE: f64 = 6.0;
    const MAX_PEAK_RATIO: f64 = 5.0;
    let medians = compute_running_medians(series.values, 3);
    let residuals = subtract_values(series.values, &medians);
    let present = (0..residuals.len()).filter(|&slot| !residuals[slot].is_nan());
    let peak = present.max_by(|&a, &b| residuals[a].total_cmp(&residuals[b]));
    peak.zip(series.timestamps).is_some_and(|(slot, timestamps)| {
        get_date(get_day(timestamps[slot])).month() == 12
            && residuals[slot] > MIN_PEAK_SCORE * estimate_scale(&residuals)
            && series.values[slot] < MAX_PEAK_RATIO * medians[slot]
    })
}
