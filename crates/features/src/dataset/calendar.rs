//! Calendar features of the forecast date: weekday, month and hour dummies, and Fourier terms.

use std::f64::consts::TAU;

use holdout_spec::CalendarPart;
use holdout_table::{DAY, Frequency, Timestamp};
use itertools::Itertools;

use super::time_series_table::TimeSeriesTable;

const DAYS: [&str; 7] = ["Mon", "Tue", "Wed", "Thu", "Fri", "Sat", "Sun"];
pub const MONTHS: [&str; 12] =
    ["Jan", "Feb", "Mar", "Apr", "May", "Jun", "Jul", "Aug", "Sep", "Oct", "Nov", "Dec"];
const DAYS_IN_YEAR: f64 = 365.2425;

#[derive(Clone, Copy)]
pub enum CalendarTerm {
    /// 1 if this part of the date has this value, else 0.
    Dummy(CalendarPart, usize),
    /// A sine or cosine with `harmonic` cycles in `period` rows, or in a year if `period` is `None`.
    Fourier { period: Option<f64>, harmonic: usize, function: fn(f64) -> f64 },
}

fn get_part_value(part: CalendarPart, time: Timestamp) -> usize {
    match part {
        CalendarPart::Hour => time.to_civil().hour() as usize,
        CalendarPart::Weekday => time.weekday(),
        CalendarPart::Month => time.to_civil().month() as usize - 1,
        CalendarPart::Quarter => (time.to_civil().month() as usize - 1) / 3,
    }
}

impl CalendarTerm {
    pub fn evaluate(self, sheet: &TimeSeriesTable, row: usize) -> f64 {
        let time = sheet.get_time(row);
        match self {
            Self::Dummy(part, value) => f64::from(get_part_value(part, time) == value),
            Self::Fourier { period, harmonic: turns, function: shape } => {
                let cycles = match (period, sheet.frequency) {
                    (Some(period), _) => sheet.locate_in_season(row, period) as f64 / period,
                    (None, Frequency::Monthly) => get_part_value(CalendarPart::Month, time) as f64 / 12.0,
                    (None, Frequency::Quarterly) => get_part_value(CalendarPart::Quarter, time) as f64 / 4.0,
                    (None, _) => time.0 as f64 / DAY as f64 / DAYS_IN_YEAR,
                };
                shape(TAU * (turns as f64 * cycles).fract())
            }
        }
    }
}

/// One dummy for each observed value of each part, except the first (the reference level).
pub fn build_dummy_terms(
    sheet: &TimeSeriesTable,
    parts: &[CalendarPart],
) -> Result<Vec<(String, CalendarTerm)>, String> {
    if sheet.frequency == Frequency::Numbered {
        return Err("Calendar features need dates, and these rows have none.".into());
    }
    let build_part_terms = |&part: &CalendarPart| {
        let values = sheet.times.iter().map(|&time| get_part_value(part, time)).unique().sorted().skip(1);
        values.map(move |value| {
            let name = match part {
                CalendarPart::Hour => format!("hour_{value}"),
                CalendarPart::Weekday => format!("weekday_{}", DAYS[value]),
                CalendarPart::Month => format!("month_{}", MONTHS[value]),
                CalendarPart::Quarter => format!("quarter_{}", value + 1),
            };
            (name, CalendarTerm::Dummy(part, value))
        })
    };
    Ok(parts.iter().unique().flat_map(build_part_terms).collect())
}

/// Sine and cosine terms for the harmonics 1 to `order`.
pub fn build_fourier_terms(
    sheet: &TimeSeriesTable,
    period: Option<f64>,
    order: usize,
) -> Result<Vec<(String, CalendarTerm)>, String> {
    let rows = match (period, sheet.frequency) {
        (Some(period), _) => period,
        (None, Frequency::Yearly | Frequency::Numbered) => {
            return Err(
                "These rows have no dates, so the length of a year is unknown. Enter the seasonal period."
                    .into(),
            );
        }
        (None, frequency) => frequency.periods_per_year().unwrap_or(f64::INFINITY),
    };
    if 2.0 * order as f64 > rows {
        return Err(format!(
            "A seasonal period of {rows} rows allows at most {} pairs.",
            (rows / 2.0).floor()
        ));
    }
    let cycle = period.map_or("year".into(), |period| period.to_string());
    let shapes = [("sin", f64::sin as fn(f64) -> f64), ("cos", f64::cos)];
    // At the Nyquist frequency the sine is always 0.
    let terms = (1..=order)
        .cartesian_product(shapes)
        .filter(|(harmonic, shape)| shape.0 == "cos" || 2.0 * (*harmonic as f64) < rows);
    Ok(terms
        .map(|(turns, (name, shape))| {
            (
                format!("{name}{turns}_{cycle}"),
                CalendarTerm::Fourier { period, harmonic: turns, function: shape },
            )
        })
        .collect())
}
