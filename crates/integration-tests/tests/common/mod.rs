//! Helpers that run experiments in-process.

mod finished_run;
mod host;
mod models;
mod stored_keys;

use std::sync::Arc;

use futures::executor::block_on;
use holdout_codec::{decode, encode};
use holdout_evaluation::{SignificanceRequest, add_significance_tests};
use holdout_executor::TaskExecutor;
use holdout_scheduler::{Cache, Scheduler};
use holdout_spec::{Diagnostic, ExperimentJson, Results};
use holdout_study::DeviceChoice;
use holdout_table::ParsedTable;

pub use self::finished_run::FinishedRun;
pub use self::host::TestHost;
pub use self::models::{create_model, is_explainable, list_model_kinds};

pub fn load_csv(file: &str) -> (ParsedTable, TaskExecutor) {
    let reading = holdout_table::read_table(file.as_bytes(), &Default::default(), &mut |_| {}).unwrap();
    let mut executor = TaskExecutor::default();
    executor.load_table(0, Arc::new(reading.table.clone()));
    (reading, executor)
}

/// Tasks and outcomes go through the encoding that carries them between the page and its workers.
pub fn run_experiment(file: &str, document: &ExperimentJson) -> Result<Results, Diagnostic> {
    let (_, executor) = load_csv(file);
    let experiment = document.validate().map_err(|mut problems| problems.remove(0))?;
    let study = block_on(executor.plan_experiment(experiment, 0))?;
    let (mut scheduler, mut cache) =
        (Scheduler::new(Arc::new(study), &[], DeviceChoice::Cpu, None), Cache::default());
    while let Some((task_id, task)) = scheduler.next_task(&cache) {
        let outcome =
            block_on(executor.run(&decode::<holdout_protocol::Task>(&encode(&task)).unwrap(), &TestHost))?;
        scheduler.record_outcome(task_id, decode(&encode(&outcome)).unwrap(), &mut cache);
    }
    assert!(scheduler.is_finished());
    let mut results = scheduler.build_results();
    block_on(add_significance_tests(&mut results, async |task| {
        let task: SignificanceRequest = decode(&encode(&task)).unwrap();
        Some(decode(&encode(&task.run_tests())).unwrap())
    }));
    Ok(results)
}

/// Deterministic pseudo-random values that R and Python can reproduce.
pub fn generate_noise(salt: f64, rows: u32) -> Vec<f64> {
    (1..=rows).map(|i| (f64::from(i * i) * salt).sin()).collect()
}

/// Actual values, and three forecasts of them.
pub fn generate_competing_forecasts(rows: u32) -> [Vec<f64>; 4] {
    let waves = [0.7, 1.9, 2.3, 3.7, 4.3].map(|salt| generate_noise(salt, rows));
    let mix = |weights: [f64; 5]| {
        (0..rows as usize)
            .map(|index| weights.iter().zip(&waves).map(|(weight, wave)| weight * wave[index]).sum())
            .collect()
    };
    [
        [1.0, 1.0, 0.0, 0.0, 0.0],
        [0.3, 0.0, 0.5, 0.0, 0.0],
        [0.0, 0.1, 0.0, 0.6, 0.0],
        [0.2, 0.2, 0.0, 0.0, 0.7],
    ]
    .map(mix)
}
