//! Numbers the periods of a frequency, and dates them as the file does.

use itertools::Itertools;

use super::{
    day_of_month::DayOfMonth,
    find_mode,
    frequency::Frequency,
    open_slots::OpenSlots,
    retail::RetailCycle,
    steps::list_steps,
    timestamp::{DAY, HOUR, Timestamp, WEEK, YEAR},
};

/// The dates of the periods follow this many of the latest rows.
const WINDOW_ROWS: usize = 250;

/// A step, the dates that it falls on, and the slots of the week in which the series is open.
#[derive(Clone, Debug, PartialEq)]
pub struct Calendar {
    frequency: Frequency,
    mapping: PeriodMapping,
    /// `None` if every period is open.
    open_slots: Option<OpenSlots>,
    /// Whether a date ends its period, as under the name "Week ending".
    is_dated_by_end: bool,
}

/// The mapping between timestamps and period numbers. `clock` is the time of day of each date, in seconds.
#[derive(Clone, Debug, PartialEq)]
enum PeriodMapping {
    /// Period `n` is dated `origin + n * step`, and starts `lead` seconds before that.
    Fixed {
        step: i64,
        origin: i64,
        lead: i64,
    },
    /// Periods of `count` months start in the month `first` (January is 0), and are dated `offset` months later.
    Months {
        count: i64,
        first: i64,
        offset: i64,
        day: DayOfMonth,
        clock: i64,
    },
    /// A period starts `lead` seconds before its date.
    HalfMonths {
        days: [DayOfMonth; 2],
        clock: i64,
        lead: i64,
    },
    Retail {
        cycle: RetailCycle,
        lead: i64,
    },
}

impl Calendar {
    /// Periods dated by their start, weeks from Monday, and business from Monday to Friday.
    pub fn from_frequency(frequency: Frequency) -> Self {
        let mapping = match (frequency, frequency.fixed_seconds(), frequency.month_count()) {
            (_, Some(step), _) => {
                PeriodMapping::Fixed { step, origin: if step % WEEK == 0 { -3 * DAY } else { 0 }, lead: 0 }
            }
            (_, _, Some(count)) => {
                PeriodMapping::Months { count, first: 0, offset: 0, day: DayOfMonth::Fixed(1), clock: 0 }
            }
            (Frequency::SemiMonthly, ..) => {
                PeriodMapping::HalfMonths { days: [1, 16].map(DayOfMonth::Fixed), clock: 0, lead: 0 }
            }
            (Frequency::Retail, ..) => {
                PeriodMapping::Retail { cycle: RetailCycle::create_iso_445(), lead: 0 }
            }
            _ => PeriodMapping::Fixed { step: 1, origin: 0, lead: 0 },
        };
        let open_slots = OpenSlots::monday_to_friday().filter(|_| frequency == Frequency::BusinessDaily);
        Self { frequency, mapping, open_slots, is_dated_by_end: false }
    }

    /// The calendar that the latest of the sorted `times` follow. A date that a holiday moved stays in its period.
    pub fn infer(times: &[Timestamp], frequency: Frequency) -> Self {
        let mut calendar = Self::from_frequency(frequency);
        let latest = &times[times.len().saturating_sub(WINDOW_ROWS)..];
        let usual_clock = find_mode(latest.iter().map(|time| time.time_of_day()));
        match &mut calendar.mapping {
            _ if !frequency.has_calendar() => {}
            PeriodMapping::Fixed { step, origin, lead } if *step % DAY == 0 => {
                // A 53rd week shifts periods of 4 or 13 weeks, so few rows decide.
                let latest = if *step > WEEK { &latest[latest.len().saturating_sub(3)..] } else { latest };
                *origin = find_mode(latest.iter().map(|time| time.start_of_day().0.rem_euclid(*step)))
                    + usual_clock;
                *lead = *step / DAY / 2 * DAY + usual_clock;
            }
            PeriodMapping::Fixed { step, origin, lead } => {
                // The origin lies within the first step, so that jitter around a full hour keeps its slot.
                let granularity = if *step % 60 == 0 { 60 } else { 1 };
                let phases = latest.iter().map(|time| {
                    ((time.0 + granularity / 2).div_euclid(granularity) * granularity).rem_euclid(*step)
                });
                (*origin, *lead) = (find_mode(phases), *step / 2);
            }
            PeriodMapping::Months { count, offset, day, clock, .. } => {
                *offset = find_mode(latest.iter().map(|time| time.months().rem_euclid(*count)));
                (*day, *clock) = (DayOfMonth::infer(latest), usual_clock);
            }
            PeriodMapping::HalfMonths { days, clock, lead } => {
                (*days, *clock, *lead) = (DayOfMonth::infer_pair(latest), usual_clock, WEEK);
            }
            PeriodMapping::Retail { cycle, lead } => {
                if let Some(inferred) = RetailCycle::infer(latest) {
                    (*cycle, *lead) = (inferred, 2 * WEEK);
                }
            }
        }
        calendar.infer_open_slots(times);
        calendar
    }

