//! Generative classifiers: linear and quadratic discriminant analysis, and naive Bayes.

use holdout_models::discriminant::{LinearDiscriminant, QuadraticDiscriminant};
use holdout_models::naive_bayes::NaiveBayes;
use holdout_protocol::FitError;
use holdout_spec::ModelParams;
use itertools::Itertools;
use serde::{Deserialize, Serialize};

use crate::contract::{BatchResult, Estimator, FitReport, Predictor};
use crate::fitted_model::FittedModel;
use crate::predictions::Predictions;
use crate::views::{PredictionView, TrainingView};

pub struct GenerativeEstimator;

#[derive(Serialize, Deserialize)]
pub struct GenerativeModel {
    classifier: Classifier,
    class_count: usize,
}

#[derive(Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
enum Classifier {
    Lda(LinearDiscriminant),
    Qda(QuadraticDiscriminant),
    NaiveBayes(NaiveBayes),
}

impl Estimator for GenerativeEstimator {
    fn fit_batch(
        &mut self,
        candidates: &[&ModelParams],
        training: &TrainingView,
        report: &mut FitReport,
    ) -> BatchResult<FittedModel> {
        let (columns, class_count) = (training.features().get_columns(), training.output_count());
        let labels = training.target().iter().map(|&class| class as usize).collect_vec();
        let fit = |params: &&ModelParams| {
            let classifier = match params {
                ModelParams::Lda => LinearDiscriminant::fit(&columns, &labels, class_count)
                    .inspect(|fit| report.add_solver_warning(fit.warning.as_ref(), training))
                    .map(Classifier::Lda),
                ModelParams::Qda => QuadraticDiscriminant::fit(&columns, &labels, class_count)
                    .inspect(|fit| report.add_solver_warning(fit.warning.as_ref(), training))
                    .map(Classifier::Qda),
                ModelParams::NaiveBayes(params) => {
                    NaiveBayes::fit(&training.list_native_features(), &labels, class_count, params.laplace)
                        .map(Classifier::NaiveBayes)
                }
                _ => unreachable!("the candidates of a batch are of one kind"),
            };
            let model =
                GenerativeModel { classifier: classifier.map_err(FitError::from_solver)?, class_count };
            if training.collects_diagnostics {
                let all_rows = training.data.get_all_rows();
                report.fitted_values = Some(model.predict_columns(&all_rows.get_columns(), all_rows.len()));
            }
            Ok(FittedModel::Generative(model))
        };
        Ok(candidates.iter().map(fit).collect())
    }
}

impl GenerativeModel {
    fn predict_columns(&self, columns: &[&[f64]], row_count: usize) -> Predictions {
        let probabilities = match &self.classifier {
            Classifier::Lda(fit) => fit.predict(columns, row_count),
            Classifier::Qda(fit) => fit.predict(columns, row_count),
            Classifier::NaiveBayes(fit) => fit.predict(columns, row_count),
        };
        Predictions::from_row_major(probabilities, self.class_count)
    }
}

impl Predictor for GenerativeModel {
    fn predict(&self, input: &PredictionView) -> Result<Predictions, FitError> {
        Ok(self.predict_columns(&input.features.get_columns(), input.row_count))
    }
}
