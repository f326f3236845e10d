//! Preprocessing stages between a series and a model. Each passes a modified series to `fit_inner`.

use crate::box_cox::BoxCox;
use crate::error::Error;
use crate::limits::MAX_PERIOD;
use crate::model::Model;
use crate::periods::{filter_usable_periods, find_significant_periods};
use crate::season::Season;

/// Theta, ETS and ARIMA are fitted to at most this many of the latest values.
pub const MAX_TRAINING_LENGTH: usize = 1000;

pub type FitResult = Result<Model, Error>;
pub type FitFunction<'a> = &'a dyn Fn(&[f64]) -> FitResult;

pub fn fit_recent(y: &[f64], fit_inner: FitFunction) -> FitResult {
    match y.len().saturating_sub(MAX_TRAINING_LENGTH) {
        0 => fit_inner(y),
        skip => Ok(Model::Truncated(skip, Box::new(fit_inner(&y[skip..])?))),
    }
}

pub fn fit_adjusted(y: &[f64], season: Option<Season>, fit_inner: FitFunction) -> FitResult {
    let Some(season) = season else { return fit_inner(y) };
    let rest = fit_inner(&season.remove_from(y))?;
    Ok(Model::Adjusted(season, Box::new(rest)))
}

pub fn fit_transformed(y: &[f64], lambda: f64, fit_inner: FitFunction) -> FitResult {
    let power = BoxCox::new(y, lambda)?;
    Ok(Model::Transformed(power, Box::new(fit_inner(&power.apply(y))?)))
}

/// Theta, ETS and ARIMA model one short season, whose period is passed to `fit_inner`. Long or multiple seasons are
/// removed by STL.
pub fn fit_with_one_season(
    y: &[f64],
    periods: &[usize],
    fit_inner: &dyn Fn(&[f64], usize) -> FitResult,
) -> FitResult {
    let periods = select_periods(y, periods);
    if needs_stl(&periods) {
        fit_adjusted(y, Season::fit_stl(y, &periods), &|y| fit_recent(y, &|y| fit_inner(y, 1)))
    } else {
        fit_recent(y, &|y| fit_inner(y, find_short_period(y, &periods)))
    }
}

/// Returns the periods to model. STL extracts a season from any series, so it gets only the significant periods.
pub fn select_periods(y: &[f64], periods: &[usize]) -> Vec<usize> {
    let periods = filter_usable_periods(periods, y.len());
    if needs_stl(&periods) { find_significant_periods(y, &periods) } else { periods }
}

pub fn needs_stl(periods: &[usize]) -> bool {
    periods.len() > 1 || periods.iter().any(|&period| period > MAX_PERIOD)
}

pub fn find_short_period(y: &[f64], periods: &[usize]) -> usize {
    filter_usable_periods(periods, y.len())
        .first()
        .copied()
        .filter(|&period| period <= MAX_PERIOD)
        .unwrap_or(1)
}

/// Combines the successful `candidates`. If all failed, returns the first error.
pub fn combine_models(candidates: impl IntoIterator<Item = FitResult>, trimmed: bool) -> FitResult {
    let (mut members, mut failure) = (Vec::new(), None);
    for candidate in candidates {
        match candidate {
            Ok(model) => members.push(model),
            Err(error) => failure = failure.or(Some(error)),
        }
    }
    match members.len() {
        0 => Err(failure.unwrap_or(Error::Setting("A combination needs at least one member."))),
        1 => Ok(members.remove(0)),
        _ => Ok(Model::Combination { members, trimmed }),
    }
}
