//! Sorts the seasonal periods of a dated series into short cycles and the year.

use serde::{Deserialize, Serialize};

use crate::dates::{DAY, DAYS_PER_YEAR};

/// A period counts once the history holds this many cycles of it.
const MIN_CYCLES: f64 = 2.25;

#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
pub struct Cycles {
    /// The shortest period, such as the day of hourly data or the week of daily data. 1 if there is none.
    pub short: usize,
    /// The longest period below a year. It equals `short` if there is only one.
    pub long: usize,
    /// The period that stands for the year, if the calendar allows one.
    pub year: Option<usize>,
    pub slots_per_day: f64,
}

impl Cycles {
    /// `timestamps` are those of the history. Returns `None` if they span no time.
    pub fn new(timestamps: &[i64], periods: &[usize]) -> Option<Self> {
        let span = Some(timestamps.last()? - timestamps.first()?).filter(|&span| span > 0)?;
        let slots_per_day = (timestamps.len() - 1) as f64 * DAY as f64 / span as f64;
        let is_year = |&period: &usize| (period as f64 / slots_per_day / DAYS_PER_YEAR - 1.0).abs() < 0.08;
        let usable = periods.iter().copied().filter(|period| {
            *period > 1 && !is_year(period) && MIN_CYCLES * *period as f64 <= timestamps.len() as f64
        });
        Some(Self {
            short: usable.clone().min().unwrap_or(1),
            long: usable.max().unwrap_or(1),
            year: periods.iter().copied().find(is_year),
            slots_per_day,
        })
    }

    pub fn is_weekly_or_finer(&self) -> bool {
        self.slots_per_day > 1.0 / 7.5
    }

    pub fn is_subdaily(&self) -> bool {
        self.slots_per_day > 1.1
    }

    /// Whether each slot lies within one day, so that a date can have an effect on it.
    pub fn resolves_days(&self) -> bool {
        self.slots_per_day > 0.25
    }

    /// Returns the number of slots over which the size of ordinary variation is measured.
    pub fn get_memory(&self) -> usize {
        (4 * self.long).max(60)
    }

    /// The number of slots in whose multiples the features measure time.
    pub fn get_time_scale(&self) -> usize {
        self.short.max(4)
    }
}
