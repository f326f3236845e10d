//! The defaults and the checks that depend on the task type.

use itertools::Itertools;
use serde_json::{Value, json};

use crate::schema::{DERIVATIONS, FEATURES, MODELS, RESAMPLINGS, SPLITS, STEPS, TaskType, UnionSchema};
use crate::{Diagnostic, Experiment, ExperimentJson, JsonPath, ModelInputs, ModelKind};

pub(crate) fn fill_defaults(root: &mut Value) {
    if !root.is_object() {
        return;
    }
    let task_type = TaskType::from_json(root);
    let kinds = || root["models"].as_array().into_iter().flatten().map(ModelKind::from_json);
    let is_supplied = kinds().flatten().any(|kind| kind.capabilities().inputs == ModelInputs::Column)
        && kinds().all(|kind| kind.is_some_and(|kind| !kind.capabilities().needs_training_rows));
    let split = if is_supplied && root["resampling"].is_null() { json!({"kind": "all"}) } else { json!({}) };
    for (key, default) in task_type.list_defaults().into_iter().chain([("split", split)]) {
        if root[key].is_null() {
            root[key] = default;
        }
    }
    if let Some(split) = root["split"].as_object_mut() {
        split.entry("kind").or_insert(if task_type.is_series { "time" } else { "random" }.into());
    }
    let features = root.get_mut("features").and_then(Value::as_array_mut).into_iter().flatten();
    for feature in features.filter(|feature| feature["kind"] == "holiday") {
        if feature["holidays"].is_null() && feature["country"].is_null() {
            feature["holidays"] = json!(["NewYearsDay", "Easter", "ChristmasDay"]);
        }
    }
    // The event 1 or true is often written without quotes.
    if let Some(event) =
        root.pointer_mut("/target/event").filter(|event| event.is_number() || event.is_boolean())
    {
        *event = event.to_string().into();
    }
}

/// Returns an error for each part of a validated experiment that is incompatible with `task_type`.
pub(crate) fn find_incompatible_parts(root: &Value, task_type: TaskType) -> Vec<Diagnostic> {
    let items = |path: JsonPath| {
        let count = path.find(root).and_then(Value::as_array).map_or(0, Vec::len);
        (0..count).map(move |index| path.index(index))
    };
    let recipes = items(JsonPath::from_dotted("models"))
        .map(|model| model.key("recipe"))
        .chain([JsonPath::from_dotted("recipe")]);
    let lists: [(&UnionSchema, Vec<JsonPath>); 6] = [
        (&DERIVATIONS, items(JsonPath::from_dotted("derive")).collect()),
        (&FEATURES, items(JsonPath::from_dotted("features")).collect()),
        (&SPLITS, vec![JsonPath::from_dotted("split")]),
        (&RESAMPLINGS, vec![JsonPath::from_dotted("resampling")]),
        (&STEPS, recipes.flat_map(items).collect()),
        (&MODELS, items(JsonPath::from_dotted("models")).collect()),
    ];
    let variants = lists.iter().flat_map(|(union, paths)| paths.iter().map(move |path| (union, path)));
    let mut diagnostics = variants
        .filter_map(|(union, path)| {
            let variant = union.resolve_variant(path.find(root)?)?;
            let reason = task_type.incompatibility_reason(union.noun, variant.name)?;
            Some(path.key(union.tag).to_diagnostic(match ModelKind::from_json(path.find(root)?) {
                Some(ModelKind::Linear) => {
                    format!("\"{}\" {reason}. Use logistic regression.", variant.label)
                }
                _ => format!("\"{}\" {reason}.", variant.label),
            }))
        })
        .collect_vec();
    let metrics = root["metrics"].as_array().into_iter().flatten().filter_map(Value::as_str);
    diagnostics.extend(metrics.filter_map(|name| {
        Some(JsonPath::from_dotted("metrics").to_diagnostic(format!(
            "The metric {name} {}.",
            task_type.incompatibility_reason("metric", name)?
        )))
    }));
    let neutral_values = [json!(1), json!([1]), json!("last"), json!(false), json!([])];
    for keys in [
        "data.from",
        "data.to",
        "target.horizon",
        "target.aggregate",
        "target.levels",
        "target.over",
        "resampling.strata",
        "hide_test",
        "compare.from",
        "compare.to",
    ] {
        let (path, reason) = (JsonPath::from_dotted(keys), task_type.incompatibility_reason("key", keys));
        let is_used = path.find(root).is_some_and(|value| !neutral_values.contains(value));
        diagnostics
            .extend(reason.filter(|_| is_used).map(|reason| path.to_diagnostic(format!("This {reason}."))));
    }
    if let Some(reason) =
        root["compare"]["loss"].as_str().and_then(|loss| task_type.incompatibility_reason("metric", loss))
    {
        diagnostics.push(JsonPath::from_dotted("compare.loss").to_diagnostic(format!("This loss {reason}.")));
    }
    if task_type.is_series && root["resampling"]["kind"] == "vfold" && root["resampling"]["leak"] != true {
        let message = "With random folds, a time series model trains on its own future. Use time series folds, or turn \
         on \"leak\" to demonstrate the leakage.";
        diagnostics.push(JsonPath::from_dotted("resampling.kind").to_diagnostic(message));
    }
    diagnostics
}

impl Experiment {
    /// Whether it is a tabular study that does not set `split.kind`.
    pub fn has_default_table_split(&self) -> bool {
        self.document.get_text("split.kind").is_none() && matches!(self.split, crate::Split::Random { .. })
    }

    /// The experiment split by the groups of `column`, which has `group_count` values.
    pub fn with_groups(&self, column: &str, group_count: usize) -> Result<Self, Diagnostic> {
        let mut document = self.document.clone();
        document.split_by_group(column, group_count);
        document.validate().map_err(|mut diagnostics| diagnostics.remove(0))
    }

    /// The experiment with the defaults for its target type, which is known once the data has been read.
    pub fn resolve_defaults(&self, has_classes: bool) -> Result<Self, Diagnostic> {
        let mut root = self.document.0.clone();
        let task_type = TaskType { has_classes: Some(has_classes), ..TaskType::from_json(&root) };
        for (key, default) in task_type.list_defaults() {
            if root[key].is_null() {
                root[key] = default;
            }
        }
        if has_classes && root["metrics"][0] == "accuracy" && root["compare"]["loss"].is_null() {
            root["compare"]["loss"] = "absolute".into();
        }
        // The accuracy of a direction forecast is meaningful only beside that of the majority-class baseline.
        // Stored lessons and scripts address its results by this name, which no stored experiment records.
        const MAJORITY_CLASS_NAME: &str = "Commonest class";
        let needs_baseline = has_classes
            && task_type.is_series
            && root["compare"]["baselines"].is_null()
            && self.split != crate::Split::All;
        if let Some(models) = root["models"].as_array_mut()
            && needs_baseline
            && models.iter().all(|model| {
                ModelKind::from_json(model) != Some(ModelKind::Mean) && model["name"] != MAJORITY_CLASS_NAME
            })
        {
            models.push(json!({"name": MAJORITY_CLASS_NAME, "model": ModelKind::Mean.name()}));
        }
        ExperimentJson(root).validate_for_task(task_type).map_err(|mut diagnostics| diagnostics.remove(0))
    }
}
