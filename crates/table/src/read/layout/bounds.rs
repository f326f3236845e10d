//! Where the data starts and ends, and what interrupts it.

use itertools::Itertools;

use super::profile::{CellCounts, RowProfile};
use crate::read::{
    cell::vocabulary::is_total,
    grid::{Grid, Row},
};

/// Returns the index in `rows` of the first data row.
pub(super) fn find_data_start(grid: &Grid, rows: &[usize], profile: &RowProfile) -> usize {
    // A title or metadata line may hold a number or a date. It is detected by a header row with more cells below
    // it.
    let is_title = |index: usize| {
        let row = grid.get_row(rows[index]);
        let is_header = |below: Row| {
            let CellCounts { matches: good, mismatches: bad, .. } = profile.count_cells(below);
            let is_fuller = below.iter_non_empty().count() > row.iter_non_empty().count()
                || profile.count_cells(row).mismatches > 0;
            good == 0 && bad * 2 > profile.count_value_columns() && is_fuller
        };
        is_comment(row) || rows[index + 1..].iter().take(12).any(|&below| is_header(grid.get_row(below)))
    };
    let fits = |&index: &usize| profile.is_data_row(grid.get_row(rows[index])) && !is_title(index);
    (find_metadata_end(grid, rows, profile)..rows.len().min(2000)).find(fits).unwrap_or(0)
}

/// Returns the index in `rows` at which leading key-value metadata ends. Above two undated columns, a line such as
/// `Station,123` looks like data; the header is then the only text row near the top, with more rows below it than
/// above.
fn find_metadata_end(grid: &Grid, rows: &[usize], profile: &RowProfile) -> usize {
    if profile.time_column.is_some() || profile.iter_used_columns().count() != 2 {
        return 0;
    }
    let is_text_row = |&row: &usize| {
        let CellCounts { matches: good, mismatches: bad, .. } = profile.count_cells(grid.get_row(row));
        good == 0 && bad > 0 && grid.get_row(row).iter_non_empty().count() == 2
    };
    match rows.iter().take(200).positions(is_text_row).exactly_one() {
        Ok(header_index) if header_index <= 12 && 2 * header_index < rows.len() - 1 => header_index,
        _ => 0,
    }
}

/// A line that starts with a hash and a space, or a Markdown fence. A lone hash names a column.
pub(super) fn is_comment(row: Row) -> bool {
    ["# ", "##", "```"].iter().any(|opening| row.get_cell(0).starts_with(opening))
}

/// Returns the index in `rows` after the last data row.
pub(super) fn find_data_end(grid: &Grid, rows: &[usize], profile: &RowProfile) -> usize {
    let is_total_row = |index: usize| {
        let row = grid.get_row(rows[index]);
        let Some(column) = row.cells().position(|cell| !cell.is_empty()) else { return false };
        // "Total" may be an ordinary category, in which case it occurs more than once.
        let label = row.get_cell(column);
        is_total(label)
            && profile.count_value_columns() > 0
            && (profile.has_text_in_time_column(row)
                || rows[..index].iter().all(|&above| grid.get_row(above).get_cell(column) != label))
    };
    let may_be_footer = |&index: &usize| {
        let row = grid.get_row(rows[index]);
        !profile.is_data_row(row) || is_comment(row) || is_total_row(index)
    };
    let tail = rows.len() - (1..rows.len()).rev().take_while(may_be_footer).count();
    let starts_footer = |&index: &usize| {
        let row = grid.get_row(rows[index]);
        let CellCounts { matches: good, mismatches: bad, labels } = profile.count_cells(row);
        let first = row.iter_non_empty().next().unwrap_or("");
        let is_alone = row.iter_non_empty().count() == 1;
        let is_footnote = first.ends_with(':')
            || first.starts_with(['*', '©'])
            || (is_alone
                && (first.contains(':')
                    || first.split(' ').count() > 3
                    || row.len() < profile.iter_used_columns().count()));
        grid.is_after_blank(rows[index])
            || is_total_row(index)
            || is_comment(row)
            || (profile.time_column.is_some() && bad > 0 && labels == 0)
            || (good == 0 && is_footnote)
    };
    (tail..rows.len()).find(starts_footer).unwrap_or(rows.len())
}

/// Whether a row among the data is the header again, a heading, a comment or a subtotal.
pub(super) fn is_non_data_row(row: Row, header: Option<Row>, profile: &RowProfile) -> bool {
    let is_heading = || {
        let CellCounts { matches: good, labels, .. } = profile.count_cells(row);
        (good == 0 && labels == 0) || profile.time_column.is_some_and(|key| is_total(row.get_cell(key)))
    };
    header.is_some_and(|header| {
        row.len() > 1 && row.get_cell(0) == header.get_cell(0) && row.cells().eq(header.cells())
    }) || (profile.has_text_in_time_column(row)
        && row.len().max(profile.iter_used_columns().count()) > 1
        && is_heading())
        || (row.len() == 1
            && (is_comment(row) || (profile.iter_used_columns().count() > 2 && !profile.is_data_row(row))))
}
