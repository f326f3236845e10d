//! Formulas that were saved without a result, as libraries such as openpyxl and XlsxWriter save them.

use std::collections::BTreeMap;

use itertools::Itertools;

use super::{
    Position, Workbook,
    evaluation::evaluate_formula,
    formula_cells::{FormulaCells, PendingFormula},
    get_attribute,
    sheet::{Sheet, format_value, get_cell},
};
use crate::{
    Formulas, ReadError, Timestamp,
    read::{
        ReadContext,
        assumptions::create_assumption,
        cell::{CellKind, is_period, vocabulary::is_total},
    },
    text::pluralize,
    time::timestamp::DAY,
};

/// Each pass resolves the formulas that refer to cells further down or to the right.
const MAX_PASSES: usize = 4;

/// Whether the program that wrote the workbook asks for its formulas to be computed when it is opened.
fn requests_calculation(workbook: &Workbook) -> bool {
    let mut is_requested = false;
    workbook.visit_elements("xl/workbook.xml", |element| {
        is_requested |= matches!(get_attribute(element, "fullCalcOnLoad").as_deref(), Some("1" | "true"));
    });
    is_requested
}

/// The text for each formula whose stored result is wrong: its value, or nothing if it cannot be computed.
pub(super) fn compute_missing_results(
    sheet: &Sheet,
    workbook: &Workbook,
    context: &mut ReadContext,
) -> Result<BTreeMap<Position, String>, ReadError> {
    let FormulaCells { pending, has_results } = &sheet.formulas;
    if pending.is_empty() || context.options.formulas == Some(Formulas::Stored) {
        return Ok(BTreeMap::new());
    }
    let is_stale = requests_calculation(workbook);
    if *has_results && !is_stale {
        return Ok(BTreeMap::new());
    }
    let mut results = BTreeMap::<Position, String>::new();
    for _ in 0..MAX_PASSES {
        let known_count = results.len();
        for (&position, formula) in pending {
            let get_text = |cell: Position| match results.get(&cell) {
                Some(text) => Some(text.as_str()),
                None => (!pending.contains_key(&cell)).then(|| get_cell(&sheet.grid, cell)),
            };
            if !results.contains_key(&position)
                && let Some(result) = evaluate_formula(&formula.text, &get_text)
            {
                let text = match result.is_date {
                    true => Timestamp((result.value * DAY as f64).round() as i64).to_string(),
                    false => format_value(result.value, sheet.percent_cells.contains(&position)),
                };
                results.insert(position, text);
            }
        }
        if results.len() == known_count {
            break;
        }
    }
    let is_unresolved = |(position, formula): &(&Position, &PendingFormula)| {
        !has_results && (is_stale || !formula.has_placeholder) && !results.contains_key(position)
    };
    let unresolved = pending.iter().filter(is_unresolved).map(|(&position, _)| position).collect_vec();
    results.retain(|&position, text| text != get_cell(&sheet.grid, position));
    if !results.is_empty() {
        let text = format!(
            "Computed {} that the workbook stores without a result",
            pluralize(results.len(), "formula")
        );
        context.add_assumption(create_assumption(text, "Use the stored values", "formulas", "stored"));
    }
    check_unresolved(sheet, &unresolved, &results, context)?;
    results.extend(unresolved.into_iter().map(|position| (position, String::new())));
    Ok(results)
}

/// Fails unless the sheet has a column of numbers, and a first column, without the `unresolved` formulas.
fn check_unresolved(
    sheet: &Sheet,
    unresolved: &[Position],
    results: &BTreeMap<Position, String>,
    context: &mut ReadContext,
) -> Result<(), ReadError> {
    let grid = &sheet.grid;
    // A row of totals is not part of the table.
    let is_in_table = |&&(row, _): &&Position| {
        row < grid.len() && !grid.get_row(row).iter_non_empty().next().is_some_and(is_total)
    };
    let in_table = unresolved.iter().filter(is_in_table).collect_vec();
    let Some((first_row, _)) = in_table.first() else { return Ok(()) };
    let affected_counts = in_table.iter().map(|(_, column)| *column).counts();
    // One formula, such as a subtotal or a date in a title, does not spoil its column.
    let is_affected = |column: usize| affected_counts.get(&column).is_some_and(|&count| count > 1);
    let holds_numbers = |column: usize| {
        let cells = (0..grid.len())
            .map(|row| results.get(&(row, column)).map_or(get_cell(grid, (row, column)), String::as_str));
        cells
            .filter(|cell| CellKind::classify(cell) == CellKind::Number && (column > 0 || !is_period(cell)))
            .count()
            * 3
            > grid.len()
    };
    let formulas = pluralize(in_table.len(), "formula");
    if is_affected(0) || !(0..grid.width).any(|column| !is_affected(column) && holds_numbers(column)) {
        return Err(ReadError::new(format!(
            "The sheet has {formulas} saved without a result, the first on line {}. \
             Open the workbook in Excel or LibreOffice, recalculate it and save it again.",
            first_row + 1
        )));
    }
    let text =
        format!("Treated {formulas} with no stored result as blank (starting on line {})", first_row + 1);
    context.add_assumption(create_assumption(text, "Use the stored values", "formulas", "stored"));
    Ok(())
}
