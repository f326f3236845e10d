//! Parsers for single cells. Ambiguities are resolved later, for the whole column.

pub(crate) mod column_names;
pub(crate) mod date;
pub(crate) mod duration;
pub(crate) mod number;
pub(crate) mod qualifiers;
pub(crate) mod short;
pub(crate) mod time_of_day;
pub(crate) mod vocabulary;
pub(crate) mod year_label;

use date::WrittenDate;
use number::WrittenNumber;
use qualifiers::{LedgerMark, has_cents};

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum CellKind {
    Blank,
    Missing,
    Number,
    Date,
    Text,
}

impl CellKind {
    pub fn classify(cell: &str) -> CellKind {
        if cell.is_empty() {
            CellKind::Blank
        } else if vocabulary::is_missing(cell) {
            CellKind::Missing
        } else if is_number(cell.trim_start_matches(['<', '>'])) {
            CellKind::Number
        } else if is_period(cell) {
            CellKind::Date
        } else {
            CellKind::Text
        }
    }

    pub fn is_value(self) -> bool {
        matches!(self, CellKind::Number | CellKind::Date)
    }
}

/// A number without a worded unit, or an amount with cents and a debit or credit mark.
fn is_number(cell: &str) -> bool {
    let is_bare = |text| WrittenNumber::parse(text).is_some_and(|number| !number.has_alphabetic_unit());
    is_bare(cell) || LedgerMark::split(cell).is_some_and(|(amount, _)| has_cents(amount) && is_bare(amount))
}

/// Whether the cell could be a date. Some numbers could: 2024, 202401.
pub(crate) fn is_period(cell: &str) -> bool {
    WrittenDate::parse(cell).is_some()
}

pub(crate) fn starts_with_digit(cell: &str) -> bool {
    cell.as_bytes().first().is_some_and(u8::is_ascii_digit)
}
