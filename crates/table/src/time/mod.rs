//! Dates, calendars, and tables with one row for each period. `docs/calendars.md` gives the rules.

mod aggregation;
pub(crate) mod calendar;
mod combine;
mod day_of_month;
pub(crate) mod frequency;
mod gaps;
mod inference;
mod log;
mod measure;
mod open_slots;
pub(crate) mod options;
mod placeholders;
mod retail;
pub(crate) mod row_kind;
pub(crate) mod series;
mod steps;
pub(crate) mod timeline;
pub(crate) mod timestamp;

use std::cmp::Reverse;

use itertools::Itertools;

/// The most frequent of `values`, and of several the smallest. It is 0 if there are none.
fn find_mode(values: impl IntoIterator<Item = i64>) -> i64 {
    let runs = values.into_iter().sorted_unstable().dedup_with_count();
    runs.min_by_key(|&(count, _)| Reverse(count)).map_or(0, |(_, value)| value)
}

/// The fraction of `items` for which `predicate` holds. It is 0 if there are none.
fn compute_fraction<T>(items: &[T], predicate: impl Fn(&T) -> bool) -> f64 {
    items.iter().filter(|item| predicate(item)).count() as f64 / items.len().max(1) as f64
}
