//! Confidence intervals of scores on tabular data, and the notes that accompany the scores.

use holdout_report::{format_results, summarise_results};
use holdout_spec::{ExperimentJson, Interval, Metric, Results};
use itertools::{Itertools, izip};
use serde_json::{Value, json};

use super::{TRAINING_ROWS, assert_close, generate_rows, run_on_rows};
use crate::common::{generate_competing_forecasts, generate_noise, run_experiment};

fn run_external_forecasts(count: u32, target: &str, columns: [&str; 2], metrics: Value) -> Results {
    let [y, a, b, _] = generate_competing_forecasts(count);
    let line =
        |(y, a, b): (f64, f64, f64)| format!("{y},{},{a},{b},{},{}\n", y > 0.0, 0.5 + a / 2.0, 0.5 + b / 2.0);
    let file = format!("y,up,a,b,pa,pb\n{}", izip!(y, a, b).map(line).join(""));
    let models = izip!(["a", "b"], columns)
        .map(|(name, column)| json!({"name": name, "model": "supplied", "column": column}));
    let root = json!({"data": {"source": "a.csv"}, "target": {"column": target}, "models": models.collect_vec(),
        "metrics": metrics, "compare": {"times": 4000}});
    run_experiment(&file, &ExperimentJson(root)).unwrap()
}

/// The tolerance is the bootstrap's sampling noise: a twentieth of the interval's width.
#[track_caller]
fn assert_interval(actual: Interval, expected: [f64; 2]) {
    assert_close(&[actual.lower, actual.upper], &expected, (expected[1] - expected[0]) / 20.0);
}

/// `scipy.stats.bootstrap(paired=True, method="percentile")` of scikit-learn's metrics.
#[test]
fn intervals_and_those_of_differences_match_scipy() {
    let numbers =
        run_external_forecasts(400, "y", ["a", "b"], json!(["rmse", "mae", "r2"])).significance.unwrap();
    for (actual, expected) in
        izip!(numbers.intervals["a"].values(), [[0.9133, 1.0213], [0.7462, 0.8533], [0.0172, 0.1494]])
    {
        assert_interval(*actual, expected);
    }
    assert_interval(numbers.differences["a"]["b"][&Metric::Rmse], [-0.1699, -0.0538]);

    let results = run_external_forecasts(
        400,
        "up",
        ["pa", "pb"],
        json!(["roc_auc", "pr_auc", "accuracy", "f1", "log_loss"]),
    );
    let classes = results.significance.as_ref().unwrap();
    let expected = [[0.5787, 0.6856], [0.6251, 0.7513], [0.4925, 0.59], [0.4936, 0.6112], [0.6426, 0.7271]];
    assert_eq!((numbers.intervals["a"].len(), classes.intervals["a"].len()), (3, 5));
    izip!(classes.intervals["a"].values(), expected)
        .for_each(|(actual, expected)| assert_interval(*actual, expected));
    assert_interval(classes.differences["a"]["b"][&Metric::RocAuc], [0.039, 0.1948]);
    assert!(format_results(&results).contains("Differences, with 95% confidence intervals"));
}

#[test]
fn merged_clusters_give_the_interval_of_the_normal_approximation() {
    let results = run_external_forecasts(20_000, "y", ["a", "b"], json!(["mae"]));
    let errors = izip!(&results.test.actual, &results.models["a"].predictions)
        .map(|(y, f)| (y - f).abs())
        .collect_vec();
    let (mae, half_width) = (
        holdout_stats::compute_mean(&errors),
        1.96 * holdout_stats::compute_standard_error(&errors).unwrap(),
    );
    assert_interval(
        results.significance.unwrap().intervals["a"][&Metric::Mae],
        [mae - half_width, mae + half_width],
    );
}

#[test]
fn copies_within_a_held_out_group_are_no_more_evidence() {
    let run_with_copies = |copies: usize| {
        let line =
            |(group, (x, noise)): (usize, (f64, f64))| format!("{},{x},g{group}\n", x + noise).repeat(copies);
        let file = format!(
            "y,x,g\n{}",
            izip!(generate_noise(0.7, 120), generate_noise(1.9, 120)).enumerate().map(line).join("")
        );
        let root = json!({"data": {"source": "a.csv"}, "target": {"column": "y"}, "split": {"kind": "group", "group": "g"}});
        let results = run_experiment(&file, &ExperimentJson(root)).unwrap();
        let interval = results.significance.unwrap().intervals["linear"][&Metric::Rmse];
        [results.comparisons["linear"]["mean"].dm.unwrap().statistic, interval.lower, interval.upper]
    };
    assert_close(&run_with_copies(5), &run_with_copies(1), 1e-9);
}

#[test]
fn three_classes_get_intervals_and_a_median_whose_probabilities_add_up() {
    let models = json!([{"model": "mean"}, {"model": "logistic"}, {"model": "knn"},
        {"model": "combination", "average": "median", "members": ["mean", "logistic", "knn"]}]);
    let parts = json!({"models": models, "metrics": ["roc_auc", "pr_auc", "kappa", "brier"]});
    let results = run_on_rows(&generate_rows(250), "three", &["a", "b"], parts).unwrap();
    assert!(
        results.models["combination"].probabilities.chunks(3).all(|probabilities| (probabilities
            .iter()
            .sum::<f64>()
            - 1.0)
            .abs()
            < 1e-12)
    );
    let intervals = &results.significance.as_ref().unwrap().intervals["logistic"];
    assert_eq!(
        intervals
            .values()
            .filter(|interval| interval.lower < interval.estimate && interval.estimate < interval.upper)
            .count(),
        4
    );
}

#[test]
fn the_verdict_on_two_classes_names_the_event() {
    let results = run_on_rows(&generate_rows(80), "two", &["a", "b"], json!({})).unwrap();
    assert!(summarise_results(&results).detail.contains("Positive class: \"yes\"."));
}

#[test]
fn a_fold_of_one_class_is_left_out_of_the_mean_auc_with_a_note() {
    let mut table = generate_rows(80);
    table.iter_mut().filter(|row| row.colour == "blue").for_each(|row| row.y = 1.0);
    let results = run_on_rows(
        &table,
        "two",
        &["a", "b"],
        json!({"resampling": {"kind": "column", "column": "colour"}}),
    )
    .unwrap();
    let resampled = &results.models["logistic"].resampled;
    assert_eq!((resampled[&Metric::RocAuc].n, resampled[&Metric::Accuracy].n), (2, 3));
    assert!(
        results
            .notes
            .iter()
            .any(|note| note.contains("In 1 resample, all the validation rows belong to one class"))
    );
}

#[test]
fn a_level_that_only_new_rows_have_joins_other() {
    let predicted = |colour| {
        let mut table = generate_rows(51);
        (table[0].colour, table[TRAINING_ROWS].colour) = ("pink", colour);
        let parts = json!({"recipe": [{"step": "other", "threshold": 0.1}], "models": [{"model": "linear"}]});
        run_on_rows(&table, "y", &["a", "colour"], parts).unwrap().models["linear"].predictions.clone()
    };
    assert_eq!(predicted("amber"), predicted("pink"));
    assert_ne!(predicted("amber"), predicted("blue"));
}
