//! The day within each month on which a series is dated.

use super::{
    find_mode,
    timestamp::{DAY, Timestamp},
};

#[derive(Clone, Copy, Debug, PartialEq)]
pub(super) enum DayOfMonth {
    Last,
    /// Clamped to the month's length.
    Fixed(i64),
    LastWorkday,
    FirstWorkday,
    /// The first `weekday` (Monday is 0) on or after `day`, such as the second Tuesday.
    WeekdayFrom {
        weekday: i64,
        day: i64,
    },
    /// The last `weekday` of the month.
    LastWeekday(i64),
}

impl DayOfMonth {
    /// The rule that reproduces the most of `times`.
    pub fn infer(times: &[Timestamp]) -> Self {
        let days = || times.iter().map(|time| i64::from(time.to_civil().day()));
        let fixed = Self::Fixed(find_mode(days()));
        let weekday = find_mode(times.iter().map(|time| time.weekday() as i64));
        let nth =
            Self::WeekdayFrom { weekday, day: 1 + 7 * find_mode(days().map(|day| (day - 1) / 7)).min(3) };
        let rules =
            [Self::Last, fixed, Self::LastWorkday, Self::FirstWorkday, Self::LastWeekday(weekday), nth];
        rules.into_iter().min_by_key(|rule| rule.count_mismatches(times)).unwrap_or(fixed)
    }

    pub fn count_mismatches(self, times: &[Timestamp]) -> usize {
        times.iter().filter(|time| self.resolve_date(time.months()).days() != time.days()).count()
    }

    /// The date in the month `months`, counted from the year 0.
    pub fn resolve_date(self, months: i64) -> Timestamp {
        let (year, month) = (months.div_euclid(12).clamp(-9999, 9999), months.rem_euclid(12) + 1);
        let first = Timestamp::from_ymd(year, month, 1).unwrap_or_default();
        let last = Timestamp::from(first.to_civil().date().last_of_month());
        let add_days = |date: Timestamp, days: i64| Timestamp(date.0 + days * DAY);
        match self {
            Self::Last => last,
            Self::Fixed(day) => add_days(first, day - 1).min(last),
            Self::LastWorkday => add_days(last, -(last.weekday().saturating_sub(4) as i64)),
            Self::FirstWorkday => add_days(first, [0, 0, 0, 0, 0, 2, 1][first.weekday()]),
            Self::WeekdayFrom { weekday, day } => {
                let start = add_days(first, day - 1);
                add_days(start, (weekday - start.weekday() as i64).rem_euclid(7))
            }
            Self::LastWeekday(weekday) => add_days(last, -(last.weekday() as i64 - weekday).rem_euclid(7)),
        }
    }

    /// The two days of twice-monthly `times`, the earlier first.
    pub fn infer_pair(times: &[Timestamp]) -> [Self; 2] {
        const MONTH_END: i64 = 31;
        let days =
            times.iter().map(|&time| match Self::Last.resolve_date(time.months()).days() == time.days() {
                true => MONTH_END,
                false => time.to_civil().day().into(),
            });
        let one = find_mode(days.clone());
        let other = find_mode(days.filter(|day| (10..=20).contains(&(day - one).abs()))).max(1);
        [one.min(other), one.max(other)].map(Self::Fixed)
    }
}
