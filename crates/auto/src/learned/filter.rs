//! A robust Holt-Winters filter (after Gelper, Fried and Croux, 2010), which imputes gaps and clips outliers.

use crate::numeric::{compute_phase_medians, estimate_scale, find_median, replace_missing};

const LEVEL_RATE: f64 = 0.3;
const SEASON_RATE: f64 = 0.15;
const SCALE_RATE: f64 = 0.07;
/// Errors are clipped at this multiple of their recent mean absolute value.
const CLIP_LIMIT: f64 = 2.5;
/// A gross error, such as a typing error, is this many times as large.
const GROSS_FACTOR: f64 = 4.0;
/// The floor on that mean, in standard deviations of the series.
const MIN_ERROR_SCALE: f64 = 0.003;

/// After the first two cycles, which initialise the filter, each entry depends only on values up to its own index.
pub struct FilteredSeries {
    /// The one-step forecast of each value.
    pub predicted: Vec<f64>,
    /// The values, with the forecast in place of a missing one, and with gross errors clipped.
    pub filled: Vec<f64>,
    /// As `filled`, with isolated outliers pulled toward the forecast.
    pub clipped: Vec<f64>,
}

impl FilteredSeries {
    pub fn new(values: &[f64], period: usize) -> Self {
        let initial = &values[..values.len().min((2 * period).max(8))];
        let mut level = replace_missing(find_median(initial.iter().copied()), 0.0);
        let deviations: Vec<f64> = initial.iter().map(|value| value - level).collect();
        let mut season = compute_phase_medians(&deviations, period);
        let mut scale = estimate_scale(&deviations).max(MIN_ERROR_SCALE);
        let mut filtered = Self { predicted: Vec::new(), filled: Vec::new(), clipped: Vec::new() };
        // The limit doubles with each consecutive outlier on one side, so that a level shift is soon followed.
        let (mut widening, mut last_error) = (1.0, 0.0);
        for (&value, phase) in values.iter().zip((0..period).cycle()) {
            let predicted = level + season[phase];
            let error = replace_missing(value - predicted, 0.0);
            let limit = CLIP_LIMIT * scale * if error * last_error > 0.0 { widening } else { 1.0 };
            let clipped_error = error.clamp(-limit, limit);
            if !value.is_nan() {
                (widening, last_error) = (if error == clipped_error { 1.0 } else { 2.0 * widening }, error);
                scale = (scale + SCALE_RATE * (clipped_error.abs() - scale)).max(MIN_ERROR_SCALE);
                level += LEVEL_RATE * clipped_error;
                season[phase] += SEASON_RATE * clipped_error;
            }
            filtered.predicted.push(predicted);
            filtered.filled.push(predicted + error.clamp(-GROSS_FACTOR * limit, GROSS_FACTOR * limit));
            filtered.clipped.push(predicted + clipped_error);
        }
        filtered
    }
}
