//! An STL decomposition, with another model for the seasonally adjusted series.

use serde::{Deserialize, Serialize};

use super::common::series::{BOX_COX, OPTIMIZED_COST};
use super::common::{NAME, SEARCH};
use super::{
    BatchingPolicy, Capabilities, ForecastMode, ModelDescriptor, ModelInputs, ModelPreset, Nesting, Role,
    Runtime,
};
use crate::schema::{Field, FieldType, VariantSchema, choice};

/// The model that forecasts the seasonally adjusted series of an STL decomposition.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum RemainderModel {
    Ets,
    Arima,
    Theta,
    Naive,
}

pub(super) static DESCRIPTOR: ModelDescriptor = ModelDescriptor {
    schema: VariantSchema {
        name: "stl",
        label: "STL",
        help: "Removes long or multiple seasonal patterns, and forecasts the seasonally adjusted series with another model.",
        fields: &[
            NAME,
            Field::new(
                "rest",
                "Model for the seasonally adjusted series",
                FieldType::Choice(&[
                    choice("ets", "ETS"),
                    choice("arima", "ARIMA"),
                    choice("theta", "Theta"),
                    choice("naive", "Random walk"),
                ]),
            )
            .default("\"ets\"")
            .tuning(r#"{"values": ["ets", "arima", "theta"]}"#),
            BOX_COX,
            SEARCH,
        ],
    },
    presets: &[ModelPreset { label: "STL", fields: "{}" }],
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
