//! Responses to explanation requests. `holdout explain --json` prints these.

use holdout_spec::Metric;
use holdout_table::{ColumnKind, Table, Timestamp};
use serde::{Deserialize, Serialize};

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Explanation {
    Importance(Importance),
    Dependence(Dependence),
    Shapley(Shapley),
    Breakdown(Shapley),
    Selection(Selection),
    Inputs(Vec<Input>),
    Predicted(Predicted),
}

/// How many of the held-out rows and of the run's fits an explanation is based on.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
pub struct SampleInfo {
    /// If false, the rows are the validation rows of the resamples.
    pub is_test: bool,
    pub rows: usize,
    #[serde(rename = "of_rows")]
    pub total_rows: usize,
    pub fits: usize,
    #[serde(rename = "of_fits")]
    pub total_fits: usize,
}

/// A feature's value. A level, a date, true and false are text.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(untagged)]
pub enum FeatureValue {
    Number(f64),
    Text(String),
}

/// Features that are permuted together: all features derived from one series, or one column of tabular data.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct FeatureGroup {
    pub name: String,
    /// Indices into the dataset's features.
    pub features: Vec<usize>,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Importance {
    pub basis: SampleInfo,
    pub metric: Metric,
    /// The score without any permutation.
    pub score: f64,
    /// The most important first.
    pub groups: Vec<PermutationImportance>,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct PermutationImportance {
    #[serde(flatten)]
    pub group: FeatureGroup,
    /// The mean of `shuffles`.
    pub importance: f64,
    /// The loss in score for each permutation.
    pub shuffles: Vec<f64>,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Dependence {
    pub basis: SampleInfo,
    pub class: Option<String>,
    pub features: Vec<Curves>,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Curves {
    pub name: String,
    pub kind: ColumnKind,
    pub grid: Vec<FeatureValue>,
    /// The mean prediction over all rows at each value of `grid`.
    pub mean: Vec<f64>,
    /// Individual conditional expectation curves for a sample of the rows.
    pub individual: Vec<Vec<f64>>,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Shapley {
    pub basis: SampleInfo,
    pub class: Option<String>,
    /// If false, the values are in the target's unit or are probabilities of the class.
    pub is_log_odds: bool,
    pub is_exact: bool,
    /// The number of training rows that supply values for the features left out of a coalition.
    pub background: usize,
    pub groups: Vec<FeatureGroup>,
    pub rows: Vec<ShapleyValues>,
}

/// `base` and the `values` add up to `prediction`.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct ShapleyValues {
    pub name: String,
    pub base: f64,
    pub prediction: f64,
    /// One for each group.
    pub values: Vec<f64>,
    /// The row's value of each group that is one feature, unless it is missing.
    pub data: Vec<Option<FeatureValue>>,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Selection {
    pub basis: SampleInfo,
    /// The date of the first target of each refit.
    pub times: Vec<holdout_spec::Date>,
    /// The largest number of candidate terms in any refit.
    pub offered: usize,
    /// The terms selected in at least one refit, most frequent first.
    pub terms: Vec<SelectedTerm>,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct SelectedTerm {
    pub name: String,
    /// In each refit, for one standard deviation of the term. 0 where it was dropped.
    pub coefficients: Vec<f64>,
}

impl Selection {
    pub fn list_timestamps(&self) -> Vec<Timestamp> {
        self.times.iter().map(|date| date.0).collect()
    }
}

impl SelectedTerm {
    pub fn count_selections(&self) -> usize {
        self.coefficients.iter().filter(|&&coefficient| coefficient != 0.0).count()
    }
}

/// A column of the training file that features are derived from.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Input {
    pub name: String,
    pub kind: ColumnKind,
    /// The choices that a form can offer. Empty for numbers, for dates and if there are too many levels.
    pub levels: Vec<String>,
    /// The median or the mode.
    pub typical: String,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Predicted {
    /// The prediction, for classes the probability of each, and a warning if any row has an unusable input.
    pub predictions: Table,
    /// The input rows, as parsed.
    pub given: Table,
    /// The cells of `given` as the text that their file has. Without columns if `given` is not a file's table.
    pub cell_texts: Table,
    pub training_rows: usize,
    pub notes: Vec<String>,
}
