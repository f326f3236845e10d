//! Finds the table among the titles, metadata and footnotes around it.

mod bounds;
mod header;
mod profile;
mod sections;

use itertools::Itertools;

use super::{
    ReadContext,
    cell::{CellKind, vocabulary::is_time_name},
    grid::{Grid, check_size},
    shape::wide,
};
use crate::{
    LongRows, ReadError, Shape,
    text::{format_list, pluralize, quote_text},
};
use header::Header;
pub(super) use header::deduplicate_names;
use profile::RowProfile;

/// The cells of the table proper, still as text.
pub(crate) struct Body<'a> {
    pub grid: Grid<'a>,
    pub rows: Vec<usize>,
    /// One for each column of the grid. An unnamed column's is empty.
    pub names: Vec<String>,
    pub fred_codes: Vec<Option<u8>>,
    /// The source line of each column, if the table was transposed.
    pub column_lines: Vec<usize>,
}

impl<'a> Body<'a> {
    /// Uses every row of `grid` as data.
    pub fn from_grid(grid: Grid<'a>, names: Vec<String>) -> Self {
        Self {
            rows: (0..grid.len()).collect(),
            grid,
            names,
            fred_codes: Vec::new(),
            column_lines: Vec::new(),
        }
    }

    #[inline]
    pub fn get_cell(&self, row: usize, column: usize) -> &str {
        self.grid.get_row(self.rows[row]).get_cell(column)
    }

    pub fn get_line_number(&self, row: usize, column: usize) -> usize {
        self.column_lines.get(column).copied().unwrap_or_else(|| self.grid.get_line_number(self.rows[row]))
    }
}

pub(super) fn find_body<'a>(grid: Grid<'a>, context: &mut ReadContext) -> Result<Body<'a>, ReadError> {
    let options = context.options;
    let mut rows = sections::choose_section(&grid, context)?;
    let header_index =
        options.header_line.filter(|&line| line > 0).map(|line| find_row_index(&grid, &rows, line));
    let periods = if options.header_line == Some(0) {
        None
    } else {
        wide::find_date_header(&grid, &rows, header_index, options.shape == Some(Shape::Across))
    };
    match (&periods, options.shape) {
        (Some(periods), Some(Shape::Across)) => return wide::transpose_table(&grid, &rows, periods, context),
        (Some(periods), None | Some(Shape::Grid)) if periods.has_series_rows(&grid, &rows) => {
            return wide::transpose_table(&grid, &rows, periods, context);
        }
        (None, Some(Shape::Across)) => {
            return Err(ReadError::new("No row has dates across the top. Choose another table layout."));
        }
        _ => {}
    }

    let header_index = header_index.or(periods.map(|periods| periods.index));
    let below =
        header_index.map_or(0, |index| (index + options.header_rows.unwrap_or(1).max(1)).min(rows.len()));
    let first = options.first_line.map(|line| find_row_index(&grid, &rows, line).max(below));
    let profile = RowProfile::infer(&grid, &rows[first.unwrap_or(below)..]);
    let mut start = first.unwrap_or_else(|| below + bounds::find_data_start(&grid, &rows[below..], &profile));
    let header = match header_index {
        Some(index) => Header::from_rows(&grid, &rows[index..below]),
        None if options.header_line == Some(0) => Header::default(),
        None => {
            if first.is_none() && header::is_header_mistaken_for_data(&grid, &rows, start, &profile) {
                start += 1;
            }
            Header::infer(&grid, &rows[..start], &profile, options.header_rows)
        }
    };
    // Leading data rows may contain no number, so extend the data upwards to the header.
    let is_data = |row: usize| {
        header.rows.last().is_some_and(|&last| row > last)
            && !profile.is_header_continuation(grid.get_row(row))
    };
    while first.is_none() && start > 0 && is_data(rows[start - 1]) {
        start -= 1;
    }
    let end = match options.last_line {
        Some(_) => rows.len(),
        None => start + bounds::find_data_end(&grid, &rows[start..], &profile),
    };
    let repeated = header.rows.first().map(|&row| grid.get_row(row));
    // In place, as there may be millions of rows.
    let footer = rows.split_off(end);
    let preamble = rows.drain(..start).collect_vec();
    let mut data = rows;
    let non_data_rows = data
        .extract_if(.., |row| bounds::is_non_data_row(grid.get_row(*row), repeated, &profile))
        .collect_vec();
    if data.is_empty() {
        return Err(ReadError::new("The file has no rows of data."));
    }

    let fred_codes = parse_fred_codes(&grid, &preamble, context);
    let above = preamble.into_iter().filter(|row| !header.rows.contains(row)).collect_vec();
    note_skipped_rows(&grid, &above, "above the data", context);
    note_skipped_rows(&grid, &non_data_rows, "among the data", context);
    note_skipped_rows(&grid, &footer, "below the data", context);
    let inferred = &mut context.parsed.inferred_options;
    inferred.header_line = Some(header.rows.first().map_or(0, |&row| grid.get_line_number(row)));
    inferred.header_rows = Some(header.rows.len());
    (inferred.first_line, inferred.last_line) =
        (Some(grid.get_line_number(data[0])), Some(grid.get_line_number(data[data.len() - 1])));

    let mut names = header.names;
    if names.is_empty() {
        context.add_summary_part("no header");
    } else if context.parsed.inferred_options.separator.is_some() && grid.width > names.len() {
        handle_long_rows(&grid, &mut data, &mut names, context)?;
    }
    let long = if grid.width > names.len() { &data[..] } else { &[] };
    let width = long.iter().map(|&row| grid.get_row(row).len()).fold(names.len(), usize::max);
    names.resize(width, String::new());
    if width == 1 {
        keep_empty_cells(&grid, &mut data);
    }
    check_size(data.len(), width, data.len().saturating_mul(width))?;
    Ok(Body { grid, rows: data, names, fred_codes, column_lines: Vec::new() })
}

