//! Parses a date from a cell. The order of day and month, and the century, are resolved for the whole column.

use jiff::civil::{ISOWeekDate, Weekday};

use super::{
    time_of_day::{TimeOfDay, split_time_of_day, strip_annotation},
    vocabulary::{is_weekday, parse_month, parse_period_prefix},
    year_label::{YearLabel, is_year, parse_split_year},
};
use crate::{DateOrder, Frequency, Timestamp};

#[derive(Clone, Copy, Debug, PartialEq)]
enum Token<'a> {
    /// A value, and how many digits it has.
    Digits(i64, usize),
    Word(&'a str),
}
use Token::{Digits, Word};

#[derive(Clone, Copy, Debug, PartialEq)]
enum DateFields {
    /// A year, and a quarter, month or week of it.
    Period(i64, i64),
    Day(i64, i64, i64),
    /// Three numbers in the order written. `true` if the last is a year in full.
    Unordered([i64; 3], bool),
}

/// A year below 100 was written with two digits.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) struct WrittenDate {
    fields: DateFields,
    /// The length of the period that it names.
    pub granularity: Frequency,
    pub time_of_day: TimeOfDay,
}

pub(crate) const DATE_ORDERS: [DateOrder; 3] =
    [DateOrder::DayFirst, DateOrder::MonthFirst, DateOrder::YearFirst];

impl WrittenDate {
    pub fn parse(cell: &str) -> Option<Self> {
        if !(4..=64).contains(&cell.len()) || !cell.bytes().any(|byte| byte.is_ascii_digit()) {
            return None;
        }
        let (date, time_of_day) = match split_time_of_day(cell).or_else(|| split_compact_timestamp(cell)) {
            Some(parts) => parts,
            // 1990:01 and 1990:Q1 are periods, but 09:30:00 is not a date.
            None if strip_annotation(cell)
                .split_once(':')
                .is_some_and(|(year, _)| YearLabel::parse(year).is_none()) =>
            {
                return None;
            }
            None => (cell, TimeOfDay::default()),
        };
        let date = strip_annotation(date);
        let (fields, granularity) = parse_fields_with_weekday(date).or_else(|| parse_fiscal_year(date))?;
        let written = Self { fields, granularity, time_of_day };
        // With `last_year` 2099, the year 00 is 2000, a leap year.
        DATE_ORDERS.iter().any(|&order| written.to_timestamp(order, 2099).is_some()).then_some(written)
    }

    /// Parses a year and an ISO week: `202405` or `2024-05`.
    pub fn parse_year_week(cell: &str) -> Option<(Self, i64)> {
        let (year, week) = cell.split_at_checked(4)?;
        let week = week.strip_prefix(['-', '/', '_', ' ']).or((week.len() == 2).then_some(week))?;
        let year = year.parse().ok().filter(|&year| is_year(year))?;
        let week = i64::from(week.parse::<u8>().ok().filter(|&week| week <= 53)?);
        Some((
            Self {
                fields: DateFields::Period(year, week),
                granularity: Frequency::Weekly,
                time_of_day: TimeOfDay::default(),
            },
            week,
        ))
    }

    pub fn is_unordered(&self) -> bool {
        matches!(self.fields, DateFields::Unordered(..))
    }

    /// The year as written, and the two numbers after it.
    fn get_fields(&self, order: DateOrder) -> Option<(i64, i64, i64)> {
        Some(match (self.fields, order) {
            (DateFields::Period(year, part), _) => (year, part, 1),
            (DateFields::Day(year, month, day), _)
            | (DateFields::Unordered([day, month, year], _), DateOrder::DayFirst)
            | (DateFields::Unordered([month, day, year], _), DateOrder::MonthFirst)
            | (DateFields::Unordered([year, month, day], false), DateOrder::YearFirst) => (year, month, day),
            (DateFields::Unordered(_, true), DateOrder::YearFirst) => return None,
        })
    }

