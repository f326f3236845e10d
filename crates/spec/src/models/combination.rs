//! The mean or median of other models' predictions.

use super::common::NAME;
use super::{
    BatchingPolicy, Capabilities, CostModel, ForecastMode, ModelDescriptor, ModelInputs, ModelPreset,
    Nesting, Role, Runtime,
};
use crate::schema::{Field, FieldType, NameSource, VariantSchema, choice};

pub(super) static DESCRIPTOR: ModelDescriptor = ModelDescriptor {
    schema: VariantSchema {
        name: "combination",
        label: "Combination",
        help: "The mean or median of other models' forecasts. Averaging lets their errors partly cancel out.",
        fields: &[
            NAME,
            Field::new("members", "Models", FieldType::Names(NameSource::Models))
                .optional("all except the baselines"),
            Field::new(
                "average",
                "Average",
                FieldType::Choice(&[choice("mean", "Mean"), choice("median", "Median")]),
            )
            .help("The median is robust to a single extreme forecast; the mean is not.")
            .default("\"mean\""),
        ],
    },
    presets: &[
        ModelPreset { label: "Combination", fields: "{}" },
        ModelPreset { label: "Median combination", fields: r#"{"average": "median"}"# },
    ],
    capabilities: Capabilities {
        inputs: ModelInputs::Members,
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
    cost: CostModel::from_fit(|_, _| 0.0),
    batching: BatchingPolicy::ByRecipe,
};
