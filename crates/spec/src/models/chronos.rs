//! Chronos-2, a pretrained forecasting model.

use serde::{Deserialize, Serialize};

use super::common::NAME;
use super::{
    BatchingPolicy, Capabilities, CostModel, ForecastMode, ModelDescriptor, ModelInputs, ModelPreset,
    Nesting, Role, Runtime,
};
use crate::schema::{Field, FieldType, NameSource, VariantSchema};

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Chronos {
    pub context_length: usize,
    pub past_covariates: Vec<String>,
    pub known_covariates: Vec<String>,
}

impl Chronos {
    /// Its training data ends before this date.
    pub const RELEASE_DATE: &str = "2025-10-20";
    pub const DEFAULT_CONTEXT_LENGTH: usize = 2048;

    /// Estimates one worker's seconds for a forecast of one series. The work is proportional to its 16-value patches.
    pub fn estimate_seconds(history_length: f64, step_count: f64) -> f64 {
        0.03 + 4e-4 * (history_length.min(Self::DEFAULT_CONTEXT_LENGTH as f64) + step_count)
    }
}

impl Default for Chronos {
    fn default() -> Self {
        Self {
            context_length: Self::DEFAULT_CONTEXT_LENGTH,
            past_covariates: Vec::new(),
            known_covariates: Vec::new(),
        }
    }
}

const CONTEXT_LENGTH: Field =
    Field::new("context_length", "Context length", FieldType::integer(16.0, 8192.0))
        .help("The number of most recent values that the model reads. The time it takes grows in proportion.")
        .default("2048")
        .advanced();

const PAST_COVARIATES: Field = Field::new("past_covariates", "Related series", FieldType::Names(NameSource::Columns))
    .help("Columns of numbers or categories that the model reads up to the forecast origin, as a group with the target.")
    .default("[]");

const KNOWN_COVARIATES: Field = Field::new(
    "known_covariates",
    "Columns known in advance",
    FieldType::Names(NameSource::Columns),
)
.help(
    "Columns of numbers or categories that the model also reads for the periods that it forecasts. It always \
             reads the study's holidays, events and other features that are known in advance.",
)
.default("[]")
.advanced();

pub(super) static DESCRIPTOR: ModelDescriptor = ModelDescriptor {
    schema: VariantSchema {
        name: "chronos",
        label: "Chronos-2",
        help: "A transformer that was pretrained on many other series, and forecasts yours without being fitted to it. Its weights must be downloaded first.",
        fields: &[NAME, PAST_COVARIATES, KNOWN_COVARIATES, CONTEXT_LENGTH],
    },
    presets: &[ModelPreset { label: "Chronos-2", fields: "{}" }],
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
        runtime: Runtime::Pretrained,
    },
    // `ModelParams::estimate_prediction_seconds` adds the cost of a forecast.
    cost: CostModel::from_fit(|_, _| 1e-4),
    batching: BatchingPolicy::ByRecipe,
};
