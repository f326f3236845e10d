//! Estimates of the seasonal profile, each from the values up to an origin.

use itertools::Itertools;
use serde::{Deserialize, Serialize};

use super::filter::FilteredSeries;
use crate::cycles::Cycles;
use crate::dates::{get_day, get_weekday};
use crate::numeric::{
    MIN_SCALE, compute_centred_means, compute_inverse_error_weights, compute_present_mean,
    compute_trailing_means, compute_trailing_medians, replace_missing, smooth_exponentially, smooth_robustly,
    subtract_values,
};

/// The smoothing rate of the slowest profile.
const LONG_RUN_RATE: f64 = 0.03;
/// A profile's weight is in proportion to its mean absolute error to the power of minus this.
const WEIGHT_EXPONENT: f64 = 8.0;

/// One estimate of the deviation from the level, at every phase of `period`.
pub struct Profile {
    period: usize,
    /// `[weekday][slot]`: the estimate for the slot's phase, from the values up to that slot. Most profiles have one
    /// row for all weekdays.
    estimates: Vec<Vec<f64>>,
    /// The distance of the neighbouring phases that are averaged in, or 0.
    smoothing_radius: usize,
    pub is_long_run: bool,
}

impl Profile {
    pub fn new(period: usize, estimates: Vec<f64>) -> Self {
        Self { period, estimates: vec![estimates], smoothing_radius: 0, is_long_run: false }
    }

    /// Returns the estimate for `target`, which falls on `weekday`, from the values up to `origin`.
    pub fn get_estimate(&self, origin: usize, target: usize, weekday: usize) -> f64 {
        let estimates = &self.estimates[weekday.min(self.estimates.len() - 1)];
        let get_latest = |target: usize| {
            let lag = target.saturating_sub(origin).div_ceil(self.period).max(1) * self.period;
            target.checked_sub(lag).map_or(0.0, |slot| estimates[slot])
        };
        match self.smoothing_radius {
            0 => get_latest(target),
            radius => {
                (get_latest(target.saturating_sub(radius)) + get_latest(target) + get_latest(target + radius))
                    / 3.0
            }
        }
    }
}

/// What the profiles learn from the training window.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct ProfileModel {
    /// `[target weekday][source weekday]`: how much a day says about another, from 0 to 1.
    similarities: [[f64; 7]; 7],
    /// The weight of each profile in the base profile. They add up to less than 1 if the pattern is weak.
    pub weights: Vec<f64>,
}

impl ProfileModel {
    pub fn fit(series: &FilteredSeries, timestamps: &[i64], cycles: Cycles, first_origin: usize) -> Self {
        let deviations = compute_deviations(series, &series.clipped, cycles);
        let weekdays = list_weekdays(timestamps);
        let mut model =
            Self { similarities: estimate_similarities(&deviations, &weekdays, cycles), weights: Vec::new() };
        let slots =
            first_origin.max(deviations.len().saturating_sub((20 * cycles.long).max(300)))..deviations.len();
        let compute_error = |profile: Option<&Profile>| {
            let get_estimate = |slot: usize| {
                profile.map_or(0.0, |profile| profile.get_estimate(slot - 1, slot, weekdays[slot]))
            };
            let errors = slots.clone().map(|slot| deviations[slot] - get_estimate(slot)).collect_vec();
            // The level features account for errors that persist for several cycles.
            let levels = compute_centred_means(&errors, cycles.long);
            compute_present_mean(subtract_values(&errors, &levels).iter().map(|error| error.abs()))
        };
        let profiles = model.build_profiles(series, &weekdays, cycles);
        let errors = profiles.iter().map(Some).chain([None]).map(compute_error).collect_vec();
        model.weights = compute_inverse_error_weights(&errors, WEIGHT_EXPONENT);
        model.weights.pop();
        model
    }

