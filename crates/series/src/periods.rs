//! Tests which of the calendar's seasonal periods a series has.

use statrs::distribution::{ContinuousCDF, FisherSnedecor};

use crate::numeric::{
    TINY_VARIANCE, compute_autocorrelations, compute_differences, compute_mean, compute_variance, dot,
};
use crate::season::Season;

/// Strict, because a false season costs more accuracy than a missed weak one.
const SIGNIFICANCE: f64 = 0.005;

/// Returns the periods that fit at least twice in `len` values, shortest first.
pub fn filter_usable_periods(periods: &[usize], len: usize) -> Vec<usize> {
    let mut usable: Vec<usize> =
        periods.iter().copied().filter(|&period| period > 1 && period <= len / 2).collect();
    usable.sort_unstable();
    usable.dedup();
    usable
}

/// Returns the usable periods with significant seasonality, each tested after removing the shorter ones.
pub fn find_significant_periods(y: &[f64], periods: &[usize]) -> Vec<usize> {
    let mut rest = y.to_vec();
    let mut found = filter_usable_periods(periods, y.len());
    found.retain(|&period| {
        // A smooth season is masked by noise in single-step differences, and is detectable in coarser ones.
        let coarse = [4, 12].into_iter().filter(|&parts| 2 * parts <= period);
        let is_significant =
            coarse.chain([period]).any(|parts| has_seasonal_differences(&rest, period, parts));
        if is_significant {
            rest = Season::fit_classical(&rest, period, false).remove_from(&rest);
        }
        is_significant
    });
    found
}

/// Divides each cycle into `parts`, and tests by analysis of variance whether the difference between consecutive
/// part means depends on the position in the cycle.
fn has_seasonal_differences(y: &[f64], period: usize, parts: usize) -> bool {
    let edge = |part: usize| {
        part / parts * period + (part % parts) * (period / parts) + (part % parts).min(period % parts)
    };
    let whole_parts = (0..).take_while(|&part| edge(part + 1) <= y.len());
    let changes = compute_differences(
        &whole_parts.map(|part| compute_mean(&y[edge(part)..edge(part + 1)])).collect::<Vec<_>>(),
        1,
    );
    let squares = |values: &[f64]| compute_variance(values) * values.len() as f64;
    let changes_at_position =
        |position: usize| changes.iter().copied().skip(position).step_by(parts).collect::<Vec<_>>();
    let within: f64 = (0..parts).map(|position| squares(&changes_at_position(position))).sum();
    let (between_degrees, within_degrees) = ((parts - 1) as f64, changes.len() as f64 - parts as f64);
    let ratio = (squares(&changes) - within) / between_degrees / (within / within_degrees + TINY_VARIANCE);
    // Differenced noise is correlated, which reduces the between-position degrees of freedom by up to a third.
    ratio > 1.0
        && FisherSnedecor::new(between_degrees * 2.0 / 3.0, within_degrees)
            .is_ok_and(|null| null.sf(ratio) < SIGNIFICANCE)
}

/// Whether the autocorrelation at `period` is above zero at the 5% level, by Bartlett's standard error.
pub fn is_correlated_at(y: &[f64], period: usize) -> bool {
    let correlations = compute_autocorrelations(y, period);
    let earlier = &correlations[..period - 1];
    correlations[period - 1] > 1.645 * ((1.0 + 2.0 * dot(earlier, earlier)) / y.len() as f64).sqrt()
}
