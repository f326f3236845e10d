//! GARCH(p, q) conditional variance.

use serde::{Deserialize, Serialize};

use super::common::{NAME, SEARCH};
use super::{
    BatchingPolicy, Capabilities, CostModel, FitSize, ForecastMode, ModelDescriptor, ModelInputs,
    ModelPreset, Nesting, Role, Runtime,
};
use crate::ModelParams;
use crate::schema::{Field, FieldType, VariantSchema, choice};

#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
pub struct Garch {
    pub p: usize,
    pub q: usize,
    pub errors: InnovationDistribution,
    /// How many of the latest periods it is fitted to.
    pub window: Option<usize>,
}

#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum InnovationDistribution {
    Normal,
    Student,
}

pub(super) static DESCRIPTOR: ModelDescriptor = ModelDescriptor {
    schema: VariantSchema {
        name: "garch",
        label: "GARCH",
        help: "Models the variance of returns from recent shocks and from its own past values. If the target \
         is a standard deviation, it forecasts the volatility; otherwise it forecasts the mean.",
        fields: &[
            NAME,
            Field::new("p", "Past shocks (p)", FieldType::integer(1.0, 10.0))
                .default("1")
                .tuning(r#"{"values": [1, 2]}"#),
            Field::new("q", "Past variances (q)", FieldType::integer(0.0, 10.0))
                .help("With 0, this is an ARCH model.")
                .default("1")
                .tuning(r#"{"values": [1, 2]}"#),
            Field::new(
                "errors",
                "Error distribution",
                FieldType::Choice(&[choice("normal", "Normal"), choice("student", "Student's t")]),
            )
            .help("Student's t distribution has heavier tails, so a single crash has less influence on the fit.")
            .default("\"normal\"")
            .tuning(r#"{"values": ["normal", "student"]}"#),
            Field::new("window", "Estimation window (periods)", FieldType::integer(30.0, 1e8))
                .optional("all periods up to the forecast origin")
                .advanced(),
            SEARCH,
        ],
    },
    presets: &[ModelPreset { label: "GARCH", fields: "{}" }],
    capabilities: Capabilities {
        inputs: ModelInputs::TargetHistory,
        supports_tabular: false,
        supports_regression: true,
        supports_classification: false,
        needs_training_rows: true,
        can_extrapolate: false,
        forecast_mode: ForecastMode::Direct,
        role: Role::Contender,
        nesting: Nesting::None,
        runtime: Runtime::Core,
    },
    cost: CostModel {
        prediction_seconds: |_, horizon| horizon * 1e-8,
        ..CostModel::from_fit(estimate_fit_seconds)
    },
    batching: BatchingPolicy::ByRecipe,
};

fn estimate_fit_seconds(params: &ModelParams, size: FitSize) -> f64 {
    let ModelParams::Garch(garch) = params else { unreachable!() };
    1e-4 + size.rows * (garch.p + garch.q + 2) as f64 * 2e-7
}
