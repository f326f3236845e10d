//! What the neural networks share.

use crate::ModelParams;
use crate::models::FitSize;
use crate::schema::{Field, FieldType, Limits, ROWS, choice};

pub const UNITS: FieldType = FieldType::Layers(Limits { min: 1.0, max: 4096.0, is_integer: true });

pub const DROPOUT: Field =
    Field::new("dropout", "Dropout", FieldType::Layers(Limits { min: 0.0, max: 0.99, is_integer: false }))
        .help(
            "The proportion of units that are switched off at random in each training step. Give one \
             number for all layers, or one for each layer.",
        )
        .default("0")
        .tuning(r#"{"range": [0, 0.5]}"#);

pub const PENALTY: Field = Field::new("penalty", "Weight decay", FieldType::real(0.0, 1e6))
    .help(
        "The sum of the squared weights, multiplied by this number, is added to the loss. It is called \
     penalty in tidymodels; scikit-learn's alpha is n × penalty, where n is the batch size.",
    )
    .default("0")
    .tuning(r#"{"range": [0.001, 1], "scale": "log"}"#);

pub const EPOCHS: Field = Field::new("epochs", "Epochs", FieldType::integer(1.0, 100_000.0))
    .help("The number of passes through the training set. It is called epochs in tidymodels and max_iter in scikit-learn.")
    .default("100")
    .tuning(r#"{"range": [10, 200]}"#);

pub const LEARN_RATE: Field = Field::new("learn_rate", "Learning rate", FieldType::real(1e-10, 100.0))
    .help("The size of each training step. It is called learn_rate in tidymodels and learning_rate_init in scikit-learn.")
    .default("0.01")
    .tuning(r#"{"range": [0.001, 0.1], "scale": "log"}"#);

pub const BATCH_SIZE: Field = Field::new("batch_size", "Batch size", ROWS)
    .help(
        "The number of rows in each training step. The rows are reshuffled in every epoch. Smaller batches \
     give more steps, and noisier ones.",
    )
    .optional("all rows")
    .tuning(r#"{"values": [16, 64, 256]}"#);

pub const VALIDATION: Field = Field::new("validation", "Validation proportion", FieldType::real(0.0, 0.9))
    .help(
        "The proportion of the training set that is held out to monitor the loss: the latest rows of a time \
     series, or random rows of other data.",
    )
    .optional("none, or 0.1 with early stopping")
    .tuning(r#"{"range": [0.1, 0.3]}"#);

pub const STOP_ITER: Field = Field::new(
    "stop_iter",
    "Early stopping patience (epochs)",
    FieldType::integer(1.0, 100_000.0),
)
.help(
    "Training stops after this many epochs without a lower validation loss, and the best epoch's weights \
     are kept. It is called stop_iter in tidymodels and patience in Keras.",
)
.optional("no early stopping")
.tuning(r#"{"values": [5, 20]}"#);

pub const OPTIMIZER: Field = Field::new(
    "optimizer",
    "Optimizer",
    FieldType::Choice(&[choice("adam", "Adam"), choice("sgd", "SGD with momentum")]),
)
.help(
    "Stochastic gradient descent (SGD) steps against the gradient. Adam also scales each weight's step \
     by the size of its recent gradients.",
)
.default("\"adam\"")
.tuning(r#"{"values": ["adam", "sgd"]}"#)
.advanced();

pub const MOMENTUM: Field = Field::new("momentum", "Momentum", FieldType::real(0.0, 0.999))
    .help("For SGD, the fraction of each step that carries over to the next. 0 gives plain gradient descent.")
    .default("0.9")
    .tuning(r#"{"range": [0, 0.95]}"#)
    .advanced();

pub const LOSS: Field =
    Field::new("loss", "Loss", FieldType::Choice(&[choice("mse", "Squared error"), choice("mae", "Absolute error")]))
        .help("Squared error estimates the mean, and absolute error estimates the median. Classification always uses cross-entropy.")
        .default("\"mse\"")
        .tuning(r#"{"values": ["mse", "mae"]}"#)
        .advanced();

pub const BAG: Field = Field::new("bag", "Bagged networks", FieldType::integer(1.0, 200.0))
    .help(
        "With more than one network, each is trained on its own bootstrap sample from its own initial \
     weights, and their predictions are averaged.",
    )
    .default("1")
    .tuning(r#"{"values": [1, 5, 10]}"#)
    .advanced();

pub const STANDARDIZE: Field = Field::new("standardize", "Standardize the inputs", FieldType::Flag)
    .help("Gives every feature a mean of 0 and a standard deviation of 1. Without this, features with large values saturate the units.")
    .default("true")
    .tuning(r#"{"values": [true, false]}"#)
    .advanced();

pub const STANDARDIZE_TARGET: Field =
    Field::new("standardize_target", "Standardize the target", FieldType::Flag)
        .help(
            "Gives a numeric target a mean of 0 and a standard deviation of 1. Without this, small training \
         steps may never reach a target with large values.",
        )
        .default("true")
        .tuning(r#"{"values": [true, false]}"#)
        .advanced();

pub fn estimate_fit_seconds(params: &ModelParams, size: FitSize) -> f64 {
    let network = params.as_network().expect("the parameters are a network's");
    let FitSize { rows, columns, .. } = size;
    let steps = network.sequence_length() as f64;
    // One step leaves an LSTM's recurrent weights unused.
    let unused_weights = network
        .hidden_units
        .iter()
        .map(|&units| 4.0 * (units as f64).powi(2))
        .filter(|_| network.steps == Some(1));
    let weights = network.count_parameters(columns as usize, 1).iter().sum::<u64>() as f64
        - unused_weights.sum::<f64>();
    let row_cost = steps * weights * 1.1e-10 + network.count_pre_activations() as f64 * 4e-9;
    let batch_cost = weights * 1e-9 + steps * network.hidden_units.len() as f64 * 8e-6;
    let batches = (rows / network.resolve_batch_size(rows as usize).max(1) as f64).ceil();
    (network.bag * network.epochs) as f64 * (rows * row_cost + batches * batch_cost)
        + size.charge_once(rows * columns * 1e-8)
}
