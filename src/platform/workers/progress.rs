use holdout_scheduler::Scheduler;
use holdout_spec::{Results, RunInfo, Status};
use holdout_workspace::Progress;

use crate::platform::browser::get_time_seconds;

/// Partial results redraw the charts, so they are published at most this often.
const PARTIAL_RESULTS_INTERVAL_SECONDS: f64 = 2.0;
/// The first draw can take a second, so partial results start only this far from both the start and the end.
const MIN_MARGIN_SECONDS: f64 = 2.0;

/// Estimates a run's progress, and decides when its partial results are published.
pub(super) struct ProgressThrottle {
    completed_cost: f64,
    worker_count: usize,
    device: Option<RunInfo>,
    start_time: f64,
    is_long_run: bool,
    published_statuses: Vec<Status>,
    next_curve_time: f64,
    next_results_time: f64,
}

impl ProgressThrottle {
    pub fn new(scheduler: &Scheduler, worker_count: usize, device: Option<RunInfo>) -> Self {
        let start_time = get_time_seconds();
        Self {
            completed_cost: 0.0,
            worker_count,
            device,
            start_time,
            is_long_run: false,
            published_statuses: scheduler.list_statuses(),
            next_curve_time: start_time,
            next_results_time: start_time + PARTIAL_RESULTS_INTERVAL_SECONDS,
        }
    }

    pub fn add_completed_cost(&mut self, cost: f64) {
        self.completed_cost += cost;
    }

    pub fn is_curve_update_due(&self) -> bool {
        get_time_seconds() >= self.next_curve_time
    }

    /// Returns the progress, and the partial results if they are due.
    pub fn create_update(
        &mut self,
        scheduler: &Scheduler,
        has_new_curves: bool,
    ) -> (Progress, Option<Results>) {
        let (now, remaining_cost) = (get_time_seconds(), scheduler.estimate_remaining_cost());
        let elapsed = now - self.start_time;
        // The cost model's rate, one unit per worker and second, is a prior with the weight of one second.
        let seconds_left =
            remaining_cost * (elapsed + 1.0) / (self.completed_cost + self.worker_count as f64);
        self.is_long_run |= elapsed.min(seconds_left) >= MIN_MARGIN_SECONDS;
        let has_changed = scheduler.list_statuses() != self.published_statuses || scheduler.is_searching();
        let is_due = has_new_curves || has_changed && now >= self.next_results_time;
        let results = (self.is_long_run && is_due).then(|| scheduler.build_results());
        if results.is_some() {
            self.published_statuses = scheduler.list_statuses();
            // Limits the scoring of a large grid to 5% of the main thread's time.
            self.next_curve_time = now + 20.0 * (get_time_seconds() - now);
            self.next_results_time = self.next_curve_time.max(now + PARTIAL_RESULTS_INTERVAL_SECONDS);
        }
        let fraction = self.completed_cost / (self.completed_cost + remaining_cost);
        (Progress { fraction, seconds_left: Some(seconds_left), device: self.device }, results)
    }
}
