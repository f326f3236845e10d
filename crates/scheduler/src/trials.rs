//! What a model's candidates have predicted and scored so far.

use std::ops::Range;

use holdout_dataset::Fold;
use holdout_evaluation::{FoldPredictions, Scorer};
use holdout_spec::{Candidate, CandidateResults, Estimate, Metric, SearchHistory};
use holdout_study::ExperimentPlan;
use indexmap::IndexMap;
use itertools::Itertools;

use crate::batch::Batch;
use crate::selection::{compute_estimates, count_prediction_values};

pub struct Trial {
    pub candidate: Candidate,
    pub results: CandidateResults,
    /// The predictions of the first `fitted` folds, or the error.
    pub predictions: Result<FoldPredictions, String>,
    pub fitted: usize,
    /// In a race, the scores of each round.
    pub round_scores: Vec<IndexMap<Metric, Estimate>>,
}

pub struct Trials {
    pub all: Vec<Trial>,
    /// The resamples in the order in which they are fitted, and then any folds that only a grid has.
    pub folds: Vec<Fold>,
    /// The index of each of those resamples in `folds.resamples` of the plan.
    order: Vec<usize>,
}

impl Trials {
    pub fn new(study: &ExperimentPlan, order: Vec<usize>, mut folds: Vec<Fold>) -> Self {
        folds.splice(..order.len(), order.iter().map(|&index| study.folds.resamples[index].clone()));
        Self { all: Vec::new(), folds, order }
    }

    pub fn resample_count(&self) -> usize {
        self.order.len()
    }

    pub fn add_candidate(&mut self, candidate: Candidate, history: Option<SearchHistory>) {
        let results = CandidateResults {
            params: candidate.params.clone(),
            point: candidate.point.clone(),
            search_history: history,
            ..Default::default()
        };
        self.all.push(Trial {
            candidate,
            results,
            predictions: Ok(FoldPredictions::default()),
            fitted: 0,
            round_scores: Vec::new(),
        });
    }

    pub fn iter_results(&self) -> impl Iterator<Item = &CandidateResults> + Clone {
        self.all.iter().map(|trial| &trial.results)
    }

    pub fn count_fits(&self) -> usize {
        self.all.iter().map(|trial| trial.fitted.min(self.resample_count())).sum()
    }

    /// Records a finished `batch`, whose workflows are those of `members`.
    pub fn record_batch(&mut self, members: &[usize], batch: &Batch) {
        for (workflow, &member) in members.iter().enumerate() {
            let trial = &mut self.all[member];
            trial.fitted += batch.folds.len();
            match (&mut trial.predictions, batch.collect_predictions(workflow)) {
                (Ok(all), Ok(more)) => all.append(&more.values, &more.metrics),
                (all, outcome) => *all = outcome,
            }
        }
    }

    /// Scores `members` on `folds`, a range of the folds that they have been fitted on.
    pub fn compute_scores(
        &self,
        study: &ExperimentPlan,
        members: &[usize],
        folds: Range<usize>,
    ) -> Vec<IndexMap<Metric, Estimate>> {
        let start = count_prediction_values(study, &self.folds[..folds.start]);
        let end = count_prediction_values(study, &self.folds[..folds.end]);
        let scorer = Scorer::from_folds(study, &self.folds[folds]);
        let score_member = |&member: &usize| {
            let predictions = self.all[member].predictions.as_ref().map(|all| all.select(start..end));
            compute_estimates(study, &scorer, &predictions.unwrap_or_default())
        };
        members.iter().map(score_member).collect()
    }

    /// Takes each candidate's predictions, in the plan's fold order. They are empty if it failed or was eliminated.
    pub fn take_predictions(&mut self, study: &ExperimentPlan) -> Vec<FoldPredictions> {
        let scorer = Scorer::from_folds(study, &self.folds[..self.resample_count()]);
        let ranges = self
            .order
            .iter()
            .zip(scorer.list_fold_ranges())
            .sorted_by_key(|entry| entry.0)
            .map(|entry| entry.1)
            .collect_vec();
        let is_in_order = self.order.is_sorted();
        let take = |trial: &mut Trial| match &mut trial.predictions {
            Ok(all) if trial.fitted >= ranges.len() => {
                let all = std::mem::take(all);
                if is_in_order {
                    return all;
                }
                let mut reordered = FoldPredictions::default();
                ranges.iter().for_each(|range| reordered.append_range(&all, range.clone()));
                reordered
            }
            _ => FoldPredictions::default(),
        };
        self.all.iter_mut().map(take).collect()
    }
}
