//! The training and assessment rows of each fit.

use std::ops::Range;

use serde::{Deserialize, Serialize};

use crate::rows::Rows;

pub(super) const MIN_TRAINING_ROWS: usize = 2;

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Fold {
    pub train: Rows,
    pub assess: Rows,
    pub ordering: FoldOrdering,
}

/// How a fold's assessment rows relate to its training rows.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
pub enum FoldOrdering {
    /// They are later forecast origins of a time series.
    Chronological,
    /// They are rows of a table, or origins that were drawn at random.
    Unordered,
}

impl Fold {
    pub fn new_chronological(train: Range<usize>, assess: Range<usize>) -> Self {
        Self { train: train.into(), assess: assess.into(), ordering: FoldOrdering::Chronological }
    }

    pub fn new_unordered(train: Rows, assess: Rows) -> Self {
        Self { train, assess, ordering: FoldOrdering::Unordered }
    }

    /// The same fit, assessed on the rows `assess`.
    pub fn with_assess(&self, assess: Rows) -> Self {
        Self { train: self.train.clone(), assess, ordering: self.ordering }
    }

    /// Counts the fits that `folds` need. An unordered last fold needs none if it has the training rows of the fold
    /// before it.
    pub fn count_fits(folds: &[Self]) -> usize {
        let shares_training_rows = folds.last_chunk().is_some_and(|[first, second]| {
            second.ordering == FoldOrdering::Unordered && first.train == second.train
        });
        folds.len() - usize::from(shares_training_rows)
    }
}

#[derive(Clone, Debug, PartialEq)]
pub struct Folds {
    pub test_rows: Rows,
    /// The number of rows available for training before the first test forecast.
    pub training_rows: usize,
    pub test: Vec<Fold>,
    pub resamples: Vec<Fold>,
    /// For nested resampling, equally many folds of each resample's training rows.
    pub inner: Vec<Fold>,
    /// For tabular data, the last resample again, assessed on a sample of its training rows. It needs an extra fit
    /// only if inner folds come between the two.
    pub in_sample: Option<Fold>,
    /// Assesses the rows that follow the dataset's usable rows: the origin of the future forecast, or the
    /// prediction grid of tabular data.
    pub last: Fold,
    /// The number of resamples before the `resampling.last` option limits them.
    pub possible_resamples: usize,
}

impl Folds {
    /// Lists the folds that a model's candidates are fitted on: the resamples, plus the inner and in-sample folds
    /// if `candidate_count` exceeds 1.
    pub fn list_candidate_folds(&self, candidate_count: usize) -> Vec<Fold> {
        let extra_folds = self.inner.iter().chain(&self.in_sample).filter(|_| candidate_count > 1);
        self.resamples.iter().chain(extra_folds).cloned().collect()
    }
}

/// Converts `size`, a row count or a fraction of `row_count`, to a row count.
pub fn resolve_row_count(size: f64, row_count: usize) -> usize {
    // Subtracting 1e-9 keeps 0.1 × 30 from being rounded up to 4.
    (if size < 1.0 { (size * row_count as f64 - 1e-9).ceil().max(1.0) } else { size }) as usize
}
