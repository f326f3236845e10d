//! An ensemble whose members are chosen for the series at each fit.

use super::common::NAME;
use super::common::series::OPTIMIZED_COST;
use super::{
    BatchingPolicy, Capabilities, ForecastMode, ModelDescriptor, ModelInputs, ModelPreset, Nesting, Role,
    Runtime,
};
use crate::schema::{Field, FieldType, VariantSchema};

const IGNORE_OUTLIERS: Field = Field::new("ignore_outliers", "Ignore one-off outliers", FieldType::Flag)
    .help(
        "In a short series, or one that is monthly or coarser, treats a typing error or an unusual episode \
     such as a lockdown as missing.",
    )
    .default("true")
    .advanced();

const PRETRAINED: Field = Field::new("pretrained", "Combine with Chronos-2", FieldType::Flag)
    .help("Averages the forecast with that of a pretrained model, whose weights must be downloaded first.")
    .default("false")
    .advanced();

pub(super) static DESCRIPTOR: ModelDescriptor = ModelDescriptor {
    schema: VariantSchema {
        name: "auto",
        label: "Automatic forecast",
        help: "Combines ETS, ARIMA and other smoothing methods. For weekly or more frequent data, it uses a \
         regression and boosted trees on lags and calendar features instead.",
        fields: &[NAME, IGNORE_OUTLIERS, PRETRAINED],
    },
    presets: &[ModelPreset { label: "Automatic forecast", fields: "{}" }],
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
    cost: OPTIMIZED_COST,
    batching: BatchingPolicy::ByRecipe,
};
