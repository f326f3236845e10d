//! The Theta method.

use super::common::series::{BOX_COX, build_cost_model};
use super::common::{NAME, SEARCH};
use super::{
    BatchingPolicy, Capabilities, ForecastMode, ModelDescriptor, ModelInputs, ModelPreset, Nesting, Role,
    Runtime,
};
use crate::schema::VariantSchema;

pub(super) static DESCRIPTOR: ModelDescriptor = ModelDescriptor {
    schema: VariantSchema {
        name: "theta",
        label: "Theta",
        help: "Applies exponential smoothing with half of the long-run trend to the seasonally adjusted series.",
        fields: &[NAME, BOX_COX, SEARCH],
    },
    presets: &[ModelPreset { label: "Theta", fields: "{}" }],
    capabilities: Capabilities {
        inputs: ModelInputs::TargetHistory,
        supports_tabular: false,
        supports_regression: true,
        supports_classification: false,
        needs_training_rows: true,
        can_extrapolate: true,
        forecast_mode: ForecastMode::MultiStep,
        role: Role::Contender,
        nesting: Nesting::None,
        runtime: Runtime::Core,
    },
    cost: build_cost_model(|_, size| size.rows.min(1000.0) * 2e-6 + size.rows.min(26_000.0) * 1e-6),
    batching: BatchingPolicy::ByRecipe,
};
