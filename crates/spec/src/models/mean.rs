//! The training mean, or the class proportions.

use super::common::{NAME, estimate_scan_seconds};
use super::{
    BatchingPolicy, Capabilities, CostModel, ForecastMode, ModelDescriptor, ModelInputs, ModelPreset,
    Nesting, Role, Runtime,
};
use crate::schema::VariantSchema;

pub(super) static DESCRIPTOR: ModelDescriptor = ModelDescriptor {
    schema: VariantSchema {
        name: "mean",
        label: "Mean",
        help: "Always predicts the mean of the training set, or its majority class.",
        fields: &[NAME],
    },
    presets: &[ModelPreset { label: "Mean", fields: "{}" }],
    capabilities: Capabilities {
        inputs: ModelInputs::None,
        supports_tabular: true,
        supports_regression: true,
        supports_classification: true,
        needs_training_rows: true,
        can_extrapolate: false,
        forecast_mode: ForecastMode::Flat,
        role: Role::Baseline { rule: Some("using the historical average") },
        nesting: Nesting::Intercept,
        runtime: Runtime::Core,
    },
    cost: CostModel::from_fit(estimate_scan_seconds),
    batching: BatchingPolicy::ByRecipe,
};
