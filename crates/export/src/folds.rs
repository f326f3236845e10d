//! Writes the test folds and the resamples.

use holdout_dataset::Fold;
use holdout_spec::{Resampling, Split};
use holdout_study::ExperimentPlan;
use serde_json::json;

use crate::script_builder::ScriptBuilder;

/// The folds that the script cannot compute and reads from a file, by stage.
pub fn list_explicit_folds(study: &ExperimentPlan) -> Vec<(String, Vec<Fold>)> {
    let has_rule = |resampling: &Resampling| {
        matches!(resampling, Resampling::Rolling { .. } | Resampling::TimeFolds { .. } | Resampling::Loo)
    };
    let resamples = study.experiment.resampling.as_ref().filter(|resampling| !has_rule(resampling));
    let is_explicit = !matches!(study.experiment.split, Split::Time { step: None, .. });
    let test = is_explicit.then(|| ("test".into(), study.folds.test.clone()));
    test.into_iter().chain(resamples.map(|_| ("resample".into(), study.folds.resamples.clone()))).collect()
}

pub fn write_folds(study: &ExperimentPlan, script: &mut ScriptBuilder) {
    let (experiment, language) = (&study.experiment, script.language);
    let format_time_folds = |folds: &[Fold], window: Option<usize>| {
        let get_start = |fold: &Fold| fold.assess.get_row(0) + 1;
        let named = [
            ("first", json!(folds.first().map(get_start))),
            ("last", json!(folds.last().map(get_start))),
            ("size", json!(folds[0].assess.len())),
            ("step", json!(folds.get(1).map_or(1, |second| get_start(second) - get_start(&folds[0])))),
            ("gap", json!(if experiment.split.is_purged() { study.metadata.horizon } else { 1 })),
            ("window", json!(window)),
        ];
        language.format_call("build_time_folds", language.format_named_arguments(named))
    };
    script.write_heading("Folds");
    let test = match experiment.split {
        Split::Time { window, step: None, .. } => format_time_folds(&study.folds.test, window),
        _ => "read_folds(\"test\")".into(),
    };
    script.write_assignment("test_folds", test);
    let resamples = match &experiment.resampling {
        None => return,
        Some(Resampling::Rolling { window, .. }) => format_time_folds(&study.folds.resamples, *window),
        Some(Resampling::TimeFolds { .. }) => format_time_folds(&study.folds.resamples, None),
        Some(Resampling::Loo) => {
            let train = language.select("test_folds[[1]]$train", "test_folds[0][0]");
            format!("build_leave_one_out_folds({train})")
        }
        Some(_) => "read_folds(\"resample\")".into(),
    };
    script.write_assignment("resamples", resamples);
    if !study.folds.inner.is_empty() {
        script.limitations.push(
            "It selects candidates on the outer folds, and does not compute a nested cross-validation score."
                .into(),
        );
    }
}
