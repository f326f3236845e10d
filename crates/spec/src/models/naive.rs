//! The random walk forecast.

use super::common::{NAME, estimate_scan_seconds};
use super::{
    BatchingPolicy, Capabilities, CostModel, ForecastMode, ModelDescriptor, ModelInputs, ModelPreset,
    Nesting, Role, Runtime,
};
use crate::schema::VariantSchema;

pub(super) static DESCRIPTOR: ModelDescriptor = ModelDescriptor {
    schema: VariantSchema {
        name: "naive",
        label: "Random walk",
        help: "Repeats the target's latest known value.",
        fields: &[NAME],
    },
    presets: &[ModelPreset { label: "Random walk", fields: "{}" }],
    capabilities: Capabilities {
        inputs: ModelInputs::TargetLags,
        supports_tabular: false,
        supports_regression: true,
        supports_classification: false,
        needs_training_rows: false,
        can_extrapolate: false,
        forecast_mode: ForecastMode::Flat,
        role: Role::Baseline { rule: Some("repeating the last value") },
        nesting: Nesting::LatestValue,
        runtime: Runtime::Core,
    },
    cost: CostModel::from_fit(estimate_scan_seconds),
    batching: BatchingPolicy::ByRecipe,
};
