//! The forecast beyond the last row.

use holdout_evaluation::{Average, ForecastPath};
use holdout_spec::Date;
use holdout_spec::text::{format_list, pluralize};
use holdout_spec::{ForecastPoint, FutureForecast, History, Prediction, Results, Status, Transform};
use holdout_stats::{compute_conformal_half_width, compute_student_quantile};
use holdout_study::ExperimentPlan;
use holdout_table::{Assumption, Frequency};
use itertools::Itertools;

use crate::model::ModelScheduler;

/// With fewer errors than this, a conformal interval cannot promise 95%.
const MIN_CONFORMAL_ERRORS: usize = 19;

/// Lists the members of a combination that were fitted successfully.
fn list_successful_members(study: &ExperimentPlan, models: &[ModelScheduler], model: usize) -> Vec<usize> {
    let members = study.experiment.models[model].members.iter().copied();
    members.filter(|&member| models[member].results.status == Status::Done).collect()
}

/// Returns a model's forecast at the horizon, and its forecast path if it has one.
fn collect_forecast(
    study: &ExperimentPlan,
    models: &[ModelScheduler],
    model: usize,
) -> Result<(f64, Option<ForecastPath>), String> {
    if let Some(batch) = &models[model].forecast {
        let event = study.metadata.get_event_index();
        return Ok((batch.collect_predictions(0)?.values[event], batch.collect_paths().pop()));
    }
    let members: Vec<_> = list_successful_members(study, models, model)
        .iter()
        .map(|&member| collect_forecast(study, models, member))
        .try_collect()?;
    let paths: Option<Vec<_>> = members.iter().map(|(_, path)| path.as_ref()).collect();
    let average = Average::new(study, model);
    Ok((
        average.combine_values(members.iter().map(|forecast| forecast.0)),
        paths.map(|paths| average.combine_paths(&paths)),
    ))
}

/// Returns the assumption that the periods `ignored` by the model with index `model` will not recur.
fn describe_ignored_outliers(ignored: &[Date], frequency: Frequency, model: usize) -> Option<Assumption> {
    let dates = ignored.iter().map(|date| frequency.format_label(date.0)).collect_vec();
    let (text, label) = match &dates[..] {
        [] => return None,
        [only] => (format!("{only} is an outlier and is ignored"), "Include it"),
        [first, .., last] => {
            (format!("{} outliers from {first} to {last} are ignored", ignored.len()), "Include them")
        }
    };
    Some(Assumption::new(text).with_change(label, &["models", &model.to_string(), "ignore_outliers"], false))
}

/// Adds each model's forecast, from its fit on all the rows, or a note on why there is none.
pub fn add_future_forecasts(
    results: &mut Results,
    study: &ExperimentPlan,
    models: &[ModelScheduler],
    chosen: usize,
) {
    let (metadata, levels) = (&study.metadata, &study.experiment.dataset.target.levels);
    if let Some(reason) = metadata.time_index().and_then(|index| index.forecast_unavailable_reason.as_ref()) {
        return results.notes.push(format!("Nothing is forecast beyond the last row, because {reason}."));
    }
    let point = |step, prediction| ForecastPoint {
        time: metadata.get_date(metadata.series().len() + step),
        prediction,
    };
    // While the models are being tested, only the chosen one has a forecast.
    let is_tested = models.iter().all(ModelScheduler::is_finished);
    let has_forecast = |&model: &usize| {
        if is_tested { models[model].results.status == Status::Done } else { model == chosen }
    };
    let successful_models = (0..models.len()).filter(has_forecast);
    let mut probabilities = Vec::new();
    for model in successful_models.sorted_by_key(|&model| model != chosen) {
        let name = &study.experiment.models[model].name;
        let (forecast, total) = match collect_forecast(study, models, model) {
            Err(reason) => {
                results.notes.push(format!("{name} has no forecast beyond the last row, because {reason}."));
                continue;
            }
            Ok((value, _)) if metadata.classes.is_some() => {
                probabilities.push((name, 100.0 * value));
                continue;
            }
            Ok((_, Some(path))) if study.has_steps() => (
                path.build_step_predictions(levels)
                    .enumerate()
                    .map(|(step, prediction)| point(step, prediction))
                    .collect(),
                Some(path.build_total_prediction(levels)),
            ),
            Ok((_, Some(path))) => {
                (vec![point(metadata.horizon - 1, path.build_total_prediction(levels))], None)
            }
            Ok((value, None)) => {
                if model == chosen && results.rows.test < MIN_CONFORMAL_ERRORS {
                    let error_count = pluralize(results.rows.test, "test error");
                    results.notes.push(format!(
                        "The prediction intervals are based on only {error_count}, so they may be far too narrow."
                    ));
                }
                let tested = &models[model].results.predictions;
                let prediction = compute_conformal_prediction(
                    study,
                    study.get_transform(model),
                    value,
                    &results.test.actual,
                    tested,
                );
                (vec![point(metadata.horizon - 1, prediction)], None)
            }
        };
        if results.future_forecast.is_none() {
            let diagnostics =
                models[model].forecast.as_ref().and_then(|batch| batch.merge_diagnostics().series);
            let ignored = diagnostics.as_ref().map_or(&[][..], |diagnostics| &diagnostics.ignored);
            results.assumptions.extend(describe_ignored_outliers(ignored, metadata.frequency, model));
            results.future_forecast = Some(FutureForecast {
                model: name.clone(),
                total: total.clone(),
                history: build_history(study),
                diagnostics,
                measure: metadata.time_index().map(|index| index.measure),
                unit: metadata.time_index().and_then(|index| index.unit.clone()),
                covariate_units: (metadata.time_index().map(|index| index.covariate_units.clone()))
                    .unwrap_or_default(),
                base: None,
            });
            results.forecast = forecast.clone();
        }
        let model_results = &mut results.models[model];
        (model_results.forecast, model_results.total) = (forecast, total);
    }
    if let (Some(classes), Some(((name, chance), others))) = (&metadata.classes, probabilities.split_first())
    {
        let date = metadata
            .frequency
            .format_label(metadata.calendar()[metadata.series().len() + metadata.horizon - 1]);
        let others = format_list(others.iter().map(|(name, chance)| format!("{name} {chance:.0}%")));
        let others = if others.is_empty() { others } else { format!(" Other models: {others}.") };
        results.notes.push(format!(
            "For {date}, {name} gives \"{}\" a probability of {chance:.0}%.{others}",
            classes.event_name()
        ));
    }
}

