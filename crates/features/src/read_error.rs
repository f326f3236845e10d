//! Locates a read error in the experiment.

use holdout_spec::{Diagnostic, JsonPath};
use holdout_table::ReadError;

/// Locates `error` at the option of `section` that resolves it, or else at `fallback_path`.
pub fn convert_read_error(error: ReadError, section: &str, fallback_path: &str) -> Diagnostic {
    let path = error
        .option
        .map_or(JsonPath::from_dotted(fallback_path), |option| JsonPath::from_dotted(section).key(&option));
    Diagnostic { choices: error.choices, ..path.to_diagnostic(error.message) }
}
