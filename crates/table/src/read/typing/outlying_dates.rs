//! Finds mistyped years: a few dates that lie far from all the others in the time column.

use std::ops::RangeInclusive;

use itertools::Itertools;

use super::TypedColumn;
use crate::{
    SuspectCells, Timestamp, Values,
    read::{ReadContext, assumptions::create_assumption, layout::Body},
    text::format_list,
    time::timestamp::DAY,
};

/// At each end of the column.
const MAX_OUTLIER_DAYS: usize = 5;
const MAX_OUTLIER_ROWS: usize = 10;
const MIN_DISTINCT_DAYS: usize = 8;

/// The days that remain when the few beyond an unusually long gap are removed from each end.
pub(super) struct MainSpan {
    pub days: RangeInclusive<i64>,
    /// The longest gap, in days, away from the ends.
    max_gap: i64,
    outliers: Vec<i64>,
}

impl MainSpan {
    /// `None` if no day is outside the span.
    pub fn find(timestamps: impl Iterator<Item = Timestamp>) -> Option<Self> {
        let distinct: foldhash::HashSet<i64> = timestamps.map(Timestamp::days).dedup().collect();
        let days = distinct.into_iter().sorted_unstable().collect_vec();
        if days.len() < MIN_DISTINCT_DAYS {
            return None;
        }
        let margin = (days.len() / 6).min(MAX_OUTLIER_DAYS);
        let gaps = days.windows(2).map(|pair| pair[1] - pair[0]).collect_vec();
        let max_gap = *gaps[margin..gaps.len() - margin].iter().max()?;
        let is_long = |&index: &usize| gaps[index] > (3 * max_gap).max(14);
        let first = (0..margin).rfind(is_long).map_or(0, |index| index + 1);
        let last = (gaps.len() - margin..gaps.len()).find(is_long).unwrap_or(gaps.len());
        let outliers = [&days[..first], &days[last + 1..]].concat();
        (!outliers.is_empty()).then(|| Self { days: days[first]..=days[last], max_gap, outliers })
    }

    /// Whether `day` is too far from every other day to follow a real break in the series.
    fn is_isolated(&self, day: i64) -> bool {
        let distance = (self.days.start() - day).max(day - self.days.end());
        let has_neighbour =
            self.outliers.iter().any(|&other| other != day && (other - day).abs() <= 2 * self.max_gap);
        // Yearly statistics often start with a few benchmark years.
        let is_benchmark_year = self.max_gap >= 365 && day < *self.days.start();
        distance >= (20 * self.max_gap).max(180) && !has_neighbour && !is_benchmark_year
    }

    /// Whether another year would put the date in `row` in sequence with the rows around it.
    fn fits_with_other_year(&self, dates: &[Option<Timestamp>], row: usize) -> bool {
        let get_main_day =
            |date: &Option<Timestamp>| date.map(Timestamp::days).filter(|day| self.days.contains(day));
        let (above, below) =
            (dates[..row].iter().rev().find_map(get_main_day), dates[row..].iter().find_map(get_main_day));
        let max_distance = self.max_gap * self.outliers.len() as i64;
        let window = match (above, below) {
            (Some(above), Some(below)) if (above - below).abs() <= 4 * self.max_gap => {
                above.min(below)..=above.max(below)
            }
            // At the top or the bottom of the file, the date has to continue the series.
            (Some(day), None) | (None, Some(day)) if self.max_gap < 100 && day == *self.days.end() => {
                day + 1..=day + max_distance
            }
            (Some(day), None) | (None, Some(day)) if self.max_gap < 100 && day == *self.days.start() => {
                day - max_distance..=day - 1
            }
            _ => return false,
        };
        let Some(civil) = dates[row].map(Timestamp::to_civil) else { return false };
        [window.start(), window.end()].into_iter().any(|day| {
            let year = Timestamp(day * DAY).to_civil().year();
            Timestamp::from_ymd(year.into(), civil.month().into(), civil.day().into())
                .is_some_and(|date| window.contains(&date.days()))
        })
    }
}

/// Makes the mistyped dates of the time column missing, so that their rows are left out of a series.
pub(crate) fn blank_outliers(time: &mut TypedColumn, body: &Body, context: &mut ReadContext) {
    let Values::Date(dates) = &mut time.column.values else { return };
    if context.options.outlying_dates == Some(SuspectCells::Keep) || time.granularities.len() > 1 {
        return;
    }
    let Some(span) = MainSpan::find(dates.iter().flatten().copied()) else { return };
    let outside = dates.iter().enumerate().filter_map(|(row, date)| Some((row, (*date)?.days())));
    let outside = outside.filter(|(_, day)| !span.days.contains(day)).collect_vec();
    if outside.len() > MAX_OUTLIER_ROWS {
        return;
    }
    let is_mistyped =
        |&(row, day): &(usize, i64)| span.is_isolated(day) || span.fits_with_other_year(dates, row);
    let rows = outside.into_iter().filter(is_mistyped).map(|(row, _)| row).collect_vec();
    let describe = |&row: &usize| {
        format!(
            "{} on line {}",
            body.get_cell(row, time.body_column),
            body.get_line_number(row, time.body_column)
        )
    };
    let (ending, label) = match rows.len() {
        0 => return,
        1 => ("is a mistyped date, so its row is left out", "Keep it"),
        _ => ("are mistyped dates, so their rows are left out", "Keep them"),
    };
    let text = format!("{} {ending}", format_list(rows.iter().map(describe)));
    context.add_assumption(create_assumption(text, label, "outlying_dates", "keep"));
    rows.into_iter().for_each(|row| dates[row] = None);
}
