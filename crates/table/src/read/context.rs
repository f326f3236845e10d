//! The options, notes and progress of one call of `read_table`.

use std::collections::BTreeMap;

use crate::{Assumption, ParsedTable, ReadOptions};

/// The options, partial result and progress callback of one call to `read_table`.
pub(super) struct ReadContext<'a> {
    pub options: &'a ReadOptions,
    pub parsed: ParsedTable,
    pub summary_parts: Vec<String>,
    /// Templates of assumptions, and the columns that each applies to.
    pub column_assumptions: Vec<(Assumption, Vec<String>)>,
    /// The currency sign in the number format of a workbook's columns, by column index.
    pub currencies: BTreeMap<usize, String>,
    pub on_progress: &'a mut dyn FnMut(f64),
    pub last_progress: f64,
}

impl<'a> ReadContext<'a> {
    pub fn new(options: &'a ReadOptions, on_progress: &'a mut dyn FnMut(f64)) -> Self {
        let (parsed, summary_parts, column_assumptions, currencies) = Default::default();
        Self {
            options,
            parsed,
            summary_parts,
            column_assumptions,
            currencies,
            on_progress,
            last_progress: 0.0,
        }
    }

    pub fn add_note(&mut self, note: String) {
        self.parsed.notes.push(note);
    }

    pub fn add_summary_part(&mut self, part: impl Into<String>) {
        self.summary_parts.push(part.into());
    }

    pub fn report_progress(&mut self, progress: f64) {
        if progress >= self.last_progress + 0.02 || progress == 1.0 {
            self.last_progress = progress;
            (self.on_progress)(progress);
        }
    }
}
