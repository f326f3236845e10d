//! Trees, forests and boosting.

use holdout_spec::{Metric, ModelResults, TreeResults, ValuePredicate};
use holdout_stats::compute_mean;
use itertools::Itertools;
use serde_json::{Value, json};

use super::{Row, assert_close, generate_rows, run_on_rows};

/// 300 training rows and 100 test rows.
fn generate_table() -> Vec<Row> {
    generate_rows(400)
        .into_iter()
        .enumerate()
        .map(|(index, row)| Row { is_test: index >= 300, ..row })
        .collect()
}

fn fit_model(rows: &[Row], target: &str, features: &[&str], model: Value) -> ModelResults {
    run_on_rows(rows, target, features, json!({"models": [model]})).unwrap().models[0].clone()
}

fn get_tree_results(model: &ModelResults) -> &TreeResults {
    model.trees.as_ref().unwrap()
}

/// The leaf count, the mean and mean square of the predictions, and the importance fraction of `a`.
#[test]
fn a_pruned_tree_matches_rpart() {
    let cases = [
        ("y", 0.004, 14, [0.196387804, 4.85129953, 0.425211629]),
        ("y", 0.012, 10, [0.224855529, 4.83154038, 0.423966544]),
        ("y", 0.05, 5, [0.284281885, 4.33880787, 0.397262479]),
        ("two", 0.004, 14, [0.471432841, 0.361062205, 0.411979211]),
        ("two", 0.012, 6, [0.502990145, 0.350202117, 0.378011054]),
        ("two", 0.05, 4, [0.489219987, 0.328593837, 0.343476727]),
        ("three", 0.004, 12, [0.367318244, 0.263977096, 0.396950744]),
        ("three", 0.012, 7, [0.33804087, 0.216939307, 0.363905377]),
    ];
    for (target, cp, leaves, expected) in cases {
        let model = fit_model(
            &generate_table(),
            target,
            &["a", "b", "colour"],
            json!({"model": "tree", "cost_complexity": cp}),
        );
        assert_eq!(get_tree_results(&model).drawing.as_ref().unwrap().leaves, leaves, "{target} {cp}");
        let squares = model.predictions.iter().map(|prediction| prediction * prediction).collect_vec();
        assert_close(
            &[
                compute_mean(&model.predictions),
                compute_mean(&squares),
                get_tree_results(&model).importance["a"],
            ],
            &expected,
            1e-5,
        );
    }
}

/// The features have so few values that both implementations bin them alike. The last number is the gain fraction
/// of `a`.
#[test]
fn boosting_matches_lightgbm() {
    let cases = [
        (false, "y", [2.6748844, 2.1914849, -1.3424205, -1.3424205, 0.40308]),
        (false, "two", [0.8131295, 0.8560397, 0.2365068, 0.2365068, 0.450288]),
        (false, "three", [0.0889705, 0.0493537, 0.5752436, 0.5752436, 0.333132]),
        (true, "y", [2.3701685, 2.2705317, -1.5073809, 0.6696666, 0.407771]),
        (true, "two", [0.8081902, 0.8437739, 0.2308024, 0.5458169, 0.455854]),
        (true, "three", [0.0661675, 0.0870817, 0.5974857, 0.2697107, 0.332247]),
    ];
    for (has_missing, target, expected) in cases {
        let mut table = generate_table();
        for (index, row) in table.iter_mut().enumerate() {
            (row.a, row.b) = ((row.a / 2.0).round_ties_even(), (row.b / 2.0).round_ties_even());
            row.b = if has_missing && index % 7 == 3 { f64::NAN } else { row.b };
        }
        let model = json!({"model": "boost", "trees": 15, "learn_rate": 0.2, "leaves": 3, "min_n": 3});
        let model = fit_model(&table, target, &["a", "b"], model);
        let train = &model.in_sample.as_ref().unwrap().train;
        let actual = train
            .iter()
            .step_by(train.len() / 300)
            .take(4)
            .chain([&get_tree_results(&model).importance["a"]]);
        assert_close(&actual.copied().collect_vec(), &expected, 1e-5);
    }
}

/// Three seeds of ranger give 1.521 to 1.527. 3,000 trees are split into shards, whose sums must be merged
/// correctly.
#[test]
fn a_forests_out_of_bag_error_matches_ranger() {
    let model = fit_model(
        &generate_table(),
        "y",
        &["a", "b", "c"],
        json!({"model": "forest", "trees": 3000, "mtry": 2}),
    );
    let bag = get_tree_results(&model).out_of_bag.as_ref().unwrap();
    assert_close(&[bag.metrics[&Metric::Rmse]], &[1.524], 0.02);
    assert_eq!((bag.rows, bag.curve.last()), (300, Some(&(3000, bag.metrics[&Metric::Rmse]))));
    assert!(bag.curve[0].1 > 1.6 && model.train[&Metric::Rmse] < 1.0, "{bag:?}");
    assert_close(&[get_tree_results(&model).importance.values().sum()], &[1.0], 1e-9);
}

