//! The step between the periods of a series.

use std::{cmp::Ordering, fmt, str::FromStr};

use serde::{Deserialize, Serialize};

use super::timestamp::{DAY, HOUR, MINUTE, Timestamp, WEEK, YEAR};

/// Ordered from the finest to the coarsest, then the two that have no calendar. It is serialised by its
/// [`name`](Self::name).
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
#[serde(try_from = "String", into = "String")]
pub enum Frequency {
    /// A step of this many seconds that is not one hour, one day or one week.
    Fixed(u32),
    Hourly,
    Daily,
    /// Daily, with some weekdays closed.
    BusinessDaily,
    Weekly,
    SemiMonthly,
    /// Twelve periods a year, of 4, 4 and 5 weeks in any order.
    Retail,
    Monthly,
    /// A step of 2, 4 or 6 months.
    Months(u8),
    Quarterly,
    Yearly,
    Irregular,
    /// Rows with no dates. Each `Timestamp` holds a row's number, from 1.
    Numbered,
}

const NAMED_FREQUENCIES: [(&str, Frequency); 11] = [
    ("hourly", Frequency::Hourly),
    ("daily", Frequency::Daily),
    ("business_daily", Frequency::BusinessDaily),
    ("weekly", Frequency::Weekly),
    ("semi_monthly", Frequency::SemiMonthly),
    ("retail_445", Frequency::Retail),
    ("monthly", Frequency::Monthly),
    ("quarterly", Frequency::Quarterly),
    ("yearly", Frequency::Yearly),
    ("irregular", Frequency::Irregular),
    ("numbered", Frequency::Numbered),
];

const FIXED_UNITS: [(&str, i64); 5] =
    [("week", WEEK), ("day", DAY), ("hour", HOUR), ("minute", MINUTE), ("second", 1)];

impl Frequency {
    /// The frequency with a step of `seconds`, which is positive and under a year.
    pub fn from_seconds(seconds: i64) -> Self {
        match seconds {
            HOUR => Self::Hourly,
            DAY => Self::Daily,
            WEEK => Self::Weekly,
            _ => Self::Fixed(seconds as u32),
        }
    }

    /// The step in seconds, if all steps have the same length.
    pub fn fixed_seconds(self) -> Option<i64> {
        match self {
            Self::Fixed(seconds) => Some(seconds.into()),
            Self::Hourly => Some(HOUR),
            Self::Daily | Self::BusinessDaily => Some(DAY),
            Self::Weekly => Some(WEEK),
            _ => None,
        }
    }

    /// The step in calendar months, if it is a whole number of them.
    pub fn month_count(self) -> Option<i64> {
        match self {
            Self::Monthly => Some(1),
            Self::Months(count) => Some(count.into()),
            Self::Quarterly => Some(3),
            Self::Yearly => Some(12),
            _ => None,
        }
    }

    /// The mean length of a step in seconds. `None` without a calendar.
    pub fn mean_seconds(self) -> Option<i64> {
        match self {
            Self::SemiMonthly => Some(YEAR / 24),
            Self::Retail => Some(YEAR / 12),
            _ => self.fixed_seconds().or(self.month_count().map(|count| count * YEAR / 12)),
        }
    }

    pub fn has_calendar(self) -> bool {
        self.mean_seconds().is_some()
    }

    pub fn is_subdaily(self) -> bool {
        self.fixed_seconds().is_some_and(|seconds| seconds < DAY)
    }

    /// The step as a count of its largest whole unit, for the frequencies that have no name of their own.
    fn split_step(self) -> Option<(i64, &'static str)> {
        match self {
            Self::Months(count) => Some((count.into(), "month")),
            Self::Fixed(seconds) => FIXED_UNITS
                .iter()
                .find(|(_, length)| i64::from(seconds) % length == 0)
                .map(|&(unit, length)| (i64::from(seconds) / length, unit)),
            _ => None,
        }
    }

    /// The name in experiments and results, such as `monthly` or `15_minutes`.
    pub fn name(self) -> String {
        match self.split_step() {
            Some((1, unit)) => format!("1_{unit}"),
            Some((count, unit)) => format!("{count}_{unit}s"),
            None => NAMED_FREQUENCIES
                .iter()
                .find(|(_, frequency)| *frequency == self)
                .map_or_else(String::new, |(name, _)| (*name).to_owned()),
        }
    }

