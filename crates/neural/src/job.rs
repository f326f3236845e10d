use holdout_spec::{Network, TrainingHistory};
use serde::{Deserialize, Serialize};

use crate::weights::{AttentionWeights, Floats, NetworkWeights};

/// Networks that read sequences of one length, and the training sets to train each of them on.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct TrainingJob {
    pub networks: Vec<Network>,
    pub inputs: Vec<Inputs>,
    pub sets: Vec<TrainingSet>,
    /// The number of classes, for classification.
    pub class_count: Option<usize>,
    /// Whether to record the training history of the first network on the first set.
    pub records_history: bool,
    /// Whether each outcome includes its trained weights.
    pub keeps_weights: bool,
}

impl TrainingJob {
    /// Whether its networks are SAINT or AutoInt.
    pub fn has_attention(&self) -> bool {
        self.networks.iter().any(|network| network.attention.is_some())
    }
}

/// Feature rows. The members of a bag share them.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Inputs {
    pub feature_count: usize,
    /// Column-major.
    pub values: Floats,
    /// For SAINT and AutoInt, the number of levels of each feature, or 0 for a numeric one. A category's values are
    /// the indices of its levels, and a missing value is NaN. Empty for the other networks.
    pub level_counts: Vec<usize>,
}

/// One training set, and what to predict.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct TrainingSet {
    /// Seeds the initial weights, the order of the batches and the dropout masks.
    pub seed: u64,
    /// An index into the job's `inputs`.
    pub inputs: usize,
    pub train: Examples,
    pub validation: Examples,
    /// The examples to predict. Their targets are ignored.
    pub new: Examples,
}

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Examples {
    /// The input rows that each example reads, oldest first.
    pub rows: Vec<u32>,
    /// A value, or a class index.
    pub target: Floats,
}

impl Examples {
    pub(crate) fn example_count(&self) -> usize {
        self.target.0.len()
    }
}

/// The result of training one network on one set.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct TrainingOutcome {
    /// For each `new` example, a value or the probability of each class.
    pub predictions: Floats,
    pub has_diverged: bool,
    /// Present if the history was recorded.
    pub history: Option<Box<TrainingHistory>>,
    /// The weights that gave `predictions`. Present if the job `keeps_weights`.
    pub weights: Option<NetworkWeights>,
    /// Replaces `weights` for SAINT and AutoInt.
    pub attention_weights: Option<AttentionWeights>,
}

/// Called with the recorded training history after each epoch.
pub type EpochCallback<'a> = &'a dyn Fn(&TrainingHistory);
