//! Chooses among a model's candidates, on the resamples alone.

use holdout_dataset::Fold;
use holdout_evaluation::{FoldPredictions, Scorer, find_best, find_simplest};
use holdout_spec::{CandidateResults, Estimate, Metric, ModelResults, Resampling, SelectionRule};
use holdout_study::ExperimentPlan;
use indexmap::IndexMap;
use itertools::Itertools;

const MAX_HELD_OUT_POINTS: usize = 1000;

/// Scores `predictions` of the resamples, and stores a sample of them for the views.
pub fn score_resamples(study: &ExperimentPlan, results: &mut ModelResults, predictions: &FoldPredictions) {
    let scorer = Scorer::from_folds(study, &study.folds.resamples)
        .with_threshold(results.resolve_threshold(study.experiment.threshold));
    let by_fold = scorer.compute_fold_scores(predictions);
    results.resampled = scorer.compute_estimates(&by_fold, is_pooled(study).then_some(predictions));
    if !is_pooled(study) {
        results.folds = by_fold;
    }
    // Other kinds of study keep all their resampled rows anyway.
    let is_forecast = !study.metadata.is_tabular() && study.metadata.classes.is_none();
    if let Some(search) = results.search.as_mut().filter(|_| is_forecast) {
        let rows = scorer.actual.iter().copied().zip(predictions.values.iter().copied());
        search.held_out =
            rows.step_by(predictions.values.len().div_ceil(MAX_HELD_OUT_POINTS).max(1)).collect();
    }
}

/// Counts the values in the predictions of `folds`.
pub fn count_prediction_values(study: &ExperimentPlan, folds: &[Fold]) -> usize {
    folds.iter().map(|fold| fold.assess.len() * study.metadata.outputs_per_row()).sum()
}

pub fn is_pooled(study: &ExperimentPlan) -> bool {
    study.experiment.resampling.as_ref().is_some_and(Resampling::is_pooled)
}

/// Scores a candidate on the folds of `scorer`, which the first of its `predictions` belong to.
pub fn compute_estimates(
    study: &ExperimentPlan,
    scorer: &Scorer,
    predictions: &FoldPredictions,
) -> IndexMap<Metric, Estimate> {
    scorer
        .compute_estimates(&scorer.compute_fold_scores(predictions), is_pooled(study).then_some(predictions))
}

/// Selects the best candidate. `results` holds the candidates' scores. `predictions` holds each candidate's
/// predictions of all its folds, and is empty for one that failed or was eliminated. Returns the resample
/// predictions that the model is scored by, or `None` if no candidate can be scored.
pub fn select_candidate(
    study: &ExperimentPlan,
    model: usize,
    results: &mut ModelResults,
    predictions: &[FoldPredictions],
) -> Option<Vec<f64>> {
    let ExperimentPlan { experiment, folds, .. } = study;
    if let [only] = predictions {
        score_resamples(study, results, only);
        results.candidates[0].metrics = results.resampled.clone();
        results.best = (!results.resampled.is_empty()).then_some(0);
        return results.best.map(|_| only.values.clone());
    }

    let entry = &experiment.models[model];
    let outer = count_prediction_values(study, &folds.resamples);
    if let Some(in_sample_fold) = &folds.in_sample {
        let in_sample = std::slice::from_ref(in_sample_fold);
        let scorer = Scorer::from_folds(study, in_sample);
        let start = outer + count_prediction_values(study, &folds.inner);
        let end = start + count_prediction_values(study, in_sample);
        for (candidate, predictions) in results.candidates.iter_mut().zip(predictions) {
            candidate.train = scorer.compute_pooled_scores(&predictions.select(start..end));
        }
    }

    let candidates = &results.candidates;
    let completed_candidates =
        (0..predictions.len()).filter(|&index| !predictions[index].values.is_empty()).collect_vec();
    let manual_choice = entry
        .keep
        .as_ref()
        .and_then(|keep| keep.find_index(candidates.iter().map(|candidate| &candidate.point)))
        .filter(|index| completed_candidates.contains(index) && !candidates[*index].metrics.is_empty());
    let select_best = |scores: &dyn Fn(usize) -> IndexMap<Metric, Estimate>| {
        let to_results = |&index: &usize| CandidateResults {
            point: candidates[index].point.clone(),
            metrics: scores(index),
            ..Default::default()
        };
        let eligible = completed_candidates.iter().map(to_results).collect_vec();
        let best = find_best(experiment.metrics[0], eligible.iter().map(|candidate| &candidate.metrics))?;
        let simplest = find_simplest(experiment.metrics[0], best, &eligible, &entry.dimensions);
        manual_choice.or(Some(
            completed_candidates
                [simplest.filter(|_| experiment.select == SelectionRule::OneStdErr).unwrap_or(best)],
        ))
    };
    let chosen = select_best(&|index| candidates[index].metrics.clone())?;

    // Nested resampling lets each resample's own inner folds pick the candidate that predicts it.
    let mut resampled = if folds.inner.is_empty() {
        predictions[chosen].select(0..outer)
    } else {
        FoldPredictions::default()
    };
    let mut start = outer;
    let inner_fold_groups = folds.inner.chunks((folds.inner.len() / folds.resamples.len()).max(1));
    for (inner, range) in
        inner_fold_groups.zip(Scorer::from_folds(study, &folds.resamples).list_fold_ranges())
    {
        let scorer = Scorer::from_folds(study, inner);
        let end = start + count_prediction_values(study, inner);
        let winner =
            select_best(&|index| compute_estimates(study, &scorer, &predictions[index].select(start..end)))?;
        resampled.append_range(&predictions[winner], range);
        start = end;
    }
    results.best = Some(chosen);
    if let Some(search) = &mut results.search {
        search.is_manual = manual_choice.is_some();
    }
    score_resamples(study, results, &resampled);
    Some(resampled.values)
}
