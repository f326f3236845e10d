//! Puts a column of timestamps with UTC offsets on one local clock.

use foldhash::HashMap;
use itertools::Itertools;

use crate::{
    TimeZone, Timestamp,
    read::{ReadContext, assumptions::create_assumption},
    time::timestamp::{DAY, HOUR},
};

/// The offsets, in minutes, of the inhabited zones that are not a whole number of hours from UTC.
const FRACTIONAL_OFFSETS: [i64; 9] = [-210, -150, 210, 270, 330, 345, 390, 570, 630];

/// Adjusts `timestamps`, which are as written. `get_offset` gives a row's offset from UTC in minutes.
pub(super) fn apply_time_zone(
    timestamps: &mut [Option<Timestamp>],
    get_offset: impl Fn(usize) -> Option<i16>,
    name: &str,
    context: &mut ReadContext,
) {
    let mut row_counts = HashMap::<i16, usize>::default();
    let offsets = timestamps.iter().positions(Option::is_some).filter_map(&get_offset);
    offsets.dedup_with_count().for_each(|(count, offset)| *row_counts.entry(offset).or_default() += count);
    let Some((&commonest, _)) = row_counts.iter().max_by_key(|&(&offset, &count)| (count, offset)) else {
        return;
    };
    let target = match context.options.time_zone {
        Some(TimeZone::Written) => return,
        Some(TimeZone::Utc) => 0,
        _ if row_counts.len() == 1 => {
            if commonest == 0 && round_local_midnights(timestamps) {
                let text =
                    "The times in {columns} are local midnight written in UTC, so each is read as that day";
                context.add_column_assumption(name, create_assumption(text, "Keep UTC", "time_zone", "utc"));
            }
            return;
        }
        // Daily data keeps its own dates.
        _ if timestamps.iter().flatten().map(|timestamp| timestamp.time_of_day()).all_equal() => return,
        _ if is_daylight_saving(&row_counts, timestamps, &get_offset) => {
            let text = "The times in {columns} are kept in local time across daylight saving changes";
            return context
                .add_column_assumption(name, create_assumption(text, "Use UTC", "time_zone", "utc"));
        }
        _ => {
            let (sign, size) = (if commonest < 0 { '-' } else { '+' }, commonest.abs());
            let text = format!(
                "The times in {{columns}} are converted to their most common offset, UTC{sign}{:02}:{:02}",
                size / 60,
                size % 60
            );
            context.add_column_assumption(
                name,
                create_assumption(text, "Keep them as written", "time_zone", "written"),
            );
            commonest
        }
    };
    for (row, timestamp) in timestamps.iter_mut().enumerate() {
        if let (Some(timestamp), Some(offset)) = (timestamp, get_offset(row)) {
            timestamp.0 += 60 * i64::from(target - offset);
        }
    }
}

/// Whether the offsets are the summer and winter time of one zone: two, which share only the days of the change.
fn is_daylight_saving(
    row_counts: &HashMap<i16, usize>,
    timestamps: &[Option<Timestamp>],
    get_offset: impl Fn(usize) -> Option<i16>,
) -> bool {
    if row_counts.keys().collect_tuple().is_none_or(|(one, other)| (one - other).abs() > 60) {
        return false;
    }
    let pairs = timestamps
        .iter()
        .enumerate()
        .filter_map(|(row, timestamp)| Some(((*timestamp)?.days(), get_offset(row)?)));
    let pairs: foldhash::HashSet<_> = pairs.dedup().collect();
    let day_count = pairs.iter().map(|&(day, _)| day).unique().count();
    pairs.len() - day_count <= 2 + day_count / 20
}

/// Rounds UTC timestamps to their local day if all of them are midnight in one zone. Returns whether it did.
fn round_local_midnights(timestamps: &mut [Option<Timestamp>]) -> bool {
    let times = timestamps
        .iter()
        .flatten()
        .map(|timestamp| timestamp.time_of_day())
        .dedup()
        .unique()
        .take(3)
        .collect_vec();
    // UTC+13 is summer in New Zealand. Midnight at UTC-11 and UTC-12 is too rare to consider.
    let get_offset = |time: i64| if time >= 11 * HOUR { DAY - time } else { -time };
    if times.iter().any(|time| time % 60 != 0) {
        return false;
    }
    let offsets = times.into_iter().map(|time| get_offset(time) / 60).sorted().collect_vec();
    let is_zone = |&offset: &i64| {
        (offset % 60 == 0 && (-600..=780).contains(&offset)) || FRACTIONAL_OFFSETS.contains(&offset)
    };
    let is_plausible = match offsets[..] {
        [offset] => offset != 0,
        // No zone between UTC+5 and UTC+9 has daylight saving.
        [winter, summer] => summer - winter == 60 && !(300..540).contains(&winter),
        _ => false,
    };
    if !is_plausible || !offsets.iter().all(is_zone) {
        return false;
    }
    let round = |timestamp: Timestamp| Timestamp(timestamp.0 + get_offset(timestamp.time_of_day()));
    let written = timestamps.iter().flatten().copied().sorted_unstable().dedup().collect_vec();
    let rounded = written.iter().copied().map(round).dedup().collect_vec();
    let are_month_starts = |dates: &[Timestamp]| dates.iter().all(|date| date.to_civil().day() == 1);
    let are_weekdays = |dates: &[Timestamp]| dates.iter().all(|date| date.weekday() < 5);
    let is_supported = if are_month_starts(&written) || are_month_starts(&rounded) {
        are_month_starts(&rounded)
    } else {
        // 12:00, 11:00 and 18:00 UTC are likelier to be the hour of a reading. A market's close stays on its weekday.
        let is_weekly = written.iter().map(|date| date.weekday()).all_equal();
        !matches!(offsets[..], [360 | 720 | 780])
            && (is_weekly || !are_weekdays(&written) || are_weekdays(&rounded))
    };
    let is_local_midnight = is_supported && rounded.len() == written.len() && written.len() >= 3;
    if is_local_midnight {
        timestamps.iter_mut().flatten().for_each(|timestamp| *timestamp = round(*timestamp));
    }
    is_local_midnight
}
