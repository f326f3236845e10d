//! Columns that a spreadsheet computes from the target. Their future rows hold what an empty target gives.

use holdout_table::explore::compute_correlation;
use holdout_table::names::NameWords;
use itertools::Itertools;

/// The squared correlation above which a column is the target, up to rounding.
const MIN_EXPLAINED_VARIANCE: f64 = 0.999;
/// A formula with two operands is tested on at least this many rows.
const MIN_HISTORY_LENGTH: usize = 6;

/// Whether the column `name` is a formula of `target`, which ends where the future rows of `columns` begin.
pub fn is_derived(name: &str, columns: &[(&str, Vec<f64>)], target: &[f64]) -> bool {
    let words = NameWords::new(name);
    let Some((_, values)) = columns.iter().find(|(other, _)| *other == name) else { return false };
    let end = target.len();
    let follows_target = |values: &[f64]| {
        let scale = values[..end].iter().fold(0.0, |largest: f64, value| largest.max(value.abs()));
        !values[end..].iter().any(|value| value.abs() > 1e-3 * scale)
            && compute_correlation(&values[..end], target).is_some_and(|r| r * r > MIN_EXPLAINED_VARIANCE)
    };
    let operators: [fn(f64, f64) -> f64; 3] = [|a, b| a + b, |a, b| a - b, |a, b| a * b];
    // Variance plus Budget gives the target, but only Variance is the formula.
    let is_operand = words.mentions_plan() && !words.contains_any("variance var vs diff pct % of to");
    let has_formula = || {
        let operands = columns.iter().filter(|(other, _)| *other != name);
        operands.cartesian_product(operators).any(|((_, operand), operator)| {
            follows_target(&values.iter().zip(operand).map(|(&a, &b)| operator(a, b)).collect_vec())
        })
    };
    words.contains_any("ytd cumulative")
        || (end >= MIN_HISTORY_LENGTH && (follows_target(values) || (!is_operand && has_formula())))
}