#[test]
fn a_candidate_read_from_a_shared_fit_is_the_model_fitted_alone() {
    let grids = [
        json!({"model": "tree", "tree_depth": {"values": [2, 9]}, "min_n": {"values": [5, 7, 30]},
            "cost_complexity": {"values": [0, 0.02]}}),
        json!({"model": "forest", "trees": {"values": [3, 700]}, "min_n": {"values": [2, 25]}, "mtry": {"values": [2, 99]}}),
        json!({"model": "boost", "trees": {"values": [4, 60]}, "stop_iter": {"values": [1, 12]}, "min_n": 3,
            "learn_rate": 0.4, "mtry": 2, "sample_size": 0.7}),
    ];
    for (grid, (target, metric)) in
        grids.iter().cartesian_product([("y", Metric::Rmse), ("three", Metric::Brier)])
    {
        let run = |model: &Value| {
            let parts =
                json!({"models": [model], "resampling": {"kind": "vfold", "v": 2}, "metrics": [metric]});
            run_on_rows(&generate_table(), target, &["a", "b", "colour", "day"], parts).unwrap().models[0]
                .clone()
        };
        let candidates = run(grid).candidates;
        assert!(!candidates.iter().map(|candidate| candidate.metrics[&metric].mean).all_equal());
        for candidate in candidates {
            let mut alone = Value::Object(candidate.params);
            alone["model"] = grid["model"].clone();
            assert_close(&[run(&alone).resampled[&metric].mean], &[candidate.metrics[&metric].mean], 1e-12);
        }
    }
}

#[test]
fn levels_and_missing_values_are_split_as_they_are() {
    let colours = ["amber", "blue", "cyan", "green", "pink", "red", ""];
    let mut table = generate_table();
    for (index, row) in table.iter_mut().enumerate() {
        (row.colour, row.b) = (colours[index % 7], if index % 3 == 0 { f64::NAN } else { row.b });
        row.y = 10.0 * f64::from([0, 3, 6].contains(&(index % 7))) + f64::from(row.b.is_nan());
    }
    let tree = json!({"model": "tree", "cost_complexity": 0.001});
    for model in [&tree, &json!({"model": "forest", "trees": 20, "bagged": true}), &json!({"model": "boost"})]
    {
        assert!(
            fit_model(&table, "y", &["a", "b", "colour"], model.clone()).test[&Metric::Rmse] < 0.01,
            "{model}"
        );
    }
    let tree = fit_model(&table, "y", &["a", "b", "colour"], tree);
    let root = get_tree_results(&tree).drawing.as_ref().unwrap();
    let [first, second] =
        [&root.children[0], &root.children[0].children[0]].map(|node| node.when.clone().unwrap());
    assert_eq!(
        (first.values, first.or_missing),
        (ValuePredicate::Among(vec!["amber".into(), "green".into()], 2), true)
    );
    assert_eq!((root.leaves, second.feature.as_str()), (4, "b"));
    assert_eq!(second.values, if second.or_missing { ValuePredicate::None } else { ValuePredicate::All });
}

#[test]
fn early_stopping_keeps_the_trees_with_the_lowest_held_loss() {
    let model = json!({"model": "boost", "trees": 500, "learn_rate": 0.5, "min_n": 2, "stop_iter": 6});
    let model = fit_model(&generate_table(), "y", &["a", "b", "c"], model);
    let rounds = get_tree_results(&model).boosting.as_ref().unwrap();
    let lowest = rounds.steps.iter().min_by(|a, b| a.held.unwrap().total_cmp(&b.held.unwrap())).unwrap();
    assert_eq!((rounds.held_rows, rounds.kept, rounds.steps.len()), (30, lowest.number, lowest.number + 7));
    assert_close(&[lowest.test.unwrap()], &[model.test[&Metric::Rmse]], 1e-9);
    assert!(rounds.steps.iter().tuple_windows().all(|(a, b)| b.train < a.train));
}

#[test]
fn hidden_test_rows_have_no_learning_curve() {
    let results = run_on_rows(
        &generate_table(),
        "y",
        &["a"],
        json!({"models": [{"model": "boost"}], "hide_test": true}),
    )
    .unwrap();
    let steps = &get_tree_results(&results.models[0]).boosting.as_ref().unwrap().steps;
    assert!(steps.len() > 30 && steps.iter().all(|step| step.test.is_none()));
}

#[test]
fn a_model_that_cannot_split_says_so() {
    let results =
        run_on_rows(&generate_rows(60), "y", &["a"], json!({"models": [{"model": "boost", "min_n": 26}]}))
            .unwrap();
    assert!(
        results.notes.iter().any(|note| note.starts_with("boost: no split was kept")),
        "{:?}",
        results.notes
    );
}
