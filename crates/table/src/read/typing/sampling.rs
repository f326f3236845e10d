//! Chooses how to scan each column of a long table, from a sample of its rows.

use itertools::Itertools;

use super::ColumnHint;
use crate::read::{
    cell::{
        CellKind, duration::WrittenDuration, is_period, number, time_of_day::split_time_of_day,
        vocabulary::is_missing,
    },
    layout::Body,
};

/// In a shorter table, a hash table of every distinct text is fast enough.
const MIN_SAMPLED_ROWS: usize = 10_000;
const SAMPLE_SIZE: usize = 500;
/// More repeats than this in the sample suggest under about 30,000 distinct texts.
const MAX_SAMPLED_REPEATS: usize = 4;

#[derive(Clone, Copy, PartialEq)]
pub(super) enum ScanStrategy {
    /// Parse unformatted numbers directly, and fall back on `DistinctTexts`.
    UnformattedNumbers,
    DistinctTexts,
    /// Collect the distinct dates, and parse each time of day directly.
    Timestamps,
    /// Text with few repeats, such as order IDs, which is sorted without hashing.
    Identifiers,
}

pub(super) fn choose_strategy(
    body: &Body,
    column: usize,
    hint: &ColumnHint,
    allows_unformatted: bool,
) -> ScanStrategy {
    let fallback = if allows_unformatted && !hint.suggests_dates() {
        ScanStrategy::UnformattedNumbers
    } else {
        ScanStrategy::DistinctTexts
    };
    let row_count = body.rows.len();
    if row_count < MIN_SAMPLED_ROWS || hint.requested_kind.is_some() {
        return fallback;
    }
    let sample = (0..row_count).step_by(row_count / SAMPLE_SIZE).map(|row| body.get_cell(row, column));
    let sample = sample.filter(|cell| !is_missing(cell));
    let is_full = || sample.clone().count() * 2 > SAMPLE_SIZE;
    let is_word = |cell: &str| {
        CellKind::classify(cell) == CellKind::Text
            && super::qualified_numbers::parse_ignoring_qualifier(cell)
                .is_none_or(|_| cell.starts_with(char::is_alphabetic) && !cell.contains([' ', '.', ',']))
            && WrittenDuration::parse(cell).is_none()
    };
    if fallback == ScanStrategy::UnformattedNumbers
        && sample.clone().take(5).all(|cell| number::parse_unformatted(cell).is_some())
    {
        fallback
    } else if sample.clone().all(|cell| split_time_of_day(cell).is_some()) && is_full() {
        ScanStrategy::Timestamps
    } else if sample.clone().count() > sample.clone().unique().count() + MAX_SAMPLED_REPEATS || !is_full() {
        fallback
    } else if allows_unformatted && sample.clone().all(|cell| number::parse_unformatted(cell).is_some()) {
        let could_be_dates = sample.clone().filter(|cell| is_period(cell)).count() * 2 > sample.count();
        if could_be_dates { fallback } else { ScanStrategy::UnformattedNumbers }
    } else if sample.clone().all(is_word) {
        ScanStrategy::Identifiers
    } else {
        fallback
    }
}
