//! Forecasts that were made outside Holdout, and are read from a column.

use holdout_protocol::FitError;
use holdout_spec::ModelParams;
use serde::{Deserialize, Serialize};

use crate::contract::{BatchResult, Estimator, FitReport, Predictor};
use crate::fitted_model::FittedModel;
use crate::predictions::Predictions;
use crate::views::{PredictionView, TrainingView};

pub struct ExternalEstimator;

#[derive(Serialize, Deserialize)]
pub struct ExternalModel {
    column: String,
    /// Whether the column holds the probability of the event.
    is_probability: bool,
}

impl Estimator for ExternalEstimator {
    fn fit_batch(
        &mut self,
        candidates: &[&ModelParams],
        training: &TrainingView,
        _: &mut FitReport,
    ) -> BatchResult<FittedModel> {
        if training.output_count() > 2 {
            return Err(FitError::TooManyClassesForColumn);
        }
        let create_model = |params: &&ModelParams| {
            let ModelParams::Supplied { column } = params else {
                unreachable!("the candidates of a batch are of one kind")
            };
            Ok(FittedModel::External(ExternalModel {
                column: column.clone(),
                is_probability: training.classes.is_some(),
            }))
        };
        Ok(candidates.iter().map(create_model).collect())
    }
}

impl Predictor for ExternalModel {
    fn predict(&self, input: &PredictionView) -> Result<Predictions, FitError> {
        let forecasts = input.get_external_forecasts(&self.column)?;
        let is_invalid =
            |value: &f64| value.is_nan() || (self.is_probability && !(0.0..=1.0).contains(value));
        let Some(index) = forecasts.iter().position(is_invalid) else {
            return Ok(Predictions::from_points(forecasts));
        };
        let (column, value, row) = (self.column.clone(), forecasts[index], input.format_row_name(index)?);
        Err(match value.is_nan() {
            true => FitError::MissingForecast { column, row },
            false => FitError::InvalidProbability { column, value, row },
        })
    }
}
