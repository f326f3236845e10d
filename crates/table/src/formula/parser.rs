//! Precedence climbing (Pratt, 1973). Names and types are checked as the tree is built.

use super::{
    functions,
    node::{Node, Term},
    tokens::{Token, tokenize},
};
use crate::{ColumnKind, ReadError, Table, text::quote_text};

/// Keeps the recursion within a browser's stack.
const MAX_TOKENS: usize = 400;

const NOT: u8 = 3;
const COMPARISON: u8 = 4;
const NEGATION: u8 = 7;
const POWER: u8 = 8;

fn get_precedence(operator: &str) -> Option<u8> {
    Some(match operator {
        "or" => 1,
        "and" => 2,
        "=" | "!=" | "<" | "<=" | ">" | ">=" => COMPARISON,
        "+" | "-" => 5,
        "*" | "/" => 6,
        "^" => POWER,
        _ => return None,
    })
}

pub(super) fn parse_formula<'a>(formula: &'a str, table: &'a Table) -> Result<Node<'a>, ReadError> {
    let mut tokens = tokenize(formula)?;
    if tokens.is_empty() || tokens.len() > MAX_TOKENS {
        return Err(ReadError::new(if tokens.is_empty() {
            "The formula is empty."
        } else {
            "The formula is too long."
        }));
    }
    tokens.reverse();
    let mut parser = Parser { tokens, table };
    let node = parser.parse_expression(0)?;
    if parser.tokens.is_empty() { Ok(node) } else { Err(parser.create_syntax_error("an operator")) }
}

struct Parser<'a> {
    /// The remaining tokens in reverse order.
    tokens: Vec<(Token<'a>, &'a str)>,
    table: &'a Table,
}

impl<'a> Parser<'a> {
    fn create_syntax_error(&self, expected: &str) -> ReadError {
        ReadError::new(match self.tokens.last() {
            Some((_, text)) => format!("The formula is missing {expected} before {}.", quote_text(text)),
            None => format!("The formula is missing {expected} at the end."),
        })
    }

    fn consume_symbol(&mut self, symbol: &'static str) -> bool {
        self.tokens.pop_if(|(token, _)| *token == Token::Symbol(symbol)).is_some()
    }

    fn expect_closing_bracket(&mut self) -> Result<(), ReadError> {
        if self.consume_symbol(")") { Ok(()) } else { Err(self.create_syntax_error("a closing bracket")) }
    }

    fn parse_expression(&mut self, min_precedence: u8) -> Result<Node<'a>, ReadError> {
        let mut left = self.parse_operand()?;
        let mut has_compared = false;
        while let Some(&(Token::Symbol(operator), _)) = self.tokens.last()
            && let Some(level) = get_precedence(operator).filter(|&level| level >= min_precedence)
        {
            if level == COMPARISON && std::mem::replace(&mut has_compared, true) {
                return Err(ReadError::new("Join two comparisons with \"and\", like 1 < x and x < 5."));
            }
            self.tokens.pop();
            let right = self.parse_expression(if level == POWER { level } else { level + 1 })?;
            left = functions::build_operator(operator, left, right)?;
        }
        Ok(left)
    }

    fn parse_operand(&mut self) -> Result<Node<'a>, ReadError> {
        let is_operand =
            |token: &Token| !matches!(token, Token::Symbol(sign) if !["(", "-", "+", "not"].contains(sign));
        let Some((token, _)) = self.tokens.pop_if(|(token, _)| is_operand(token)) else {
            return Err(self.create_syntax_error("a number or a column"));
        };
        let constant = |kind, number| Node { kind, term: Term::Number(number) };
        match token {
            Token::Number(number) => Ok(constant(ColumnKind::Number, number)),
            Token::Text(text) => Ok(Node { kind: ColumnKind::Text, term: Term::Text(text) }),
            Token::Column(name) => self.resolve_column(name),
            Token::Identifier(name) if self.consume_symbol("(") => {
                functions::build_call(name, self.parse_arguments()?)
            }
            Token::Identifier(name) => self.resolve_column(name).or_else(|error| {
                let flag = name.to_lowercase().parse::<bool>().map_err(|_| error)?;
                Ok(constant(ColumnKind::Boolean, flag.into()))
            }),
            Token::Symbol("(") => {
                let inner = self.parse_expression(0)?;
                self.expect_closing_bracket().map(|()| inner)
            }
            Token::Symbol("not") => functions::build_call("not", vec![self.parse_expression(NOT)?]),
            Token::Symbol(sign) => functions::build_operator(
                sign,
                constant(ColumnKind::Number, 0.0),
                self.parse_expression(NEGATION)?,
            ),
        }
    }

    fn parse_arguments(&mut self) -> Result<Vec<Node<'a>>, ReadError> {
        let mut arguments = vec![self.parse_expression(0)?];
        while self.consume_symbol(",") {
            arguments.push(self.parse_expression(0)?);
        }
        self.expect_closing_bracket().map(|()| arguments)
    }

    fn resolve_column(&self, name: &str) -> Result<Node<'a>, ReadError> {
        let column = self.table.get_column(name).ok_or_else(|| {
            let has_prefix = |known: &&String| known.to_lowercase().starts_with(&name.to_lowercase());
            let hint = match self.table.columns.iter().map(|column| &column.name).find(has_prefix) {
                Some(known) => format!("Did you mean [{known}]?"),
                None => "Put text in quotes.".to_owned(),
            };
            ReadError::new(format!("{} {hint}", ReadError::from_unknown_column(name)))
        })?;
        Ok(Node { kind: column.kind(), term: Term::Column(&column.values) })
    }
}
