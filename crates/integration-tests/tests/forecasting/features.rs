//! Feature-based models of a series: fitted recipes and missing values.

use std::sync::Arc;

use futures::executor::block_on;
use holdout_estimators::NoopHost;
use holdout_executor::TaskExecutor;
use holdout_protocol::Task;
use holdout_scheduler::{Cache, Scheduler};
use holdout_spec::{ExperimentJson, Status};
use holdout_study::{DeviceChoice, ExperimentPlan};
use holdout_table::SpreadsheetCell;
use itertools::Itertools;
use serde_json::{Value, json};

use super::{format_monthly_csv, generate_seasonal, load_csv, run_experiment};

fn get_number(cell: &SpreadsheetCell) -> f64 {
    if let SpreadsheetCell::Number(number) = cell { *number } else { panic!("{cell:?} is no number") }
}

fn create_experiment(sections: Value) -> ExperimentJson {
    let mut root = json!({"data": {"source": "file.csv", "time": "date"}, "target": {"column": "y"}});
    root.as_object_mut().unwrap().extend(sections.as_object().cloned().unwrap());
    ExperimentJson(root)
}

fn plan_experiment(file: &str, document: &ExperimentJson) -> (TaskExecutor, Arc<ExperimentPlan>) {
    let (_, executor) = load_csv(file);
    let study = block_on(ExperimentPlan::new(document.validate().unwrap(), 0, async |dataset| {
        executor.get_metadata(&dataset).map(Arc::new)
    }));
    (executor, Arc::new(study.unwrap()))
}

/// The reference is `prep` and `bake` of R's recipes package. Where no step imputes the blank it is carried forward,
/// so `normalize` is of 3, 3, 1, 10, 4 and 7, whose mean is 14 / 3 and whose variance is 32 / 3.
#[test]
fn steps_match_recipes_in_r() {
    let file = format_monthly_csv(&[
        ("y", &generate_seasonal(8)),
        ("x", &[3.0, f64::NAN, 1.0, 10.0, 4.0, 7.0, 100.0, 100.0]),
    ]);
    let cases = [
        (json!({"step": "impute_mean"}), "[3.0000, 5.0000, 1.0000, 10.0000, 4.0000, 7.0000]"),
        (json!({"step": "impute_median"}), "[3.0000, 4.0000, 1.0000, 10.0000, 4.0000, 7.0000]"),
        (json!({"step": "normalize"}), "[-0.5103, -0.5103, -1.1227, 1.6330, -0.2041, 0.7144]"),
        (json!({"step": "range"}), "[0.2222, 0.2222, 0.0000, 1.0000, 0.3333, 0.6667]"),
        (json!({"step": "log", "base": 10, "offset": 1}), "[0.6021, 0.6021, 0.3010, 1.0414, 0.6990, 0.9031]"),
        (json!({"step": "sqrt"}), "[1.7321, 1.7321, 1.0000, 3.1623, 2.0000, 2.6458]"),
    ];
    for (step, expected) in cases {
        let document = create_experiment(
            json!({"features": [{"kind": "lag", "columns": ["x"]}], "split": {"test": 1}, "recipe": [step]}),
        );
        let (executor, study) = plan_experiment(&file, &document);
        let stages = executor.preview_recipe(&study.create_shared_preview_request().unwrap()).unwrap();
        assert_eq!(format!("{:.4?}", stages[1].latest[0].iter().map(get_number).collect_vec()), expected);
    }
}

#[test]
fn fred_codes_transform_each_series_and_add_to_the_warm_up() {
    let rows = [1.0, 2.0, 6.0, 24.0, 120.0, 720.0]
        .iter()
        .zip(1..)
        .map(|(v, month)| format!("2000-0{month}-01{}\n", format!(",{v}").repeat(8)));
    let file = format!("date,y,c1,c2,c3,c4,c5,c6,c7\nTransform:,1,1,2,3,4,5,6,1\n{}", rows.format(""));
    let document = create_experiment(json!({"derive": [{"transform": "fred_codes", "override": {"c7": 7}}],
        "features": [{"kind": "lag", "columns": ["c*"]}], "split": {"test": 1}}));
    let (executor, study) = plan_experiment(&file, &document);
    let stages = executor.preview_recipe(&study.create_shared_preview_request().unwrap()).unwrap();
    let march = stages[0].latest.iter().map(|values| get_number(&values[0])).collect_vec();
    let expected = [6.0, 4.0, 3.0, 6.0_f64.ln(), 3.0_f64.ln(), 1.5_f64.ln(), 1.0];
    assert_eq!(format!("{march:.9?}"), format!("{expected:.9?}"));
}

