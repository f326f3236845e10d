//! Chronos-2 in experiments and in the quick forecast. Its weights here are generated, so its forecasts are arbitrary.

use futures::executor::block_on;
use holdout_authoring::{AutoForecastOptions, AutoForecastRequest};
use holdout_report::quick::describe_backtest;
use holdout_scheduler::{Cache, Scheduler};
use holdout_spec::{Results, Status};
use holdout_study::DeviceChoice;
use itertools::Itertools;
use serde_json::{Value, json};

use super::experiments::create_experiment;
use super::{format_monthly_csv, format_regular_csv, generate_seasonal, run_auto_forecast};
use crate::common::{TestHost, load_csv, run_experiment};

const CAVEAT: &str = "Chronos-2 was released in October 2025";

fn create_options() -> AutoForecastOptions {
    AutoForecastOptions { pretrained: true, ..AutoForecastOptions::default() }
}

/// Runs `model` on 60 months, whose `visits` and `weather` change from the month `first_changed` on.
fn run_with_covariates(model: Value, first_changed: usize) -> Results {
    let format_row = |(month, value): (usize, f64)| {
        let offset = usize::from(month >= first_changed);
        let (visits, weather) = (month % 5 + 7 * offset, ["sun", "rain", "snow"][(month + offset) % 3]);
        format!("{}-{:02}-01,{value},{visits},{weather}\n", 2000 + month / 12, month % 12 + 1)
    };
    let rows = generate_seasonal(60).into_iter().enumerate().map(format_row).join("");
    let experiment = create_experiment(json!({"split": {"test": 8}, "models": [model]}));
    run_experiment(&format!("date,y,visits,weather\n{rows}"), &experiment).unwrap()
}

#[test]
fn a_past_covariate_is_read_up_to_the_origin_and_a_known_one_up_to_the_horizon() {
    for column in ["visits", "weather"] {
        // The test rows are months 52 to 59, each forecast from the month before.
        for (key, unchanged_count) in [("past_covariates", 4), ("known_covariates", 3)] {
            let model = json!({"name": "m", "model": "chronos", key: [column]});
            let [before, after] = [60, 55]
                .map(|month| run_with_covariates(model.clone(), month).models["m"].predictions.clone());
            assert_eq!(before[..unchanged_count], after[..unchanged_count], "{key}: {column}");
            assert_ne!(before[unchanged_count], after[unchanged_count], "{key}: {column}");
        }
    }
}

#[test]
fn a_known_covariate_without_future_values_is_named() {
    let results =
        run_with_covariates(json!({"name": "m", "model": "chronos", "known_covariates": ["weather"]}), 60);
    assert_eq!(results.models["m"].status, Status::Done);
    assert!(
        results.notes.iter().any(|note| note.contains("\"weather\" has no future values")),
        "{:?}",
        results.notes
    );
}

#[test]
fn an_unknown_covariate_and_the_target_are_refused() {
    let file = format_monthly_csv(&[("y", &generate_seasonal(40))]);
    for (column, expected) in [("y", "cannot be its own covariate"), ("price", "\"price\"")] {
        let experiment =
            create_experiment(json!({"models": [{"model": "chronos", "known_covariates": [column]}]}));
        let error = run_experiment(&file, &experiment).unwrap_err();
        assert!(error.message.contains(expected), "{error}");
    }
}

#[test]
fn the_combination_keeps_closed_days_at_zero_and_reports_its_gain() {
    let file = format_regular_csv("date,y", "2021-01-04", 86_400, 700, |time, noise| {
        if time.weekday() == 6 { "0".into() } else { (50.0 + noise).to_string() }
    });
    let (_, results) = run_auto_forecast(&file, create_options()).unwrap();
    assert_eq!(results.future_forecast.as_ref().unwrap().model, "Automatic forecast with Chronos-2");
    assert_ne!(results.forecast, results.models["Automatic forecast"].forecast);
    for point in &results.forecast {
        assert_eq!(point.prediction.upper95 == 0.0, point.time.0.weekday() == 6);
    }
    assert!((8..30).contains(&results.rows.test), "{}", results.rows.test);
    let verdict = describe_backtest(&results).unwrap().join(" ");
    assert!(verdict.contains("Adding Chronos-2 ") && verdict.contains(CAVEAT), "{verdict}");
}

#[test]
fn a_backtest_after_the_release_has_no_caveat() {
    let file = format_regular_csv("date,y", "2025-09-01", 86_400, 200, |_, noise| (50.0 + noise).to_string());
    let (_, results) = run_auto_forecast(&file, create_options()).unwrap();
    assert!(!describe_backtest(&results).unwrap().join(" ").contains(CAVEAT));
}

#[test]
fn the_forecast_is_ready_after_one_task_and_the_backtest_does_not_change_it() {
    let file = format_monthly_csv(&[("y", &generate_seasonal(72))]);
    let (reading, executor) = load_csv(&file);
    let request = AutoForecastRequest::new(0, "file.csv", &reading, create_options());
    let document = executor.plan_auto_forecast(&request).unwrap().document;
    let plan = block_on(executor.plan_experiment(document.validate().unwrap(), 0)).unwrap();
    let (mut scheduler, mut cache) =
        (Scheduler::new(plan.into(), &[], DeviceChoice::Cpu, None), Cache::default());
    let (task_id, task) = scheduler.next_task(&cache).unwrap();
    scheduler.record_outcome(task_id, block_on(executor.run(&task, &TestHost)).unwrap(), &mut cache);

    let preview = scheduler.build_results();
    assert!(scheduler.has_early_forecast() && !preview.is_complete());
    assert_eq!(preview.forecast.len(), 12);
    assert_eq!(preview.forecast, run_experiment(&file, &document).unwrap().forecast);
}
