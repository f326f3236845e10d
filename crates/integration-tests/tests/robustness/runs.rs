//! Random experiments on random edge-case tables.

use holdout_authoring::{AutoForecastOptions, AutoForecastRequest, create_default_experiment};
use holdout_spec::{Diagnostic, ExperimentJson, Status};
use holdout_table::{ReadOptions, Shape};

use super::harness::{TestHarness, assert_well_formed};
use super::random::{PrintOnPanic, TestRng, assert_some_pass, run_seeded_cases};
use super::{experiments, tables};

/// Compared with the plan's cost estimate, which is independent of the clock.
const MAX_ESTIMATED_SECONDS: f64 = 0.1;

fn open_random_table(rng: &mut TestRng) -> Option<(PrintOnPanic, TestHarness)> {
    let file = tables::generate_table(rng);
    let input = PrintOnPanic(format!("the table {file:?}"));
    let options = ReadOptions { header_line: Some(1), shape: Some(Shape::Plain), ..Default::default() };
    Some((input, TestHarness::new(file, &options).inspect_err(assert_well_formed).ok()?))
}

/// Returns whether any model finished.
fn run_and_render(
    rng: &mut TestRng,
    harness: &TestHarness,
    document: &ExperimentJson,
) -> Result<bool, Diagnostic> {
    let _input = PrintOnPanic(format!("the experiment {}", document.0));
    let study = harness.plan_experiment(document)?;
    harness.render_steps(&study);
    if study.estimate_seconds(1) > MAX_ESTIMATED_SECONDS {
        return Ok(false);
    }
    let results = harness.run_experiment(&study)?;
    harness.render_results(document, &study, &results);
    if rng.random_bool(0.3) {
        harness.explain(&study, &results, rng.random_index(study.experiment.models.len()));
    }
    Ok(results.models.values().any(|model| model.status == Status::Done))
}

/// Removes the part of `document` that `diagnostic` points at, as a user would. Returns false if it is required.
fn remove_invalid_part(document: &mut ExperimentJson, diagnostic: Diagnostic) -> bool {
    let mut path = diagnostic.path;
    while !path.0.is_empty() && document.get(&path).is_none() {
        path = path.parent();
    }
    let is_removable = !["", "data", "data.time", "target", "target.column"].contains(&&*path.to_string());
    if is_removable {
        document.set(&path, None);
    }
    is_removable
}

#[test]
fn any_experiment_on_any_table_gives_finite_results_or_an_error_message() {
    let case = |rng: &mut TestRng| {
        let Some((_input, harness)) = open_random_table(rng) else { return false };
        let mut document = experiments::generate_experiment(rng, &harness.reading.table);
        for _ in 0..20 {
            match run_and_render(rng, &harness, &document) {
                Ok(has_results) => return has_results,
                Err(diagnostic) => {
                    if !remove_invalid_part(&mut document, diagnostic) {
                        break;
                    }
                }
            }
        }
        false
    };
    // Experiments with a slow model, such as SAINT or Chronos-2, are planned but not run.
    assert_some_pass(&run_seeded_cases(400, case), 0.25);
}

#[test]
fn any_table_is_explored_forecast_and_given_a_first_study_or_an_error_message() {
    let case = |rng: &mut TestRng| {
        let Some((_input, harness)) = open_random_table(rng) else { return false };
        let (reading, first) = (&harness.reading, create_default_experiment("a.csv", &harness.reading));
        harness.explore(rng, &first);
        let quick = harness.executor.plan_auto_forecast(&AutoForecastRequest::new(
            0,
            "a.csv",
            reading,
            AutoForecastOptions::default(),
        ));
        let documents =
            quick.inspect_err(assert_well_formed).map(|plan| plan.document).into_iter().chain([first]);
        documents.filter(|document| run_and_render(rng, &harness, document) == Ok(true)).count() > 0
    };
    assert_some_pass(&run_seeded_cases(100, case), 0.3);
}
