//! External forecasts, and the significance tests between them.

use holdout_authoring::{ComparisonOptions, create_comparison_experiment};
use holdout_report::format_results;
use holdout_spec::{ExperimentJson, JsonPath, Metric, Results, Status};
use serde_json::{Value, json};

use super::{format_monthly_csv, load_csv, run_experiment};
use crate::common::generate_competing_forecasts;

fn format_forecasts_csv([actual, a, b, c]: &[Vec<f64>; 4]) -> String {
    format_monthly_csv(&[("a", a), ("Actual", actual), ("b", b), ("c", c)])
}

pub fn compare_forecasts(file: &str, edits: &[(&str, Value)]) -> Results {
    let mut document =
        create_comparison_experiment("file.csv", &load_csv(file).0, &ComparisonOptions::default()).unwrap();
    edits.iter().for_each(|(keys, value)| document.set(&JsonPath::from_dotted(keys), Some(value.clone())));
    run_experiment(file, &document).unwrap()
}

/// One step ahead the references are scipy's `ttest_rel` of the losses, statsmodels' `multipletests` and
/// scikit-learn's errors.
#[test]
fn every_row_is_tested_and_every_pair_matches_scipy_and_statsmodels() {
    let results = compare_forecasts(
        &format_forecasts_csv(&generate_competing_forecasts(120)),
        &[("compare.baselines", json!(["b"]))],
    );
    assert_eq!((results.rows.test, String::from(results.test.time[0])), (120, "2000-01-01".into()));
    let pairs = &results.significance.as_ref().unwrap().pairs;
    let expected = [
        ("a", "b", [-2.4124086286, 0.0173743796, 0.03474876]),
        ("c", "a", [-0.6488858045, 0.5176625139, 0.51766251]),
        ("b", "c", [3.1453126027, 0.0020958402, 0.00628752]),
    ];
    for (model, other, expected) in expected {
        let test = pairs[model][other].dm.unwrap();
        let actual = [test.statistic, test.p_value, test.p_adjusted];
        assert!(actual.iter().zip(expected).all(|(a, b)| (a - b).abs() < 1e-7), "{actual:?}");
    }
    let relative = results.comparisons["a"]["b"].relative.unwrap();
    assert!(
        (relative.rmse - 0.88842928419).abs()
            + (relative.mae - 0.89007113149).abs()
            + (relative.r2 - 0.21069340699).abs()
            < 1e-9
    );
    assert_eq!(results.significance.unwrap().best_set.unwrap().models, ["c", "a"]);
}

#[test]
fn a_period_is_scored_and_tested_alone_and_is_marked() {
    let period = [("compare.from", json!("2001-01-01")), ("compare.to", json!("2002-12-01"))];
    let results = compare_forecasts(&format_forecasts_csv(&generate_competing_forecasts(120)), &period);
    let period = results.period.as_ref().unwrap();
    assert_eq!((results.rows.test, period.rows.test), (120, 24));
    assert!((period.models["a"].test[&Metric::Rmse] - 1.0173637486).abs() < 1e-9);
    assert!(
        (period.significance.as_ref().unwrap().pairs["a"]["b"].dm.unwrap().p_value - 0.9929086106).abs()
            < 1e-9
    );
    assert!(
        format_results(&results)
            .contains("Model confidence set · Jan 2001 to Dec 2002, chosen after seeing the results")
    );
    assert_eq!(serde_json::from_value::<Results>(json!(results)).unwrap(), results);
}

#[test]
fn no_row_is_lost_to_the_horizon_and_a_gap_costs_its_row_for_all() {
    let mut columns = generate_competing_forecasts(40);
    columns[2][7] = f64::NAN;
    let results = compare_forecasts(&format_forecasts_csv(&columns), &[("target.horizon", json!(6))]);
    assert_eq!(results.models["a"].predictions.len(), 39);
    assert!((results.models["a"].predictions[0] - columns[1][0]).abs() < 1e-12);
    assert!(
        results.notes.contains(&"b has no forecast in 1 row. Such rows are left out for every model.".into())
    );
}

#[test]
fn an_external_forecast_is_compared_with_fitted_models_on_their_test_rows() {
    let mut columns = generate_competing_forecasts(60);
    columns[1][..50].fill(f64::NAN);
    columns[2][55] = f64::NAN;
    let document = ExperimentJson(json!({
        "data": {"source": "file.csv", "time": "date"}, "target": {"column": "Actual"}, "split": {"test": 10},
        "models": [{"model": "ar"}, {"name": "a", "model": "supplied", "column": "a"}, {"name": "b", "model": "supplied", "column": "b"}],
    }));
    let results = run_experiment(&format_forecasts_csv(&columns), &document).unwrap();
    assert!(results.comparisons["a"]["ar"].dm.is_some() && results.rows.train == 49);
    assert_eq!(results.models["b"].status, Status::Failed);
    assert!(results.notes.join(" ").contains("\"b\" has no forecast for Aug 2004"));
}

