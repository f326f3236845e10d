//! Target transforms, and the target and feature presets.

use holdout_authoring::{FeatureSet, SeriesInfo, TargetPreset};
use holdout_spec::{ExperimentJson, JsonPath, Metric, Status};
use holdout_table::Frequency;
use itertools::{Itertools, izip};
use serde_json::{Value, json};

use super::experiments::{create_experiment, run_on_values};
use super::volatility::read_oil_csv;
use super::{format_monthly_csv, generate_seasonal, load_csv, run_experiment};
use crate::common::list_model_kinds;

#[test]
fn each_transform_is_applied_and_inverted() {
    type Shape = fn(f64) -> f64;
    // On a feature that counts the months, each shape is linear only under its transform.
    let shapes: [(&str, Shape); 4] = [
        ("diff", |t| t * t),
        ("log", |t| (0.1 * t).exp()),
        ("log_diff", |t| (0.002 * t * t).exp()),
        ("sqrt", |t| (3.0 + t).powi(2)),
    ];
    let months = (0..40).map(f64::from).collect_vec();
    for (transform, shape) in shapes {
        let file =
            format_monthly_csv(&[("y", &months.iter().map(|&t| shape(t)).collect_vec()), ("t", &months)]);
        let document = create_experiment(json!({
            "target": {"column": "y", "horizon": 2, "transform": transform},
            "features": [{"kind": "lag", "columns": ["t"]}],
            "models": [{"model": "linear"}, {"name": "plain", "model": "linear", "transform": "none"}],
        }));
        let results = run_experiment(&file, &document).unwrap();
        let (model, untransformed) = (&results.models["linear"], &results.models["plain"]);
        assert_eq!(results.test.actual[5], shape(39.0));
        assert!(model.test[&Metric::Rmse] < 1e-6 && model.train[&Metric::Rmse] < 1e-6, "{transform}");
        assert!((model.forecast[0].prediction.value - shape(41.0)).abs() < 1e-6, "{transform}");
        assert!(untransformed.test[&Metric::Rmse] > 1.0, "{transform}");
    }
}

#[test]
fn a_target_outside_the_domain_of_its_transform_is_rejected_with_the_date() {
    let mut values = generate_seasonal(30);
    values[14] = 0.0;
    let refusal = |parts| {
        run_experiment(&format_monthly_csv(&[("y", &values)]), &create_experiment(parts))
            .unwrap_err()
            .to_string()
    };
    assert_eq!(
        refusal(json!({"models": [{"model": "linear", "transform": "log"}]})),
        "models[0].transform: \"y\" has no logarithm: it is 0 in Mar 2001."
    );
    assert_eq!(
        refusal(json!({"target": {"column": "y", "as": "sign", "transform": "sqrt"}})),
        "target.transform: A square root cannot be applied to a target with classes."
    );
}

#[test]
fn every_regression_model_with_a_recipe_accepts_a_transform() {
    for kind in list_model_kinds(true, false) {
        let has_field = |key| kind.descriptor().schema.fields.iter().any(|field| field.key == key);
        assert_eq!(has_field("recipe"), has_field("transform"), "{kind:?}");
    }
}

#[test]
fn a_trend_is_warned_of_until_the_target_is_differenced_which_cuts_the_error() {
    let file = format_monthly_csv(&[("y", &generate_seasonal(300))]);
    let models = json!([{"model": "mlp", "activation": "tanh"}, {"model": "knn"}]);
    let mut document = create_experiment(json!({"models": models, "split": {"test": 60}}));
    let before = run_experiment(&file, &document).unwrap();
    holdout_authoring::difference_target(&mut document);
    let after = run_experiment(&file, &document).unwrap();
    assert!(before.notes.join(" ").contains("has a trend, which mlp and knn cannot extrapolate"));
    assert!(!after.notes.join(" ").contains("trend"));
    assert_eq!(before.test.actual, after.test.actual);
    for (old, new) in izip!(before.models.values(), after.models.values()) {
        assert!(new.test[&Metric::Rmse] < 0.6 * old.test[&Metric::Rmse], "{:?}", old.model);
    }
}