/// Returns the index in `rows` of the first row at or after `line`.
fn find_row_index(grid: &Grid, rows: &[usize], line: usize) -> usize {
    rows.partition_point(|&row| grid.get_line_number(row) < line)
}

pub(super) fn note_skipped_rows(grid: &Grid, rows: &[usize], location: &str, context: &mut ReadContext) {
    let describe = |&row: &usize| {
        format!(
            "{} ({})",
            grid.get_line_number(row),
            quote_text(grid.get_row(row).iter_non_empty().next().unwrap_or(""))
        )
    };
    if !rows.is_empty() {
        let lines = format_list(rows.iter().map(describe));
        context.add_note(format!("Skipped {} {location}: line {lines}.", pluralize(rows.len(), "line")));
    }
}

/// The row of transformation codes that a FRED-MD or FRED-QD file has under its names.
fn parse_fred_codes(grid: &Grid, above: &[usize], context: &mut ReadContext) -> Vec<Option<u8>> {
    let labels = ["transform", "tcode", "transformation"];
    let is_codes = |label: &str| labels.contains(&label.trim_end_matches(':').to_lowercase().as_str());
    let Some(row) = above.iter().map(|&row| grid.get_row(row)).rfind(|row| row.cells().any(is_codes)) else {
        return Vec::new();
    };
    let code = |cell: &str| {
        cell.replace(',', ".")
            .parse::<f64>()
            .ok()
            .and_then(|code| (1..=7).find(|&known| f64::from(known) == code))
    };
    let codes = row.cells().map(code).collect_vec();
    if codes.iter().any(Option::is_some) {
        context.add_summary_part("with transformation codes");
    }
    codes
}

/// Applies the `long_rows` option. A row longer than the header has a separator inside a value, which misaligns its
/// cells.
fn handle_long_rows(
    grid: &Grid,
    data: &mut Vec<usize>,
    names: &mut Vec<String>,
    context: &mut ReadContext,
) -> Result<(), ReadError> {
    let width = names.len();
    let is_long = |&row: &usize| {
        (width..grid.get_row(row).len()).any(|column| !grid.get_row(row).get_cell(column).is_empty())
    };
    let long = data.iter().copied().filter(is_long).collect_vec();
    let Some(&first) = long.first() else { return Ok(()) };
    // R writes no name over its row names.
    let labels = data.iter().map(|&row| grid.get_row(row).get_cell(0));
    let has_row_names = || {
        data.iter().all(|&row| grid.get_row(row).len() == width + 1)
            && !is_time_name(&names[0])
            && labels.clone().all_unique()
            && labels
                .clone()
                .zip(1..)
                .all(|(label, row)| CellKind::classify(label) != CellKind::Number || label.parse() == Ok(row))
    };
    match context.options.long_rows {
        Some(LongRows::Keep) => {}
        Some(LongRows::Skip) if long.len() < data.len() => {
            data.retain(|row| !is_long(row));
            note_skipped_rows(grid, &long, "with too many cells", context);
        }
        Some(LongRows::Skip) => return Err(ReadError::new("Every row has more cells than the header.")),
        None if has_row_names() => names.insert(0, String::new()),
        None => {
            let message = format!(
                "Line {} has {}, but the header has {width}. A value that contains the separator must be in quotes.",
                grid.get_line_number(first),
                pluralize(grid.get_row(first).len(), "cell"),
            );
            return Err(ReadError::with_choices(message, "long_rows", &["skip", "keep"]));
        }
    }
    Ok(())
}

/// In a single column an empty line is a missing value, unless the whole file is double-spaced.
fn keep_empty_cells(grid: &Grid, data: &mut Vec<usize>) {
    let span = data[0]..=data[data.len() - 1];
    let blanks = span.filter(|&row| grid.get_row(row).is_blank()).collect_vec();
    if blanks.len() + 1 < data.len() {
        data.extend(blanks);
        data.sort_unstable();
    }
}
