//! The seasonal naive forecast.

use super::common::NAME;
use super::common::series::CLOSED_FORM_COST;
use super::{
    BatchingPolicy, Capabilities, ForecastMode, ModelDescriptor, ModelInputs, ModelPreset, Nesting, Role,
    Runtime,
};
use crate::schema::VariantSchema;

pub(super) static DESCRIPTOR: ModelDescriptor = ModelDescriptor {
    schema: VariantSchema {
        name: "seasonal_naive",
        label: "Seasonal naive",
        help: "Repeats the values of the last seasonal cycle.",
        fields: &[NAME],
    },
    presets: &[ModelPreset { label: "Seasonal naive", fields: "{}" }],
    capabilities: Capabilities {
        inputs: ModelInputs::TargetHistory,
        supports_tabular: false,
        supports_regression: true,
        supports_classification: false,
        needs_training_rows: true,
        can_extrapolate: false,
        forecast_mode: ForecastMode::MultiStep,
        role: Role::Baseline { rule: Some("repeating the last seasonal cycle") },
        nesting: Nesting::None,
        runtime: Runtime::Core,
    },
    cost: CLOSED_FORM_COST,
    batching: BatchingPolicy::ByRecipe,
};
