use holdout_spec::{Metric, ModelResults};
use itertools::Itertools;
use serde_json::{Value, json};

use super::{assert_close, generate_rows, run_on_rows};

fn fit_model(target: &str, model: Value) -> ModelResults {
    run_on_rows(&generate_rows(60), target, &["a", "b"], json!({"models": [model]})).unwrap().models[0]
        .clone()
}

fn list_class_metrics(model: &ModelResults) -> Vec<f64> {
    let areas = [Metric::RocAuc, Metric::PrAuc, Metric::Brier, Metric::LogLoss];
    Metric::THRESHOLD_DEPENDENT.iter().chain(&areas).map(|metric| model.train[metric]).collect()
}

#[test]
fn steps_before_least_squares_match_recipes_and_lm_in_r() {
    let cases = [
        (json!({"step": "yeo_johnson", "columns": ["a", "b"]}), [-1.702397834, -3.700009887]),
        (json!({"step": "box_cox", "columns": ["a"]}), [-1.621492466, -3.850098702]),
        (json!({"step": "poly", "columns": ["a"], "degree": 3}), [-1.743724179, -3.358439331]),
        (json!({"step": "spline", "columns": ["b"], "deg_free": 4}), [-1.12036933, -3.302348575]),
        (json!({"step": "corr"}), [-1.950357466, -2.787362573]),
        (json!({"step": "interact", "columns": ["a", "b"]}), [-1.102797578, -2.517304774]),
        (json!({"step": "ratio", "columns": ["b"], "denom": ["a"]}), [-1.228931963, -1.797154325]),
    ];
    for (step, expected) in cases {
        let results =
            run_on_rows(&generate_rows(60), "y", &["a", "b", "c"], json!({"recipe": [step]})).unwrap();
        assert_close(&results.models["linear"].predictions, &expected, 1e-4);
    }
}

#[test]
fn two_classes_match_glm_and_yardstick_in_r() {
    let model = fit_model("two", json!({"model": "logistic"}));
    let coefficient = model.coefficients["a"];
    let actual = [
        [coefficient.estimate, coefficient.std_error.unwrap()],
        [coefficient.statistic.unwrap(), coefficient.p_value.unwrap()],
        coefficient.interval.unwrap(),
    ];
    assert_close(
        actual.as_flattened(),
        &[0.73198041, 0.245125195, 2.98614922, 0.002825147, 0.251543857, 1.212416964],
        1e-6,
    );
    let expected = [
        0.82,
        0.862068966,
        0.761904762,
        0.833333333,
        0.847457627,
        0.628099174,
        0.876847291,
        0.892409005,
        0.147502309,
        0.478542011,
    ];
    assert_close(&list_class_metrics(&model), &expected, 1e-7);
}

#[test]
fn three_classes_match_multinom_and_yardstick_in_r() {
    let model = fit_model("three", json!({"model": "logistic"}));
    let terms = ["mid: intercept", "mid: a", "top: b"].map(|term| model.coefficients[term]);
    assert_close(&terms.map(|term| term.estimate), &[-0.314829245, 0.533367601, 0.405473937], 1e-5);
    assert_close(&terms.map(|term| term.std_error.unwrap()), &[0.617760013, 0.32598525, 0.115325738], 1e-5);
    let expected = [
        0.6,
        0.55967366,
        0.793050193,
        0.539696106,
        0.543631606,
        0.369880277,
        0.803535354,
        0.665775775,
        0.225226266,
        0.728746443,
    ];
    assert_close(&list_class_metrics(&model), &expected, 1e-6);
}

#[test]
fn the_elastic_net_matches_glmnet() {
    let model = json!({"model": "logistic", "penalty": 0.05, "mixture": 0.5});
    let binary_model = fit_model("two", model.clone());
    assert_close(&binary_model.predictions, &[0.309247861, 0.193257623], 1e-6);
    assert_close(&fit_model("three", model).probabilities, &[0.524112734, 0.353875315, 0.122011951], 1e-6);
    assert!(
        binary_model
            .path
            .unwrap()
            .terms
            .iter()
            .all(|(_, path)| path[0].abs() < 1e-8 && path[path.len() - 1] > 0.0)
    );
}