    pub fn get_two_digit_year(&self, order: DateOrder) -> Option<i64> {
        self.get_fields(order).map(|(year, ..)| year).filter(|&year| year < 100)
    }

    /// A period is dated by its first day. A year of two digits is the latest that is not after `last_year`.
    pub fn to_timestamp(self, order: DateOrder, last_year: i64) -> Option<Timestamp> {
        let (year, part, day) = self.get_fields(order)?;
        let year = if year < 100 { last_year - (last_year - year).rem_euclid(100) } else { year };
        let date = match self.granularity {
            Frequency::Daily => Timestamp::from_ymd(year, part, day),
            granularity => get_period_start(year, granularity, part),
        };
        Some(Timestamp(date?.0 + i64::from(self.time_of_day.seconds)))
    }
}

pub(crate) fn get_period_start(year: i64, granularity: Frequency, part: i64) -> Option<Timestamp> {
    match granularity {
        Frequency::Weekly => {
            let week = ISOWeekDate::new(year.try_into().ok()?, part.try_into().ok()?, Weekday::Monday);
            week.ok().map(|week| week.date().into())
        }
        Frequency::Quarterly => Timestamp::from_ymd(year, part.checked_mul(3)? - 2, 1),
        _ => Timestamp::from_ymd(year, part, 1),
    }
}

/// The digits of `2024013109`, `202401310930` or `20240131T093000`, as the date and the time of day.
fn split_compact_timestamp(cell: &str) -> Option<(&str, TimeOfDay)> {
    let (date, time) = cell.split_at_checked(8)?;
    let offset_minutes = time.ends_with('Z').then_some(0);
    let time = time.trim_start_matches(['T', ' ', '_']).trim_end_matches('Z');
    let are_digits = date.bytes().chain(time.bytes()).all(|byte| byte.is_ascii_digit());
    // Earlier years would be mistaken for Unix time.
    if !are_digits || !matches!(time.len(), 2 | 4 | 6) || !("1900".."2100").contains(&date) {
        return None;
    }
    let parse_pair =
        |start: usize| time.get(start..start + 2).and_then(|pair| pair.parse().ok()).unwrap_or(0);
    Some((date, TimeOfDay::new([0, 2, 4].map(parse_pair), offset_minutes)?))
}

/// `FY21` or `FY 2020/21`.
fn parse_fiscal_year(date: &str) -> Option<(DateFields, Frequency)> {
    let label = YearLabel::parse(date.starts_with(['F', 'f', 'G']).then_some(date)?)?;
    Some((DateFields::Period(label.year, 1), Frequency::Yearly))
}

/// Parses `date`, or else `date` without a weekday before or after it. "mar" is both March and a Tuesday.
fn parse_fields_with_weekday(date: &str) -> Option<(DateFields, Frequency)> {
    const PUNCTUATION: [char; 5] = [' ', '\u{a0}', ',', '.', '-'];
    let without_prefix = || {
        let rest = date.trim_start_matches(char::is_alphabetic);
        is_weekday(&date[..date.len() - rest.len()]).then(|| rest.trim_start_matches(PUNCTUATION))
    };
    let without_suffix = || {
        let date = date.trim_end_matches('.').trim_end_matches("-feira");
        let rest = date.trim_end_matches(char::is_alphabetic);
        is_weekday(&date[rest.len()..]).then(|| rest.trim_end_matches(PUNCTUATION))
    };
    parse_fields(date).or_else(|| {
        parse_fields(without_prefix().or_else(without_suffix)?)
            .filter(|&(_, granularity)| granularity == Frequency::Daily)
    })
}

