//! Splits a file into vertically stacked tables, and chooses one.

use std::cmp::Reverse;

use itertools::Itertools;

use crate::{
    Frequency, ReadError,
    read::{
        ReadContext,
        cell::{CellKind, date::WrittenDate},
        grid::{Grid, Row},
    },
    text::pluralize,
};

/// The rows, none of them blank, of the chosen table with its titles and footnotes.
pub(super) fn choose_section(grid: &Grid, context: &mut ReadContext) -> Result<Vec<usize>, ReadError> {
    let options = context.options;
    let is_in_range = |&row: &usize| options.last_line.is_none_or(|last| grid.get_line_number(row) <= last);
    let mut rows = Vec::with_capacity(grid.len());
    rows.extend((0..grid.len()).filter(is_in_range).filter(|&row| !grid.get_row(row).is_blank()));
    let Some(&last) = rows.last() else { return Err(ReadError::new("The file is empty.")) };
    let anchor = options.first_line.max(options.header_line).filter(|&line| line > 0);
    if let Some(line) = anchor.filter(|&line| line > grid.get_line_number(last)) {
        return Err(ReadError::new(format!("There is nothing to read from line {line} onwards.")));
    }
    let sections = split_sections(grid, &rows);
    if let Some(line) = anchor {
        let reaches = |section: &&[usize]| grid.get_line_number(section[section.len() - 1]) >= line;
        let is_bounded =
            options.last_line.is_some() || (options.first_line.is_some() && options.header_line.is_some());
        let section = sections.into_iter().find(reaches).filter(|_| !is_bounded);
        return Ok(section.unwrap_or(&rows).to_vec());
    }

    // Skip the count for a single section, which is not compared and may be long.
    let size = |section: &[usize]| match sections.len() {
        1 => 0,
        _ => section.iter().map(|&row| grid.get_row(row).len()).sum::<usize>(),
    };
    let largest = sections.iter().map(|section| size(section)).max().unwrap_or(0);
    let is_table = |section: &&[usize]| section.len() > 3 || size(section) == largest;
    let tables = sections.iter().copied().filter(is_table).collect_vec();
    let chosen = match options.table {
        Some(number) if (1..=tables.len()).contains(&number) => number - 1,
        Some(number) => {
            let message =
                format!("There is no table {number}: the file has {}.", pluralize(tables.len(), "table"));
            return Err(ReadError::with_choices(message, "table", &(1..=tables.len()).collect_vec()));
        }
        // The finest frequency, then a table of fair size, then the first.
        None => {
            let rank = |table: &&[usize]| {
                (
                    size(table) * 10 < largest,
                    infer_granularity(grid, table),
                    Reverse(size(table) * 2 >= largest),
                )
            };
            tables.iter().position_min_by_key(rank).unwrap_or(0)
        }
    };
    context.parsed.table_count = tables.len();
    context.parsed.inferred_options.table = Some(chosen + 1);
    let table = tables[chosen];
    if tables.len() > 1 {
        context.add_summary_part(format!("table {} of {}", chosen + 1, tables.len()));
    }
    if sections.len() > 1 {
        let (first, last) = (grid.get_line_number(table[0]), grid.get_line_number(table[table.len() - 1]));
        context.add_note(format!(
            "Read the table on lines {first} to {last}; the other lines belong to other tables."
        ));
    }
    Ok(if table.len() == rows.len() { rows } else { table.to_vec() })
}

fn has_value(row: Row) -> bool {
    row.cells().any(|cell| CellKind::classify(cell).is_value())
}

/// A new table starts after a blank line, with a text row above its first values.
fn split_sections<'a>(grid: &Grid, rows: &'a [usize]) -> Vec<&'a [usize]> {
    let mut starts = vec![0];
    let mut has_data = false;
    for (index, &row) in rows.iter().enumerate() {
        if has_data && rows[index - 1] + 1 < row && is_table_start(grid, &rows[index..]) {
            starts.push(index);
            has_data = false;
        }
        has_data = has_data || has_value(grid.get_row(row));
    }
    starts.push(rows.len());
    starts.windows(2).map(|pair| &rows[pair[0]..pair[1]]).collect()
}

fn is_table_start(grid: &Grid, rows: &[usize]) -> bool {
    let Some(data) = rows.iter().take(12).position(|&row| has_value(grid.get_row(row))) else { return false };
    let Some(above) = data.checked_sub(1).map(|above| grid.get_row(rows[above])) else { return false };
    let values =
        grid.get_row(rows[data]).cells().positions(|cell| CellKind::classify(cell).is_value()).collect_vec();
    let named =
        values.iter().filter(|&&column| CellKind::classify(above.get_cell(column)) == CellKind::Text).count();
    let is_wide = above.iter_non_empty().count() >= 2
        || values.iter().any(|&column| column > 0 && !above.get_cell(column).is_empty());
    is_wide && named * 2 >= values.len()
}

fn infer_granularity(grid: &Grid, table: &[usize]) -> Frequency {
    let middle = grid.get_row(table[table.len() / 2]).iter_non_empty().next();
    middle.and_then(WrittenDate::parse).map_or(Frequency::Irregular, |date| date.granularity)
}
