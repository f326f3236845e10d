//! One model's search, round by round. A grid is a single round. A race adds resamples in each, and an
//! iterative search a candidate. What comes next depends only on the scores so far, so a search that is
//! run again finds all its earlier rounds in the cache, and goes on from there.

mod racing;

use holdout_evaluation::Scorer;
use holdout_spec::{CandidateResults, Device, Search, SearchHistory, SearchResults, StopReason};
use holdout_study::ExperimentPlan;
use holdout_study::search::race::assign_rounds;
use holdout_study::search::{Annealer, Observation, Proposal, ProposalRequest, SearchSpace};
use itertools::Itertools;
use serde_json::Value;

use crate::batch::Batch;
use crate::selection::{compute_estimates, is_pooled};
use crate::trials::Trials;

pub struct Tuner {
    model: usize,
    device: Device,
    method: Search,
    pub trials: Trials,
    /// The round being fitted. `members` holds the indices of its candidates.
    pub batch: Batch,
    members: Vec<usize>,
    /// A proposal request that has not been dispatched yet.
    pub pending_proposal: Option<ProposalRequest>,
    /// The fold index at which each round of a race ends.
    race_rounds: Vec<usize>,
    annealer: Option<Annealer>,
    /// The estimated seconds of the rounds that have not started.
    future_cost: f64,
    pub stop_reason: Option<StopReason>,
    /// Why the search ended, while a kept candidate that it did not try is being fitted.
    deferred_stop_reason: Option<StopReason>,
}

impl Tuner {
    pub fn new(study: &ExperimentPlan, model: usize, device: Device) -> Self {
        let (entry, resamples) = (&study.experiment.models[model], study.folds.resamples.len());
        let method = entry.search;
        let rounds = match method {
            Search::Race { .. } => assign_rounds(resamples, is_pooled(study)),
            _ => vec![(0..resamples).collect()],
        };
        let folds = if entry.is_combination() { Vec::new() } else { study.list_initial_folds(model) };
        let order = rounds.iter().flatten().copied().take(folds.len()).collect();
        let mut tuner = Self {
            model,
            device,
            method,
            trials: Trials::new(study, order, folds),
            batch: Batch::default(),
            members: Vec::new(),
            pending_proposal: None,
            race_rounds: (1..=rounds.len()).map(|end| rounds[..end].iter().map(Vec::len).sum()).collect(),
            annealer: None,
            future_cost: 0.0,
            stop_reason: None,
            deferred_stop_reason: None,
        };
        for candidate in &study.candidates[model] {
            tuner.trials.add_candidate(candidate.clone(), (!method.is_grid()).then(SearchHistory::default));
        }
        let end = match method {
            Search::Race { burn_in, .. } => tuner.race_rounds.get(burn_in - 1).copied().unwrap_or(resamples),
            _ => tuner.trials.folds.len(),
        };
        tuner.start_round(study, (0..tuner.trials.all.len()).collect(), end);
        tuner
    }

    /// Fits `members`, which have all been fitted on the same folds, up to the fold `end`.
    fn start_round(&mut self, study: &ExperimentPlan, members: Vec<usize>, end: usize) {
        let Trials { all, folds, .. } = &self.trials;
        let workflows = members.iter().map(|&index| all[index].candidate.workflow.clone()).collect_vec();
        let later = &folds[end.min(self.trials.resample_count())..self.trials.resample_count()];
        let iterations_left =
            self.method.max_iterations().saturating_sub(all.len() - study.candidates[self.model].len());
        let fold_cost = if later.is_empty() { 0.0 } else { study.estimate_fold_cost(&workflows, later) };
        self.future_cost =
            fold_cost * later.len() as f64 + study.estimate_iteration_cost(self.model, iterations_left);
        self.batch = Batch::new(study, workflows, &folds[all[members[0]].fitted..end], self.device);
        self.members = members;
    }

    pub fn estimate_remaining_cost(&self) -> f64 {
        if self.stop_reason.is_some() { 0.0 } else { self.batch.estimate_remaining_cost() + self.future_cost }
    }

    /// Records the finished batch, and starts the next round or stops the search.
    pub fn end_round(&mut self, study: &ExperimentPlan) {
        let (members, batch) = (std::mem::take(&mut self.members), std::mem::take(&mut self.batch));
        self.trials.record_batch(&members, &batch);
        // A lone candidate is scored once, as the model.
        if self.trials.all.len() == 1 && self.method.is_grid() {
            return self.stop_reason = Some(StopReason::Complete);
        }
        let fitted = self.trials.all[members[0]].fitted.min(self.trials.resample_count());
        for (&member, scores) in members.iter().zip(self.trials.compute_scores(study, &members, 0..fitted)) {
            self.trials.all[member].results.metrics = scores;
        }
        match self.method {
            _ if self.deferred_stop_reason.is_some() => self.stop_reason = self.deferred_stop_reason.take(),
            Search::Race { alpha, .. } => self.advance_race(study, members, alpha),
            Search::Bayes { no_improve, .. } => self.start_next_iteration(study, Some(no_improve)),
            Search::Anneal { no_improve, .. } => self.start_next_iteration(study, no_improve),
            _ => self.stop_reason = Some(StopReason::Complete),
        }
    }

