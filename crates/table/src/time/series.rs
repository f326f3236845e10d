//! A table in time order, with one row for each period.

use itertools::Itertools;

use super::{
    calendar::{Calendar, extrapolate_irregular},
    combine::{combine_groups, group_by_period},
    options::{Combine, Gaps, TimeOptions},
    row_kind::RowKind,
    timeline::Timeline,
};
use crate::{Assumption, Frequency, ReadError, Table, Timestamp, names::NameWords, text::pluralize};

#[derive(Clone, Debug, PartialEq)]
pub struct Series {
    /// Without the time column.
    pub table: Table,
    pub times: Vec<Timestamp>,
    pub calendar: Calendar,
    /// The frequency without any option: that of the file's rows, or the one chosen for a log.
    pub default_frequency: Frequency,
    /// Whether the file's rows are transactions.
    pub is_log: bool,
    /// How the rows of each column of numbers were aggregated. Empty if each row of the file is a period.
    pub aggregations: Vec<(String, Combine)>,
    pub notes: Vec<String>,
    pub assumptions: Vec<Assumption>,
}

impl Series {
    /// Sorts the rows and gives each open period one. An absent period is an empty row, but a holiday in a calendar
    /// with closed periods has none.
    pub fn new(table: &Table, time: &str, options: &TimeOptions) -> Result<Series, ReadError> {
        let timeline = Timeline::new(table, time)?;
        if let Some(name) = options.combine.keys().find(|name| table.get_column(name).is_none()) {
            return Err(ReadError::from_unknown_column(name));
        }
        let mut notes = Vec::new();
        if timeline.rows.len() < table.row_count() {
            notes.push(format!(
                "Left out {} with no date.",
                pluralize(table.row_count() - timeline.rows.len(), "row")
            ));
        }
        if !timeline.rows.is_sorted() {
            notes.push("Sorted the rows, oldest first.".to_owned());
        }
        let mut series = if is_log(table, time, &timeline, options) {
            Self::from_log(table, time, &timeline, options)?
        } else {
            Self::from_periods(table, time, timeline, options)?
        };
        series.notes.splice(..0, notes);
        series.handle_gaps(options.gaps.unwrap_or_default())?;
        if let Some(closure) = series.calendar.describe_closure() {
            let assumption = Assumption::new(format!("Closed {closure}"));
            series
                .assumptions
                .insert(0, assumption.with_period_option("Always open", "closed_periods", "keep"));
        }
        Ok(series)
    }

    pub(super) fn from_parts(table: Table, times: Vec<Timestamp>, calendar: Calendar) -> Self {
        let default_frequency = calendar.frequency();
        Self {
            table,
            times,
            calendar,
            default_frequency,
            is_log: false,
            aggregations: Vec::new(),
            notes: Vec::new(),
            assumptions: Vec::new(),
        }
    }

    /// Rows that are simply consecutive periods.
    pub fn from_undated(table: &Table) -> Series {
        let times = (1..=table.row_count() as i64).map(Timestamp).collect();
        Self::from_parts(table.clone(), times, Calendar::from_frequency(Frequency::Numbered))
    }

    fn from_periods(
        table: &Table,
        time: &str,
        timeline: Timeline,
        options: &TimeOptions,
    ) -> Result<Self, ReadError> {
        let Timeline { rows, times, frequency: inferred, .. } = timeline;
        let columns = table.columns.iter().filter(|column| column.name != time);
        let table = Table { columns: columns.map(|column| column.take_rows(&rows)).collect() };
        let requested =
            options.frequency.filter(|&frequency| frequency != Frequency::Numbered).unwrap_or(inferred);
        let is_coarser = match (inferred, requested) {
            (_, Frequency::Irregular) | (Frequency::Daily, Frequency::BusinessDaily) => false,
            (Frequency::Irregular, _) => options.aggregate.is_some() || has_shared_periods(&times, requested),
            _ => requested > inferred,
        };
        let mut series = Self::from_parts(
            table,
            times,
            Calendar::from_frequency(if is_coarser { inferred } else { requested }),
        );
        series.default_frequency = inferred;
        if !matches!(options.gaps, Some(Gaps::Zero | Gaps::Previous)) && options.trailing_zeros.is_none() {
            series.clear_placeholder_zeros();
        }
        series.infer_calendar(options);
        series.calendar.set_dated_by_end(NameWords::new(time).contains_any("end ending ended ende we"));
        if is_coarser {
            series.drop_closed_rows();
            if options.repeats.is_some() {
                series.merge_repeats(options)?;
            }
            series.aggregate(requested, options)?;
        } else {
            series.merge_repeats(options)?;
        }
        series.drop_closed_rows();
        Ok(series)
    }

