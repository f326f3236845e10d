use std::collections::{HashMap, VecDeque};

use holdout_protocol::TaskOutcome;
use holdout_study::search::Proposal;

/// Results of a CPU fallback or of a crashed worker must not be reused by a later run.
fn is_cacheable(outcome: &TaskOutcome) -> bool {
    match outcome {
        TaskOutcome::Fit(fit) => !fit.fell_back && fit.predictions.iter().any(Result::is_ok),
        TaskOutcome::Proposal(proposal) => !matches!(proposal, Proposal::Failed),
    }
}

fn estimate_size(outcome: &TaskOutcome) -> usize {
    if let TaskOutcome::Fit(fit) = outcome { fit.estimate_size() } else { 64 }
}

/// Task outcomes, keyed by a hash of their inputs, so that an edit recomputes only the affected tasks.
#[derive(Default)]
pub struct Cache {
    outcomes: HashMap<u64, TaskOutcome>,
    insertion_order: VecDeque<u64>,
    size: usize,
}

impl Cache {
    /// In stored numbers: about 100 MB.
    const CAPACITY: usize = 12_000_000;

    pub(crate) fn get(&self, key: u64) -> Option<TaskOutcome> {
        self.outcomes.get(&key).cloned()
    }

    pub(crate) fn insert(&mut self, key: u64, outcome: TaskOutcome) {
        if !is_cacheable(&outcome) || self.outcomes.contains_key(&key) {
            return;
        }
        self.size += estimate_size(&outcome);
        self.outcomes.insert(key, outcome);
        self.insertion_order.push_back(key);
        while self.size > Self::CAPACITY
            && let Some(oldest) = self.insertion_order.pop_front()
        {
            self.size -= self.outcomes.remove(&oldest).map_or(0, |outcome| estimate_size(&outcome));
        }
    }
}
