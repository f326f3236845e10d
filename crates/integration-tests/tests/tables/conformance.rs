//! What every recipe step and every kind of model must satisfy on tabular data.

use std::collections::BTreeSet;

use holdout_spec::schema::{STEPS, TaskType};
use holdout_spec::{ModelInputs, ModelResults, Status};
use itertools::Itertools;
use serde_json::{Value, json};

use super::{Row, TRAINING_ROWS, assert_close, create_experiment, format_csv, generate_rows, run_on_rows};
use crate::common::{FinishedRun, create_model, list_model_kinds};

/// Each step before a regression, and each model with no recipe, for each kind of target that it suits.
fn list_cases() -> Vec<(&'static str, Value)> {
    let mut cases = Vec::new();
    for target in ["y", "two", "three"] {
        let setting = TaskType { is_series: false, has_classes: Some(target != "y") };
        let regression = json!({"name": "it", "model": if target == "y" { "linear" } else { "logistic" }, "penalty": 0.01, "mixture": 0});
        for variant in STEPS.variants.iter().filter(|variant| setting.allows("step", variant.name)) {
            let mut step = json!({"step": variant.name});
            match variant.name {
                "log" | "sqrt" | "rm" => step["columns"] = json!(["a"]),
                "select" => step["columns"] = json!(["all_numeric()", "colour"]),
                "ratio" => step["denom"] = json!(["a"]),
                _ => {}
            }
            cases.push((target, json!({"recipe": [step], "models": [regression]})));
        }
        // An external forecast is not fitted. knn gives a combination a member.
        for kind in list_model_kinds(false, target != "y")
            .filter(|kind| kind.capabilities().inputs != ModelInputs::Column)
        {
            let mut model = create_model(kind);
            model["name"] = "it".into();
            cases.push((target, json!({"models": [model, {"model": "knn"}]})));
        }
    }
    cases
}

/// Calls `check` with a function that runs the case on given rows, and with the name of the case.
fn for_each_case(check: impl Fn(&dyn Fn(&[Row]) -> ModelResults, &str)) {
    for (target, parts) in list_cases() {
        let name = format!("{target}: {parts}");
        let run = |rows: &[Row]| {
            let results = run_on_rows(rows, target, &["a", "b", "colour", "day", "one"], parts.clone());
            let results = results.unwrap_or_else(|diagnostic| panic!("{name}: {diagnostic}"));
            let model = results.models["it"].clone();
            assert_eq!(model.status, Status::Done, "{name}: {:?}", results.notes);
            assert_eq!(model.predictions.len(), rows.len() - TRAINING_ROWS, "{name}");
            assert!(model.predictions.iter().all(|prediction| prediction.is_finite()), "{name}");
            model
        };
        check(&run, &name);
    }
}

#[test]
fn the_same_study_gives_the_same_numbers() {
    for_each_case(|run, name| assert_eq!(run(&generate_rows(60)), run(&generate_rows(60)), "{name}"));
}

#[test]
fn a_saved_model_predicts_the_test_rows_as_the_run_did() {
    let mut rows = generate_rows(60);
    (rows[3].a, rows[51].b, rows[52].colour, rows[53].colour) = (f64::NAN, f64::NAN, "amber", "");
    let mut keys = BTreeSet::new();
    for (target, parts) in list_cases() {
        let experiment = create_experiment(target, &["a", "b", "colour", "day", "one"], parts.clone());
        let run = FinishedRun::new(&format_csv(&rows), &experiment);
        let predicted = run.predict_with_saved_model("it", &format_csv(&rows[TRAINING_ROWS..]));
        let predicted = predicted.unwrap_or_else(|diagnostic| panic!("{target}: {parts}: {diagnostic}"));
        // The probability of each class follows the predicted class.
        let column = run.results.target.classes.as_ref().map_or(0, |classes| 1 + classes.event);
        let expected = &run.results.models["it"].predictions;
        assert_eq!(expected.len(), rows.len() - TRAINING_ROWS, "{target}: {parts}");
        assert_close(predicted.predictions.columns[column].as_numbers().unwrap(), expected, 1e-9);
        let pipeline = run.save_model("it").pipeline;
        assert!(!pipeline.windows(5).any(|bytes| bytes == b"amber"), "{parts} stores a level of a test row");
        keys.extend(run.list_saved_keys("it"));
    }
    // Saved files have to go on opening, so keys may be added but not renamed.
    insta::assert_snapshot!("tabular_model_keys", keys.iter().join("\n"));
}

#[test]
fn nothing_is_learned_from_the_test_rows() {
    let mut changed = generate_rows(60);
    changed[TRAINING_ROWS].y = 5.0;
    for row in &mut changed[TRAINING_ROWS + 1..] {
        *row = Row {
            a: row.a * 100.0,
            b: f64::NAN,
            y: -row.y,
            colour: "amber",
            day: "2031-12-25".into(),
            ..*row
        };
    }
    for_each_case(|run, name| {
        let (before, after) = (run(&generate_rows(60)), run(&changed));
        assert_eq!((before.predictions[0], before.train), (after.predictions[0], after.train), "{name}");
    });
}

#[test]
fn a_level_that_only_new_rows_have_counts_as_the_first_one() {
    let with = |colour| {
        let mut table = generate_rows(51);
        table[TRAINING_ROWS].colour = colour;
        table
    };
    for_each_case(|run, name| {
        assert_eq!(run(&with("amber")).predictions, run(&with("blue")).predictions, "{name}");
    });
}

#[test]
fn missing_values_lose_no_row() {
    let mut table = generate_rows(60);
    for (index, row) in table.iter_mut().enumerate().filter(|(index, _)| index % 4 == 2) {
        *row = Row {
            a: f64::NAN,
            colour: "",
            day: String::new(),
            b: if index > 40 { f64::NAN } else { row.b },
            ..*row
        };
    }
    for_each_case(|run, name| assert!(!run(&table).test.is_empty(), "{name}"));
}

#[test]
fn features_that_are_constant_in_training_predict_one_value() {
    let mut table = generate_rows(60);
    for row in &mut table[..TRAINING_ROWS] {
        *row = Row { a: 2.0, b: 0.0, colour: "red", day: "2023-01-01".into(), ..*row };
    }
    for_each_case(|run, name| {
        let predictions = run(&table).predictions;
        assert!(
            predictions.iter().all(|prediction| (prediction - predictions[0]).abs() < 1e-6),
            "{name}: {predictions:?}"
        );
    });
}

#[test]
fn one_row_is_predicted_as_it_is_among_others() {
    for_each_case(|run, name| {
        assert!(
            (run(&generate_rows(51)).predictions[0] - run(&generate_rows(60)).predictions[0]).abs() < 1e-5,
            "{name}"
        );
    });
}
