//! What every kind of model must satisfy on a time series, including the capabilities that its descriptor declares.

use holdout_spec::{Diagnostic, ExperimentJson, ForecastMode, ModelInputs, ModelKind, Results, Status};
use itertools::Itertools;
use serde_json::{Value, json};

use super::experiments::create_experiment;
use super::{format_monthly_csv, generate_seasonal};
use crate::common::FinishedRun;
use crate::common::{create_model, generate_noise, list_model_kinds, run_experiment};

const MONTH_COUNT: u32 = 60;
const TEST_ROW_COUNT: usize = 6;

/// Returns a file, and an experiment with every model that supports a numeric series. `salt` selects the values of
/// the feature `x`.
fn create_study(salt: f64) -> (String, ExperimentJson) {
    let mut y = generate_seasonal(MONTH_COUNT as usize);
    y[20] = f64::NAN;
    let (x, forecast) = (generate_noise(salt, MONTH_COUNT), generate_seasonal(MONTH_COUNT as usize + 12));
    let file = format_monthly_csv(&[("y", &y), ("x", &x), ("forecast", &forecast[9..])]);
    let experiment = create_experiment(json!({
        "target": {"column": "y", "horizon": 3},
        "features": [{"kind": "lag", "columns": ["y", "x"]}],
        "split": {"test": TEST_ROW_COUNT},
        "models": list_model_kinds(true, false).map(create_model).collect_vec(),
    }));
    (file, experiment)
}

fn run_every_model(salt: f64) -> Results {
    let (file, experiment) = create_study(salt);
    run_experiment(&file, &experiment).unwrap()
}

#[test]
fn a_saved_model_forecasts_the_test_rows_as_the_run_did() {
    let (file, mut experiment) = create_study(0.7);
    experiment.0["split"]["refit"] = "never".into();
    let run = FinishedRun::new(&file, &experiment);
    for (name, model) in &run.results.models {
        let predicted =
            run.predict_with_saved_model(name, &file).unwrap_or_else(|error| panic!("{name}: {error}"));
        let forecasts = predicted.predictions.columns[0].as_numbers().unwrap();
        assert!(forecasts.len() >= TEST_ROW_COUNT && model.predictions.len() == TEST_ROW_COUNT, "{name}");
        for (forecast, expected) in forecasts.iter().zip(&model.predictions) {
            assert!(
                (forecast - expected).abs() <= 1e-9 * expected.abs(),
                "{name}: {forecast} is not {expected}"
            );
        }
    }

    // Saved files have to go on opening, so keys may be added but not renamed.
    let keys = run.results.models.keys().flat_map(|name| run.list_saved_keys(name));
    insta::assert_snapshot!("series_model_keys", keys.sorted().dedup().join("\n"));

    let (header, rows) = file.split_once('\n').unwrap();
    let later_start = format!("{header}\n{}", rows.split_once('\n').unwrap().1);
    let error = run.predict_with_saved_model("ets", &later_start).unwrap_err();
    assert!(error.message.contains("as in its training file"), "{error}");
}

#[test]
fn every_model_predicts_each_test_row_and_the_future_reproducibly() {
    let results = run_every_model(0.7);
    for (name, model) in &results.models {
        assert_eq!(model.status, Status::Done, "{name}: {:?}", results.notes);
        assert_eq!(model.predictions.len(), TEST_ROW_COUNT, "{name}");
        assert!(model.predictions.iter().all(|prediction| prediction.is_finite()), "{name}");
        assert!(!model.forecast.is_empty(), "{name}");
        assert!(model.forecast.iter().all(|point| point.prediction.to_ascending().is_sorted()), "{name}");
    }
    assert_eq!(results, run_every_model(0.7));
}

#[test]
fn a_multi_step_model_forecasts_every_step_and_a_direct_one_only_its_horizon() {
    for (name, model) in &run_every_model(0.7).models {
        match model.model.capabilities().forecast_mode {
            ForecastMode::MultiStep => assert_eq!(model.forecast.len(), 3, "{name}"),
            ForecastMode::Direct => assert_eq!(model.forecast.len(), 1, "{name}"),
            ForecastMode::Flat => {
                assert!(model.forecast.iter().map(|point| point.prediction.value).all_equal(), "{name}");
            }
        }
    }
}

#[test]
fn a_model_depends_on_the_features_only_if_it_declares_so() {
    let [original, changed] = [0.7, 1.9].map(run_every_model);
    for (name, model) in &original.models {
        if !matches!(model.model.capabilities().inputs, ModelInputs::Features(_) | ModelInputs::Members) {
            assert_eq!(model.predictions, changed.models[name].predictions, "{name}");
        }
    }
    assert_ne!(original.models["linear"].predictions, changed.models["linear"].predictions);
}

#[test]
fn a_task_that_a_model_does_not_support_is_rejected_at_that_model() {
    let values = generate_noise(0.7, MONTH_COUNT);
    let file = format_monthly_csv(&[("y", &values), ("forecast", &generate_noise(1.9, MONTH_COUNT))]);
    let run = |kind: ModelKind, mut sections: Value| -> Result<Results, Diagnostic> {
        sections["models"] = json!([create_model(kind)]);
        run_experiment(&file, &create_experiment(sections))
    };
    for &kind in ModelKind::ALL {
        let capabilities = kind.capabilities();
        let target_kind = if capabilities.supports_regression { "number" } else { "sign" };
        let tabular = json!({
            "data": {"source": "a.csv"}, "target": {"column": "y", "as": target_kind}, "split": {"kind": "random"},
        });
        let tasks = [
            (capabilities.supports_tabular, tabular),
            (capabilities.supports_regression, json!({"target": {"column": "y", "as": "number"}})),
            (capabilities.supports_classification, json!({"target": {"column": "y", "as": "sign"}})),
        ];
        for (_, sections) in tasks.into_iter().filter(|(is_supported, _)| !is_supported) {
            let diagnostic = run(kind, sections).unwrap_err();
            assert!(diagnostic.path.to_string().starts_with("models[0]"), "{kind:?}: {diagnostic}");
        }
    }
}
