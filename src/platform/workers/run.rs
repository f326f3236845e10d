//! Executes a scheduler's tasks on the pool.

use std::cell::RefCell;
use std::collections::VecDeque;
use std::sync::Arc;

use futures::StreamExt;
use futures::future::{Either, poll_immediate, select};
use futures::stream::FuturesUnordered;
use gloo::timers::future::IntervalStream;
use holdout_evaluation::add_significance_tests;
use holdout_protocol::{Request, Task, TaskOutcome};
use holdout_scheduler::{Cache, Scheduler};
use holdout_spec::{Diagnostic, Results, Runtime, TrainingHistory};
use holdout_study::{DeviceChoice, ExperimentPlan};
use holdout_workspace::{LoadedTable, Progress};

use super::WorkerPool;
use super::pool::{WorkerError, WorkerEvent};
use super::progress::ProgressThrottle;
use crate::platform::weights::MISSING_WEIGHTS_REASON;

/// Rendering competes with the workers for CPU time, so progress is reported at most this often.
const PROGRESS_INTERVAL_MS: u32 = 250;

/// Dropping the future terminates the busy workers.
pub(super) async fn run_experiment(
    pool: WorkerPool,
    cache: &RefCell<Cache>,
    plan: Arc<ExperimentPlan>,
    table: &LoadedTable,
    worker_count: usize,
    device: DeviceChoice,
    on_progress: &dyn Fn(Progress, Option<Results>),
) -> Result<Results, Diagnostic> {
    pool.set_idle_count(worker_count);
    let runtime = plan.get_runtime();
    let lacks_weights = runtime == Runtime::Pretrained && !pool.weights().request_weights().await;
    // The failures for lack of weights must not outlive this run.
    let temporary_cache = RefCell::default();
    let cache = if lacks_weights { &temporary_cache } else { cache };
    let gpu_status = if device.should_request_gpu(&plan, worker_count) {
        Some(pool.gpu().start_worker(runtime, device == DeviceChoice::Gpu).await)
    } else {
        None
    };
    let run_info = plan.has_networks().then(|| device.resolve_device(gpu_status.as_ref().map(Result::is_ok)));
    let mut scheduler = Scheduler::new(plan, &table.parsed.notes, device, gpu_status)
        .with_file_assumptions(&table.parsed.assumptions);

    let mut throttle = ProgressThrottle::new(&scheduler, worker_count, run_info);
    let mut ticks = IntervalStream::new(PROGRESS_INTERVAL_MS);
    let pending_curves = &RefCell::new(Vec::new());
    let flush_curves = |scheduler: &mut Scheduler| {
        for (task_id, history) in pending_curves.take() {
            scheduler.record_training_progress(task_id, history);
        }
    };
    let (mut in_flight, mut completed) = (FuturesUnordered::new(), VecDeque::new());
    loop {
        while in_flight.len() < worker_count {
            let Some((task_id, task)) = scheduler.next_task(&cache.borrow()) else { break };
            if lacks_weights && task.get_runtime() == Runtime::Pretrained {
                completed.push_back((task_id, Ok(task.create_failure_outcome(MISSING_WEIGHTS_REASON))));
                continue;
            }
            let on_training = move |history| pending_curves.borrow_mut().push((task_id, history));
            in_flight
                .push(async move { (task_id, run_scheduled_task(pool, task, table, &on_training).await) });
        }
        // Scoring is slow, so a worker gets its next task before its outcome is recorded.
        if let Some(Some(completion)) = poll_immediate(in_flight.next()).await {
            completed.push_back(completion);
            continue;
        }
        if let Some((task_id, outcome)) = completed.pop_front() {
            let outcome = outcome?;
            // A pending partial curve would otherwise overwrite the final one.
            flush_curves(&mut scheduler);
            let had_early_forecast = scheduler.has_early_forecast();
            scheduler.record_outcome(task_id, outcome, &mut cache.borrow_mut());
            throttle.add_completed_cost(task_id.cost);
            if scheduler.has_early_forecast() && !had_early_forecast {
                on_progress(throttle.create_update(&scheduler, false).0, Some(scheduler.build_results()));
            }
            continue;
        }
        match select(in_flight.next(), ticks.next()).await {
            Either::Left((None, _)) => {
                let mut results = scheduler.build_results();
                add_significance_tests(&mut results, async |request| {
                    pool.run_significance_tests(request).await
                })
                .await;
                return Ok(results);
            }
            Either::Left((Some(completion), _)) => completed.push_back(completion),
            Either::Right(_) => {
                let has_new_curves = throttle.is_curve_update_due() && !pending_curves.borrow().is_empty();
                if has_new_curves {
                    flush_curves(&mut scheduler);
                }
                let (progress, partial_results) = throttle.create_update(&scheduler, has_new_curves);
                on_progress(progress, partial_results);
            }
        }
    }
}

/// A crash becomes a failed outcome, so that the other models still run.
async fn run_scheduled_task(
    pool: WorkerPool,
    task: Task,
    table: &LoadedTable,
    on_training: &dyn Fn(TrainingHistory),
) -> Result<TaskOutcome, Diagnostic> {
    let on_event = |event| {
        if let WorkerEvent::Training(history) = event {
            on_training(history);
        }
    };
    let response =
        pool.send_request(task.clone().into(), task.get_table_key().map(|_| table), &on_event).await;
    match response.and_then(|bytes| Ok(Task::decode_response(&bytes)?)) {
        Ok(outcome) => Ok(outcome),
        Err(WorkerError::Crash(reason)) => {
            Ok(task.create_failure_outcome(&format!("its worker failed twice ({reason})")))
        }
        Err(WorkerError::Request(diagnostic)) => Err(diagnostic),
    }
}
