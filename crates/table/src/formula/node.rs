//! The type-checked syntax tree of a formula, and its evaluation on one row.

use std::cmp::Ordering;

use crate::{ColumnKind, Values};

pub(super) struct Node<'a> {
    pub kind: ColumnKind,
    pub term: Term<'a>,
}

pub(super) enum Term<'a> {
    Number(f64),
    Text(&'a str),
    Column(&'a Values),
    Unary(&'static str, fn(f64) -> f64, Box<Node<'a>>),
    Binary(&'static str, fn(f64, f64) -> f64, Box<[Node<'a>; 2]>),
    Compare(fn(Ordering) -> bool, Box<[Node<'a>; 2]>),
    /// Holds the operand value that short-circuits: true for "or", false for "and".
    Logic(bool, Box<[Node<'a>; 2]>),
    If(Box<[Node<'a>; 3]>),
    IsMissing(Box<Node<'a>>),
}

/// Booleans are 0 and 1, and dates are seconds.
#[derive(Clone, Copy, PartialEq, PartialOrd)]
pub(super) enum Value<'a> {
    Missing,
    Number(f64),
    Text(&'a str),
}

impl<'a> Value<'a> {
    fn from_bool(flag: bool) -> Self {
        Value::Number(flag.into())
    }

    pub fn as_number(self) -> Option<f64> {
        if let Value::Number(number) = self { Some(number) } else { None }
    }

    pub fn as_text(self) -> Option<&'a str> {
        if let Value::Text(text) = self { Some(text) } else { None }
    }

    pub fn as_bool(self) -> Option<bool> {
        self.as_number().map(|number| number != 0.0)
    }
}

impl<'a> Node<'a> {
    /// Evaluates the node on `row`. The error is the text of the operation whose result is not finite. A branch
    /// that is not taken is not evaluated.
    pub fn evaluate_row(&self, row: usize) -> Result<Value<'a>, String> {
        let finite = |number: f64| number.is_finite().then_some(Value::Number(number));
        Ok(match &self.term {
            Term::Number(number) => Value::Number(*number),
            Term::Text(text) => Value::Text(text),
            Term::Column(values) => match values {
                Values::Number(numbers) | Values::Boolean(numbers) => finite(numbers[row]),
                Values::Date(dates) => dates[row].map(|date| Value::Number(date.0 as f64)),
                Values::Text { levels, codes } => {
                    levels.get(codes[row] as usize).map(|level| Value::Text(level))
                }
            }
            .unwrap_or(Value::Missing),
            Term::Unary(name, apply, inner) => match inner.evaluate_row(row)?.as_number() {
                Some(x) => finite(apply(x)).ok_or_else(|| format!("{name}({x})"))?,
                None => Value::Missing,
            },
            Term::Binary(name, apply, operands) => {
                match operands[0]
                    .evaluate_row(row)?
                    .as_number()
                    .zip(operands[1].evaluate_row(row)?.as_number())
                {
                    Some((x, y)) => finite(apply(x, y)).ok_or_else(|| format!("{x} {name} {y}"))?,
                    None => Value::Missing,
                }
            }
            Term::Compare(predicate, operands) => {
                match (operands[0].evaluate_row(row)?, operands[1].evaluate_row(row)?) {
                    (Value::Missing, _) | (_, Value::Missing) => Value::Missing,
                    (left, right) => Value::from_bool(left.partial_cmp(&right).is_some_and(predicate)),
                }
            }
            // Three-valued logic, as in R and SQL.
            Term::Logic(short_circuit, operands) => match operands[0].evaluate_row(row)?.as_bool() {
                Some(left) if left == *short_circuit => Value::from_bool(left),
                Some(_) => operands[1].evaluate_row(row)?,
                None if operands[1].evaluate_row(row)?.as_bool() == Some(*short_circuit) => {
                    Value::from_bool(*short_circuit)
                }
                None => Value::Missing,
            },
            Term::If(parts) => match parts[0].evaluate_row(row)?.as_bool() {
                Some(condition) => parts[if condition { 1 } else { 2 }].evaluate_row(row)?,
                None => Value::Missing,
            },
            Term::IsMissing(inner) => Value::from_bool(inner.evaluate_row(row)? == Value::Missing),
        })
    }
}
