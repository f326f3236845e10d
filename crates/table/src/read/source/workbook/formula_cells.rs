//! The formulas of a sheet whose results may be missing from the file.

use std::collections::BTreeMap;

use calamine::Data;

use super::Position;

pub(super) struct PendingFormula {
    pub text: String,
    /// Whether the file stores 0 or an empty string, which may be the true result.
    pub has_placeholder: bool,
}

#[derive(Default)]
pub(super) struct FormulaCells {
    pub pending: BTreeMap<Position, PendingFormula>,
    /// Whether any formula has a result other than a placeholder.
    pub has_results: bool,
}

impl FormulaCells {
    pub fn add_formula(&mut self, position: Position, text: String, stored: &Data) {
        let has_placeholder = match stored {
            Data::Float(number) => *number == 0.0,
            Data::DateTime(stamp) => stamp.as_f64() == 0.0,
            Data::String(text) => text.is_empty(),
            _ => false,
        };
        if has_placeholder || *stored == Data::Empty {
            self.pending.insert(position, PendingFormula { text, has_placeholder });
        } else {
            self.has_results = true;
        }
    }
}