#[test]
fn what_cannot_be_compared_gets_a_reason() {
    let lone = create_comparison_experiment(
        "file.csv",
        &load_csv("date,y\n2000-01-01,4\n2000-02-01,2\n").0,
        &ComparisonOptions::default(),
    );
    assert!(lone.unwrap_err().message.ends_with("This one has only \"y\"."));
    let file = format_forecasts_csv(&generate_competing_forecasts(30));
    for (model, expected) in [
        (json!({"model": "ar"}), "split.kind: \"ar\" needs a training set"),
        (json!({"model": "supplied", "column": "d"}), "models[0].column: There is no numeric column \"d\""),
        (json!({"model": "supplied", "column": "Actual"}), "contains the actual values"),
    ] {
        let mut document =
            create_comparison_experiment("file.csv", &load_csv(&file).0, &ComparisonOptions::default())
                .unwrap();
        document.0["models"] = json!([model]);
        let message = run_experiment(&file, &document).unwrap_err().to_string();
        assert!(message.contains(expected), "{message}");
    }
}

#[test]
fn a_file_without_dates_is_compared_in_its_order() {
    let results = compare_forecasts("id,y,f,g\n1,3,2.5,1\n2,5,4,9\n3,2,2.5,7\n4,8,7,3\n", &[]);
    assert_eq!(results.models.keys().collect::<Vec<_>>(), ["f", "g"]);
    assert_eq!(results.models["f"].predictions, [2.5, 4.0, 2.5, 7.0]);
    assert_eq!(results.significance.unwrap().best_set, None);
}

/// Creates the comparison of a file whose columns are `names`. One named `horizon` is constant.
fn create_comparison(names: &[&str]) -> Result<ExperimentJson, holdout_spec::Diagnostic> {
    let (values, horizons) = (generate_competing_forecasts(30), vec![3.0; 30]);
    let columns = names
        .iter()
        .zip(&values)
        .map(|(&name, values)| (name, if name == "horizon" { &horizons[..] } else { &values[..] }));
    let file = format_monthly_csv(&columns.collect::<Vec<_>>());
    create_comparison_experiment("file.csv", &load_csv(&file).0, &ComparisonOptions::default())
}

#[test]
fn the_actual_values_are_inferred_only_from_clear_names() {
    let cases: [(&[&str], _, &[&str]); 7] = [
        (&["y_pred", "y_hat2", "y_test"], "y_test", &["y_pred", "y_hat2"]),
        (&["ARIMA", "ETS", "Sales"], "Sales", &["ARIMA", "ETS"]),
        (&["y_lasso", "actual_lag1", "y"], "y", &["y_lasso", "actual_lag1"]),
        (&["horizon", "staff", "observed"], "observed", &["staff"]),
        (&["last_year_actual", "sales", "forecast"], "sales", &["last_year_actual", "forecast"]),
        (&["actual", "f1", "lo80", "hi80"], "actual", &["f1"]),
        (&["yhat", "yhat_lower", "yhat_upper", "y"], "y", &["yhat"]),
    ];
    for (names, actual, forecasts) in cases {
        let document = create_comparison(names).unwrap();
        assert_eq!(document.get_text("target.column"), Some(actual));
        assert_eq!(document.list_model_names(), forecasts);
        assert_eq!(document.0["target"]["horizon"], if names.contains(&"horizon") { 3 } else { 1 });
    }
    let unclear_cases: [&[&str]; 5] = [
        &["horizon", "inflation", "staff", "survey"],
        &["sales", "target", "forecast"],
        &["actual_first", "actual_revised", "staff"],
        &["arima", "ets", "staff"],
        &["ARIMA", "ETS"],
    ];
    for names in unclear_cases {
        assert_eq!(
            create_comparison(names).unwrap_err().choices,
            names.strip_prefix(&["horizon"]).unwrap_or(names)
        );
    }
}

#[test]
fn a_late_forecast_does_not_shorten_the_comparison_of_the_others() {
    let mut columns = generate_competing_forecasts(60);
    let complete = compare_forecasts(&format_forecasts_csv(&columns), &[]);
    assert_eq!(complete.assumptions, []);
    columns[2][..50].fill(f64::NAN);
    let file = format_forecasts_csv(&columns);
    let results = compare_forecasts(&file, &[]);
    assert_eq!((results.rows.test, &results.models["a"].test), (60, &complete.models["a"].test));
    assert_eq!(
        results.assumptions[0].text,
        "Left out because too many forecasts are missing: b (10 of 60 rows)"
    );

    let edit = &results.assumptions[0].change.as_ref().unwrap().edits[0];
    let common = compare_forecasts(&file, &[(&edit.keys.join("."), edit.value.clone())]);
    assert_eq!((common.rows.test, common.rank_models().len()), (10, 3));

    // Without the late forecast there would be nothing to compare.
    let pair = compare_forecasts(
        &format_monthly_csv(&[("actual", &columns[0]), ("a", &columns[1]), ("b", &columns[2])]),
        &[],
    );
    assert_eq!((pair.rows.test, pair.rank_models().len()), (10, 2));
    assert!(pair.assumptions[0].text.ends_with("10 of 60"));
}
