use holdout_spec::{ExperimentJson, Metric, ModelResults, Results, Status};
use itertools::Itertools;
use serde_json::{Value, json};

use super::{format_monthly_csv, run_experiment};

fn generate_noise(stream: u8, length: usize) -> Vec<f64> {
    (0..length).map(|t| (holdout_codec::hash_value(&(stream, t)) % 2000) as f64 / 1000.0 - 1.0).collect()
}

/// Forecasts `y` from the latest `x`, with a model called `it`.
fn run_model(x: &[f64], y: &[f64], mut model: Value, sections: Value) -> Results {
    model["name"] = "it".into();
    let mut root = json!({"data": {"source": "a.csv", "time": "date"}, "target": {"column": "y"},
        "features": [{"kind": "lag", "columns": ["x"]}], "split": {"test": 10}, "models": [model]});
    root.as_object_mut().unwrap().extend(sections.as_object().unwrap().clone());
    run_experiment(&format_monthly_csv(&[("x", x), ("y", y)]), &ExperimentJson(root)).unwrap()
}

fn fit_model(model: Value, sections: Value) -> ModelResults {
    run_model(&generate_noise(0, 60), &generate_noise(1, 60), model, sections).models["it"].clone()
}

/// `scripts/network_references.py` made the numbers, with each kind of layer, loss and optimizer.
#[test]
fn a_few_steps_match_pytorch() {
    let reference: Value = serde_json::from_str(include_str!("pytorch.json")).unwrap();
    for study in reference["studies"].as_array().unwrap() {
        let results =
            run_experiment(reference["file"].as_str().unwrap(), &ExperimentJson(study["experiment"].clone()))
                .unwrap();
        for (name, expected) in study["expected"].as_object().unwrap() {
            let model = &results.models[name];
            for (key, actual) in [("loss_curve", &model.loss_curve), ("predictions", &model.predictions)] {
                let mut pairs = expected[key].as_array().unwrap().iter().zip_eq(actual);
                let is_close =
                    pairs.all(|(expected, actual)| (expected.as_f64().unwrap() - actual).abs() < 2e-5);
                assert!(is_close, "{name}: {actual:?} is not {}", expected[key]);
            }
        }
    }
}

#[test]
fn an_lstm_remembers_as_far_back_as_its_steps_reach() {
    let x = generate_noise(0, 300);
    let y = [&[0.0; 3], &x[..297]].concat();
    let [far, near] = [3, 2].map(|steps| {
        let model = json!({"model": "lstm", "units": 8, "steps": steps, "epochs": 30, "batch_size": 16});
        run_model(&x, &y, model, json!({"split": {"test": 60}, "metrics": ["r2"]})).models["it"].test
            [&Metric::R2]
    });
    assert!(far > 0.95 && near < 0.2, "{far} and {near}");
}

#[test]
fn a_sequence_runs_through_periods_that_are_no_origins() {
    let forecast = |changed: usize| {
        let mut x = generate_noise(0, 60);
        x[changed] += 1.0;
        let (model, parts) = (
            json!({"model": "lstm", "steps": 2, "epochs": 2}),
            json!({"target": {"column": "y", "horizon": 3}}),
        );
        run_model(&x, &generate_noise(1, 60), model, parts).forecast[0].prediction.value
    };
    // The last origin with a known target is 56, and the forecast beyond the data starts from 59.
    assert_ne!(forecast(57), forecast(58));
}

#[test]
fn the_validation_set_is_the_latest_rows_and_is_purged() {
    let curves = |changed: usize, purge: bool| {
        let mut y = generate_noise(1, 60);
        y[changed + 3] += 1.0;
        let model = json!({"model": "mlp", "epochs": 2, "validation": 0.2, "standardize_target": false});
        let parts = json!({"target": {"column": "y", "horizon": 3}, "split": {"test": if purge { 10 } else { 12 }, "purge": purge}});
        run_model(&generate_noise(0, 60), &y, model, parts).models["it"].training_history.clone().unwrap()
    };
    // Origins 0 to 44 train. The last 9 validate, and the targets of 34 and 35 reach into those.
    let changes = |origin, purge| {
        let (before, after) = (curves(50, purge), curves(origin, purge));
        (before.train != after.train, before.validation != after.validation)
    };
    assert_eq!(
        [33, 34, 35, 36].map(|origin| changes(origin, true)),
        [(true, true), (false, false), (false, false), (false, true)]
    );
    assert_eq!(changes(35, false), (true, true));
}

