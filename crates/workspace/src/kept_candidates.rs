//! Replaces the number of a kept candidate with its values, because an edit can renumber the candidates.

use holdout_spec::{ExperimentJson, JsonPath, KeptCandidate};
use holdout_study::ExperimentPlan;
use serde_json::Value;

use crate::RunRecord;

/// Rewrites each `search.keep` of `edited` that is the same number as in `previous`. `plan` and `run` supply the
/// values, if they are of `previous`. Only a run has the candidates that an iterative search proposed.
pub(crate) fn pin_kept_candidates(
    previous: &ExperimentJson,
    edited: &mut ExperimentJson,
    plan: Option<&ExperimentPlan>,
    run: Option<&RunRecord>,
) {
    let get_keep_path = |index| JsonPath::from_dotted("models").index(index).key("search").key("keep");
    for (index, name) in edited.list_model_names().iter().enumerate() {
        let Some(number) = edited.get(&get_keep_path(index)).and_then(Value::as_u64) else { continue };
        let find_values = || {
            let previous_index = previous.list_model_names().iter().position(|other| other == name)?;
            previous.get(&get_keep_path(previous_index)).filter(|keep| **keep == number)?;
            let candidate_index = (number as usize).checked_sub(1)?;
            let from_plan =
                plan.filter(|plan| plan.experiment.document.has_same_settings(previous)).and_then(|plan| {
                    let candidate = plan.candidates[previous_index].get(candidate_index)?;
                    Some(KeptCandidate::format_point(
                        &plan.experiment.models[previous_index].dimensions,
                        &candidate.point,
                    ))
                });
            from_plan.or_else(|| {
                let model =
                    run.filter(|run| run.document.has_same_settings(previous))?.results.models.get(name)?;
                Some(KeptCandidate::format_point(&model.tuned, &model.candidates.get(candidate_index)?.point))
            })
        };
        // A new title renumbers nothing, and must not make the results outdated.
        if let Some(values) = find_values().filter(|_| !edited.has_same_settings(previous)) {
            edited.set(&get_keep_path(index), Some(values));
        }
    }
}
