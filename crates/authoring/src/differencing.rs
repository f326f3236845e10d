//! Edits that make models learn the difference of a trending target.

use holdout_spec::{ExperimentJson, JsonPath, ModelKind};
use itertools::Itertools;
use serde_json::Value;

/// Makes the models that an edit from `before` to `after` added learn the target's difference, if they cannot
/// extrapolate.
pub fn difference_new_models(before: &ExperimentJson, after: &mut ExperimentJson) {
    let models = JsonPath::from_dotted("models");
    let count_kind = |document: &ExperimentJson, kind: &Value| {
        document.get_items(&models).iter().filter(|model| model["model"] == *kind).count()
    };
    if after.get_text("target.transform").is_some_and(|transform| transform != "none")
        || before.0["data"] != after.0["data"]
    {
        return;
    }
    let is_added = |(index, model): &(usize, &Value)| {
        let is_unchanged =
            before.get_items(&models).get(*index).is_some_and(|old| old["model"] == model["model"]);
        !is_unchanged
            && model["transform"].is_null()
            && needs_differencing(model)
            && count_kind(after, &model["model"]) > count_kind(before, &model["model"])
    };
    for index in
        after.get_items(&models).iter().enumerate().filter(is_added).map(|(index, _)| index).collect_vec()
    {
        after.set(&models.index(index).key("transform"), Some("diff".into()));
    }
}

/// Makes the models learn the target's first difference, which removes a trend. They are still scored on the
/// original scale.
pub fn difference_target(document: &mut ExperimentJson) {
    let models = JsonPath::from_dotted("models");
    let has_model_transform = |index: &usize| {
        let model = &document.get_items(&models)[*index];
        model["transform"].is_string() && needs_differencing(model)
    };
    let model_paths = (0..document.get_items(&models).len())
        .filter(has_model_transform)
        .map(|index| models.index(index).key("transform"));
    for path in model_paths.chain([JsonPath::from_dotted("target.transform")]).collect_vec() {
        let is_log =
            document.get(&path).is_some_and(|transform| *transform == "log" || *transform == "log_diff");
        document.set(&path, Some(if is_log { "log_diff" } else { "diff" }.into()));
    }
}

fn needs_differencing(model: &Value) -> bool {
    ModelKind::from_json(model).is_some_and(|kind| kind.capabilities().needs_differencing())
}