    /// The noun for one period. Its plural ends in `s`.
    pub fn unit(self) -> &'static str {
        match self {
            Self::Fixed(1) => "second",
            Self::Fixed(60) => "minute",
            Self::Fixed(900) => "quarter-hour",
            Self::Fixed(1800) => "half-hour",
            Self::Fixed(seconds) if i64::from(seconds) == 2 * WEEK => "fortnight",
            Self::Hourly => "hour",
            Self::Daily | Self::BusinessDaily => "day",
            Self::Weekly => "week",
            Self::SemiMonthly => "half-month",
            Self::Monthly => "month",
            Self::Quarterly => "quarter",
            Self::Months(6) => "half-year",
            Self::Yearly => "year",
            Self::Fixed(_) | Self::Months(_) | Self::Retail => "period",
            Self::Irregular | Self::Numbered => "row",
        }
    }

    /// How many periods count as a year when a rate is annualised. Markets trade on 252 days.
    pub fn periods_per_year(self) -> Option<f64> {
        match self {
            Self::BusinessDaily => Some(252.0),
            _ => self.mean_seconds().map(|seconds| ((365 * DAY) as f64 / seconds as f64).round()),
        }
    }

    /// Formats the period of `timestamp` for display.
    pub fn format_label(self, timestamp: Timestamp) -> String {
        let civil = timestamp.to_civil();
        let pattern = match self {
            Self::Numbered => return format!("row {}", timestamp.0),
            Self::Quarterly => return format!("{} Q{}", civil.year(), (civil.month() + 2) / 3),
            Self::Yearly => "%Y",
            Self::Monthly | Self::Months(_) => "%b %Y",
            Self::Fixed(seconds) if seconds % 60 != 0 => "%-d %b %Y %H:%M:%S",
            Self::Irregular if timestamp.time_of_day() != 0 => "%-d %b %Y %H:%M",
            _ if self.is_subdaily() => "%-d %b %Y %H:%M",
            _ => "%-d %b %Y",
        };
        civil.strftime(pattern).to_string()
    }

    /// Formats the period of `timestamp` for machine-readable output: an ISO date, or a row number.
    pub fn format_iso(self, timestamp: Timestamp) -> String {
        if self == Self::Numbered { timestamp.0.to_string() } else { timestamp.to_string() }
    }

    fn sort_key(self) -> (i64, bool) {
        let is_second = matches!(self, Self::BusinessDaily | Self::Monthly | Self::Numbered);
        (self.mean_seconds().unwrap_or(i64::MAX), is_second)
    }
}

impl Ord for Frequency {
    fn cmp(&self, other: &Self) -> Ordering {
        self.sort_key().cmp(&other.sort_key())
    }
}

impl PartialOrd for Frequency {
    fn partial_cmp(&self, other: &Self) -> Option<Ordering> {
        Some(self.cmp(other))
    }
}

impl FromStr for Frequency {
    type Err = String;

    fn from_str(name: &str) -> Result<Self, String> {
        let parse_step = || {
            let (count, unit) = name.split_once('_')?;
            let (count, unit) = (count.parse::<u16>().ok()?, unit.trim_end_matches('s'));
            if unit == "month" {
                return [2, 4, 6].contains(&count).then_some(Self::Months(count as u8));
            }
            let seconds = i64::from(count) * FIXED_UNITS.iter().find(|(known, _)| *known == unit)?.1;
            (1..YEAR).contains(&seconds).then(|| Self::from_seconds(seconds))
        };
        let named = NAMED_FREQUENCIES.iter().find(|(known, _)| *known == name);
        named
            .map(|&(_, frequency)| frequency)
            .or_else(parse_step)
            .ok_or(format!("\"{name}\" is not a frequency"))
    }
}

impl TryFrom<String> for Frequency {
    type Error = String;

    fn try_from(name: String) -> Result<Self, String> {
        name.parse()
    }
}

impl From<Frequency> for String {
    fn from(frequency: Frequency) -> Self {
        frequency.name()
    }
}

/// An adjective, as in "15-minute data".
impl fmt::Display for Frequency {
    fn fmt(&self, formatter: &mut fmt::Formatter) -> fmt::Result {
        formatter.pad(&match (self, self.split_step()) {
            (_, Some((count, unit))) => format!("{count}-{unit}"),
            (Self::SemiMonthly, _) => "twice-monthly".to_owned(),
            (Self::Retail, _) => "4-4-5".to_owned(),
            _ => self.name().replace('_', " "),
        })
    }
}
