//! Significance tests of the differences between models.

use holdout_report::{Content, Theme, VIEWS, ViewContext, format_results, summarise_results};
use holdout_spec::{DirectionKind, ExperimentJson, Metric, Results};
use itertools::{Itertools, izip};
use serde_json::{Value, json};

use super::external_forecasts::compare_forecasts;
use super::{format_monthly_csv, generate_seasonal, run_experiment};
use crate::common::generate_noise;

fn run_on_columns(columns: &[(&str, &[f64])], sections: Value) -> Results {
    let mut root = json!({"data": {"source": "a.csv", "time": "date"}, "target": {"column": "y"}, "split": {"test": 40}});
    root.as_object_mut().unwrap().extend(sections.as_object().unwrap().clone());
    run_experiment(&format_monthly_csv(columns), &ExperimentJson(root)).unwrap()
}

#[test]
fn the_same_forecasts_have_nothing_to_test_anywhere() {
    let models = json!([{"model": "ar"}, {"model": "linear"}, {"model": "naive"}]);
    let results = run_on_columns(&[("y", &generate_noise(0.7, 120))], json!({"models": models}));
    let evidence = results.significance.as_ref().unwrap();
    assert_eq!(evidence.pairs["linear"]["ar"].dm, None);
    let set = evidence.best_set.as_ref().unwrap();
    assert_eq!([set.p_values["ar"], set.p_values["linear"]], [1.0, 1.0]);
    let text = format_results(&results);
    assert!(text.contains("nothing to test") && !text.contains("NaN"), "{text}");
}

#[test]
fn a_negative_variance_is_said_to_have_bartlett_weights() {
    let rows = || (1..=30).map(f64::from);
    let swings = rows().map(|i| 1.0 + 0.9 * (-1.0_f64).powf(i) + 0.1 * i.sin()).collect_vec();
    let file = format_monthly_csv(&[("actual", &[0.0; 30]), ("swings", &swings), ("naive", &[1.0; 30])]);
    let results = compare_forecasts(&file, &[("target.horizon", json!(2))]);
    // As R's forecast::dm.test has it.
    assert!((results.comparisons["swings"]["naive"].dm.unwrap().statistic - 11.9483020868646).abs() < 1e-8);
    assert!(
        results
            .notes
            .iter()
            .any(|note| note.starts_with("swings against naive") && note.contains("Bartlett"))
    );
}

#[test]
fn adjusted_p_values_stand_beside_the_raw_ones_and_decide_the_verdict() {
    let [actual, a, b, _] = crate::common::generate_competing_forecasts(120);
    let nearly = |salt| {
        izip!(&b, generate_noise(salt, 120)).map(|(forecast, noise)| forecast + 0.1 * noise).collect_vec()
    };
    let file = format_monthly_csv(&[
        ("actual", &actual),
        ("a", &a),
        ("naive", &b),
        ("c", &nearly(2.9)),
        ("d", &nearly(5.9)),
    ]);
    let results = compare_forecasts(&file, &[]);
    let test = results.comparisons["a"]["naive"].dm.unwrap();
    assert!(test.p_value < 0.05 && test.p_adjusted == 3.0 * test.p_value);
    assert!(
        format_results(&results).contains("0.017            0.052  Not significant"),
        "{}",
        format_results(&results)
    );
    let summary = summarise_results(&results);
    assert!(summary.headline.ends_with(", but does not significantly beat naive"), "{}", summary.headline);
    assert!(summary.detail.contains("naive (Holm-adjusted p = 0.052) is not significant"));
    let cards = (VIEWS[0].build_cards)(&ViewContext::new(&results, Theme::LIGHT));
    assert!(cards[..2].iter().all(|card| card.as_figure().is_some()));
    assert_eq!(cards[2].title, "Scores on the test set, with two-sided Diebold-Mariano p-values");
    assert!(cards[2].to_table().rows[0].iter().any(|cell| cell.text == "0.017 (0.052)"));
    assert!(
        summarise_results(&compare_forecasts(&file, &[("compare.level", json!(0.1))]))
            .detail
            .contains("It beats naive")
    );
}

