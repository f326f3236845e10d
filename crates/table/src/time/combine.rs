//! Turns the rows of each period into one, and fills gaps.

use itertools::Itertools;

use super::options::{Combine, Gaps};
use super::{calendar::Calendar, timestamp::Timestamp};
use crate::{Column, Values};

/// A row index that `take_rows` reads as an empty row.
pub(super) const EMPTY_ROW: usize = usize::MAX;

/// Splits `rows`, which the sorted `times` date, into the runs that share a period. Each has its period's number.
pub(super) fn group_by_period<'a>(
    rows: &'a [usize],
    times: &[Timestamp],
    calendar: &Calendar,
) -> Vec<(i64, &'a [usize])> {
    let (mut groups, mut start) = (Vec::new(), 0);
    while let Some(&first) = times.get(start) {
        let period = calendar.get_period(first);
        let is_inside = |time: &Timestamp| calendar.get_period(*time) == period;
        // An exponential search, as a group may have one row or a million.
        let mut bound = 1;
        while times.get(start + bound).is_some_and(is_inside) {
            bound *= 2;
        }
        let end = start + times[start..times.len().min(start + bound)].partition_point(is_inside);
        groups.push((period, &rows[start..end]));
        start = end;
    }
    groups
}

/// One value for each group of rows, from the cells that are present. Text and dates take the first value, or
/// else the last.
pub(super) fn combine_groups(column: &Column, groups: &[(i64, &[usize])], method: Combine) -> Column {
    let numbers = column.as_numbers().filter(|_| !matches!(method, Combine::First | Combine::Last));
    let Some(numbers) = numbers else {
        let pick = |(_, group): &(i64, &[usize])| {
            let mut present = group.iter().copied().filter(|&row| !column.is_missing(row));
            if method == Combine::First { present.next() } else { present.next_back() }.unwrap_or(EMPTY_ROW)
        };
        return column.take_rows(&groups.iter().map(pick).collect_vec());
    };
    let reduce = |(_, group): &(i64, &[usize])| {
        let present = group.iter().map(|&row| numbers[row]).filter(|number| !number.is_nan());
        match method {
            Combine::Sum => present.reduce(|sum, number| sum + number),
            Combine::Min => present.reduce(f64::min),
            Combine::Max => present.reduce(f64::max),
            _ => Some(present.clone().sum::<f64>() / present.count() as f64),
        }
        .unwrap_or(f64::NAN)
    };
    column.with_values(Values::Number(groups.iter().map(reduce).collect()))
}

pub(super) fn fill_missing(column: &mut Column, gaps: Gaps) {
    match (gaps, &mut column.values) {
        (Gaps::Zero, Values::Number(numbers) | Values::Boolean(numbers)) => {
            numbers.iter_mut().filter(|number| number.is_nan()).for_each(|number| *number = 0.0);
        }
        (Gaps::Previous, _) => {
            let mut latest = EMPTY_ROW;
            let source = |row| {
                if !column.is_missing(row) {
                    latest = row;
                }
                latest
            };
            let rows: Vec<usize> = (0..column.values.len()).map(source).collect();
            *column = column.take_rows(&rows);
        }
        _ => {}
    }
}
