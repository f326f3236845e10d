use holdout_spec::{ExperimentJson, Metric, Results};
use itertools::{Itertools, izip};
use serde_json::{Value, json};

use super::{format_monthly_csv, generate_seasonal, list_forecast_dates, run_experiment};

pub fn create_experiment(sections: Value) -> ExperimentJson {
    let mut root =
        json!({"data": {"source": "a.csv", "time": "date"}, "target": {"column": "y"}, "split": {"test": 6}});
    root.as_object_mut().unwrap().extend(sections.as_object().unwrap().clone());
    ExperimentJson(root)
}

pub fn run_on_values(values: &[f64], sections: Value) -> Results {
    run_experiment(&format_monthly_csv(&[("y", values)]), &create_experiment(sections)).unwrap()
}

#[test]
fn a_list_of_horizons_shares_its_origins_and_each_is_purged_by_its_own() {
    let values = generate_seasonal(48);
    let results = run_on_values(
        &values,
        json!({"target": {"column": "y", "horizon": [3, 1]}, "models": [{"model": "naive"}, {"model": "linear"}]}),
    );
    let [one, three] = ["1", "3"].map(|horizon| &results.horizons[horizon]);
    assert_eq!(one.models["naive"].predictions, values[39..45]);
    assert_eq!(three.models["naive"].predictions, values[39..45]);
    assert_eq!((&one.test.actual[..], &three.test.actual[..]), (&values[40..46], &values[42..48]));
    assert_eq!((one.rows.train, three.rows.train), (39, 37));
    assert_eq!(list_forecast_dates(&results), ["2004-01-01", "2004-03-01"]);
}

#[test]
fn a_series_model_forecasts_every_step_up_to_the_largest_horizon() {
    let values = generate_seasonal(48);
    let results = run_on_values(
        &values,
        json!({"target": {"column": "y", "horizon": [1, 4]}, "models": [{"model": "seasonal_naive"}]}),
    );
    for (point, earlier) in results.forecast.iter().zip_eq(&values[36..40]) {
        assert!((point.prediction.value - earlier).abs() < 1e-9);
    }
    assert!(
        (results.future_forecast.unwrap().total.unwrap().value - values[36..40].iter().sum::<f64>()).abs()
            < 1e-9
    );
}

#[test]
fn a_model_of_features_forecasts_from_the_last_row() {
    let line = (0..30).map(|t| 5.0 + 2.0 * f64::from(t)).collect_vec();
    let results = run_on_values(&line, json!({"target": {"column": "y", "horizon": 2}}));
    assert_eq!(
        (list_forecast_dates(&results), results.future_forecast.unwrap().model.as_str()),
        (vec!["2002-08-01".to_owned()], "linear")
    );
    assert!((results.forecast[0].prediction.value - 67.0).abs() < 1e-6);
}

#[test]
fn a_combination_is_the_mean_of_the_members_that_could_be_fitted() {
    let values = generate_seasonal(60).iter().map(|value| value - 110.0).collect_vec();
    let results = run_on_values(
        &values,
        json!({"resampling": {"kind": "time_folds", "v": 2}, "models": [
        {"model": "combination", "members": ["theta", "ar", "intermittent"]},
        {"model": "theta"}, {"model": "ar", "order": {"values": [1, 2]}}, {"model": "intermittent"}]}),
    );
    let [mean, theta, ar] = ["combination", "theta", "ar"].map(|name| &results.models[name]);
    assert_eq!(
        mean.predictions,
        izip!(&theta.predictions, &ar.predictions).map(|(a, b)| (a + b) / 2.0).collect_vec()
    );
    assert!(mean.resampled.contains_key(&Metric::Rmse));
    assert!(results.notes.contains(&"combination: it excludes intermittent, which failed.".into()));
}

#[test]
fn combinations_cannot_wait_on_each_other() {
    let models = json!([{"name": "a", "model": "combination", "members": ["b"]}, {"name": "b", "model": "combination", "members": ["a"]}]);
    assert_eq!(
        create_experiment(json!({"models": models})).validate().unwrap_err()[0].path.to_string(),
        "models[0].members"
    );
}

#[test]
fn a_sum_is_forecast_as_the_total_of_the_steps() {
    let values = generate_seasonal(48);
    let results = run_on_values(
        &values,
        json!({"target": {"column": "y", "horizon": 3, "aggregate": "sum"}, "models": [{"model": "seasonal_naive"}]}),
    );
    assert_eq!(list_forecast_dates(&results), ["2004-03-01"]);
    assert!((results.forecast[0].prediction.value - values[36..39].iter().sum::<f64>()).abs() < 1e-9);
}

