//! Which candidates of a model share work, and so belong in the same task.

use crate::ModelParams;

#[derive(Clone, Copy, Debug)]
pub enum BatchingPolicy {
    /// Candidates with the same recipe share their preprocessed rows, and perhaps a Gram matrix or a warm start.
    ByRecipe,
    /// Several candidates are read from one fit, as a small forest is from the first trees of a larger one.
    SharedFit {
        /// The parameters without those that only truncate a fit. Candidates with the same key share one fit.
        to_key: fn(&ModelParams) -> ModelParams,
        /// The smallest fit from which two candidates with the same key can both be read.
        merge: fn(&ModelParams, &ModelParams) -> ModelParams,
        /// If a fit can be split into shards whose predictions add up, the parameters of the smallest shard.
        to_smallest_shard: Option<fn(&ModelParams) -> ModelParams>,
    },
    /// Candidates and folds train together as one job of networks, on the CPU or a GPU. The parameters are a
    /// [`crate::Network`].
    Stacked,
}

impl ModelParams {
    /// Candidates with the same key are read from one fit.
    pub fn shared_fit_key(&self) -> Self {
        match self.descriptor().batching {
            BatchingPolicy::SharedFit { to_key, .. } => to_key(self),
            BatchingPolicy::ByRecipe | BatchingPolicy::Stacked => self.clone(),
        }
    }

    /// The smallest fit from which both candidates can be read. They must have the same `shared_fit_key`.
    pub fn merge_for_shared_fit(self, other: &Self) -> Self {
        match self.descriptor().batching {
            BatchingPolicy::SharedFit { merge, .. } => merge(&self, other),
            BatchingPolicy::ByRecipe | BatchingPolicy::Stacked => self,
        }
    }
}
