//! Hyperparameter searches, run by the scheduler.

use std::sync::Arc;

use futures::executor::block_on;
use holdout_estimators::NoopHost;
use holdout_protocol::Task;
use holdout_report::{Theme, View, ViewContext, ViewId, summarise_ended_run};
use holdout_scheduler::{Cache, Scheduler};
use holdout_spec::{Domain, ExperimentJson, Metric, ModelResults, Results, Status, StopReason};
use holdout_study::DeviceChoice;
use itertools::Itertools;
use serde_json::{Value, json};

use super::{common, format_csv, generate_rows};

fn create_experiment(models: Value, parts: Value) -> ExperimentJson {
    let mut root = json!({
        "data": {"source": "a.csv"}, "target": {"column": "y"}, "split": {"kind": "random"},
        "features": [{"kind": "columns", "columns": ["a", "b", "c", "colour"]}],
        "resampling": {"kind": "vfold", "v": 10}, "models": models,
    });
    root.as_object_mut().unwrap().extend(parts.as_object().unwrap().clone());
    ExperimentJson(root)
}

fn create_knn(name: &str, search: Value) -> Value {
    json!({"name": name, "model": "knn", "neighbors": {"range": [1, 150], "scale": "log"},
        "weight_func": {"values": ["rectangular", "inv"]}, "search": search})
}

fn run_models(models: Value, parts: Value) -> Results {
    common::run_experiment(&format_csv(&generate_rows(300)), &create_experiment(models, parts)).unwrap()
}

/// Stops after `max_tasks` tasks, and completes those in flight in reverse order. Returns the results and the
/// tasks.
fn run_with_cache(cache: &mut Cache, models: Value, max_tasks: usize) -> (Results, Vec<Task>) {
    let (_, executor) = common::load_csv(&format_csv(&generate_rows(300)));
    let parts = json!({"resampling": {"kind": "vfold", "v": 10, "repeats": 4}});
    let study =
        block_on(executor.plan_experiment(create_experiment(models, parts).validate().unwrap(), 0)).unwrap();
    let (mut scheduler, mut tasks) =
        (Scheduler::new(Arc::new(study), &[], DeviceChoice::Cpu, None), Vec::new());
    while !scheduler.is_finished() && tasks.len() < max_tasks {
        let in_flight =
            std::iter::from_fn(|| scheduler.next_task(cache)).take(max_tasks - tasks.len()).collect_vec();
        for (task_id, task) in in_flight.into_iter().rev() {
            scheduler.record_outcome(task_id, block_on(executor.run(&task, &NoopHost)).unwrap(), cache);
            tasks.push(task);
        }
    }
    (scheduler.build_results(), tasks)
}

fn get_rmse(model: &ModelResults, candidate: usize) -> f64 {
    model.candidates[candidate].metrics[&Metric::Rmse].mean
}

#[test]
fn a_race_finds_the_grids_winner_or_its_equal_with_far_fewer_fits() {
    let net = |name: &str, search: Value| {
        json!({"name": name, "model": "linear", "penalty": {"range": [0.001, 2], "scale": "log"},
            "mixture": {"values": [0, 1]}, "search": search})
    };
    for (name, model) in [("knn", &create_knn as &dyn Fn(&str, Value) -> Value), ("elastic net", &net)] {
        let (mut same, mut fits, mut worst) = (0, [0, 0], 0.0_f64);
        for seed in 1..=20 {
            let searches = ["regular", "race"].map(|kind| model(kind, json!({"kind": kind, "levels": 15})));
            let parts = json!({"seed": seed, "resampling": {"kind": "vfold", "v": 10, "repeats": 2}});
            let results = run_models(json!(searches), parts);
            let [grid, race] = [0, 1].map(|index| &results.models[index]);
            let gap = get_rmse(grid, race.best.unwrap()) - get_rmse(grid, grid.best.unwrap());
            assert!((race.resampled[&Metric::Rmse].mean - get_rmse(grid, race.best.unwrap())).abs() < 1e-6);
            worst = worst.max(gap / grid.resampled[&Metric::Rmse].std_err.unwrap());
            same += usize::from(race.best == grid.best);
            fits[0] += grid.search.as_ref().unwrap().fits;
            fits[1] += race.search.as_ref().unwrap().fits;
        }
        println!(
            "{name}: the same winner for {same} of 20 seeds, at worst {worst:.2} standard errors behind; fits {fits:?}"
        );
        assert!(same >= 14 && worst < 1.0 && 10 * fits[1] < 6 * fits[0]);
    }
}

