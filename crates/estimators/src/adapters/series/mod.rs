//! ETS, ARIMA, Theta and the other series models. Each is fitted on the values up to a fold's first origin, and
//! filters later values with fixed parameters.

mod chronos;
mod diagnostics;
mod fit;
mod history;
mod method;

use futures::FutureExt;
use futures::future::LocalBoxFuture;
use holdout_auto::ForecastRequest;
use holdout_dataset::FitWarning;
use holdout_protocol::FitError;
use holdout_series::Error;
use holdout_series::diagnostics::{has_seasonality, infer_period};
use holdout_spec::{Aggregate, ArimaForm, EtsForm, EtsPart, ModelParams, SeriesMethod};
use itertools::Itertools;
use serde::{Deserialize, Serialize};

use self::chronos::list_covariates;
use self::diagnostics::build_diagnostics;
use self::fit::SeriesFit;
use self::history::{SlottedHistory, select_steps};
use crate::contract::{BatchResult, Estimator, FitReport, PredictionSink, Predictor};
use crate::fitted_model::FittedModel;
use crate::host::DynHost;
use crate::predictions::Predictions;
use crate::pretrained::ChronosRunner;
use crate::views::{FoldView, PredictionView, SeriesView, TrainingView};

/// A shorter history may have a seasonality that no test can detect.
const MIN_SEASONALITY_TEST_LENGTH: usize = 100;
/// The number of steps, over all origins, that are forecast at once.
const MAX_BATCH_STEPS: usize = 200_000;

pub struct SeriesEstimator;

#[derive(Serialize, Deserialize)]
pub struct SeriesForecaster {
    fit: SeriesFit,
    /// The first period of the estimation window.
    first_period: usize,
    includes_holidays: bool,
}

impl Estimator for SeriesEstimator {
    fn fit_batch(
        &mut self,
        candidates: &[&ModelParams],
        training: &TrainingView,
        report: &mut FitReport,
    ) -> BatchResult<FittedModel> {
        let forecasters = SeriesForecaster::fit_batch(candidates, training, report)?;
        Ok(forecasters.into_iter().map(|forecaster| Ok(FittedModel::Series(Box::new(forecaster?)))).collect())
    }

    /// Gives Chronos-2 the host, for its weights and its GPU.
    fn fit_predict<'a>(
        &'a mut self,
        candidates: &'a [&ModelParams],
        folds: &'a mut dyn Iterator<Item = FoldView<'_>>,
        host: &'a dyn DynHost,
        report: &'a mut FitReport,
        sink: &'a mut PredictionSink,
    ) -> LocalBoxFuture<'a, ()> {
        Box::pin(async move {
            for (fold_index, fold) in folds.enumerate() {
                let runner = ChronosRunner::new(host, fold.training.settings.device);
                let results = async {
                    let mut results = Vec::new();
                    for forecaster in SeriesForecaster::fit_batch(candidates, &fold.training, report)? {
                        results.push(async { forecaster?.forecast_rows(&fold.input, &runner).await }.await);
                    }
                    Ok(results)
                };
                sink(fold_index, results.await);
                report.fell_back |= runner.fell_back.get();
            }
        })
    }
}

impl Predictor for SeriesForecaster {
    fn predict(&self, input: &PredictionView) -> Result<Predictions, FitError> {
        self.forecast_rows(input, &ChronosRunner::default()).now_or_never().expect("the CPU never suspends")
    }

    fn holds_training_rows(&self) -> bool {
        !matches!(self.fit, SeriesFit::Chronos(_))
    }
}

impl SeriesForecaster {
    fn fit_batch(
        candidates: &[&ModelParams],
        training: &TrainingView,
        report: &mut FitReport,
    ) -> BatchResult<Self> {
        if !training.is_ordered {
            return Err(FitError::UnorderedRows { model: "a time series model".into() });
        }
        let (series, first_period) = (training.get_series()?, training.get_window_start());
        if series.aggregate() == Aggregate::Sd {
            return Err(FitError::UnsupportedAggregate);
        }
        let fit = |params: &&ModelParams| {
            let method = if let ModelParams::Series(model) = params { Some(model.method) } else { None };
            let includes_holidays = !series.season_slots().is_identity()
                && method.is_none_or(|method| may_be_seasonal(method, &series));
            let history = SlottedHistory::new(&series, includes_holidays);
            let window = history.get_window(first_period);
            let values = window.values;
            let seasons =
                series.seasons().map_or_else(|| Vec::from_iter(infer_period(values)), <[usize]>::to_vec);
            let fit = SeriesFit::fit(params, &series, &window, &seasons).map_err(convert_series_error)?;
            if series.has_given_seasons() && method.is_some_and(|method| method != SeriesMethod::Drift) {
                warn_of_unused_seasons(&series, &fit, values.len(), report);
            }
            if training.collects_diagnostics && series.is_final_origin(series.values().len() - 1) {
                report.diagnostics.series =
                    Some(build_diagnostics(&series, &history, fit.summarise(&window), &seasons));
            }
            Ok(Self { fit, first_period, includes_holidays })
        };
        Ok(candidates.iter().map(fit).collect())
    }

