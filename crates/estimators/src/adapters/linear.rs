//! Least squares, ridge, the lasso and the elastic net. Candidates share a fold's Gram matrix.

use std::collections::HashMap;
use std::sync::Arc;

use holdout_models::linear::{LinearFit, Regression};
use holdout_protocol::FitError;
use holdout_spec::ModelParams;
use holdout_stats::Moments;
use itertools::Itertools;
use serde::{Deserialize, Serialize};

use super::coefficients::{adjust_for_overlap, build_coefficients, compute_penalty_path, to_penalty};
use crate::contract::{BatchResult, Estimator, FitReport, Predictor, select_params};
use crate::fitted_model::FittedModel;
use crate::predictions::Predictions;
use crate::views::{PredictionView, TrainingView};

/// Starts each fold's search from the slopes of the fold before it.
#[derive(Default)]
pub struct LinearEstimator {
    previous_names: Vec<Arc<str>>,
    previous_slopes: Vec<Vec<f64>>,
}

#[derive(Serialize, Deserialize)]
pub struct LinearModel(pub LinearFit);

impl Estimator for LinearEstimator {
    fn fit_batch(
        &mut self,
        candidates: &[&ModelParams],
        training: &TrainingView,
        report: &mut FitReport,
    ) -> BatchResult<FittedModel> {
        let params = select_params!(candidates, ModelParams::Linear);
        let penalties = params.iter().map(|params| to_penalty(params)).collect_vec();
        let (names, columns, target) =
            (training.features().list_names(), training.features().get_columns(), training.target());
        let regression = Regression::new(&columns, target, params[0].standardize);
        let fits =
            regression.fit(&penalties, &self.take_warm_starts(&names)).map_err(FitError::from_solver)?;
        fits.iter().for_each(|fit| report.add_solver_warning(fit.warning.as_ref(), training));

        if training.collects_diagnostics {
            let moments = columns.iter().map(|column| Moments::from_values(column)).collect_vec();
            let describe = |fit: &LinearFit| build_coefficients(fit, &names, &moments);
            let all_rows = training.data.get_all_rows();
            report.fitted_values =
                Some(Predictions::from_points(fits[0].predict(&all_rows.get_columns(), all_rows.len())));
            report.diagnostics.coefficients =
                describe(&adjust_for_overlap(&fits[0], &columns, target, training.horizon()));
            if training.is_tabular() {
                report.diagnostics.path = compute_penalty_path(params[0], &columns, &[target], |penalties| {
                    Some(regression.fit(penalties, &[]).ok()?.iter().map(describe).collect())
                });
            }
        }
        self.previous_names = names;
        self.previous_slopes = fits.iter().map(|fit| fit.slopes.clone()).collect();
        Ok(fits.into_iter().map(|fit| Ok(FittedModel::Linear(LinearModel(fit)))).collect())
    }
}

impl LinearEstimator {
    /// Aligns the previous slopes with `names`, as a recipe may drop different features in each fold.
    fn take_warm_starts(&mut self, names: &[Arc<str>]) -> Vec<Vec<f64>> {
        let previous_slopes = std::mem::take(&mut self.previous_slopes);
        if self.previous_names == names {
            return previous_slopes;
        }
        let indices: HashMap<_, usize> = self.previous_names.iter().zip(0..).collect();
        let align = |slopes: &Vec<f64>| {
            names.iter().map(|name| indices.get(name).map_or(0.0, |&index| slopes[index])).collect()
        };
        previous_slopes.iter().map(align).collect()
    }
}

impl Predictor for LinearModel {
    fn predict(&self, input: &PredictionView) -> Result<Predictions, FitError> {
        Ok(Predictions::from_points(self.0.predict(&input.features.get_columns(), input.row_count)))
    }
}
