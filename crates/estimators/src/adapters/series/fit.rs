//! The fit of a series model: the automatic forecast, one classical method, or Chronos-2, which needs none.

use holdout_auto::{AutoForecaster, AutoSettings, FitSummary, ForecastRequest, Series};
use holdout_protocol::FitError;
use holdout_series::{Error, FittedSeries, Forecast};
use holdout_spec::{Chronos, ModelParams, SeriesMethod, SeriesModel};
use serde::{Deserialize, Serialize};

use super::chronos::{Covariate, forecast_series};
use super::convert_series_error;
use super::method::create_method;
use crate::pretrained::ChronosRunner;
use crate::views::SeriesView;

#[derive(Serialize, Deserialize)]
pub enum SeriesFit {
    Auto(AutoForecaster),
    AutoWithChronos(AutoForecaster),
    Classical(Box<FittedSeries>),
    Chronos(Chronos),
}

impl SeriesFit {
    /// Fits `window`, the training part of `view`, whose seasonal periods are `periods`.
    pub fn fit(
        params: &ModelParams,
        view: &SeriesView,
        window: &Series,
        periods: &[usize],
    ) -> Result<Self, Error> {
        let params = match params {
            ModelParams::Chronos(params) => return Ok(Self::Chronos(params.clone())),
            ModelParams::Series(params) => params,
            _ => unreachable!("the candidates of a series estimator are series models"),
        };
        if let SeriesModel { method: SeriesMethod::Auto { ignore_outliers, pretrained }, box_cox: None } =
            *params
        {
            let settings = AutoSettings {
                periods,
                horizon: view.count_steps(view.values().len() - 1),
                has_given_periods: view.has_given_seasons(),
                is_percentage: view.is_percentage(),
                ignores_outliers: ignore_outliers,
            };
            return AutoForecaster::fit(window, settings).map(if pretrained {
                Self::AutoWithChronos
            } else {
                Self::Auto
            });
        }
        let regressors = window.slice_regressors(0..window.values.len());
        create_method(params)
            .fit(window.values, periods, &regressors)
            .map(|fit| Self::Classical(Box::new(fit)))
    }

    /// Only Chronos-2 reads `covariates`, and only its GPU suspends the future.
    pub async fn forecast(
        &self,
        series: &Series<'_>,
        covariates: &[Covariate],
        requests: &[ForecastRequest<'_>],
        runner: &ChronosRunner<'_>,
    ) -> Result<Vec<Forecast>, FitError> {
        let forecasts = match self {
            Self::Auto(fit) => fit.forecast(series, requests),
            Self::AutoWithChronos(fit) => {
                let (values, context_length) = (fit.prepare_values(series), Chronos::DEFAULT_CONTEXT_LENGTH);
                let pretrained =
                    forecast_series(&series.with_values(&values), &[], context_length, requests, runner)
                        .await?;
                fit.forecast_with_pretrained(series, requests, &pretrained)
            }
            Self::Classical(fit) => {
                requests.iter().map(|request| series.forecast_with(fit, request)).collect()
            }
            Self::Chronos(params) => {
                return forecast_series(series, covariates, params.context_length, requests, runner).await;
            }
        };
        forecasts.map_err(convert_series_error)
    }

    pub fn list_periods(&self) -> Vec<usize> {
        match self {
            Self::Auto(fit) | Self::AutoWithChronos(fit) => fit.list_periods(),
            Self::Classical(fit) => fit.list_periods(),
            Self::Chronos(_) => Vec::new(),
        }
    }

    pub fn summarise(&self, window: &Series) -> FitSummary {
        let mut summary = match self {
            Self::Auto(fit) | Self::AutoWithChronos(fit) => fit.summarise(window),
            Self::Classical(fit) => FitSummary::from_classical(fit, window),
            // Each residual would take a forecast of its own.
            Self::Chronos(_) => FitSummary {
                residuals: vec![f64::NAN; window.values.len()],
                adjusted_values: window.values.to_vec(),
                ..FitSummary::default()
            },
        };
        if matches!(self, Self::AutoWithChronos(_) | Self::Chronos(_)) {
            summary.member_names.push("Chronos-2".into());
        }
        summary
    }
}
