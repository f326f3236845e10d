//! The training rows that early stopping holds out from a fit.

use holdout_codec::hash_value;
use holdout_dataset::{DatasetMetadata, Rows, resolve_row_count};
use itertools::Itertools;

/// Indices into the rows that were split.
pub struct ValidationSplit {
    pub training: Vec<u32>,
    pub validation: Vec<u32>,
}

impl ValidationSplit {
    /// Holds out `fraction` of `rows`, rounded up: at random, or the latest of a series after a purge gap. The
    /// duplicates of a bootstrap sample stay on one side.
    pub(super) fn new(
        rows: &Rows,
        fraction: f64,
        metadata: &DatasetMetadata,
        seed: u64,
        is_purged: bool,
    ) -> Self {
        let get_sort_key = |row: usize| match metadata.is_tabular() {
            true => hash_value(&(seed, "held", row)) >> 1,
            false => metadata.periods[row] as u64,
        };
        let keys = rows.iter().map(get_sort_key).collect_vec();
        let boundary =
            *keys.clone().select_nth_unstable(rows.len() - resolve_row_count(fraction, rows.len())).1;
        let purge_gap = if is_purged && !metadata.is_tabular() { metadata.horizon as u64 } else { 1 };
        let list_indices = |predicate: &dyn Fn(u64) -> bool| {
            keys.iter().positions(|&key| predicate(key)).map(|index| index as u32).collect_vec()
        };
        Self {
            training: list_indices(&|key| key + purge_gap <= boundary),
            validation: list_indices(&|key| key >= boundary),
        }
    }
}
