//! A row for each year, and a column for each month or quarter.

use itertools::Itertools;

use super::{
    fiscal::{FiscalCalendar, YearLayout, find_first_part},
    side_columns::holds_independent_numbers,
};
use crate::{
    Frequency, ReadError, Shape,
    read::{
        ReadContext,
        cell::{
            CellKind,
            vocabulary::{parse_month, parse_part_of_year},
            year_label::YearLabel,
        },
        grid::Grid,
        layout::Body,
    },
    text::{format_list, quote_text},
};

/// Unpivots a year grid to one row per cell. Any other `body` is returned unchanged.
pub(crate) fn unpivot_year_grid<'a>(
    body: Body<'a>,
    context: &mut ReadContext,
) -> Result<Body<'a>, ReadError> {
    let found = matches!(context.options.shape, None | Some(Shape::Grid))
        .then(|| find_year_grid(&body, context.options.shape.is_some()))
        .flatten();
    let Some((year, granularity, parts)) = found else {
        return match context.options.shape {
            Some(Shape::Grid) => {
                Err(ReadError::new("A grid needs a column of years, and a column for each month or quarter."))
            }
            _ => Ok(body),
        };
    };
    let is_label = |&column: &usize| is_label_column(&body, column, &parts);
    let (labels, others): (Vec<_>, Vec<_>) =
        (0..body.names.len()).filter(|column| *column != year && !parts.contains(column)).partition(is_label);
    let (extras, others): (Vec<_>, Vec<_>) = others.into_iter().partition(|&column| {
        let rows = body.rows.iter().map(|&row| body.grid.get_row(row));
        holds_independent_numbers(
            &body.names[column],
            rows.map(|row| (row.get_cell(column), parts.iter().map(move |&part| row.get_cell(part)))),
        )
    });
    let others =
        others.iter().map(|&column| &body.names[column]).filter(|name| !name.is_empty()).collect_vec();
    if !others.is_empty() {
        context.add_note(format!(
            "Left out the columns beside the grid: {}.",
            format_list(others.into_iter().map(|name| quote_text(name)))
        ));
    }
    context.add_summary_part(if granularity == Frequency::Monthly {
        "a grid of years and months"
    } else {
        "a grid of years and quarters"
    });
    context.parsed.inferred_options.shape = Some(Shape::Grid);

    let in_file_order = (1..).zip(parts.iter().copied()).sorted_by_key(|&(_, column)| column);
    let years = (0..body.rows.len()).map(|row| YearLabel::parse(body.get_cell(row, year))).collect_vec();
    let Some(first_label) = years.iter().flatten().next() else { return Ok(body) };
    let layout = YearLayout {
        style: first_label.style,
        name: &body.names[year],
        granularity,
        first_part: find_first_part(in_file_order.map(|(part, _)| (0, part)), granularity),
        has_month_names: parse_month(&body.names[parts[0]]).is_some(),
    };
    let calendar = FiscalCalendar::infer(&layout, first_label.year, context);
    let in_time_order = (1..)
        .zip(parts)
        .sorted_by_key(|&(part, _)| calendar.get_period_start(first_label.year, part))
        .collect_vec();

    let mut grid = Grid::new();
    for (row, label) in years.iter().enumerate() {
        for &(part, column) in &in_time_order {
            match label.and_then(|label| calendar.get_period_start(label.year, part)) {
                Some(start) => grid.push_cell(&start.to_civil().strftime("%YM%m").to_string()),
                None => grid.push_cell(body.get_cell(row, year)),
            }
            labels
                .iter()
                .chain([&column])
                .chain(&extras)
                .for_each(|&column| grid.push_cell(body.get_cell(row, column)));
            grid.end_row(body.get_line_number(row, column))?;
        }
    }
    context.parsed.assumptions.extend(calendar.assumption);
    let get_names =
        |columns: &[usize]| columns.iter().map(|&column| body.names[column].clone()).collect_vec();
    Ok(Body::from_grid(
        grid,
        [vec!["date".to_owned()], get_names(&labels), vec!["value".to_owned()], get_names(&extras)].concat(),
    ))
}

/// Whether `column` holds text to the left of `parts`, which names a series.
fn is_label_column(body: &Body, column: usize, parts: &[usize]) -> bool {
    parts.iter().all(|&part| column < part) && CellKind::classify(body.get_cell(0, column)) == CellKind::Text
}

/// The column of years, the length of a part of the year, and the parts' columns in calendar order.
fn find_year_grid(body: &Body, is_requested: bool) -> Option<(usize, Frequency, Vec<usize>)> {
    let columns = |granularity, count: i64| {
        let names = |part: i64, name: &String| {
            parse_part_of_year(name) == Some((granularity, part)) || (count == 12 && name.parse() == Ok(part))
        };
        (1..=count)
            .map(|part| body.names.iter().positions(|name| names(part, name)).exactly_one().ok())
            .collect::<Option<Vec<_>>>()
    };
    // Columns Q1 to Q5 are survey questions, and columns 1 to 13 are not months.
    let has_column = |next: &str| body.names.iter().any(|name| name.eq_ignore_ascii_case(next));
    let months = columns(Frequency::Monthly, 12)
        .filter(|_| !has_column("13"))
        .map(|parts| (Frequency::Monthly, parts));
    // With no names, a year and twelve values are its months. Four values could as well be four series.
    let unnamed = || match body.names.len() {
        _ if body.names.iter().any(|name| !name.is_empty()) => None,
        13 => Some((Frequency::Monthly, (1..=12).collect())),
        14 if is_requested => Some((Frequency::Monthly, (1..=12).collect())),
        5 | 6 if is_requested => Some((Frequency::Quarterly, (1..=4).collect())),
        _ => None,
    };
    let (granularity, parts) = months
        .or_else(|| {
            columns(Frequency::Quarterly, 4)
                .filter(|_| !has_column("Q5"))
                .map(|parts| (Frequency::Quarterly, parts))
        })
        .or_else(unnamed)?;
    let is_year = |cell| YearLabel::parse(cell).is_some();
    let row_count = body.rows.len();
    let holds_years = |&column: &usize| {
        !parts.contains(&column)
            && (0..row_count).filter(|&row| is_year(body.get_cell(row, column))).count() * 10 >= row_count * 9
    };
    let year = (0..body.names.len()).find(holds_years)?;
    // Each year comes once, or once for each series that the labels name.
    let is_label = |&column: &usize| column == year || is_label_column(body, column, &parts);
    let keys = (0..body.names.len()).filter(is_label).collect_vec();
    let is_unique = (0..row_count)
        .map(|row| keys.iter().map(|&column| body.get_cell(row, column)).collect_vec())
        .all_unique();
    is_unique.then_some((year, granularity, parts))
}