#[test]
fn mase_divides_by_the_seasonal_naive_error_before_the_first_origin() {
    let mut values = (0..36).map(f64::from).collect_vec();
    values[35] = 100.0;
    let scores = &run_on_values(&values, json!({"models": [{"model": "naive"}]})).models["naive"].test;
    assert!((scores[&Metric::Mase] - scores[&Metric::Mae] / 12.0).abs() < 1e-12);
}

#[test]
fn a_percentage_error_that_meets_a_zero_is_left_out_with_the_reason() {
    let mut values = generate_seasonal(36);
    values[33] = 0.0;
    let results = run_on_values(&values, json!({"metrics": ["mae", "mape"]}));
    assert!(
        results
            .models
            .values()
            .all(|model| !model.test.contains_key(&Metric::Mape) && !model.test.contains_key(&Metric::Smape))
    );
    assert!(
        results
            .notes
            .iter()
            .any(|note| note.starts_with("MAPE is not computed on the test rows, because the target is 0"))
    );
}

#[test]
fn a_known_column_without_a_future_gives_a_reason_and_no_forecast() {
    let file = format_monthly_csv(&[("y", &generate_seasonal(36)), ("price", &generate_seasonal(50)[14..])]);
    let results = run_experiment(
        &file,
        &create_experiment(json!({"features": [{"kind": "known", "columns": ["price"]}]})),
    )
    .unwrap();
    assert!(
        results.forecast.is_empty()
            && results.notes.iter().any(|note| note.contains("\"price\" has no value for Jan 2003"))
    );
    let leak =
        run_experiment(&file, &create_experiment(json!({"features": [{"kind": "known", "columns": ["y"]}]})));
    assert_eq!(leak.unwrap_err().path.to_string(), "features[0].columns");
}

/// statsmodels' `OLS.fit(cov_type="HAC", cov_kwds={"maxlags": 4, "use_correction": True}, use_t=True)`.
#[test]
fn overlapping_forecasts_get_newey_west_standard_errors() {
    let walk = crate::common::generate_noise(0.7, 80).into_iter().scan(0.0, |sum, step| {
        *sum += step;
        Some(*sum)
    });
    let x = crate::common::generate_noise(1.9, 80).iter().map(|noise| 10.0 + 3.0 * noise).collect_vec();
    let document = create_experiment(json!({
        "target": {"column": "y", "horizon": 3}, "features": [{"kind": "lag"}],
        "models": [{"model": "linear"}, {"model": "ar"}],
    }));
    let results = run_experiment(
        &format_monthly_csv(&[("y", &walk.collect_vec()), ("x", &x), ("twin", &x)]),
        &document,
    )
    .unwrap();
    let errors = |model: &str| {
        results.models[model].coefficients.values().filter_map(|coefficient| coefficient.std_error)
    };
    let expected = [0.896_596_206_1, 0.084_694_162_1, 0.076_230_635_1, 0.385_342_821_5, 0.084_237_189_1];
    for (error, expected) in errors("linear").chain(errors("ar")).zip_eq(expected) {
        assert!((error - expected).abs() < 1e-9, "{error} is not {expected}");
    }
    assert!((results.models["ar"].coefficients["intercept"].p_value.unwrap() - 0.056_407_038_6).abs() < 1e-9);
}

#[test]
fn filled_gaps_leave_the_future_rows_of_a_known_column_empty() {
    let file = format_monthly_csv(&[("y", &generate_seasonal(36)), ("price", &generate_seasonal(54)[14..])]);
    let [kept, filled] = ["keep", "zero"].map(|gaps| {
        let document = create_experiment(json!({
            "data": {"source": "a.csv", "time": "date", "periods": {"gaps": gaps}},
            "features": [{"kind": "known", "columns": ["price"]}], "models": [{"model": "linear"}],
        }));
        run_experiment(&file, &document).unwrap()
    });
    assert!(!filled.forecast.is_empty());
    assert_eq!((kept.test, kept.forecast), (filled.test, filled.forecast));
}

#[test]
fn one_window_can_be_taken_at_two_lags_and_a_lone_number_is_a_list() {
    let rolling =
        |lag| json!({"kind": "rolling", "columns": ["y"], "stat": "mean", "windows": 3, "lag": lag});
    let features = json!([{"kind": "lag", "lags": 5}, rolling(1), rolling(12)]);
    let document = create_experiment(json!({"features": features, "models": [{"model": "linear"}]}));
    let results = run_experiment(&format_monthly_csv(&[("y", &generate_seasonal(60))]), &document).unwrap();
    let names = results.models["linear"].coefficients.keys().collect_vec();
    assert_eq!(names, ["intercept", "y_lag5", "y_mean3", "y_mean3_lag12"]);
}
