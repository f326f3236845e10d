//! The defaults that prevent leakage in tabular data.

use holdout_authoring::{create_table_study, is_series, reconcile_after_edit};
use holdout_spec::{ExperimentJson, JsonPath, Metric, Results};
use itertools::Itertools;
use serde_json::{Value, json};

use crate::common::{load_csv, run_experiment};

/// Uniform from 0 to 1.
fn generate_noise(column: &str, row: usize) -> f64 {
    (holdout_codec::hash_value(&(column, row)) % 100_000) as f64 / 100_000.0
}

fn create_file(header: &str, create_row: impl Fn(usize) -> String) -> String {
    format!("{header}\n{}\n", (0..240).map(create_row).join("\n"))
}

fn create_document(sections: Value) -> ExperimentJson {
    let mut root = json!({"data": {"source": "a.csv"}, "target": {"column": "y"}});
    root.as_object_mut().unwrap().extend(sections.as_object().unwrap().clone());
    ExperimentJson(root)
}

fn list_assumptions(results: &Results) -> Vec<&str> {
    results.assumptions.iter().map(|assumption| assumption.text.as_str()).collect()
}

fn format_features(results: &Results) -> String {
    results.models[0].coefficients.keys().skip(1).join(" ")
}

#[test]
fn a_copy_of_the_target_and_a_row_id_are_left_out_unless_kept_by_name() {
    let file = create_file("y,fahrenheit,row,LIPID", |row| {
        let celsius = 30.0 * generate_noise("y", row);
        format!("{celsius},{:.2},{row},{}", 1.8 * celsius + 32.0, celsius + generate_noise("lipid", row))
    });
    let mut document = create_document(json!({"models": [{"model": "linear"}]}));
    let results = run_experiment(&file, &document).unwrap();
    assert_eq!(format_features(&results), "LIPID");
    assert_eq!(
        list_assumptions(&results),
        ["fahrenheit is a copy of the target, so it is left out", "row is a row ID, so it is left out"]
    );

    document.apply_edits(&results.assumptions[1].change.as_ref().unwrap().edits);
    assert_eq!(format_features(&run_experiment(&file, &document).unwrap()), "row LIPID");
    for section in [
        json!({"features": [{"kind": "columns", "columns": ["fahrenheit", "LIPID"]}]}),
        json!({"recipe": [{"step": "normalize", "columns": ["fahrenheit"]}]}),
    ] {
        let mut named = create_document(section);
        named.0["models"] = json!([{"model": "linear"}]);
        assert_eq!(format_features(&run_experiment(&file, &named).unwrap()), "fahrenheit LIPID");
    }
}

#[test]
fn a_renamed_class_is_a_copy_and_a_sole_feature_stays() {
    let classes = create_file("y,code,x", |row| {
        format!("{},{}", ["cat,7", "dog,3"][row % 2], generate_noise("x", row))
    });
    let results = run_experiment(&classes, &create_document(json!({}))).unwrap();
    assert_eq!(list_assumptions(&results), ["code is a copy of the target, so it is left out"]);
    let line = create_file("y,x", |row| format!("{},{row}", 2 * row + 1));
    assert_eq!(
        format_features(
            &run_experiment(&line, &create_document(json!({"models": [{"model": "linear"}]}))).unwrap()
        ),
        "x"
    );
}

/// Four equal rows for each value of the column `name`, whose outcome is random.
fn create_visits(name: &str) -> String {
    create_file(&format!("y,{name},a,b"), |row| {
        let [outcome, a, b] = ["y", "a", "b"].map(|column| generate_noise(column, row / 4));
        format!("{},{},{a},{b}", if outcome > 0.5 { "yes" } else { "no" }, 500 + row / 4)
    })
}

#[test]
fn the_rows_of_a_subject_stay_together_unless_the_split_is_chosen() {
    let mut document = create_document(json!({
        "models": [{"model": "knn", "neighbors": 1}], "metrics": ["accuracy"], "resampling": {"kind": "vfold", "v": 5},
    }));
    let results = run_experiment(&create_visits("Patient ID"), &document).unwrap();
    assert_eq!(
        list_assumptions(&results),
        ["Rows with the same Patient ID are kept together in every split"]
    );
    let model = &results.models[0];
    assert!(model.test[&Metric::Accuracy] < 0.8 && model.resampled[&Metric::Accuracy].mean < 0.8);
    assert!(run_experiment(&create_visits("weight"), &document).unwrap().assumptions.is_empty());

    document.apply_edits(&results.assumptions[0].change.as_ref().unwrap().edits);
    assert!(
        run_experiment(&create_visits("Patient ID"), &document).unwrap().models[0].test[&Metric::Accuracy]
            > 0.9
    );
}

#[test]
fn the_positive_class_is_the_one_that_says_yes() {
    let pairs =
        [["N", "Y"], ["Negative", "Positive"], ["nein", "ja"], ["No disease", "Sick"], ["good", "bad"]];
    for [negative, positive] in pairs {
        let file = create_file("y,x", |row| {
            format!("{},{}", [negative, positive][row % 2], generate_noise("x", row))
        });
        assert_eq!(
            run_experiment(&file, &create_document(json!({}))).unwrap().target.classes.unwrap().event_name(),
            positive
        );
    }
}

#[test]
fn a_customer_table_with_dates_can_predict_any_column() {
    let file = create_file("signup_date,tenure,Contract,Churn", |row| {
        let [day, tenure, contract, churn] =
            ["d", "t", "c", "y"].map(|column| (28.0 * generate_noise(column, row)) as usize);
        format!(
            "2023-03-{:02},{tenure},{},{}",
            day + 1,
            ["Monthly", "Yearly"][contract % 2],
            ["No", "Yes"][churn % 2]
        )
    });
    let reading = load_csv(&file).0;
    assert!(!is_series(&reading));
    let before = create_table_study("a.csv", &reading.table);
    for target in ["tenure", "Contract", "Churn"] {
        let mut after = before.clone();
        after.set(&JsonPath::from_dotted("target.column"), Some(target.into()));
        reconcile_after_edit(&before, &mut after, &reading);
        let results = run_experiment(&file, &after).unwrap();
        assert_eq!((results.evaluation.is_table, results.rank_models().len()), (true, 2), "{target}");
    }
}

#[test]
fn the_notes_list_what_a_filter_and_a_recipe_drop_or_fill() {
    let file = create_file("y,a,b,constant", |row| {
        let format_cell = |name: &str, is_blank: bool| {
            if is_blank { String::new() } else { generate_noise(name, row).to_string() }
        };
        format!(
            "{},{},{},7",
            generate_noise("y", row),
            format_cell("a", row % 10 == 0),
            format_cell("b", row % 7 == 0)
        )
    });
    let sections = json!({"data": {"source": "a.csv", "filter": "a >= 0"}, "recipe": [{"step": "impute_mean"}, {"step": "zv"}]});
    let notes = run_experiment(&file, &create_document(sections)).unwrap().notes.join("\n");
    for expected in [
        "It drops 24 rows because a value in the condition is missing",
        "imputed missing values of b",
        "removed constant",
    ] {
        assert!(notes.contains(expected), "{notes}");
    }
}
