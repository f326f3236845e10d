//! Cost estimates in seconds of one worker. They drive task partitioning, device selection and the initial time
//! estimate.

use holdout_spec::{BatchingPolicy, FitSize, ModelParams, Network, StepKind, Workflow};
use indexmap::IndexMap;
use itertools::Itertools;

use crate::shared_fit::group_by_shared_fit;

/// Estimates the cost of fitting all `workflows`, the candidates of one model, on one training set.
pub fn estimate_fold_cost(workflows: &[Workflow], row_count: usize, features: &[String]) -> f64 {
    let rows = row_count as f64;
    let fitted = list_distinct_fits(workflows);
    let costs = group_by_recipe(fitted.iter().copied()).into_iter().map(|group| {
        let workflows = group.into_iter().map(|index| fitted[index]).collect_vec();
        let (mut remaining, mut added, mut seconds) = (features.iter().collect_vec(), 0.0, 0.0);
        for step in &workflows[0].recipe {
            let is_named = |name: &&String| step.columns.contains(name);
            let named = remaining.iter().filter(|name| is_named(name)).count() as f64;
            seconds += rows * named * 1e-9;
            match step.action {
                StepKind::Pca { num_comp, keep, .. } => {
                    seconds += named * named * (rows + 4.0 * named.min(rows)) / 4e10;
                    added += num_comp as f64;
                    remaining.retain(|name| keep || !is_named(name));
                }
                StepKind::Select => remaining.retain(is_named),
                StepKind::Rm => remaining.retain(|name| !is_named(name)),
                _ => {}
            }
        }
        let columns = remaining.len() as f64 + added;
        let descriptor = workflows[0].model.descriptor();
        let estimate_fit = |(index, params): (usize, &ModelParams)| {
            (descriptor.cost.fit_seconds)(params, FitSize { rows, columns, is_first_candidate: index == 0 })
        };
        let fit_seconds: f64 = match descriptor.batching {
            BatchingPolicy::SharedFit { .. } => group_by_shared_fit(workflows)
                .iter()
                .map(|group| &group.model)
                .enumerate()
                .map(estimate_fit)
                .sum(),
            BatchingPolicy::ByRecipe | BatchingPolicy::Stacked => {
                workflows.iter().map(|workflow| &workflow.model).enumerate().map(estimate_fit).sum()
            }
        };
        seconds + fit_seconds
    });
    costs.sum()
}

/// Groups the indices of `workflows` by recipe. A group shares its preprocessed rows.
pub fn group_by_recipe<'a>(workflows: impl IntoIterator<Item = &'a Workflow>) -> Vec<Vec<usize>> {
    let mut groups = IndexMap::<u64, Vec<usize>>::new();
    for (position, workflow) in workflows.into_iter().enumerate() {
        groups.entry(holdout_codec::hash_value(&workflow.recipe)).or_default().push(position);
    }
    groups.into_values().collect()
}

/// Returns the workflows that must be fitted. Among networks that differ only in `epochs`, that is the one with the
/// most.
pub fn list_distinct_fits(workflows: &[Workflow]) -> Vec<&Workflow> {
    let epochs = |workflow: &&Workflow| workflow.model.as_network().map(|network| network.epochs);
    if workflows.iter().map(|workflow| epochs(&workflow)).all_equal() {
        return workflows.iter().collect();
    }
    let hash_without_epochs = |workflow: &&Workflow| {
        let network = workflow.model.as_network().map(|network| Network { epochs: 0, ..network.clone() });
        holdout_codec::hash_value(&(&workflow.recipe, network))
    };
    workflows.iter().sorted_by_key(epochs).rev().unique_by(hash_without_epochs).collect()
}

/// Estimates the cost of one forecast from a fit on `row_count` rows.
pub fn estimate_origin_cost(model: &ModelParams, row_count: usize, horizon: usize) -> f64 {
    model.estimate_prediction_seconds(row_count as f64, horizon as f64)
}