    async fn forecast_rows(
        &self,
        input: &PredictionView<'_>,
        runner: &ChronosRunner<'_>,
    ) -> Result<Predictions, FitError> {
        let series = input.get_series()?;
        let history = SlottedHistory::new(&series, self.includes_holidays);
        let (horizon, aggregate) = (series.horizon(), series.aggregate());
        let divisor = if aggregate == Aggregate::Mean { horizon as f64 } else { 1.0 };
        let probabilities = series.levels().list_probabilities();
        let (mut points, mut paths) = (Vec::new(), Vec::new());
        let (window, first_slot) =
            (history.get_window(self.first_period), history.slots.get_slot(self.first_period));
        let covariates = match &self.fit {
            SeriesFit::Chronos(params) => list_covariates(params, &series, &history, first_slot),
            _ => Vec::new(),
        };
        let origins = series.origins.iter().copied().enumerate().collect_vec();
        for batch in origins.chunks((MAX_BATCH_STEPS / horizon).max(1)) {
            let offsets = batch
                .iter()
                .map(|&(_, origin)| history.list_step_offsets(origin, series.count_steps(origin)))
                .collect_vec();
            let requests = batch.iter().zip(&offsets).map(|(&(index, origin), offsets)| ForecastRequest {
                origin: history.slots.get_slot(origin) - first_slot,
                step_count: offsets.last().map_or(0, |offset| offset + 1),
                probabilities: if input.is_path_requested(index) { &probabilities } else { &[] },
            });
            let forecasts = self.fit.forecast(&window, &covariates, &requests.collect_vec(), runner).await?;
            for ((forecast, offsets), &(index, _)) in forecasts.into_iter().zip(&offsets).zip(batch) {
                let mut path = select_steps(forecast, offsets);
                path.steps.iter_mut().chain(&mut path.total).for_each(|number| *number /= divisor);
                points.push(if aggregate == Aggregate::Last {
                    path.get_step(horizon - 1)[0]
                } else {
                    path.total[0]
                });
                paths.extend(input.is_path_requested(index).then_some(path));
            }
        }
        Ok(Predictions { paths, ..Predictions::from_points(points) })
    }
}

/// Reports each of the user's seasonal periods that `fit`, on `slot_count` values, does not use.
fn warn_of_unused_seasons(series: &SeriesView, fit: &SeriesFit, slot_count: usize, report: &mut FitReport) {
    let (used, is_final) = (fit.list_periods(), series.is_final_origin(series.values().len() - 1));
    for period in series.seasons().unwrap_or_default().iter().filter(|period| !used.contains(period)) {
        let warning = match (slot_count < 2 * period, is_final) {
            (true, true) => FitWarning::SeasonTooLong,
            (true, false) => FitWarning::SeasonTooLongForFold,
            (false, true) => FitWarning::SeasonUnused,
            // A model that selects its form may differ between folds, and only the final one is described.
            (false, false) => continue,
        };
        report.warnings.entry(warning).or_default().insert(period.to_string());
    }
}

/// A method without seasonality counts only open days, as a model of returns should.
fn may_be_seasonal(method: SeriesMethod, series: &SeriesView) -> bool {
    match method {
        SeriesMethod::Drift | SeriesMethod::Intermittent => false,
        SeriesMethod::SeasonalNaive | SeriesMethod::Stl { .. } => true,
        SeriesMethod::Ets(EtsForm::Given { season, .. }) => season != EtsPart::None,
        SeriesMethod::Arima(ArimaForm::Given { seasonal_p, seasonal_d, seasonal_q, .. }) => {
            seasonal_p + seasonal_d + seasonal_q > 0
        }
        _ => {
            let values = series.season_slots().scatter(series.values());
            values.len() < MIN_SEASONALITY_TEST_LENGTH
                || has_seasonality(&values, series.seasons().unwrap_or_default())
        }
    }
}

/// Rewrites the sentence of `error` as a subordinate clause.
pub fn convert_series_error(error: Error) -> FitError {
    let text = error.to_string();
    let (first_word, remainder) = text.trim_end_matches('.').split_once(' ').unwrap_or_default();
    let is_name = !["A", "An", "The", "Value"].contains(&first_word);
    FitError::Solver(format!(
        "{} {remainder}",
        if is_name { first_word.to_owned() } else { first_word.to_lowercase() }
    ))
}
