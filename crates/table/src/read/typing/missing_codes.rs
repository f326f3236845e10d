//! Finds sentinel values, such as -999 or 9999.9, that stand for a missing number.

use itertools::Itertools;

use super::TypedColumn;
use crate::{
    SuspectCells, Values,
    read::{
        ReadContext,
        assumptions::create_assumption,
        cell::column_names::{suggests_identifier, suggests_money},
    },
    text::{format_list, pluralize},
};

/// Fewer ordinary values do not show the range of a column.
const MIN_ORDINARY_COUNT: usize = 5;

/// Whether `value` is written with nines only, and has at least two before the decimal point.
fn is_all_nines(value: f64) -> bool {
    let size = value.abs();
    let is_nines = || {
        let next_integer = size as u64 + 1;
        10_u64.pow(next_integer.ilog10()) == next_integer
            && [0.0, 0.9, 0.99, 0.999].iter().any(|nines| (size.fract() - nines).abs() < 1e-6)
    };
    (99.0..1e9).contains(&size) && is_nines()
}

/// The minimum and maximum, ignoring NaN.
fn get_range(values: impl Iterator<Item = f64>) -> (f64, f64) {
    values.fold((f64::INFINITY, f64::NEG_INFINITY), |(low, high), value| {
        (if value < low { value } else { low }, if value > high { value } else { high })
    })
}

/// The sentinel values among `numbers`, the column called `name`.
fn find_codes(numbers: &[f64], name: &str) -> Vec<f64> {
    let (minimum, maximum) = get_range(numbers.iter().copied());
    if (!is_all_nines(minimum) && !is_all_nines(maximum)) || suggests_identifier(name) {
        return Vec::new();
    }
    let ordinary = numbers.iter().copied().filter(|&value| !value.is_nan() && !is_all_nines(value));
    let (low, high) = get_range(ordinary.clone());
    let ordinary_count = ordinary.count();
    let get_count = |target: f64| numbers.iter().filter(|&&value| value == target).count();
    let is_money = suggests_money(name);
    let is_code = |&code: &f64| {
        if code > 0.0 {
            let min_ratio = match (code < 100.0, get_count(code)) {
                _ if is_money && code < 1000.0 => return false,
                (true, _) => 8.0,
                (false, 3..) if !is_money => 2.5,
                (false, _) => 5.0,
            };
            // A value that most rows have is a level, such as a cap, and not a gap in the data.
            return code > min_ratio * high.max(-low) && low < high && get_count(code) <= ordinary_count;
        }
        // A refund is the size of an ordinary amount, or of a price that recurs.
        let is_refund = is_money && (get_count(-code) >= 2 || (code > -100.0 && low <= -code));
        !is_refund && code < low && (low >= 0.0 || low - code > (high - low).max(-low))
    };
    let candidates =
        numbers.iter().copied().filter(|&value| is_all_nines(value) && ordinary_count >= MIN_ORDINARY_COUNT);
    candidates.unique_by(|value| value.to_bits()).filter(is_code).collect()
}

/// Replaces the sentinel values in every column of numbers with NaN.
pub(super) fn blank_missing_codes(columns: &mut [TypedColumn], context: &mut ReadContext) {
    if context.options.missing_codes == Some(SuspectCells::Keep) {
        return;
    }
    let (mut all_codes, mut names, mut cell_count) = (Vec::new(), Vec::new(), 0);
    for TypedColumn { column, .. } in columns {
        let Values::Number(numbers) = &mut column.values else { continue };
        let codes = find_codes(numbers, &column.name);
        if codes.is_empty() {
            continue;
        }
        for number in numbers.iter_mut().filter(|number| codes.contains(number)) {
            *number = f64::NAN;
            cell_count += 1;
        }
        all_codes.extend(codes.iter().map(f64::to_string));
        names.push(&column.name);
    }
    let codes = all_codes.into_iter().unique().collect_vec();
    if !codes.is_empty() {
        let (verb, label) = if codes.len() == 1 { ("means", "Keep it") } else { ("mean", "Keep them") };
        let text = format!(
            "{} in {} {verb} a missing value ({})",
            format_list(codes),
            format_list(names),
            pluralize(cell_count, "cell")
        );
        context.add_assumption(create_assumption(text, label, "missing_codes", "keep"));
    }
}
