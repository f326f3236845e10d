//! Linear regression with an elastic net penalty.

use serde::{Deserialize, Serialize};

use super::common::{MIXTURE, NAME, PENALTY, RECIPE, SEARCH, STANDARDIZE};
use super::{
    BatchingPolicy, Capabilities, CostModel, FeatureEncoding, FitSize, ForecastMode, ModelDescriptor,
    ModelInputs, ModelPreset, Nesting, Role, Runtime,
};
use crate::ModelParams;
use crate::schema::{TRANSFORM, VariantSchema};

/// The parameters of linear and of logistic regression.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
pub struct Linear {
    pub penalty: f64,
    pub mixture: f64,
    pub standardize: bool,
}

pub(super) static DESCRIPTOR: ModelDescriptor = ModelDescriptor {
    schema: VariantSchema {
        name: "linear",
        label: "Linear regression",
        help: "Ordinary least squares, or penalized regression: lasso, ridge or elastic net.",
        fields: &[
            NAME,
            PENALTY.help(
                "How strongly the coefficients are shrunk towards zero. 0 gives ordinary least squares. \
                 It is called penalty in tidymodels and alpha in scikit-learn's Lasso and ElasticNet; \
                 Ridge's alpha is n × penalty, for n rows.",
            ),
            MIXTURE,
            STANDARDIZE,
            SEARCH,
            TRANSFORM,
            RECIPE,
        ],
    },
    presets: &[
        ModelPreset { label: "Least squares", fields: "{}" },
        ModelPreset {
            label: "Lasso",
            fields: r#"{"mixture": 1, "penalty": {"range": [0.0001, 1], "scale": "log"}}"#,
        },
        ModelPreset {
            label: "Ridge",
            fields: r#"{"mixture": 0, "penalty": {"range": [0.001, 100], "scale": "log"}}"#,
        },
        ModelPreset {
            label: "Elastic net",
            fields: r#"{"mixture": 0.5, "penalty": {"range": [0.0001, 1], "scale": "log"}}"#,
        },
    ],
    capabilities: Capabilities {
        inputs: ModelInputs::Features(FeatureEncoding::Numeric),
        supports_tabular: true,
        supports_regression: true,
        supports_classification: false,
        needs_training_rows: true,
        can_extrapolate: true,
        forecast_mode: ForecastMode::Direct,
        role: Role::Contender,
        nesting: Nesting::Coefficients,
        runtime: Runtime::Core,
    },
    cost: CostModel {
        // The Gram matrix and its factorizations.
        extra_bytes: |row_count, column_count| 32.0 * row_count.min(column_count).powi(2),
        ..CostModel::from_fit(estimate_fit_seconds)
    },
    batching: BatchingPolicy::ByRecipe,
};

fn estimate_fit_seconds(params: &ModelParams, size: FitSize) -> f64 {
    let ModelParams::Linear(linear) = params else { unreachable!() };
    let FitSize { rows, columns, .. } = size;
    let rank = rows.min(columns);
    if linear.penalty * linear.mixture > 0.0 {
        size.charge_once(rows * columns * 6e-9) + 1e-5 + rows * columns * 2e-10 + rank * rank * 1.5e-9
    } else {
        size.charge_once(rows * columns * (3e-9 + rank / 1.5e10)) + 1e-5 + rank.powi(3) / 3e10
    }
}