    pub fn find_kept_index(&self, study: &ExperimentPlan) -> Option<usize> {
        let points = self.trials.iter_results().map(|results| &results.point);
        study.experiment.models[self.model].keep.as_ref()?.find_index(points)
    }

    /// If the search has ended without trying the kept candidate, starts one more round for it.
    pub fn start_kept_candidate(&mut self, study: &ExperimentPlan) {
        if self.stop_reason.is_none() {
            return;
        }
        let points = self.trials.iter_results().map(|results| &results.point);
        if let Ok(Some(candidate)) = study.experiment.models[self.model].build_missing_kept_candidate(points)
        {
            self.deferred_stop_reason = self.stop_reason.take();
            self.trials.add_candidate(candidate, None);
            self.start_round(study, vec![self.trials.all.len() - 1], self.trials.resample_count());
        }
    }

    fn get_history_mut(&mut self, trial: usize) -> &mut SearchHistory {
        self.trials.all[trial].results.search_history.get_or_insert_default()
    }

    fn start_next_iteration(&mut self, study: &ExperimentPlan, no_improve: Option<usize>) {
        let (entry, seed) = (&study.experiment.models[self.model], study.experiment.seed);
        let (_, observations) =
            Observation::from_candidates(study.experiment.metrics[0], self.trials.iter_results());
        if let Some(outcome) =
            self.annealer.as_mut().map(|annealer| annealer.evaluate_last_step(&observations))
        {
            self.get_history_mut(observations.len() - 1).r#move = Some(outcome);
        }
        let (initial, space) =
            (study.candidates[self.model].len(), SearchSpace::from_dimensions(&entry.dimensions));
        let iterations_since_best = Observation::rank_by_loss(&observations)
            .first()
            .map(|best| observations.len() - initial.max(best + 1));
        match (iterations_since_best, self.method) {
            (None, _) => self.stop_reason = Some(StopReason::Failed),
            _ if observations.len() == initial + self.method.max_iterations() => {
                self.stop_reason = Some(StopReason::Complete)
            }
            _ if no_improve.is_some() && iterations_since_best >= no_improve => {
                self.stop_reason = Some(StopReason::NoImprovement)
            }
            (_, Search::Anneal { restart, .. }) => {
                match self
                    .annealer
                    .get_or_insert_with(|| Annealer::new(seed, restart))
                    .propose_neighbor(&space, &observations)
                {
                    Some(point) => self.start_candidate(study, point, Vec::new()),
                    None => self.stop_reason = Some(StopReason::Exhausted),
                }
            }
            _ => self.pending_proposal = Some(ProposalRequest { space, observations, seed }),
        }
    }

    pub fn record_proposal(&mut self, study: &ExperimentPlan, proposal: Proposal) {
        match proposal {
            Proposal::Next { point, kernel } => self.start_candidate(study, point, kernel),
            Proposal::Exhausted => self.stop_reason = Some(StopReason::Exhausted),
            Proposal::Failed => self.stop_reason = Some(StopReason::Failed),
        }
    }

    fn start_candidate(&mut self, study: &ExperimentPlan, point: Vec<Value>, kernel: Vec<f64>) {
        let Ok(candidate) = study.experiment.models[self.model].build_candidate(point) else {
            return self.stop_reason = Some(StopReason::Failed);
        };
        let number = self.trials.all.len();
        let iteration = number + 1 - study.candidates[self.model].len();
        self.trials
            .add_candidate(candidate, Some(SearchHistory { iteration, kernel, ..SearchHistory::default() }));
        self.start_round(study, vec![number], self.trials.resample_count());
    }

    /// Returns the candidates so far. Those of an unfinished first round are scored on their completed folds.
    pub fn build_report(&self, study: &ExperimentPlan) -> (Vec<CandidateResults>, SearchResults) {
        let (mut candidates, mut fits) =
            (self.trials.iter_results().cloned().collect_vec(), self.trials.count_fits());
        if self.members.first().is_some_and(|&index| self.trials.all[index].fitted == 0) {
            if self.members[0] > 0 {
                candidates.pop();
            } else {
                let partial_predictions = self
                    .members
                    .iter()
                    .map(|&index| (index, self.batch.collect_partial_predictions(index)))
                    .filter(|entry| entry.1.0 > 0);
                for (folds, group) in
                    &partial_predictions.chunk_by(|(_, (folds, _))| self.trials.resample_count().min(*folds))
                {
                    let scorer = Scorer::from_folds(study, &self.trials.folds[..folds]);
                    for (member, (_, predictions)) in group {
                        candidates[member].metrics = compute_estimates(study, &scorer, &predictions);
                        fits += folds;
                    }
                }
            }
        }
        let stop_reason = self.stop_reason;
        (
            candidates,
            SearchResults { method: self.method, fits, stop_reason, is_manual: false, held_out: Vec::new() },
        )
    }
}
