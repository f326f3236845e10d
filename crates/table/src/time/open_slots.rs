//! The weekdays and times of day at which a series has values.

use itertools::Itertools;

use super::timestamp::{DAY, MINUTE, Timestamp, WEEK};
use crate::text::format_list;

const WEEKDAY_NAMES: [&str; 7] =
    ["Mondays", "Tuesdays", "Wednesdays", "Thursdays", "Fridays", "Saturdays", "Sundays"];
/// Opening hours change, so only this many of the latest weeks decide them.
const WINDOW_WEEKS: i64 = 12;
/// The same for open weekdays, in days with a row.
const WINDOW_DAYS: usize = 250;
/// A schedule that has held for this many weeks replaces the earlier one.
const RECENT_WEEKS: i64 = 8;

/// A week cut into slots of `step` seconds from Monday's midnight. At least one is open and one is closed.
#[derive(Clone, Debug, PartialEq)]
pub(super) struct OpenSlots {
    step: i64,
    /// For each slot, how many slots up to and including it are open.
    cumulative_counts: Vec<u32>,
}

impl OpenSlots {
    fn from_mask(step: i64, mask: &[bool]) -> Option<Self> {
        let accumulate = |count: &mut u32, &is_open: &bool| {
            *count += u32::from(is_open);
            Some(*count)
        };
        (!mask.iter().all_equal())
            .then(|| Self { step, cumulative_counts: mask.iter().scan(0, accumulate).collect() })
    }

    pub fn monday_to_friday() -> Option<Self> {
        Self::from_mask(DAY, &[true, true, true, true, true, false, false])
    }

    /// The open weekdays of sorted `days`, which fall on distinct days. `None` if all are open.
    pub fn infer_weekdays(days: &[Timestamp]) -> Option<Self> {
        Self::from_mask(DAY, &find_open_weekdays(days))
    }

    /// The opening hours of the sorted, distinct `times`, which are `step` seconds apart. `None` if it never closes.
    pub fn infer_hours(times: &[Timestamp], step: i64) -> Option<Self> {
        let last = *times.last().filter(|_| step >= MINUTE && DAY % step == 0)?;
        let times = &times[times.partition_point(|time| time.0 <= last.0 - WINDOW_WEEKS * WEEK)..];
        let day_length = (DAY / step) as usize;
        let days = times.iter().map(|time| time.start_of_day()).dedup().collect_vec();
        // For each slot: how often it has a row, and how often it falls on a day that has rows.
        let mut counts = vec![(0, 0); 7 * day_length];
        times.iter().for_each(|&time| counts[locate_slot(time, step).1].0 += 1);
        for (day, offset) in days.iter().cartesian_product(0..DAY / step) {
            let time = Timestamp(day.0 + offset * step);
            counts[locate_slot(time, step).1].1 += usize::from(time.0 + step > times[0].0 && time <= last);
        }
        let is_daily_open = |offset: usize| {
            let slots = counts.iter().skip(offset).step_by(day_length);
            let (present, possible) = slots.fold((0, 0), |sum, slot| (sum.0 + slot.0, sum.1 + slot.1));
            possible < 2 || present * 10 > possible
        };
        let daily_mask = (0..day_length).map(is_daily_open).collect_vec();
        let has_opening_hours = daily_mask.contains(&false);

        let mut mask = Vec::new();
        for (slots, is_open) in counts.chunks(day_length).zip(find_open_weekdays(&days)) {
            // A weekday may open later or close earlier than the others. Other absent slots are missing values.
            let is_used = |&(present, possible): &(usize, usize)| possible < 2 || present * 4 > possible;
            let used = (0..day_length).filter(|&offset| daily_mask[offset] && is_used(&slots[offset]));
            let hours = used.minmax().into_option().filter(|_| has_opening_hours);
            let is_within =
                |offset: usize| hours.is_none_or(|(first, last)| (first..=last).contains(&offset));
            mask.extend((0..day_length).map(|offset| is_open && daily_mask[offset] && is_within(offset)));
        }
        Self::from_mask(step, &mask)
    }

    fn is_slot_open(&self, slot: usize) -> bool {
        self.cumulative_counts[slot]
            > slot.checked_sub(1).map_or(0, |previous| self.cumulative_counts[previous])
    }

