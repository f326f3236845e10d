//! Periods that have no row, and rows that have no values.

use itertools::Itertools;

use super::{
    combine::{EMPTY_ROW, fill_missing},
    options::Gaps,
    series::Series,
    timeline::{is_empty_row, list_measure_columns},
    timestamp::HOUR,
};
use crate::{
    Column, Frequency, MAX_CELLS, ReadError, Timestamp,
    text::{format_list, pluralize},
};

impl Series {
    /// The rows that have a value.
    pub(super) fn list_filled_rows(&self) -> Vec<usize> {
        let measures = list_measure_columns(&self.table, "");
        (0..self.times.len()).filter(|&row| !is_empty_row(&measures, row)).collect()
    }

    /// Leaves out the empty rows of business-daily data. Open days after the last value stay, as they may hold a plan.
    pub(super) fn drop_closed_rows(&mut self) {
        if self.frequency() != Frequency::BusinessDaily {
            return;
        }
        let mut rows = self.list_filled_rows();
        let Some(end) = self.find_end_of_history() else { return };
        rows.retain(|&row| row < end);
        rows.extend((end..self.times.len()).filter(|&row| self.calendar.is_open(self.times[row])));
        if rows.len() < self.times.len() {
            self.notes.push(format!(
                "Left out {} with no values.",
                pluralize(self.times.len() - rows.len(), "closed day")
            ));
            self.keep_rows(&rows);
        }
    }

    /// The row after the last value that is not part of a flag.
    fn find_end_of_history(&self) -> Option<usize> {
        let mut measures = list_measure_columns(&self.table, "");
        if measures.iter().any(|column| !column.is_categorical()) {
            measures.retain(|column| !column.is_categorical());
        }
        (0..self.times.len()).rfind(|&row| !is_empty_row(&measures, row)).map(|row| row + 1)
    }

    /// The open periods that have no row, each with the row that it precedes.
    pub(super) fn list_absent_periods(&self) -> Result<Vec<(usize, Timestamp)>, ReadError> {
        let (Some(&first), Some(&last), true) =
            (self.times.first(), self.times.last(), self.frequency().has_calendar())
        else {
            return Ok(Vec::new());
        };
        let calendar = &self.calendar;
        let span = calendar.get_period(last) - calendar.get_period(first) + 1;
        if span.saturating_mul(self.table.columns.len() as i64 + 4) > MAX_CELLS as i64 {
            let message =
                format!("The dates span too many {}s. Check for a mistyped year.", self.frequency().unit());
            return Err(ReadError::new(message));
        }
        let periods = self.times.iter().map(|&time| calendar.get_period(time)).tuple_windows().zip(1..);
        let absent = periods.flat_map(|((previous, period), row)| {
            (previous + 1..period).map(move |period| (row, calendar.get_date(period)))
        });
        Ok(absent.filter(|&(_, date)| calendar.is_open(date)).collect())
    }

    /// The absent periods, apart from whole days in a calendar with closed periods, which are holidays.
    pub(super) fn list_missing_periods(&self) -> Result<Vec<(usize, Timestamp)>, ReadError> {
        let mut absent = self.list_absent_periods()?;
        if self.calendar.has_closed_periods() {
            absent.retain(|&(row, date)| {
                self.times[row - 1..=row].iter().any(|time| time.days() == date.days())
            });
        }
        Ok(absent)
    }

    /// Whether `date`, which is absent before `row`, lies in the hour that clocks skip in spring.
    pub(super) fn is_skipped_hour(&self, row: usize, date: Timestamp) -> bool {
        let step = self.frequency().fixed_seconds().filter(|&step| step <= HOUR);
        step.is_some_and(|step| self.times[row].0 - self.times[row - 1].0 == HOUR + step)
            && date.may_be_clock_change()
    }

    /// Gives each of `periods` an empty row.
    pub(super) fn insert_empty_rows(&mut self, periods: &[(usize, Timestamp)]) {
        if periods.is_empty() {
            return;
        }
        let inserted = periods.iter().map(|&(_, date)| (date, EMPTY_ROW));
        let (times, rows): (Vec<_>, Vec<_>) = self.times.iter().copied().zip(0..).merge(inserted).unzip();
        (self.table, self.times) = (self.table.take_rows(&rows), times);
    }

    pub(super) fn note_absent_periods(&mut self, periods: &[(usize, Timestamp)]) {
        if !periods.is_empty() {
            let frequency = self.frequency();
            let labels = format_list(periods.iter().map(|&(_, date)| frequency.format_label(date)));
            self.notes.push(format!(
                "The file has no row for {}: {labels}.",
                pluralize(periods.len(), frequency.unit())
            ));
        }
    }

    /// Fills the empty cells as `gaps` says, with a note.
    pub(super) fn fill_gaps(&mut self, gaps: Gaps) {
        let count_missing =
            |series: &Self| series.table.columns.iter().map(Column::count_missing).sum::<usize>();
        let before = count_missing(self);
        self.table.columns.iter_mut().for_each(|column| fill_missing(column, gaps));
        let filled_count = before - count_missing(self);
        if filled_count > 0 {
            let source = if gaps == Gaps::Zero { "zero" } else { "the previous value" };
            self.notes.push(format!("Filled {} with {source}.", pluralize(filled_count, "empty cell")));
        }
    }

    pub(super) fn handle_gaps(&mut self, gaps: Gaps) -> Result<(), ReadError> {
        let missing = self.list_missing_periods()?;
        self.note_absent_periods(&missing);
        if gaps != Gaps::Drop {
            self.insert_empty_rows(&missing);
        }
        self.note_holidays()?;
        if self.frequency() == Frequency::Irregular && self.times.len() > 1 {
            self.notes
                .push("The dates follow no standard frequency, so each row counts as one period.".to_owned());
        }
        match gaps {
            Gaps::Keep => {}
            Gaps::Drop => {
                let rows = self.list_filled_rows();
                if !rows.is_empty() {
                    self.keep_rows(&rows);
                }
                self.notes
                    .push("Empty periods are dropped, so a lag may span more than one period.".to_owned());
            }
            Gaps::Previous | Gaps::Zero => self.fill_gaps(gaps),
        }
        Ok(())
    }

    fn note_holidays(&mut self) -> Result<(), ReadError> {
        if !self.calendar.has_closed_periods() {
            return Ok(());
        }
        let mut days = self
            .list_absent_periods()?
            .into_iter()
            .map(|(_, date)| date.start_of_day())
            .dedup()
            .collect_vec();
        days.retain(|day| self.times.binary_search_by_key(&day.days(), |time| time.days()).is_err());
        if !days.is_empty() {
            self.notes.push(format!(
                "Treated {} without data as closed: {}. Lags skip these days, but seasonal patterns still count them.",
                pluralize(days.len(), "day"),
                format_list(days.iter().map(|&day| Frequency::Daily.format_label(day)))
            ));
        }
        if let Some(&[from, to]) = self.times.windows(2).max_by_key(|pair| pair[1].0 - pair[0].0)
            && to.days() - from.days() > 10
        {
            self.notes.push(format!("There is no data between {from} and {to}."));
        }
        Ok(())
    }
}
