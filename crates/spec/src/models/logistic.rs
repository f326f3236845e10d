//! Binary and multinomial logistic regression with an elastic net penalty.

use super::common::{MIXTURE, NAME, PENALTY, RECIPE, SEARCH, STANDARDIZE};
use super::{
    BatchingPolicy, Capabilities, CostModel, FeatureEncoding, FitSize, ForecastMode, ModelDescriptor,
    ModelInputs, ModelPreset, Nesting, Role, Runtime,
};
use crate::ModelParams;
use crate::schema::VariantSchema;

pub(super) static DESCRIPTOR: ModelDescriptor = ModelDescriptor {
    schema: VariantSchema {
        name: "logistic",
        label: "Logistic regression",
        help: "Models the log odds of a class as a linear function of the features. With more than two \
         classes, it is multinomial regression.",
        fields: &[
            NAME,
            PENALTY.help(
                "How strongly the coefficients are shrunk towards zero. 0 gives maximum likelihood. It \
                 is called penalty in tidymodels; scikit-learn's C is 1 / (n × penalty), for n rows.",
            ),
            MIXTURE,
            STANDARDIZE,
            SEARCH,
            RECIPE,
        ],
    },
    presets: &[
        ModelPreset { label: "Logistic regression", fields: "{}" },
        ModelPreset {
            label: "Logistic lasso",
            fields: r#"{"mixture": 1, "penalty": {"range": [0.0001, 0.3], "scale": "log"}}"#,
        },
        ModelPreset {
            label: "Logistic ridge",
            fields: r#"{"mixture": 0, "penalty": {"range": [0.0001, 10], "scale": "log"}}"#,
        },
    ],
    capabilities: Capabilities {
        inputs: ModelInputs::Features(FeatureEncoding::Numeric),
        supports_tabular: true,
        supports_regression: false,
        supports_classification: true,
        needs_training_rows: true,
        can_extrapolate: true,
        forecast_mode: ForecastMode::Direct,
        role: Role::Contender,
        nesting: Nesting::None,
        runtime: Runtime::Core,
    },
    cost: CostModel::from_fit(estimate_fit_seconds),
    batching: BatchingPolicy::ByRecipe,
};

/// Candidates after the first have a warm start.
fn estimate_fit_seconds(_: &ModelParams, size: FitSize) -> f64 {
    let FitSize { rows, columns, is_first_candidate } = size;
    1e-4 + rows * columns * (5e-8 + columns * 5e-10) * if is_first_candidate { 1.0 } else { 0.4 }
}
