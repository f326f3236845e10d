//! The features of a forecast from an origin to a target slot. Each reads the series only up to the origin.

use holdout_stats::dot;
use itertools::Itertools;

use super::PreparedSeries;
use super::profiles::{Profile, ProfileModel, list_weekdays};
use crate::adjustment::Components;
use crate::cycles::Cycles;
use crate::dates::{DAY, get_date, get_day};
use crate::numeric::{
    compute_trailing_means, compute_trailing_medians, convert_half_life, smooth_exponentially,
    smooth_with_restarts, subtract_values,
};

/// The half-lives of the smoothed levels, in multiples of [`Cycles::get_time_scale`].
const LEVEL_HALF_LIVES: [f64; 7] = [0.07, 0.2, 0.5, 1.3, 4.0, 13.0, 50.0];
/// The floor on a volatility, in standard deviations of the series.
const MIN_VOLATILITY: f64 = 1e-3;

/// A forecast of the slot `target` from the values up to `origin`.
#[derive(Clone, Copy, Debug)]
pub struct Query {
    pub origin: usize,
    pub target: usize,
}

impl Query {
    pub fn get_step(self) -> usize {
        self.target - self.origin
    }
}

/// A covariate that is known in advance, and its deviation from its recent seasonal profile.
struct CovariateSignals<'a> {
    values: &'a [f64],
    profile: Profile,
    anomalies: Vec<f64>,
    mean_anomalies: Vec<f64>,
}

/// The value of a weekly series a whole number of weeks earlier, adjusted as the slot itself is. It keeps sharp peaks
/// that the yearly pattern smooths.
struct LastYear {
    year: usize,
    values: Vec<f64>,
    levels: Vec<f64>,
}

/// Running summaries of the adjusted series, from which features are read in constant time.
pub struct Signals<'a> {
    cycles: Cycles,
    timestamps: &'a [i64],
    weekdays: Vec<usize>,
    components: &'a Components,
    profiles: Vec<Profile>,
    profile_weights: &'a [f64],
    /// Estimates of the level, which is the series without the base profile. The first is its latest value.
    levels: Vec<Vec<f64>>,
    /// The errors of the base profile at each phase of the short cycle.
    corrections: Vec<Profile>,
    /// For each long-run profile, its latest deviation from the base profile.
    latest_differences: Vec<Vec<f64>>,
    annual_levels: Vec<Vec<f64>>,
    last_year: Option<LastYear>,
    covariates: Vec<CovariateSignals<'a>>,
    volatilities: [Vec<f64>; 5],
    phase_volatilities: Vec<Profile>,
}

