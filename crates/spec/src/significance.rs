//! The significance tests in the results.

use indexmap::IndexMap;
use serde::{Deserialize, Serialize};

use crate::Metric;

/// The tests that are computed from the finished models' test predictions.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(default)]
pub struct SignificanceTests {
    /// Every model against every other, adjusted for all those tests together.
    pub pairs: Comparisons,
    /// None if there are too few test rows.
    pub best_set: Option<ModelConfidenceSet>,
    /// By model, then by each smaller model that is nested in it.
    pub clark_west: IndexMap<String, IndexMap<String, TestResult>>,
    /// By kind of direction, then by model.
    pub pesaran_timmermann: IndexMap<DirectionKind, IndexMap<String, DirectionTest>>,
    /// For tabular data, by model.
    pub intervals: IndexMap<String, Intervals>,
    /// For tabular data, of the first model's score minus the second's.
    pub differences: IndexMap<String, IndexMap<String, Intervals>>,
}

impl SignificanceTests {
    /// Only this many of the best models are compared pairwise.
    pub const MAX_PAIRED_MODELS: usize = 30;
}

/// The model confidence set.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct ModelConfidenceSet {
    /// The models whose p-value is at least the significance level.
    pub models: Vec<String>,
    pub p_values: IndexMap<String, f64>,
    /// The block length of the bootstrap, in rows.
    pub block: usize,
}

#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
pub struct TestResult {
    pub statistic: f64,
    pub p_value: f64,
    /// Holm's adjustment, over all the tests of its table.
    pub p_adjusted: f64,
}

impl TestResult {
    pub fn new(statistic: f64, p_value: f64) -> Self {
        Self { statistic, p_value, p_adjusted: p_value }
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum DirectionKind {
    /// Whether the target rises from its latest value.
    Change,
    /// Whether it is above zero.
    Sign,
    /// Which of two classes it is.
    Class,
}

#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
pub struct DirectionTest {
    pub hits: f64,
    /// The expected hit rate of the same predictions in a random order.
    pub by_chance: f64,
    #[serde(flatten)]
    pub test: TestResult,
}

pub type Intervals = IndexMap<Metric, Interval>;

#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
pub struct Interval {
    pub estimate: f64,
    pub lower: f64,
    pub upper: f64,
}

/// A model's errors as ratios to another model's.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
pub struct RelativeErrors {
    pub rmse: f64,
    pub mae: f64,
    /// The out-of-sample R²: the fraction of the other model's squared error that this model removes.
    pub r2: f64,
}

/// By model, then by baseline.
pub type Comparisons = IndexMap<String, IndexMap<String, Comparison>>;

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Comparison {
    /// Its statistic is negative where the model's loss is the smaller. Absent if the test is undefined; `warning`
    /// then gives the reason.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub dm: Option<TestResult>,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub relative: Option<RelativeErrors>,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    #[serde(rename = "remark")]
    pub warning: Option<String>,
}
