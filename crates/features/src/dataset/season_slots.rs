//! A holiday has no row, so that lags count open days, but it keeps its position in every season.

use holdout_table::{Calendar, Timestamp};
use itertools::Itertools;

/// The position of each row among all the open periods of its calendar, holidays included.
#[derive(Clone, Debug, Default)]
pub struct SeasonSlots {
    /// Empty if each row's slot is its own index.
    slots: Vec<usize>,
    /// The date of each slot. Empty if `slots` is.
    times: Vec<Timestamp>,
}

impl SeasonSlots {
    /// A row in a closed period shares the slot of the open period before it.
    pub fn new(calendar: &Calendar, times: &[Timestamp]) -> Self {
        if !calendar.has_closed_periods() {
            return Self::default();
        }
        let indices = times.iter().map(|&time| calendar.get_open_index(time)).collect_vec();
        let slots = indices.iter().map(|index| (index - indices[0]).max(0) as usize).collect_vec();
        if slots.iter().copied().eq(0..slots.len()) {
            return Self::default();
        }
        let dates = std::iter::once(times[0]).chain(calendar.iter_open_dates(times[0], 1));
        Self { times: dates.take(slots[slots.len() - 1] + 1).collect(), slots }
    }

    /// Returns the date of each slot, given the date of each row.
    pub fn get_times<'a>(&'a self, row_times: &'a [Timestamp]) -> &'a [Timestamp] {
        if self.is_identity() { row_times } else { &self.times }
    }

    pub fn is_identity(&self) -> bool {
        self.slots.is_empty()
    }

    pub fn get_slot(&self, row: usize) -> usize {
        self.slots.get(row).copied().unwrap_or(row)
    }

    /// The first row at or after `slot`.
    pub fn find_row(&self, slot: usize) -> usize {
        if self.is_identity() { slot } else { self.slots.partition_point(|&other| other < slot) }
    }

    /// The `values` of the first rows, each in its slot. A slot without a row is NaN.
    pub fn scatter(&self, values: &[f64]) -> Vec<f64> {
        let mut scattered =
            vec![f64::NAN; values.len().checked_sub(1).map_or(0, |last| self.get_slot(last) + 1)];
        values.iter().enumerate().rev().for_each(|(row, &value)| scattered[self.get_slot(row)] = value);
        scattered
    }
}
