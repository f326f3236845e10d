//! Why a model could not be fitted or could not predict.

use holdout_spec::text::pluralize;
use serde::{Deserialize, Serialize};

/// Each message completes "It could not be fitted, because …".
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, thiserror::Error)]
pub enum FitError {
    /// The algorithm's own error.
    #[error("{0}")]
    Solver(String),
    /// The worker or thread that ran the fit ended abnormally.
    #[error("{0}")]
    Crashed(String),
    #[error("its forecasts are too large to compute with")]
    NonFinite,
    #[error("it does not predict from features")]
    NeedsDatasetRows,
    #[error("{model} needs its rows in time order, not in random folds")]
    UnorderedRows { model: String },
    #[error("a time series model forecasts values, not their standard deviation")]
    UnsupportedAggregate,
    #[error("{row_count} training rows are too few for order {order}")]
    TooFewRowsForOrder { row_count: usize, order: usize },
    #[error("it uses {neighbour_count} neighbours but has only {row_count} training rows")]
    TooManyNeighbours { neighbour_count: usize, row_count: usize },
    #[error("comparing every row with every other would take too long. Use fewer rows or features")]
    TooManyDistances,
    #[error("it has too few training rows to hold some out for early stopping")]
    TooFewRowsForEarlyStopping,
    #[error("its trees are too large to keep in memory. Use fewer trees, or a larger minimum node size")]
    TooManyNodes,
    #[error("it would not fit in memory. Use fewer rows, shorter sequences or fewer bagged networks")]
    TooManySequenceRows,
    #[error("it has too many units for this many rows to fit in memory. Use fewer units or smaller batches")]
    TooManyUnits,
    #[error(
        "attention between {} needs too much memory. Use fewer features, smaller batches or a smaller network",
        pluralize(*feature_count, "feature")
    )]
    AttentionTooLarge { feature_count: usize },
    #[error("{} are too few for sequences of {}", pluralize(*row_count, "training row"), pluralize(*length, "step"))]
    TooFewRowsForSequence { row_count: usize, length: usize },
    #[error("its validation proportion leaves none of its {} for training", pluralize(*row_count, "training row"))]
    NoRowsAfterValidation { row_count: usize },
    #[error("training diverged at a learning rate of {learn_rate}. Try a smaller learning rate")]
    Diverged { learn_rate: f64 },
    #[error("one column cannot hold the probabilities of more than two classes")]
    TooManyClassesForColumn,
    #[error("\"{column}\" is {value} for {row}, but a probability must be between 0 and 1")]
    InvalidProbability { column: String, value: f64, row: String },
    #[error("\"{column}\" has no forecast for {row}")]
    MissingForecast { column: String, row: String },
    /// It holds the host's reason, which is a sentence.
    #[error("it needs Chronos-2's weights. {}", .0.trim_end_matches('.'))]
    MissingWeights(String),
    #[error("\"{column}\" {reason}")]
    UnusableCovariate { column: String, reason: String },
}

impl FitError {
    pub fn from_solver(error: impl std::fmt::Display) -> Self {
        Self::Solver(error.to_string())
    }
}
