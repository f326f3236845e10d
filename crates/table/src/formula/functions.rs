//! The operators and functions, and the types that each takes.

use std::cmp::Ordering;

use super::node::{Node, Term};
use crate::{
    ColumnKind::{self, Boolean, Date, Number, Text},
    ReadError, Timestamp,
    text::quote_text,
    time::timestamp::DAY,
};

/// How each function is called, for messages.
const FUNCTIONS: [&str; 19] = [
    "abs(x)",
    "log(x)",
    "log10(x)",
    "log2(x)",
    "exp(x)",
    "sqrt(x)",
    "floor(x)",
    "ceil(x)",
    "round(x, digits)",
    "min(x, y)",
    "max(x, y)",
    "if(condition, then, otherwise)",
    "is_missing(x)",
    "year(date)",
    "quarter(date)",
    "month(date)",
    "day(date)",
    "weekday(date)",
    "hour(date)",
];

type Unary = (&'static str, ColumnKind, fn(f64) -> f64);
type Binary = (&'static str, fn(f64, f64) -> f64);

// libm gives the same bits in the browser and on the command line.
const UNARY: [Unary; 16] = [
    ("abs", Number, f64::abs),
    ("log", Number, libm::log),
    ("ln", Number, libm::log),
    ("log10", Number, libm::log10),
    ("log2", Number, libm::log2),
    ("exp", Number, libm::exp),
    ("sqrt", Number, f64::sqrt),
    ("floor", Number, f64::floor),
    ("ceil", Number, f64::ceil),
    ("round", Number, f64::round),
    ("year", Date, |time| Timestamp(time as i64).to_civil().year().into()),
    ("quarter", Date, |time| ((Timestamp(time as i64).to_civil().month() + 2) / 3).into()),
    ("month", Date, |time| Timestamp(time as i64).to_civil().month().into()),
    ("day", Date, |time| Timestamp(time as i64).to_civil().day().into()),
    ("weekday", Date, |time| Timestamp(time as i64).weekday() as f64 + 1.0),
    ("hour", Date, |time| Timestamp(time as i64).to_civil().hour().into()),
];

const BINARY: [Binary; 8] = [
    ("+", |x, y| x + y),
    ("-", |x, y| x - y),
    ("*", |x, y| x * y),
    ("/", |x, y| x / y),
    ("^", libm::pow),
    ("min", f64::min),
    ("max", f64::max),
    ("round", |x, digits| (x * libm::pow(10.0, digits)).round() / libm::pow(10.0, digits)),
];

/// Returns the kind of `node` for type checking, where a boolean counts as a number (1 or 0).
fn get_operand_kind(node: &Node) -> ColumnKind {
    if node.kind == Boolean { Number } else { node.kind }
}

fn build_arithmetic<'a>(name: &str, operands: [Node<'a>; 2]) -> Option<Node<'a>> {
    let &(name, apply) = BINARY.iter().find(|binary| binary.0 == name)?;
    let apply = match (name, get_operand_kind(&operands[0]), get_operand_kind(&operands[1])) {
        (_, Number, Number) => apply,
        ("-", Date, Date) => |later, earlier| (later - earlier) / DAY as f64,
        _ => return None,
    };
    Some(Node { kind: Number, term: Term::Binary(name, apply, Box::new(operands)) })
}

pub(super) fn build_operator<'a>(
    operator: &str,
    left: Node<'a>,
    right: Node<'a>,
) -> Result<Node<'a>, ReadError> {
    let mut operands = [left, right];
    // A text literal such as "2024-01-31" is parsed as a date if the other operand is a date.
    if operands.iter().any(|operand| operand.kind == Date) {
        for operand in &mut operands {
            if let Term::Text(text) = operand.term {
                *operand = Node { kind: Date, term: Term::Number(text.parse::<Timestamp>()?.0 as f64) };
            }
        }
    }
    let kinds = [operands[0].kind, operands[1].kind];
    let predicate: Option<fn(Ordering) -> bool> = match operator {
        "=" => Some(Ordering::is_eq),
        "!=" => Some(Ordering::is_ne),
        "<" => Some(Ordering::is_lt),
        "<=" => Some(Ordering::is_le),
        ">" => Some(Ordering::is_gt),
        ">=" => Some(Ordering::is_ge),
        _ => None,
    };
    let node = match (predicate, operator) {
        (Some(predicate), _) => (get_operand_kind(&operands[0]) == get_operand_kind(&operands[1]))
            .then(|| Node { kind: Boolean, term: Term::Compare(predicate, Box::new(operands)) }),
        (_, "and" | "or") => (kinds == [Boolean; 2])
            .then(|| Node { kind: Boolean, term: Term::Logic(operator == "or", Box::new(operands)) }),
        _ => build_arithmetic(operator, operands),
    };
    node.ok_or_else(|| {
        let [left, right] = kinds.map(describe_kind);
        let hint = if kinds.contains(&Date) { " Write a date in quotes, like \"2024-01-31\"." } else { "" };
        ReadError::new(format!("The operator \"{operator}\" cannot be applied to {left} and {right}.{hint}"))
    })
}

fn describe_kind(kind: ColumnKind) -> &'static str {
    match kind {
        Number => "a number",
        Text => "text",
        Date => "a date",
        Boolean => "a condition",
    }
}

pub(super) fn build_call<'a>(source_name: &str, mut arguments: Vec<Node<'a>>) -> Result<Node<'a>, ReadError> {
    let name = source_name.to_lowercase();
    let argument_kinds =
        arguments.iter().map(|argument| describe_kind(argument.kind)).collect::<Vec<_>>().join(", ");
    let node = match (name.as_str(), arguments.as_slice()) {
        ("is_missing", [_]) => {
            Some(Node { kind: Boolean, term: Term::IsMissing(Box::new(arguments.remove(0))) })
        }
        ("not", [inner]) if inner.kind == Boolean => Some(Node {
            kind: Boolean,
            term: Term::Unary("not", |flag| 1.0 - flag, Box::new(arguments.remove(0))),
        }),
        ("if", [condition, then, otherwise])
            if condition.kind == Boolean && get_operand_kind(then) == get_operand_kind(otherwise) =>
        {
            let kind = if then.kind == otherwise.kind { then.kind } else { Number };
            arguments.try_into().ok().map(|parts| Node { kind, term: Term::If(parts) })
        }
        (_, [inner]) => {
            let unary = UNARY.iter().find(|unary| unary.0 == name && unary.1 == get_operand_kind(inner));
            unary.map(|&(name, _, apply)| Node {
                kind: Number,
                term: Term::Unary(name, apply, Box::new(arguments.remove(0))),
            })
        }
        _ => arguments.try_into().ok().and_then(|operands| build_arithmetic(&name, operands)),
    };
    node.ok_or_else(|| {
        ReadError::new(match FUNCTIONS.iter().find(|usage| usage.split('(').next() == Some(&name)) {
            Some(usage) => format!("{usage} does not accept these arguments: {argument_kinds}."),
            None if name == "not" || name == "ln" => {
                format!("\"{name}\" does not accept these arguments: {argument_kinds}.")
            }
            None => format!("There is no function named {}.", quote_text(source_name)),
        })
    })
}
