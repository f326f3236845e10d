use holdout_codec::hash_value;
use holdout_protocol::explain::{ExplainQuery, Explanation};
use holdout_spec::{ExperimentJson, ModelKind};
use itertools::Itertools;
use serde_json::{Value, json};

use super::format_monthly_csv;
use crate::common::{FinishedRun, is_explainable, list_model_kinds};

const MONTHS: usize = 120;

fn generate_noise(name: &str) -> Vec<f64> {
    (0..MONTHS).map(|t| (hash_value(&(name, t)) % 2001) as f64 / 1000.0 - 1.0).collect()
}

/// `y` follows `early` two months before, and from the month `change` on `late`.
fn run_models(change: usize, split: Value, models: Value) -> FinishedRun {
    run_with_sections(change, json!({"split": split, "models": models}))
}

fn run_with_sections(change: usize, sections: Value) -> FinishedRun {
    let [early, late, error] = ["early", "late", "error"].map(generate_noise);
    let cause = |t: usize| if t < change { early[t.max(2) - 2] } else { late[t - 2] };
    let y = (0..MONTHS).map(|t| 3.0 + cause(t) + 0.05 * error[t]).collect_vec();
    let mut study = json!({"data": {"source": "a.csv", "time": "date"}, "target": {"column": "y"},
        "features": [{"kind": "lag", "columns": "all", "lags": [1, 2]}]});
    study.as_object_mut().unwrap().extend(sections.as_object().unwrap().clone());
    FinishedRun::new(
        &format_monthly_csv(&[("y", &y), ("early", &early), ("late", &late)]),
        &ExperimentJson(study),
    )
}

fn create_lasso() -> Value {
    json!([{"name": "it", "model": "linear", "penalty": 0.15}])
}

#[test]
fn a_series_lags_are_shuffled_together_and_only_the_right_one_has_an_effect() {
    let finished_run = run_models(MONTHS, json!({"test": 24, "refit": "expanding"}), create_lasso());
    let importance = finished_run.compute_importance();
    let groups = importance
        .groups
        .iter()
        .map(|entry| (&*entry.group.name, entry.group.features.len(), entry.importance > 0.0));
    assert_eq!(groups.collect_vec(), [("early", 2, true), ("y", 2, false), ("late", 2, false)]);
    assert!((importance.score - finished_run.results.models["it"].test[&importance.metric]).abs() < 1e-6);

    let curves = finished_run.compute_dependence(None).features;
    let rises = curves.iter().map(|curve| (&*curve.name, curve.mean.last() > curve.mean.first()));
    assert_eq!(rises.take(2).collect_vec(), [("early_lag2", true), ("early_lag1", false)]);
}

#[test]
fn the_values_of_every_model_add_up_to_the_forecast_of_each_refit() {
    for kind in list_model_kinds(true, false).filter(|&kind| is_explainable(kind)) {
        let mut models = json!([{"name": "it", "model": kind.name()}, {"name": "line", "model": "linear"},
            {"name": "own", "model": "ar"}, {"name": "smooth", "model": "theta"}, {"name": "drift", "model": "drift"}]);
        if kind == ModelKind::Combination {
            models[0]["members"] = json!(["line", "own", "smooth", "drift"]);
        }
        let split = json!({"test": 4, "refit": "rolling", "window": 60, "every": 2});
        run_models(MONTHS, split, models).assert_values_add_up(kind.name());
    }
}

#[test]
fn the_lasso_changes_its_choice_after_the_series_does() {
    let finished_run = run_models(70, json!({"test": 50, "refit": "rolling", "window": 40}), create_lasso());
    let Explanation::Selection(selection) = finished_run.explain(ExplainQuery::Selection).unwrap() else {
        panic!()
    };
    let term = |name: &str| &selection.terms.iter().find(|term| term.name == name).unwrap().coefficients;
    let (early, late) = (term("early_lag2"), term("late_lag2"));
    assert_eq!(
        [early[0], late[0], early[49], late[49]].map(|coefficient| coefficient > 0.0),
        [true, false, false, true]
    );
    assert_eq!((&selection.times, selection.offered), (&finished_run.results.test.time, 6));
    let first_fit = finished_run.results.models["it"].coefficients["early_lag2"];
    assert!((early[0] - first_fit.estimate * first_fit.feature_std_dev.unwrap()).abs() < 1e-9);
}

#[test]
fn what_cannot_be_asked_of_a_series_is_refused() {
    let refusal = |models, request| {
        run_models(MONTHS, json!({"test": 12}), models).explain(request).unwrap_err().message
    };
    assert!(refusal(create_lasso(), ExplainQuery::Selection).starts_with("This model is fitted only once."));
    assert!(refusal(create_lasso(), ExplainQuery::Inputs).contains("can predict new rows"));
    for model in ["naive", "ar", "theta", "garch"] {
        assert!(
            refusal(json!([{"name": "it", "model": model}]), ExplainQuery::Importance)
                .contains("does not use features")
        );
    }
}

#[test]
fn values_add_up_on_the_targets_own_scale_whatever_form_is_learned() {
    let models = [
        json!({"model": "linear"}),
        json!({"model": "boost", "stop_iter": 3}),
        json!({"model": "lstm", "epochs": 3}),
    ];
    for (transform, mut model) in ["diff", "log"].into_iter().cartesian_product(models) {
        model["name"] = "it".into();
        let target = json!({"column": "y", "horizon": 2, "transform": transform});
        let parts = json!({"target": target, "split": {"test": 3}, "models": [model]});
        run_with_sections(MONTHS, parts.clone()).assert_values_add_up(&parts.to_string());
    }
}

/// With first lags alone, the signal lies in an earlier step of the sequence than the origin.
#[test]
fn every_step_of_an_lstm_sequence_is_permuted() {
    let model = json!({"name": "it", "model": "lstm", "steps": 3, "epochs": 150, "learn_rate": 0.03});
    let features = json!([{"kind": "lag", "columns": "all", "lags": [1]}]);
    let finished_run =
        run_with_sections(MONTHS, json!({"features": features, "split": {"test": 24}, "models": [model]}));
    let importance = finished_run.compute_importance();
    assert!(
        importance.groups[0].group.name == "early_lag1" && importance.groups[0].importance > importance.score,
        "{importance:?}"
    );
    assert!((importance.score - finished_run.results.models["it"].test[&importance.metric]).abs() < 1e-5);
}
