//! A report of how a file was read.

use std::fmt;

use indexmap::IndexMap;
use itertools::Itertools;
use serde::{Deserialize, Serialize};

use crate::{
    Assumption, Column, ColumnKind, Frequency, ParseFailures, ParsedTable, Series, TimeOptions, Values,
    text::quote_text, time::timeline::Timeline,
};

/// Its `Display` is the readable report.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Inspection {
    /// The rows in the file, even empty periods.
    pub rows: usize,
    pub time: Option<TimeReport>,
    pub columns: IndexMap<String, ColumnReport>,
    pub summary: String,
    #[serde(default)]
    pub assumptions: Vec<Assumption>,
    pub notes: Vec<String>,
    pub unread: Vec<ParseFailures>,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct TimeReport {
    pub column: String,
    pub frequency: Frequency,
    pub first: String,
    pub last: String,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct ColumnReport {
    #[serde(rename = "type")]
    pub kind: ColumnKind,
    pub missing: usize,
    /// The first and last values present, oldest first.
    pub first: Option<Cell>,
    pub last: Option<Cell>,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(untagged)]
pub enum Cell {
    Number(f64),
    Boolean(bool),
    Text(String),
}

/// Describes the rows as they are in the file. The effects of `options` are listed in the notes.
pub fn inspect_table(parsed: &ParsedTable, options: &TimeOptions) -> Inspection {
    let table = &parsed.table;
    let mut assumptions = parsed.assumptions.clone();
    let mut notes = parsed.notes.clone();
    let (mut time, mut order) = (None, (0..table.row_count()).collect());
    if let Some(column) = &parsed.time
        && let Ok(Timeline { rows, times, frequency, .. }) = Timeline::new(table, column)
    {
        let (first, last) = (times[0].to_string(), times[times.len() - 1].to_string());
        (time, order) = (Some(TimeReport { column: column.clone(), frequency, first, last }), rows);
        match Series::new(table, column, options) {
            Ok(series) => {
                notes.extend(series.notes);
                assumptions.extend(series.assumptions);
            }
            Err(error) => notes.push(format!("To use it as a time series: {error}")),
        }
    }
    let columns =
        table.columns.iter().map(|column| (column.name.clone(), describe_column(column, &order))).collect();
    let (summary, unread) = (parsed.summary.clone(), parsed.parse_failures.clone());
    Inspection { rows: table.row_count(), time, columns, summary, assumptions, notes, unread }
}

fn describe_column(column: &Column, order: &[usize]) -> ColumnReport {
    let cell = |&row: &usize| {
        column.values.get_key(row)?;
        Some(match &column.values {
            Values::Number(numbers) => Cell::Number(numbers[row]),
            Values::Boolean(flags) => Cell::Boolean(flags[row] != 0.0),
            _ => Cell::Text(column.format_cell(row)?),
        })
    };
    let (first, last) = (order.iter().find_map(cell), order.iter().rev().find_map(cell));
    ColumnReport { kind: column.kind(), missing: column.count_missing(), first, last }
}

impl fmt::Display for Cell {
    fn fmt(&self, formatter: &mut fmt::Formatter) -> fmt::Result {
        match self {
            Cell::Number(number) => number.fmt(formatter),
            Cell::Boolean(flag) => flag.fmt(formatter),
            Cell::Text(text) => text.fmt(formatter),
        }
    }
}

/// Replaces the control characters in `text` with spaces, so that it prints safely on one terminal line.
fn sanitize_text(text: &str) -> String {
    text.replace(char::is_control, " ")
}

impl fmt::Display for Inspection {
    fn fmt(&self, formatter: &mut fmt::Formatter) -> fmt::Result {
        writeln!(formatter, "{}", sanitize_text(&self.summary))?;
        if let Some(TimeReport { column, frequency, first, last }) = &self.time {
            writeln!(
                formatter,
                "Time: {}, {frequency}, from {first} to {last}.",
                sanitize_text(&quote_text(column))
            )?;
        }
        let width = self.columns.keys().map(|name| name.chars().count()).max().unwrap_or(0).clamp(6, 48);
        writeln!(
            formatter,
            "\n{:width$}  {:7}  {:>7}  {:>19}  {:>19}",
            "column", "type", "missing", "first", "last"
        )?;
        for (name, ColumnReport { kind, missing, first, last }) in &self.columns {
            let show = |cell: &Option<Cell>| {
                cell.as_ref().map_or(String::new(), |cell| sanitize_text(&cell.to_string()))
            };
            let (name, first, last) = (sanitize_text(name), show(first), show(last));
            writeln!(formatter, "{name:width$}  {kind:7}  {missing:7}  {first:>19.19}  {last:>19.19}")?;
        }
        if !self.assumptions.is_empty() {
            writeln!(formatter, "\nAssumptions")?;
        }
        for assumption in &self.assumptions {
            let alternative = assumption.change.as_ref().map(|change| {
                let mut edits =
                    change.edits.iter().map(|edit| format!("{} = {}", edit.keys.join("."), edit.value));
                format!(" ({}: {})", change.label, edits.join(", "))
            });
            writeln!(
                formatter,
                "- {}.{}",
                sanitize_text(&assumption.text),
                sanitize_text(&alternative.unwrap_or_default())
            )?;
        }
        if !self.notes.is_empty() {
            writeln!(formatter, "\nNotes")?;
        }
        self.notes.iter().try_for_each(|note| writeln!(formatter, "- {}", sanitize_text(note)))
    }
}
