//! Finds the models that are special cases of others, from the terms that they were fitted with.

use std::collections::HashSet;

use holdout_spec::{Aggregate, ModelResults, Nesting, Results, Status, Transform};
use holdout_study::ExperimentPlan;
use itertools::Itertools;

/// Sets each model's `nests`.
pub fn mark_nested(results: &mut Results, study: &ExperimentPlan) {
    if results.evaluation.is_table || results.target.classes.is_some() || !results.is_complete() {
        return;
    }
    let target = &study.experiment.dataset.target;
    // An autoregression reads the target's aggregate, which is a lag of its column only if that is one value.
    let is_lag = target.aggregate == Aggregate::Last || study.metadata.horizon == 1;
    let lag_name =
        |lag: usize| if is_lag { format!("{}_lag{lag}", target.column) } else { format!("ar{lag}") };
    let intercept = || "intercept".to_owned();
    let terms = |index: usize, model: &ModelResults| -> HashSet<String> {
        match model.model.capabilities().nesting {
            _ if study.get_transform(index) != Transform::None => HashSet::new(),
            Nesting::Intercept => [intercept()].into(),
            Nesting::LatestValue => [lag_name(1)].into(),
            Nesting::TargetLags => (1..model.coefficients.len()).map(lag_name).chain([intercept()]).collect(),
            Nesting::Coefficients => model.coefficients.keys().cloned().collect(),
            Nesting::None | Nesting::Extends(_) => HashSet::new(),
        }
    };
    let done = results.models.iter().enumerate().filter(|(_, (_, model))| model.status == Status::Done);
    let done =
        done.map(|(index, (name, model))| (name.clone(), model.model, terms(index, model))).collect_vec();
    let compare = &study.experiment.compare;
    for (name, kind, larger) in &done {
        let smaller = done.iter().filter(|(other, other_kind, smaller)| {
            let is_declared =
                compare.nested.contains(name) && compare.baselines.contains(other) && other != name;
            let is_subset = (1..larger.len()).contains(&smaller.len()) && smaller.is_subset(larger);
            is_declared
                || is_subset
                || (is_lag && kind.capabilities().nesting == Nesting::Extends(*other_kind))
        });
        results.models[name].nests = smaller.map(|entry| entry.0.clone()).collect();
    }
}
