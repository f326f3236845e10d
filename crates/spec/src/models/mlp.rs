//! A multilayer perceptron.

use super::common::networks::{
    BAG, BATCH_SIZE, DROPOUT, EPOCHS, LEARN_RATE, LOSS, MOMENTUM, OPTIMIZER, PENALTY, STANDARDIZE,
    STANDARDIZE_TARGET, STOP_ITER, UNITS, VALIDATION, estimate_fit_seconds,
};
use super::common::{NAME, RECIPE, SEARCH};
use super::{
    BatchingPolicy, Capabilities, CostModel, FeatureEncoding, ForecastMode, ModelDescriptor, ModelInputs,
    ModelPreset, Nesting, Role, Runtime,
};
use crate::schema::{Field, FieldType, TRANSFORM, VariantSchema, choice};

/// The layer editor takes the fields that follow the name and can have a value for each layer, the units first.
pub(super) static DESCRIPTOR: ModelDescriptor = ModelDescriptor {
    schema: VariantSchema {
        name: "mlp",
        label: "Neural network",
        help: "A multilayer perceptron. Each unit applies an activation function to a weighted sum of the previous layer's outputs.",
        fields: &[
            NAME,
            Field::new("hidden_units", "Hidden units", UNITS)
                .help("The number of units in each hidden layer. It is called hidden_units in tidymodels and hidden_layer_sizes in scikit-learn.")
                .default("[8]")
                .tuning(r#"{"range": [1, 10]}"#),
            Field::new(
                "activation",
                "Activation",
                FieldType::Choice(&[
                    choice("relu", "ReLU"),
                    choice("tanh", "tanh"),
                    choice("sigmoid", "Sigmoid"),
                    choice("elu", "ELU"),
                    choice("linear", "Linear"),
                ]),
            )
            .help("The function that each unit applies to its weighted sum, which makes the network \
             non-linear. Choose one for all layers, or one for each layer.")
            .default("\"relu\"")
            .tuning(r#"{"values": ["relu", "tanh", "sigmoid"]}"#)
            .per_layer(),
            DROPOUT,
            PENALTY,
            EPOCHS,
            LEARN_RATE,
            BATCH_SIZE,
            VALIDATION,
            STOP_ITER,
            OPTIMIZER,
            MOMENTUM,
            LOSS,
            BAG,
            STANDARDIZE,
            STANDARDIZE_TARGET,
            SEARCH,
            TRANSFORM,
            RECIPE,
        ],
    },
    presets: &[
        ModelPreset {
            label: "Neural network",
            fields: r#"{"penalty": {"range": [0.001, 0.3], "scale": "log"}}"#,
        },
        ModelPreset {
            label: "Deep network",
            fields: r#"{"hidden_units": [32, 16], "dropout": 0.1, "batch_size": 32, "stop_iter": 15}"#,
        },
    ],
    capabilities: Capabilities {
        inputs: ModelInputs::Features(FeatureEncoding::Numeric),
        supports_tabular: true,
        supports_regression: true,
        supports_classification: true,
        needs_training_rows: true,
        can_extrapolate: false,
        forecast_mode: ForecastMode::Direct,
        role: Role::Contender,
        nesting: Nesting::None,
        runtime: Runtime::Core,
    },
    cost: CostModel::from_fit(estimate_fit_seconds),
    batching: BatchingPolicy::Stacked,
};
