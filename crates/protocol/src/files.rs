//! Requests that read or write files.

use holdout_dataset::{DatasetRequest, Fold};
use holdout_spec::{Diagnostic, JsonPath};
use holdout_table::{ReadOptions, Spreadsheet, check_file_size};
use serde::{Deserialize, Serialize};

/// Parses the file whose chunks were sent before this request.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct ReadRequest {
    /// The key under which the table is stored.
    pub key: u64,
    pub options: ReadOptions,
}

/// Parses a synthetic file, so that the browser has JIT-compiled the reader before a real file arrives.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct WarmUpRequest;

/// Writes an xlsx file.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct WorkbookRequest(pub Spreadsheet);

/// Packs exported scripts with the files that they read.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct BundleRequest {
    pub dataset: DatasetRequest,
    /// Whether the series is written after its derivations and date range are applied, or before.
    pub is_derived: bool,
    /// Whether data.csv also needs the precomputed features forward-filled.
    pub uses_forward_fill: bool,
    /// The features that the scripts cannot compute themselves.
    pub precomputed_features: Vec<String>,
    /// The holidays that the recipes name.
    pub holidays: Vec<String>,
    /// By stage.
    pub folds: Vec<(String, Vec<Fold>)>,
    /// Of the test rows, by model.
    pub predictions: Vec<(String, Vec<f64>)>,
    /// Each file's name and text.
    pub text_files: Vec<(String, String)>,
}

impl BundleRequest {
    /// Ends the name of a precomputed feature's column in data.csv.
    pub const PRECOMPUTED_SUFFIX: &str = " (precomputed)";
    /// Ends the name of the forward-filled copy of such a column.
    pub const FILLED_SUFFIX: &str = " (forward-filled)";
}

/// Checks the reader's limit on the file size, and reports it at `data.source`.
pub fn check_source_size(bytes: u64) -> Result<(), Diagnostic> {
    check_file_size(bytes).map_err(|error| JsonPath::from_dotted("data.source").to_diagnostic(error.message))
}
