//! Requests that fit a model for a model file, and that predict with one.

use holdout_dataset::Fold;
use holdout_spec::{Diagnostic, Results, Runtime};
use holdout_study::ExperimentPlan;
use holdout_table::ReadOptions;
use serde::{Deserialize, Serialize};

use crate::ensemble::{EnsembleSpec, select_final_fold};
use crate::explain::{Input, NewRows};

#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct FinalizeRequest {
    pub model: EnsembleSpec,
    pub fold: Fold,
    /// The read options that were inferred from the training file.
    pub inferred_options: ReadOptions,
}

/// A fitted model that needs neither its experiment nor its data. Model files store this type.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct FinalModel {
    /// The columns that a new row needs. Empty for a time series.
    pub inputs: Vec<Input>,
    /// A model of a time series forecasts from a longer version of its training file, and predicts no typed row.
    pub is_series: bool,
    pub training_row_count: usize,
    pub holds_training_rows: bool,
    #[serde(default)]
    pub runtime: Runtime,
    /// The encoded `holdout_estimators::Pipeline`, which the page does not decode.
    #[serde(with = "serde_bytes")]
    pub pipeline: Vec<u8>,
}

/// Needs no loaded table.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct PredictRequest {
    /// [`FinalModel::pipeline`]
    #[serde(with = "serde_bytes")]
    pub pipeline: Vec<u8>,
    /// [`FinalModel::runtime`]
    pub runtime: Runtime,
    pub rows: NewRows,
}

impl PredictRequest {
    pub fn new(model: FinalModel, rows: NewRows) -> Self {
        Self { pipeline: model.pipeline, runtime: model.runtime, rows }
    }
}

impl FinalizeRequest {
    /// Requests the last fit of `model` that was tested, or with `from_all_rows` a fit on the test rows too.
    pub fn new(
        study: &ExperimentPlan,
        results: &Results,
        model: &str,
        from_all_rows: bool,
        inferred_options: ReadOptions,
    ) -> Result<Self, Diagnostic> {
        Ok(Self {
            model: EnsembleSpec::new(study, results, model)?,
            fold: select_final_fold(study, from_all_rows),
            inferred_options,
        })
    }
}
