//! The row filter. It sees one row at a time, so it cannot look ahead.

use std::borrow::Cow;

use holdout_spec::text::{format_thousands, pluralize};
use holdout_spec::{Data, Diagnostic, JsonPath};
use holdout_table::Table;
use itertools::Itertools;

/// A filtered or derived table, with notes that describe the changes.
pub struct DerivedTable<'a> {
    pub table: Cow<'a, Table>,
    /// The indices of the file's rows that remain, or `None` if all do.
    pub kept_rows: Option<Vec<usize>>,
    pub notes: Vec<String>,
}

/// The rows that pass `data.filter`.
pub fn filter_rows<'a>(table: &'a Table, data: &Data) -> Result<DerivedTable<'a>, Diagnostic> {
    let Some(condition) = &data.filter else {
        return Ok(DerivedTable { table: Cow::Borrowed(table), kept_rows: None, notes: Vec::new() });
    };
    let path = JsonPath::from_dotted("data.filter");
    let matches = table.evaluate_condition(condition).map_err(|error| path.to_diagnostic(error.message))?;
    let kept = matches.iter().positions(|&is_match| is_match == Some(true)).collect_vec();
    if kept.is_empty() {
        return Err(path.to_diagnostic("No row meets this condition."));
    }
    let mut note = format!(
        "The filter keeps {} of {}.",
        format_thousands(kept.len()),
        pluralize(table.row_count(), "row")
    );
    let blank_count = matches.iter().filter(|is_match| is_match.is_none()).count();
    if blank_count > 0 {
        note += &format!(
            " It drops {} because a value in the condition is missing.",
            pluralize(blank_count, "row")
        );
    }
    Ok(DerivedTable { table: Cow::Owned(table.take_rows(&kept)), kept_rows: Some(kept), notes: vec![note] })
}
