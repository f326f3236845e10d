//! Robust summaries and smoothers. NaN is a missing value.

pub use holdout_series::subtract_values;
use holdout_stats::compute_median;

/// A lower bound on scales of standardised values, which keeps ratios finite on noise-free data.
pub const MIN_SCALE: f64 = 1e-7;
/// The standard deviation of a normal distribution over its median absolute deviation.
const MAD_FACTOR: f64 = 1.4826;

pub fn compute_present_mean(values: impl IntoIterator<Item = f64>) -> f64 {
    compute_weighted_mean(values.into_iter().map(|value| (value, 1.0)))
}

/// Returns the mean of `(value, weight)` pairs, or NaN if none has a value and a weight.
pub fn compute_weighted_mean(pairs: impl IntoIterator<Item = (f64, f64)>) -> f64 {
    let present = pairs.into_iter().filter(|(value, _)| !value.is_nan());
    let (sum, total_weight) =
        present.fold((0.0, 0.0), |(sum, total), (value, weight)| (sum + value * weight, total + weight));
    sum / total_weight
}

pub fn find_median(values: impl IntoIterator<Item = f64>) -> f64 {
    compute_median(&Vec::from_iter(values)).unwrap_or(f64::NAN)
}

pub fn replace_missing(value: f64, replacement: f64) -> f64 {
    if value.is_nan() { replacement } else { value }
}

/// Estimates the standard deviation of residuals from their median absolute value. If most are 0, their mean
/// absolute value bounds it.
pub fn estimate_scale(residuals: &[f64]) -> f64 {
    let sizes = || residuals.iter().map(|residual| residual.abs());
    (MAD_FACTOR * find_median(sizes())).max(0.3 * compute_present_mean(sizes())).max(MIN_SCALE)
}

pub fn compute_lag_correlation(values: &[f64]) -> f64 {
    let later = values.get(1..).unwrap_or_default();
    replace_missing(
        holdout_stats::dot(&values[..later.len()], later) / holdout_stats::dot(values, values),
        0.0,
    )
}

/// Returns how many rows are worth one independent row when an AR(1) residual is regressed on an AR(1) column.
pub fn compute_variance_inflation(residual_correlation: f64, column_correlation: f64) -> f64 {
    let product = (residual_correlation * column_correlation).clamp(0.0, 0.995);
    (1.0 + product) / (1.0 - product)
}

/// Returns the mean of the present values in a centred window of `width`, which is shifted inward at either end.
pub fn compute_centred_means(values: &[f64], width: usize) -> Vec<f64> {
    let width = width.min(values.len());
    let mut totals = vec![(0.0, 0.0)];
    for (index, value) in values.iter().enumerate() {
        let (sum, count) = totals[index];
        totals.push(if value.is_nan() { (sum, count) } else { (sum + value, count + 1.0) });
    }
    let compute_mean = |index: usize| {
        let start = index.saturating_sub(width / 2).min(values.len() - width);
        let (before, after) = (totals[start], totals[start + width]);
        (after.0 - before.0) / (after.1 - before.1)
    };
    (0..values.len()).map(compute_mean).collect()
}

/// Returns the median of the present values within `radius` of each index.
pub fn compute_running_medians(values: &[f64], radius: usize) -> Vec<f64> {
    let get_window =
        |index: usize| &values[index.saturating_sub(radius)..values.len().min(index + radius + 1)];
    (0..values.len()).map(|index| compute_median(get_window(index)).unwrap_or(f64::NAN)).collect()
}

/// Returns the median of the values at each position of a cycle, or 0 where there is none.
pub fn compute_phase_medians(values: &[f64], period: usize) -> Vec<f64> {
    let compute = |phase: usize| find_median(values.iter().copied().skip(phase).step_by(period));
    (0..period).map(|phase| replace_missing(compute(phase), 0.0)).collect()
}

