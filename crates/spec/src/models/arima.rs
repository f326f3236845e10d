//! Seasonal ARIMA.

use serde::{Deserialize, Serialize};

use super::common::series::{BOX_COX, FORM, OPTIMIZED_COST, manual_form_field};
use super::common::{NAME, SEARCH};
use super::{
    BatchingPolicy, Capabilities, ForecastMode, ModelDescriptor, ModelInputs, ModelPreset, Nesting, Role,
    Runtime,
};
use crate::schema::{FieldType, VariantSchema};

#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
#[serde(tag = "form", rename_all = "snake_case")]
pub enum ArimaForm {
    Auto,
    Given {
        p: usize,
        d: usize,
        q: usize,
        seasonal_p: usize,
        seasonal_d: usize,
        seasonal_q: usize,
        constant: bool,
    },
}

pub(super) static DESCRIPTOR: ModelDescriptor = ModelDescriptor {
    schema: VariantSchema {
        name: "arima",
        label: "ARIMA",
        help: "Models the differenced series from its own past values and past errors, with optional seasonal terms.",
        fields: &[
            NAME,
            FORM,
            manual_form_field("p", "Autoregressive terms (p)", FieldType::integer(0.0, 5.0), "0")
                .tuning(r#"{"range": [0, 3]}"#),
            manual_form_field("d", "Differences (d)", FieldType::integer(0.0, 2.0), "1"),
            manual_form_field("q", "Moving-average terms (q)", FieldType::integer(0.0, 5.0), "1")
                .tuning(r#"{"range": [0, 3]}"#),
            manual_form_field("seasonal_p", "Seasonal P", FieldType::integer(0.0, 2.0), "0"),
            manual_form_field("seasonal_d", "Seasonal D", FieldType::integer(0.0, 1.0), "0"),
            manual_form_field("seasonal_q", "Seasonal Q", FieldType::integer(0.0, 2.0), "0"),
            manual_form_field("constant", "Include a mean or drift", FieldType::Flag, "false"),
            BOX_COX,
            SEARCH,
        ],
    },
    presets: &[ModelPreset { label: "ARIMA", fields: "{}" }],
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
