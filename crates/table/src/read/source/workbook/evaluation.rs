//! Evaluates a simple spreadsheet formula by replacing its references, and passing it to `Table::compute_column`.

use std::fmt::Write;

use itertools::Itertools;

use super::Position;
use crate::{
    Column, Table, Timestamp, Values,
    read::cell::{CellKind, starts_with_digit},
    time::timestamp::DAY,
};

const MAX_RANGE_CELLS: usize = 100_000;
/// The functions that mean the same in a spreadsheet and in `Table::compute_column`.
const SHARED_FUNCTIONS: [&str; 5] = ["ABS", "ROUND", "SQRT", "EXP", "LOG10"];

pub(super) struct FormulaResult {
    /// For a date, the days since the start of 1970.
    pub value: f64,
    pub is_date: bool,
}

/// The text of a cell, or `None` while its own formula is pending.
type CellLookup<'a> = dyn Fn(Position) -> Option<&'a str> + 'a;

/// The position of `B2` or `$B$2`.
fn parse_reference(reference: &str) -> Option<Position> {
    let reference = reference.trim().replace('$', "");
    let (letters, digits) = reference.split_at(reference.find(|c: char| !c.is_ascii_uppercase())?);
    let column = (letters.len() <= 3)
        .then(|| letters.bytes().fold(0, |index, letter| index * 26 + usize::from(letter - b'A') + 1))?;
    Some((digits.parse::<usize>().ok()?.checked_sub(1)?, column.checked_sub(1)?))
}

fn parse_number(text: &str) -> Option<f64> {
    match text.strip_suffix('%') {
        Some(percent) => format!("{percent}e-2").parse().ok(),
        None => text.parse().ok(),
    }
}

/// Applies SUM, AVERAGE, MIN or MAX to `arguments`, which are numbers, references and ranges.
fn evaluate_aggregate(function: &str, arguments: &str, get_text: &CellLookup) -> Option<f64> {
    let mut numbers = Vec::new();
    for argument in arguments.split(',') {
        if let Some(number) = parse_number(argument.trim()) {
            numbers.push(number);
            continue;
        }
        let (start, end) = argument.split_once(':').unwrap_or((argument, argument));
        let ((top, left), (bottom, right)) = (parse_reference(start)?, parse_reference(end)?);
        for (index, position) in (top..=bottom).cartesian_product(left..=right).enumerate() {
            let text = get_text(position).filter(|_| index < MAX_RANGE_CELLS)?;
            let number = parse_number(text);
            // Text and blanks are ignored, as in a spreadsheet.
            if number.is_none() && CellKind::classify(text).is_value() {
                return None;
            }
            numbers.extend(number);
        }
    }
    let sum = numbers.iter().fold(0.0, |sum, number| sum + number);
    match function {
        "SUM" => Some(sum),
        "AVERAGE" => (!numbers.is_empty()).then(|| sum / numbers.len() as f64),
        "MIN" => numbers.into_iter().reduce(f64::min),
        "MAX" => numbers.into_iter().reduce(f64::max),
        _ => None,
    }
}

/// `None` for anything but arithmetic on numbers, cells of the same sheet, and the supported functions.
pub(super) fn evaluate_formula(formula: &str, get_text: &CellLookup) -> Option<FormulaResult> {
    // OpenDocument writes `of:=SUM([.A1:.A3];1)`.
    let formula = formula.trim_start_matches("of:").trim_start_matches('=');
    let formula = formula.replace("[.", "").replace(":.", ":").replace(']', "").replace(';', ",");
    let (mut rest, mut expression, mut date_count) = (formula.as_str(), String::new(), 0);
    while !rest.is_empty() {
        let after = rest.trim_start_matches(|c: char| c.is_ascii_alphanumeric() || matches!(c, '$' | '.'));
        let word = &rest[..rest.len() - after.len()];
        let value;
        (value, rest) = if word.is_empty() {
            let after = rest.strip_prefix(['+', '-', '*', '/', '(', ')', ',', ' '])?;
            expression.push_str(&rest[..1]);
            (None, after)
        } else if starts_with_digit(word) {
            let length = word.len() + usize::from(after.starts_with('%'));
            (Some(parse_number(&rest[..length])?), &rest[length..])
        } else if SHARED_FUNCTIONS.contains(&word) {
            expression.push_str(word);
            (None, after)
        } else if let Some(call) = after.strip_prefix('(') {
            let (arguments, after) = call.split_once(')')?;
            (Some(evaluate_aggregate(word, arguments, get_text)?), after)
        } else {
            let text = get_text(parse_reference(word)?)?;
            let parse_date = || {
                date_count += 1;
                text.parse::<Timestamp>().ok().map(|date| date.0 as f64 / DAY as f64)
            };
            (Some(if text.is_empty() { 0.0 } else { parse_number(text).or_else(parse_date)? }), after)
        };
        if let Some(value) = value {
            write!(expression, "({value})").ok()?;
        }
    }
    // Only a date plus or minus a number of days is known to be a date.
    if date_count > 1 || (date_count == 1 && formula.contains(['*', '/', '('])) {
        return None;
    }
    let one_row = Table { columns: vec![Column::new("", Values::Number(vec![0.0]))] };
    let value = *one_row.compute_column("", &expression).ok()?.as_numbers()?.first()?;
    // A spreadsheet keeps 15 significant digits. Adding zero turns -0 into 0.
    let value = format!("{value:.14e}").parse::<f64>().ok()? + 0.0;
    value.is_finite().then_some(FormulaResult { value, is_date: date_count == 1 })
}
