//! Tables for export to a spreadsheet.

use serde::{Deserialize, Serialize};

use crate::{DAY, Timestamp};

/// Cells to download. The first row holds the headings.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Spreadsheet {
    pub rows: Vec<Vec<SpreadsheetCell>>,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub enum SpreadsheetCell {
    Text(String),
    Number(f64),
    Date(Timestamp),
    /// A number or a date of the user's file. A CSV file gets `text` unchanged, and a workbook gets `typed`.
    Verbatim {
        text: String,
        typed: Box<SpreadsheetCell>,
    },
}

impl SpreadsheetCell {
    /// Returns the cell as a workbook stores it, which is never `Verbatim`.
    pub fn as_typed(&self) -> &Self {
        if let Self::Verbatim { typed, .. } = self { typed.as_typed() } else { self }
    }
}

/// `text` for a CSV file, with an apostrophe before what a spreadsheet would run as a formula.
pub fn escape_csv_formula(text: &str) -> String {
    if text.trim_start().starts_with(['=', '+', '-', '@']) { format!("'{text}") } else { text.into() }
}

impl Spreadsheet {
    /// Whether some date has a time of day.
    pub fn has_time_of_day(&self) -> bool {
        self.rows
            .iter()
            .flatten()
            .any(|cell| matches!(cell.as_typed(), SpreadsheetCell::Date(date) if date.0 % DAY != 0))
    }
}
