//! Aggregates a series to a coarser frequency.

use itertools::Itertools;

use super::{
    calendar::Calendar,
    combine::{combine_groups, group_by_period},
    options::{Combine, Gaps, TimeOptions},
    series::Series,
    steps::list_steps,
};
use crate::{
    Assumption, Column, Frequency, ReadError, Timestamp, Values,
    text::{format_list, pluralize},
};

/// A column with more than this fraction of blanks, such as refunds, is blank where it is 0.
const SPARSE_FRACTION: f64 = 0.3;
/// A sum is estimated from its other parts if at most this fraction of them is missing.
const MAX_ESTIMATED_FRACTION: f64 = 0.25;

/// How many sums had missing parts, by what was done about them.
#[derive(Default)]
struct PartialSums {
    zero_filled_count: usize,
    estimated_count: usize,
    missing_count: usize,
}

/// The calendar of aggregated periods.
pub(super) fn create_coarse_calendar(frequency: Frequency, options: &TimeOptions) -> Calendar {
    let mut calendar = Calendar::from_frequency(frequency);
    calendar.set_year_start(options.year_start.unwrap_or(1));
    calendar
}

impl Series {
    pub(super) fn aggregate(&mut self, frequency: Frequency, options: &TimeOptions) -> Result<(), ReadError> {
        let method = options.aggregate.unwrap_or(Combine::Mean);
        let choose_method = |column: &Column| options.combine.get(&column.name).copied().unwrap_or(method);
        let numeric = self.table.columns.iter().filter(|column| column.as_numbers().is_some());
        self.aggregations = numeric.map(|column| (column.name.clone(), choose_method(column))).collect();
        let mut coarse = create_coarse_calendar(frequency, options);

        // A sum has to know which of its parts are missing. The hour that clocks skip is no part.
        let mut missing = self.list_missing_periods()?;
        missing.retain(|&(row, date)| !self.is_skipped_hour(row, date));
        self.note_absent_periods(&missing);
        if options.gaps != Some(Gaps::Drop) {
            self.insert_empty_rows(&missing);
        }
        self.fill_gaps(options.gaps.unwrap_or_default());
        let partial_ends = self.find_partial_ends(&coarse);

        let rows = (0..self.times.len()).collect_vec();
        let groups = group_by_period(&rows, &self.times, &coarse);
        let mut partial_sums = PartialSums::default();
        let aggregate_column = |column: &Column| {
            let mut combined = combine_groups(column, &groups, choose_method(column));
            if let (Combine::Sum, Some(parts), Values::Number(sums)) =
                (choose_method(column), column.as_numbers(), &mut combined.values)
            {
                partial_sums.correct_sums(sums, parts, &groups, self.calendar.frequency(), options.gaps);
            }
            combined
        };
        self.table.columns = self.table.columns.iter().map(aggregate_column).collect();
        self.times = groups.iter().map(|&(period, _)| coarse.get_date(period)).collect();
        if frequency.is_subdaily() || frequency == Frequency::BusinessDaily {
            coarse.infer_open_slots(&self.times);
        } else if frequency == Frequency::Daily && self.calendar.has_closed_periods() {
            // A shop that is closed on Sundays stays so when its hours are summed by day.
            coarse = Some(Frequency::infer(&self.times))
                .filter(|&daily| daily == Frequency::BusinessDaily)
                .map_or(coarse, |daily| Calendar::infer(&self.times, daily));
        }
        if options.closed_periods.is_some() {
            coarse.clear_closed_periods();
        }
        self.calendar = coarse;
        self.notes.push(format!(
            "Aggregated to {frequency} data, taking the {} of each {}.",
            method.name(),
            frequency.unit()
        ));
        partial_sums.report_corrections(self);
        self.drop_partial_ends(partial_ends, options)
    }

    /// Whether the data starts after the start of the first period of `coarse`, and ends before the end of the last.
    fn find_partial_ends(&self, coarse: &Calendar) -> [bool; 2] {
        let is_partial = |edge: Timestamp, direction: i64| {
            let next = match self.frequency() {
                // Even after the longest pause, such as a night, another row would have been due in the same period.
                Frequency::Irregular => {
                    list_steps(&self.times).last().map(|longest| Timestamp(edge.0 + direction * longest))
                }
                // A business period may start or end with a holiday.
                frequency => self
                    .calendar
                    .iter_open_dates(edge, direction)
                    .nth(usize::from(frequency == Frequency::BusinessDaily)),
            };
            next.is_some_and(|next| coarse.get_period(next) == coarse.get_period(edge))
        };
        [is_partial(self.times[0], -1), is_partial(self.times[self.times.len() - 1], 1)]
    }

