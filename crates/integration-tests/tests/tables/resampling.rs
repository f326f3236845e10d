use holdout_spec::{ExperimentJson, Metric, Partition, Results};
use itertools::Itertools;
use serde_json::{Value, json};

use super::{assert_close, common, generate_rows, run_on_rows};

fn run_with_split(target: &str, split: Value, resampling: Value) -> Results {
    run_on_rows(&generate_rows(200), target, &["a", "b"], json!({"split": split, "resampling": resampling}))
        .unwrap()
}

#[test]
fn no_resample_touches_a_test_row_and_folds_cover_the_training_rows() {
    let kinds = [
        (json!({"kind": "vfold", "v": 4, "repeats": 2, "strata": "two"}), 8, Some(300)),
        (json!({"kind": "validation", "size": 30}), 1, Some(30)),
        (json!({"kind": "group_vfold", "group": "day", "v": 3}), 3, Some(150)),
        (json!({"kind": "column", "column": "colour"}), 3, Some(150)),
        (json!({"kind": "nested"}), 5, Some(150)),
        (json!({"kind": "bootstrap", "times": 6, "strata": "y"}), 6, None),
    ];
    for (resampling, resamples, assessed_count) in kinds {
        let results = run_with_split("two", json!({"kind": "random"}), resampling);
        let seen = results.in_sample.unwrap();
        assert_eq!((results.rows.test, results.rows.resamples), (50, resamples));
        assert!(
            seen.resampled
                .row
                .iter()
                .all(|row| seen.train.row.contains(row) && !results.test.row.contains(row))
        );
        // A bootstrap sample misses about 1/e of the rows.
        assert!(
            assessed_count.map_or(290..370, |count| count..count + 1).contains(&seen.resampled.row.len())
        );
    }
}

#[test]
fn strata_keep_the_mix_of_classes_and_of_quartiles() {
    let table = generate_rows(200);
    let by_class = run_with_split("two", json!({"kind": "random", "strata": "two"}), Value::Null);
    let events = table.iter().filter(|row| row.y > 0.0).count() as f64;
    assert_close(&[by_class.test.actual.iter().sum()], &[events / 4.0], 1.0);
    let by_quartile = run_with_split("y", json!({"kind": "random", "test": 40, "strata": "y"}), Value::Null);
    let quartile = |y: &f64| table.iter().filter(|row| row.y < y - 1e-9).count() / 50;
    assert_eq!(by_quartile.test.actual.iter().map(quartile).counts().into_values().collect_vec(), [10; 4]);
}

#[test]
fn a_group_is_never_on_both_sides() {
    let (table, results) =
        (generate_rows(200), run_with_split("y", json!({"kind": "group", "group": "day"}), Value::Null));
    let days = |rows: &[usize]| rows.iter().map(|row| &table[row - 1].day).collect_vec();
    assert!(
        days(&results.test.row)
            .iter()
            .all(|day| !days(&results.in_sample.as_ref().unwrap().train.row).contains(day))
    );
    assert!((49..=51).contains(&results.rows.test));
}

fn tune_knn(parts: Value) -> Results {
    let mut all = json!({"split": {"kind": "random"}, "resampling": {"kind": "vfold", "v": 5},
        "models": [{"model": "knn", "neighbors": {"values": [1, 3, 6, 10, 15, 20, 30, 45, 90]}}]});
    all.as_object_mut().unwrap().extend(parts.as_object().unwrap().clone());
    run_on_rows(&generate_rows(200), "y", &["a", "b"], all).unwrap()
}

#[test]
fn the_one_standard_error_rule_selects_the_simplest_candidate_within_the_bound() {
    let [best, simple] =
        ["best", "one_std_err"].map(|select| tune_knn(json!({"select": select})).models[0].clone());
    let bound = best.resampled[&Metric::Rmse].mean + best.resampled[&Metric::Rmse].std_err.unwrap();
    assert_eq!(
        simple.best,
        best.candidates.iter().rposition(|candidate| candidate.metrics[&Metric::Rmse].mean <= bound)
    );
    assert!(simple.best > best.best);
    assert_eq!(best.candidates[0].train[&Metric::Rmse], 0.0);
}

