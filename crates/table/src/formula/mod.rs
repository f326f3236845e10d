//! Row filters and computed columns. A formula reads one row at a time, so it cannot leak future values.

mod functions;
mod node;
mod parser;
mod tokens;

use node::{Node, Value};
use tokens::Token;

use crate::{Column, ColumnKind, ReadError, Table, Timestamp, Values};

impl Table {
    /// A column computed from the others, such as `log(price / area)`. A missing input gives a missing result.
    pub fn compute_column(&self, name: &str, formula: &str) -> Result<Column, ReadError> {
        self.compute_column_with_labels(name, formula, &format_row_number)
    }

    /// Like `compute_column`, with `label` to name the row in an error message.
    pub fn compute_column_with_labels(
        &self,
        name: &str,
        formula: &str,
        label: &dyn Fn(usize) -> String,
    ) -> Result<Column, ReadError> {
        let node = parser::parse_formula(formula, self)?;
        let cells = evaluate_rows(&node, self.row_count(), label)?;
        let numbers = cells.iter().map(|cell| cell.as_number());
        let values = match node.kind {
            ColumnKind::Number => Values::Number(numbers.map(|number| number.unwrap_or(f64::NAN)).collect()),
            ColumnKind::Boolean => Values::Boolean(numbers.map(|flag| flag.unwrap_or(f64::NAN)).collect()),
            ColumnKind::Date => {
                Values::Date(numbers.map(|seconds| Some(Timestamp(seconds? as i64))).collect())
            }
            ColumnKind::Text => Values::from_text(cells.iter().map(|cell| cell.as_text())),
        };
        Ok(Column::new(name, values))
    }

    /// A condition, such as `age >= 18 and home = "rent"`, in each row. `None` where it depends on a missing value.
    pub fn evaluate_condition(&self, condition: &str) -> Result<Vec<Option<bool>>, ReadError> {
        let node = parser::parse_formula(condition, self)?;
        if node.kind != ColumnKind::Boolean {
            return Err(ReadError::new("A filter must be true or false for each row, like price > 100."));
        }
        let cells = evaluate_rows(&node, self.row_count(), &format_row_number)?;
        Ok(cells.iter().map(|cell| cell.as_bool()).collect())
    }
}

/// Returns the identifiers in `formula` that may be column names.
pub fn list_formula_names(formula: &str) -> Vec<&str> {
    let name = |(token, _)| match token {
        Token::Column(name) | Token::Identifier(name) => Some(name),
        _ => None,
    };
    tokens::tokenize(formula).unwrap_or_default().into_iter().filter_map(name).collect()
}

fn format_row_number(row: usize) -> String {
    format!("row {}", row + 1)
}

fn evaluate_rows<'a>(
    node: &'a Node,
    row_count: usize,
    label: &dyn Fn(usize) -> String,
) -> Result<Vec<Value<'a>>, ReadError> {
    let create_error = |row: usize, expression: String| {
        ReadError::new(format!(
            "In {}, the formula computes {expression}, which is not a finite number.",
            label(row)
        ))
    };
    (0..row_count)
        .map(|row| node.evaluate_row(row).map_err(|expression| create_error(row, expression)))
        .collect()
}
