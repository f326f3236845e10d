//! Infers the order of day and month, and the century, from all the dates of a column.

use itertools::Itertools;

use super::{outlying_dates::MainSpan, scan::TextDictionary};
use crate::{
    DateOrder, Frequency, Timestamp,
    read::cell::date::{DATE_ORDERS, WrittenDate},
    time::calendar::Calendar,
};

/// By default, a two-digit year lies in the 100 years up to this one.
pub(super) const DEFAULT_LAST_YEAR: i64 = 2040;

pub(super) fn to_timestamps(
    dates: &[Option<WrittenDate>],
    order: DateOrder,
    last_year: i64,
) -> Vec<Option<Timestamp>> {
    dates.iter().map(|date| date.and_then(|date| date.to_timestamp(order, last_year))).collect()
}

/// The latest year among dates with two-digit years. A few mistyped years do not move the rest to another century.
pub(super) fn infer_last_year(dates: &[Option<WrittenDate>], order: DateOrder) -> Option<i64> {
    let counts = dates.iter().flatten().filter_map(|date| date.get_two_digit_year(order)).counts();
    let years = counts.keys().copied().sorted_unstable().collect_vec();
    let is_isolated = |year: &i64| {
        counts[year] <= 3 && [1, 99].iter().all(|step| !counts.contains_key(&((year + step) % 100)))
    };
    let (isolated, usual): (Vec<i64>, Vec<i64>) = years.iter().copied().partition(is_isolated);
    let are_few = isolated.iter().map(|year| counts[year]).sum::<usize>() * 8 <= counts.values().sum();
    find_last_year(&years, dates, order).max(find_last_year(&usual, dates, order).filter(|_| are_few))
}

/// The sorted two-digit `years` end where the longest run of unused years begins.
fn find_last_year(years: &[i64], dates: &[Option<WrittenDate>], order: DateOrder) -> Option<i64> {
    let gaps = years
        .iter()
        .zip(years.iter().cycle().skip(1))
        .map(|(&year, &next)| ((next - year - 1).rem_euclid(100), year));
    let (unused, last) = gaps.max()?;
    // If all 100 years occur, use the earlier of the column's first and last dates.
    let ends = [dates.iter().flatten().next(), dates.iter().flatten().next_back()];
    let last = if unused > 0 {
        last
    } else {
        ends.into_iter().flatten().filter_map(|date| date.get_two_digit_year(order)).min()?
    };
    Some(DEFAULT_LAST_YEAR - (DEFAULT_LAST_YEAR - last).rem_euclid(100))
}

/// Infers the date order from the range of the fields, from even spacing, or from the dates being sorted.
pub(super) fn infer_date_order(
    dates: &[Option<WrittenDate>],
    dictionary: &TextDictionary,
) -> Option<DateOrder> {
    let example =
        dictionary.texts[dates.iter().position(|date| date.is_some_and(|date| date.is_unordered()))?];
    let read = |order| {
        to_timestamps(dates, order, infer_last_year(dates, order).unwrap_or(DEFAULT_LAST_YEAR))
            .into_iter()
            .flatten()
            .collect_vec()
    };
    let candidates = DATE_ORDERS
        .map(|order| (order, read(order)))
        .into_iter()
        .max_set_by_key(|(_, timestamps)| timestamps.len());
    if let [(order, _)] = candidates[..] {
        return Some(order);
    }
    let without_outliers = |(order, mut timestamps): (DateOrder, Vec<Timestamp>)| {
        if let Some(span) = MainSpan::find(timestamps.iter().copied()) {
            timestamps.retain(|timestamp| span.days.contains(&timestamp.days()));
        }
        (order, timestamps)
    };
    // No locale writes the month first with dots as separators.
    let has_dots = example.split(' ').any(|word| word.matches('.').count() >= 2);
    choose_by_spacing(candidates.clone())
        .or_else(|| choose_by_spacing(candidates.into_iter().map(without_outliers).collect()))
        .or(has_dots.then_some(DateOrder::DayFirst))
}

/// Returns the only one of `candidates` whose dates are evenly spaced, or sorted.
fn choose_by_spacing(mut candidates: Vec<(DateOrder, Vec<Timestamp>)>) -> Option<DateOrder> {
    let regularity = |timestamps: &[Timestamp]| {
        let times = timestamps
            .iter()
            .map(|time| Timestamp(time.0 - time.time_of_day()))
            .sorted_unstable()
            .dedup()
            .collect_vec();
        match Frequency::infer(&times) {
            Frequency::Irregular => 0.0,
            frequency => Calendar::infer(&times, frequency).compute_coverage(&times),
        }
    };
    // A two-digit year rarely comes first, so that order must be the only evenly spaced one.
    if let Some((order, timestamps)) = candidates.pop_if(|(order, _)| *order == DateOrder::YearFirst)
        && timestamps.len() >= 6
        && regularity(&timestamps) >= 0.8
        && candidates.iter().all(|(_, timestamps)| regularity(timestamps) < 0.5)
    {
        return Some(order);
    }
    let [(one, ones), (other, others)] = &candidates[..] else {
        return candidates.first().map(|candidate| candidate.0);
    };
    let in_sequence = |timestamps: &[Timestamp]| {
        timestamps.len() >= 6 && (timestamps.is_sorted() || timestamps.iter().rev().is_sorted())
    };
    match (regularity(ones), regularity(others)) {
        (best, alternative) if ones.len() >= 3 && best >= 0.7 && alternative < 0.75 * best => Some(*one),
        (alternative, best) if ones.len() >= 3 && best >= 0.7 && alternative < 0.75 * best => Some(*other),
        _ if in_sequence(ones) != in_sequence(others) => Some(if in_sequence(ones) { *one } else { *other }),
        _ => None,
    }
}
