//! Forecasting experiments, from a file's bytes to the results.

mod auto_forecast;
mod comparisons;
mod conformance;
mod defaults;
mod experiments;
mod explanations;
mod external_forecasts;
mod features;
mod future_forecast;
mod holidays;
mod leakage;
mod levels;
mod networks;
mod pretrained;
mod quick_report;
mod scenarios;
mod targets;
mod volatility;

use crate::common::{load_csv, run_experiment};
use holdout_authoring::{AutoForecastOptions, AutoForecastPlan, AutoForecastRequest};
use holdout_spec::{Diagnostic, Results};
use itertools::Itertools;

/// A trend, a season of 12 and noise that is the same on every run.
fn generate_seasonal(length: usize) -> Vec<f64> {
    let noise = |t: usize| (holdout_codec::hash_value(&t) % 1000) as f64 / 100.0;
    (0..length)
        .map(|t| 100.0 + t as f64 + 20.0 * (t as f64 * std::f64::consts::TAU / 12.0).sin() + noise(t))
        .collect()
}

/// A file whose months start in January 2000. NaN is an empty cell.
fn format_monthly_csv(columns: &[(&str, &[f64])]) -> String {
    let row = |t: usize| {
        let cells = columns.iter().map(|(_, values)| {
            values.get(t).filter(|value| !value.is_nan()).map_or(String::new(), f64::to_string)
        });
        format!("{}-{:02}-01,{}\n", 2000 + t / 12, t % 12 + 1, cells.format(","))
    };
    let rows = columns.iter().map(|column| column.1.len()).max().unwrap();
    format!("date,{}\n{}", columns.iter().map(|column| column.0).join(","), (0..rows).map(row).join(""))
}

fn run_auto_forecast(
    file: &str,
    choices: AutoForecastOptions,
) -> Result<(AutoForecastPlan, Results), Diagnostic> {
    let (reading, executor) = load_csv(file);
    let quick = executor.plan_auto_forecast(&AutoForecastRequest::new(0, "file.csv", &reading, choices))?;
    let results = quick.validate_results(run_experiment(file, &quick.document)?)?;
    Ok((quick, results))
}

fn list_forecast_dates(results: &Results) -> Vec<String> {
    results.forecast.iter().map(|point| point.time.into()).collect()
}

/// A file of `row_count` rows that are `step` seconds apart from `start`. `format_cells` gives the other columns.
fn format_regular_csv(
    header: &str,
    start: &str,
    step: i64,
    row_count: i64,
    format_cells: impl Fn(holdout_table::Timestamp, f64) -> String,
) -> String {
    let start: holdout_table::Timestamp = start.parse().unwrap();
    let format_row = |row: i64| {
        let time = holdout_table::Timestamp(start.0 + row * step);
        let noise = (holdout_codec::hash_value(&row) % 1000) as f64 / 250.0 - 2.0;
        format!("{},{}\n", time.to_civil(), format_cells(time, noise))
    };
    format!("{header}\n{}", (0..row_count).map(format_row).join(""))
}

fn get_diagnostics(results: &Results) -> &holdout_spec::SeriesDiagnostics {
    results.future_forecast.as_ref().unwrap().diagnostics.as_ref().unwrap()
}

/// Returns the values of the regressor `name` over the forecast.
fn get_future_values<'a>(results: &'a Results, name: &str) -> &'a [f64] {
    &get_diagnostics(results).regressors.iter().find(|regressor| regressor.name == name).unwrap().future
}
