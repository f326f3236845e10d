//! A long short-term memory network over the latest rows of features.

use super::common::networks::{
    BAG, BATCH_SIZE, DROPOUT, EPOCHS, LEARN_RATE, LOSS, MOMENTUM, OPTIMIZER, PENALTY, STANDARDIZE,
    STANDARDIZE_TARGET, STOP_ITER, UNITS, VALIDATION, estimate_fit_seconds,
};
use super::common::{NAME, RECIPE, SEARCH};
use super::{
    BatchingPolicy, Capabilities, CostModel, FeatureEncoding, ForecastMode, ModelDescriptor, ModelInputs,
    ModelPreset, Nesting, Role, Runtime,
};
use crate::schema::{Field, FieldType, TRANSFORM, VariantSchema};

pub(super) static DESCRIPTOR: ModelDescriptor = ModelDescriptor {
    schema: VariantSchema {
        name: "lstm",
        label: "LSTM",
        help: "A recurrent network. It reads a sequence of recent rows of features in order, and its gates control what it remembers.",
        fields: &[
            NAME,
            Field::new("units", "Units", UNITS)
                .help("The number of units in each LSTM layer. It is called units in Keras and hidden_size in PyTorch.")
                .default("[16]")
                .tuning(r#"{"range": [4, 32]}"#),
            DROPOUT,
            Field::new("steps", "Sequence length", FieldType::integer(1.0, 500.0))
                .help("The number of rows of features that the network reads, ending at the forecast origin. \
                 With 1, it has no earlier rows to remember.")
                .default("6")
                .tuning(r#"{"values": [1, 3, 6, 12]}"#),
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
    presets: &[ModelPreset { label: "LSTM", fields: r#"{"stop_iter": 15}"# }],
    capabilities: Capabilities {
        inputs: ModelInputs::Features(FeatureEncoding::Numeric),
        supports_tabular: false,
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
