use serde::{Deserialize, Serialize};

use crate::Date;

/// The first test fit of a GARCH model, in the unit of the target's column.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Volatility {
    /// The sum of the alphas and betas.
    pub persistence: f64,
    pub log_likelihood: f64,
    /// The last training period.
    pub fitted_to: Date,
    pub time: Vec<Date>,
    pub returns: Vec<Option<f64>>,
    /// Each period's standard deviation, given the returns before it.
    pub conditional: Vec<f64>,
}