#[test]
fn a_candidates_training_score_is_that_of_its_last_fit_and_moves_no_other() {
    for (target, model, metric) in [("y", "linear", Metric::Rmse), ("three", "logistic", Metric::LogLoss)] {
        let run = |penalty: Value, mut parts: Value| {
            parts["models"] = json!([{"model": model, "penalty": penalty, "mixture": 0}]);
            run_on_rows(&generate_rows(200), target, &["a", "b"], parts).unwrap().models[0].clone()
        };
        let by_colour = json!({"resampling": {"kind": "column", "column": "colour"}});
        let tuned = run(json!({"values": [0.1, 10]}), by_colour.clone());
        let without_red = run(json!(0.1), json!({"data": {"source": "a.csv", "filter": "colour != 'red'"}}));
        let candidate = &tuned.candidates[0];
        assert_close(&[candidate.train[&metric]], &[without_red.train[&metric]], 1e-6);
        assert_close(
            &[candidate.metrics[&metric].mean],
            &[run(json!(0.1), by_colour).resampled[&metric].mean],
            1e-6,
        );
    }
}

#[test]
fn nested_folds_score_the_tuning_and_not_its_winner() {
    let (plain, nested) = (tune_knn(json!({})), tune_knn(json!({"resampling": {"kind": "nested"}})));
    let (plain, nested) = (&plain.models[0], &nested.models[0]);
    assert_eq!((&plain.candidates, &plain.predictions), (&nested.candidates, &nested.predictions));
    assert_ne!(plain.resampled[&Metric::Rmse], nested.resampled[&Metric::Rmse]);
}

#[test]
fn hidden_results_hold_nothing_of_the_test_rows_and_all_results_can_be_read_back() {
    let hidden = tune_knn(json!({"hide_test": true}));
    assert!(
        hidden.test.actual.is_empty()
            && hidden.models[0].test.is_empty()
            && hidden.get_partition(&hidden.models[0], Partition::Test).is_none()
    );
    assert_eq!(
        hidden.models[0].grid_predictions.len(),
        hidden.prediction_grid.as_ref().unwrap().0.point_count()
    );
    let mut read: Results = serde_json::from_str(&serde_json::to_string(&hidden).unwrap()).unwrap();
    read.models[0].tuned = hidden.models[0].tuned.clone();
    assert_eq!(read, hidden);
}

#[test]
fn downsampling_evens_the_training_classes_and_still_predicts_every_row() {
    let parts =
        json!({"recipe": [{"step": "downsample"}, {"step": "zv"}], "models": [{"model": "logistic"}]});
    let model = run_on_rows(&generate_rows(60), "two", &["one"], parts).unwrap().models[0].clone();
    assert_close(&model.predictions, &[0.5; 10], 1e-9);
    assert_eq!(model.in_sample.unwrap().train.len(), 50);
}

#[test]
fn the_sign_of_a_series_has_the_majority_baseline_and_random_folds_need_the_leak_option() {
    let file = format!("y\n{}\n", generate_rows(80).iter().map(|row| row.y).join("\n"));
    let mut root = json!({"data": {"source": "a.csv", "time": "(row number)"}, "target": {"column": "y", "as": "sign"}, "models": [{"model": "logistic"}]});
    let results = common::run_experiment(&file, &ExperimentJson(root.clone())).unwrap();
    assert_eq!(
        results.test.actual,
        generate_rows(80)[64..].iter().map(|row| f64::from(row.y > 0.0)).collect_vec()
    );
    assert_eq!((&*results.compare.baselines[0], results.metrics[0]), ("Commonest class", Metric::Accuracy));
    root["resampling"] = json!({"kind": "vfold"});
    assert!(
        common::run_experiment(&file, &ExperimentJson(root.clone()))
            .unwrap_err()
            .message
            .contains("trains on its own future")
    );
    root["resampling"]["leak"] = true.into();
    assert!(common::run_experiment(&file, &ExperimentJson(root)).unwrap().evaluation.leaks);
}
