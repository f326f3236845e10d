use holdout_protocol::explain::{ExplainQuery, Explanation, NewRows, Predicted};
use holdout_spec::ExperimentJson;
use holdout_table::{DateOrder, Decimal, ReadOptions};
use itertools::Itertools;
use serde_json::{Value, json};

use super::explanations::list_model_cases;
use super::{Row, TRAINING_ROWS, assert_close, create_experiment, format_csv, generate_rows};
use crate::common::FinishedRun;

const FEATURES: &[&str] = &["a", "b", "colour", "day"];

fn predict(finished_run: &FinishedRun, rows: NewRows) -> Result<Predicted, String> {
    predict_with_options(finished_run, rows, ReadOptions::default())
}

fn predict_with_options(
    finished_run: &FinishedRun,
    rows: NewRows,
    options: ReadOptions,
) -> Result<Predicted, String> {
    match finished_run
        .explain(ExplainQuery::Predict { rows, from_all_rows: false, inferred_options: options.into() })
        .map_err(|error| error.to_string())?
    {
        Explanation::Predicted(predicted) => Ok(predicted),
        other => panic!("{other:?}"),
    }
}

fn create_file_rows(text: &str) -> NewRows {
    NewRows::File(text.into())
}

fn create_typed_rows(cells: &[(&str, &str)]) -> NewRows {
    NewRows::Typed(cells.iter().map(|&(name, text)| (name.into(), text.into())).collect())
}

fn get_predictions(predicted: &Predicted) -> &[f64] {
    predicted.predictions.columns[0].as_numbers().unwrap()
}

fn run_linear(mut parts: Value) -> FinishedRun {
    parts["models"] = json!([{"name": "it", "model": "linear"}]);
    FinishedRun::new(&format_csv(&generate_rows(60)), &create_experiment("y", FEATURES, parts))
}

#[test]
fn every_model_predicts_the_test_rows_in_a_second_file_as_the_run_did() {
    let mut table = generate_rows(60);
    (table[3].a, table[51].b, table[52].colour, table[53].colour) = (f64::NAN, f64::NAN, "amber", "");
    // As a German spreadsheet saves it, in another order and with no target.
    let line = |Row { a, b, colour, day, .. }: &Row| {
        format!(
            "{};{colour};{}",
            day.rsplit('-').join("."),
            format!("{b};{a}").replace('.', ",").replace("NaN", "")
        )
    };
    let second = format!("day;Colour;b;a\r\n{}", table[TRAINING_ROWS..].iter().map(line).join("\r\n"));
    let mean = ("y", json!({"models": [{"name": "it", "model": "mean"}]}));
    for (target, parts) in list_model_cases().into_iter().chain([mean]) {
        let finished_run = FinishedRun::new(&format_csv(&table), &create_experiment(target, FEATURES, parts));
        let predicted = predict(&finished_run, create_file_rows(&second)).unwrap();
        let column = finished_run.results.target.classes.as_ref().map_or(0, |classes| 1 + classes.event);
        let expected = &finished_run.results.models["it"].predictions;
        assert_close(predicted.predictions.columns[column].as_numbers().unwrap(), expected, 1e-6);
        assert_eq!(predicted.given.row_count(), expected.len());
    }
}

#[test]
fn a_tuned_model_predicts_with_its_chosen_candidate() {
    let parts = json!({"resampling": {"kind": "vfold", "v": 5},
        "models": [{"name": "it", "model": "knn", "neighbors": {"values": [1, 9]}}]});
    let finished_run =
        FinishedRun::new(&format_csv(&generate_rows(60)), &create_experiment("y", FEATURES, parts));
    let predicted =
        predict(&finished_run, create_file_rows(&format_csv(&generate_rows(60)[TRAINING_ROWS..]))).unwrap();
    assert_eq!(
        (get_predictions(&predicted), finished_run.results.models["it"].best),
        (&*finished_run.results.models["it"].predictions, Some(1))
    );
}

#[test]
fn a_typed_row_and_a_file_of_one_row_agree_with_the_run() {
    let (finished_run, row) = (run_linear(json!({})), &generate_rows(60)[TRAINING_ROWS]);
    let (a, b) = (row.a.to_string(), row.b.to_string());
    let cells = [("a", &*a), ("b", &b), ("colour", row.colour), ("day", &row.day)];
    let one_row = format!("a,b,colour,day\n{}", cells.iter().map(|cell| cell.1).join(","));
    for rows in [create_typed_rows(&cells), create_file_rows(&one_row)] {
        assert_close(
            get_predictions(&predict(&finished_run, rows).unwrap()),
            &finished_run.results.models["it"].predictions[..1],
            1e-9,
        );
    }
}

