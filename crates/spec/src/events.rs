//! The user's events and scenarios, and the ranges of dates in which they are given.

use std::fmt;
use std::str::FromStr;

use holdout_table::{DAY, Frequency, Timestamp};
use serde::{Deserialize, Serialize};

use crate::Date;

/// An inclusive range, written as `2026-11-27` or `2026-11-27..2026-11-30`. A date without a time of day covers
/// its entire day.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
#[serde(try_from = "String", into = "String")]
pub struct DateRange {
    pub start: Timestamp,
    pub end: Timestamp,
    /// Whether `start` and `end` are the numbers of rows that have no dates.
    pub is_numbered: bool,
}

impl DateRange {
    /// The range that selects the period `date` and no other.
    pub fn from_period(date: Date, frequency: Frequency) -> Self {
        let is_numbered = frequency == Frequency::Numbered;
        if is_numbered || frequency.is_subdaily() || frequency == Frequency::Irregular {
            return Self { start: date.0, end: date.0, is_numbered };
        }
        Self::from_day(date.0.days())
    }

    /// The entire day that is `day` days after 1 January 1970.
    pub fn from_day(day: i64) -> Self {
        Self { start: Timestamp(day * DAY), end: Timestamp((day + 1) * DAY - 1), is_numbered: false }
    }

    /// Parses one or more ranges that are separated by commas.
    pub fn parse_list(text: &str) -> Result<Vec<Self>, String> {
        text.trim().trim_end_matches(',').split(',').map(str::parse).collect()
    }
}

impl FromStr for DateRange {
    type Err = String;

    fn from_str(text: &str) -> Result<Self, String> {
        let text = text.trim();
        let parse_bound = |bound: &str| {
            let Ok(Date(time, is_numbered)) = Date::try_from(bound.trim().to_owned()) else {
                return Err(format!(
                    "\"{text}\" is not a date or a range of dates. Write it like 2026-11-27 or 2026-11-27..2026-11-30."
                ));
            };
            let is_day = !is_numbered && !bound.contains(':') && time.0 % DAY == 0;
            Ok(if is_day {
                Self::from_day(time.days())
            } else {
                Self { start: time, end: time, is_numbered }
            })
        };
        let (first, last) = text.split_once("..").unwrap_or((text, text));
        let (first, last) = (parse_bound(first)?, parse_bound(last)?);
        if first.is_numbered != last.is_numbered {
            return Err(format!("The range \"{text}\" mixes a date and a row number."));
        }
        if last.end < first.start {
            return Err(format!("The range \"{text}\" ends before it starts."));
        }
        Ok(Self { end: last.end, ..first })
    }
}

impl fmt::Display for DateRange {
    fn fmt(&self, formatter: &mut fmt::Formatter) -> fmt::Result {
        let has_whole_days = self.start.0 % DAY == 0 && (self.end.0 + 1) % DAY == 0;
        let [start, end] = [self.start, self.end].map(|time| match (self.is_numbered, has_whole_days) {
            (true, _) => format!("row {}", time.0),
            (_, true) => time.to_civil().date().to_string(),
            _ => time.to_civil().to_string(),
        });
        if start == end { formatter.write_str(&start) } else { write!(formatter, "{start}..{end}") }
    }
}

impl TryFrom<String> for DateRange {
    type Error = String;

    fn try_from(text: String) -> Result<Self, String> {
        text.parse()
    }
}

impl From<DateRange> for String {
    fn from(range: DateRange) -> Self {
        range.to_string()
    }
}

/// Something that happens on known dates, past and future, such as a sale.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Event {
    pub name: String,
    pub dates: Vec<DateRange>,
}

impl FromStr for Event {
    type Err = String;

    /// Parses `NAME=DATES`.
    fn from_str(text: &str) -> Result<Self, String> {
        let (name, dates) = split_assignment(text)
            .ok_or("Write an event as NAME=DATES, such as Sale=2026-11-27..2026-11-30,2027-11-26.")?;
        Ok(Self { name, dates: DateRange::parse_list(dates)? })
    }
}

/// Overrides a known column or an event beyond the target's last value.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct FutureValue {
    pub column: String,
    pub value: f64,
    /// Empty for every future period.
    #[serde(default)]
    pub dates: Vec<DateRange>,
}

impl FromStr for FutureValue {
    type Err = String;

    /// Parses `COLUMN=VALUE` or `COLUMN=VALUE@DATES`.
    fn from_str(text: &str) -> Result<Self, String> {
        let (column, assignment) = split_assignment(text)
            .ok_or("Write a future value as COLUMN=VALUE or COLUMN=VALUE@DATES, such as Price=9.49.")?;
        let (value, dates) = match assignment.split_once('@') {
            Some((value, dates)) => (value.trim(), DateRange::parse_list(dates)?),
            None => (assignment.trim(), Vec::new()),
        };
        let value =
            match value.to_lowercase().as_str() {
                "yes" | "true" | "on" => 1.0,
                "no" | "false" | "off" => 0.0,
                number => number.parse().ok().filter(|number: &f64| number.is_finite()).ok_or_else(|| {
                    format!("The value \"{value}\" is not yes, no or a number such as 9.49.")
                })?,
            };
        Ok(Self { column, value, dates })
    }
}

/// Splits `NAME=REST`. The name may contain `=`, and must not be blank.
fn split_assignment(text: &str) -> Option<(String, &str)> {
    let (name, rest) = text.rsplit_once('=')?;
    (!name.trim().is_empty()).then(|| (name.trim().to_owned(), rest))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn ranges_keep_their_meaning_when_written_and_parsed() {
        for text in ["2026-11-27", "1969-12-30..2026-11-30", "2026-11-27T00:00:00", "row 3..row 9"] {
            assert_eq!(text.parse::<DateRange>().unwrap().to_string(), text);
        }
        let evening: DateRange = "2026-11-27 18:00..2026-11-27".parse().unwrap();
        assert_eq!(evening.end.0 - evening.start.0, 6 * 3600 - 1);
        assert_eq!(evening.to_string().parse(), Ok(evening));
    }

    #[test]
    fn invalid_events_and_future_values_name_the_cause() {
        let get_error = |text: &str| text.parse::<Event>().unwrap_err();
        assert!(get_error("2026-11-27").contains("NAME=DATES"));
        assert!(get_error("Sale=2026-11-30..2026-11-27").contains("ends before it starts"));
        assert!(get_error("Sale=27/11/2026").contains("\"27/11/2026\" is not a date"));
        assert!("Price=9,49".parse::<FutureValue>().unwrap_err().contains("\"9,49\""));
        let promotion: FutureValue = "Promotion=yes@2027-01-04,2027-01-06".parse().unwrap();
        assert_eq!((promotion.value, promotion.dates.len()), (1.0, 2));
    }
}
