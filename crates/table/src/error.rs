use serde::{Deserialize, Serialize};

/// Why a file, a series or a formula could not be read.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, thiserror::Error)]
#[error("{message}")]
pub struct ReadError {
    pub message: String,
    /// The key, in `ReadOptions` or `TimeOptions`, of the option that resolves the error.
    pub option: Option<String>,
    /// The values that the option may take.
    pub choices: Vec<String>,
}

impl ReadError {
    pub fn new(message: impl Into<String>) -> Self {
        Self { message: message.into(), option: None, choices: Vec::new() }
    }

    pub(crate) fn with_choices<T: ToString>(message: String, option: &str, choices: &[T]) -> Self {
        let choices = choices.iter().map(T::to_string).collect();
        Self { message, option: Some(option.to_owned()), choices }
    }

    pub(crate) fn from_unknown_column(name: &str) -> Self {
        Self::new(format!("There is no column named \"{name}\"."))
    }
}
