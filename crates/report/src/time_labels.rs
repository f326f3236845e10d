//! Labels for the steps and the horizon of a forecast.

use holdout_spec::Results;
use holdout_spec::text::pluralize;
use holdout_table::{DAY, Frequency, Timestamp};
use itertools::Itertools;

/// Business-daily data has its open weekdays counted over this many of the latest periods.
const WEEKDAY_SAMPLE_SIZE: usize = 60;

/// Formats the period of `time`, with the weekday for daily and finer data: `Mon 4 Jan 2027`.
pub fn format_step_label(frequency: Frequency, time: Timestamp) -> String {
    let label = frequency.format_label(time);
    match frequency.fixed_seconds() {
        Some(..=DAY) => format!("{} {label}", time.to_civil().strftime("%a")),
        _ => label,
    }
}

/// `in Jun 2028`, `on Sun 3 Jan 2027`
pub fn format_time_phrase(frequency: Frequency, time: Timestamp) -> String {
    let preposition = match frequency {
        Frequency::Monthly | Frequency::Quarterly | Frequency::Yearly | Frequency::Numbered => "in",
        Frequency::Months(_) => "in the period from",
        Frequency::Weekly => "in the week of",
        _ => "on",
    };
    format!("{preposition} {}", format_step_label(frequency, time))
}

/// A number of periods, in the largest unit that counts them exactly.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Duration {
    pub count: usize,
    pub unit: &'static str,
}

impl Duration {
    /// `season` is the number of periods in a week of daily data, or in a day of finer data.
    pub fn new(period_count: usize, frequency: Frequency, season: usize) -> Self {
        let is_whole = season > 1 && period_count.is_multiple_of(season);
        let is_day = frequency.fixed_seconds().is_some_and(|step| step * season as i64 == DAY);
        let (count, unit) = match frequency {
            Frequency::Daily | Frequency::BusinessDaily if is_whole => (period_count / season, "week"),
            Frequency::BusinessDaily => (period_count, "open day"),
            Frequency::Hourly if period_count <= 48 => (period_count, "hour"),
            _ if is_whole && is_day => (period_count / season, "day"),
            _ => (period_count, frequency.unit()),
        };
        Self { count, unit }
    }

    /// The length of the forecast in `results`.
    pub fn from_forecast(results: &Results) -> Self {
        let (frequency, steps) = (results.target.frequency, &results.forecast);
        let season = match (frequency, frequency.fixed_seconds()) {
            (Frequency::Daily, _) => 7,
            (Frequency::BusinessDaily, _) => {
                let history = results.future_forecast.iter().flat_map(|future| &future.history.time);
                history.rev().take(WEEKDAY_SAMPLE_SIZE).unique_by(|date| date.0.weekday()).count()
            }
            (_, Some(step)) if steps.iter().tuple_windows().all(|(a, b)| b.time.0.0 - a.time.0.0 == step) => {
                (DAY / step) as usize
            }
            // The forecast skips closed periods, so its steps do not measure the time that it spans.
            (Frequency::Hourly, _) => return Self { count: steps.len(), unit: "open hour" },
            _ if frequency.is_subdaily() => return Self { count: steps.len(), unit: "open period" },
            _ => 1,
        };
        Self::new(steps.len(), frequency, season)
    }

    /// `4 weeks`, `1 month`
    pub fn format_label(self) -> String {
        pluralize(self.count, self.unit)
    }

    /// Completes "the next …": `4 weeks`, `month`.
    pub fn format_noun(self) -> String {
        if self.count == 1 { self.unit.into() } else { self.format_label() }
    }
}
