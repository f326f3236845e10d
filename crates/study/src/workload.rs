//! How many fits a study's models need, and how long those take.

use std::sync::Arc;

use holdout_dataset::Fold;
use holdout_spec::{Diagnostic, Search, Workflow};
use itertools::Itertools;

use crate::cost::{estimate_fold_cost, estimate_origin_cost};
use crate::plan::ExperimentPlan;
use crate::search::grid::generate_candidates;

/// Estimated seconds of one worker for a proposal of a Bayesian search.
pub const PROPOSAL_COST: f64 = 0.02;

impl ExperimentPlan {
    /// Estimates the seconds of one worker for fitting `workflows` on the middle one of `folds`.
    pub fn estimate_fold_cost(&self, workflows: &[Workflow], folds: &[Fold]) -> f64 {
        let (rows, origins) =
            folds.get(folds.len() / 2).map_or((0, 0), |fold| (fold.train.len(), fold.assess.len()));
        let origin_costs = workflows
            .iter()
            .map(|workflow| estimate_origin_cost(&workflow.model, rows, self.metadata.horizon));
        estimate_fold_cost(workflows, rows, &self.metadata.features)
            + origins as f64 * origin_costs.sum::<f64>()
    }

    /// Estimates the seconds of one worker for a model's resampling and for its test, over all horizons.
    pub fn estimate_model_cost(&self, model: usize) -> [f64; 2] {
        self.estimate_horizon_cost(model).map(|cost| cost * (1 + self.other_horizons.len()) as f64)
    }

    /// Estimates the duration of the whole run on `core_count` busy cores.
    pub fn estimate_seconds(&self, core_count: usize) -> f64 {
        (0..self.candidates.len()).flat_map(|model| self.estimate_model_cost(model)).sum::<f64>()
            / core_count as f64
    }

    pub fn estimate_horizon_cost(&self, model: usize) -> [f64; 2] {
        let workflows = self.list_workflows(model);
        let typical = &workflows[workflows.len() / 2..][..1];
        let [first, test] = [(&workflows[..], &self.list_initial_folds(model)), (typical, &self.folds.test)]
            .map(|(workflows, folds)| {
                self.estimate_fold_cost(workflows, folds) * Fold::count_fits(folds) as f64
            });
        let later =
            self.estimate_iteration_cost(model, self.experiment.models[model].search.max_iterations());
        [later + if self.reuses_source_grid(model) { 0.0 } else { first }, test]
    }

    /// The same study with another `search` for one model, to see what that would try and cost.
    pub fn with_search(&self, model: usize, search: Search) -> Result<Self, Diagnostic> {
        let mut study = self.clone();
        let entry = &mut study.experiment.models[model];
        (entry.search, entry.start_from) = (search, None);
        study.candidates[model] = generate_candidates(entry, self.experiment.seed)?;
        study.other_horizons = self
            .other_horizons
            .iter()
            .map(|plan| plan.with_search(model, search).map(Arc::new))
            .try_collect()?;
        Ok(study)
    }

    /// Whether a model's first round has exactly the workflows of the grid that it starts from.
    pub fn reuses_source_grid(&self, model: usize) -> bool {
        self.experiment.models[model]
            .start_from
            .is_some_and(|source| self.list_workflows(source) == self.list_workflows(model))
    }

    /// Lists the folds that a model's initial candidates may be fitted on.
    pub fn list_initial_folds(&self, model: usize) -> Vec<Fold> {
        let is_grid = self.experiment.models[model].search.is_grid() || self.reuses_source_grid(model);
        self.folds.list_candidate_folds(if is_grid { self.candidates[model].len() } else { 1 })
    }

    /// Estimates the seconds of one worker for `count` iterations of a model's search.
    pub fn estimate_iteration_cost(&self, model: usize, count: usize) -> f64 {
        if count == 0 {
            return 0.0;
        }
        let (workflows, folds) = (self.list_workflows(model), &self.folds.resamples);
        let sampled = workflows.chunks(1).step_by(workflows.len().div_ceil(10));
        let fold_cost = holdout_stats::compute_mean(
            &sampled.map(|workflow| self.estimate_fold_cost(workflow, folds)).collect_vec(),
        );
        let is_bayes = matches!(self.experiment.models[model].search, Search::Bayes { .. });
        count as f64 * (fold_cost * folds.len() as f64 + if is_bayes { PROPOSAL_COST } else { 0.0 })
    }

    /// Estimates the seconds of a model's cost that a GPU could save. One iteration is too little work to saturate
    /// a GPU, however many iterations there are.
    pub fn estimate_parallel_cost(&self, model: usize) -> f64 {
        let later = self.experiment.models[model].search.max_iterations().saturating_sub(1);
        let sequential_cost =
            self.estimate_iteration_cost(model, later) * (1 + self.other_horizons.len()) as f64;
        self.estimate_model_cost(model).iter().sum::<f64>() - sequential_cost
    }

    /// Returns the largest number of candidates that a model's search can evaluate.
    pub fn count_max_candidates(&self, model: usize) -> usize {
        self.candidates[model].len() + self.experiment.models[model].search.max_iterations()
    }

    /// Counts a model's fits over all horizons. An adaptive search may need fewer.
    pub fn count_model_fits(&self, model: usize) -> usize {
        let first = if self.reuses_source_grid(model) { 0 } else { self.candidates[model].len() };
        let later = self.experiment.models[model].search.max_iterations() * self.folds.resamples.len();
        let fit_count =
            first * Fold::count_fits(&self.list_initial_folds(model)) + later + self.folds.test.len();
        fit_count + self.other_horizons.iter().map(|study| study.count_model_fits(model)).sum::<usize>()
    }
}
