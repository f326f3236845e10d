//! Chooses the sheet that a workbook opens on, from the first rows of each.

use super::{Workbook, sheet::read_sheet};
use crate::{
    Decimal, Frequency, ReadError, ReadOptions,
    read::{
        ReadContext,
        assumptions::create_assumption,
        cell::CellKind,
        grid::{Grid, Row},
        read_columns, shape,
    },
    text::quote_text,
    time::timeline::Timeline,
};

const PREVIEW_ROWS: usize = 200;
/// Fewer dated rows, such as a change log, do not outrank another table.
const MIN_SERIES_ROWS: usize = 8;

/// From the least to the most preferred.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
enum SheetContent {
    Empty,
    Notes,
    TextTable,
    NumberTable,
    /// Numbers with dates that are evenly spaced or in order.
    Series,
}

/// The first of the sheets with the most preferred content. `hidden` sheets count only if no other has a table.
pub(super) fn choose_sheet(
    workbook: &mut Workbook,
    visible: &[String],
    hidden: &[String],
    context: &mut ReadContext,
) -> Result<String, ReadError> {
    if let ([only], []) = (visible, hidden) {
        return Ok(only.clone());
    }
    let (mut best, mut first_table) = (None::<(SheetContent, &String)>, None);
    for (index, name) in visible.iter().chain(hidden).enumerate() {
        let sufficient = if index < visible.len() { SheetContent::Series } else { SheetContent::TextTable };
        if best.is_some_and(|(content, _)| content >= sufficient) {
            break;
        }
        let content = classify_grid(read_sheet(workbook, name, PREVIEW_ROWS, context)?.grid);
        first_table = first_table.or((content >= SheetContent::TextTable).then_some(name));
        if best.is_none_or(|(best, _)| content > best) {
            best = Some((content, name));
        }
    }
    let (_, name) = best.ok_or_else(|| ReadError::new("The workbook is empty."))?;
    if let Some(first) = first_table.filter(|&first| first != name) {
        let text = format!("The data is on the sheet {}", quote_text(name));
        context.add_assumption(create_assumption(
            text,
            &format!("Use {}", quote_text(first)),
            "sheet",
            first,
        ));
    }
    Ok(name.clone())
}

fn classify_grid(grid: Grid) -> SheetContent {
    let is_sentence = |row: Row| {
        row.iter_non_empty().count() <= 1
            && row.iter_non_empty().all(|cell| CellKind::classify(cell) != CellKind::Number)
    };
    if grid.len() == 0 {
        return SheetContent::Empty;
    } else if (0..grid.len()).all(|row| is_sentence(grid.get_row(row))) {
        return SheetContent::Notes;
    }
    // The decimal mark does not affect the choice, so it must not raise a question.
    let options = ReadOptions { decimal: Some(Decimal::Point), ..ReadOptions::default() };
    let on_progress = &mut |_| {};
    let context = &mut ReadContext::new(&options, on_progress);
    let (table, time) =
        match read_columns(grid, context).and_then(|typed| shape::reshape_table(typed, context)) {
            Ok(result) => result,
            Err(error) if error.option.as_deref() == Some("date_order") => return SheetContent::Series,
            Err(_) => return SheetContent::Notes,
        };
    let timeline = time.and_then(|time| Timeline::new(&table, &time).ok());
    let is_series = timeline.is_some_and(|Timeline { rows, frequency, .. }| {
        let is_ordered = rows.is_sorted() || rows.iter().rev().is_sorted();
        rows.len() >= MIN_SERIES_ROWS
            && (frequency != Frequency::Irregular || is_ordered || rows.len() * 4 > PREVIEW_ROWS * 3)
    });
    let has_numbers = table.columns.iter().any(|column| column.as_numbers().is_some());
    match (has_numbers, is_series) {
        (false, _) => SheetContent::TextTable,
        (true, false) => SheetContent::NumberTable,
        (true, true) => SheetContent::Series,
    }
}