impl<'a> Signals<'a> {
    pub fn new(
        prepared: &'a PreparedSeries,
        timestamps: &'a [i64],
        model: &'a ProfileModel,
        cycles: Cycles,
    ) -> Self {
        let PreparedSeries { components, filtered: series, .. } = prepared;
        let (weekdays, time_scale) = (list_weekdays(timestamps), cycles.get_time_scale());
        let profiles = model.build_profiles(series, &weekdays, cycles);
        let list_estimates = |profile: &Profile| {
            let slots = 0..series.filled.len();
            slots.map(|slot| profile.get_estimate(slot.saturating_sub(1), slot, weekdays[slot])).collect_vec()
        };
        let estimates = profiles.iter().map(list_estimates).collect_vec();
        let base = crate::ridge::combine_columns(&estimates, &model.weights, series.filled.len());
        let [raw, clipped] = [&series.filled, &series.clipped].map(|values| subtract_values(values, &base));
        let smooth = |values: &[f64], half_life: f64| {
            smooth_exponentially(values, 1, convert_half_life(half_life * time_scale as f64))
        };

        // A level shift has to last for three days of subdaily data, most of a week of daily data, or a quarter.
        let references = match cycles.is_subdaily() {
            true => compute_trailing_medians(&compute_trailing_means(&raw, time_scale), time_scale, 5),
            false => {
                compute_trailing_medians(&raw, 1, if cycles.resolves_days() { time_scale + 3 } else { 27 })
            }
        };
        let smoothed_levels = LEVEL_HALF_LIVES.map(|half_life| match half_life {
            ..1.0 => smooth(&clipped, half_life),
            _ => {
                smooth_with_restarts(&clipped, &references, convert_half_life(half_life * time_scale as f64))
            }
        });
        let last_year = cycles
            .year
            .filter(|_| !cycles.resolves_days() && !components.annual_bands.is_empty())
            .map(|year| {
                let compute = |slot: usize| {
                    let earlier = slot.checked_sub(year)?;
                    Some(
                        series.filled.get(earlier)? + components.total[earlier]
                            - components.effects[earlier]
                            - components.total[slot]
                            + components.effects[slot],
                    )
                };
                let values =
                    (0..timestamps.len()).map(|slot| compute(slot).unwrap_or(series.filled[0])).collect_vec();
                LastYear { year, levels: smooth(&values, 2.0), values }
            });
        let compute_error_sizes = |lag: usize, level: &[f64]| {
            (0..raw.len())
                .map(|slot| (raw[slot] - level[slot.saturating_sub(lag)]).abs() + MIN_VOLATILITY)
                .collect_vec()
        };
        let (near_errors, far_errors) = (
            compute_error_sizes(1, &smoothed_levels[0]),
            compute_error_sizes(time_scale, &smoothed_levels[3]),
        );
        let mut levels = vec![raw.clone(), clipped.clone()];
        levels.extend(smoothed_levels);
        levels.extend([time_scale, 2 * time_scale].map(|width| compute_trailing_means(&clipped, width)));
        levels.push(compute_trailing_means(&series.clipped, cycles.long.max(3)));
        if !cycles.is_subdaily() {
            levels.extend([time_scale, 4 * time_scale].map(|count| compute_trailing_medians(&raw, 1, count)));
        }

        let mut corrections = Vec::new();
        if cycles.is_subdaily() && cycles.short > 1 {
            let errors = subtract_values(&raw, &smooth(&clipped, 4.0));
            let create =
                |rate: f64| Profile::new(cycles.short, smooth_exponentially(&errors, cycles.short, rate));
            corrections.extend([1.0, 0.35, 0.12].map(create));
        }
        let slow_profiles = profiles
            .iter()
            .zip(&estimates)
            .filter(|(profile, _)| profile.is_long_run && cycles.is_subdaily());
        let latest_differences = slow_profiles
            .flat_map(|(_, estimates)| {
                let differences = subtract_values(estimates, &base);
                [smooth(&differences, 0.3), differences]
            })
            .collect();

        let create_covariate = |values: &'a Vec<f64>| {
            let history = &values[..raw.len()];
            let profile = Profile::new(cycles.long, smooth_exponentially(history, cycles.long, 0.2));
            let anomalies = subtract_values(history, &list_estimates(&profile));
            CovariateSignals { values, profile, mean_anomalies: smooth(&anomalies, 0.7), anomalies }
        };

