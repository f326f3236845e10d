//! Finds one-off episodes, such as a typing error or a lockdown, that the classical members would learn as a season.

use std::f64::consts::{LN_2, LN_10};
use std::ops::Range;

use itertools::Itertools;

use crate::numeric::{
    compute_phase_medians, compute_running_medians, estimate_scale, find_median, replace_missing,
    subtract_values,
};

const MIN_LENGTH: usize = 12;
/// An episode has a value that is half or twice the expected one, and this many robust standard deviations from it.
const MIN_PEAK_SCORE: f64 = 8.0;
/// It extends over the neighbouring values that deviate the same way by this many.
const MIN_EXTENSION_SCORE: f64 = 2.5;
/// More episodes are a property of the series, which its intervals have to reflect.
const MAX_EPISODES: usize = 3;
/// With fewer cycles, the median at a phase follows an outlier.
const MIN_CYCLES: usize = 3;

/// Returns the slots of the episodes in a non-negative series whose seasonal `period` may be 1.
pub fn find_outlier_slots(values: &[f64], period: usize) -> Vec<usize> {
    let median = find_median(values.iter().copied());
    let count_values =
        |is_counted: fn(f64) -> bool| values.iter().filter(|&&value| is_counted(value)).count();
    let (count, zero_count) = (count_values(|value| !value.is_nan()), count_values(|value| value == 0.0));
    if count < MIN_LENGTH || count_values(|value| value < 0.0) > 0 || 8 * zero_count > count {
        return Vec::new();
    }
    let mut logs = values.iter().map(|value| (value + 0.01 * median).ln()).collect_vec();
    let lag = if values.len() > 2 * period { period } else { 1 };
    let slope = replace_missing(find_median(subtract_values(&logs[lag..], &logs)), 0.0) / lag as f64;
    logs.iter_mut().enumerate().for_each(|(slot, value)| *value -= slope * slot as f64);
    let radius = period.clamp(4, 26);
    let mut residuals = subtract_values(&logs, &compute_running_medians(&logs, radius));
    let has_profile = period == 1 || values.len() >= MIN_CYCLES * period;
    if has_profile && period > 1 {
        for _ in 0..2 {
            let profile = compute_phase_medians(&residuals, period);
            logs.iter_mut().zip(profile.iter().cycle()).for_each(|(value, term)| *value -= term);
            residuals = subtract_values(&logs, &compute_running_medians(&logs, radius));
        }
    }
    let scale = estimate_scale(&residuals);
    let is_peak = |slot: usize| {
        let residual = residuals[slot];
        // Without a seasonal profile, a peak has to be absent from the same phase of a neighbouring cycle.
        let neighbours = [slot.checked_sub(period), Some(slot + period)]
            .into_iter()
            .filter_map(|slot| residuals.get(slot?));
        let is_unique =
            has_profile || neighbours.into_iter().any(|other| other.abs() < 0.25 * residual.abs());
        residual.abs() > (MIN_PEAK_SCORE * scale).max(LN_2) && is_unique
    };
    let get_side =
        |slot: &usize| (residuals[*slot] / (MIN_EXTENSION_SCORE * scale)).trunc().clamp(-1.0, 1.0) as i8;
    let runs = (0..values.len()).chunk_by(get_side);
    let runs = runs
        .into_iter()
        .filter_map(|(_, mut slots)| slots.next().map(|first| first..slots.last().unwrap_or(first) + 1));
    let is_episode = |run: &Range<usize>| {
        // At either end a change may be a new level, unless it is one value with a digit too many.
        let is_typing_error = run.len() == 1 && (residuals[run.start] - LN_10).abs() < 0.3;
        run.clone().any(is_peak) && (run.start > 0 && run.end < values.len() || is_typing_error)
    };
    let episodes = runs.filter(is_episode).collect_vec();
    if episodes.len() > MAX_EPISODES { Vec::new() } else { episodes.into_iter().flatten().collect() }
}
