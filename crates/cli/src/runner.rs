//! Runs a scheduler's tasks on a thread pool.

use std::num::NonZeroUsize;
use std::sync::{Arc, mpsc};

use anyhow::Result;
use futures::executor::block_on;
use holdout_executor::TaskExecutor;
use holdout_scheduler::{Cache, Scheduler};
use holdout_spec::{Experiment, Results};
use holdout_study::{DeviceChoice, ExperimentPlan};
use holdout_table::{ParsedTable, Table};
use indicatif::{ProgressBar, ProgressStyle};

use crate::gpu::Gpu;
use crate::host::CommandHost;
use crate::{Device, RunOptions};

/// The key of the one table that a command reads.
pub const TABLE_KEY: u64 = 0;

pub fn create_executor(table: Table) -> TaskExecutor {
    let mut executor = TaskExecutor::default();
    executor.load_table(TABLE_KEY, Arc::new(table));
    executor
}

pub fn plan_experiment(experiment: Experiment, executor: &TaskExecutor) -> Result<Arc<ExperimentPlan>> {
    Ok(Arc::new(block_on(executor.plan_experiment(experiment, TABLE_KEY))?))
}

pub fn run_experiment(
    study: Arc<ExperimentPlan>,
    executor: &TaskExecutor,
    reading: &ParsedTable,
    options: &RunOptions,
) -> Result<Results> {
    let threads =
        options.threads.or(std::thread::available_parallelism().ok()).map_or(1, NonZeroUsize::get).min(256);
    let choice = match options.device {
        Device::Auto => DeviceChoice::Auto,
        Device::Cpu => DeviceChoice::Cpu,
        Device::Gpu => DeviceChoice::Gpu,
    };

    options.weights.prepare_runtime(study.get_runtime())?;
    let gpu = choice.should_request_gpu(&study, threads).then(|| Gpu::open(choice == DeviceChoice::Gpu));
    let mut scheduler = Scheduler::new(
        study,
        &reading.notes,
        choice,
        gpu.as_ref().map(|gpu| gpu.as_ref().map(drop).map_err(String::clone)),
    )
    .with_file_assumptions(&reading.assumptions);
    let host = CommandHost { gpu: gpu.and_then(Result::ok).unwrap_or_default(), weights: &options.weights };

    let total = scheduler.estimate_remaining_cost();
    let bar =
        ProgressBar::new(1000).with_style(ProgressStyle::with_template("{wide_bar} {percent}%, {eta} left")?);
    let mut cache = Cache::default();
    let (sender, outcomes) = mpsc::channel();
    rayon::ThreadPoolBuilder::new().num_threads(threads).build()?.in_place_scope(|scope| -> Result<()> {
        let (host, mut in_flight_count) = (&host, 0);
        loop {
            while in_flight_count < 2 * threads
                && let Some((task_id, task)) = scheduler.next_task(&cache)
            {
                let sender = sender.clone();
                scope.spawn(move |_| {
                    let fit = std::panic::AssertUnwindSafe(|| block_on(executor.run(&task, host)));
                    let report_panic = |_| Ok(task.create_failure_outcome("the fit crashed"));
                    let _ =
                        sender.send((task_id, std::panic::catch_unwind(fit).unwrap_or_else(report_panic)));
                });
                in_flight_count += 1;
            }
            if in_flight_count == 0 {
                return Ok(());
            }
            let (task_id, outcome) = outcomes.recv()?;
            in_flight_count -= 1;
            scheduler.record_outcome(task_id, outcome?, &mut cache);
            bar.set_position((1000.0 * (1.0 - scheduler.estimate_remaining_cost() / total)) as u64);
        }
    })?;
    bar.finish_and_clear();
    let mut results = scheduler.build_results();
    block_on(holdout_evaluation::add_significance_tests(&mut results, async |task| Some(task.run_tests())));
    Ok(results)
}
