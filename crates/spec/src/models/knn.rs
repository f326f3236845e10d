//! k-nearest neighbours.

use serde::{Deserialize, Serialize};

use super::common::{NAME, RECIPE, SEARCH, STANDARDIZE};
use super::{
    BatchingPolicy, Capabilities, CostModel, FeatureEncoding, ForecastMode, ModelDescriptor, ModelInputs,
    ModelPreset, Nesting, Role, Runtime,
};
use crate::schema::{Field, FieldType, TRANSFORM, VariantSchema, choice};

#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
pub struct Knn {
    pub neighbors: usize,
    pub weight_func: Weights,
    pub standardize: bool,
}

#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Weights {
    Rectangular,
    Inv,
}

pub(super) static DESCRIPTOR: ModelDescriptor = ModelDescriptor {
    schema: VariantSchema {
        name: "knn",
        label: "Nearest neighbours",
        help: "Predicts the mean, or the class proportions, of the most similar training rows.",
        fields: &[
            NAME,
            Field::new("neighbors", "Neighbours", FieldType::integer(1.0, 10_000.0))
                .help(
                    "Few neighbours give a flexible fit, and many give a smooth one. It is called neighbors \
                 in tidymodels and n_neighbors in scikit-learn.",
                )
                .default("5")
                .tuning(r#"{"values": [1, 3, 5, 9, 15, 25, 45]}"#),
            Field::new(
                "weight_func",
                "Weights",
                FieldType::Choice(&[choice("rectangular", "Uniform"), choice("inv", "Inverse distance")]),
            )
            .help("It is called weight_func in tidymodels and weights (uniform or distance) in scikit-learn.")
            .default("\"rectangular\"")
            .tuning(r#"{"values": ["rectangular", "inv"]}"#),
            STANDARDIZE.help("Gives every feature equal weight in the distance, whatever its unit."),
            SEARCH,
            TRANSFORM,
            RECIPE,
        ],
    },
    presets: &[ModelPreset {
        label: "Nearest neighbours",
        fields: r#"{"neighbors": {"values": [1, 3, 5, 9, 15, 25, 45]}}"#,
    }],
    capabilities: Capabilities {
        inputs: ModelInputs::Features(FeatureEncoding::Numeric),
        supports_tabular: true,
        supports_regression: true,
        supports_classification: true,
        needs_training_rows: true,
        can_extrapolate: false,
        forecast_mode: ForecastMode::Direct,
        role: Role::Contender,
        nesting: Nesting::None,
        runtime: Runtime::Core,
    },
    cost: CostModel {
        prediction_seconds: |row_count, _| row_count * 3e-9,
        ..CostModel::from_fit(|_, size| size.charge_once(size.rows * size.columns * 5e-9) + 1e-5)
    },
    batching: BatchingPolicy::ByRecipe,
};