        let volatilities = [
            (&near_errors, 0.5),
            (&near_errors, 4.0),
            (&far_errors, 0.7),
            (&far_errors, 4.0),
            (&far_errors, 16.0),
        ];
        let create_phase_volatility =
            |period: usize| Profile::new(period, smooth_exponentially(&far_errors, period, 0.07));
        Self {
            cycles,
            timestamps,
            components,
            profile_weights: &model.weights,
            corrections,
            last_year,
            latest_differences,
            annual_levels: components
                .annual_bands
                .iter()
                .map(|band| smooth(&band[..raw.len()], 0.5))
                .collect(),
            covariates: components.covariates.iter().map(create_covariate).collect(),
            volatilities: volatilities.map(|(errors, half_life)| smooth(errors, half_life)),
            phase_volatilities: [cycles.short, cycles.long]
                .into_iter()
                .dedup()
                .filter(|&period| period > 1)
                .map(create_phase_volatility)
                .collect(),
            levels,
            profiles,
            weekdays,
        }
    }

    /// Returns the estimates of the level at `origin`.
    pub fn iter_levels(&self, origin: usize) -> impl Iterator<Item = f64> {
        self.levels.iter().map(move |levels| levels[origin])
    }

    /// Returns the base profile at the query's target.
    pub fn get_base_profile(&self, Query { origin, target }: Query) -> f64 {
        let estimates =
            self.profiles.iter().map(|profile| profile.get_estimate(origin, target, self.weekdays[target]));
        estimates.zip(self.profile_weights).map(|(estimate, weight)| estimate * weight).sum()
    }

    /// Overwrites `features` with deviations from the base forecast, all in the units of the series. Returns that
    /// forecast: the base profile plus the mean of the levels with `level_weights`.
    pub fn write_features(&self, query: Query, level_weights: &[f64], features: &mut Vec<f64>) -> f64 {
        let Query { origin, target } = query;
        let (weekday, latest) = (self.weekdays[target], &self.levels[0]);
        features.clear();
        features.extend(self.iter_levels(origin));
        let level = dot(features, level_weights);
        features.extend([1, 2].map(|lag| latest[origin - lag]));
        features.iter_mut().for_each(|feature| *feature -= level);

        let start = features.len();
        features.extend(self.profiles.iter().map(|profile| profile.get_estimate(origin, target, weekday)));
        let profile = dot(&features[start..], self.profile_weights);
        features[start..].iter_mut().for_each(|feature| *feature -= profile);
        features.push(profile);
        features.extend(self.corrections.iter().map(|errors| errors.get_estimate(origin, target, weekday)));
        features.extend(self.latest_differences.iter().map(|differences| differences[origin]));

        let bands = self.components.annual_bands.iter().zip(&self.annual_levels);
        features.extend(bands.map(|(band, levels)| band[target] - levels[origin]));
        features.extend(self.last_year.as_ref().map(|LastYear { year, values, levels }| {
            if origin >= *year && query.get_step() <= *year { values[target] - levels[origin] } else { 0.0 }
        }));
        for covariate in &self.covariates {
            features.push(covariate.values[target] - covariate.profile.get_estimate(origin, target, weekday));
            let previous_cycle = target.saturating_sub(query.get_step().next_multiple_of(self.cycles.short));
            features.push(covariate.anomalies[previous_cycle]);
            features.extend([covariate.anomalies[origin], covariate.mean_anomalies[origin]]);
        }
        level + profile
    }

    /// Appends the features that only trees can use: the step, the calendar and absolute positions.
    pub fn append_context(&self, query: Query, features: &mut Vec<f64>) {
        let Query { origin, target } = query;
        let timestamp = self.timestamps[target];
        features.extend([query.get_step() as f64, self.volatilities[3][origin]]);
        if self.cycles.is_subdaily() {
            features.extend([timestamp, self.timestamps[origin]].map(|time| time.rem_euclid(DAY) as f64));
        } else if self.cycles.resolves_days() {
            features.push(get_date(get_day(timestamp)).day().into());
        }
        if self.cycles.resolves_days() && self.cycles.long > 1 {
            features.push(self.weekdays[target] as f64);
        }
        features.extend(
            self.components.annual_bands.first().into_iter().flat_map(|band| [band[origin], band[target]]),
        );
        features.extend(self.covariates.iter().map(|covariate| covariate.values[target]));
    }

    pub fn get_adjustment(&self, slot: usize) -> f64 {
        self.components.total[slot]
    }

    /// Returns logarithms of the recent mean absolute errors of a smoothed level: one step ahead over two spans, and a
    /// short cycle ahead over three, each from the shortest.
    pub fn get_log_volatilities(&self, origin: usize) -> [f64; 5] {
        self.volatilities.each_ref().map(|volatilities| volatilities[origin].ln())
    }

    /// Appends measures of how uncertain the target's phase, date and time of year are.
    pub fn append_calendar_volatilities(&self, Query { origin, target }: Query, features: &mut Vec<f64>) {
        let overall = self.volatilities[4][origin];
        let estimates = self.phase_volatilities.iter().map(|profile| profile.get_estimate(origin, target, 0));
        features.extend(estimates.map(|estimate| (estimate.max(MIN_VOLATILITY) / overall).ln()));
        features.push(2.0 * (self.components.events[target].abs() / overall).ln_1p());
        features.extend([target, origin].map(|slot| self.components.annual_volatility[slot]));
    }
}
