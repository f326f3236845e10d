//! SAINT: a transformer that attends across features and across rows.

use super::common::attention::{
    ATTENTION_LAYERS, BATCH_SIZE, CAPABILITIES, DROPOUT, EMBEDDING_SIZE, EPOCHS, HEADS, HIDDEN_UNITS,
    LEARN_RATE, PENALTY, STANDARDIZE, STOP_ITER, VALIDATION, estimate_fit_seconds,
};
use super::common::networks::{BAG, LOSS, MOMENTUM, OPTIMIZER, STANDARDIZE_TARGET};
use super::common::{NAME, RECIPE, SEARCH};
use super::{BatchingPolicy, CostModel, ModelDescriptor, ModelPreset};
use crate::schema::{Field, FieldType, TRANSFORM, VariantSchema};

pub(super) static DESCRIPTOR: ModelDescriptor = ModelDescriptor {
    schema: VariantSchema {
        name: "saint",
        label: "SAINT",
        help: "A transformer for tables. It embeds each feature, and attends across the features of a row and across a fixed sample of training rows.",
        fields: &[
            NAME,
            EMBEDDING_SIZE,
            HEADS,
            ATTENTION_LAYERS.default("1"),
            Field::new("context_rows", "Context rows", FieldType::integer(0.0, 1024.0))
                .help("The number of training rows that every row attends to. They are saved with the model. With 0, there is no attention across rows.")
                .default("16")
                .tuning(r#"{"values": [0, 16, 64]}"#),
            HIDDEN_UNITS
                .help("The size of the dense layer between the attention layers and the output. With 0, there is none.")
                .default("32"),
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
    presets: &[ModelPreset { label: "SAINT", fields: "{}" }],
    capabilities: CAPABILITIES,
    cost: CostModel::from_fit(estimate_fit_seconds),
    batching: BatchingPolicy::Stacked,
};
