//! What the rows of a dataset are: independent observations, or forecast origins on a calendar.

use std::collections::BTreeMap;

use holdout_spec::{PredictionGrid, TargetMeasure};
use holdout_table::Timestamp;
use serde::{Deserialize, Serialize};

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub enum RowIndex {
    /// Each row is a row of the table that has a target.
    Tabular {
        /// The points at which the fit is drawn. Their feature values follow those of the rows.
        prediction_grid: Option<PredictionGrid>,
    },
    /// Each row is a usable forecast origin of a time series.
    Temporal(TimeIndex),
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct TimeIndex {
    /// The date of each row's origin.
    pub origins: Vec<Timestamp>,
    /// The date of each row's target.
    pub times: Vec<Timestamp>,
    /// The latest known value of the target at each origin, or NaN.
    pub latest: Vec<f64>,
    /// The target in every period up to its last known one, usable or not. NaN is missing.
    pub series: Vec<f64>,
    /// The dates of those periods, and of the ones that are forecast beyond them.
    pub calendar: Vec<Timestamp>,
    /// The seasonal periods, shortest first. `None` if they must be inferred from the values.
    pub seasons: Option<Vec<usize>>,
    pub measure: TargetMeasure,
    /// The currency, percent sign or unit of the target.
    pub unit: Option<String>,
    /// The unit of each future covariate that has one.
    pub covariate_units: BTreeMap<String, String>,
    /// Why nothing can be forecast beyond the last row.
    pub forecast_unavailable_reason: Option<String>,
}
