//! The naive Bayes classifier.

use serde::{Deserialize, Serialize};

use super::common::{NAME, RECIPE, SEARCH};
use super::{
    BatchingPolicy, Capabilities, CostModel, FeatureEncoding, ForecastMode, ModelDescriptor, ModelInputs,
    ModelPreset, Nesting, Role, Runtime,
};
use crate::schema::{Field, FieldType, VariantSchema};

#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
pub struct NaiveBayes {
    pub laplace: f64,
}

pub(super) static DESCRIPTOR: ModelDescriptor = ModelDescriptor {
    schema: VariantSchema {
        name: "naive_bayes",
        label: "Naive Bayes",
        help: "Assumes that the features are independent within each class, and that numeric features are normally distributed.",
        fields: &[NAME, Field::new("laplace", "Laplace smoothing", FieldType::real(0.0, 1000.0))
.help("This number is added to the count of each level in each class. It is called Laplace in tidymodels and alpha in scikit-learn.")
.default("1")
.tuning(r#"{"values": [0.1, 0.5, 1, 2, 5]}"#), SEARCH, RECIPE],
    },
    presets: &[ModelPreset { label: "Naive Bayes", fields: "{}" }],
    capabilities: Capabilities {
        inputs: ModelInputs::Features(FeatureEncoding::Native),
        supports_tabular: true,
        supports_regression: false,
        supports_classification: true,
        needs_training_rows: true,
        can_extrapolate: true,
        forecast_mode: ForecastMode::Direct,
        role: Role::Contender,
        nesting: Nesting::None,
        runtime: Runtime::Core,
    },
    cost: CostModel::from_fit(|_, size| 1e-5 + size.rows * size.columns * 1e-8),
    batching: BatchingPolicy::ByRecipe,
};
