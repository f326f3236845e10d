//! What the three tree estimators have in common.

use holdout_dataset::FitWarning;
use holdout_models::tree::Target;
use holdout_protocol::FitError;
use holdout_spec::{ModelParams, TreeResults, Workflow};
use holdout_study::group_by_shared_fit;
use itertools::Itertools;

use crate::contract::FitReport;
use crate::views::TrainingView;

pub fn get_target<'a>(training: &'a TrainingView) -> Target<'a> {
    Target { values: training.target(), class_count: training.class_count() }
}

/// Calls `fit_group` with the parameters that cover each group of `candidates` that can share a fit, and with the
/// group's members. Returns the results in the order of `candidates`.
pub fn fit_shared_groups<T>(
    candidates: &[&ModelParams],
    mut fit_group: impl FnMut(&[&ModelParams; 1], &[&ModelParams]) -> Result<Vec<T>, FitError>,
) -> Vec<Result<T, FitError>> {
    let to_workflow = |&model: &&ModelParams| Workflow {
        recipe: Vec::new(),
        transform: Default::default(),
        model: model.clone(),
    };
    let mut results = Vec::new();
    for group in group_by_shared_fit(&candidates.iter().map(to_workflow).collect_vec()) {
        let members = group.members.iter().map(|&index| candidates[index]).collect_vec();
        let indices = group.members.iter().copied();
        match fit_group(&[&group.model], &members) {
            Ok(outputs) => results.extend(indices.zip_eq(outputs.into_iter().map(Ok))),
            Err(error) => results.extend(indices.map(|index| (index, Err(error.clone())))),
        }
    }
    results.into_iter().sorted_by_key(|(index, _)| *index).map(|(_, result)| result).collect()
}

/// Reports `results` with the split gain of each feature as its importance.
pub fn report_trees(
    report: &mut FitReport,
    training: &TrainingView,
    gains: Vec<f64>,
    has_splits: bool,
    results: TreeResults,
) {
    let names = training.features().features.iter().map(|feature| feature.name.to_string());
    report.diagnostics.trees =
        Some(Box::new(TreeResults { importance: names.zip(gains).collect(), ..results }));
    if !has_splits {
        report.warnings.entry(FitWarning::NoSplit).or_default();
    }
}

/// Iterates from 1 to `last` in steps of a factor `ratio`, and of at least 1.
pub fn iter_geometric_counts(last: usize, ratio: f64) -> impl Iterator<Item = usize> {
    let get_next = move |&count: &usize| {
        (count < last).then(|| ((count as f64 * ratio) as usize).clamp(count + 1, last))
    };
    std::iter::successors((last > 0).then_some(1), get_next)
}
