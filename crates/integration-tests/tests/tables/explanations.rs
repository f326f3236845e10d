//! The references are from shap 0.51 and scikit-learn 1.9, on the same rows.

use holdout_protocol::explain::{ExplainQuery, Explanation, FeatureValue, NewRows, Shapley};
use itertools::Itertools;
use serde_json::{Value, json};

use super::{Row, assert_close, create_experiment, format_csv, generate_rows};
use crate::common::{FinishedRun, is_explainable, list_model_kinds};

const NUMBERS: &[&str] = &["a", "b", "c"];
const MIXED: &[&str] = &["a", "b", "c", "colour", "day"];

fn run_model(target: &str, features: &[&str], mut model: Value) -> FinishedRun {
    model["name"] = "it".into();
    FinishedRun::new(
        &format_csv(&generate_rows(60)),
        &create_experiment(target, features, json!({"models": [model]})),
    )
}

/// The first row's base value, then its Shapley values.
fn get_first_row(shapley: &Shapley) -> Vec<f64> {
    [&[shapley.rows[0].base], &shapley.rows[0].values[..]].concat()
}

/// Every explainable model for each kind of target, named `it` beside two others.
pub fn list_model_cases() -> Vec<(&'static str, Value)> {
    let mut cases = Vec::new();
    for target in ["y", "two", "three"] {
        for kind in list_model_kinds(false, target != "y").filter(|&kind| is_explainable(kind)) {
            let others = [json!({"model": "knn"}), json!({"name": "wide", "model": "knn", "neighbors": 20})];
            cases.push((target, json!({"models": [{"name": "it", "model": kind}, others[0], others[1]]})));
        }
    }
    cases
}

#[test]
fn the_values_of_every_model_add_up_to_its_test_predictions() {
    let mut table = generate_rows(56);
    (table[3].a, table[51].b, table[52].colour, table[53].colour) = (f64::NAN, f64::NAN, "amber", "");
    for (target, parts) in list_model_cases() {
        let case = format!("{target}: {parts}");
        FinishedRun::new(&format_csv(&table), &create_experiment(target, MIXED, parts))
            .assert_values_add_up(&case);
    }
}

#[test]
fn linear_and_logistic_values_match_shaps_linear_explainer() {
    let linear = run_model("y", NUMBERS, json!({"model": "linear"})).compute_shapley();
    assert_close(&get_first_row(&linear), &[0.6665854, -1.4243292, -1.2724561, 0.4436984], 1e-6);
    let logistic = run_model("two", NUMBERS, json!({"model": "logistic"})).compute_shapley();
    assert_close(&get_first_row(&logistic), &[0.5483527, -3.6176908, -0.9695603, 3.1349977], 1e-5);
    assert!(linear.is_exact && !linear.is_log_odds && logistic.is_exact && logistic.is_log_odds);
}

#[test]
fn all_the_components_of_the_features_give_the_values_of_the_features() {
    let model = json!({"model": "linear", "recipe": [{"step": "pca", "num_comp": 3}]});
    let shapley = run_model("y", NUMBERS, model).compute_shapley();
    assert_close(&get_first_row(&shapley), &[0.6665854, -1.4243292, -1.2724561, 0.4436984], 1e-6);
    assert!(shapley.is_exact);
}

#[test]
fn the_values_of_neighbours_match_shaps_exact_explainer() {
    let shapley = run_model("y", NUMBERS, json!({"model": "knn", "neighbors": 5})).compute_shapley();
    assert_close(&get_first_row(&shapley), &[0.7304935, -0.6180074, -0.7891832, -0.4534773], 1e-6);
    assert!(shapley.is_exact);
}

#[test]
fn the_values_of_a_tree_match_shaps_tree_explainer() {
    let model = json!({"model": "tree", "tree_depth": 2, "min_n": 2, "cost_complexity": 0});
    assert_close(
        &get_first_row(&run_model("y", NUMBERS, model).compute_shapley()),
        &[0.6665854, 0.0, -1.7752326, -0.9715239],
        1e-6,
    );
}

/// A combination of one model is explained through its predictions, by every coalition.
#[test]
fn the_values_that_are_read_off_trees_are_those_of_all_coalitions() {
    let mut table = generate_rows(54);
    (table[3].a, table[51].b, table[52].colour) = (f64::NAN, f64::NAN, "amber");
    let forest = json!({"model": "forest", "trees": 20, "recipe": [{"step": "poly", "columns": ["c"]}]});
    let cases =
        [("y", json!({"model": "boost", "min_n": 3, "trees": 20})), ("y", forest.clone()), ("three", forest)];
    for (target, mut model) in cases {
        let [direct, probed] = [["it", "whole"], ["part", "it"]].map(|[member, combined]| {
            model["name"] = member.into();
            let models = json!([model, {"name": combined, "model": "combination", "members": [member]}]);
            FinishedRun::new(
                &format_csv(&table),
                &create_experiment(target, &MIXED[..4], json!({"models": models})),
            )
            .compute_shapley()
        });
        for (direct, probed) in direct.rows.iter().zip_eq(&probed.rows) {
            assert_close(&direct.values, &probed.values, 1e-9);
        }
    }
}

