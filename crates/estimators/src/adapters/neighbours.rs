//! k-nearest neighbours. Candidates share one search.

use holdout_features::FeatureMatrix;
use holdout_models::Neighbours;
use holdout_protocol::FitError;
use holdout_spec::{Knn, ModelParams, Weights};
use serde::{Deserialize, Serialize};

use crate::contract::{BatchResult, Estimator, FitReport, Predictor, select_params};
use crate::fitted_model::FittedModel;
use crate::predictions::{Predictions, average_targets};
use crate::views::{FoldView, PredictionView, TrainingView};

/// The limit on training rows times predicted rows times features: about a minute's work.
const MAX_OPERATIONS: f64 = 1e11;
/// Above this, the training rows are not predicted.
const MAX_IN_SAMPLE_OPERATIONS: f64 = 1e10;

pub struct NeighboursEstimator;

#[derive(Serialize, Deserialize)]
pub struct NeighboursModel {
    params: Knn,
    rows: LabelledRows,
}

#[derive(Serialize, Deserialize)]
struct LabelledRows {
    neighbours: Neighbours,
    #[serde(with = "holdout_table::raw")]
    target: Vec<f64>,
    class_count: Option<usize>,
}

impl Estimator for NeighboursEstimator {
    fn fit_batch(
        &mut self,
        candidates: &[&ModelParams],
        training: &TrainingView,
        _: &mut FitReport,
    ) -> BatchResult<FittedModel> {
        let fit = |params: &Knn| {
            let rows = LabelledRows::new(training, params.standardize);
            rows.check_neighbour_count(params)?;
            Ok(FittedModel::Neighbours(NeighboursModel { params: *params, rows }))
        };
        Ok(select_params!(candidates, ModelParams::Knn).into_iter().map(fit).collect())
    }

    fn fit_predict_fold(
        &mut self,
        candidates: &[&ModelParams],
        FoldView { training, input }: &FoldView,
        report: &mut FitReport,
    ) -> BatchResult<Predictions> {
        let params = select_params!(candidates, ModelParams::Knn);
        let rows = LabelledRows::new(training, params[0].standardize);
        let predictions = rows.predict_candidates(&params, &input.features)?;
        let all_rows = training.data.get_all_rows();
        if training.collects_diagnostics && rows.count_operations(all_rows) <= MAX_IN_SAMPLE_OPERATIONS {
            report.fitted_values = rows.predict_candidates(&params[..1], all_rows)?.pop();
        }
        let results = params.iter().zip(predictions);
        Ok(results
            .map(|(params, predictions)| rows.check_neighbour_count(params).map(|()| predictions))
            .collect())
    }
}

impl LabelledRows {
    fn new(training: &TrainingView, standardize: bool) -> Self {
        let neighbours =
            Neighbours::fit(&training.features().get_columns(), training.target().len(), standardize);
        Self { neighbours, target: training.target().to_vec(), class_count: training.class_count() }
    }

    fn check_neighbour_count(&self, params: &Knn) -> Result<(), FitError> {
        let (neighbour_count, row_count) = (params.neighbors, self.target.len());
        if neighbour_count <= row_count {
            Ok(())
        } else {
            Err(FitError::TooManyNeighbours { neighbour_count, row_count })
        }
    }

    fn count_operations(&self, input: &FeatureMatrix) -> f64 {
        self.target.len() as f64 * input.len() as f64 * (input.features.len() + 1) as f64
    }

    fn predict_candidates(
        &self,
        candidates: &[&Knn],
        input: &FeatureMatrix,
    ) -> Result<Vec<Predictions>, FitError> {
        if self.count_operations(input) > MAX_OPERATIONS {
            return Err(FitError::TooManyDistances);
        }
        let mut outputs = vec![Vec::new(); candidates.len()];
        let max_count = candidates.iter().map(|params| params.neighbors).max().unwrap_or(1);
        self.neighbours.find_nearest(&input.get_columns(), input.len(), max_count, |nearest| {
            for (params, values) in candidates.iter().zip(&mut outputs) {
                let compute_weight = |distance: f64| match params.weight_func {
                    Weights::Rectangular => 1.0,
                    Weights::Inv if nearest[0].0 == 0.0 => f64::from(distance == 0.0),
                    Weights::Inv => 1.0 / distance,
                };
                let voters = nearest.iter().take(params.neighbors);
                let votes = voters.map(|&(distance, row)| (self.target[row], compute_weight(distance)));
                values.extend(average_targets(votes, self.class_count));
            }
        });
        Ok(outputs
            .into_iter()
            .map(|values| Predictions::from_row_major(values, self.class_count.unwrap_or(1)))
            .collect())
    }
}

impl Predictor for NeighboursModel {
    fn predict(&self, input: &PredictionView) -> Result<Predictions, FitError> {
        Ok(self.rows.predict_candidates(&[&self.params], &input.features)?.remove(0))
    }

    fn holds_training_rows(&self) -> bool {
        true
    }
}