#[test]
fn a_level_that_is_in_neither_part_of_the_training_file_counts_as_the_first_and_is_named() {
    let predicted = predict(
        &run_linear(json!({})),
        create_file_rows("a,b,colour,day\n1,2,blue,2023-05-14\n1,2,aqua,2023-05-14"),
    )
    .unwrap();
    assert_eq!(get_predictions(&predicted)[0], get_predictions(&predicted)[1]);
    assert!(
        predicted.notes.iter().any(|note| note.contains("In 1 row, colour") && note.contains("\"aqua\""))
    );
}

#[test]
fn the_training_file_determines_types_and_formats() {
    let line = |index: usize| {
        format!(
            "{index};{};{},5;{}.03.2023\n",
            ["007", "12", "x1"][index % 3],
            index * index % 17,
            index % 28 + 1
        )
    };
    let training = "y;code;size;day\n".to_owned() + &(0..40).map(line).join("");
    let study = json!({"data": {"source": "a.csv"}, "target": {"column": "y"}, "models": [{"name": "it", "model": "linear"}]});
    let inferred_options = ReadOptions {
        decimal: Some(Decimal::Comma),
        date_order: Some(DateOrder::DayFirst),
        ..Default::default()
    };
    let rows = create_file_rows("code;size;day\n12;1,500;04/03/2023\n");
    let predicted =
        predict_with_options(&FinishedRun::new(&training, &ExperimentJson(study)), rows, inferred_options)
            .unwrap();
    assert_eq!(
        predicted.given.columns.iter().map(|column| column.format_cell(0).unwrap()).collect_vec(),
        ["12", "1.5", "2023-03-04"]
    );
    assert!(predicted.given.columns[0].as_text().is_some() && predicted.notes.is_empty(), "{predicted:?}");
}

#[test]
fn computed_columns_are_computed_again_and_no_row_is_filtered_out() {
    let finished_run = run_linear(json!({
        "data": {"source": "a.csv", "filter": "b > -9.5"},
        "derive": [{"transform": "formula", "name": "b", "formula": "b * c"}, {"transform": "log", "from": "a"},
            {"transform": "formula", "name": "y", "formula": "y + 1"}],
    }));
    let Explanation::Inputs(inputs) = finished_run.explain(ExplainQuery::Inputs).unwrap() else { panic!() };
    assert_eq!(inputs.iter().map(|input| &input.name).collect_vec(), ["a", "b", "c", "colour", "day"]);
    let new = generate_rows(60).split_off(TRAINING_ROWS);
    let predicted = predict(&finished_run, create_file_rows(&format_csv(&new))).unwrap();
    let kept = get_predictions(&predicted)
        .iter()
        .zip(&new)
        .filter(|(_, row)| row.b > -9.5)
        .map(|pair| *pair.0)
        .collect_vec();
    assert!(kept.len() < new.len() && get_predictions(&predicted).len() == new.len());
    assert_close(&kept, &finished_run.results.models["it"].predictions, 1e-9);
    let in_the_file = new.iter().positions(|row| row.b > -9.5).map(|index| TRAINING_ROWS + index + 1);
    assert_eq!(finished_run.results.test.row, in_the_file.collect_vec());
}

#[test]
fn what_is_wrong_with_new_rows_is_named() {
    let finished_run = run_linear(json!({"recipe": [{"step": "log", "columns": ["a"]}]}));
    let cases = [
        (
            create_file_rows("a,color,day\n1,red,2023-05-14\n2,red,2023-05-15"),
            "The file is missing the columns \"b\" and \"colour\", which the model needs. If \"color\" is \"colour\", rename it.",
        ),
        (
            create_file_rows("a,b,colour,day\n1,2,red,2023-05-14\n-1,2,red,2023-05-15"),
            "\"a\" has no logarithm: it is -1 in row 2.",
        ),
        (
            create_typed_rows(&[("a", "1"), ("b", ""), ("colour", "")]),
            "The row is missing the column \"day\", which the model needs.",
        ),
        (
            create_typed_rows(&[("a", "one"), ("b", ""), ("colour", ""), ("day", "")]),
            "\"a\" must be a number such as 1234.5, not \"one\".",
        ),
    ];
    for (rows, message) in cases {
        assert_eq!(predict(&finished_run, rows).unwrap_err(), message);
    }
}
