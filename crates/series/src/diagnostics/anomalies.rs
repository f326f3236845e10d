//! Detects outliers, level shifts and an incomplete last period in the seasonally adjusted series.

use super::{MAX_ROBUST_LENGTH, PreparedSeries};
use crate::intermittent::is_intermittent;
use crate::numeric::{compute_differences, compute_mean, compute_median, drop_missing};
use crate::season::compute_deviation_factor;
use crate::stages::MAX_TRAINING_LENGTH;

/// The number of neighbours on each side that estimate the local level.
const NEIGHBOURS_PER_SIDE: usize = 4;
/// The minimum number of robust standard deviations for an outlier. Real series have heavier tails than a normal
/// distribution.
const MIN_OUTLIER_SCORE: f64 = 5.0;

#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Outlier {
    pub index: usize,
    /// The value estimated from its neighbours and the season.
    pub expected: f64,
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub struct LevelShift {
    /// The first value at the new level.
    pub index: usize,
    pub change: f64,
}

/// Returns the values far from the level on both sides of them, oldest first.
pub fn find_outliers(series: &[f64], periods: &[usize]) -> Vec<Outlier> {
    let Some(view) = AdjustedSeries::new(series, periods) else { return Vec::new() };
    let distances: Vec<f64> =
        (0..view.detrended.len()).map(|t| view.detrended[t] - view.estimate_local_level(t)).collect();
    let limits = view.compute_thresholds(&distances);
    let is_outlier = |t: usize| {
        let beyond = |side: &[f64]| {
            side.len() < 2 || (view.detrended[t] - compute_median(side)) * distances[t].signum() > limits[t]
        };
        distances[t].abs() > limits[t]
            && beyond(view.get_window_before(t, NEIGHBOURS_PER_SIDE))
            && beyond(view.get_window_after(t + 1, NEIGHBOURS_PER_SIDE))
    };
    let found = (0..view.detrended.len()).filter(|&t| series[view.skipped + t].is_finite() && is_outlier(t));
    found.map(|t| view.build_outlier(t, distances[t])).collect()
}

/// Sudden steps after which the series stays at its new level, oldest first.
pub fn find_level_shifts(series: &[f64], periods: &[usize]) -> Vec<LevelShift> {
    let Some(view) = AdjustedSeries::new(series, periods) else { return Vec::new() };
    let time_indices = 3..view.detrended.len() - 2;
    let step = |t: usize, side: usize| {
        compute_median(view.get_window_after(t, side)) - compute_median(view.get_window_before(t, side))
    };
    let jumps = compute_differences(&view.detrended, 1);
    let steps: Vec<f64> = time_indices.clone().map(|t| step(t, 2 * NEIGHBOURS_PER_SIDE)).collect();
    let (jump_limits, step_limits) = (view.compute_thresholds(&jumps), view.compute_thresholds(&steps));
    let mut shifts: Vec<(usize, f64)> = Vec::new();
    for (i, t) in time_indices.enumerate() {
        let (size, jump) = (steps[i], jumps[t - 1]);
        let sudden = jump / size > 0.5 && step(t, 3) / size > 0.7;
        let large = size.abs() > 0.7 * step_limits[i].max(jump_limits[t - 1]);
        if sudden && large && step(t, 6 * NEIGHBOURS_PER_SIDE) / size > 0.5 {
            match shifts.last_mut() {
                Some(last) if t - last.0 > NEIGHBOURS_PER_SIDE => shifts.push((t, size)),
                Some(last) if jump.abs() > jumps[last.0 - 1].abs() => *last = (t, size),
                Some(_) => {}
                None => shifts.push((t, size)),
            }
        }
    }
    let shift = |(t, size): (usize, f64)| {
        let level = compute_median(view.get_window_after(t, 2 * NEIGHBOURS_PER_SIDE)) + view.slope * t as f64;
        LevelShift {
            index: view.skipped + t,
            change: view.prepared.to_original_units(level) - view.prepared.to_original_units(level - size),
        }
    };
    shifts.into_iter().map(shift).collect()
}

/// The last known value, if it is so low that its period may not be over yet.
pub fn find_incomplete_last_period(series: &[f64], periods: &[usize]) -> Option<Outlier> {
    let index = series.iter().rposition(|value| value.is_finite())?;
    let earlier = &series[..index];
    if drop_missing(earlier).len() < 6 || series.iter().any(|&value| value < 0.0) {
        return None;
    }
    let next = crate::Method::Theta
        .fit(earlier, periods, &[])
        .ok()?
        .forecast(1, &[], &[0.025, 0.975])
        .ok()?
        .steps
        .remove(0);
    let shortfall = next.value - series[index];
    let unusual =
        shortfall > 1.5 * (next.quantiles[1] - next.value) || (series[index] < 0.4 * next.quantiles[0]);
    (unusual && shortfall > 0.2 * next.value).then_some(Outlier { index, expected: next.value })
}

