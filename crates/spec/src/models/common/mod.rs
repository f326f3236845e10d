//! The fields and cost formulas that several kinds of model share.

pub mod attention;
pub mod networks;
pub mod series;
pub mod trees;

use super::FitSize;
use crate::ModelParams;
use crate::schema::{Field, FieldType, SEARCHES, STEPS};

pub const NAME: Field = Field::new("name", "Name", FieldType::Text).optional("the kind of model");

pub const SEARCH: Field = Field::new("search", "Search", FieldType::OneOf(&SEARCHES))
    .help("How the candidate values of the tuned parameters are chosen.")
    .optional("The listed values, or 10 space-filling candidates");

pub const RECIPE: Field = Field::new("recipe", "Model-specific recipe", FieldType::ListOf(&STEPS))
    .help("Replaces the shared recipe for this model.")
    .optional("the shared recipe")
    .advanced();

pub const PENALTY: Field = Field::new("penalty", "Penalty", FieldType::real(0.0, 1e12))
    .default("0")
    .tuning(r#"{"range": [0.0001, 1], "scale": "log"}"#);

pub const MIXTURE: Field = Field::new("mixture", "Mixture (α)", FieldType::real(0.0, 1.0))
    .help(
        "The mixture (α) is 1 for the lasso, which can drop features, and 0 for ridge, which keeps them \
         all. Values in between give the elastic net. It is called mixture in tidymodels and l1_ratio in \
         scikit-learn.",
    )
    .default("1")
    .tuning(r#"{"range": [0.05, 1]}"#);

pub const STANDARDIZE: Field = Field::new("standardize", "Standardize the features", FieldType::Flag)
    .help("Penalizes every feature equally, whatever its unit.")
    .default("true")
    .advanced();

/// For a model that reads its training rows once.
pub fn estimate_scan_seconds(_: &ModelParams, size: FitSize) -> f64 {
    1e-6 + size.rows * 1e-9
}
