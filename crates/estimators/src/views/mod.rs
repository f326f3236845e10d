//! All that a model can read. The dataset is private to this module, and no view that reaches `fit_batch` or
//! `predict` exposes a target after its last forecast origin.

mod prediction;
mod sequences;
mod series;
mod training;
mod validation;

use holdout_spec::{FeatureEncoding, ModelInputs, ModelParams, Network};

pub use self::prediction::PredictionView;
pub use self::sequences::SequenceIndex;
pub use self::series::SeriesView;
pub use self::training::{FitSettings, TrainingView, WorkflowInput};
pub use self::validation::ValidationSplit;

/// The limit on a fit's rows times the sequence length.
pub const MAX_SEQUENCE_ROWS: usize = 100_000_000;

/// The training rows of a fold, and its assessment rows without their targets.
pub struct FoldView<'a> {
    pub training: TrainingView<'a>,
    pub input: PredictionView<'a>,
}

/// The observations that deferred diagnostics are computed from.
pub struct EvaluationView<'a> {
    /// The targets of the assessment rows, on the scale that the model was trained on.
    pub actual: Vec<f64>,
    /// The whole series, for temporal data.
    pub series: Option<SeriesView<'a>>,
}

/// Returns the form in which a model reads features, or `None` if it reads none.
pub fn get_encoding(params: &ModelParams) -> Option<FeatureEncoding> {
    match params.kind().descriptor().capabilities.inputs {
        ModelInputs::Features(encoding) => Some(encoding),
        _ => None,
    }
}

/// Returns the number of consecutive feature rows that a model reads for one prediction.
pub fn get_sequence_length(params: &ModelParams) -> usize {
    params.as_network().map_or(1, Network::sequence_length)
}