#[test]
fn an_absent_month_is_left_out_for_every_model_and_no_lag_jumps_it() {
    let values = generate_seasonal(40);
    let file =
        format_monthly_csv(&[("y", &values)]).lines().filter(|line| !line.starts_with("2002-11")).join("\n");
    let results = run_experiment(&file, &create_experiment(json!({"split": {"test": 6}}))).unwrap();
    let dates = results.test.time.iter().map(|date| date.0.to_string()[..7].to_owned()).join(" ");
    assert_eq!(dates, "2002-09 2002-10 2003-01 2003-02 2003-03 2003-04");
    assert_eq!(results.models["naive"].predictions, [31, 32, 35, 36, 37, 38].map(|month| values[month]));
    assert!(
        results
            .notes
            .iter()
            .any(|note| note.contains("2 forecasts were left out") && note.contains("Nov 2002 and Dec 2002"))
    );
}

#[test]
fn values_outside_a_functions_domain_are_named_with_their_column_and_date() {
    let mut x = generate_seasonal(30);
    x[14] = 0.0;
    let file = format_monthly_csv(&[("y", &generate_seasonal(30)), ("x", &x)]);
    let message = |parts| run_experiment(&file, &create_experiment(parts)).unwrap_err().to_string();
    assert_eq!(
        message(json!({"derive": [{"from": "x", "transform": "log"}]})),
        "derive[0]: \"x\" has no logarithm: it is 0 in Mar 2001."
    );
    assert!(
        message(json!({"derive": [{"from": "x", "transform": "pct_change"}]}))
            .ends_with("divide by zero: it is 0 in Mar 2001.")
    );
    assert_eq!(
        message(json!({"features": [{"kind": "lag"}], "recipe": [{"step": "zv"}, {"step": "log"}]})),
        "recipe[1]: \"x_lag1\" has no logarithm: it is 0 in Mar 2001."
    );
}

#[test]
fn degenerate_features_and_failed_fits_become_notes_and_other_models_finish() {
    let y = generate_seasonal(30);
    let (twice, next) = (y.iter().map(|value| 2.0 * value).collect_vec(), &y[1..]);
    let document = create_experiment(json!({"features": [{"kind": "lag"}], "models": [
        {"model": "naive"}, {"name": "again", "model": "naive"}, {"model": "linear"}, {"model": "ar", "order": 20}],
        "compare": {"baselines": ["naive"]}}));
    let results =
        run_experiment(&format_monthly_csv(&[("y", &y), ("twice", &twice), ("next", next)]), &document)
            .unwrap();
    assert!(results.assumptions[0].text.starts_with("next is a shifted copy"), "{:?}", results.assumptions);
    let notes = results.notes.join("\n");
    for expected in
        ["left out twice_lag1 because of collinearity", "ar: it could not be fitted", "nothing to test"]
    {
        assert!(notes.contains(expected), "{notes}");
    }
    assert_eq!(
        (results.models["linear"].status, results.models["ar"].status),
        (Status::Done, Status::Failed)
    );
    assert_eq!(results.comparisons["again"]["naive"].dm, None);
}

#[test]
fn adding_or_renaming_a_model_refits_no_other() {
    let file = format_monthly_csv(&[("y", &generate_seasonal(60))]);
    let mut cache = Cache::default();
    let mut fitted = |models: Value| {
        let (executor, study) = plan_experiment(
            &file,
            &create_experiment(json!({"models": models, "resampling": {"kind": "time_folds"}})),
        );
        let (mut scheduler, mut kinds) = (Scheduler::new(study, &[], DeviceChoice::Cpu, None), Vec::new());
        while let Some((task_id, task)) = scheduler.next_task(&cache) {
            let Task::Fit(fit) = &task else { panic!("only fits are asked for") };
            kinds.push(json!(fit.job.workflows[0])["model"].to_string());
            scheduler.record_outcome(task_id, block_on(executor.run(&task, &NoopHost)).unwrap(), &mut cache);
        }
        kinds.into_iter().unique().join(" ")
    };
    assert_eq!(fitted(json!([{"model": "linear"}])), "\"linear\"");
    assert_eq!(fitted(json!([{"model": "mean"}, {"name": "OLS", "model": "linear"}])), "\"mean\"");
}
