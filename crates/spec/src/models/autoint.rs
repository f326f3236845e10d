//! AutoInt: self-attention across embedded features.

use super::common::attention::{
    ATTENTION_LAYERS, BATCH_SIZE, CAPABILITIES, DROPOUT, EMBEDDING_SIZE, EPOCHS, HEADS, HIDDEN_UNITS,
    LEARN_RATE, PENALTY, STANDARDIZE, STOP_ITER, VALIDATION, estimate_fit_seconds,
};
use super::common::networks::{BAG, LOSS, MOMENTUM, OPTIMIZER, STANDARDIZE_TARGET};
use super::common::{NAME, RECIPE, SEARCH};
use super::{BatchingPolicy, CostModel, ModelDescriptor, ModelPreset};
use crate::schema::{TRANSFORM, VariantSchema};

pub(super) static DESCRIPTOR: ModelDescriptor = ModelDescriptor {
    schema: VariantSchema {
        name: "autoint",
        label: "AutoInt",
        help: "A network for tables that embeds each feature, and learns interactions between the features by self-attention.",
        fields: &[
            NAME,
            EMBEDDING_SIZE,
            HEADS,
            ATTENTION_LAYERS.default("2"),
            HIDDEN_UNITS
                .help("The size of a dense layer that reads the embeddings alongside the attention layers, as in AutoInt+. With 0, there is none.")
                .default("0"),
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
    presets: &[ModelPreset { label: "AutoInt", fields: "{}" }],
    capabilities: CAPABILITIES,
    cost: CostModel::from_fit(estimate_fit_seconds),
    batching: BatchingPolicy::Stacked,
};
