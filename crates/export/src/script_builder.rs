//! Accumulates the text of a script.

use serde_json::Value;

use crate::language::Language;

pub struct ScriptBuilder {
    pub language: Language,
    pub body: String,
    /// Where the script differs from Holdout, or omits something.
    pub limitations: Vec<String>,
    /// The names of the models that have been written.
    pub models: Vec<String>,
    /// The code of each distinct recipe so far.
    recipes: Vec<String>,
}

impl ScriptBuilder {
    pub fn new(language: Language) -> Self {
        Self {
            language,
            body: String::new(),
            limitations: Vec::new(),
            models: Vec::new(),
            recipes: Vec::new(),
        }
    }

    pub fn write_line(&mut self, line: impl AsRef<str>) {
        self.body += line.as_ref();
        self.body.push('\n');
    }

    pub fn write_heading(&mut self, title: &str) {
        self.write_line(format!("\n# {title} {}\n", "-".repeat(76 - title.len())));
    }

    pub fn write_assignment(&mut self, name: &str, value: impl AsRef<str>) {
        self.write_line(self.language.format_assignment(name, value.as_ref()));
    }

    pub fn assign_literal(&mut self, name: &str, value: Value) {
        self.write_assignment(name, self.language.format_literal(&value));
    }

    /// Returns the name of the recipe with this code. `define` formats its definition, if it is new.
    pub fn define_recipe(&mut self, code: String, define: impl Fn(&str, &str) -> String) -> String {
        let known = self.recipes.iter().position(|recipe| *recipe == code);
        let name = format!("recipe_{}", known.unwrap_or(self.recipes.len()) + 1);
        if known.is_none() {
            self.write_line(define(&name, &code));
            self.recipes.push(code);
        }
        name
    }
}
