//! Converts a series and its covariates to Chronos-2's groups, and its quantiles to forecasts.

use std::ops::Range;

use holdout_auto::{ForecastRequest, Series};
use holdout_chronos::{Group, Quantiles, Variate, encode_categories};
use holdout_protocol::FitError;
use holdout_series::{Estimate, Forecast, RegressorKind};
use holdout_spec::Chronos;
use holdout_table::explore::compute_correlation;
use itertools::Itertools;

use super::history::SlottedHistory;
use crate::pretrained::ChronosRunner;
use crate::views::SeriesView;

/// Each regressor costs as much as the target, so only those most correlated with it are read.
const MAX_REGRESSORS: usize = 6;
/// Bounds the memory of the groups that are built at once.
const MAX_BATCH_ORIGINS: usize = 64;
/// The model predicts each step's distribution separately. A total's interval assumes this correlation between steps.
const STEP_CORRELATION: f64 = 0.5;

/// A column that the model's parameters name, by slot of the window.
pub struct Covariate {
    name: String,
    values: Vec<f64>,
    is_categorical: bool,
    is_known: bool,
}

pub fn list_covariates(
    params: &Chronos,
    series: &SeriesView,
    history: &SlottedHistory,
    first_slot: usize,
) -> Vec<Covariate> {
    let names = params.known_covariates.iter().map(|name| (name, true));
    let names =
        names.chain(params.past_covariates.iter().map(|name| (name, false))).unique_by(|(name, _)| *name);
    let to_covariate = |(name, is_known): (&String, bool)| {
        let (values, is_categorical) = series.get_covariate(name, is_known)?;
        let values = history.slots.scatter(values).split_off(first_slot);
        Some(Covariate { name: name.clone(), values, is_categorical, is_known })
    };
    names.filter_map(to_covariate).collect()
}

/// Forecasts `series` from each request's origin, reading at most `context_length` of the values up to it.
pub async fn forecast_series(
    series: &Series<'_>,
    covariates: &[Covariate],
    context_length: usize,
    requests: &[ForecastRequest<'_>],
    runner: &ChronosRunner<'_>,
) -> Result<Vec<Forecast>, FitError> {
    let mut forecasts = Vec::new();
    for batch in requests.chunks(MAX_BATCH_ORIGINS) {
        let build_group = |request: &ForecastRequest| {
            let end = request.origin + 1;
            let (past, future) = (end.saturating_sub(context_length)..end, end..end + request.step_count);
            let history = &series.values[past.clone()];
            let mut variates = vec![Variate { history: history.to_vec(), future: Vec::new() }];
            variates.extend(select_regressors(series, &past, &future));
            for covariate in covariates {
                variates.push(covariate.to_variate(history, &past, &future)?);
            }
            Ok::<_, FitError>(Group { variates, step_count: request.step_count })
        };
        let groups: Vec<Group> = batch.iter().map(build_group).try_collect()?;
        let outputs = runner.forecast(&groups).await?;
        forecasts.extend(
            outputs
                .iter()
                .zip(batch)
                .map(|(output, request)| build_forecast(&output[0], request.probabilities)),
        );
    }
    Ok(forecasts)
}

impl Covariate {
    fn to_variate(
        &self,
        targets: &[f64],
        past: &Range<usize>,
        future: &Range<usize>,
    ) -> Result<Variate, FitError> {
        let end = if self.is_known { future.end } else { past.end };
        let values = &self.values[past.start..end.min(self.values.len())];
        if self.is_known && values.len() == past.len() {
            let reason = "has no future values. Add rows with those values and an empty target".into();
            return Err(FitError::UnusableCovariate { column: self.name.clone(), reason });
        }
        let mut history =
            if self.is_categorical { encode_categories(values, targets) } else { values.to_vec() };
        Ok(Variate { future: history.split_off(past.len()), history })
    }
}

/// Returns the regressors of `series` that can inform this forecast. The public holidays are pooled into one.
fn select_regressors(series: &Series, past: &Range<usize>, future: &Range<usize>) -> Vec<Variate> {
    let (mut holidays, mut variates) = (vec![0.0_f64; past.len() + future.len()], Vec::new());
    let mut add_variate = |values: &[f64], is_event: bool| {
        let (history, future) = values.split_at(past.len());
        let is_absent = is_event && future.iter().all(|&value| value == 0.0);
        if !is_absent && !history.iter().filter(|value| !value.is_nan()).all_equal() {
            variates.push(Variate { history: history.to_vec(), future: future.to_vec() });
        }
    };
    for regressor in series.slice_regressors(past.start..future.end) {
        match regressor.kind {
            RegressorKind::PublicHoliday => {
                holidays
                    .iter_mut()
                    .zip(regressor.values)
                    .for_each(|(pooled, &value)| *pooled = pooled.max(value));
            }
            kind => add_variate(regressor.values, kind == RegressorKind::Event),
        }
    }
    add_variate(&holidays, true);
    if variates.len() > MAX_REGRESSORS {
        let targets = &series.values[past.clone()];
        variates.sort_by_cached_key(|variate| {
            let correlation = compute_correlation(&variate.history, targets).unwrap_or(0.0);
            std::cmp::Reverse(correlation.abs().to_bits())
        });
        variates.truncate(MAX_REGRESSORS);
    }
    variates
}

fn build_forecast(steps: &[Quantiles], probabilities: &[f64]) -> Forecast {
    let steps = steps.iter().map(|quantiles| quantiles.to_sorted()).collect_vec();
    let means = steps.iter().map(Quantiles::compute_mean).collect_vec();
    let total: f64 = means.iter().sum();
    let compute_total_quantile = |&probability: &f64| {
        let offsets = steps.iter().map(|step| step.interpolate(probability) - step.interpolate(0.5));
        let (sum, sum_of_squares) =
            offsets.fold((0.0, 0.0), |sums, offset| (sums.0 + offset, sums.1 + offset * offset));
        total
            + (STEP_CORRELATION * sum * sum + (1.0 - STEP_CORRELATION) * sum_of_squares).sqrt().copysign(sum)
    };
    let estimate_step = |step: &Quantiles| Estimate {
        value: step.interpolate(0.5),
        quantiles: probabilities.iter().map(|&probability| step.interpolate(probability)).collect(),
    };
    Forecast {
        steps: steps.iter().map(estimate_step).collect(),
        total: Estimate {
            value: total,
            quantiles: probabilities.iter().map(compute_total_quantile).collect(),
        },
        means: Some(means),
    }
}
