//! Requested quantiles, the pinball loss, and the means of forecasts that are transformed back.

use holdout_spec::{ExperimentJson, Results};
use itertools::Itertools;
use serde_json::{Value, json};

use super::{format_monthly_csv, generate_seasonal};
use crate::common::run_experiment;

fn run_models(values: &[f64], mut target: Value, test_count: usize, models: Value) -> Results {
    target["column"] = "y".into();
    let document = json!({"data": {"source": "a.csv", "time": "date"}, "target": target,
        "split": {"test": test_count}, "models": models});
    run_experiment(&format_monthly_csv(&[("y", values)]), &ExperimentJson(document)).unwrap()
}

#[test]
fn requested_quantiles_follow_the_student_distribution() {
    let target = json!({"levels": [50, 99, 0.1, 0.5]});
    let results = run_models(&generate_seasonal(31), target, 4, json!([{"model": "drift"}]));
    let total = results.future_forecast.unwrap().total.unwrap();
    for prediction in [&results.forecast[0].prediction, &total] {
        // The table of Student's t with 30 degrees of freedom in the NIST handbook, and 0.683 for 0.75.
        let deviation = (prediction.upper95 - prediction.value) / 2.042;
        let expected = [
            ("lower50", -0.683),
            ("upper50", 0.683),
            ("lower99", -2.75),
            ("upper99", 2.75),
            ("q0.1", -1.31),
            ("q0.5", 0.0),
        ];
        for ((name, quantile), (expected_name, score)) in prediction.quantiles.iter().zip_eq(expected) {
            assert!(
                name == expected_name && ((quantile - prediction.value) / deviation - score).abs() < 2e-3,
                "{name}"
            );
        }
    }
}

#[test]
fn conformal_quantiles_are_order_statistics_of_the_test_errors() {
    // The last 19 changes are 1 to 19 in size, so the 50% interval reaches the 10th smallest of them.
    let changes = (1..20).map(|size| f64::from(if size % 2 == 0 { size } else { -size }));
    let values = std::iter::repeat_n(0.0, 20).chain(changes).scan(100.0, |level, change| {
        *level += change;
        Some(*level)
    });
    let results =
        run_models(&values.collect_vec(), json!({"levels": [50, 0.95]}), 19, json!([{"model": "naive"}]));
    let prediction = &results.forecast[0].prediction;
    let offsets = prediction.quantiles.values().map(|quantile| quantile - prediction.value).collect_vec();
    assert_eq!((offsets, prediction.mean), (vec![-10.0, 10.0, 18.0], None));
}

#[test]
fn the_pinball_loss_follows_its_definition_overall_and_by_step() {
    let values = generate_seasonal(40);
    let models = json!([{"model": "drift"}, {"model": "naive"}]);
    let results = run_models(&values, json!({"horizon": 3, "levels": [0.3]}), 1, models);
    let backtest = results.models[0].backtest.as_ref().unwrap();
    let losses = backtest.paths[0].iter().zip_eq(&values[37..]).map(|(point, actual)| {
        let quantiles =
            point.prediction.to_ascending().into_iter().chain([point.prediction.quantiles["q0.3"]]);
        // As scikit-learn's mean_pinball_loss defines it.
        let losses = quantiles.zip([0.025, 0.1, 0.5, 0.9, 0.975, 0.3]).map(|(quantile, alpha)| {
            alpha * (actual - quantile).max(0.0) + (1.0 - alpha) * (quantile - actual).max(0.0)
        });
        losses.sum::<f64>() / 6.0
    });
    let losses = losses.collect_vec();
    for (step, loss) in backtest.steps.iter().zip_eq(&losses) {
        assert!((step.unwrap().pinball.unwrap() - loss).abs() < 1e-9);
    }
    assert!((backtest.overall.pinball.unwrap() - losses.iter().sum::<f64>() / 3.0).abs() < 1e-9);
    assert_eq!(results.models[1].backtest.as_ref().unwrap().overall.pinball, None);
}

/// Independent values that are 100 times e or 1/e with equal probability, so their mean is 100 cosh(1).
fn generate_skewed_values() -> Vec<f64> {
    (0..600)
        .map(|t| 100.0 * if holdout_codec::hash_value(&t) % 2 == 0 { 1.0_f64 } else { -1.0 }.exp())
        .collect()
}

#[test]
fn a_model_of_the_logarithm_reports_the_mean_beside_its_forecast() {
    let models = json!([{"model": "linear", "transform": "log", "penalty": 100}]);
    let results = run_models(&generate_skewed_values(), json!({}), 200, models);
    let prediction = &results.forecast[0].prediction;
    assert!(
        (prediction.mean.unwrap() / prediction.value / 1.0_f64.cosh() - 1.0).abs() < 0.03,
        "{prediction:?}"
    );
}

#[test]
fn totals_and_aggregates_of_a_box_cox_model_add_up_means() {
    let (values, models) = (generate_skewed_values(), json!([{"model": "theta", "box_cox": 0}]));
    let results = run_models(&values, json!({"horizon": 3}), 2, models.clone());
    let means = results.forecast.iter().map(|point| point.prediction.mean.unwrap()).collect_vec();
    let total = results.future_forecast.unwrap().total.unwrap().value;
    assert!(
        (total - means.iter().sum::<f64>()).abs() < 1e-9
            && means[0] > 1.4 * results.forecast[0].prediction.value
    );

    let averaged = run_models(&values, json!({"horizon": 3, "aggregate": "mean"}), 2, models);
    assert!((averaged.forecast[0].prediction.value - total / 3.0).abs() < 1e-9);
}
