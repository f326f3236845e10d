//! Draws training queries from the history, and assigns them to cross-validation folds.

use std::ops::Range;

use itertools::Itertools;
use rand::{RngExt, SeedableRng};
use rand_pcg::Pcg64;

use super::features::Query;
use crate::cycles::Cycles;

pub const FOLD_COUNT: usize = 3;
/// The number of times that a slot's weight doubles from the start of the history to its end.
const RECENCY_DOUBLINGS: f64 = 2.5;

pub struct Sampler<'a> {
    /// The adjusted series. A missing value is never a target.
    pub targets: &'a [f64],
    pub first_origin: usize,
    pub horizon: usize,
    /// The folds take turns in blocks of this many target slots, so few errors overlap across folds.
    block_length: usize,
}

impl<'a> Sampler<'a> {
    /// Limits `horizon` to a quarter of the history. Returns `None` if that leaves no step.
    pub fn new(targets: &'a [f64], cycles: Cycles, horizon: usize) -> Option<Self> {
        let first_origin = (targets.len() / 4).clamp(cycles.long, 2 * cycles.long).max(8);
        let slot_count = targets.len().checked_sub(first_origin).filter(|&count| count >= 4 * FOLD_COUNT)?;
        let horizon = horizon.max(cycles.get_time_scale()).min(slot_count / 4);
        let block_length = (3 * horizon).max(cycles.long).min(slot_count / (2 * FOLD_COUNT));
        Some(Self { targets, first_origin, horizon, block_length })
    }

    /// Returns the number of slots from the first origin.
    pub fn count_slots(&self) -> usize {
        self.targets.len() - self.first_origin
    }

    /// Returns a weight that grows over the history, and is about 1 on average.
    pub fn get_recency(&self, slot: usize) -> f64 {
        (RECENCY_DOUBLINGS * (slot as f64 / self.targets.len() as f64 - 0.5)).exp2()
    }

    pub fn get_fold(&self, target: usize) -> usize {
        (self.targets.len() - 1 - target) / self.block_length % FOLD_COUNT
    }

    /// Returns about `count` queries with evenly spread targets, ordered by fold and then by time. `draw_step` maps a
    /// uniform variate to a step.
    pub fn draw_queries(&self, count: usize, seed: u64, draw_step: impl Fn(f64) -> usize) -> Vec<Query> {
        let mut generator = Pcg64::seed_from_u64(seed);
        let span = self.count_slots();
        let draw = |index: usize| {
            let offset = (index as f64 + generator.random::<f64>()) * span as f64 / count as f64;
            let target = self.first_origin + (offset as usize).min(span - 1);
            let origin = target.checked_sub(draw_step(generator.random()))?;
            (origin >= self.first_origin && !self.targets[target].is_nan())
                .then_some(Query { origin, target })
        };
        (0..count).filter_map(draw).sorted_by_key(|query| self.get_fold(query.target)).collect()
    }

    /// Returns the rows of each fold among `queries`, which are ordered by fold.
    pub fn find_fold_rows(&self, queries: &[Query]) -> [Range<usize>; FOLD_COUNT] {
        let find_start = |fold: usize| queries.partition_point(|query| self.get_fold(query.target) < fold);
        std::array::from_fn(|fold| find_start(fold)..find_start(fold + 1))
    }

    /// Returns forecast paths from at most `count` origins, each with at most `max_steps` evenly spread steps.
    pub fn draw_paths(&self, count: usize, max_steps: usize) -> Vec<Vec<Query>> {
        let mut generator = Pcg64::seed_from_u64(0);
        let span = self.count_slots() - self.horizon;
        let (count, stride) = (count.min(span), self.horizon.div_ceil(max_steps));
        let draw = |index: usize| {
            let offset = (index as f64 + generator.random::<f64>()) * span as f64 / count as f64;
            let origin = self.first_origin + (offset as usize).min(span - 1);
            let steps = (1 + index % stride..=self.horizon).step_by(stride);
            let queries = steps.map(|step| Query { origin, target: origin + step });
            queries.filter(|query| !self.targets[query.target].is_nan()).collect_vec()
        };
        (0..count).map(draw).filter(|path| !path.is_empty()).collect()
    }
}

/// Transposes rows of features, which `write_row` writes for each of `items`, into columns.
pub fn build_columns<T>(
    items: impl ExactSizeIterator<Item = T>,
    mut write_row: impl FnMut(T, &mut Vec<f64>),
) -> Vec<Vec<f64>> {
    let (mut columns, mut row, row_count) = (Vec::new(), Vec::new(), items.len());
    for item in items {
        write_row(item, &mut row);
        columns.resize_with(row.len(), || Vec::with_capacity(row_count));
        columns.iter_mut().zip(&row).for_each(|(column, &value)| column.push(value));
    }
    columns
}
