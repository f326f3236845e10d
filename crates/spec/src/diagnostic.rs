use std::fmt;

use serde::{Deserialize, Serialize};
use serde_json::Value;

use crate::text::format_list;

#[derive(Clone, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
#[serde(untagged)]
pub enum Segment {
    Key(String),
    Index(usize),
}

/// A path into the experiment's JSON, displayed as `models[2].penalty`.
#[derive(Clone, Debug, Default, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub struct JsonPath(pub Vec<Segment>);

impl JsonPath {
    /// From keys joined by dots, such as `split.window`.
    pub fn from_dotted(keys: &str) -> Self {
        keys.split('.').fold(Self::default(), |path, key| path.key(key))
    }

    pub fn key(&self, key: &str) -> Self {
        self.with_segment(Segment::Key(key.to_owned()))
    }

    pub fn index(&self, index: usize) -> Self {
        self.with_segment(Segment::Index(index))
    }

    fn with_segment(&self, segment: Segment) -> Self {
        Self(self.0.iter().cloned().chain([segment]).collect())
    }

    pub fn parent(&self) -> Self {
        Self(self.0[..self.0.len().saturating_sub(1)].to_vec())
    }

    pub fn starts_with(&self, prefix: &JsonPath) -> bool {
        self.0.starts_with(&prefix.0)
    }

    pub fn strip_prefix(&self, prefix: &JsonPath) -> Option<JsonPath> {
        self.0.strip_prefix(prefix.0.as_slice()).map(|rest| Self(rest.to_vec()))
    }

    pub fn join(&self, rest: &JsonPath) -> Self {
        Self([self.0.as_slice(), &rest.0].concat())
    }

    pub fn find<'a>(&self, root: &'a Value) -> Option<&'a Value> {
        self.0.iter().try_fold(root, |node, segment| match segment {
            Segment::Key(key) => node.get(key),
            Segment::Index(index) => node.get(index),
        })
    }

    pub fn find_mut<'a>(&self, root: &'a mut Value) -> Option<&'a mut Value> {
        self.0.iter().try_fold(root, |node, segment| match segment {
            Segment::Key(key) => node.get_mut(key),
            Segment::Index(index) => node.get_mut(index),
        })
    }

    pub fn to_diagnostic(&self, message: impl Into<String>) -> Diagnostic {
        Diagnostic { path: self.clone(), message: message.into(), choices: Vec::new() }
    }
}

impl fmt::Display for JsonPath {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.0.iter().enumerate().try_for_each(|(position, segment)| match segment {
            Segment::Key(key) if position == 0 => write!(f, "{key}"),
            Segment::Key(key) => write!(f, ".{key}"),
            Segment::Index(index) => write!(f, "[{index}]"),
        })
    }
}

/// An error that the user has to fix: a message, and the path of the field that it refers to.
#[derive(Clone, Debug, PartialEq, Eq, Hash, Serialize, Deserialize, thiserror::Error)]
pub struct Diagnostic {
    pub path: JsonPath,
    pub message: String,
    /// If the message asks a question, the values of the field that answer it.
    pub choices: Vec<String>,
}

impl Diagnostic {
    /// A diagnostic that refers to no single field.
    pub fn from_message(message: impl Into<String>) -> Self {
        JsonPath::default().to_diagnostic(message)
    }

    /// The same diagnostic, with its path prefixed by `parent`.
    pub fn with_parent(self, parent: &JsonPath) -> Self {
        Self { path: parent.join(&self.path), ..self }
    }
}

impl fmt::Display for Diagnostic {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        if !self.path.0.is_empty() {
            write!(f, "{}: ", self.path)?;
        }
        f.write_str(&self.message)?;
        if !self.choices.is_empty() {
            write!(
                f,
                " The choices are {}.",
                format_list(self.choices.iter().map(|choice| format!("\"{choice}\"")))
            )?;
        }
        Ok(())
    }
}
