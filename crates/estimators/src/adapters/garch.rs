//! GARCH is fitted to the returns up to a fold's first origin, and filters later returns with fixed parameters.

use holdout_protocol::FitError;
use holdout_series::{FittedGarch, Garch};
use holdout_spec::{Aggregate, InnovationDistribution, ModelParams, Volatility};
use holdout_stats::compute_mean;
use itertools::Itertools;
use serde::{Deserialize, Serialize};

use super::coefficients::{Coefficients, WaldTest};
use super::series::convert_series_error;
use crate::contract::{BatchResult, Estimator, FitReport, Predictor, select_params};
use crate::fitted_model::FittedModel;
use crate::predictions::Predictions;
use crate::views::{PredictionView, SeriesView, TrainingView};

pub struct GarchEstimator;

/// The parameters are in the unit of the returns, without the target's multiplier.
#[derive(Clone, Serialize, Deserialize)]
pub struct GarchModel {
    fit: FittedGarch,
    /// The first period of the estimation window.
    first_period: usize,
}

impl Estimator for GarchEstimator {
    fn fit_batch(
        &mut self,
        candidates: &[&ModelParams],
        training: &TrainingView,
        report: &mut FitReport,
    ) -> BatchResult<FittedModel> {
        if !training.is_ordered {
            return Err(FitError::UnorderedRows { model: "GARCH".into() });
        }
        let series = training.get_series()?;
        let period_count = series.values().len();
        let fit = |params: &holdout_spec::Garch| {
            let garch = Garch {
                p: params.p,
                q: params.q,
                is_student: params.errors == InnovationDistribution::Student,
            };
            let first_period = params.window.map_or(0, |window| period_count.saturating_sub(window));
            let fit = garch.fit(&collect_returns(&series, first_period), training.collects_diagnostics);
            let model = GarchModel { fit: fit.map_err(convert_series_error)?, first_period };
            if training.collects_diagnostics {
                // A shorter window leaves some training rows without a forecast, and so no training score.
                let covers_training = series.origins.first().is_some_and(|origin| origin + 1 >= first_period);
                report.fitted_values = covers_training.then(|| model.forecast_origins(&series));
                report.diagnostics.coefficients = model.build_coefficients();
                let model = model.clone();
                report.deferred = Some(Box::new(move |evaluation, diagnostics| {
                    diagnostics.volatility = evaluation
                        .series
                        .as_ref()
                        .map(|series| model.build_volatility(series, period_count - 1));
                }));
            }
            Ok(FittedModel::Garch(model))
        };
        Ok(select_params!(candidates, ModelParams::Garch).into_iter().map(fit).collect())
    }
}

fn collect_returns(series: &SeriesView, first_period: usize) -> Vec<f64> {
    series.values().iter().skip(first_period).map(|value| value / series.multiplier()).collect()
}

impl GarchModel {
    /// The filter is causal, so one pass serves every origin.
    fn forecast_origins(&self, series: &SeriesView) -> Predictions {
        let returns = collect_returns(series, self.first_period);
        let variances = self.fit.filter_variances(&returns);
        let forecast = |origin: &usize| {
            let next_period = (origin + 1).saturating_sub(self.first_period);
            let value = match series.aggregate() {
                Aggregate::Sd => {
                    compute_mean(&variances.forecast_variances(next_period, series.horizon())).sqrt()
                }
                Aggregate::Sum => self.fit.mu * series.horizon() as f64,
                Aggregate::Last | Aggregate::Mean => self.fit.mu,
            };
            series.multiplier() * value
        };
        Predictions::from_points(series.origins.iter().map(forecast).collect())
    }

    fn build_coefficients(&self) -> Coefficients {
        let (fit, test) = (&self.fit, WaldTest::new(None));
        let name_lags = |name: &str, values: &[f64]| {
            values.iter().zip(1..).map(|(&value, lag)| (format!("{name}{lag}"), value)).collect_vec()
        };
        [("mu".to_owned(), fit.mu), ("omega".to_owned(), fit.omega)]
            .into_iter()
            .chain(name_lags("alpha", &fit.alphas))
            .chain(name_lags("beta", &fit.betas))
            .chain(fit.nu.map(|nu| ("nu".to_owned(), nu)))
            .zip(&fit.std_errors)
            .map(|((name, estimate), &std_error)| (name, test.test_estimate(estimate, std_error, None)))
            .collect()
    }

    fn build_volatility(&self, series: &SeriesView, last_fitted_period: usize) -> Volatility {
        let returns = collect_returns(series, self.first_period);
        let variances = self.fit.filter_variances(&returns);
        let plotted = series.get_plotted_periods();
        let offsets = plotted.start.saturating_sub(self.first_period)..plotted.end - self.first_period;
        Volatility {
            persistence: self.fit.persistence(),
            log_likelihood: self.fit.log_likelihood,
            fitted_to: series.get_date(last_fitted_period),
            time: offsets.clone().map(|offset| series.get_date(self.first_period + offset)).collect(),
            returns: returns[offsets.clone()]
                .iter()
                .map(|&value| value.is_finite().then_some(value))
                .collect(),
            conditional: offsets.map(|offset| variances.forecast_variances(offset, 1)[0].sqrt()).collect(),
        }
    }
}

impl Predictor for GarchModel {
    fn predict(&self, input: &PredictionView) -> Result<Predictions, FitError> {
        Ok(self.forecast_origins(&input.get_series()?))
    }
}