    /// Some files list closed periods too, so the open ones are those that have values.
    fn infer_calendar(&mut self, options: &TimeOptions) {
        self.calendar = Calendar::infer(&self.times, self.frequency());
        if self.frequency() == Frequency::BusinessDaily {
            let open_times = self.list_filled_rows().into_iter().map(|row| self.times[row]).collect_vec();
            self.calendar.infer_open_slots(&open_times);
        }
        if options.closed_periods.is_some() {
            self.calendar.clear_closed_periods();
        }
    }

    pub fn frequency(&self) -> Frequency {
        self.calendar.frequency()
    }

    /// The periods beyond the last row, on the file's own calendar.
    pub fn list_next_times(&self, count: usize) -> Vec<Timestamp> {
        match (self.frequency(), self.times.last()) {
            (Frequency::Irregular, _) | (_, None) => extrapolate_irregular(&self.times, count),
            (_, Some(&last)) => self.calendar.iter_open_dates(last, 1).take(count).collect(),
        }
    }

    pub(super) fn keep_rows(&mut self, rows: &[usize]) {
        self.table = self.table.take_rows(rows);
        self.times = rows.iter().map(|&row| self.times[row]).collect();
    }

    /// Makes one row of each run of rows in the same period, dated like the first.
    fn merge_rows(&mut self, choose_method: impl Fn(&str) -> Combine) {
        let rows = (0..self.times.len()).collect_vec();
        let groups = group_by_period(&rows, &self.times, &self.calendar);
        for column in &mut self.table.columns {
            *column = combine_groups(column, &groups, choose_method(&column.name));
        }
        self.times = groups.iter().map(|(_, group)| self.times[group[0]]).collect();
    }

    fn merge_repeats(&mut self, options: &TimeOptions) -> Result<(), ReadError> {
        let periods = self.times.iter().map(|&time| self.calendar.get_period(time)).collect_vec();
        let repeats = (1..periods.len()).filter(|&row| periods[row] == periods[row - 1]).collect_vec();
        if repeats.is_empty() {
            return Ok(());
        }
        let differs = |&&row: &&usize| {
            self.table
                .columns
                .iter()
                .any(|column| column.values.get_key(row) != column.values.get_key(row - 1))
        };
        let (clock_changes, conflicts): (Vec<usize>, Vec<usize>) = repeats
            .iter()
            .filter(differs)
            .partition(|&&row| self.frequency().is_subdaily() && self.times[row].may_be_clock_change());
        let extra = pluralize(repeats.len(), "row");
        if let Some(method) = options.repeats {
            self.merge_rows(|name| options.combine.get(name).copied().unwrap_or(method));
            self.notes.push(format!("Merged {extra} with a duplicate date, taking the {}.", method.name()));
        } else if let Some(&row) = conflicts.first() {
            let message = format!(
                "Found {extra} with a duplicate date and different values, first at {}. Choose how to combine the rows that share a date.",
                self.frequency().format_label(self.times[row])
            );
            return Err(ReadError::with_choices(message, "repeats", &Combine::NAMES));
        } else if let Some(&row) = clock_changes.first() {
            let text = format!(
                "The clocks went back on {}, so the repeated hour is averaged",
                Frequency::Daily.format_label(self.times[row])
            );
            self.assumptions.push(Assumption::new(text).with_period_option("Sum it", "repeats", "sum"));
            self.merge_rows(|_| Combine::Mean);
        } else {
            self.merge_rows(|_| Combine::First);
            self.notes.push(format!("Removed {extra} that exactly duplicated another."));
        }
        Ok(())
    }
}

/// Asking for the sum of scattered rows also says that they are transactions.
fn is_log(table: &Table, time: &str, timeline: &Timeline, options: &TimeOptions) -> bool {
    let asks_for_sum =
        options.repeats.or(options.aggregate.filter(|_| options.frequency.is_some())) == Some(Combine::Sum);
    let is_scattered = || {
        timeline.has_many_repeats()
            || (timeline.frequency == Frequency::Irregular && options.frequency.is_some())
    };
    options.frequency.is_none_or(Frequency::has_calendar)
        && options.repeats.is_none_or(|method| {
            method == Combine::Sum && options.aggregate.is_none_or(|other| other == method)
        })
        && ((asks_for_sum && is_scattered())
            || RowKind::from_timeline(table, time, timeline) == RowKind::Transaction)
}

fn has_shared_periods(times: &[Timestamp], frequency: Frequency) -> bool {
    let calendar = Calendar::from_frequency(frequency);
    times
        .windows(2)
        .any(|pair| pair[0] != pair[1] && calendar.get_period(pair[0]) == calendar.get_period(pair[1]))
}

impl Assumption {
    /// Adds the alternative `label`, which sets the option `key` of `data.periods` to `value`.
    pub fn with_period_option(self, label: &str, key: &str, value: &str) -> Self {
        self.with_change(label, &["data", "periods", key], value)
    }
}
