//! Dates that are written as one number: spreadsheet serials, Unix time and years with a fraction.

use std::borrow::Cow;

use itertools::Itertools;

use super::{ColumnHint, time_zones::apply_time_zone};
use crate::{
    Column, DateOrder, Frequency, Timestamp, Values,
    read::{
        ReadContext,
        cell::{
            column_names::suggests_period,
            date::{WrittenDate, get_period_start},
        },
    },
    text::quote_text,
    time::timestamp::DAY,
};

/// Spreadsheets count days from 30 December 1899.
const SERIAL_OF_1970: f64 = 25_569.0;
/// July 1979.
const MIN_UNIX_SECONDS: f64 = 3e8;
/// Without "date" in the column's name, only serials from 1970 to 2064 are accepted.
const USUAL_SERIALS: std::ops::Range<f64> = SERIAL_OF_1970..60_000.0;

pub(super) struct NumericDates {
    pub timestamps: Vec<Option<Timestamp>>,
    /// What the numbers are called in a note.
    pub style: &'static str,
    pub granularity: Frequency,
    pub is_unix_time: bool,
}

impl NumericDates {
    /// The dates that `numbers` stand for, if the column's name allows it.
    pub fn detect(numbers: impl Iterator<Item = Option<f64>> + Clone, hint: &ColumnHint) -> Option<Self> {
        let present = numbers.clone().flatten().collect_vec();
        let are_usual_serials = present.iter().all(|number| USUAL_SERIALS.contains(number));
        let are_period_serials = || {
            are_usual_serials
                || convert_numbers(&present, true)
                    .is_some_and(|(dates, ..)| dates.len() >= 3 && are_month_boundaries(&dates))
        };
        // Under "Time", serials have a time of day that is a whole number of minutes.
        let are_timestamps = || {
            let is_whole_minute = |serial: &f64| (serial * 1440.0 - (serial * 1440.0).round()).abs() < 0.01;
            hint.is_time_name
                && are_usual_serials
                && present.iter().any(|serial| (serial * 4.0).fract() != 0.0)
                && present.iter().all(is_whole_minute)
        };
        let counts_days = are_timestamps()
            || hint.has_date_word
            || hint.requested_kind.is_some()
            || (suggests_period(hint.name) && are_period_serials());
        let (timestamps, style, granularity) = convert_numbers(&present, counts_days)?;
        let is_unix_time = present[0] >= MIN_UNIX_SECONDS;
        let mut timestamps = timestamps.into_iter();
        let timestamps = numbers.map(|number| number.and_then(|_| timestamps.next())).collect();
        Some(Self { timestamps, style, granularity, is_unix_time })
    }

    /// Returns the values of the column `name`. `timestamps` must have one entry per row.
    pub fn into_values(mut self, name: &str, context: &mut ReadContext) -> Values {
        context.add_note(format!("Read the numbers in {} as {}.", quote_text(name), self.style));
        if self.is_unix_time {
            apply_time_zone(&mut self.timestamps, |_| Some(0), name, context);
        }
        Values::Date(self.timestamps)
    }
}

/// Whether all of `dates` are the first day of a month, or all the last.
pub(crate) fn are_month_boundaries(dates: &[Timestamp]) -> bool {
    [0, DAY].iter().any(|shift| dates.iter().all(|date| Timestamp(date.0 + shift).to_civil().day() == 1))
}

/// Converts `numbers` to dates. Returns the dates, the name of their format, and their granularity.
pub(crate) fn convert_numbers(
    numbers: &[f64],
    counts_days: bool,
) -> Option<(Vec<Timestamp>, &'static str, Frequency)> {
    let within = |low: f64, high: f64| {
        !numbers.is_empty() && numbers.iter().all(|number| (low..high).contains(number))
    };
    let seconds = |convert: fn(f64) -> f64| {
        numbers.iter().map(|&number| Timestamp(convert(number).round() as i64)).collect()
    };
    if within(1600.0, 2201.0) {
        convert_fractional_years(numbers)
            .map(|(dates, granularity)| (dates, "years with a fraction", granularity))
    } else if counts_days && within(367.0, 80_000.0) {
        Some((
            seconds(|serial| (serial - SERIAL_OF_1970) * DAY as f64),
            "spreadsheet dates",
            Frequency::Daily,
        ))
    } else if within(MIN_UNIX_SECONDS, 4e9) {
        Some((seconds(|seconds| seconds), "seconds since 1970", Frequency::Daily))
    } else if within(3e11, 4e12) {
        Some((seconds(|millis| millis / 1000.0), "milliseconds since 1970", Frequency::Daily))
    } else {
        None
    }
}

/// 1990.1 to 1990.4, 1990.01 to 1990.12, or a true fraction at the start or the middle of a month.
fn convert_fractional_years(numbers: &[f64]) -> Option<(Vec<Timestamp>, Frequency)> {
    if numbers.iter().all(|number| number.fract() == 0.0) {
        return None;
    }
    let styles = [
        (10.0, 0.0, 1e-6, Frequency::Quarterly),
        (100.0, 0.0, 1e-6, Frequency::Monthly),
        (12.0, 1.0, 0.07, Frequency::Monthly),
        (12.0, 0.5, 0.07, Frequency::Monthly),
    ];
    styles.into_iter().find_map(|(scale, shift, tolerance, granularity)| {
        let date = |number: &f64| {
            let part = number.fract() * scale + shift;
            get_period_start(*number as i64, granularity, part.round() as i64)
                .filter(|_| (part - part.round()).abs() <= tolerance)
        };
        Some((numbers.iter().map(date).collect::<Option<_>>()?, granularity))
    })
}

/// Returns the dates of `column`. Integers are converted too, if they are all like 2024, 202401 or 20240131.
pub(crate) fn extract_dates(column: &Column) -> Option<Cow<'_, [Option<Timestamp>]>> {
    let date = |number: &f64| match number.is_nan() {
        true => Some(None),
        false => WrittenDate::parse(&number.to_string())?.to_timestamp(DateOrder::YearFirst, 0).map(Some),
    };
    match &column.values {
        Values::Date(dates) => Some(Cow::Borrowed(dates)),
        Values::Number(numbers) => numbers.iter().map(date).collect(),
        _ => None,
    }
}
