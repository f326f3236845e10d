//! Wide form: dates in the header, and one series in each row.

use itertools::Itertools;

use super::side_columns::holds_independent_numbers;
use crate::{
    DateOrder, Frequency, ReadError, Shape, Timestamp,
    read::{
        ReadContext,
        cell::{
            CellKind,
            date::WrittenDate,
            is_period,
            vocabulary::{parse_month, parse_part_of_year},
        },
        grid::{Grid, Row, check_size},
        layout::{Body, note_skipped_rows},
        typing::numeric_dates,
    },
    text::{format_list, quote_text},
};

/// A header row of dates.
pub(crate) struct DateHeader {
    /// The index of the header in `rows`.
    pub index: usize,
    /// Each date's column and text.
    dates: Vec<(usize, String)>,
}

pub(crate) fn find_date_header(
    grid: &Grid,
    rows: &[usize],
    header_index: Option<usize>,
    is_requested: bool,
) -> Option<DateHeader> {
    let mut is_below_names = false;
    for index in header_index.map_or(0..rows.len().min(100), |start| start..start + 1) {
        let (row, next) = (grid.get_row(*rows.get(index)?), grid.get_row(*rows.get(index + 1)?));
        if let Some(dates) = parse_two_row_header(row, next) {
            return Some(DateHeader { index: index + 1, dates });
        }
        if let Some(dates) = parse_serial_header(row, is_requested) {
            return Some(DateHeader { index, dates });
        }
        let dates = row
            .cells()
            .enumerate()
            .filter_map(|(column, cell)| Some((column, extract_period(cell)?.to_owned())))
            .collect_vec();
        let values = row.cells().filter(|cell| CellKind::classify(cell).is_value()).count();
        if is_header(&dates, row, next, is_below_names) {
            return Some(DateHeader { index, dates });
        }
        // The data has begun.
        if values >= 3 {
            return None;
        }
        is_below_names = values == 0 && row.iter_non_empty().count() >= next.iter_non_empty().count();
    }
    None
}

/// Returns `cell` if it is a period, without the letter that programs prefix to a name that starts with a digit.
fn extract_period(cell: &str) -> Option<&str> {
    [cell, cell.strip_prefix(['X', 'x', 'Y', 'F']).unwrap_or("")].into_iter().find(|cell| is_period(cell))
}

fn is_header(dates: &[(usize, String)], row: Row, next: Row, is_below_names: bool) -> bool {
    // Two dates could be metadata, unless they stand over numbers with no names above.
    let is_over_numbers = || {
        dates.iter().all(|(column, _)| {
            CellKind::classify(next.get_cell(*column)) == CellKind::Number
                && !is_period(next.get_cell(*column))
        })
    };
    let is_pair = || {
        dates.len() == 2
            && dates[0].0 > 0
            && !is_below_names
            && CellKind::classify(next.get_cell(0)) == CellKind::Text
            && is_over_numbers()
    };
    let Some(&(first, _)) = dates.first().filter(|_| dates.len() >= 3 || is_pair()) else { return false };
    let others = row.cells().skip(first).filter(|cell| !cell.is_empty()).count() - dates.len();
    if others * 3 > dates.len() || !dates.iter().map(|(_, date)| date).all_unique() {
        return false;
    }
    let dated_below = dates
        .iter()
        .filter(|(column, _)| CellKind::classify(next.get_cell(*column)) == CellKind::Date)
        .count();
    // Numbers that could be years are years if they are in order, and under a row of names also evenly spaced.
    let Ok(numbers) = dates.iter().map(|(_, date)| date.parse::<i64>()).collect::<Result<Vec<_>, _>>() else {
        return dated_below == 0;
    };
    let mut steps = numbers.windows(2).map(|pair| pair[1] - pair[0]);
    let is_ordered = steps.clone().map(i64::signum).all_equal();
    let years_below = dates.iter().all(|(column, _)| is_period(next.get_cell(*column)));
    if is_below_names {
        steps.all(|step| step.abs() == 1) && !years_below
    } else {
        is_ordered && (!years_below || steps.all_equal())
    }
}