/// Writes the numbers and words of `date` to `tokens`, skipping filler words, and returns their count.
fn tokenize_date<'a>(date: &'a str, tokens: &mut [Token<'a>; 4]) -> Option<usize> {
    let (mut rest, mut count) = (date, 0);
    while !rest.is_empty() {
        let is_number = super::starts_with_digit(rest);
        let is_token_char = |c: char| if is_number { c.is_ascii_digit() } else { c.is_alphabetic() };
        let (run, after) = rest.split_at(rest.find(|c| !is_token_char(c)).unwrap_or(rest.len()));
        rest = after.trim_start_matches([' ', '\u{a0}', '-', '/', '.', ',', ':', '\'', '_']);
        let is_filler = || {
            [
                "st", "nd", "rd", "th", "er", "of", "de", "del", "den", "le", "feira", "FY", "YR", "年",
                "月", "日",
            ]
            .contains(&run)
        };
        if is_number || !is_filler() {
            let token = if is_number { Digits(run.parse().ok()?, run.len()) } else { Word(run) };
            *tokens.get_mut(count).filter(|_| !run.is_empty())? = token;
            count += 1;
        }
    }
    Some(count)
}

fn parse_fields(date: &str) -> Option<(DateFields, Frequency)> {
    let mut tokens = [Word(""); 4];
    let count = tokenize_date(date, &mut tokens)?;
    let year = |year: i64, digits: usize| (digits == 2 || (digits == 4 && is_year(year))).then_some(year);
    let period = |year, granularity, part| Some((DateFields::Period(year, part), granularity));
    let day = |year, month, day| Some((DateFields::Day(year, month, day), Frequency::Daily));
    let half = |word: &str, half: i64| matches!(word, "S" | "H").then_some(2 * half - 1);
    // A point or a comma suggests a decimal number, such as 2020.5 or 1,2020.
    let is_number = date.contains(['.', ',']);
    match tokens[..count] {
        [Digits(y, 4)] if !is_number => period(year(y, 4)?, Frequency::Yearly, 1),
        [Digits(n, 6)] if !is_number => period(year(n / 100, 4)?, Frequency::Monthly, n % 100),
        [Digits(n, 8)] if !is_number => day(year(n / 10_000, 4)?, n / 100 % 100, n % 100),
        [Digits(y, 4), Digits(m @ 1..=12, 1..=2)] if !is_number => period(year(y, 4)?, Frequency::Monthly, m),
        [Digits(m, digits @ 1..=2), Digits(y, 4)] if !is_number || digits == 2 => {
            period(year(y, 4)?, Frequency::Monthly, m)
        }
        [Digits(_, 4), Digits(..)] => period(parse_split_year(date)?, Frequency::Yearly, 1),
        [Digits(y, digits), Word(name)] | [Word(name), Digits(y, digits)] => {
            period(year(y, digits)?, Frequency::Monthly, parse_month(name)?)
        }
        [Digits(y @ 1000.., 4), Digits(m, 1..=2), Digits(d, 1..=2)] => day(y, m, d),
        // 1.2.10 is a version.
        [Digits(_, 1), Digits(..), Digits(_, 2)] | [Digits(..), Digits(_, 1), Digits(_, 2)]
            if date.contains('.') =>
        {
            None
        }
        [Digits(a, 1..=2), Digits(b, 1..=2), Digits(c, digits @ (2 | 4))] => {
            Some((DateFields::Unordered([a, b, c], digits == 4), Frequency::Daily))
        }
        [Digits(y, 4), Word(word), Digits(n, 1..=2)] => {
            match (parse_month(word), parse_period_prefix(word)) {
                (Some(m), _) => day(y, m, n),
                (_, Some(granularity)) => period(year(y, 4)?, granularity, n),
                _ => period(year(y, 4)?, Frequency::Quarterly, half(word, n)?),
            }
        }
        [Digits(n, 1..=2), Word(word), Digits(y, digits)]
        | [Word(word), Digits(n, 1..=2), Digits(y, digits)] => match parse_month(word) {
            Some(m) => day(year(y, digits)?, m, n),
            None => period(year(y, digits)?, parse_period_prefix(word)?, n),
        },
        [Digits(y, 4), Digits(n, 1), Word(word)] => period(year(y, 4)?, parse_period_prefix(word)?, n),
        _ => None,
    }
}
