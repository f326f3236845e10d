//! The shards that a forest is split into, so that several workers can grow it.

use serde::{Deserialize, Serialize};

/// The trees of a forest whose index is congruent to `index` modulo `count`. A shard predicts its trees'
/// contribution to the mean, so the predictions of all shards sum to the forest's.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
pub struct ForestShard {
    pub index: usize,
    pub count: usize,
}

impl ForestShard {
    pub const ALL_TREES: Self = Self { index: 0, count: 1 };
}

/// Sums of the out-of-bag predictions of the training rows.
#[derive(Clone, Debug, Default, Serialize, Deserialize)]
pub struct OutOfBagSums {
    /// Ascending tree counts. The last is the size of the forest.
    pub stages: Vec<usize>,
    /// For each stage and each row: the sum of the predictions, and their count.
    #[serde(with = "holdout_table::raw")]
    pub sums: Vec<f64>,
}