/// Parses `row` as spreadsheet date serials, which must be ascending. Unless `is_requested`, they must also be
/// month starts or month ends, which other numbers rarely are.
fn parse_serial_header(row: Row, is_requested: bool) -> Option<Vec<(usize, String)>> {
    let cells = row.cells().enumerate().filter(|(_, cell)| !cell.is_empty());
    let serial = |(column, cell): (usize, &str)| {
        Some((column, f64::from(cell.parse::<u32>().ok().filter(|&number| number > 2200)?)))
    };
    let numbers: Option<Vec<_>> =
        cells.skip_while(|(_, cell)| CellKind::classify(cell) == CellKind::Text).map(serial).collect();
    let (columns, numbers): (Vec<usize>, Vec<f64>) = numbers?.into_iter().unzip();
    let (dates, ..) = numeric_dates::convert_numbers(&numbers, true).filter(|_| numbers.len() >= 3)?;
    let is_header = dates.is_sorted_by(|one, other| one < other)
        && (is_requested || numeric_dates::are_month_boundaries(&dates));
    is_header.then(|| columns.into_iter().zip(dates.iter().map(Timestamp::to_string)).collect())
}

/// A row of years over a row of quarters or months. A year covers the blanks to its right.
fn parse_two_row_header(years: Row, parts: Row) -> Option<Vec<(usize, String)>> {
    let is_year =
        |cell: &str| WrittenDate::parse(cell).is_some_and(|date| date.granularity == Frequency::Yearly);
    let mut year = None;
    let mut dates = Vec::new();
    for (column, part) in parts.cells().enumerate() {
        year = Some(years.get_cell(column)).filter(|cell| is_year(cell)).or(year);
        if let Some(year) = year.filter(|_| parse_part_of_year(part).is_some()) {
            dates.push((column, format!("{year} {part}")));
        }
    }
    let timestamps = dates
        .iter()
        .filter_map(|(_, date)| WrittenDate::parse(date)?.to_timestamp(DateOrder::DayFirst, 2099));
    // One year over twelve months is the title of a grid.
    let is_title = years.iter_non_empty().count() == 1 && dates.len() <= 12;
    (dates.len() >= 4 && !is_title && timestamps.unique().count() == dates.len()).then_some(dates)
}

impl DateHeader {
    /// Whether each row below is a series. The header's dates are only column names if there are just two, or if
    /// the rows are dated too.
    pub fn has_series_rows(&self, grid: &Grid, rows: &[usize]) -> bool {
        let is_dated = |&row: &usize| CellKind::classify(grid.get_row(row).get_cell(0)) == CellKind::Date;
        let is_over_months =
            rows.get(self.index + 1).is_some_and(|&row| parse_month(grid.get_row(row).get_cell(0)).is_some());
        (self.dates.len() > 2 || (is_over_months && rows.len() > self.index + 12))
            && (self.dates[0].0 == 0 || !rows.get(self.index + 1).is_some_and(is_dated))
    }
}

/// Transposes the table, so that each date becomes a row.
pub(crate) fn transpose_table(
    grid: &Grid,
    rows: &[usize],
    date_header: &DateHeader,
    context: &mut ReadContext,
) -> Result<Body<'static>, ReadError> {
    let DateHeader { index: at, dates } = date_header;
    let (header, labels) = (grid.get_row(rows[*at]), dates[0].0);
    let has_data = |row: Row| {
        dates.iter().any(|(column, _)| {
            !matches!(CellKind::classify(row.get_cell(*column)), CellKind::Blank | CellKind::Text)
        })
    };
    let labelled = |row: Row| row.cells().take(labels).filter(|cell| !cell.is_empty()).count();
    let below = &rows[at + 1..];
    let usual = below.iter().map(|&row| grid.get_row(row)).find(|&row| has_data(row)).map_or(0, labelled);
    let is_series = |&row: &usize| {
        let (line, row) = (grid.get_line_number(row), grid.get_row(row));
        let is_in_range =
            context.options.first_line.is_none_or(|first| line >= first) && !row.cells().eq(header.cells());
        is_in_range && (has_data(row) || (usual > 1 && labelled(row) == usual))
    };
    let (series, skipped): (Vec<usize>, Vec<usize>) = below.iter().copied().partition(is_series);
    if series.is_empty() {
        return Err(ReadError::new("The file has no rows of data."));
    }
    note_skipped_rows(grid, &rows[..*at], "above the data", context);
    note_skipped_rows(grid, &skipped, "with no values", context);
    let name_columns = select_name_columns(grid, &series, header, labels, context)?;
    let measures = find_measures(dates, header, grid.get_row(below[0]));
    let is_period_column = |column: usize| {
        (0..measures.len()).any(|shift| dates.binary_search_by_key(&column, |date| date.0 + shift).is_ok())
    };
    // A number that describes a whole series, such as its budget, becomes a constant column.
    let is_attribute = |&column: &usize| {
        let rows = series.iter().map(|&row| grid.get_row(row));
        let rows = rows.map(|row| (row.get_cell(column), dates.iter().map(move |date| row.get_cell(date.0))));
        !header.get_cell(column).is_empty() && holds_independent_numbers(header.get_cell(column), rows)
    };
    let (attributes, undated): (Vec<usize>, Vec<usize>) = (0..header.len())
        .filter(|&column| !is_period_column(column) && !name_columns.contains(&column))
        .partition(is_attribute);
    let width = series.len() * (measures.len() + attributes.len());
    check_size(dates.len(), width, dates.len().saturating_mul(width))?;
    let undated = undated
        .into_iter()
        .filter(|&column| column >= labels)
        .map(|column| header.get_cell(column))
        .filter(|name| !name.is_empty())
        .collect_vec();
    if !undated.is_empty() {
        context.add_note(format!(
            "Left out the columns that are not dates: {}.",
            format_list(undated.into_iter().map(quote_text))
        ));
    }
    context.add_summary_part("dates across the top");
    context.parsed.inferred_options.shape = Some(Shape::Across);
    context.parsed.inferred_options.header_line = Some(grid.get_line_number(rows[*at]));

    let name = |&row: &usize| match name_columns
        .iter()
        .flat_map(|&column| grid.get_row(row).get_cell(column).split_whitespace())
        .join(" ")
    {
        name if name.is_empty() => "value".to_owned(),
        name => name,
    };
    let mut transposed = Grid::new();
    for (column, date) in dates {
        transposed.push_cell(date);
        for source in (*column..column + measures.len()).chain(attributes.iter().copied()) {
            series.iter().for_each(|&row| transposed.push_cell(grid.get_row(row).get_cell(source)));
        }
        transposed.end_row(grid.get_line_number(rows[*at]))?;
    }
    let suffixes = measures.into_iter().chain(attributes.iter().map(|&column| header.get_cell(column)));
    let names = suffixes
        .cartesian_product(&series)
        .map(|(suffix, row)| format!("{} {suffix}", name(row)).trim_end().to_owned());
    let mut body = Body::from_grid(transposed, ["date".to_owned()].into_iter().chain(names).collect());
    body.column_lines = [rows[*at]]
        .iter()
        .chain(series.iter().cycle().take(width))
        .map(|&row| grid.get_line_number(row))
        .collect();
    Ok(body)
}