#[test]
fn neighbours_match_scikit_learn() {
    let by_distance = fit_model("y", json!({"model": "knn", "weight_func": "inv"}));
    assert_close(&by_distance.predictions, &[-1.40826371, -3.4212375], 1e-7);
    let probabilities = fit_model("three", json!({"model": "knn", "neighbors": 7})).probabilities;
    assert_close(&probabilities, &[3.0, 4.0, 0.0, 6.0, 1.0, 0.0].map(|votes| votes / 7.0), 1e-12);
}

#[test]
fn leaving_one_out_matches_the_hat_values_of_lm_in_r() {
    let results =
        run_on_rows(&generate_rows(60), "y", &["a", "b"], json!({"resampling": {"kind": "loo"}})).unwrap();
    assert_close(&[results.models["linear"].resampled[&Metric::Rmse].mean], &[1.35947592], 1e-7);
}

#[test]
fn a_fit_that_starts_from_a_sample_ends_where_the_gradient_is_zero() {
    let mut table = generate_rows(40_000);
    table.iter_mut().enumerate().for_each(|(index, row)| row.is_test = index >= 39_990);
    let results = run_on_rows(
        &table,
        "two",
        &["a", "b", "c", "colour"],
        json!({"recipe": [{"step": "poly", "degree": 8}]}),
    )
    .unwrap();
    let fitted = &results.models["logistic"].in_sample.as_ref().unwrap().train;
    let residuals = table
        .iter()
        .zip(&**fitted)
        .map(|(row, probability)| (row, f64::from(row.y > 0.0) - probability))
        .collect_vec();
    let gradient = [|row: &super::Row| row.a, |row: &super::Row| row.b]
        .map(|get_feature| residuals.iter().map(|(row, residual)| get_feature(row) * residual).sum());
    assert_close(&gradient, &[0.0; 2], 0.05);
}

#[test]
fn a_rare_level_gets_its_event_rate_although_the_first_newton_step_overshoots() {
    let mut table = generate_rows(4001);
    for (index, row) in table.iter_mut().enumerate() {
        (row.colour, row.is_test) = (if index % 400 == 0 { "rare" } else { "common" }, index == 4000);
        row.y = f64::from((index % 400 == 0 && index > 400) || index % 400 == 1);
    }
    let results = run_on_rows(&table, "two", &["colour"], json!({})).unwrap();
    assert_close(&results.models["logistic"].predictions, &[0.8], 1e-6);
}

#[test]
fn separated_classes_and_collinear_columns_are_named() {
    let mut table = generate_rows(60);
    table.iter_mut().for_each(|row| row.c = 2.0 * row.a - row.b);
    let notes = |features: &[&str]| run_on_rows(&table, "two", features, json!({})).unwrap().notes.join(" ");
    assert!(notes(&["y"]).contains("perfectly separated by y,"));
    assert!(notes(&["a", "b", "c"]).contains("left out c because of collinearity"));
    assert_eq!(notes(&["a", "b"]), "");
}

#[test]
fn parts_that_are_incompatible_with_the_task_are_rejected() {
    let refusal = |target, parts| {
        run_on_rows(&generate_rows(60), target, &["a", "colour"], parts).unwrap_err().to_string()
    };
    assert!(refusal("y", json!({"models": [{"model": "lstm"}]})).contains("requires a time series"));
    assert!(refusal("y", json!({"metrics": ["roc_auc"]})).contains("requires a target with classes"));
    assert!(refusal("y", json!({"models": [{"model": "naive"}]})).contains("requires a time series"));
    assert!(
        refusal("y", json!({"recipe": [{"step": "log", "columns": ["colour"]}]}))
            .contains("contains categories")
    );
    assert!(
        refusal("two", json!({"target": {"column": "two", "event": "Yes"}}))
            .contains("Did you mean \"yes\"?")
    );
}
