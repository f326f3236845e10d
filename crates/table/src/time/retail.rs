//! Retail calendars: quarters of 4, 4 and 5 weeks in any order, and a 53rd week every five or six years.

use itertools::Itertools;

use super::{
    compute_fraction, find_mode,
    timestamp::{Timestamp, WEEK, YEAR},
};

const MONTH: i64 = YEAR / 12;

/// Period 0 is dated `anchor`.
#[derive(Clone, Debug, PartialEq)]
pub(super) struct RetailCycle {
    anchor: Timestamp,
    /// The weeks from the date of period 0 to that of period 1, from 1 to 2 and from 2 to 3.
    week_counts: [i64; 3],
    /// Whether `anchor` directly follows a 53rd week. Without one in the file, every year has 52.
    follows_leap_week: bool,
}

impl RetailCycle {
    /// Periods of 4, 4 and 5 weeks in ISO years, of which 2020 had 53 weeks.
    pub fn create_iso_445() -> Self {
        let anchor = Timestamp::from_ymd(2021, 1, 4).unwrap_or_default();
        Self { anchor, week_counts: [4, 4, 5], follows_leap_week: true }
    }

    /// The cycle that reproduces nine in ten of the sorted `times`, if there is one.
    pub fn infer(times: &[Timestamp]) -> Option<Self> {
        let last = *times.last()?;
        let steps = |anchor: Timestamp| {
            let period = move |time: &Timestamp| round_to_months(time.0 - anchor.0);
            let neighbours =
                times.iter().tuple_windows().filter(move |(from, to)| period(to) == period(from) + 1);
            neighbours
                .map(move |(from, to)| (period(from).rem_euclid(3) as usize, (to.0 - from.0) / WEEK, *to))
        };
        let infer_week_counts = |anchor: Timestamp| {
            [0, 1, 2]
                .map(|position| find_mode(steps(anchor).filter(|step| step.0 == position).map(|step| step.1)))
        };
        let usual = infer_week_counts(last);
        let leap = steps(last).filter(|&(position, weeks, _)| weeks == usual[position] + 1).last();
        let anchor = leap.map_or(last, |(.., date)| date);
        let cycle =
            Self { anchor, week_counts: infer_week_counts(anchor), follows_leap_week: leap.is_some() };
        // The file may not show which day the years follow, so only the latest two years have to match exactly.
        let latest = &times[times.len().saturating_sub(24)..];
        let is_cycle = times.len() >= 6 && cycle.week_counts.iter().sorted().eq(&[4, 4, 5]);
        (is_cycle && compute_fraction(latest, |&time| cycle.get_date(cycle.get_period(time)) == time) >= 0.9)
            .then_some(cycle)
    }

    /// Returns the period whose date is nearest to `timestamp`.
    pub fn get_period(&self, timestamp: Timestamp) -> i64 {
        let estimate = round_to_months(timestamp.0 - self.anchor.0);
        (estimate - 1..=estimate + 1)
            .min_by_key(|&period| (self.get_date(period).0 - timestamp.0).abs())
            .unwrap_or(estimate)
    }

    pub fn get_date(&self, period: i64) -> Timestamp {
        let (year, position) = (period.div_euclid(12), period.rem_euclid(12) as usize);
        // A 53rd week puts the year's first date at the end of the seven days in which it can fall.
        let year_weeks =
            if self.follows_leap_week { (year * YEAR + WEEK / 14).div_euclid(WEEK) } else { 52 * year };
        let weeks = year_weeks + self.week_counts.iter().cycle().take(position).sum::<i64>();
        Timestamp(self.anchor.0 + weeks * WEEK)
    }
}

fn round_to_months(seconds: i64) -> i64 {
    (seconds + MONTH / 2).div_euclid(MONTH)
}
