//! The syntax in which the two languages differ.

use itertools::Itertools;
use serde_json::Value;

const LINE_WIDTH: usize = 100;

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Language {
    R,
    Python,
}

impl Language {
    pub const ALL: [Self; 2] = [Self::R, Self::Python];

    pub fn label(self) -> &'static str {
        self.select("R", "Python")
    }

    pub fn file_name(self) -> &'static str {
        self.select("study.R", "study.py")
    }

    pub(crate) fn command(self) -> &'static str {
        self.select("Rscript study.R", "python study.py")
    }

    pub(crate) fn requirements_file_name(self) -> &'static str {
        self.select("install.R", "requirements.txt")
    }

    pub(crate) fn install_command(self) -> &'static str {
        self.select("Rscript install.R", "python -m pip install -r requirements.txt")
    }

    pub(crate) fn select<T>(self, r: T, python: T) -> T {
        if self == Self::R { r } else { python }
    }

    /// A string literal. Nothing in it can end the string or the line, so it is safe in a comment too.
    pub(crate) fn quote_string(self, text: &str) -> String {
        let escaped = text.chars().map(|character| match character {
            '"' | '\\' => format!("\\{character}"),
            ' '..='~' => character.into(),
            // An R string cannot contain NUL.
            '\0' => " ".into(),
            '\u{1}'..='\u{ffff}' => format!("\\u{:04x}", u32::from(character)),
            _ => format!("\\U{:08x}", u32::from(character)),
        });
        format!("\"{}\"", escaped.format(""))
    }

    pub(crate) fn format_literal(self, value: &Value) -> String {
        match value {
            Value::Null | Value::Object(_) => self.select("NULL", "None").into(),
            Value::Bool(true) => self.select("TRUE", "True").into(),
            Value::Bool(false) => self.select("FALSE", "False").into(),
            Value::Number(number) => number.to_string().trim_end_matches(".0").into(),
            Value::String(text) => self.quote_string(text),
            Value::Array(items) => {
                let (open, close) = self.select(("c(", ")"), ("[", "]"));
                self.format_delimited(
                    open,
                    items.iter().map(|item| self.format_literal(item)).collect(),
                    close,
                    true,
                )
            }
        }
    }

    pub(crate) fn format_assignment(self, name: &str, value: &str) -> String {
        format!("{name} {} {value}", self.select("<-", "="))
    }

    pub(crate) fn format_column(self, table: &str, name: &str) -> String {
        let name = self.quote_string(name);
        self.select(format!("{table}[[{name}]]"), format!("{table}[{name}]"))
    }

    pub(crate) fn format_named_argument(self, name: &str, value: impl AsRef<str>) -> String {
        format!("{name}{}{}", self.select(" = ", "="), value.as_ref())
    }

    /// Named arguments. Null values are omitted.
    pub(crate) fn format_named_arguments<'a>(
        self,
        values: impl IntoIterator<Item = (&'a str, Value)>,
    ) -> Vec<String> {
        let given = values.into_iter().filter(|(_, value)| !value.is_null());
        given.map(|(name, value)| self.format_named_argument(name, self.format_literal(&value))).collect()
    }

    pub(crate) fn format_record(self, fields: impl IntoIterator<Item = (String, String)>) -> String {
        self.format_call(
            self.select("list", "dict"),
            fields.into_iter().map(|(name, value)| self.format_named_argument(&name, value)),
        )
    }

    pub(crate) fn format_call(self, function: &str, arguments: impl IntoIterator<Item = String>) -> String {
        self.format_delimited(&format!("{function}("), arguments.into_iter().collect(), ")", false)
    }

    pub(crate) fn format_literal_call(
        self,
        function: &str,
        values: impl IntoIterator<Item = Value>,
    ) -> String {
        self.format_call(function, values.into_iter().map(|value| self.format_literal(&value)))
    }

    /// On one line if it fits. Otherwise one item per line or, if `packed`, as many as fit.
    fn format_delimited(self, open: &str, items: Vec<String>, close: &str, packed: bool) -> String {
        let joined = items.join(", ");
        if open.len() + joined.len() < LINE_WIDTH - 12 && !joined.contains('\n') {
            return format!("{open}{joined}{close}");
        }
        let lines = items.into_iter().coalesce(|line, item| {
            if packed && line.len() + item.len() < LINE_WIDTH - 16 {
                Ok(format!("{line}, {item}"))
            } else {
                Err((line, item))
            }
        });
        format!("{open}\n{}\n{close}", self.indent(&lines.collect_vec().join(",\n")))
    }

    pub(crate) fn indent(self, code: &str) -> String {
        code.lines().map(|line| format!("{}{line}", self.select("  ", "    "))).join("\n")
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn text_cannot_leave_its_quotes_or_its_line() {
        let text = Language::R.quote_string("a\"); quit() # \\\n\r\u{202e}é😀");
        assert_eq!(text, r#""a\"); quit() # \\\u000a\u000d\u202e\u00e9\U0001f600""#);
    }
}