/// Returns exponentially weighted means of each value and those a multiple of `period` before it. The first terms
/// are plain means, so no initial value lingers.
pub fn smooth_exponentially(values: &[f64], period: usize, rate: f64) -> Vec<f64> {
    let mut means = values.to_vec();
    for cycle in 1..values.len().div_ceil(period) {
        let rate = rate.max(1.0 / (cycle + 1) as f64);
        for index in cycle * period..values.len().min((cycle + 1) * period) {
            means[index] = means[index - period] + rate * (values[index] - means[index - period]);
        }
    }
    means
}

/// As [`smooth_exponentially`], but an update is clipped at twice the mean size of about `memory` updates, so
/// that an unusual day hardly moves the means.
pub fn smooth_robustly(values: &[f64], period: usize, rate: f64, memory: usize) -> Vec<f64> {
    let (mut means, mut scale) = (values.to_vec(), 0.0);
    for index in period..values.len() {
        let (previous, count) = (means[index - period], index - period + 1);
        let error = values[index] - previous;
        let limit = if count > period.max(8) { 2.0 * scale + MIN_SCALE.sqrt() } else { f64::INFINITY };
        scale += (error.abs().min(2.0 * limit) - scale) / count.min(memory) as f64;
        means[index] = previous + rate.max(1.0 / (index / period + 1) as f64) * error.clamp(-limit, limit);
    }
    means
}

/// As [`smooth_exponentially`] with a period of 1, but the mean restarts from `references`, a robust local level, when
/// the two are far further apart than they usually are. So a slow mean follows a level shift.
pub fn smooth_with_restarts(values: &[f64], references: &[f64], rate: f64) -> Vec<f64> {
    const SHIFT_FACTOR: f64 = 7.0;
    const MIN_HISTORY: usize = 20;
    const MEMORY: usize = 400;
    let (mut mean, mut count, mut usual_distance) = (0.0, 0.0, 0.0);
    let update = |(index, (value, reference)): (usize, (&f64, &f64))| {
        count += 1.0;
        mean += rate.max(1.0 / count) * (value - mean);
        let (distance, limit) = ((mean - reference).abs(), SHIFT_FACTOR * usual_distance + MIN_SCALE.sqrt());
        let is_shift = index >= MIN_HISTORY && distance > limit;
        usual_distance +=
            (if is_shift { limit } else { distance } - usual_distance) / (index + 1).min(MEMORY) as f64;
        if is_shift {
            (mean, count) = (*reference, 3.0);
        }
        mean
    };
    values.iter().zip(references).enumerate().map(update).collect()
}

/// Returns the smoothing rate at which a value's weight halves every `half_life` steps.
pub fn convert_half_life(half_life: f64) -> f64 {
    1.0 - (-1.0 / half_life).exp2()
}

/// Returns the mean of each value and the `width - 1` before it.
pub fn compute_trailing_means(values: &[f64], width: usize) -> Vec<f64> {
    let mut sum = 0.0;
    let advance = |index: usize| {
        sum += values[index] - index.checked_sub(width).map_or(0.0, |oldest| values[oldest]);
        sum / width.min(index + 1) as f64
    };
    (0..values.len()).map(advance).collect()
}

/// Returns the median of each value and the `count - 1` that are multiples of `period` before it.
pub fn compute_trailing_medians(values: &[f64], period: usize, count: usize) -> Vec<f64> {
    let mut window = Vec::with_capacity(count);
    let compute = |index: usize| {
        window.clear();
        window.extend(values[..=index].iter().rev().step_by(period).take(count));
        window.sort_unstable_by(f64::total_cmp);
        window[window.len() / 2].midpoint(window[(window.len() - 1) / 2])
    };
    (0..values.len()).map(compute).collect()
}

/// Returns weights that add up to 1, in proportion to `errors` to the power of `-exponent`.
pub fn compute_inverse_error_weights(errors: &[f64], exponent: f64) -> Vec<f64> {
    let lowest = errors.iter().copied().fold(f64::INFINITY, f64::min) + MIN_SCALE;
    let weights: Vec<f64> = errors
        .iter()
        .map(|error| replace_missing(lowest / (error + MIN_SCALE), 1.0).powf(exponent))
        .collect();
    let total = holdout_stats::sum(&weights);
    weights.iter().map(|weight| weight / total).collect()
}
