//! Computed columns. A formula sees one row at a time, so it cannot look ahead.

use holdout_spec::{Diagnostic, JsonPath};
use holdout_table::{ColumnKind, list_formula_names};
use itertools::Itertools;

use super::time_series_table::{NumericColumn, TimeSeriesTable};

/// Adds or replaces the column `name`. Rows before `first_row` are left missing, so that they raise no error.
pub fn compute_formula_column(
    sheet: &mut TimeSeriesTable,
    name: &str,
    formula: &str,
    first_row: usize,
    path: &JsonPath,
) -> Result<(), Diagnostic> {
    if name == sheet.time {
        return Err(path
            .key("name")
            .to_diagnostic("This is the name of the date column. Choose another name."));
    }
    let rows = (0..sheet.times.len()).map(|row| if row < first_row { usize::MAX } else { row }).collect_vec();
    let column = sheet
        .to_table()
        .take_rows(&rows)
        .compute_column_with_labels(name, formula, &|row| sheet.format_row_label(row))
        .map_err(|error| path.key("formula").to_diagnostic(error.message))?;
    let inputs = list_formula_names(formula);
    let starts =
        sheet.columns.iter().filter(|input| inputs.contains(&input.name.as_str())).map(|input| input.start);
    let start = starts.max().unwrap_or(0);
    let old = sheet.columns.iter().position(|old| old.name == name);
    let index = old.unwrap_or(sheet.columns.len());
    sheet.columns.retain(|old| old.name != name);
    sheet.non_numeric_columns.retain(|old| old.name != name);
    sheet.flags.retain(|old| old != name);
    sheet.flags.extend((column.kind() == ColumnKind::Boolean).then(|| name.into()));
    match column.as_numbers().map(<[f64]>::to_vec) {
        Some(values) => sheet.columns.insert(
            index,
            NumericColumn { name: name.into(), values, start, fred_code: None, quantity: Default::default() },
        ),
        None => sheet.non_numeric_columns.push(column),
    }
    Ok(())
}
