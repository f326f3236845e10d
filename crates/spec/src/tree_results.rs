//! The summary of a tree-based model's first test fit, in the results.

use indexmap::IndexMap;
use serde::{Deserialize, Serialize};

use crate::Metric;

/// A summary of the first test fit.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct TreeResults {
    /// Each feature's fraction of the total split gain, largest first. Features that no split uses are omitted.
    pub importance: IndexMap<String, f64>,
    /// The top of a single tree.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub drawing: Option<Branch>,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub out_of_bag: Option<OutOfBag>,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub boosting: Option<BoostingHistory>,
}

impl TreeResults {
    /// The approximate size, as a count of stored numbers.
    pub fn estimate_size(&self) -> usize {
        8 * self.importance.len()
            + self.boosting.as_ref().map_or(0, |rounds| rounds.steps.len() * (rounds.actual.len() + 300))
    }
}

/// A node and its subtree, truncated to the displayed depth.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Branch {
    /// The condition on the edge from the parent. None at the root.
    pub when: Option<Condition>,
    pub rows: usize,
    /// A mean, the proportion of each class, or a boosted tree's increment.
    pub value: Vec<f64>,
    /// The leaf count of the subtree, including truncated parts.
    pub leaves: usize,
    pub children: Vec<Branch>,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Condition {
    pub feature: String,
    pub values: ValuePredicate,
    pub or_missing: bool,
    /// Its numbers are days since 1970.
    pub is_date: bool,
}

/// The values that satisfy a condition.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum ValuePredicate {
    None,
    All,
    AtMost(f64),
    Above(f64),
    /// The first few levels, and how many there are.
    Among(Vec<String>, usize),
}

/// Each training row is predicted by the trees whose bootstrap sample excludes it.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct OutOfBag {
    /// The number of rows that are out of bag for at least one tree.
    pub rows: usize,
    pub metrics: IndexMap<Metric, f64>,
    /// The first metric, for some numbers of trees.
    pub curve: Vec<(usize, f64)>,
}

/// The training history of a boosted model. A round is one tree, or one per class with more than two classes.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct BoostingHistory {
    pub kept: usize,
    /// How many rows early stopping held out.
    pub held_rows: usize,
    /// The targets of a sample of the training rows.
    pub actual: Vec<f64>,
    /// The initial state, each of the first rounds, and later rounds at growing intervals.
    pub steps: Vec<BoostingRound>,
}

/// The losses are the RMSE or the log loss.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct BoostingRound {
    pub number: usize,
    pub train: f64,
    pub held: Option<f64>,
    pub test: Option<f64>,
    /// Of the sampled rows. For classification, 1 minus the probability of the actual class.
    pub residuals: Vec<f64>,
    /// The top of the round's first tree.
    pub tree: Option<Branch>,
}