#[test]
fn a_bag_predicts_the_mean_of_its_members() {
    let bag = fit_model(
        json!({"model": "mlp", "hidden_units": [4, 3], "epochs": 5, "bag": 2}),
        json!({"split": {"test": 10, "refit": "expanding"}}),
    );
    for (prediction, [low, high]) in bag.predictions.iter().zip_eq(&bag.ensemble_range) {
        assert!(low < high && (prediction - (low + high) / 2.0).abs() < 1e-12);
    }
}

#[test]
fn every_setting_can_be_tuned_and_a_candidate_scores_as_it_does_alone() {
    let parts = json!({"resampling": {"kind": "time_folds", "v": 2}});
    let both = |a: Value, b: Value| json!({"values": [a, b]});
    let shared = json!({"epochs": both(json!(2), json!(5)), "batch_size": both(json!(8), json!(50)),
        "optimizer": both(json!("adam"), json!("sgd")), "momentum": {"range": [0, 0.9]}, "loss": both(json!("mse"), json!("mae")),
        "validation": {"range": [0.1, 0.3]}, "stop_iter": {"range": [1, 3]}, "bag": {"range": [1, 2]}, "dropout": {"range": [0, 0.3]},
        "standardize": both(json!(true), json!(false)), "standardize_target": both(json!(true), json!(false))});
    for mut model in [
        json!({"model": "mlp", "hidden_units": [3, {"range": [1, 4]}], "activation": ["elu", both(json!("tanh"), json!("linear"))]}),
        json!({"model": "lstm", "units": both(json!([2]), json!([3, 2])), "steps": {"range": [1, 3]}}),
    ] {
        model.as_object_mut().unwrap().extend(shared.as_object().unwrap().clone());
        for candidate in fit_model(model.clone(), parts.clone()).candidates {
            let mut alone = Value::Object(candidate.params);
            alone["model"] = model["model"].clone();
            assert!(!candidate.metrics.is_empty());
            assert_eq!(fit_model(alone, parts.clone()).resampled, candidate.metrics);
        }
    }
}

#[test]
fn unstandardized_inputs_saturate_the_units() {
    let x = generate_noise(0, 60).iter().map(|noise| 1000.0 + noise).collect_vec();
    let [scaled, raw] = [true, false].map(|standardize| {
        let model = json!({"model": "mlp", "activation": "tanh", "epochs": 2, "standardize": standardize});
        run_model(&x, &generate_noise(1, 60), model, json!({})).models["it"]
            .training_history
            .as_ref()
            .unwrap()
            .layers[0]
            .saturated
    });
    assert!(scaled < 0.1 && raw > 0.8, "{scaled} and {raw}");
}

#[test]
fn a_fit_that_cannot_be_made_says_why() {
    for (model, reason) in [
        (json!({"model": "mlp", "optimizer": "sgd", "learn_rate": 30}), "diverged at a learning rate of 30"),
        (json!({"model": "lstm", "steps": 55}), "49 training rows are too few for sequences of 55 steps"),
        (json!({"model": "lstm", "steps": 49, "stop_iter": 3}), "its validation proportion leaves none"),
        (json!({"model": "lstm", "steps": 2, "units": [4096, 4096]}), "too many units"),
    ] {
        let results = run_model(&generate_noise(0, 60), &generate_noise(1, 60), model, json!({}));
        assert_eq!(results.models["it"].status, Status::Failed);
        assert!(results.notes.iter().any(|note| note.contains(reason)), "{:?}", results.notes);
    }
}
