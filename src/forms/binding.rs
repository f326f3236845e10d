use holdout_spec::JsonPath;
use holdout_workspace::Editor;
use leptos::prelude::*;
use serde_json::Value;

use crate::context::use_editor;

/// Reads and writes the value at one path of the document.
#[derive(Clone, Copy)]
pub struct FieldBinding {
    pub editor: Editor,
    path: StoredValue<JsonPath>,
    /// The value in the document, or null if it is absent.
    pub value: Memo<Value>,
    /// The value in the document, or else its default.
    pub value_or_default: Memo<Value>,
}

impl FieldBinding {
    pub fn new(path: JsonPath) -> Self {
        let (editor, path) = (use_editor(), StoredValue::new(path));
        let track_value = move |document: Memo<std::sync::Arc<holdout_spec::ExperimentJson>>| {
            Memo::new(move |_| document.read().get(&path.read_value()).cloned().unwrap_or_default())
        };
        Self {
            editor,
            path,
            value: track_value(editor.document),
            value_or_default: track_value(editor.document_with_defaults),
        }
    }

    pub fn path(self) -> JsonPath {
        self.path.get_value()
    }

    pub fn key(self, key: &str) -> Self {
        Self::new(self.path().key(key))
    }

    pub fn index(self, index: usize) -> Self {
        Self::new(self.path().index(index))
    }

    /// Returns the `id` attribute of the field's input.
    pub fn id(self) -> String {
        self.path().to_string()
    }

    pub fn set(self, value: impl Into<Value>) {
        self.editor.set_value(&self.path(), Some(value.into()).filter(|value| !value.is_null()));
    }

    pub fn clear(self) {
        self.set(Value::Null);
    }

    pub fn get_items(self) -> Vec<Value> {
        self.value_or_default.read().as_array().cloned().unwrap_or_default()
    }

    pub fn change_items(self, change: impl FnOnce(&mut Vec<Value>)) {
        let written = self.value.read_untracked().as_array().cloned();
        let mut items = written.unwrap_or_else(|| untrack(|| self.get_items()));
        change(&mut items);
        self.set(items);
    }

    /// Returns the error messages at this path and, with `inside`, at its descendants.
    pub fn list_errors(self, inside: bool) -> Vec<String> {
        let path = self.path.read_value();
        let diagnostics = self.editor.diagnostics.read();
        let diagnostics = diagnostics
            .iter()
            .filter(|diagnostic| diagnostic.path == *path || (inside && diagnostic.path.starts_with(&path)));
        // A diagnostic with choices is shown above the forms instead, with a button for each choice.
        diagnostics
            .filter(|diagnostic| diagnostic.choices.is_empty())
            .map(|diagnostic| diagnostic.message.clone())
            .collect()
    }
}
