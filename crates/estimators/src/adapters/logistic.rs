//! Binary and multinomial logistic regression.

use holdout_features::FeatureMatrix;
use holdout_models::linear::LinearFit;
use holdout_models::logistic::{Classification, LogisticFit};
use holdout_protocol::FitError;
use holdout_spec::ModelParams;
use itertools::Itertools;
use serde::{Deserialize, Serialize};

use super::coefficients::{
    Coefficients, build_coefficients, compute_penalty_path, count_newey_west_lags, to_penalty,
};
use crate::contract::{BatchResult, Estimator, FitReport, Predictor, select_params};
use crate::fitted_model::FittedModel;
use crate::predictions::{OUTPUT_AXIS, Predictions};
use crate::views::{PredictionView, TrainingView};

pub struct LogisticEstimator;

#[derive(Serialize, Deserialize)]
pub struct LogisticModel {
    fit: LogisticFit,
    class_count: usize,
    /// Two classes are swapped if the event is the first, so that the coefficients are of the event's odds.
    is_swapped: bool,
}

impl Estimator for LogisticEstimator {
    fn fit_batch(
        &mut self,
        candidates: &[&ModelParams],
        training: &TrainingView,
        report: &mut FitReport,
    ) -> BatchResult<FittedModel> {
        let params = select_params!(candidates, ModelParams::Logistic);
        let classes = training.classes.expect("validation requires a target of classes");
        let class_count = classes.names.len();
        let is_swapped = class_count == 2 && classes.event == 0;
        let labels =
            training.target().iter().map(|&class| class as usize ^ usize::from(is_swapped)).collect_vec();
        let penalties = params.iter().map(|params| to_penalty(params)).collect_vec();
        let lag_count = training.collects_diagnostics.then(|| count_newey_west_lags(training.horizon()));
        let classification =
            Classification::new(training.features().to_design(), &labels, params[0].standardize)
                .map_err(FitError::from_solver)?;
        let fits = classification.fit(&penalties, lag_count).map_err(FitError::from_solver)?;
        fits.iter().for_each(|fit| report.add_solver_warning(fit.warning.as_ref(), training));
        let models = fits.into_iter().map(|fit| LogisticModel { fit, class_count, is_swapped }).collect_vec();

        if training.collects_diagnostics {
            let names = training.features().list_names();
            let describe = |fit: &LogisticFit| {
                let mut coefficients = Coefficients::new();
                for (class, score) in
                    fit.scores.iter().filter_map(|(class, score)| Some((*class, score.as_ref()?)))
                {
                    let prefix =
                        if class_count == 2 { String::new() } else { format!("{}: ", classes.names[class]) };
                    let terms = build_coefficients(score, &names, &classification.moments).into_iter();
                    coefficients
                        .extend(terms.map(|(term, coefficient)| (format!("{prefix}{term}"), coefficient)));
                }
                coefficients
            };
            report.fitted_values = Some(models[0].predict_matrix(training.data.get_all_rows()));
            report.diagnostics.coefficients = describe(&models[0].fit);
            if training.is_tabular() && params[0].penalty * params[0].mixture > 0.0 {
                let indicate = |class| labels.iter().map(|&label| f64::from(label == class)).collect_vec();
                let indicators = (0..class_count).map(indicate).collect_vec();
                report.diagnostics.path = compute_penalty_path(
                    params[0],
                    &training.features().get_columns(),
                    &indicators.iter().map(Vec::as_slice).collect_vec(),
                    |penalties| {
                        Some(classification.fit(penalties, None).ok()?.iter().map(describe).collect())
                    },
                );
            }
        }
        Ok(models.into_iter().map(|model| Ok(FittedModel::Logistic(model))).collect())
    }
}

impl LogisticModel {
    /// Returns the linear predictor of the event's log odds. `None` unless the fit is of two classes.
    pub fn get_event_log_odds(&self) -> Option<&LinearFit> {
        self.fit.scores.iter().find_map(|(_, score)| score.as_ref()).filter(|_| self.class_count == 2)
    }

    fn predict_matrix(&self, features: &FeatureMatrix) -> Predictions {
        let probabilities = self.fit.predict(&features.to_design(), self.class_count);
        let mut predictions = Predictions::from_row_major(probabilities, self.class_count);
        if self.is_swapped {
            predictions.values.invert_axis(OUTPUT_AXIS);
        }
        predictions
    }
}

impl Predictor for LogisticModel {
    fn predict(&self, input: &PredictionView) -> Result<Predictions, FitError> {
        Ok(self.predict_matrix(&input.features))
    }
}
