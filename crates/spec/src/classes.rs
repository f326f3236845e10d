//! The parts of the results that are specific to classification and to tabular data.

use std::sync::Arc;

use serde::{Deserialize, Serialize};

/// A classification target holds indices into `names`. A prediction is the event's probability or, with more than
/// two classes, one probability per class.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Classes {
    pub names: Vec<String>,
    pub event: usize,
}

impl Classes {
    pub const MAX_COUNT: usize = holdout_table::explore::MAX_CLASSES;

    /// The number of values in one row's prediction.
    pub fn outputs_per_row(classes: Option<&Self>) -> usize {
        classes.map(|classes| classes.names.len()).filter(|&count| count > 2).unwrap_or(1)
    }

    pub fn event_name(&self) -> &str {
        &self.names[self.event]
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
pub enum Partition {
    Train,
    Resampled,
    Test,
}

/// The training rows, or the assessment rows of all resamples, concatenated.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct InSampleRows {
    /// 1-based row numbers.
    pub row: Vec<usize>,
    pub actual: Vec<f64>,
}

/// One value for the training rows and one for the resampled rows. The views need it; printed results omit it.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct InSample<T> {
    pub train: Arc<T>,
    pub resampled: Arc<T>,
}

/// The grid over one or two features at which each model's predictions are plotted. The first feature varies
/// fastest.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct PredictionGrid {
    pub axes: Vec<PredictionGridAxis>,
    /// Whether there are other features, which are held constant.
    #[serde(rename = "holds_others")]
    pub has_fixed_features: bool,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct PredictionGridAxis {
    pub name: String,
    pub grid: Vec<f64>,
    /// The feature's value in some rows. In the results, these are the plotted training rows.
    pub values: Vec<Option<f64>>,
}

impl PredictionGrid {
    pub fn point_count(&self) -> usize {
        self.axes.iter().map(|axis| axis.grid.len()).product()
    }
}

/// The standardized coefficients as a lasso's penalty falls.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct PenaltyPath {
    pub penalties: Vec<f64>,
    pub terms: Vec<(String, Vec<f64>)>,
}
