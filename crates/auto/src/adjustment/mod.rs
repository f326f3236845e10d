//! The part of a transformed series that the calendar and the regressors explain. It is removed before the members
//! see the series, so that a holiday or a promotion does not distort the lags, and is added back to their forecasts.

mod annual;
mod regression;
mod special_days;

use holdout_series::Regressor;
use itertools::Itertools;
use serde::{Deserialize, Serialize};

use self::annual::AnnualPattern;
pub use self::regression::{POOLED_HOLIDAYS, Regression, Term, is_public_holiday, read_regressor};
use self::special_days::SpecialDays;
use crate::cycles::Cycles;
use crate::dates::get_day;
use crate::numeric::{compute_centred_means, compute_phase_medians, compute_present_mean, subtract_values};

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Adjustment {
    pub regression: Regression,
    pub special_days: Option<SpecialDays>,
    pub annual: Option<AnnualPattern>,
}

/// The adjustment of every slot, past and future.
pub struct Components {
    pub total: Vec<f64>,
    /// The part of `total` that is due to regressors and special days.
    pub effects: Vec<f64>,
    /// The part of that which is due to flags and special days.
    pub events: Vec<f64>,
    /// The yearly pattern, from its smoothest part to its finest, before shrinkage.
    pub annual_bands: Vec<Vec<f64>>,
    /// The logarithm of the noise at this time of other years, relative to its overall level.
    pub annual_volatility: Vec<f64>,
    /// The numeric covariates in use, scaled to the units of the series.
    pub covariates: Vec<Vec<f64>>,
}

/// A value for each calendar day from `first_day`. NaN is missing.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct DailySeries {
    first_day: i64,
    values: Vec<f64>,
}

impl DailySeries {
    fn from_means(values: &[f64], timestamps: &[i64]) -> Self {
        let first_day = get_day(timestamps[0]);
        let mut means = vec![f64::NAN; (get_day(timestamps[values.len() - 1]) - first_day) as usize + 1];
        for (day, pairs) in &values.iter().zip(timestamps).chunk_by(|pair| get_day(*pair.1)) {
            means[(day - first_day) as usize] = compute_present_mean(pairs.map(|pair| *pair.0));
        }
        Self { first_day, values: means }
    }

    fn get_value(&self, day: i64) -> f64 {
        usize::try_from(day - self.first_day)
            .ok()
            .and_then(|index| self.values.get(index).copied())
            .unwrap_or(f64::NAN)
    }
}

/// Evaluates `compute` once for each day, and returns its value for each of `timestamps`.
fn map_days(timestamps: &[i64], compute: impl Fn(i64) -> f64) -> Vec<f64> {
    let days = timestamps.iter().map(|&timestamp| get_day(timestamp)).dedup_with_count();
    days.flat_map(|(count, day)| std::iter::repeat_n(compute(day), count)).collect()
}

/// Returns the median deviation from the local level at each phase of the long cycle.
fn estimate_profile(values: &[f64], cycles: Cycles) -> Vec<f64> {
    compute_phase_medians(&subtract_values(values, &compute_centred_means(values, cycles.long)), cycles.long)
}

impl Adjustment {
    pub fn fit(values: &[f64], timestamps: &[i64], regressors: &[Regressor], cycles: Cycles) -> Self {
        let regression = Regression::fit(values, regressors, cycles);
        let remainder =
            subtract_values(values, &regression.compute_effects(regressors, timestamps.len(), |_| true));
        let profile = estimate_profile(&remainder, cycles);
        let seasons = profile.iter().copied().cycle().take(values.len()).collect_vec();
        let mut daily = DailySeries::from_means(&subtract_values(&remainder, &seasons), timestamps);
        let special_days = (cycles.resolves_days() && cycles.long > 1)
            .then(|| SpecialDays::fit(&daily, &DailySeries::from_means(&seasons, timestamps)))
            .flatten();
        if let Some(special_days) = &special_days {
            (daily.first_day..)
                .zip(&mut daily.values)
                .for_each(|(day, value)| *value -= special_days.estimate_effect(day));
        }
        let annual = cycles.year.and_then(|_| AnnualPattern::fit(&daily));
        Self { regression, special_days, annual }
    }

    pub fn compute_components(&self, timestamps: &[i64], regressors: &[Regressor]) -> Components {
        let slot_count = timestamps.len();
        let mut total = self.regression.compute_effects(regressors, slot_count, |_| true);
        let mut events = self.regression.compute_effects(regressors, slot_count, |term| term.is_flag);
        let add = |sums: &mut [f64], terms: &[f64], factor: f64| {
            sums.iter_mut().zip(terms).for_each(|(sum, term)| *sum += factor * term)
        };
        if let Some(special_days) = &self.special_days {
            let effects = map_days(timestamps, |day| special_days.estimate_effect(day));
            add(&mut total, &effects, 1.0);
            add(&mut events, &effects, 1.0);
        }
        let effects = total.clone();
        let (mut annual_bands, mut annual_volatility) = (Vec::new(), vec![0.0; slot_count]);
        if let Some(annual) = &self.annual {
            for band in &annual.bands {
                let values = map_days(timestamps, |day| band.estimate_value(day));
                add(&mut total, &values, band.shrinkage);
                annual_bands.push(values);
            }
            annual_volatility = map_days(timestamps, |day| annual.volatility.estimate_value(day));
        }
        let covariates = self.regression.scale_covariates(regressors);
        Components { total, effects, events, annual_bands, annual_volatility, covariates }
    }
}
