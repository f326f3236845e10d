//! No value after a forecast origin may change the forecast from it. The models come from their descriptors.

use holdout_spec::{ExperimentJson, ModelInputs, ModelKind, Status};
use holdout_table::Timestamp;
use itertools::{Itertools, izip};
use proptest::prelude::*;
use proptest::test_runner::RngSeed;
use serde_json::{Value, json};

use super::experiments::create_experiment;
use super::{format_monthly_csv, format_regular_csv, generate_seasonal};
use crate::common::{create_model, generate_noise, list_model_kinds, run_experiment};

/// One model of each of `kinds`, then the models in the array `variations`, whose settings reach other code paths.
fn create_models(kinds: impl Iterator<Item = ModelKind>, variations: &Value) -> Vec<Value> {
    kinds.map(create_model).chain(variations.as_array().unwrap().iter().cloned()).collect()
}

/// Every split has 8 test rows: months 52 to 59.
fn list_splits() -> [Value; 3] {
    [
        json!({"test": 8}),
        json!({"test": 8, "refit": "expanding", "every": 3}),
        json!({"test": 8, "refit": "rolling", "window": 36, "every": 4}),
    ]
}

/// Runs `experiment` on 60 months of `y`, and again with `change` applied from the month `first_changed` on.
/// Asserts that the predictions from earlier origins are equal.
#[track_caller]
fn assert_no_leak(experiment: &ExperimentJson, y: &[f64], first_changed: usize, change: fn(f64) -> f64) {
    let promotion = generate_promotion();
    let forecast = generate_noise(1.9, 60).iter().map(|noise| noise.abs()).collect_vec();
    let changed =
        y.iter().enumerate().map(|(month, &value)| if month < first_changed { value } else { change(value) });
    let [before, after] = [y, &changed.collect_vec()].map(|y| {
        let file = format_monthly_csv(&[("y", y), ("promotion", &promotion), ("forecast", &forecast)]);
        run_experiment(&file, experiment).unwrap()
    });
    let row_count = (first_changed + before.target.horizon - 52).min(8);
    for (name, model) in &before.models {
        assert_eq!(model.status, Status::Done, "{name}: {:?}", before.notes);
        assert_eq!(model.predictions[..row_count], after.models[name].predictions[..row_count], "{name}");
    }
    assert_ne!(before.test.actual, after.test.actual);
}

fn generate_promotion() -> Vec<f64> {
    (0..60).map(|month| f64::from(month % 7 == 3)).collect()
}

#[test]
fn no_regression_model_reads_past_its_origin() {
    let variations = json!([
        {"name": "log theta", "model": "theta", "box_cox": 0},
        {"name": "pretrained auto", "model": "auto", "pretrained": true},
        {"name": "given ets", "model": "ets", "form": "given", "season": "multiplicative", "error": "multiplicative"},
        {"name": "given arima", "model": "arima", "form": "given", "seasonal_d": 1},
    ]);
    let mut y =
        izip!(generate_seasonal(60), generate_promotion()).map(|(value, on)| value + 30.0 * on).collect_vec();
    y[20] = f64::NAN;
    let cases = [(52, 1, true), (55, 3, true), (55, 3, false)];
    for (split, (first_changed, horizon, is_dated)) in list_splits().into_iter().cartesian_product(cases) {
        let mut features = vec![
            json!({"kind": "lag", "columns": ["y"]}),
            json!({"kind": "known", "columns": ["promotion"]}),
        ];
        // Without dates the season is inferred, and a refit on the changed values may find none for a seasonal form.
        let variations = if is_dated { &variations } else { &json!([]) };
        features
            .extend(is_dated.then(|| json!({"kind": "holiday", "country": "GB", "holidays": ["Easter"]})));
        let experiment = create_experiment(json!({
            "data": {"source": "a.csv", "time": if is_dated { "date" } else { "(row number)" }},
            "target": {"column": "y", "horizon": horizon}, "features": features, "split": split,
            "models": create_models(list_model_kinds(true, false), variations),
        }));
        assert_no_leak(&experiment, &y, first_changed, |value| 3.0 * value);
    }
}