    pub fn build_profiles(
        &self,
        series: &FilteredSeries,
        weekdays: &[usize],
        cycles: Cycles,
    ) -> Vec<Profile> {
        let Cycles { short, long, .. } = cycles;
        let [raw, clipped] =
            [&series.filled, &series.clipped].map(|values| compute_deviations(series, values, cycles));
        let mut profiles = Vec::new();
        for period in [long, short].into_iter().dedup().filter(|&period| period > 1) {
            let median_count = if period == long { 5 } else { 7 };
            profiles.push(Profile::new(period, raw.clone()));
            profiles.push(Profile::new(period, compute_trailing_medians(&raw, period, median_count)));
            for rate in [0.35, 0.12, LONG_RUN_RATE] {
                let estimates = smooth_robustly(&clipped, period, rate, cycles.get_memory());
                profiles
                    .push(Profile { is_long_run: rate == LONG_RUN_RATE, ..Profile::new(period, estimates) });
            }
            if short >= 12 {
                let smoothed = Profile::new(period, smooth_exponentially(&clipped, period, 0.08));
                profiles.push(Profile { smoothing_radius: (short / 48).max(1), ..smoothed });
            }
        }
        if cycles.is_subdaily() && long > short {
            profiles.push(Profile::new(long, compute_trailing_medians(&raw, long, 3)));
            profiles.push(Profile::new(long, compute_trailing_medians(&raw, long, 11)));
            for (deviations, decay) in [(&raw, 0.6), (&clipped, 0.9)] {
                let estimates = self.similarities.iter().map(|similarities| {
                    average_similar_days(deviations, short, decay, |slot| similarities[weekdays[slot]])
                });
                profiles.push(Profile {
                    period: short,
                    estimates: estimates.collect(),
                    smoothing_radius: 0,
                    is_long_run: false,
                });
            }
        }
        profiles
    }
}

pub fn list_weekdays(timestamps: &[i64]) -> Vec<usize> {
    timestamps.iter().map(|&timestamp| get_weekday(get_day(timestamp))).collect()
}

/// Subtracts the mean over the latest long cycle, in which unusual days are clipped.
fn compute_deviations(series: &FilteredSeries, values: &[f64], cycles: Cycles) -> Vec<f64> {
    let cleaned = smooth_robustly(&series.filled, cycles.long, 1.0, cycles.get_memory());
    let mut levels = compute_trailing_means(&cleaned, cycles.long);
    let first_level = levels[cycles.long - 1];
    levels[..cycles.long].fill(first_level);
    subtract_values(values, &levels)
}

/// Returns weighted means over the earlier days at each phase. A day of weight 1 multiplies the weights before it by
/// `decay`.
fn average_similar_days(
    values: &[f64],
    period: usize,
    decay: f64,
    get_weight: impl Fn(usize) -> f64,
) -> Vec<f64> {
    let mut states = vec![(0.0, 0.0); period];
    let update = |(slot, phase): (usize, usize)| {
        let (weight, (sum, total_weight)) = (get_weight(slot), &mut states[phase]);
        let retention = 1.0 - (1.0 - decay) * weight;
        (*sum, *total_weight) =
            (*sum * retention + weight * values[slot], *total_weight * retention + weight);
        *sum / *total_weight
    };
    (0..values.len()).zip((0..period).cycle()).map(update).collect()
}

/// Compares the distance between the mean profiles of two weekdays with the variation within a weekday.
fn estimate_similarities(deviations: &[f64], weekdays: &[usize], cycles: Cycles) -> [[f64; 7]; 7] {
    let period = cycles.short;
    let mut cells = vec![[(0.0, 0.0); 7]; period];
    for (slot, deviation) in deviations.iter().enumerate() {
        let (sum, count) = &mut cells[slot % period][weekdays[slot]];
        (*sum, *count) = (*sum + deviation, *count + 1.0);
    }
    let get_mean = |phase: usize, weekday: usize| cells[phase][weekday].0 / cells[phase][weekday].1;
    let squares = deviations
        .iter()
        .enumerate()
        .map(|(slot, value)| (value - get_mean(slot % period, weekdays[slot])).powi(2));
    let variance = compute_present_mean(squares).max(MIN_SCALE);
    let sampling_variance = 2.0 * variance * cycles.long as f64 / deviations.len() as f64;
    std::array::from_fn(|target| {
        std::array::from_fn(|source| {
            let distance = compute_present_mean(
                (0..period).map(|phase| (get_mean(phase, target) - get_mean(phase, source)).powi(2)),
            );
            let ratio = replace_missing(distance - sampling_variance, 0.0).max(0.0) / variance;
            (1.0 + 2.0 * ratio).powi(-3).max(1e-6)
        })
    })
}
