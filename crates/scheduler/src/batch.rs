use std::sync::Arc;

use holdout_dataset::Fold;
use holdout_evaluation::{FoldMetrics, FoldPredictions, ForecastPath};
use holdout_protocol::{FitDiagnostics, FitError, FitOutcome};
use holdout_spec::{Device, Workflow};
use holdout_study::ExperimentPlan;

use crate::partition::{TaskSlice, partition_tasks};
use crate::tree_results::{add_elementwise, merge_shards};

/// The tasks of one phase of one model.
#[derive(Default)]
pub struct Batch {
    pub workflows: Vec<Workflow>,
    pub folds: Vec<Fold>,
    pub slices: Vec<TaskSlice>,
    pub outcomes: Vec<Option<Arc<FitOutcome>>>,
    pub dispatched_count: usize,
}

impl Batch {
    pub fn new(study: &ExperimentPlan, workflows: Vec<Workflow>, folds: &[Fold], device: Device) -> Self {
        let slices = partition_tasks(study, &workflows, folds, device);
        Self {
            workflows,
            folds: folds.to_vec(),
            outcomes: vec![None; slices.len()],
            slices,
            dispatched_count: 0,
        }
    }

    pub fn is_complete(&self) -> bool {
        self.outcomes.iter().all(Option::is_some)
    }

    pub fn estimate_remaining_cost(&self) -> f64 {
        self.slices
            .iter()
            .zip(&self.outcomes)
            .filter(|(_, outcome)| outcome.is_none())
            .map(|(slice, _)| slice.cost)
            .sum()
    }

    /// Returns one workflow's predictions of all the folds, or its first error.
    pub fn collect_predictions(&self, workflow: usize) -> Result<FoldPredictions, String> {
        match self.gather_outcomes(workflow) {
            (_, _, Some(reason)) => Err(reason.to_string()),
            (_, predictions, None) => Ok(predictions),
        }
    }

    /// Returns the number of leading folds that `workflow` has been fitted on, its predictions of them, and the
    /// error of the next fold.
    fn gather_outcomes(&self, workflow: usize) -> (usize, FoldPredictions, Option<&FitError>) {
        let (mut folds, mut all, mut sums) = (0, FoldPredictions::default(), Vec::new());
        for (slice, outcome) in self.slices.iter().zip(&self.outcomes) {
            let Ok(position) = slice.workflows.binary_search(&workflow) else { continue };
            let Some(outcome) = outcome else { break };
            match &outcome.predictions[position] {
                Err(reason) => return (folds, all, Some(reason)),
                Ok(predictions) if slice.shard.index == 0 => sums.clone_from(predictions),
                Ok(predictions) => add_elementwise(&mut sums, predictions),
            }
            if slice.shard.index + 1 == slice.shard.count {
                all.append(&sums, outcome.fold_metrics.get(position).map_or(&[], Vec::as_slice));
                folds = slice.folds.end;
            }
        }
        (folds, all, None)
    }

    /// Returns the number of leading folds that `workflow` has been fitted on, and its predictions of them.
    pub fn collect_partial_predictions(&self, workflow: usize) -> (usize, FoldPredictions) {
        let (folds, predictions, _) = self.gather_outcomes(workflow);
        (folds, predictions)
    }

    /// Returns the metrics of the first fit on its training rows.
    pub fn get_training_metrics(&self) -> FoldMetrics {
        self.outcomes
            .iter()
            .flatten()
            .next()
            .map(|outcome| outcome.training_metrics.clone())
            .unwrap_or_default()
    }

    pub fn collect_paths(&self) -> Vec<ForecastPath> {
        self.outcomes.iter().flatten().flat_map(|outcome| outcome.paths.clone()).collect()
    }

    pub fn collect_ensemble_ranges(&self) -> Vec<[f64; 2]> {
        self.outcomes
            .iter()
            .flatten()
            .flat_map(|outcome| outcome.diagnostics.ensemble_range.clone())
            .collect()
    }

    pub fn merge_diagnostics(&self) -> FitDiagnostics {
        let shards =
            self.outcomes.iter().flatten().take(self.slices.first().map_or(0, |slice| slice.shard.count));
        shards.map(|outcome| outcome.diagnostics.clone()).reduce(merge_shards).unwrap_or_default()
    }
}
