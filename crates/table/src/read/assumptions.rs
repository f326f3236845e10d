//! Records the reader's assumptions, merging those that apply to several columns.

use super::ReadContext;
use crate::{Assumption, text::format_list};

/// In the text of an assumption, stands for the names of the columns that it applies to.
const COLUMNS_PLACEHOLDER: &str = "{columns}";

/// An assumption whose alternative, `label`, sets `data.read.<key>` to `value`.
pub(super) fn create_assumption(text: impl Into<String>, label: &str, key: &str, value: &str) -> Assumption {
    Assumption::new(text).with_change(label, &["data", "read", key], value)
}

/// An assumption whose alternative, `label`, gives `column` the type `kind`.
pub(super) fn create_type_assumption(text: String, label: &str, column: &str, kind: &str) -> Assumption {
    Assumption::new(text).with_change(label, &["data", "read", "types", column], kind)
}

impl ReadContext<'_> {
    pub(super) fn add_assumption(&mut self, assumption: Assumption) {
        self.parsed.assumptions.push(assumption);
    }

    /// Adds `column` to the columns named by `template`, whose text contains `{columns}`.
    pub(super) fn add_column_assumption(&mut self, column: &str, template: Assumption) {
        match self.column_assumptions.iter_mut().find(|(known, _)| *known == template) {
            Some((_, columns)) => columns.push(column.to_owned()),
            None => self.column_assumptions.push((template, vec![column.to_owned()])),
        }
    }

    /// Fills in the templates of `add_column_assumption`, and moves them to the parsed table.
    pub(super) fn flush_column_assumptions(&mut self) {
        for (template, columns) in std::mem::take(&mut self.column_assumptions) {
            let text = template.text.replace(COLUMNS_PLACEHOLDER, &format_list(columns));
            self.add_assumption(Assumption { text, ..template });
        }
    }
}