#[test]
fn a_large_forest_of_a_difference_is_that_of_the_differenced_column_plus_the_latest_value() {
    let values = generate_seasonal(1500);
    let forest = |column: &str, transform: &str| {
        let parts = json!({"derive": [{"transform": "diff", "from": "y", "name": "change"}],
            "target": {"column": column, "transform": transform},
            "features": [{"kind": "lag", "columns": ["change"], "lags": [1, 2, 3]}],
            "models": [{"model": "forest", "trees": 1000}]});
        run_on_values(&values, parts).models.swap_remove("forest").unwrap()
    };
    let (level_model, change_model) = (forest("y", "diff"), forest("change", "none"));
    for (level, change, latest) in izip!(&level_model.predictions, &change_model.predictions, &values[1493..])
    {
        assert!((level - change - latest).abs() < 1e-4);
    }
    let [one, other] = [level_model, change_model]
        .map(|model| model.trees.unwrap().out_of_bag.unwrap().metrics[&Metric::Rmse]);
    assert!((one - other).abs() < 1e-4);
}

#[test]
fn calendar_fourier_and_momentum_features_recover_what_was_planted() {
    let slopes = |values: Vec<f64>, feature: Value| {
        let results = run_on_values(&values, json!({"features": [feature], "models": [{"model": "linear"}]}));
        let terms = results.models["linear"]
            .coefficients
            .iter()
            .filter(|(_, coefficient)| coefficient.estimate.abs() > 1e-6);
        terms.map(|(name, coefficient)| format!("{name} {:.3}", coefficient.estimate)).join(", ")
    };
    let over = |shape: fn(f64) -> f64| (0..60).map(|t| shape(f64::from(t))).collect_vec();
    let in_march = over(|t| if t % 12.0 == 2.0 { 9.0 } else { 2.0 });
    assert_eq!(slopes(in_march, json!({"kind": "calendar"})), "intercept 2.000, month_Mar 7.000");
    let yearly = over(|t| 3.0 * (std::f64::consts::TAU * t / 6.0).cos());
    assert_eq!(slopes(yearly, json!({"kind": "fourier", "order": 6})), "cos2_year 3.000");
    let odd = over(|t| (std::f64::consts::TAU * t / 7.5).sin());
    assert_eq!(slopes(odd, json!({"kind": "fourier", "period": 7.5})), "sin1_7.5 1.000");
    // 1.25 × y(t) is 1.25 / (1 − 0.64) times y(t) − y(t − 2).
    assert_eq!(
        slopes(over(|t| 1.25_f64.powf(t - 40.0)), json!({"kind": "change", "windows": [2]})),
        "y_change2 3.472"
    );
}

#[test]
fn each_target_preset_runs_after_any_other_with_every_feature_set() {
    let file = read_oil_csv().lines().take(700).join("\n");
    let (reading, _) = load_csv(&file);
    let series_info = SeriesInfo { table: &reading.table, frequency: Frequency::BusinessDaily, periods: 699 };
    for (first, second) in TargetPreset::ALL.into_iter().cartesian_product(TargetPreset::ALL) {
        let mut document: ExperimentJson = holdout_authoring::create_default_experiment("oil.csv", &reading);
        document.0["models"][2]["recipe"] = json!([{"step": "select", "columns": ["Price_lag1"]}]);
        [first, second].into_iter().for_each(|preset| preset.apply(&mut document, series_info));
        for set in FeatureSet::ALL {
            let features = set.add_to_features(&document, series_info);
            features
                .into_iter()
                .for_each(|value| document.set(&JsonPath::from_dotted("features"), Some(value)));
            assert_eq!(set.add_to_features(&document, series_info), None, "{set:?} is added once");
        }
        let results = run_experiment(&file, &document).unwrap();
        assert_eq!(
            (
                document.get_items(&JsonPath::from_dotted("derive")).len(),
                document.get_items(&JsonPath::from_dotted("features")).len()
            ),
            (1, 5)
        );
        assert!(results.models.values().all(|model| model.status == Status::Done), "{:?}", results.notes);
        assert_eq!(results.models.contains_key("GARCH"), second == TargetPreset::Volatility);
        assert_eq!(results.target.classes.is_some(), second == TargetPreset::Direction);
    }
}

#[test]
fn volatility_is_annualised_for_the_frequency() {
    let (reading, _) = load_csv(&format_monthly_csv(&[("y", &generate_seasonal(120))]));
    for (frequency, periods_in_year, horizon) in
        [(Frequency::Monthly, 12.0, 6), (Frequency::BusinessDaily, 252.0, 21)]
    {
        let mut document = create_experiment(json!({}));
        TargetPreset::Volatility
            .apply(&mut document, SeriesInfo { table: &reading.table, frequency, periods: 500 });
        let target = document.validate().unwrap().dataset.target;
        assert_eq!((target.multiply, target.horizons), (100.0 * f64::sqrt(periods_in_year), vec![horizon]));
    }
}
