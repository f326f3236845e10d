//! Features that leak the target: copies of it, and row IDs.

use holdout_dataset::{DatasetRequest, is_row_id};
use holdout_spec::{Classes, Feature};
use holdout_table::explore::compute_correlation;
use holdout_table::{Assumption, Column, is_time_name};
use itertools::Itertools;

use super::categorical::convert_to_numbers;

/// A copy in another unit differs from the target only by rounding, which leaves this fraction of its variance.
const MAX_UNEXPLAINED_VARIANCE: f64 = 1e-6;
/// With fewer rows a match may be chance.
const MIN_ROW_COUNT: usize = 12;

/// Whether the experiment names the feature or column `name` explicitly.
pub fn is_kept_by_name(spec: &DatasetRequest, name: &str) -> bool {
    let framing = &spec.framing;
    let feature_columns = framing.features.iter().flatten().flat_map(|feature| match feature {
        Feature::Columns { columns }
        | Feature::Lag { columns, .. }
        | Feature::Rolling { columns, .. }
        | Feature::Change { columns, .. } => columns.names(),
        Feature::Known { columns } => columns,
        _ => &[],
    });
    feature_columns
        .chain(&framing.data.keep)
        .chain(&framing.target.over)
        .chain(&spec.recipe_columns)
        .any(|kept| kept == name)
}

/// Says that `name` is left out because it is `reason`, and offers to keep it.
pub fn describe_exclusion(spec: &DatasetRequest, name: &str, reason: &str) -> Assumption {
    let kept = spec.framing.data.keep.iter().map(String::as_str).chain([name]).collect_vec();
    Assumption::new(format!("{name} is {reason}, so it is left out")).with_change(
        "Keep it",
        &["data", "keep"],
        kept,
    )
}

/// The reason to exclude `column`, if any. `target` holds class indices if `has_classes`.
pub fn find_leak(column: &Column, target: &[f64], has_classes: bool) -> Option<&'static str> {
    let is_copied = || match has_classes {
        true => is_renaming(column, target),
        false => column.as_numbers().is_some_and(|values| is_linear_copy(values, target)),
    };
    if target.len() >= MIN_ROW_COUNT && is_copied() {
        Some("a copy of the target")
    } else {
        (is_row_id(column) && !is_time_name(&column.name)).then_some("a row ID")
    }
}

fn is_linear_copy(values: &[f64], target: &[f64]) -> bool {
    const PREFIX_LENGTH: usize = 64;
    let explains = |row_count: usize, tolerance: f64| {
        compute_correlation(&values[..row_count], &target[..row_count]).map(|r| 1.0 - r * r <= tolerance)
    };
    // The first rows rule out most columns.
    explains(PREFIX_LENGTH.min(target.len()), 0.1) != Some(false)
        && explains(target.len(), MAX_UNEXPLAINED_VARIANCE) == Some(true)
        && 2 * values.iter().filter(|value| value.is_nan()).count() < values.len()
}

/// Whether the values of `column` map one to one to the classes in `target`.
fn is_renaming(column: &Column, target: &[f64]) -> bool {
    if column.as_text().is_some_and(|(levels, _)| levels.len() > Classes::MAX_COUNT) {
        return false;
    }
    let values =
        column.as_numbers().map_or_else(|| convert_to_numbers(column).into(), std::borrow::Cow::Borrowed);
    let mut class_values = [None; Classes::MAX_COUNT];
    let mut pairs = values.iter().map(|value| value.to_bits()).zip(target);
    pairs.all(|(bits, &class)| *class_values[class as usize].get_or_insert(bits) == bits)
        && class_values.iter().flatten().all_unique()
}

/// Whether `values` are exactly a multiple of `target`. Consecutive values of a smooth series come too close for a tolerance.
pub fn is_exact_copy(values: &[f64], target: &[f64]) -> bool {
    let Some(largest) = (0..target.len()).max_by(|&a, &b| target[a].abs().total_cmp(&target[b].abs())) else {
        return false;
    };
    let ratio = target[largest] / values[largest];
    let agrees =
        |(value, expected): (&f64, &f64)| (value * ratio - expected).abs() <= 1e-12 * target[largest].abs();
    values.iter().zip(target).all(agrees) && !target.iter().all_equal()
}
