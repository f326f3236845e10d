use serde::{Deserialize, Serialize};

use super::options::ReadOptions;
use crate::{Assumption, Frequency, Table};

/// A table, and how it was read.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct ParsedTable {
    pub table: Table,
    /// The likeliest time column.
    pub time: Option<String>,
    /// One line that says how the file was read.
    pub summary: String,
    pub notes: Vec<String>,
    pub assumptions: Vec<Assumption>,
    /// The inferred value of each relevant option, which a form shows beside the overrides.
    pub inferred_options: ReadOptions,
    /// The choices for the options `file`, `sheet` and `stacked`, where there are any.
    pub files: Vec<String>,
    pub sheets: Vec<String>,
    pub stacked: Vec<Frequency>,
    /// The number of vertically stacked tables in the file.
    pub table_count: usize,
    pub parse_failures: Vec<ParseFailures>,
}

/// The cells of one column that could not be read as its type, and so are missing.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct ParseFailures {
    pub column: String,
    pub count: usize,
    /// The first 100 of these cells.
    pub cells: Vec<UnparsedCell>,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct UnparsedCell {
    pub line: usize,
    pub text: String,
}
