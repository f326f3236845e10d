//! Locates the cells of a column for error messages and parse failures.

use itertools::Itertools;

use super::scan::TextDictionary;
use crate::{
    ParseFailures, UnparsedCell,
    read::{ReadContext, layout::Body},
    text::{pluralize, quote_text},
};

/// One column of the body, for messages.
#[derive(Clone, Copy)]
pub(super) struct ColumnRef<'a> {
    pub body: &'a Body<'a>,
    pub column: usize,
    pub name: &'a str,
}

impl ColumnRef<'_> {
    /// Formats the text with index `code`, its column and its line, to start an error message.
    pub fn describe_cell(&self, dictionary: &TextDictionary, code: usize) -> String {
        let row = dictionary.codes.iter().position(|&found| found as usize == code).unwrap_or(0);
        let line = self.body.get_line_number(row, self.column);
        format!(
            "{} in the column {} (line {line})",
            quote_text(dictionary.texts[code]),
            quote_text(self.name)
        )
    }

    /// Maps `values`, one per distinct text, to one per row. A text that has no value and is not a missing marker
    /// is reported as a parse failure.
    pub fn expand_to_rows<T: Copy>(
        &self,
        dictionary: &TextDictionary,
        values: &[Option<T>],
        kind: &str,
        context: &mut ReadContext,
    ) -> impl Iterator<Item = Option<T>> {
        let is_unparsed = values
            .iter()
            .zip(&dictionary.missing)
            .map(|(value, &missing)| value.is_none() && !missing)
            .collect_vec();
        if is_unparsed.contains(&true) {
            let rows = dictionary.codes.iter().positions(|&code| is_unparsed[code as usize]).collect_vec();
            let cell = |&row: &usize| UnparsedCell {
                line: self.body.get_line_number(row, self.column),
                text: self.body.get_cell(row, self.column).chars().take(200).collect(),
            };
            let cells = rows.iter().take(100).map(cell).collect_vec();
            let examples = cells
                .iter()
                .take(3)
                .map(|cell| format!("{} on line {}", quote_text(&cell.text), cell.line))
                .join(", ");
            context.add_note(format!(
                "In {}, {} could not be read as {kind} and {} as missing: {examples}{}.",
                quote_text(self.name),
                pluralize(rows.len(), "cell"),
                if rows.len() == 1 { "counts" } else { "count" },
                if rows.len() > 3 { " and more" } else { "" },
            ));
            context.parsed.parse_failures.push(ParseFailures {
                column: self.name.to_owned(),
                count: rows.len(),
                cells,
            });
        }
        dictionary.codes.iter().map(|&code| values[code as usize])
    }
}
