//! Public holidays by country, the user's events, and given seasonal periods.

use holdout_authoring::AutoForecastOptions;
use holdout_spec::{ExperimentJson, RegressorKind, Results};
use holdout_table::DAY;
use serde_json::{Value, json};

use super::{
    format_monthly_csv, format_regular_csv, generate_seasonal, get_diagnostics, get_future_values,
    run_auto_forecast,
};
use crate::common::run_experiment;

/// The fourth Thursday of November.
const THANKSGIVING_DATES: [&str; 4] = ["2021-11-25", "2022-11-24", "2023-11-23", "2024-11-28"];

/// Daily values around 100 that end on 25 November 2024, and are `effect` higher on Thanksgiving.
fn create_daily_file(effect: f64) -> String {
    format_regular_csv("date,y", "2021-11-01", DAY, 1121, |time, noise| {
        (100.0 + noise + effect * f64::from(THANKSGIVING_DATES.contains(&time.to_string().as_str())))
            .to_string()
    })
}

fn run_model(file: &str, horizon: usize, model: &str, features: Value) -> Results {
    let document = json!({"data": {"source": "a.csv", "time": "date"}, "target": {"column": "y", "horizon": horizon},
        "features": features, "split": {"test": 4}, "models": [{"name": "m", "model": model}]});
    run_experiment(file, &ExperimentJson(document)).unwrap()
}

#[test]
fn series_models_and_regressions_learn_a_public_holiday() {
    for model in ["theta", "linear"] {
        let results =
            run_model(&create_daily_file(-60.0), 3, model, json!([{"kind": "holiday", "country": "us"}]));
        let point = results.forecast.last().unwrap();
        assert_eq!(String::from(point.time), "2024-11-28");
        assert!((point.prediction.value - 40.0).abs() < 5.0, "{model}: {point:?}");
    }
}

#[test]
fn unused_public_holidays_share_at_most_one_entry() {
    let holidays = json!([{"kind": "holiday", "country": "US", "holidays": ["ChristmasDay"]}]);
    let results = run_model(&create_daily_file(-60.0), 3, "theta", holidays.clone());
    let diagnostics = get_diagnostics(&results);
    assert_eq!((diagnostics.regressors.len(), diagnostics.unused.len()), (11, 0));
    assert!(diagnostics.regressors.iter().all(|regressor| regressor.kind == RegressorKind::PublicHoliday));

    let results = run_model(&create_daily_file(0.0), 3, "drift", holidays);
    assert!(matches!(&get_diagnostics(&results).unused[..], [(name, _)] if name == "Public holidays"));
}

#[test]
fn an_event_without_a_past_date_says_why_it_is_unused() {
    let event = json!([{"kind": "event", "name": "Sale", "dates": ["2024-11-27"]}]);
    let results = run_model(&create_daily_file(0.0), 3, "theta", event);
    assert!(get_diagnostics(&results).unused[0].1.contains("no past date"));
}

#[test]
fn an_event_is_1_on_its_days_and_counts_them_in_longer_periods() {
    let list_values = |start: &str, step: i64, dates: &[&str]| {
        let file = format_regular_csv("date,y", start, step, 48, |_, noise| (100.0 + noise).to_string());
        let results =
            run_model(&file, 4, "drift", json!([{"kind": "event", "name": "Sale", "dates": dates}]));
        get_future_values(&results, "Sale").to_vec()
    };
    // The days from 18 February.
    assert_eq!(
        list_values("2024-01-01", DAY, &["2024-02-19..2024-02-20", "2024-02-20"]),
        [0.0, 1.0, 1.0, 0.0]
    );
    // The weeks from Monday, 2 December.
    assert_eq!(list_values("2024-01-01", 7 * DAY, &["2024-12-06..2024-12-17"]), [3.0, 7.0, 2.0, 0.0]);
    // The hours from 22:00 on 3 January.
    assert_eq!(list_values("2024-01-01T22:00", 3600, &["2024-01-04"]), [0.0, 0.0, 1.0, 1.0]);
    assert_eq!(list_values("2024-01-01T22:00", 3600, &["2024-01-04T00:00"]), [0.0, 0.0, 1.0, 0.0]);

    let file = format_monthly_csv(&[("y", &generate_seasonal(48))]);
    let event = json!([{"kind": "event", "name": "Sale", "dates": ["2004-01-30..2004-03-02"]}]);
    assert_eq!(get_future_values(&run_model(&file, 4, "drift", event), "Sale"), [2.0, 29.0, 2.0, 0.0]);
}

#[test]
fn a_proposed_country_is_stored_in_the_experiment_and_can_be_reversed() {
    let file = format_regular_csv("date,y", "2024-11-01", DAY, 50, |_, noise| (100.0 + noise).to_string());
    let mut options = AutoForecastOptions { proposed_country: Some("DE".into()), ..Default::default() };
    let (plan, results) = run_auto_forecast(&file, options.clone()).unwrap();
    assert_eq!(plan.document.0["features"][1], json!({"kind": "holiday", "country": "DE"}));
    let assumption =
        results.assumptions.iter().find(|assumption| assumption.text.contains("Germany")).unwrap();

    let monthly = format_monthly_csv(&[("y", &generate_seasonal(30))]);
    assert_eq!(run_auto_forecast(&monthly, options.clone()).unwrap().0.country, None);

    options.apply_edits(&assumption.change.as_ref().unwrap().edits);
    let (plan, results) = run_auto_forecast(&file, options.clone()).unwrap();
    assert_eq!((plan.country, results.assumptions.len()), (None, 0));

    options.country = Some("Germny".into());
    assert!(run_auto_forecast(&file, options).unwrap_err().message.contains("Did you mean \"Germany\"?"));
}

#[test]
fn a_given_season_that_is_not_used_gets_a_note() {
    let list_notes = |length: usize, model: Value| {
        let document = json!({"data": {"source": "a.csv", "time": "date"}, "target": {"column": "y", "seasons": [12]},
            "split": {"test": 4}, "models": [model]});
        let file = format_monthly_csv(&[("y", &generate_seasonal(length))]);
        let mut notes = run_experiment(&file, &ExperimentJson(document)).unwrap().notes;
        notes.retain(|note| note.contains("given seasonal period 12"));
        notes
    };
    assert!(
        matches!(&list_notes(15, json!({"model": "theta"}))[..], [note] if note.contains("series is too short"))
    );
    assert!(
        matches!(&list_notes(26, json!({"model": "stl"}))[..], [note] if note.contains("some test forecasts"))
    );
    assert!(
        matches!(&list_notes(60, json!({"model": "intermittent"}))[..], [note] if note.contains("no term for it"))
    );
    assert!(list_notes(60, json!({"model": "theta"})).is_empty());
}
