//! The features after each step of a recipe.

use holdout_spec::{JsonPath, Step};
use holdout_table::SpreadsheetCell;
use serde::{Deserialize, Serialize};

use crate::metadata::DatasetRequest;
use crate::rows::Rows;

/// Fits a recipe on the `train` rows, to show what each step does.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct PreviewRequest {
    pub dataset: DatasetRequest,
    pub recipe: Vec<Step>,
    pub recipe_path: JsonPath,
    pub train: Rows,
    pub seed: u64,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct RecipeStepPreview {
    pub names: Vec<String>,
    /// The last few training rows of each feature.
    pub latest: Vec<Vec<SpreadsheetCell>>,
    /// The labels of those rows.
    pub labels: Vec<String>,
    pub rows: usize,
    pub missing: usize,
    /// The number of model inputs per row, after dummy encoding.
    pub numbers: usize,
    /// What the step learned and did, in a sentence.
    pub summary: String,
    /// What it learned about each feature.
    pub learned: Vec<(String, String)>,
}

impl RecipeStepPreview {
    pub const ROW_COUNT: usize = 6;
}
