//! The attributes of OpenDocument cells that calamine discards.

use calamine::{Dimensions, Reader};
use foldhash::HashSet;

use super::{Position, Workbook, get_attribute};
use crate::{MAX_COLUMNS, MAX_ROWS};

/// The percentage cells and the merged regions of the sheet `name`.
pub(super) fn read_cell_attributes(workbook: &Workbook, name: &str) -> (HashSet<Position>, Vec<Dimensions>) {
    let sheet_number =
        workbook.sheets.sheet_names().iter().position(|other| other == name).map_or(0, |index| index + 1);
    let (mut percent_cells, mut merges) = (HashSet::default(), Vec::new());
    let (mut table_count, mut rows, mut column) = (0, 0..0_usize, 0_usize);
    workbook.visit_elements("content.xml", |element| {
        let get_count = |key: &str| {
            get_attribute(element, key)
                .and_then(|text| text.parse().ok())
                .unwrap_or(1_usize)
                .clamp(1, MAX_ROWS)
        };
        match element.name().as_ref() {
            "table:table" => table_count += 1,
            _ if table_count != sheet_number || rows.end > MAX_ROWS => {}
            "table:table-row" => {
                (rows, column) = (rows.end..rows.end + get_count("table:number-rows-repeated"), 0)
            }
            "table:table-cell" | "table:covered-table-cell" if column < MAX_COLUMNS => {
                let columns = column..(column + get_count("table:number-columns-repeated")).min(MAX_COLUMNS);
                if get_attribute(element, "office:value-type").as_deref() == Some("percentage") {
                    let positions = itertools::iproduct!(rows.clone(), columns.clone());
                    percent_cells.extend(positions.take(MAX_ROWS - percent_cells.len()));
                }
                let last_row = rows.start + get_count("table:number-rows-spanned") - 1;
                if last_row > rows.start {
                    let [start, end] = [rows.start, last_row].map(|row| (row as u32, column as u32));
                    merges.push(Dimensions { start, end });
                }
                column = columns.end;
            }
            _ => {}
        }
    });
    (percent_cells, merges)
}
