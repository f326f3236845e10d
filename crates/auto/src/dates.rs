//! Rules by which a day recurs, such as "25 December" or "the last Monday of May".

use holdout_series::compute_easter_offset;
use jiff::civil::Date;
use jiff::tz::Offset;
use serde::{Deserialize, Serialize};

pub const DAY: i64 = 86_400;
pub const DAYS_PER_YEAR: f64 = 365.2422;

/// Returns the number of days from 1970-01-01 to the local `timestamp`, which is in seconds.
pub fn get_day(timestamp: i64) -> i64 {
    timestamp.div_euclid(DAY)
}

pub fn get_date(day: i64) -> Date {
    let timestamp = jiff::Timestamp::from_second(day * DAY).unwrap_or(jiff::Timestamp::MAX);
    Offset::UTC.to_datetime(timestamp).date()
}

/// Returns 0 for Monday.
pub fn get_weekday(day: i64) -> usize {
    (day + 3).rem_euclid(7) as usize
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
pub enum DayRule {
    Date {
        month: i8,
        day: i8,
    },
    /// `ordinal` counts from 1, and -1 is the last.
    NthWeekday {
        month: i8,
        weekday: usize,
        ordinal: i8,
    },
    DaysAfterEaster(i16),
    /// Counted from the fourth Thursday of November.
    DaysAfterThanksgiving(i16),
    /// Counts from 1, and -1 is the last.
    DayOfMonth(i8),
    /// The day of the month, or the Monday after it if that is a weekend.
    WeekdayOnOrAfter(i8),
    /// The day of the month (-1 is the last), or the Friday before it if that is a weekend.
    WeekdayOnOrBefore(i8),
}

impl DayRule {
    /// Lists the rules that `day` satisfies.
    pub fn list_for_day(day: i64) -> Vec<Self> {
        let (date, weekday) = (get_date(day), get_weekday(day));
        let (month, days_left) = (date.month(), date.days_in_month() - date.day());
        let mut rules = vec![
            Self::Date { month, day: date.day() },
            Self::NthWeekday { month, weekday, ordinal: (date.day() + 6) / 7 },
            Self::DayOfMonth(date.day()),
        ];
        rules.extend((days_left < 7).then_some(Self::NthWeekday { month, weekday, ordinal: -1 }));
        rules.extend((days_left == 0).then_some(Self::DayOfMonth(-1)));
        let march_22 = 81 + i16::from(date.in_leap_year());
        let after_easter = date.day_of_year() - march_22 - compute_easter_offset(date.year().into()) as i16;
        rules.extend(
            matches!(after_easter, -6..=1 | -48 | -47 | 39 | 50 | 60)
                .then_some(Self::DaysAfterEaster(after_easter)),
        );
        let from_thursday = (weekday as i16 + 6) % 7 - 2;
        let is_thanksgiving = |date: Date| date.month() == 11 && (22..=28).contains(&date.day());
        if month >= 11 && is_thanksgiving(get_date(day - i64::from(from_thursday))) {
            rules.push(Self::DaysAfterThanksgiving(from_thursday));
        }
        if weekday < 5 {
            let shifts = |is_next_to_weekend: bool| 0..=if is_next_to_weekend { 2 } else { 0 };
            rules.extend(
                shifts(weekday == 0).map(|shift| Self::WeekdayOnOrAfter(get_date(day - shift).day())),
            );
            for later in shifts(weekday == 4).map(|shift| get_date(day + shift)) {
                rules.push(Self::WeekdayOnOrBefore(later.day()));
                rules.extend((later == later.last_of_month()).then_some(Self::WeekdayOnOrBefore(-1)));
            }
        }
        rules
    }

    /// Returns the prior probability that the rule's days are special in a series of human activity.
    pub fn get_prior(self) -> f64 {
        match self {
            Self::Date { month: 12, day: 24..=26 | 31 } | Self::Date { month: 1, day: 1 } => 0.5,
            Self::DaysAfterEaster(-2..=1)
            | Self::Date { month: 5, day: 1 }
            | Self::Date { month: 7, day: 4 } => 0.25,
            Self::DaysAfterEaster(_) | Self::DaysAfterThanksgiving(_) => 0.1,
            Self::NthWeekday { weekday: 0, .. } | Self::Date { .. } => 0.02,
            Self::DayOfMonth(-1 | 1 | 15) => 0.02,
            Self::NthWeekday { .. } => 0.001,
            Self::DayOfMonth(_) | Self::WeekdayOnOrAfter(_) | Self::WeekdayOnOrBefore(_) => 0.003,
        }
    }

    pub fn is_monthly(self) -> bool {
        matches!(self, Self::DayOfMonth(_) | Self::WeekdayOnOrAfter(_) | Self::WeekdayOnOrBefore(_))
    }
}
