//! How a column of a log behaves, judged by its name and by its earliest values.

use holdout_stats::Moments;
use itertools::Itertools;

use super::timeline::Timeline;
use crate::{
    Column,
    names::{Measure, NameWords},
};

/// Statistics of a log's columns come from this many of its first rows.
pub(super) const SAMPLE_SIZE: usize = 5000;
/// With fewer values, only the name counts.
const MIN_SAMPLE_SIZE: usize = 20;
/// Repeated measurements have a lower coefficient of variation than this, and the sizes of purchases a higher one.
const MAX_MEASUREMENT_VARIATION: f64 = 0.2;

/// The earliest values of `column` that are present, oldest first. Empty unless it holds numbers.
pub(super) fn sample_values(column: &Column, timeline: &Timeline) -> Vec<f64> {
    let Some(numbers) = column.as_numbers() else { return Vec::new() };
    let values = timeline.rows.iter().take(SAMPLE_SIZE).map(|&row| numbers[row]);
    values.filter(|value| !value.is_nan()).collect()
}

/// `None` if neither the name nor the values tell.
pub(super) fn infer_measure(column: &Column, timeline: &Timeline) -> Option<Measure> {
    let name = NameWords::new(&column.name);
    let (by_name, values) = (name.infer_measure(), sample_values(column, timeline));
    if matches!(by_name, Some(Measure::Rate | Measure::Level))
        || name.is_identifier()
        || values.len() < MIN_SAMPLE_SIZE
    {
        return by_name;
    }
    let is_cumulative = values.is_sorted() && 10 * values.iter().dedup().count() >= 9 * values.len();
    let moments = Moments::from_values(&values);
    let is_steady = moments.compute_std_dev() > 0.0
        && moments.compute_std_dev() < MAX_MEASUREMENT_VARIATION * moments.mean;
    if is_cumulative && (by_name.is_none() || name.contains_any("total")) {
        Some(Measure::Level)
    } else if is_steady && (by_name.is_none() || name.is_total_of_unknown()) {
        Some(Measure::Rate)
    } else {
        by_name
    }
}
