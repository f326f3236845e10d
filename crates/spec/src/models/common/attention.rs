//! What SAINT and AutoInt share.

use super::networks;
use crate::ModelParams;
use crate::models::{
    Capabilities, FeatureEncoding, FitSize, ForecastMode, ModelInputs, Nesting, Role, Runtime,
};
use crate::schema::{Field, FieldType};

pub const EMBEDDING_SIZE: Field = Field::new(
    "embedding_size",
    "Embedding size",
    FieldType::integer(1.0, 256.0),
)
.help("The length of the vector that represents each feature. Each level of a category has its own vector.")
.default("16")
.tuning(r#"{"values": [8, 16, 32]}"#);

pub const HEADS: Field = Field::new("heads", "Attention heads", FieldType::integer(1.0, 16.0))
    .help("The heads of a layer divide the embedding between them, and each has its own attention weights.")
    .default("2")
    .tuning(r#"{"values": [1, 2, 4]}"#);

pub const ATTENTION_LAYERS: Field =
    Field::new("attention_layers", "Attention layers", FieldType::integer(1.0, 8.0))
        .help("Each layer lets every feature read the others, so more layers can represent interactions of more features.")
        .tuning(r#"{"range": [1, 3]}"#);

pub const HIDDEN_UNITS: Field = Field::new("hidden_units", "Hidden units", FieldType::integer(0.0, 4096.0))
    .tuning(r#"{"values": [0, 32, 128]}"#);

pub const DROPOUT: Field = Field::new("dropout", "Dropout", FieldType::real(0.0, 0.99))
    .help("The fraction of each layer's outputs that is set to zero at each training step.")
    .default("0.1")
    .tuning(r#"{"range": [0, 0.4]}"#);

pub const PENALTY: Field =
    networks::PENALTY.default("0.0001").tuning(r#"{"range": [0.00001, 0.01], "scale": "log"}"#);

pub const EPOCHS: Field = networks::EPOCHS.default("60").tuning(r#"{"range": [10, 100]}"#);

pub const LEARN_RATE: Field = networks::LEARN_RATE.tuning(r#"{"range": [0.001, 0.03], "scale": "log"}"#);

pub const BATCH_SIZE: Field =
    networks::BATCH_SIZE.optional("5% of the rows, from 32 to 128").tuning(r#"{"values": [32, 128, 512]}"#);

pub const STOP_ITER: Field = networks::STOP_ITER.default("6");

pub const VALIDATION: Field = networks::VALIDATION.optional("0.1");

pub const STANDARDIZE: Field = networks::STANDARDIZE
    .help("Gives every numeric feature a mean of 0 and a standard deviation of 1 before it is embedded.");

pub const CAPABILITIES: Capabilities = Capabilities {
    inputs: ModelInputs::Features(FeatureEncoding::Native),
    supports_tabular: true,
    supports_regression: true,
    supports_classification: true,
    needs_training_rows: true,
    can_extrapolate: false,
    forecast_mode: ForecastMode::Direct,
    role: Role::Contender,
    nesting: Nesting::None,
    runtime: Runtime::Extended,
};

/// With the defaults, the best epoch on the bundled credit and hotel data is between 3 and 34.
const TYPICAL_BEST_EPOCH: usize = 20;

pub fn estimate_fit_seconds(params: &ModelParams, size: FitSize) -> f64 {
    let network = params.as_network().expect("the parameters are a network's");
    let rows = size.rows * (1.0 - network.validation_fraction());
    let batch_size = network.resolve_batch_size(rows as usize).max(1);
    let epochs =
        network.stop_iter.map_or(network.epochs, |count| network.epochs.min(TYPICAL_BEST_EPOCH + count));
    let step_seconds = network.estimate_attention_step_seconds(size.columns as usize, batch_size);
    (network.bag * epochs) as f64 * (size.rows / batch_size as f64).max(1.0) * step_seconds
}