#[test]
fn the_learned_members_and_their_intervals_read_nothing_past_their_origin() {
    const DAY: i64 = 86_400;
    for (step, row_count) in [(DAY / 24, 900), (DAY, 800), (DAY, 150), (7 * DAY, 200)] {
        let experiment = create_experiment(json!({
            "target": {"column": "y", "horizon": 5, "levels": [50, 0.99]},
            "features": [{"kind": "lag", "columns": ["y"]}, {"kind": "known", "columns": ["price"]}, {"kind": "holiday", "country": "GB"}],
            "split": {"test": 21, "refit": "expanding", "every": 8},
            "models": [{"name": "auto", "model": "auto"}],
        }));
        let start = "2021-01-04".parse::<Timestamp>().unwrap().0;
        // The last origin is at `row_count - 6`, and the paths start from every fifth origin before it.
        let [before, after] = [1.0, -3.0].map(|factor| {
            let file =
                format_regular_csv("date,y,price", "2021-01-04", step, row_count + 5, |time, noise| {
                    let row = (time.0 - start) / step;
                    let price = (row * row % 13) as f64;
                    let value = 100.0 + 10.0 * (row % 7) as f64 - 2.0 * price + noise;
                    if row >= row_count {
                        return format!(",{price}");
                    }
                    format!("{},{price}", if row > row_count - 16 { factor * value } else { value })
                });
            run_experiment(&file, &experiment).unwrap()
        });
        let members = &before.future_forecast.as_ref().unwrap().diagnostics.as_ref().unwrap().members;
        assert!(members.iter().any(|name| name.starts_with("Boosted trees")), "{members:?}");
        let [before, after] =
            [before, after].map(|results| results.models["auto"].backtest.clone().unwrap().paths);
        assert_eq!(before.len(), 5);
        assert_eq!(before[2..], after[2..]);
        assert_ne!(before[1], after[1]);
    }
}

#[test]
fn no_classifier_reads_past_its_origin() {
    let models = list_model_kinds(true, true).map(create_model).collect_vec();
    for (split, (first_changed, horizon)) in list_splits().into_iter().cartesian_product([(52, 1), (55, 3)]) {
        let experiment = create_experiment(json!({
            "target": {"column": "y", "as": "sign", "horizon": horizon},
            "features": [{"kind": "lag", "columns": ["y"], "lags": [1, 2]}], "split": split, "models": models,
        }));
        assert_no_leak(&experiment, &generate_noise(0.7, 60), first_changed, |value| -value);
    }
}

