//! Describes a tested model so that a worker can fit it again.

use holdout_dataset::{DatasetRequest, Fold};
use holdout_evaluation::Average;
use holdout_spec::text::format_unknown_name;
use holdout_spec::{Diagnostic, JsonPath, Results, Status, Workflow};
use holdout_study::ExperimentPlan;
use itertools::Itertools;
use serde::{Deserialize, Serialize};

/// The chosen candidate of a model, or those of the members of a combination.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct EnsembleSpec {
    pub dataset: DatasetRequest,
    pub seed: u64,
    pub is_purged: bool,
    pub members: Vec<Member>,
    pub root: EnsembleNode,
    pub threshold: f64,
}

#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Member {
    pub workflow: Workflow,
    pub recipe_path: JsonPath,
    pub reads_features: bool,
}

/// How the members' predictions are combined. Model files store it.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub enum EnsembleNode {
    Member(usize),
    Average(Average, Vec<EnsembleNode>),
}

impl EnsembleSpec {
    /// Fails if the experiment has no model named `model`, or if the run could not fit it.
    pub fn new(study: &ExperimentPlan, results: &Results, model: &str) -> Result<Self, Diagnostic> {
        let experiment = &study.experiment;
        let names = || experiment.models.iter().map(|entry| entry.name.as_str());
        let index = names().position(|name| name == model);
        let index =
            index.ok_or_else(|| Diagnostic::from_message(format_unknown_name("model", model, names())))?;
        let mut members = Vec::new();
        Ok(Self {
            root: build_ensemble(study, results, index, &mut members)?,
            dataset: study.dataset.clone(),
            seed: experiment.seed,
            is_purged: experiment.split.is_purged(),
            threshold: results.models[model].resolve_threshold(results.evaluation.threshold),
            members,
        })
    }
}

/// Appends the fitted members of the model at `index` to `members`, and returns how they are combined.
fn build_ensemble(
    study: &ExperimentPlan,
    results: &Results,
    index: usize,
    members: &mut Vec<Member>,
) -> Result<EnsembleNode, Diagnostic> {
    let done = |index: usize| {
        results.models.get(&study.experiment.models[index].name).filter(|model| model.status == Status::Done)
    };
    let entry = &study.experiment.models[index];
    let model_results = done(index)
        .ok_or_else(|| Diagnostic::from_message(format!("{} has not been fitted.", entry.name)))?;
    if entry.is_combination() {
        let successful_members = entry.members.iter().filter(|&&member| done(member).is_some());
        let parts = successful_members
            .map(|&member| build_ensemble(study, results, member, members))
            .try_collect()?;
        return Ok(EnsembleNode::Average(Average::new(study, index), parts));
    }
    let workflow = match model_results.best.and_then(|best| model_results.candidates.get(best)) {
        Some(best) => entry.build_candidate(best.point.clone())?.workflow,
        None => study.candidates[index][0].workflow.clone(),
    };
    let recipe_path = entry.recipe_path.clone();
    members.push(Member { workflow, recipe_path, reads_features: entry.uses_features() });
    Ok(EnsembleNode::Member(members.len() - 1))
}

/// Returns the last test fold, or with `from_all_rows` a fold that trains on every row.
pub(crate) fn select_final_fold(study: &ExperimentPlan, from_all_rows: bool) -> Fold {
    let tested = study.folds.test.last().unwrap_or(&study.folds.last);
    match (from_all_rows, study.metadata.is_tabular()) {
        (false, _) => tested.clone(),
        (true, true) => Fold { train: (0..study.metadata.target.len()).into(), ..tested.clone() },
        (true, false) => study.folds.last.clone(),
    }
}
