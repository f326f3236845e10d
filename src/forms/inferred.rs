//! The read options that were inferred from the file, which empty fields show as placeholders.

use holdout_report::numbers::format_setting;
use holdout_spec::JsonPath;
use holdout_spec::schema::{FieldType, find_choice_label};
use leptos::prelude::*;
use serde_json::Value;

use super::binding::FieldBinding;

impl FieldBinding {
    /// Returns the inferred value of this field as text, or else `blank`.
    pub fn format_placeholder(self, blank: &str) -> String {
        self.format_inferred_value().map_or_else(|| blank.to_owned(), |guess| format!("{guess} (detected)"))
    }

    fn format_inferred_value(self) -> Option<String> {
        // Nothing is inferred for an option that is set explicitly.
        let path = self.value.read().is_null().then(|| self.path())?;
        let value = if path == JsonPath::from_dotted("data.periods.frequency") {
            serde_json::to_value(self.editor.plan.get()?.metadata.frequency).ok()?
        } else {
            let option = path.strip_prefix(&JsonPath::from_dotted("data.read"))?;
            option
                .find(&serde_json::to_value(&self.editor.table.get()?.parsed.inferred_options).ok()?)?
                .clone()
        };
        Some(match (self.editor.document.read_untracked().find_field(&path)?.kind, &value) {
            (FieldType::Choice(choices), Value::String(name)) => find_choice_label(choices, name).to_owned(),
            (_, Value::Number(line)) => line.to_string(),
            _ => format_setting(&value),
        })
    }
}
