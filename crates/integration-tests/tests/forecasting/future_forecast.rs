//! Every model's forecast beyond the last row.

use holdout_codec::hash_value;
use holdout_spec::ForecastPoint;
use itertools::Itertools;
use serde_json::json;

use super::experiments::run_on_values;
use super::generate_seasonal;

/// A random walk whose steps are skewed and far from normal.
fn generate_random_walk(seed: usize, length: usize) -> Vec<f64> {
    let step = |t: usize| -((hash_value(&(seed, t)) % 100_000 + 1) as f64 / 100_001.0).ln() - 1.0;
    let add = |level: &mut f64, step: f64| {
        *level += step;
        Some(*level)
    };
    (0..length).map(step).scan(1000.0, add).collect()
}

#[test]
fn conformal_intervals_cover_as_claimed_and_widen_with_the_horizon() {
    const RUNS: usize = 400;
    const KNOWN: usize = 220;
    let (mut coverage_counts, mut widths) = ([[0; 2]; 4], [0.0; 4]);
    for seed in 0..RUNS {
        let values = generate_random_walk(seed, KNOWN + 4);
        let parts = json!({"target": {"column": "y", "horizon": [1, 4]}, "split": {"test": 119},
            "models": [{"model": "naive"}, {"model": "linear", "transform": "diff", "penalty": 10}]});
        let results = run_on_values(&values[..KNOWN], parts);
        let points = results.models.values().flat_map(|model| model.forecast.iter().zip_eq([1, 4]));
        for (case, (ForecastPoint { prediction: interval, .. }, horizon)) in points.enumerate() {
            let actual = values[KNOWN + horizon - 1];
            coverage_counts[case][0] += usize::from((interval.lower80..=interval.upper80).contains(&actual));
            coverage_counts[case][1] += usize::from((interval.lower95..=interval.upper95).contains(&actual));
            widths[case] += interval.upper80 - interval.lower80;
        }
    }
    for (covered_count, level) in coverage_counts.iter().flat_map(|counts| counts.iter().zip([0.8_f64, 0.95]))
    {
        let (coverage, error) =
            (*covered_count as f64 / RUNS as f64, (level * (1.0 - level) / RUNS as f64).sqrt());
        assert!((coverage - level).abs() < 3.0 * error, "{coverage} for {level}");
    }
    assert!(widths[1] > 1.8 * widths[0] && widths[3] > 1.8 * widths[2], "{widths:?}");
}

#[test]
fn every_model_forecasts_from_a_fit_on_all_the_rows() {
    let values = generate_seasonal(80);
    let models = json!([{"model": "mean"}, {"model": "naive"}, {"model": "ar"}, {"model": "drift"},
        {"model": "knn"}, {"model": "mlp", "epochs": 5}, {"model": "garch"}, {"model": "combination"}]);
    let results = run_on_values(&values, json!({"models": models, "split": {"test": 24}}));
    for (name, model) in &results.models {
        let [ForecastPoint { time, prediction }] = &model.forecast[..] else {
            panic!("{name} has no forecast")
        };
        assert_eq!(String::from(*time), "2006-09-01");
        assert!(prediction.to_ascending().is_sorted() && prediction.lower80 < prediction.upper80, "{name}");
    }
    let value = |name: &str| results.select_forecast_model(name).unwrap().forecast[0].prediction.value;
    assert_eq!(value("naive"), values[79]);
    assert!((value("mean") - values[1..].iter().sum::<f64>() / 79.0).abs() < 1e-9);
    assert_eq!(results.forecast, results.models["knn"].forecast);
}

#[test]
fn another_horizon_brings_its_own_scores_and_keeps_the_whole_forecast() {
    let results =
        run_on_values(&generate_seasonal(60), json!({"target": {"column": "y", "horizon": [1, 3]}}));
    let later = results.select_horizon(3).unwrap();
    assert_eq!((later.target.horizon, &later.comparisons), (3, &results.horizons["3"].comparisons));
    assert_eq!((later.models["naive"].forecast.len(), &later.forecast), (2, &results.forecast));
    assert!(results.select_horizon(2).is_none());
}