fn build_history(study: &ExperimentPlan) -> History {
    let metadata = &study.metadata;
    History {
        time: metadata.get_history_range().map(|period| metadata.get_date(period)).collect(),
        value: metadata.series()[metadata.get_history_range()]
            .iter()
            .map(|&value| (!value.is_nan()).then_some(value))
            .collect(),
    }
}

/// Computes conformal intervals for a model without native intervals, from its test errors on the transformed
/// scale.
fn compute_conformal_prediction(
    study: &ExperimentPlan,
    transform: Transform,
    value: f64,
    actual: &[f64],
    tested: &[f64],
) -> Prediction {
    // The latest value cancels out of an error, so any will do.
    let scaled = |value: f64| transform.apply(value, 1.0);
    let errors =
        actual.iter().zip(tested).map(|(&y, &predicted)| scaled(y) - scaled(predicted)).collect_vec();
    let half_width = |level: f64| {
        compute_conformal_half_width(&errors, level).unwrap_or_else(|| {
            // With too few errors, assumes normality and widens the interval to cover all of them.
            let rmse = (errors.iter().map(|error| error * error).sum::<f64>() / errors.len() as f64).sqrt();
            let normal = rmse * compute_student_quantile(0.5 + level / 2.0, errors.len()).unwrap_or(0.0);
            errors.iter().fold(normal, |widest, error| widest.max(error.abs()))
        })
    };
    let floor =
        if study.metadata.series().iter().any(|&value| value < 0.0) { f64::NEG_INFINITY } else { 0.0 };
    let value = value.max(floor);
    let bound = |offset: f64| transform.invert(scaled(value) + offset, 1.0).max(floor).min(f64::MAX);
    let compute_quantile = |probability: f64| match 2.0 * probability - 1.0 {
        0.0 => value,
        signed_level => bound(half_width(signed_level.abs()).copysign(signed_level)),
    };
    let mean = match transform {
        // The smearing estimate (Duan, 1983), with each error taken in both directions as in the intervals.
        Transform::Log | Transform::LogDiff | Transform::Sqrt if !errors.is_empty() => {
            let outcomes = errors.iter().flat_map(|&error| [bound(error), bound(-error)]);
            (outcomes.sum::<f64>() / (2 * errors.len()) as f64).min(f64::MAX)
        }
        _ => value,
    };
    let levels = &study.experiment.dataset.target.levels;
    levels.build_prediction(
        value,
        mean,
        &levels.list_probabilities().into_iter().map(compute_quantile).collect_vec(),
    )
}

/// Appends the points of a `later` horizon that come after the end of `forecast`.
fn extend_forecast(forecast: &mut Vec<ForecastPoint>, later: &[ForecastPoint]) {
    let last_time = forecast.last().map(|point| point.time.0);
    forecast.extend(later.iter().filter(|point| Some(point.time.0) > last_time).cloned());
}

/// Merges the results of several horizons under those of the shortest, concatenating their forecasts.
pub fn merge_horizons(mut horizons: Vec<Results>) -> Results {
    let mut joined = horizons[0].clone();
    for results in &mut horizons {
        for (merged_model, model) in joined.models.values_mut().zip(results.models.values()) {
            match model.total {
                Some(_) => {
                    (merged_model.forecast, merged_model.total) =
                        (model.forecast.clone(), model.total.clone())
                }
                None => extend_forecast(&mut merged_model.forecast, &model.forecast),
            }
        }
        let Some(mut outlook) = results.future_forecast.take() else { continue };
        match &joined.future_forecast {
            Some(earlier) if earlier.model != outlook.model || outlook.total.is_none() => {
                extend_forecast(&mut joined.forecast, &results.forecast);
                outlook.total = None;
            }
            _ => joined.forecast = results.forecast.clone(),
        }
        joined.future_forecast = Some(outlook);
    }
    joined.notes = horizons.iter().flat_map(|results| &results.notes).unique().cloned().collect();
    joined.assumptions = horizons[horizons.len() - 1].assumptions.clone();
    joined.horizons =
        horizons.into_iter().map(|results| (results.target.horizon.to_string(), results)).collect();
    joined
}
