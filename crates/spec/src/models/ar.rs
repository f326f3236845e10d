//! Direct autoregression by least squares.

use super::common::{NAME, SEARCH};
use super::{
    BatchingPolicy, Capabilities, CostModel, FitSize, ForecastMode, ModelDescriptor, ModelInputs,
    ModelPreset, Nesting, Role, Runtime,
};
use crate::ModelParams;
use crate::schema::{Field, FieldType, VariantSchema};

pub(super) static DESCRIPTOR: ModelDescriptor = ModelDescriptor {
    schema: VariantSchema {
        name: "ar",
        label: "Autoregression",
        help: "A least-squares regression of the target on its own most recent known values. It ignores the features.",
        fields: &[
            NAME,
            Field::new("order", "Order", FieldType::integer(1.0, 1000.0))
                .help("The number of lags of the target that the model uses.")
                .default("1")
                .tuning(r#"{"range": [1, 12]}"#),
            SEARCH,
        ],
    },
    presets: &[ModelPreset { label: "Autoregression", fields: "{}" }],
    capabilities: Capabilities {
        inputs: ModelInputs::TargetLags,
        supports_tabular: false,
        supports_regression: true,
        supports_classification: false,
        needs_training_rows: true,
        can_extrapolate: true,
        forecast_mode: ForecastMode::Direct,
        role: Role::Baseline { rule: None },
        nesting: Nesting::TargetLags,
        runtime: Runtime::Core,
    },
    cost: CostModel::from_fit(estimate_fit_seconds),
    batching: BatchingPolicy::ByRecipe,
};

fn estimate_fit_seconds(params: &ModelParams, size: FitSize) -> f64 {
    let ModelParams::Ar { order } = params else { unreachable!() };
    1e-5 + size.rows * (order + 3).pow(2) as f64 * 1e-9
}
