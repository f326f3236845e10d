//! Baselines that read only the target's own past: the mean, the naive forecast and autoregression.

use holdout_models::linear::{LinearFit, Penalty, Regression};
use holdout_protocol::FitError;
use holdout_spec::ModelParams;
use holdout_stats::{Moments, compute_mean};
use itertools::Itertools;
use serde::{Deserialize, Serialize};

use super::coefficients::{adjust_for_overlap, build_coefficients};
use crate::contract::{BatchResult, Estimator, FitReport, Predictor};
use crate::fitted_model::FittedModel;
use crate::predictions::{Predictions, average_targets};
use crate::views::{PredictionView, SeriesView, TrainingView};

pub struct BaselineEstimator;

#[derive(Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum BaselineModel {
    /// The mean, or the proportion of each class.
    Constant(Vec<f64>),
    /// A slope for each lag of the target, starting with its latest value.
    Autoregression(LinearFit),
}

impl Estimator for BaselineEstimator {
    fn fit_batch(
        &mut self,
        candidates: &[&ModelParams],
        training: &TrainingView,
        report: &mut FitReport,
    ) -> BatchResult<FittedModel> {
        let fit = |params: &&ModelParams| {
            let model = fit_baseline(params, training, report)?;
            if training.collects_diagnostics {
                report.fitted_values =
                    Some(model.predict_rows(training.target().len(), || training.get_series())?);
            }
            Ok(FittedModel::Baseline(model))
        };
        Ok(candidates.iter().map(fit).collect())
    }
}

fn fit_baseline(
    params: &ModelParams,
    training: &TrainingView,
    report: &mut FitReport,
) -> Result<BaselineModel, FitError> {
    let target = training.target();
    Ok(match *params {
        _ if training.classes.is_some() => BaselineModel::Constant(average_targets(
            target.iter().map(|&class| (class, 1.0)),
            training.class_count(),
        )),
        ModelParams::Naive => BaselineModel::Autoregression(LinearFit {
            intercept: 0.0,
            slopes: vec![1.0],
            errors: None,
            warning: None,
        }),
        ModelParams::Ar { order } if target.len() <= order => {
            return Err(FitError::TooFewRowsForOrder { row_count: target.len(), order });
        }
        ModelParams::Ar { order } => {
            let lags = collect_lags(&training.get_series()?, order);
            let columns = lags.iter().map(Vec::as_slice).collect_vec();
            let fits = Regression::new(&columns, target, true).fit(&[Penalty::NONE], &[]);
            let fit = fits.map_err(FitError::from_solver)?.remove(0);
            if training.collects_diagnostics {
                let adjusted = adjust_for_overlap(&fit, &columns, target, training.horizon());
                let names = (1..=order).map(|lag| format!("ar{lag}")).collect_vec();
                let moments = columns.iter().map(|column| Moments::from_values(column)).collect_vec();
                report.diagnostics.coefficients = build_coefficients(&adjusted, &names, &moments);
            }
            BaselineModel::Autoregression(fit)
        }
        _ => BaselineModel::Constant(vec![compute_mean(target)]),
    })
}

fn collect_lags(series: &SeriesView, lag_count: usize) -> Vec<Vec<f64>> {
    (0..lag_count).map(|lag| series.get_target_lag(lag)).collect()
}

impl BaselineModel {
    fn predict_rows<'a>(
        &self,
        row_count: usize,
        get_series: impl FnOnce() -> Result<SeriesView<'a>, FitError>,
    ) -> Result<Predictions, FitError> {
        Ok(match self {
            Self::Constant(values) => Predictions::from_row_major(values.repeat(row_count), values.len()),
            Self::Autoregression(fit) => {
                let lags = collect_lags(&get_series()?, fit.slopes.len());
                Predictions::from_points(
                    fit.predict(&lags.iter().map(Vec::as_slice).collect_vec(), row_count),
                )
            }
        })
    }
}

impl Predictor for BaselineModel {
    fn predict(&self, input: &PredictionView) -> Result<Predictions, FitError> {
        self.predict_rows(input.row_count, || input.get_series())
    }
}