/// The names in `below` where each date is merged over several columns, such as "Actual" and "Budget".
/// Otherwise one empty name.
fn find_measures<'a>(dates: &[(usize, String)], header: Row, below: Row<'a>) -> Vec<&'a str> {
    let stride = dates.windows(2).map(|pair| pair[1].0 - pair[0].0).all_equal_value().unwrap_or(1);
    let columns = dates[0].0..dates[0].0 + stride;
    let is_merged = stride > 1 && columns.clone().skip(1).all(|column| header.get_cell(column).is_empty());
    let names = columns.map(|column| below.get_cell(column)).collect_vec();
    if is_merged && names.iter().all(|name| CellKind::classify(name) == CellKind::Text) {
        names
    } else {
        vec![""]
    }
}

/// Returns the first label column that is unique per series, or else as many as identify the series. Numeric
/// columns, such as line numbers, are used only if there is no text column.
fn select_name_columns(
    grid: &Grid,
    series: &[usize],
    header: Row,
    labels: usize,
    context: &mut ReadContext,
) -> Result<Vec<usize>, ReadError> {
    if !context.options.series.is_empty() {
        let find = |name: &String| {
            (0..labels)
                .find(|&column| header.get_cell(column) == name)
                .ok_or_else(|| ReadError::from_unknown_column(name))
        };
        return context.options.series.iter().map(find).collect();
    }
    let cells = |column: usize| series.iter().map(move |&row| grid.get_row(row).get_cell(column));
    let text_columns = (0..labels)
        .filter(|&column| cells(column).any(|cell| CellKind::classify(cell) == CellKind::Text))
        .collect_vec();
    let columns = if text_columns.is_empty() { (0..labels).collect() } else { text_columns };
    let name_columns = match columns.iter().find(|&&column| cells(column).all_unique()) {
        Some(&column) => vec![column],
        None if columns.len() == 1 => columns,
        None => {
            // Greedily add each column that increases the number of distinct names.
            let count_distinct = |columns: &[usize]| {
                series
                    .iter()
                    .map(|&row| {
                        columns.iter().map(|&column| grid.get_row(row).get_cell(column)).collect_vec()
                    })
                    .unique()
                    .count()
            };
            columns.into_iter().take(12).fold(Vec::new(), |selected, column| {
                let extended = [selected.as_slice(), &[column]].concat();
                if count_distinct(&extended) > count_distinct(&selected) { extended } else { selected }
            })
        }
    };
    context.parsed.inferred_options.series =
        name_columns.iter().map(|&column| header.get_cell(column).to_owned()).collect();
    Ok(name_columns)
}
