//! What is wrong with the inputs of individual new rows.

use std::collections::BTreeMap;

use holdout_table::Values;

#[derive(Default)]
pub struct RowWarnings(BTreeMap<usize, String>);

impl RowWarnings {
    pub fn add_warning(&mut self, row: usize, message: &str) {
        let text = self.0.entry(row).or_default();
        *text += if text.is_empty() { "" } else { "; " };
        *text += message;
    }

    /// Returns the text column of `row_count` rows, or `None` if no row has a warning.
    pub fn to_values(&self, row_count: usize) -> Option<Values> {
        (!self.0.is_empty())
            .then(|| Values::from_text((0..row_count).map(|row| self.0.get(&row).map(String::as_str))))
    }
}