    pub fn is_open(&self, time: Timestamp) -> bool {
        self.is_slot_open(locate_slot(time, self.step).1)
    }

    pub fn count_per_week(&self) -> usize {
        self.cumulative_counts.last().map_or(0, |&count| count as usize)
    }

    /// The number of open slots in each open day, if they all have as many.
    pub fn count_per_day(&self) -> Option<usize> {
        self.list_days().iter().map(Vec::len).filter(|&count| count > 0).all_equal_value().ok()
    }

    /// The open slots from a fixed origin up to and including the slot of `time`.
    pub fn count_until(&self, time: Timestamp) -> i64 {
        let (week, slot) = locate_slot(time, self.step);
        week * self.count_per_week() as i64 + i64::from(self.cumulative_counts[slot])
    }

    /// For each weekday, the offsets of its open slots.
    fn list_days(&self) -> [Vec<usize>; 7] {
        let day_length = (DAY / self.step) as usize;
        std::array::from_fn(|day| {
            (0..day_length).filter(|offset| self.is_slot_open(day * day_length + offset)).collect()
        })
    }

    /// Such as `on Sundays, and outside 08:00 to 17:00`. `phase` is the seconds into a slot at which rows are dated.
    pub fn describe_closure(&self, phase: i64) -> String {
        let days = self.list_days();
        let weekdays = match &days.iter().positions(Vec::is_empty).collect_vec()[..] {
            [] => None,
            [5, 6] => Some("at weekends".to_owned()),
            closed => Some(format!("on {}", format_list(closed.iter().map(|&day| WEEKDAY_NAMES[day])))),
        };
        let day_length = (DAY / self.step) as usize;
        let offsets = days.iter().flatten().copied().sorted().dedup().collect_vec();
        let format_time = |offset: usize| {
            Timestamp(offset as i64 * self.step + phase).to_civil().strftime("%H:%M").to_string()
        };
        let hours = match (offsets[0], offsets[offsets.len() - 1]) {
            _ if offsets.len() == day_length => None,
            (first, last) if last - first + 1 == day_length => Some("at some times of day".to_owned()),
            (first, last) => Some(format!("outside {} to {}", format_time(first), format_time(last))),
        };
        weekdays.into_iter().chain(hours).join(", and ")
    }
}

/// The week of `time`, counted from Monday 29 December 1969, and its slot in that week.
fn locate_slot(time: Timestamp, step: i64) -> (i64, usize) {
    let seconds = time.0 + 3 * DAY;
    (seconds.div_euclid(WEEK), (seconds.rem_euclid(WEEK) / step) as usize)
}

fn count_weekdays(days: &[Timestamp]) -> [i64; 7] {
    let mut counts = [0; 7];
    days.iter().for_each(|day| counts[day.weekday()] += 1);
    counts
}

/// A weekday is closed if it has at most a quarter of the rows of the busiest one, unless the latest weeks keep to another schedule.
fn find_open_weekdays(days: &[Timestamp]) -> [bool; 7] {
    let days = &days[days.len().saturating_sub(WINDOW_DAYS)..];
    let (Some(first), Some(last)) = (days.first(), days.last()) else { return [true; 7] };
    let counts = count_weekdays(days);
    let span = last.days() - first.days();
    if span >= 28 {
        let busiest = counts.into_iter().max().unwrap_or(0);
        let recent_start = days.partition_point(|day| day.days() <= last.days() - 7 * RECENT_WEEKS);
        let recent = count_weekdays(&days[recent_start..]);
        let is_regular = recent.iter().all(|&count| count == 0 || count >= RECENT_WEEKS - 2);
        return std::array::from_fn(
            |day| if is_regular { recent[day] > 0 } else { counts[day] * 4 > busiest },
        );
    }
    // In under four weeks one absent day proves nothing, but an absent weekend or a weekday absent twice does.
    let has_closed_weekend = span + first.weekday() as i64 >= 7 && counts[5] + counts[6] == 0;
    std::array::from_fn(|weekday| {
        let occurs_twice = (weekday as i64 - first.weekday() as i64).rem_euclid(7) + 7 <= span;
        counts[weekday] > 0 || !(occurs_twice || (weekday >= 5 && has_closed_weekend))
    })
}
