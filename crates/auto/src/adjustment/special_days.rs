//! Finds recurring days that stand out, such as holidays and paydays, from the series itself.

use std::collections::BTreeMap;

use itertools::Itertools;
use serde::{Deserialize, Serialize};

use super::DailySeries;
use crate::dates::{DayRule, get_weekday};
use crate::numeric::{
    compute_running_medians, estimate_scale, find_median, replace_missing, subtract_values,
};

/// The probability that an ordinary day is an outlier, or that a special day is not special in one year.
const OUTLIER_PROBABILITY: f64 = 0.03;
/// The scale of the Cauchy prior on an effect, and of outliers, in standard deviations of the noise.
const EFFECT_SCALE: f64 = 5.0;
/// The standard deviation of an effect between its occurrences, relative to its size.
const EFFECT_VARIATION: f64 = 0.2;
/// A rule below this posterior probability has no effect. Forecasts are medians, so an even chance has half of it.
const MIN_PROBABILITY: f64 = 0.25;

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct SpecialDays {
    /// For each rule with some evidence, its days and their residuals over `noise`.
    occurrences: Vec<(DayRule, Vec<(i64, f64)>)>,
    noise: f64,
    /// For each weekday, the fraction of a day off's effect that it gets: less if it is quiet anyway.
    exposures: [f64; 7],
}

fn compute_outlier_density(residual: f64) -> f64 {
    1.0 / (std::f64::consts::PI * EFFECT_SCALE * (1.0 + (residual / EFFECT_SCALE).powi(2)))
}

/// Student's t density with 5 degrees of freedom, mixed with outliers.
fn compute_density(residual: f64, expected: f64, scale: f64) -> f64 {
    let ordinary = 0.3796 / scale * (1.0 + ((residual - expected) / scale).powi(2) / 5.0).powi(-3);
    (1.0 - OUTLIER_PROBABILITY) * ordinary + OUTLIER_PROBABILITY * compute_outlier_density(residual)
}

/// Removes the local level, and local changes of the weekly pattern.
fn compute_local_residuals(values: &[f64]) -> Vec<f64> {
    let mut residuals = subtract_values(values, &compute_running_medians(values, 7));
    for weekday in 0..7 {
        let same_weekday = residuals.iter().copied().skip(weekday).step_by(7).collect_vec();
        let medians = compute_running_medians(&same_weekday, 6);
        residuals
            .iter_mut()
            .skip(weekday)
            .step_by(7)
            .zip(medians)
            .for_each(|(residual, median)| *residual -= median);
    }
    residuals
}

impl SpecialDays {
    /// `daily` is without the weekly pattern, which is `seasons`. Returns `None` if no day stands out.
    pub fn fit(daily: &DailySeries, seasons: &DailySeries) -> Option<Self> {
        let residuals = compute_local_residuals(&daily.values);
        let noise = 1.2 * estimate_scale(&residuals);
        let weekday_levels: [f64; 7] = std::array::from_fn(|weekday| {
            let days =
                (seasons.first_day..).zip(&seasons.values).filter(|(day, _)| get_weekday(*day) == weekday);
            find_median(days.map(|(_, &value)| value))
        });
        let (typical, lowest) =
            (find_median(weekday_levels), weekday_levels.into_iter().fold(f64::INFINITY, f64::min));
        let exposures = weekday_levels.map(|level| {
            replace_missing((level - lowest + 2.0 * noise) / (typical - lowest + 2.0 * noise), 1.0)
        });
        let mut by_rule: BTreeMap<DayRule, Vec<(i64, f64)>> = BTreeMap::new();
        for (day, residual) in (daily.first_day..).zip(residuals).filter(|pair| !pair.1.is_nan()) {
            DayRule::list_for_day(day)
                .into_iter()
                .for_each(|rule| by_rule.entry(rule).or_default().push((day, residual / noise)));
        }
        let mut special_days = Self { occurrences: Vec::new(), noise, exposures };
        let mut candidates = by_rule
            .into_iter()
            .filter_map(|(rule, days)| {
                let odds = special_days.estimate_odds(rule, &days).0;
                (odds > 0.05).then_some((odds, rule, days))
            })
            .collect_vec();
        // A day that a stronger rule explains is no evidence for a weaker one.
        candidates.sort_by(|a, b| b.0.total_cmp(&a.0));
        let mut explained = Vec::new();
        for (_, rule, mut days) in candidates {
            days.retain(|(day, _)| !explained.contains(day));
            let odds = special_days.estimate_odds(rule, &days).0;
            if odds > 0.05 {
                explained.extend(days.iter().map(|(day, _)| *day).filter(|_| odds > 3.0));
                special_days.occurrences.push((rule, days));
            }
        }
        special_days.occurrences.sort_by_key(|(rule, _)| *rule);
        (!special_days.occurrences.is_empty()).then_some(special_days)
    }

    /// Returns the effect on `day`, estimated without that day's own value.
    pub fn estimate_effect(&self, day: i64) -> f64 {
        let estimate_rule = |rule: DayRule| {
            let index = self.occurrences.binary_search_by_key(&rule, |(rule, _)| *rule).ok()?;
            let others =
                self.occurrences[index].1.iter().copied().filter(|(other, _)| *other != day).collect_vec();
            let (odds, size, is_day_off) = self.estimate_odds(rule, &others);
            let weight = ((1.0 - 1.0 / (1.0 + odds) - MIN_PROBABILITY) / (1.0 - 2.0 * MIN_PROBABILITY))
                .clamp(0.0, 1.0);
            Some((odds, weight * size * self.get_exposure(day, is_day_off)))
        };
        let estimates = DayRule::list_for_day(day).into_iter().filter_map(estimate_rule);
        estimates.max_by(|a, b| a.0.total_cmp(&b.0)).map_or(0.0, |(_, effect)| effect * self.noise)
    }

    fn get_exposure(&self, day: i64, is_day_off: bool) -> f64 {
        if is_day_off { self.exposures[get_weekday(day)] } else { 1.0 }
    }

    /// Returns the posterior odds that `rule` has an effect, by Laplace's approximation; its size; and whether it is
    /// that of a day off.
    fn estimate_odds(&self, rule: DayRule, days: &[(i64, f64)]) -> (f64, f64, bool) {
        let estimate = |is_day_off: bool| {
            let iter_days =
                || days.iter().map(|&(day, residual)| (self.get_exposure(day, is_day_off), residual));
            let size = find_median(
                iter_days()
                    .filter(|(exposure, _)| *exposure > 0.5)
                    .map(|(exposure, residual)| residual / exposure),
            );
            if size.is_nan()
                || size.abs() < 1.0
                || (is_day_off && size > 0.0)
                || (rule.is_monthly() && days.len() < 2)
            {
                return (0.0, 0.0, is_day_off);
            }
            let scale = (EFFECT_VARIATION * size).hypot(1.0);
            let log_ratio: f64 = iter_days()
                .map(|(exposure, residual)| {
                    (compute_density(residual, exposure * size, scale) / compute_density(residual, 0.0, 1.0))
                        .ln()
                })
                .sum();
            let information: f64 = iter_days().map(|(exposure, _)| (exposure / scale).powi(2)).sum();
            let occam_factor = compute_outlier_density(size) * (std::f64::consts::TAU / information).sqrt();
            let prior = rule.get_prior() * if is_day_off { 1.2 } else { 0.8 };
            (log_ratio.min(500.0).exp() * occam_factor * prior / (1.0 - rule.get_prior()), size, is_day_off)
        };
        let (day_off, constant) = (estimate(true), estimate(false));
        if day_off.0 > constant.0 { day_off } else { constant }
    }
}
