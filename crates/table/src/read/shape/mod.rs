//! Brings other shapes of table to one period in each row and one series in each column.

mod fiscal;
mod long;
mod parts;
mod side_columns;
mod stacked;
pub(crate) mod wide;
pub(crate) mod year_grid;

use itertools::Itertools;

use super::{ReadContext, cell::vocabulary::is_time_name, extract_dates, typing::TypedColumn};
use crate::{Frequency, ReadError, Shape, Table, Timestamp};

/// Reshapes the `typed` columns into the final table, and returns it with the name of its time column.
pub(super) fn reshape_table(
    typed: Vec<TypedColumn>,
    context: &mut ReadContext,
) -> Result<(Table, Option<String>), ReadError> {
    let time = find_time_column(&typed);
    let selected_rows =
        time.map(|time| stacked::select_frequency_rows(&typed[time], time, context)).transpose()?.flatten();
    let has_days = time.is_some_and(|time| typed[time].granularities.contains(&Frequency::Daily));
    let has_only_years = time.is_none_or(|time| {
        typed[time].granularities.iter().all(|&granularity| granularity >= Frequency::Yearly)
    });
    let year_styles = typed.iter().map(|typed| typed.year_style).collect_vec();
    let mut table = Table { columns: typed.into_iter().map(|typed| typed.column).collect() };
    if let Some(rows) = selected_rows {
        table = table.take_rows(&rows);
    }
    let time = time.map(|time| table.columns[time].name.clone());
    if context.options.shape == Some(Shape::Plain) {
        return Ok((table, time));
    }

    let time = time.or_else(|| fiscal::convert_fiscal_column(&mut table, context));
    let with_clock =
        time.as_ref().filter(|_| has_days).and_then(|time| parts::join_time_of_day(&mut table, time));
    // The timestamps of a log may repeat.
    let may_repeat = with_clock.is_some();
    let joined = with_clock.or_else(|| match &time {
        Some(time) if has_days => parts::join_hour(&table, time),
        _ if has_only_years => parts::join_calendar(&table, &year_styles, context),
        _ => None,
    });
    if let Some(joined) = joined {
        let pivoted = long::pivot_to_wide(&joined.table, &joined.time, context)?;
        if may_repeat || pivoted.is_some() || joined.has_distinct_dates() {
            context.parsed.notes.extend(joined.notes);
            context.parsed.assumptions.extend(joined.assumption);
            return Ok((pivoted.unwrap_or(joined.table), Some(joined.time)));
        }
    }
    // Repeated years stay numbers, unless they are the time column of several series.
    let years =
        table.columns.iter().find(|column| is_time_name(&column.name) && extract_dates(column).is_some());
    for name in time.iter().chain(years.map(|column| &column.name)).dedup() {
        if let Some(pivoted) = long::pivot_to_wide(&table, name, context)? {
            return Ok((pivoted, Some(name.clone())));
        }
    }
    if context.options.shape == Some(Shape::Long) {
        return Err(ReadError::new(
            "Long format needs repeated dates, and a column that identifies the series of each row.",
        ));
    }
    Ok((table, time))
}

/// Returns the index of the first column of full dates, or else of periods. A nearly constant column, such as a
/// release date, is skipped.
pub(super) fn find_time_column(typed: &[TypedColumn]) -> Option<usize> {
    let dated = typed
        .iter()
        .enumerate()
        .filter_map(|(index, typed)| Some((index, typed.column.as_dates()?)))
        .collect_vec();
    if let [(index, dates)] = dated[..] {
        return (!dates.iter().flatten().all_equal() || is_time_name(&typed[index].column.name))
            .then_some(index);
    }
    let dated = dated.into_iter().map(|(index, dates)| (index, count_distinct_dates(dates))).collect_vec();
    let max_distinct = dated.iter().map(|&(_, distinct)| distinct).max()?;
    let varies = |&(index, distinct): &(usize, usize)| {
        distinct * 2 >= max_distinct && (distinct > 1 || is_time_name(&typed[index].column.name))
    };
    let varied = dated.into_iter().filter(varies).map(|(index, _)| index);
    varied.min_by_key(|&index| !typed[index].granularities.contains(&Frequency::Daily))
}

fn count_distinct_dates(dates: &[Option<Timestamp>]) -> usize {
    let runs = dates.iter().flatten().copied().dedup();
    if runs.clone().is_sorted() { runs.count() } else { runs.sorted_unstable().dedup().count() }
}
