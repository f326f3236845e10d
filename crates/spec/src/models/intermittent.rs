//! Smoothed occurrence times smoothed size, for intermittent demand.

use super::common::NAME;
use super::common::series::CLOSED_FORM_COST;
use super::{
    BatchingPolicy, Capabilities, ForecastMode, ModelDescriptor, ModelInputs, ModelPreset, Nesting, Role,
    Runtime,
};
use crate::schema::VariantSchema;

pub(super) static DESCRIPTOR: ModelDescriptor = ModelDescriptor {
    schema: VariantSchema {
        name: "intermittent",
        label: "Intermittent counts",
        help: "For a series that is often zero. The forecast is the smoothed probability of a non-zero count \
         times the smoothed size of such counts.",
        fields: &[NAME],
    },
    presets: &[ModelPreset { label: "Intermittent counts", fields: "{}" }],
    capabilities: Capabilities {
        inputs: ModelInputs::TargetHistory,
        supports_tabular: false,
        supports_regression: true,
        supports_classification: false,
        needs_training_rows: true,
        can_extrapolate: false,
        forecast_mode: ForecastMode::MultiStep,
        role: Role::Contender,
        nesting: Nesting::None,
        runtime: Runtime::Core,
    },
    cost: CLOSED_FORM_COST,
    batching: BatchingPolicy::ByRecipe,
};
