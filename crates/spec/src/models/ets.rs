//! Exponential smoothing state space models.

use serde::{Deserialize, Serialize};

use super::common::series::{BOX_COX, FORM, OPTIMIZED_COST, manual_form_field};
use super::common::{NAME, SEARCH};
use super::{
    BatchingPolicy, Capabilities, ForecastMode, ModelDescriptor, ModelInputs, ModelPreset, Nesting, Role,
    Runtime,
};
use crate::schema::{Choice, FieldType, VariantSchema, choice};

#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
#[serde(tag = "form", rename_all = "snake_case")]
pub enum EtsForm {
    Auto,
    Given { error: EtsPart, trend: EtsPart, season: EtsPart },
}

#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum EtsPart {
    None,
    Additive,
    Damped,
    Multiplicative,
}

const NONE: Choice = choice("none", "None");
const ADDITIVE: Choice = choice("additive", "Additive");
const MULTIPLICATIVE: Choice = choice("multiplicative", "Multiplicative");

pub(super) static DESCRIPTOR: ModelDescriptor = ModelDescriptor {
    schema: VariantSchema {
        name: "ets",
        label: "Exponential smoothing (ETS)",
        help: "Estimates a level, a trend and a seasonal component, giving the most weight to the latest values.",
        fields: &[
            NAME,
            FORM,
            manual_form_field(
                "error",
                "Error",
                FieldType::Choice(&[ADDITIVE, MULTIPLICATIVE]),
                "\"additive\"",
            ),
            manual_form_field(
                "trend",
                "Trend",
                FieldType::Choice(&[NONE, ADDITIVE, choice("damped", "Damped")]),
                "\"damped\"",
            )
            .tuning(r#"{"values": ["none", "additive", "damped"]}"#),
            manual_form_field(
                "season",
                "Seasonality",
                FieldType::Choice(&[NONE, ADDITIVE, MULTIPLICATIVE]),
                "\"none\"",
            ),
            BOX_COX,
            SEARCH,
        ],
    },
    presets: &[ModelPreset { label: "ETS", fields: "{}" }],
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
