//! Models generated from their descriptors, so that a new kind of model is tested without an edit here.

use holdout_spec::schema::TaskType;
use holdout_spec::{ModelInputs, ModelKind};
use serde_json::{Value, json};

/// Small values for the fields whose defaults are slow, in whichever model has them.
const FAST_SETTINGS: [(&str, u32); 3] = [("epochs", 4), ("trees", 10), ("steps", 3)];

pub fn list_model_kinds(is_series: bool, has_classes: bool) -> impl Iterator<Item = ModelKind> {
    let task_type = TaskType { is_series, has_classes: Some(has_classes) };
    ModelKind::ALL.iter().copied().filter(move |&kind| task_type.allows_model(kind))
}

/// Whether features explain its predictions, directly or through its members.
pub fn is_explainable(kind: ModelKind) -> bool {
    matches!(kind.capabilities().inputs, ModelInputs::Features(_) | ModelInputs::Members)
}

/// An item of `models` that is quick to fit, named after `kind`. An external forecast is read from the column `forecast`.
pub fn create_model(kind: ModelKind) -> Value {
    let mut model = json!({"model": kind.name()});
    for (key, value) in FAST_SETTINGS {
        if kind.descriptor().schema.fields.iter().any(|field| field.key == key) {
            model[key] = value.into();
        }
    }
    if kind.capabilities().inputs == ModelInputs::Column {
        model["column"] = "forecast".into();
    }
    model
}
