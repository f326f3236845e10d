//! Merges the shards of a forest, and completes the results of a tree model.

use holdout_dataset::Fold;
use holdout_evaluation::Scorer;
use holdout_protocol::{FitDiagnostics, OutOfBagSums};
use holdout_spec::{OutOfBag, TreeResults};
use holdout_study::ExperimentPlan;
use indexmap::IndexMap;
use itertools::Itertools;

pub fn add_elementwise(sums: &mut [f64], values: &[f64]) {
    sums.iter_mut().zip(values).for_each(|(sum, value)| *sum += value);
}

/// Merges the diagnostics of two shards of one forest.
pub fn merge_shards(mut diagnostics: FitDiagnostics, other: FitDiagnostics) -> FitDiagnostics {
    add_elementwise(&mut diagnostics.fitted, &other.fitted);
    add_elementwise(&mut diagnostics.out_of_bag.sums, &other.out_of_bag.sums);
    if let Some((trees, other)) = diagnostics.trees.as_mut().zip(other.trees) {
        other
            .importance
            .into_iter()
            .for_each(|(name, gain)| *trees.importance.entry(name).or_default() += gain);
    }
    diagnostics
}

/// Normalises the gains to fractions, and scores the out-of-bag sums.
pub fn build_tree_results(diagnostics: &FitDiagnostics, study: &ExperimentPlan) -> Option<TreeResults> {
    let mut results = *diagnostics.trees.clone()?;
    let total: f64 = results.importance.values().sum();
    results.importance.values_mut().for_each(|gain| *gain /= total);
    results.importance.retain(|_, fraction| *fraction > 0.0);
    results.importance.sort_by(|_, a, _, b| b.total_cmp(a));
    results.out_of_bag = score_out_of_bag(&diagnostics.out_of_bag, study);
    let steps = results.boosting.iter_mut().flat_map(|boosting| &mut boosting.steps);
    steps.filter(|_| study.experiment.hide_test).for_each(|step| step.test = None);
    Some(results)
}

fn score_out_of_bag(out_of_bag: &OutOfBagSums, study: &ExperimentPlan) -> Option<OutOfBag> {
    let (first, width) = (&study.folds.test[0], study.metadata.outputs_per_row());
    let score_stage = |sums: &[f64]| {
        let voted = || sums.chunks(width + 1).zip(first.train.iter()).filter(|(row, _)| row[width] > 0.0);
        let fold = Fold { train: voted().map(|entry| entry.1).collect(), ..first.clone() };
        let means =
            voted().flat_map(|(row, _)| row[..width].iter().map(|sum| sum / row[width])).collect_vec();
        let rows = Some(fold.train.len()).filter(|&rows| rows > 0)?;
        Some((rows, Scorer::new(study, &[fold], |fold| &fold.train).compute_scores(&means)))
    };
    let mut stages = out_of_bag.sums.chunks(first.train.len() * (width + 1)).map(score_stage).collect_vec();
    let point = |(&trees, stage): (&usize, &Option<(usize, IndexMap<_, f64>)>)| {
        Some((trees, *stage.as_ref()?.1.get(&study.experiment.metrics[0])?))
    };
    let curve = out_of_bag.stages.iter().zip(&stages).filter_map(point).collect();
    stages.pop()?.map(|(rows, metrics)| OutOfBag { rows, metrics, curve })
}
