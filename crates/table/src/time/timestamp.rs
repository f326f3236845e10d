use std::{fmt, str::FromStr};

use jiff::{
    SignedDuration,
    civil::{Date, DateTime},
};
use serde::{Deserialize, Serialize};

use crate::ReadError;

pub(crate) const MINUTE: i64 = 60;
pub(crate) const HOUR: i64 = 60 * MINUTE;
/// In seconds.
pub const DAY: i64 = 24 * HOUR;
pub(crate) const WEEK: i64 = 7 * DAY;
/// The mean Gregorian year of 365.2425 days, in seconds.
pub(crate) const YEAR: i64 = 31_556_952;
const EPOCH: DateTime = DateTime::constant(1970, 1, 1, 0, 0, 0, 0);

/// Seconds since the start of 1970 on a wall clock, with no time zone.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize)]
pub struct Timestamp(pub i64);

impl Timestamp {
    /// Midnight on that day, if there is such a day.
    pub fn from_ymd(year: i64, month: i64, day: i64) -> Option<Timestamp> {
        let date = Date::new(year.try_into().ok()?, month.try_into().ok()?, day.try_into().ok()?);
        date.ok().map(Timestamp::from)
    }

    pub fn to_civil(self) -> DateTime {
        EPOCH.saturating_add(SignedDuration::from_secs(self.0))
    }

    /// Whole days since the start of 1970.
    pub fn days(self) -> i64 {
        self.0.div_euclid(DAY)
    }

    /// Monday is 0.
    pub fn weekday(self) -> usize {
        (self.days() + 3).rem_euclid(7) as usize
    }

    /// Whole months since the year 0.
    pub(crate) fn months(self) -> i64 {
        let civil = self.to_civil();
        i64::from(civil.year()) * 12 + i64::from(civil.month()) - 1
    }

    pub(crate) fn time_of_day(self) -> i64 {
        self.0.rem_euclid(DAY)
    }

    pub(crate) fn start_of_day(self) -> Timestamp {
        Timestamp(self.0 - self.time_of_day())
    }

    /// Whether clocks may go forward or back here: on a Sunday night in spring or autumn of either hemisphere.
    pub(crate) fn may_be_clock_change(self) -> bool {
        self.weekday() == 6
            && self.time_of_day() < 4 * HOUR
            && matches!(self.to_civil().month(), 3 | 4 | 9..=11)
    }
}

impl From<DateTime> for Timestamp {
    fn from(civil: DateTime) -> Self {
        Timestamp(civil.duration_since(EPOCH).as_secs())
    }
}

impl From<Date> for Timestamp {
    fn from(date: Date) -> Self {
        Timestamp(date.duration_since(EPOCH.date()).as_secs())
    }
}

impl fmt::Display for Timestamp {
    fn fmt(&self, formatter: &mut fmt::Formatter) -> fmt::Result {
        let civil = self.to_civil();
        formatter.pad(&if self.time_of_day() == 0 { civil.date().to_string() } else { civil.to_string() })
    }
}

impl FromStr for Timestamp {
    type Err = ReadError;

    fn from_str(text: &str) -> Result<Self, ReadError> {
        let create_error = |_| ReadError::new(format!("\"{text}\" is not a date. Write it like 2024-01-31."));
        text.trim().parse::<DateTime>().map(Timestamp::from).map_err(create_error)
    }
}