    /// Closes the weekdays and the times of day at which the sorted `times` have hardly a row.
    pub(super) fn infer_open_slots(&mut self, times: &[Timestamp]) {
        let Some(step) = self.frequency.fixed_seconds() else { return };
        let dates = || times.iter().map(|&time| self.get_date(self.get_period(time))).dedup().collect_vec();
        if self.frequency == Frequency::BusinessDaily {
            self.open_slots = OpenSlots::infer_weekdays(&dates()).or_else(OpenSlots::monday_to_friday);
        } else if step < DAY {
            self.open_slots = OpenSlots::infer_hours(&dates(), step);
        }
    }

    /// The same calendar with no closed period.
    pub(super) fn clear_closed_periods(&mut self) {
        self.open_slots = None;
        if self.frequency == Frequency::BusinessDaily {
            self.frequency = Frequency::Daily;
        }
    }

    pub(super) fn set_dated_by_end(&mut self, is_dated_by_end: bool) {
        self.is_dated_by_end = is_dated_by_end;
    }

    /// Makes years and quarters start in `month`, counted from 1.
    pub(super) fn set_year_start(&mut self, month: u8) {
        if let PeriodMapping::Months { count, first, .. } = &mut self.mapping {
            *first = (i64::from(month) - 1).rem_euclid(*count);
        }
    }

    pub fn frequency(&self) -> Frequency {
        self.frequency
    }

    /// Returns the number of the period that contains `timestamp`. Closed periods have numbers too.
    pub fn get_period(&self, timestamp: Timestamp) -> i64 {
        let find_latest_start = |estimate: i64, lead: i64| {
            let mut candidates = (estimate - 2..=estimate + 2).rev();
            candidates.find(|&period| self.get_date(period).0 - lead <= timestamp.0).unwrap_or(estimate)
        };
        match &self.mapping {
            PeriodMapping::Fixed { step, origin, lead } => (timestamp.0 - origin + lead).div_euclid(*step),
            PeriodMapping::Months { count, first, .. } => (timestamp.months() - first).div_euclid(*count),
            PeriodMapping::HalfMonths { lead, .. } => find_latest_start(2 * timestamp.months(), *lead),
            PeriodMapping::Retail { cycle, lead } => find_latest_start(cycle.get_period(timestamp), *lead),
        }
    }

    pub fn get_date(&self, period: i64) -> Timestamp {
        match &self.mapping {
            PeriodMapping::Fixed { step, origin, .. } => Timestamp(origin + period * step),
            PeriodMapping::Months { count, first, offset, day, clock } => {
                Timestamp(day.resolve_date(period * count + first + offset).0 + clock)
            }
            PeriodMapping::HalfMonths { days, clock, .. } => {
                Timestamp(days[period.rem_euclid(2) as usize].resolve_date(period.div_euclid(2)).0 + clock)
            }
            PeriodMapping::Retail { cycle, .. } => cycle.get_date(period),
        }
    }