#[test]
fn a_race_over_pooled_folds_scores_its_winner_as_the_grid_does() {
    let models = json!(["regular", "race"].map(|kind| create_knn(kind, json!({"kind": kind, "levels": 6}))));
    let results = run_models(models, json!({"resampling": {"kind": "loo"}}));
    let [grid, race] = [0, 1].map(|index| &results.models[index]);
    assert_eq!((race.best, &race.in_sample), (grid.best, &grid.in_sample));
    let eliminated = race.candidates[0].search_history.as_ref().unwrap();
    assert_eq!(eliminated.dropped_after, Some(race.candidates[0].metrics[&Metric::Rmse].n));
}

#[test]
fn any_candidate_can_be_selected_manually_even_an_eliminated_one() {
    let models = json!(
        ["regular", "race"].map(|kind| create_knn(kind, json!({"kind": kind, "levels": 6, "keep": 1})))
    );
    let results = run_models(models, json!({}));
    let plain = run_models(json!([{"model": "knn", "neighbors": 1}]), json!({}));
    for model in results.models.values() {
        assert_eq!((model.best, &model.resampled), (Some(0), &plain.models[0].resampled));
        assert!(model.predictions == plain.models[0].predictions && model.search.as_ref().unwrap().is_manual);
    }
    assert!(results.models[1].candidates[0].search_history.as_ref().unwrap().dropped_after.is_some());
}

#[test]
fn a_candidate_is_kept_by_its_values_even_if_the_search_does_not_generate_it() {
    let keep = json!({"neighbors": 170, "weight_func": "inv"});
    let kinds = ["regular", "space_filling", "race", "bayes", "anneal"];
    let results =
        run_models(json!(kinds.map(|kind| create_knn(kind, json!({"kind": kind, "keep": keep})))), json!({}));
    let plain = run_models(json!([{"model": "knn", "neighbors": 170, "weight_func": "inv"}]), json!({}));
    for (name, model) in &results.models {
        assert_eq!(
            (&model.resampled, &model.predictions),
            (&plain.models[0].resampled, &plain.models[0].predictions),
            "{name}"
        );
        assert!(model.search.as_ref().unwrap().is_manual, "{name}");
        let context = ViewContext { focus: Some(name), ..ViewContext::new(&results, Theme::LIGHT) };
        assert!((View::from_id(ViewId::Tuning).build_cards)(&context)[0].title.contains("170"));
        assert!(!(View::from_id(ViewId::Search).build_cards)(&context).is_empty());
    }
    // The kept candidate does not steer an iterative search.
    let unsteered = run_models(json!([create_knn("bayes", json!({"kind": "bayes"}))]), json!({}));
    assert_eq!(results.models["bayes"].candidates.split_last().unwrap().1, unsteered.models[0].candidates);

    let search = json!({"kind": "regular", "keep": {"neighbors": 1.0, "weight_func": "inv"}});
    let listed = run_models(json!([create_knn("m", search)]), json!({}));
    assert_eq!((listed.models[0].best, listed.models[0].candidates.len()), (Some(1), 6));
}

#[test]
fn a_stopped_search_has_partial_results_and_resumes_without_repeating_a_task() {
    for kind in ["regular", "race", "bayes", "anneal"] {
        let models = json!([create_knn("m", json!({"kind": kind}))]);
        let (complete, all) = run_with_cache(&mut Cache::default(), models.clone(), usize::MAX);
        let mut cache = Cache::default();
        let (stopped, first) = run_with_cache(&mut cache, models.clone(), all.len() / 2);
        assert_eq!(summarise_ended_run(&stopped).headline, "The run was stopped before m finished");
        let partial = &stopped.models[0];
        assert_eq!(
            (partial.status, partial.search.as_ref().unwrap().stop_reason),
            (Status::Resampling, None),
            "{kind}"
        );
        assert!(
            partial.candidates.iter().all(|candidate| candidate.metrics.contains_key(&Metric::Rmse)),
            "{kind}"
        );
        let (resumed, rest) = run_with_cache(&mut cache, models, usize::MAX);
        assert_eq!((resumed, first.len() + rest.len()), (complete, all.len()), "{kind}");
    }
}

#[test]
fn a_bayesian_search_starts_from_a_grids_fits_and_more_iterations_carry_it_on() {
    let models = |iter: usize| {
        let bayes = json!({"kind": "bayes", "from": "grid", "iter": iter});
        json!([create_knn("bayes", bayes), create_knn("grid", json!({"kind": "regular"}))])
    };
    let mut cache = Cache::default();
    let (short, tasks) = run_with_cache(&mut cache, models(2), usize::MAX);
    let fit_requests =
        tasks.iter().filter_map(|task| if let Task::Fit(fit) = task { Some(&fit.job) } else { None });
    assert_eq!(
        fit_requests
            .filter(|request| request.workflows.len() == 6)
            .map(|request| request.folds.len())
            .sum::<usize>(),
        41
    );
    assert!((0..6).all(|index| get_rmse(&short.models[0], index) == get_rmse(&short.models[1], index)));
    let (long, tasks) = run_with_cache(&mut cache, models(5), usize::MAX);
    assert_eq!(long.models[0].candidates[..8], short.models[0].candidates);
    assert_eq!(tasks.iter().filter(|task| matches!(task, Task::Propose(_))).count(), 3);
}

