//! A default that Holdout chose for an ambiguous feature of the data.

use serde::{Deserialize, Serialize};
use serde_json::Value;

/// A decision about the data that changes the result, and the edit of the experiment that reverses it.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Assumption {
    /// One short clause without a full stop, such as `Closed on Sundays`.
    pub text: String,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub change: Option<AssumptionChange>,
}

/// The alternative to an [`Assumption`].
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct AssumptionChange {
    /// The label of its button, such as `Include it`.
    pub label: String,
    pub edits: Vec<ExperimentEdit>,
}

/// Sets the value at a path of object keys and list indices in an experiment. A null `value` removes the key.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct ExperimentEdit {
    pub keys: Vec<String>,
    pub value: Value,
}

impl Assumption {
    /// An assumption that has no single alternative.
    pub fn new(text: impl Into<String>) -> Self {
        Self { text: text.into(), change: None }
    }

    /// Adds the alternative `label`, which sets `value` at the path `keys`.
    pub fn with_change(self, label: &str, keys: &[&str], value: impl Into<Value>) -> Self {
        self.with_label(label).with_edit(keys, value)
    }

    /// Adds the alternative `label`, as yet without an edit.
    pub fn with_label(self, label: &str) -> Self {
        Self { change: Some(AssumptionChange { label: label.to_owned(), edits: Vec::new() }), ..self }
    }

    /// Adds one more edit to the alternative.
    pub fn with_edit(mut self, keys: &[&str], value: impl Into<Value>) -> Self {
        if let Some(change) = &mut self.change {
            let keys = keys.iter().map(|&key| key.to_owned()).collect();
            change.edits.push(ExperimentEdit { keys, value: value.into() });
        }
        self
    }
}
