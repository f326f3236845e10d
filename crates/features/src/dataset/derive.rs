use Operation::{Difference, Log, RelativeChange};
use holdout_spec::{Derivation, Diagnostic, JsonPath};

use super::quantity::Quantity;
use super::time_series_table::{NumericColumn, TimeSeriesTable};

#[derive(Clone, Copy, PartialEq)]
enum Operation {
    Log,
    Difference,
    RelativeChange,
}

/// McCracken and Ng's (2016) transformation codes 1 to 7.
const FRED_CODES: [&[Operation]; 7] = [
    &[],
    &[Difference],
    &[Difference, Difference],
    &[Log],
    &[Log, Difference],
    &[Log, Difference, Difference],
    &[RelativeChange, Difference],
];

/// Rows before `first_kept` are dropped later, so an invalid value there is an error only if a kept row may depend
/// on it.
pub fn apply_derivations(
    sheet: &mut TimeSeriesTable,
    derivations: &[Derivation],
    first_kept: usize,
    dropped: &[String],
) -> Result<(), Diagnostic> {
    let first_checked_row = first_kept.saturating_sub(2 * derivations.len());
    for (index, derivation) in derivations.iter().enumerate() {
        let path = JsonPath::from_dotted("derive").index(index);
        let transformed = |column: &NumericColumn, operations| {
            apply_operations(column, operations, first_checked_row).map_err(|(row, reason)| {
                path.to_diagnostic(format!(
                    "\"{}\" {reason} in {}.",
                    column.name,
                    sheet.format_row_label(row)
                ))
            })
        };
        let (derived, operations): (_, &[Operation]) = match derivation {
            Derivation::PctChange(derived) => (derived, &[RelativeChange]),
            Derivation::Diff(derived) => (derived, &[Difference]),
            Derivation::Log(derived) => (derived, &[Log]),
            Derivation::LogDiff(derived) => (derived, &[Log, Difference]),
            Derivation::Ignore { from, time } => {
                let length = sheet.find_column(from, &path.key("from"))?.values.len();
                let row = sheet.times.iter().position(|&date| sheet.calendar.contains(date, time.0));
                let row =
                    row.ok_or_else(|| path.key("time").to_diagnostic("The data has no such period."))?;
                sheet
                    .notes
                    .push(format!("The value of {from} for {} is ignored.", sheet.format_row_label(row)));
                for column in sheet.columns.iter_mut().filter(|column| column.name == *from && row < length) {
                    column.values[row] = f64::NAN;
                }
                continue;
            }
            Derivation::Formula { name, formula } => {
                super::formula::compute_formula_column(sheet, name, formula, first_checked_row, &path)?;
                continue;
            }
            Derivation::FredCodes { r#override } => {
                for name in r#override.keys().filter(|name| !dropped.contains(name)) {
                    sheet.find_column(name, &path.key("override").key(name))?;
                }
                if sheet.columns.iter().all(|column| column.fred_code.is_none()) {
                    return Err(path.to_diagnostic("This file has no row of FRED transformation codes."));
                }
                let coded = sheet.columns.iter().map(|column| {
                    let code = r#override.get(&column.name).copied().or(column.fred_code).unwrap_or(1);
                    transformed(
                        column,
                        FRED_CODES.get(usize::from(code).wrapping_sub(1)).copied().unwrap_or(&[]),
                    )
                });
                sheet.columns = coded.collect::<Result<_, _>>()?;
                continue;
            }
        };
        let mut column = transformed(sheet.find_column(&derived.from, &path.key("from"))?, operations)?;
        if let Some(name) = &derived.name {
            column = NumericColumn { name: name.clone(), fred_code: None, ..column };
        }
        match sheet.columns.iter_mut().find(|old| old.name == column.name) {
            Some(old) => *old = column,
            None => sheet.columns.push(column),
        }
    }
    Ok(())
}

fn apply_operations(
    column: &NumericColumn,
    operations: &[Operation],
    first_checked_row: usize,
) -> Result<NumericColumn, (usize, String)> {
    let mut values = column.values.clone();
    for operation in operations {
        let mut previous = f64::NAN;
        for (row, cell) in values.iter_mut().enumerate() {
            let value = *cell;
            *cell = match operation {
                Log => value.ln(),
                Difference => value - previous,
                RelativeChange => value / previous - 1.0,
            };
            if *operation == Log && value <= 0.0 && row >= first_checked_row {
                return Err((row, format!("has no logarithm: it is {value}")));
            }
            if *operation == RelativeChange && previous == 0.0 && !value.is_nan() && row >= first_checked_row
            {
                return Err((
                    row - 1,
                    "has no relative change, because that would divide by zero: it is 0".into(),
                ));
            }
            previous = value;
        }
    }
    let start = column.start + operations.iter().filter(|&&operation| operation != Log).count();
    let quantity = if operations.is_empty() { column.quantity.clone() } else { Quantity::TRANSFORMED };
    Ok(NumericColumn { name: column.name.clone(), values, start, fred_code: column.fred_code, quantity })
}