#[test]
fn an_iterative_search_stops_without_improvement_or_candidates_and_tolerates_failures() {
    for kind in ["bayes", "anneal"] {
        let few = json!({"name": "few", "model": "knn", "neighbors": {"values": [3, 9, 27, 5000]},
            "search": {"kind": kind, "initial": 1}});
        let results = run_models(
            json!([create_knn("m", json!({"kind": kind, "iter": 99, "no_improve": 3})), few]),
            json!({}),
        );
        let [idle, few] = [0, 1].map(|index| &results.models[index]);
        assert_eq!(idle.search.as_ref().unwrap().stop_reason, Some(StopReason::NoImprovement));
        assert_eq!(idle.candidates.len(), idle.best.unwrap().max(4) + 4);
        assert_eq!(
            (few.search.as_ref().unwrap().stop_reason, few.candidates.len()),
            (Some(StopReason::Exhausted), 4)
        );
        assert!(results.notes.iter().any(|note| note.starts_with("few: 1 candidate failed")));
    }
}

#[test]
fn a_range_can_end_at_the_number_of_features_that_the_recipe_leaves() {
    let open = json!({"range": [1, "features"]});
    let models = json!([
        {"name": "plain", "model": "knn", "neighbors": open, "recipe": []},
        {"name": "dummies", "model": "knn", "neighbors": open, "recipe": [{"step": "dummy"}]},
        {"model": "linear", "recipe": [{"step": "rm", "columns": ["colour"]}, {"step": "pca", "num_comp": open}]},
    ]);
    let results = run_models(models, json!({}));
    let ends = results.models.values().map(|model| match model.tuned[0].domain {
        Domain::Range { high, .. } => high,
        Domain::Values(_) => f64::NAN,
    });
    assert_eq!(ends.collect_vec(), [4.0, 5.0, 3.0]);
}

#[test]
fn an_invalid_search_is_rejected_with_the_reason() {
    let refusal = |search: Value, parts: Value| {
        let models = json!([create_knn("m", search), {"model": "linear"}]);
        common::run_experiment(&format_csv(&generate_rows(300)), &create_experiment(models, parts))
            .unwrap_err()
            .to_string()
    };
    let nested = json!({"resampling": {"kind": "nested"}});
    assert!(refusal(json!({"kind": "bayes"}), nested).contains("nested cross-validation"));
    assert!(refusal(json!({"kind": "bayes", "from": "m"}), json!({})).contains("on a regular"));
    assert!(refusal(json!({"kind": "bayes", "from": "linear"}), json!({})).contains("same kind of model"));
    assert!(refusal(json!({"kind": "race", "size": 4, "levels": 2}), json!({})).contains("not both"));
    assert!(refusal(json!({"kind": "regular", "keep": 7}), json!({})).ends_with("number 6."));
    let keep_refusal = |keep: Value| refusal(json!({"kind": "regular", "keep": keep}), json!({}));
    assert!(
        keep_refusal(json!({"neighbors": 3})).contains("no value for the tuned parameter \"weight_func\"")
    );
    assert!(
        keep_refusal(json!({"neighbors": 0, "weight_func": "inv"}))
            .contains("keep.neighbors: This must be at least 1")
    );
}

#[test]
fn no_search_of_a_series_learns_from_the_test_rows_or_meets_an_origin_that_it_cannot_forecast_from() {
    let searches = [
        json!({"kind": "race"}),
        json!({"kind": "bayes", "initial": 1}),
        json!({"kind": "anneal", "initial": 1}),
    ];
    let models = searches.map(
        |search| json!({"name": search["kind"], "model": "ar", "order": {"range": [1, 8]}, "search": search}),
    );
    for model in models {
        let document = ExperimentJson(
            json!({"data": {"source": "a.csv", "time": "(row number)"}, "target": {"column": "y"},
            "split": {"test": 10}, "resampling": {"kind": "rolling", "window": 40}, "models": [model]}),
        );
        let [before, after] = [1.0, 9.0].map(|factor| {
            let value = |(index, row): (usize, &super::Row)| match index {
                70 => "NA".to_owned(),
                _ => (row.y * if index < 110 { 1.0 } else { factor }).to_string(),
            };
            let file = format!("y\n{}\n", generate_rows(120).iter().enumerate().map(value).join("\n"));
            common::run_experiment(&file, &document).unwrap().models[0].clone()
        });
        assert!(
            before.candidates.len() == 8
                && before.candidates.iter().all(|candidate| !candidate.metrics.is_empty())
        );
        assert_eq!((before.candidates, before.predictions[0]), (after.candidates, after.predictions[0]));
        assert_ne!(before.test, after.test);
    }
}
