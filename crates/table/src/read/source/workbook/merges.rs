//! Repeats a date or a label that is merged over several rows. `layout::header` joins merged names.

use std::collections::BTreeMap;

use calamine::Sheets;

use super::{
    Position, Workbook,
    sheet::{Sheet, get_cell},
};
use crate::{
    MergedCells, ReadError,
    read::{
        ReadContext,
        assumptions::create_assumption,
        cell::{CellKind, is_period},
        source::create_corruption_error,
    },
};

/// The text for each cell that a merged date or label covers in a row of data.
pub(super) fn fill_merged_cells(
    sheet: &Sheet,
    workbook: &mut Workbook,
    name: &str,
    context: &mut ReadContext,
) -> Result<BTreeMap<Position, String>, ReadError> {
    let (grid, mut filled) = (&sheet.grid, BTreeMap::new());
    // Finding the merges of an xlsx sheet takes another pass over its XML.
    let has_blank_below_text = (1..grid.len()).any(|row| {
        !grid.get_row(row).is_blank()
            && grid
                .get_row(row - 1)
                .cells()
                .zip(0..)
                .any(|(above, column)| !above.is_empty() && grid.get_row(row).get_cell(column).is_empty())
    });
    if !has_blank_below_text || context.options.merged_cells == Some(MergedCells::FirstRow) {
        return Ok(filled);
    }
    let merges = match &mut workbook.sheets {
        Sheets::Xlsx(xlsx) => xlsx.merge_cells_by_sheet_name(name).map_err(create_corruption_error)?,
        Sheets::Xls(xls) => xls.merge_cells_by_sheet_name(name).map_err(create_corruption_error)?,
        _ => sheet.merges.clone(),
    };
    let is_data = |&row: &usize| grid.get_row(row).cells().any(|cell| CellKind::classify(cell).is_value());
    for merge in merges {
        let (top, column) = (merge.start.0 as usize, merge.start.1 as usize);
        let text = get_cell(grid, (top, column));
        // Repeating an amount would count it twice in a sum.
        let is_amount = CellKind::classify(text) == CellKind::Number && column > 0 && !is_period(text);
        if !text.is_empty() && !is_amount && is_data(&top) {
            let rows = (top + 1..grid.len().min(merge.end.0 as usize + 1))
                .filter(|&row| !grid.get_row(row).is_blank());
            filled.extend(rows.map(|row| ((row, column), text.to_owned())));
        }
    }
    if !filled.is_empty() {
        let text = "A merged date or label applies to every row that it spans";
        context.add_assumption(create_assumption(
            text,
            "Apply it to the first row only",
            "merged_cells",
            "first_row",
        ));
    }
    Ok(filled)
}
