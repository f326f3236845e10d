//! Regression tests for failures that the random cases found, independent of their seeds.

use holdout_export::{Export, Language};
use holdout_spec::{Diagnostic, ExperimentJson, Metric, Results};
use itertools::Itertools;
use serde_json::{Value, json};

use super::harness::TestHarness;

/// Runs an experiment on 40 rows of `y` and `x`, and renders every step and view.
fn run_on_rows(row: impl Fn(f64) -> [f64; 2], sections: Value) -> Result<Results, Diagnostic> {
    let cell = |value: f64| if value.is_nan() { String::new() } else { format!("{value:e}") };
    let rows = (1..=40).map(|index| row(index.into()).map(cell).join(",")).join("\n");
    let harness = TestHarness::new(format!("y,x\n{rows}"), &Default::default())?;
    let mut document = ExperimentJson(json!({"data": {"source": "a.csv"}, "target": {"column": "y"}}));
    document.0.as_object_mut().unwrap().extend(sections.as_object().unwrap().clone());
    let study = harness.plan_experiment(&document)?;
    harness.render_steps(&study);
    harness.run_experiment(&study).inspect(|results| harness.render_results(&document, &study, results))
}

#[test]
fn a_number_that_is_too_large_is_reported_with_its_row() {
    let marked = |index: f64| if index == 7.0 { 1.7e308 } else { index.sin() };
    let message = |row: &dyn Fn(f64) -> [f64; 2], parts| run_on_rows(row, parts).unwrap_err().to_string();
    let table_message = message(&|index| [index.cos(), marked(index)], json!({}));
    assert!(
        table_message.starts_with("features: \"x\" is too large to compute with at row 7"),
        "{table_message}"
    );
    let series = json!({"data": {"source": "a.csv", "time": "(row number)"}});
    let series_message = message(&|index| [marked(index), 1.0], series);
    assert!(
        series_message.starts_with("target.column: \"y\" is too large")
            && series_message.contains("7: the limit")
    );
}

#[test]
fn a_ratio_that_overflows_is_refused() {
    let parts = json!({
        "derive": [{"transform": "formula", "name": "one", "formula": "x * 0 + 1"}],
        "recipe": [{"step": "ratio", "denom": ["x"]}, {"step": "clip"}],
    });
    let diagnostic = run_on_rows(|index| [index.sin(), index * 1e-320], parts).unwrap_err();
    assert!(diagnostic.to_string().starts_with("recipe[0]: \"one_o_x\" is too large"), "{diagnostic}");
}

#[test]
fn a_score_that_overflows_is_left_out() {
    let parts = json!({"models": [{"model": "supplied", "column": "x"}]});
    let scores = &run_on_rows(|index| [1e-160 * index.sin(), index], parts).unwrap().models["supplied"].test;
    assert!(scores.contains_key(&Metric::Rmse) && !scores.contains_key(&Metric::R2));
}

#[test]
fn a_feature_of_tiny_numbers_gets_no_infinite_standard_error() {
    let results = run_on_rows(|index| [index.sin(), 1e-160 * index.cos()], json!({})).unwrap();
    assert!(
        results.models["linear"]
            .coefficients
            .values()
            .all(|coefficient| coefficient.std_error.is_none_or(f64::is_finite))
    );
}

#[test]
fn an_empty_feature_is_not_clipped() {
    let results =
        run_on_rows(|index| [index.sin(), f64::NAN], json!({"recipe": [{"step": "clip"}]})).unwrap();
    assert_eq!(results.rank_models().len(), 2);
}

#[test]
fn numbers_too_close_for_a_polynomial_get_none() {
    let parts = json!({"recipe": [{"step": "poly"}, {"step": "spline"}]});
    assert_eq!(run_on_rows(|index| [index.sin(), index * 1e-320], parts).unwrap().rank_models().len(), 2);
}

#[test]
fn a_large_number_without_a_root_is_given_as_it_is() {
    let diagnostic =
        run_on_rows(|index| [index.sin(), -1e40], json!({"recipe": [{"step": "sqrt"}]})).unwrap_err();
    assert!(diagnostic.message.contains(&format!("it is {} in", -1e40)), "{diagnostic}");
}

#[test]
fn one_member_of_a_bag_may_overflow() {
    let parts = json!({
        "data": {"source": "a.csv", "time": "(row number)"}, "target": {"column": "y", "transform": "log"},
        "features": [{"kind": "known", "columns": ["x"]}], "split": {"test": 3},
        "models": [{"model": "mlp", "activation": "relu", "epochs": 2, "bag": 10}],
    });
    let results = run_on_rows(
        |index| [(index * index).sin().exp(), if index == 40.0 { 1e5 } else { index.cos() }],
        parts,
    )
    .unwrap();
    assert_eq!(results.models["mlp"].ensemble_range[2], [0.0, 1e300]);
}

#[test]
fn a_script_fits_the_kept_candidate_before_the_study_has_run() {
    let rows =
        (1..=40).map(|index| format!("{},{}", f64::from(index).sin(), f64::from(index).cos())).join("\n");
    let harness = TestHarness::new(format!("y,x\n{rows}"), &Default::default()).unwrap();
    for keep in [json!(2), json!({"penalty": 0.25})] {
        let search = json!({"kind": "regular", "keep": keep});
        let model = json!({"model": "linear", "penalty": {"values": [0.125, 0.25, 0.5]}, "search": search});
        let document = ExperimentJson(
            json!({"data": {"source": "a.csv"}, "target": {"column": "y"}, "models": [model]}),
        );
        let study = harness.plan_experiment(&document).unwrap();
        let export = Export { study: &study, table: &harness.reading.table, results: None };
        assert!(export.build_script(Language::R).contains("linear_reg(penalty = 0.25,"), "{keep}");
        assert!(export.build_script(Language::Python).contains("ElasticNet(alpha=0.25,"), "{keep}");
    }
}
