//! The Shapley values of rows, before they are labelled.

/// The number of training rows that supply the values of absent features.
pub const BACKGROUND_SIZE: usize = 100;

/// `base` and `values` sum to `prediction`.
#[derive(Clone)]
pub struct Attribution {
    pub base: f64,
    pub prediction: f64,
    /// One for each feature group.
    pub values: Vec<f64>,
}

/// The attributions of the assessment rows of some folds in turn, and how they were computed.
pub struct Attributions {
    pub rows: Vec<Attribution>,
    pub background_size: usize,
    pub is_exact: bool,
    pub is_log_odds: bool,
}