/// Many transformations, features and steps, before every model that is fitted on rows.
fn create_full_experiment(target: Value, split: Value, resampling: Value) -> ExperimentJson {
    let create_recipe_model = |steps: Value| json!({"name": steps.to_string(), "model": "linear", "penalty": 0.1, "mixture": 0, "standardize": false, "recipe": steps});
    let derive = ["pct_change", "diff", "log", "log_diff"]
        .map(|transform| json!({"name": transform, "from": "x", "transform": transform}));
    let rolling =
        |stat| json!({"kind": "rolling", "columns": ["y", "x"], "stat": stat, "windows": [3], "lag": 1});
    let positive = json!(["x_lag*", "y_lag*"]);
    let variations = json!([
        {"name": "varied ar", "model": "ar", "order": {"values": [1, 2]}},
        {"name": "least squares", "model": "linear", "recipe": [{"step": "select", "columns": ["*_lag1"]}]},
        {"name": "net", "model": "linear", "mixture": {"values": [0, 0.5, 1]}, "penalty": {"values": [0.05, 1]}},
        {"name": "varied tree", "model": "tree", "min_n": 4, "cost_complexity": {"values": [0.001, 0.1]}},
        {"name": "varied forest", "model": "forest", "trees": 6, "min_n": {"values": [2, 8]}},
        {"name": "varied boost", "model": "boost", "trees": {"values": [3, 9]}, "min_n": 2, "stop_iter": 3, "sample_size": 0.8, "mtry": 4},
        {"name": "varied mlp", "model": "mlp", "epochs": 4, "dropout": 0.2, "hidden_units": {"values": [[3], [3, 2]]}},
        {"name": "diff", "model": "linear", "penalty": 0.1, "transform": "diff"},
        {"name": "log diff", "model": "knn", "transform": "log_diff"},
        {"name": "varied saint", "model": "saint", "epochs": 2, "embedding_size": 4, "context_rows": 64, "bag": 2},
        {"name": "varied lstm", "model": "lstm", "epochs": 3, "units": 3, "steps": 4, "batch_size": 8, "stop_iter": 1, "bag": 2},
        create_recipe_model(json!([{"step": "impute_median"}, {"step": "normalize"}])),
        create_recipe_model(json!([{"step": "range"}, {"step": "rm", "columns": ["diff*"]}])),
        create_recipe_model(json!([{"step": "log", "columns": positive}, {"step": "sqrt", "columns": ["x_mean3"]}])),
    ]);
    let is_fitted_on_rows = |kind: &ModelKind| {
        !matches!(kind.capabilities().inputs, ModelInputs::TargetHistory | ModelInputs::Column)
    };
    let models = create_models(list_model_kinds(true, false).filter(is_fitted_on_rows), &variations);
    create_experiment(json!({
        "derive": derive, "target": target, "split": split, "resampling": resampling,
        "features": [{"kind": "lag", "lags": [1, 2]}, rolling("mean"), rolling("sum"), rolling("sd"),
            {"kind": "change", "windows": [2]}, {"kind": "calendar", "parts": ["quarter"]}, {"kind": "fourier"},
            {"kind": "indicator", "time": "2001-08-01"}],
        "recipe": [{"step": "impute_mean"}, {"step": "zv"}, {"step": "pca", "num_comp": {"values": [1, 3]}, "keep": true}],
        "models": models,
    }))
}

proptest! {
    #![proptest_config(ProptestConfig { cases: 24, rng_seed: RngSeed::Fixed(1), failure_persistence: None, ..Default::default() })]

    #[test]
    fn no_feature_or_recipe_step_reads_past_the_origin(
        [y, x, later_y, later_x] in prop::array::uniform4(prop::collection::vec(1.0..50.0_f64, 64)),
        gap in 0..60_usize,
        horizon in 2..5_usize,
        aggregate in prop::sample::select(&["last", "sum", "mean", "sd"][..]),
        split in prop::sample::select(vec![json!({"test": 6}), json!({"test": 6, "refit": "expanding"}),
            json!({"test": 6, "refit": "rolling", "window": 25})]),
        resampling in prop::sample::select(vec![json!({"kind": "time_folds", "v": 3}),
            json!({"kind": "rolling", "window": 20, "assess": 2, "last": 4})]),
        row in 0..6_usize,
    ) {
        let document = create_full_experiment(json!({"column": "y", "horizon": horizon, "aggregate": aggregate}), split, resampling);
        let known = 64 - horizon - 6 + row + 1;
        let mut x = x;
        x[gap] = f64::NAN;
        let changed = |old: &[f64], new: &[f64]| [&old[..known], &new[known..]].concat();
        let before = run_experiment(&format_monthly_csv(&[("y", &y), ("x", &x)]), &document).unwrap();
        let after = run_experiment(&format_monthly_csv(&[("y", &changed(&y, &later_y)), ("x", &changed(&x, &later_x))]), &document).unwrap();
        prop_assert_ne!(before.test.actual[row], after.test.actual[row]);
        for (name, model) in &before.models {
            prop_assert_eq!(&model.predictions[..=row], &after.models[name].predictions[..=row], "{}", name);
        }
    }
}
