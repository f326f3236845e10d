//! The scheduler dispatches tasks and records their outcomes, in any order. At each horizon, each model is
//! resampled to select its candidate, then tested, and then forecasts beyond the last row.

use std::sync::Arc;

use holdout_protocol::{Task, TaskOutcome};
use holdout_spec::{Results, Status, TrainingHistory};
use holdout_study::{DeviceChoice, ExperimentPlan};
use holdout_table::Assumption;

use crate::cache::Cache;
use crate::future_forecast::merge_horizons;
use crate::horizon::{HorizonScheduler, TaskId};

pub struct Scheduler {
    horizons: Vec<HorizonScheduler>,
}

impl Scheduler {
    /// `gpu` is `None` if no GPU was requested, and otherwise says whether one was found, or why not.
    pub fn new(
        study: Arc<ExperimentPlan>,
        file_notes: &[String],
        choice: DeviceChoice,
        gpu: Option<Result<(), String>>,
    ) -> Self {
        let mut notes = file_notes.to_vec();
        let mut device = choice.resolve_device(gpu.as_ref().map(Result::is_ok));
        device.reason = device.reason.filter(|_| study.has_networks());
        if let (DeviceChoice::Gpu, Some(Err(reason))) = (choice, gpu) {
            notes.push(format!("No GPU could be used ({reason}), so the networks trained on the CPU."));
        }
        let studies = [&study].into_iter().chain(&study.other_horizons);
        Self { horizons: studies.map(|study| HorizonScheduler::new(study.clone(), &notes, device)).collect() }
    }

    /// Puts the reader's `assumptions` before the study's own in the results.
    pub fn with_file_assumptions(mut self, assumptions: &[Assumption]) -> Self {
        for run in &mut self.horizons {
            run.assumptions.splice(..0, assumptions.iter().cloned());
        }
        self
    }

    /// Returns the next task whose outcome is not in `cache`. `None` means that the remaining tasks depend on tasks
    /// in flight.
    pub fn next_task(&mut self, cache: &Cache) -> Option<(TaskId, Task)> {
        self.horizons.iter_mut().enumerate().find_map(|(horizon, run)| run.next_task(horizon, cache))
    }

    pub fn record_outcome(&mut self, task_id: TaskId, outcome: TaskOutcome, cache: &mut Cache) {
        cache.insert(task_id.key, outcome.clone());
        self.horizons[task_id.horizon].record_outcome(task_id, outcome);
    }

    /// Records the training history of a network whose task is still in flight.
    pub fn record_training_progress(&mut self, task_id: TaskId, history: TrainingHistory) {
        self.horizons[task_id.horizon].record_training_progress(task_id.model, history);
    }

    pub fn is_finished(&self) -> bool {
        self.horizons.iter().all(HorizonScheduler::is_finished)
    }

    /// In seconds of one worker.
    pub fn estimate_remaining_cost(&self) -> f64 {
        self.horizons.iter().map(HorizonScheduler::estimate_remaining_cost).sum()
    }

    /// Whether a search is in progress, whose candidates so far would appear in the results.
    pub fn is_searching(&self) -> bool {
        self.horizons.iter().any(HorizonScheduler::is_searching)
    }

    /// Whether the results already have the forecast beyond the last row, although the test is still in progress.
    pub fn has_early_forecast(&self) -> bool {
        self.horizons.iter().all(HorizonScheduler::has_early_forecast)
    }

    /// Changes whenever the results do, other than by a search's progress.
    pub fn list_statuses(&self) -> Vec<Status> {
        self.horizons.iter().flat_map(HorizonScheduler::list_statuses).collect()
    }

    /// Builds the results so far.
    pub fn build_results(&self) -> Results {
        match &self.horizons[..] {
            [only] => only.build_results(),
            several => merge_horizons(several.iter().map(HorizonScheduler::build_results).collect()),
        }
    }
}
