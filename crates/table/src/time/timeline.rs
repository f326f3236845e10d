//! The order and frequency of a table's rows.

use itertools::Itertools;

use super::{compute_fraction, find_mode};
use crate::{Column, Frequency, ReadError, Table, Timestamp, read::extract_dates, text::quote_text};

/// The rows that have a date, oldest first. Rows that share a date keep the file's order.
pub(crate) struct Timeline {
    pub rows: Vec<usize>,
    pub times: Vec<Timestamp>,
    pub frequency: Frequency,
    /// Whether no date has more than one row and an exact copy of it, as where two exports overlap.
    has_only_copies: bool,
}

impl Timeline {
    pub fn new(table: &Table, time: &str) -> Result<Self, ReadError> {
        let create_error =
            || ReadError::new(format!("The column {} does not contain dates.", quote_text(time)));
        let dates = extract_dates(table.require_column(time)?).ok_or_else(create_error)?;
        let dated = dates.iter().enumerate().filter_map(|(row, &date)| Some((date?, row)));
        let mut columns = (Vec::with_capacity(dates.len()), Vec::with_capacity(dates.len()));
        columns.extend(dated);
        let (mut times, mut rows): (Vec<Timestamp>, Vec<usize>) = columns;
        if !times.is_sorted() {
            (times, rows) = times.into_iter().zip(rows).sorted_unstable().unzip();
        }
        if rows.is_empty() {
            return Err(create_error());
        }
        let mut distinct_times = times.clone();
        distinct_times.dedup();
        let mut frequency = Frequency::infer(&distinct_times);
        if frequency == Frequency::Daily {
            // Some files list every day, and leave the weekends empty.
            let measures = list_measure_columns(table, time);
            let open = times.iter().zip(&rows).filter(|(_, row)| !is_empty_row(&measures, **row));
            let open = open.map(|(&time, _)| time).dedup().collect_vec();
            if Frequency::infer(&open) == Frequency::BusinessDaily {
                frequency = Frequency::BusinessDaily;
            }
        }
        let is_copy = |index: usize| {
            let is_third = index >= 2 && times[index] == times[index - 2];
            let (row, previous) = (rows[index], rows[index - 1]);
            !is_third
                && table
                    .columns
                    .iter()
                    .all(|column| column.values.get_key(row) == column.values.get_key(previous))
        };
        let has_only_copies =
            (1..times.len()).all(|index| times[index] != times[index - 1] || is_copy(index));
        Ok(Self { rows, times, frequency, has_only_copies })
    }

    /// Whether more rows repeat a date than a few entry errors or clock changes would explain.
    pub fn has_many_repeats(&self) -> bool {
        let repeat_count = self.times.windows(2).filter(|pair| pair[0] == pair[1]).count();
        !self.has_only_copies && repeat_count > 3 && repeat_count * 10 >= self.times.len()
    }

    /// Whether nearly all dates of a calendar have equally many rows, such as one for each store.
    pub fn is_panel(&self) -> bool {
        if !self.frequency.has_calendar() || self.has_only_copies {
            return false;
        }
        let counts = self.times.chunk_by(|one, other| one == other).map(|run| run.len() as i64).collect_vec();
        let usual = find_mode(counts.iter().copied());
        usual > 1
            && compute_fraction(&counts, |&count| count == usual) >= 0.8
            && compute_fraction(&counts, |&count| count > usual) <= 0.02
    }
}

/// Returns the columns that determine whether a row is empty: the numeric ones if there are any, since a text cell
/// may only explain a missing value.
pub(super) fn list_measure_columns<'a>(table: &'a Table, time: &str) -> Vec<&'a Column> {
    let others = table.columns.iter().filter(|column| column.name != time);
    let numbers = others.clone().filter(|column| column.as_numbers().is_some()).collect_vec();
    if numbers.is_empty() { others.collect() } else { numbers }
}

pub(super) fn is_empty_row(measures: &[&Column], row: usize) -> bool {
    !measures.is_empty() && measures.iter().all(|column| column.is_missing(row))
}
