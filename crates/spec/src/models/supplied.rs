//! External forecasts, read from a column.

use super::common::{NAME, estimate_scan_seconds};
use super::{
    BatchingPolicy, Capabilities, CostModel, ForecastMode, ModelDescriptor, ModelInputs, ModelPreset,
    Nesting, Role, Runtime,
};
use crate::schema::{Field, FieldType, NameSource, VariantSchema};

pub(super) static DESCRIPTOR: ModelDescriptor = ModelDescriptor {
    schema: VariantSchema {
        name: "supplied",
        label: "External forecast",
        help: "Reads its forecasts from a column of the file. Nothing is fitted.",
        fields: &[
            NAME,
            Field::new("column", "Column", FieldType::Name(NameSource::Series))
                .help(
                    "Each forecast must be in the same row as the value that it predicts. With two classes, \
                 it is the probability of the positive class.",
                )
                .required(),
        ],
    },
    presets: &[ModelPreset { label: "External forecast", fields: "{}" }],
    capabilities: Capabilities {
        inputs: ModelInputs::Column,
        supports_tabular: true,
        supports_regression: true,
        supports_classification: true,
        needs_training_rows: false,
        can_extrapolate: true,
        forecast_mode: ForecastMode::Direct,
        role: Role::Contender,
        nesting: Nesting::None,
        runtime: Runtime::Core,
    },
    cost: CostModel::from_fit(estimate_scan_seconds),
    batching: BatchingPolicy::ByRecipe,
};