#[test]
fn a_median_with_predictions_made_elsewhere_is_explained_and_predicts_no_new_row() {
    let models = json!([{"model": "knn"}, {"model": "linear"}, {"model": "supplied", "column": "c"},
        {"name": "it", "model": "combination", "average": "median"}]);
    let finished_run = FinishedRun::new(
        &format_csv(&generate_rows(60)),
        &create_experiment("y", &NUMBERS[..2], json!({"models": models})),
    );
    finished_run.assert_values_add_up("median");
    let rows = NewRows::Typed(vec![("a".into(), "1".into()), ("b".into(), "2".into())]);
    let diagnostic = finished_run
        .explain(ExplainQuery::Predict { rows, from_all_rows: false, inferred_options: Box::default() })
        .unwrap_err();
    assert!(diagnostic.message.ends_with("so it cannot predict new rows."), "{diagnostic}");
}

#[test]
fn log_odds_are_those_of_the_event_whichever_class_it_is() {
    for model in ["logistic", "boost"] {
        let parts =
            json!({"target": {"column": "two", "event": "no"}, "models": [{"name": "it", "model": model}]});
        FinishedRun::new(&format_csv(&generate_rows(54)), &create_experiment("two", NUMBERS, parts))
            .assert_values_add_up(model);
    }
}

#[test]
fn sampled_values_come_close_to_those_of_all_coalitions() {
    let products = json!({"model": "linear", "recipe": [{"step": "interact", "columns": NUMBERS}]});
    // Orders that are walked both ways are exact for products of two features.
    for (model, tolerance) in [(products, 1e-9), (json!({"model": "knn"}), 0.08)] {
        let finished_run = run_model("y", MIXED, model);
        let [all, sampled] = [100_000, 4500].map(|budget| {
            match finished_run.explain_with(ExplainQuery::Breakdown(50), |task| task.budget = budget).unwrap()
            {
                Explanation::Breakdown(shapley) => shapley,
                other => panic!("{other:?}"),
            }
        });
        assert!(all.is_exact && !sampled.is_exact);
        assert_close(&get_first_row(&sampled), &get_first_row(&all), tolerance);
    }
}

#[test]
fn partial_dependence_matches_scikit_learns() {
    let dependence =
        run_model("y", NUMBERS, json!({"model": "knn", "neighbors": 5})).compute_dependence(Some("a"));
    let (curves, subsample) =
        (&dependence.features[0], |all: &[f64]| all.iter().copied().step_by(6).collect_vec());
    let grid = curves
        .grid
        .iter()
        .map(|datum| if let FeatureValue::Number(number) = datum { *number } else { f64::NAN });
    assert_close(
        &subsample(&grid.collect_vec()),
        &[0.2410903, 0.5522927, 1.4611827, 4.402316, 7.4854093],
        1e-6,
    );
    assert_close(&subsample(&curves.mean), &[-0.5739546, -0.6372541, -0.2055202, 0.7206797, 2.0810778], 1e-6);
    assert_close(
        &subsample(&curves.individual[3]),
        &[0.5637831, 0.5637831, 0.5203603, 2.3199594, 3.8734098],
        1e-6,
    );
}

#[test]
fn the_dependence_on_levels_follows_their_coefficients() {
    let finished_run = run_model("y", MIXED, json!({"model": "linear"}));
    let curves = finished_run.compute_dependence(Some("colour")).features.remove(0);
    assert_eq!(curves.grid, ["blue", "green", "red"].map(|level| FeatureValue::Text(level.into())));
    let slopes = ["colour_green", "colour_red"]
        .map(|term| finished_run.results.models["it"].coefficients[term].estimate);
    assert_close(&[1, 2].map(|level| curves.mean[level] - curves.mean[0]), &slopes, 1e-9);
}

#[test]
fn importance_finds_a_planted_signal_with_every_model() {
    let table = generate_rows(200).into_iter().enumerate().map(|(index, row)| Row {
        y: 0.4 * row.b + 0.1 * (index as f64).sin(),
        is_test: index >= 140,
        ..row
    });
    let file = format_csv(&table.collect_vec());
    for (target, parts) in list_model_cases() {
        let finished_run = FinishedRun::new(&file, &create_experiment(target, MIXED, parts.clone()));
        let importance = finished_run.compute_importance();
        let [signal, next] = [0, 1].map(|rank| &importance.groups[rank]);
        assert!(
            signal.group.name == "b" && signal.importance > 3.0 * next.importance,
            "{parts}: {importance:?}"
        );
        assert_close(
            &[importance.score],
            &[finished_run.results.models["it"].test[&importance.metric]],
            1e-5,
        );
    }
}

#[test]
fn hidden_test_rows_play_no_part() {
    let parts = json!({"hide_test": true, "resampling": {"kind": "vfold", "v": 5}, "models": [{"name": "it", "model": "knn"}]});
    let mut changed = generate_rows(60);
    changed[50..].iter_mut().for_each(|row| (row.a, row.y) = (row.a * 9.0, -row.y));
    let [before, after] = [generate_rows(60), changed]
        .map(|table| FinishedRun::new(&format_csv(&table), &create_experiment("y", NUMBERS, parts.clone())));
    assert_eq!(
        (before.compute_importance(), before.compute_shapley()),
        (after.compute_importance(), after.compute_shapley())
    );
    assert!(
        !before.compute_importance().basis.is_test && before.explain(ExplainQuery::Breakdown(55)).is_err()
    );
}

#[test]
fn a_model_that_reads_no_features_says_so() {
    let diagnostic =
        run_model("y", NUMBERS, json!({"model": "mean"})).explain(ExplainQuery::Shapley).unwrap_err();
    assert_eq!(
        diagnostic.message,
        "it does not use features, so its predictions cannot be explained by them."
    );
}