#[test]
fn the_resamples_choose_and_the_verdict_also_names_the_best_on_test() {
    let y = generate_noise(0.7, 160)
        .iter()
        .enumerate()
        .map(|(index, noise)| noise + if index < 120 { 0.0 } else { 9.0 })
        .collect_vec();
    let parts =
        json!({"models": [{"model": "mean"}, {"model": "naive"}], "resampling": {"kind": "time_folds"}});
    let verdict = summarise_results(&run_on_columns(&[("y", &y)], parts));
    assert!(verdict.headline.starts_with("naive has the lowest RMSE"));
    assert!(verdict.detail.contains("mean has the best validation score, and ranks 2nd on the test set."));
}

#[test]
fn direction_is_drawn_beside_the_constant_mean_and_the_random_walk_has_none() {
    let noise = (0..2400).map(|t| (holdout_codec::hash_value(&t) % 10_000) as f64).collect_vec();
    let results = run_on_columns(
        &[("y", &noise)],
        json!({"split": {"test": 2000}, "models": [{"model": "naive"}, {"model": "ar"}]}),
    );
    assert!((results.test.direction_of_mean.unwrap() - 0.75).abs() < 0.025);
    assert!(!results.models["naive"].test.contains_key(&Metric::DirectionalAccuracy));
    assert_eq!(
        results.significance.as_ref().unwrap().pesaran_timmermann[&DirectionKind::Change]
            .keys()
            .collect_vec(),
        ["ar"]
    );
    let cards = (VIEWS[0].build_cards)(&ViewContext::new(&results, Theme::LIGHT));
    let card = cards.iter().find(|card| card.title == "Directional accuracy").unwrap();
    let Content::Figure(figure) = &card.content else { panic!("it is no chart") };
    assert!(figure.json.contains("Coin toss, 50%") && figure.json.contains("Mean forecast, 7"));
    assert!(!figure.json.contains("naive"));
}

#[test]
fn nested_models_are_found_and_clark_west_sees_a_real_regressor() {
    let x = generate_noise(1.9, 160);
    let y = izip!([0.0].iter().chain(&x), generate_noise(0.7, 160)).map(|(x, noise)| x + noise).collect_vec();
    let only = |columns: Value| json!([{"step": "select", "columns": columns}]);
    let models = json!([{"model": "mean"}, {"model": "ar"}, {"model": "linear"}, {"model": "knn"},
        {"name": "x", "model": "linear", "recipe": only(json!(["x_lag1"]))}]);
    let parts = json!({"features": [{"kind": "lag"}], "models": models, "compare": {"baselines": ["mean"], "nested": ["knn"]}});
    let results = run_on_columns(&[("y", &y), ("x", &x)], parts);
    let nests = results.models.values().map(|model| model.nests.join(" ")).collect_vec();
    assert_eq!(nests, ["", "mean", "mean ar x", "mean", "mean"]);
    let tests = &results.significance.as_ref().unwrap().clark_west["linear"];
    assert!(tests["ar"].p_adjusted < 0.01 && tests["x"].p_adjusted > 0.05, "{tests:?}");
    assert!(format_results(&results).contains("Clark-West tests of nested models"));
}

#[test]
fn a_median_combination_competes_like_any_model() {
    let models = json!([{"model": "mean"}, {"model": "drift"}, {"model": "ar"},
        {"model": "combination", "average": "median", "members": ["mean", "drift", "ar"]}]);
    let results = run_on_columns(
        &[("y", &generate_seasonal(120))],
        json!({"models": models, "resampling": {"kind": "time_folds"}}),
    );
    let [mean, drift, ar, median] =
        ["mean", "drift", "ar", "combination"].map(|name| &results.models[name].predictions);
    assert_eq!(*median, izip!(mean, drift, ar).map(|(a, b, c)| a.clamp(b.min(*c), b.max(*c))).collect_vec());
    assert!(results.significance.unwrap().pairs["combination"]["mean"].dm.is_some());
}

#[test]
fn a_single_model_waits_for_no_evidence_unless_it_asks() {
    let evidence = |compare: Value| {
        run_on_columns(
            &[("y", &generate_noise(0.7, 120))],
            json!({"models": [{"model": "ar"}], "compare": compare}),
        )
        .significance
    };
    assert_eq!(evidence(json!({})), None);
    assert!(evidence(json!({"times": 100})).unwrap().pesaran_timmermann.contains_key(&DirectionKind::Change));
}