    /// Whether `timestamp` lies in the period that is dated `date`. A week starts on the weekday of its date.
    pub fn contains(&self, date: Timestamp, timestamp: Timestamp) -> bool {
        let period = self.get_period(date);
        let get_day = |period: i64| self.get_date(period).days();
        if self.frequency.month_count().is_some()
            || !(Frequency::BusinessDaily < self.frequency && self.frequency.has_calendar())
        {
            self.get_period(timestamp) == period
        } else if timestamp.days() == date.days() {
            true
        } else if self.is_dated_by_end {
            (get_day(period - 1) + 1..=get_day(period)).contains(&timestamp.days())
        } else {
            (get_day(period)..get_day(period + 1)).contains(&timestamp.days())
        }
    }

    pub fn is_open(&self, date: Timestamp) -> bool {
        self.open_slots.as_ref().is_none_or(|slots| slots.is_open(date))
    }

    pub fn has_closed_periods(&self) -> bool {
        self.open_slots.is_some()
    }

    /// When the series is closed, such as `on Sundays`.
    pub fn describe_closure(&self) -> Option<String> {
        Some(self.open_slots.as_ref()?.describe_closure(self.get_date(0).time_of_day()))
    }

    /// Returns the index of the open period that contains `timestamp`, or of the latest before it. Consecutive open
    /// periods have consecutive indices, so the index gives the position in every season.
    pub fn get_open_index(&self, timestamp: Timestamp) -> i64 {
        let period = self.get_period(timestamp);
        self.open_slots.as_ref().map_or(period, |slots| slots.count_until(self.get_date(period)))
    }

    /// Yields the dates of the open periods after `timestamp`, or before it if `direction` is -1.
    pub fn iter_open_dates(&self, timestamp: Timestamp, direction: i64) -> impl Iterator<Item = Timestamp> {
        let period = self.get_period(timestamp);
        (1..).map(move |step| self.get_date(period + step * direction)).filter(|&date| self.is_open(date))
    }

    /// The fraction of the open periods, from the first of the sorted `times` to the last, that they fill.
    pub fn compute_coverage(&self, times: &[Timestamp]) -> f64 {
        let (Some(&first), Some(&last)) = (times.first(), times.last()) else { return 0.0 };
        (times.len() as f64 / (self.get_open_index(last) - self.get_open_index(first) + 1) as f64).min(1.0)
    }

    /// The seasonal periods in open periods, shortest first. `None` if only the values can tell.
    pub fn list_seasons(&self) -> Option<Vec<usize>> {
        let step = self.frequency.mean_seconds()?;
        let count_in = |seconds: i64| ((seconds + step / 2) / step) as usize;
        let seasons = match &self.open_slots {
            Some(slots) if step == DAY => {
                let week = slots.count_per_week();
                vec![week, (week as i64 * YEAR / WEEK) as usize]
            }
            Some(slots) => slots.count_per_day().into_iter().chain([slots.count_per_week()]).collect(),
            None if step == HOUR => vec![24, 168, count_in(YEAR)],
            None if step == DAY => vec![7, 365],
            None if step > DAY => vec![count_in(YEAR)],
            None if step >= 60 && DAY % step == 0 => vec![count_in(DAY), count_in(WEEK)],
            None => return None,
        };
        Some(seasons.into_iter().filter(|&season| season > 1).dedup().collect())
    }
}

/// Dates beyond an irregular series, at its median step. Steps of whole months stay whole months.
pub(super) fn extrapolate_irregular(times: &[Timestamp], count: usize) -> Vec<Timestamp> {
    let Some(&last) = times.last().filter(|_| count > 0) else { return Vec::new() };
    let steps = list_steps(times);
    let step = steps.get(steps.len() / 2).copied().unwrap_or(DAY);
    let months = times.windows(2).map(|pair| pair[1].months() - pair[0].months()).all_equal_value();
    let day = DayOfMonth::infer(&times[times.len().saturating_sub(24)..]);
    let ahead = |periods: i64| match months {
        Ok(months) if months > 1 => day.resolve_date(last.months() + months * periods),
        _ => Timestamp(last.0 + step * periods),
    };
    (1..=count as i64).map(ahead).collect()
}

impl Frequency {
    /// Whether `one` and `other` lie in the same period of [`Calendar::from_frequency`].
    pub fn is_same_period(self, one: Timestamp, other: Timestamp) -> bool {
        let calendar = Calendar::from_frequency(self);
        calendar.get_period(one) == calendar.get_period(other)
    }
}
