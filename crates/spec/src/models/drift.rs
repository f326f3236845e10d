//! The random walk with drift.

use super::common::NAME;
use super::common::series::CLOSED_FORM_COST;
use super::{
    BatchingPolicy, Capabilities, ForecastMode, ModelDescriptor, ModelInputs, ModelKind, ModelPreset,
    Nesting, Role, Runtime,
};
use crate::schema::VariantSchema;

pub(super) static DESCRIPTOR: ModelDescriptor = ModelDescriptor {
    schema: VariantSchema {
        name: "drift",
        label: "Drift",
        help: "Extends the straight line through the first and last values.",
        fields: &[NAME],
    },
    presets: &[ModelPreset { label: "Drift", fields: "{}" }],
    capabilities: Capabilities {
        inputs: ModelInputs::TargetHistory,
        supports_tabular: false,
        supports_regression: true,
        supports_classification: false,
        needs_training_rows: true,
        can_extrapolate: true,
        forecast_mode: ForecastMode::MultiStep,
        role: Role::Baseline { rule: Some("extending the average change") },
        nesting: Nesting::Extends(ModelKind::Naive),
        runtime: Runtime::Core,
    },
    cost: CLOSED_FORM_COST,
    batching: BatchingPolicy::ByRecipe,
};