/// Returns whether the last known value is so far below its forecast, compared with every earlier shortfall, that
/// its period cannot be complete. It is stricter than [`find_incomplete_last_period`].
pub fn is_last_period_unfinished(series: &[f64], periods: &[usize]) -> bool {
    const MIN_HISTORY_LENGTH: usize = 8;
    const MAX_FRACTION: f64 = 0.75;
    let Some(index) = series.iter().rposition(|value| value.is_finite()) else { return false };
    let (value, earlier) = (series[index], &series[index.saturating_sub(MAX_TRAINING_LENGTH)..index]);
    // A fit is needed only if the value is low relative to the previous one, or to the same period of earlier
    // seasons.
    let mut lags = periods.iter().flat_map(|&period| [period, 2 * period]).chain([1]);
    let is_low = lags.any(|lag| index.checked_sub(lag).is_some_and(|other| value < 0.9 * series[other]));
    if !is_low || drop_missing(earlier).len() < MIN_HISTORY_LENGTH || series.iter().any(|&value| value < 0.0)
    {
        return false;
    }
    let Ok(fitted) = crate::Method::Theta.fit(earlier, periods, &[]) else { return false };
    let Ok(forecast) = fitted.forecast(1, &[], &[0.025]) else { return false };
    let next = &forecast.steps[0];
    let residuals = fitted.compute_residuals();
    let shortfalls = earlier.iter().zip(&residuals).map(|(actual, residual)| -residual / (actual - residual));
    let worst_shortfall = shortfalls.filter(|shortfall| shortfall.is_finite()).fold(0.0, f64::max);
    let shortfall = 1.0 - value / next.value;
    next.value > 0.0
        && shortfall > 1.0 - MAX_FRACTION
        && shortfall > 1.25 * worst_shortfall
        && next.value - value > 2.0 * (next.value - next.quantiles[0])
}

/// The latest values, seasonally adjusted and with the median slope removed.
struct AdjustedSeries {
    prepared: PreparedSeries,
    detrended: Vec<f64>,
    slope: f64,
    skipped: usize,
}

impl AdjustedSeries {
    /// Returns None if anomalies cannot be detected: with fewer than 10 values, or for intermittent counts.
    fn new(series: &[f64], periods: &[usize]) -> Option<Self> {
        let end = series.iter().rposition(|value| value.is_finite())? + 1;
        let skipped =
            series.iter().position(|value| value.is_finite())?.max(end.saturating_sub(MAX_ROBUST_LENGTH));
        let prepared = PreparedSeries::new(&series[skipped..end], periods);
        if drop_missing(&series[skipped..end]).len() < 10
            || (prepared.periods.is_empty()
                && !prepared.is_log_transformed
                && is_intermittent(&prepared.values))
        {
            return None;
        }
        let adjusted = prepared.remove_seasons();
        let slope = compute_median(&compute_differences(&adjusted, 3)) / 3.0;
        let detrended = adjusted.iter().zip(0..).map(|(value, t)| value - slope * f64::from(t)).collect();
        Some(Self { prepared, detrended, slope, skipped })
    }

    fn get_window_before(&self, t: usize, count: usize) -> &[f64] {
        &self.detrended[t.saturating_sub(count)..t]
    }

    fn get_window_after(&self, t: usize, count: usize) -> &[f64] {
        &self.detrended[t..(t + count).min(self.detrended.len())]
    }

    fn estimate_local_level(&self, t: usize) -> f64 {
        compute_median(
            &[
                self.get_window_before(t, NEIGHBOURS_PER_SIDE),
                self.get_window_after(t + 1, NEIGHBOURS_PER_SIDE),
            ]
            .concat(),
        )
    }

    fn build_outlier(&self, t: usize, distance: f64) -> Outlier {
        Outlier {
            index: self.skipped + t,
            expected: self.prepared.to_original_units(self.prepared.values[t] - distance),
        }
    }

    /// Returns the outlier threshold for each of `distances`. A volatile window uses its local scale.
    fn compute_thresholds(&self, distances: &[f64]) -> Vec<f64> {
        const WINDOW_LENGTH: usize = 20;
        let sizes: Vec<f64> = distances.iter().map(|distance| distance.abs()).collect();
        // Both estimate a normal standard deviation; the mean applies where most distances are zero.
        let estimate_scale = |sizes: &[f64]| (1.4826 * compute_median(sizes)).max(0.8 * compute_mean(sizes));
        // A season fitted to few cycles absorbs part of the residual variance.
        let inflation = self.prepared.periods.last().map_or(1.0, |&period| {
            compute_deviation_factor(self.detrended.len() as f64 / period as f64).powi(2)
        });
        // The largest of n normal draws lies about √(2 ln n) from zero.
        let min_score = MIN_OUTLIER_SCORE.max(2.0 + (2.0 * (sizes.len() as f64).ln()).sqrt());
        let overall = estimate_scale(&sizes).max(1e-9);
        let limit = |from: usize| {
            min_score
                * inflation
                * overall.max(estimate_scale(
                    &sizes[from.saturating_sub(WINDOW_LENGTH)..(from + 2 * WINDOW_LENGTH).min(sizes.len())],
                ))
        };
        (0..sizes.len())
            .step_by(WINDOW_LENGTH)
            .flat_map(|from| [limit(from); WINDOW_LENGTH])
            .take(sizes.len())
            .collect()
    }
}