    /// Leaves out a partial last period and, if something is summed, a partial first one.
    pub(super) fn drop_partial_ends(
        &mut self,
        [is_first_partial, is_last_partial]: [bool; 2],
        options: &TimeOptions,
    ) -> Result<(), ReadError> {
        let (frequency, row_count) = (self.frequency(), self.times.len());
        let has_sums = self.aggregations.iter().any(|(_, method)| *method == Combine::Sum);
        let (drops_first, drops_last) =
            (is_first_partial && has_sums, is_last_partial && options.last_period.is_none());
        let complete = usize::from(drops_first)..row_count - usize::from(drops_last);
        if complete.is_empty() {
            return Err(ReadError::new(format!(
                "The data does not cover one complete {}.",
                frequency.unit()
            )));
        }
        if complete.len() < row_count {
            let partial = (0..row_count).filter(|row| !complete.contains(row));
            let labels = format_list(partial.map(|row| frequency.format_label(self.times[row])));
            self.notes.push(format!("Left out {labels}, which the data only partly covers."));
            self.assumptions.extend(
                drops_last.then(|| Assumption::incomplete_period(frequency, self.times[row_count - 1])),
            );
            self.keep_rows(&complete.collect_vec());
        }
        Ok(())
    }
}

impl Assumption {
    /// Says that the last period, dated `time`, is left out.
    pub fn incomplete_period(frequency: Frequency, time: Timestamp) -> Self {
        let prefix = if frequency == Frequency::Weekly { "The week of " } else { "" };
        let text = format!("{prefix}{} is incomplete, so it is left out", frequency.format_label(time));
        Self::new(text).with_period_option("Include it", "last_period", "keep")
    }
}

impl PartialSums {
    /// Corrects the `sums` of the present `parts` in each of `groups`. `source` is the frequency of the parts.
    fn correct_sums(
        &mut self,
        sums: &mut [f64],
        parts: &[f64],
        groups: &[(i64, &[usize])],
        source: Frequency,
        gaps: Option<Gaps>,
    ) {
        let Some((first, last)) = parts.iter().positions(|part| !part.is_nan()).minmax().into_option() else {
            return;
        };
        let count_blanks = |rows: &[usize]| rows.iter().filter(|&&row| parts[row].is_nan()).count();
        let blank_count = parts[first..=last].iter().filter(|part| part.is_nan()).count();
        let is_sparse = blank_count as f64 > SPARSE_FRACTION * (last - first + 1) as f64;
        let is_daily = matches!(source, Frequency::Daily | Frequency::BusinessDaily);
        for (sum, (_, rows)) in sums.iter_mut().zip(groups) {
            let (blank_count, row_count) = (count_blanks(rows), rows.len());
            // The column may start or end within the period, where the file goes on with other columns.
            let is_covered = first <= rows[0] && rows[row_count - 1] <= last;
            let is_closure = is_daily && blank_count < row_count && blank_count <= 2.max(row_count / 10);
            if blank_count == 0 {
                continue;
            } else if gaps != Some(Gaps::Keep)
                && (is_sparse || source == Frequency::Irregular || (is_closure && is_covered))
            {
                *sum = if sum.is_nan() { 0.0 } else { *sum };
                self.zero_filled_count += 1;
            } else if gaps != Some(Gaps::Keep)
                && blank_count as f64 <= MAX_ESTIMATED_FRACTION * row_count as f64
            {
                *sum *= row_count as f64 / (row_count - blank_count) as f64;
                self.estimated_count += 1;
            } else {
                *sum = f64::NAN;
                self.missing_count += usize::from(blank_count < row_count);
            }
        }
    }

    fn report_corrections(&self, series: &mut Series) {
        if self.zero_filled_count > 0 {
            let text = format!("Blanks count as 0 in {}", pluralize(self.zero_filled_count, "sum"));
            series.assumptions.push(Assumption::new(text).with_period_option(
                "Treat as missing",
                "gaps",
                "keep",
            ));
        }
        if self.estimated_count > 0 {
            let text = format!(
                "Missing values are replaced by their period's mean in {}",
                pluralize(self.estimated_count, "sum")
            );
            series.assumptions.push(Assumption::new(text).with_period_option("Count as 0", "gaps", "zero"));
        }
        if self.missing_count > 0 {
            series.notes.push(format!(
                "Left {} empty, because too many values are missing.",
                pluralize(self.missing_count, "sum")
            ));
        }
    }
}
