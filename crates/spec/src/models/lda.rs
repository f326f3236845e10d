//! Linear discriminant analysis.

use super::common::{NAME, RECIPE, SEARCH};
use super::{
    BatchingPolicy, Capabilities, CostModel, FeatureEncoding, ForecastMode, ModelDescriptor, ModelInputs,
    ModelPreset, Nesting, Role, Runtime,
};
use crate::schema::VariantSchema;

pub(super) static DESCRIPTOR: ModelDescriptor = ModelDescriptor {
    schema: VariantSchema {
        name: "lda",
        label: "Linear discriminant analysis",
        help: "Assumes that the features are normally distributed within each class, with a separate mean for \
         each class and a shared covariance matrix.",
        fields: &[NAME, SEARCH, RECIPE],
    },
    presets: &[ModelPreset { label: "Linear discriminant analysis", fields: "{}" }],
    capabilities: Capabilities {
        inputs: ModelInputs::Features(FeatureEncoding::Numeric),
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
    cost: CostModel::from_fit(|_, size| 1e-5 + size.rows * size.columns * (5e-9 + size.columns * 1e-10)),
    batching: BatchingPolicy::ByRecipe,
};
