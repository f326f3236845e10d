use std::any::Any;

use holdout_authoring::create_default_experiment;
use holdout_spec::{ExperimentJson, JsonPath};
use holdout_table::{ParsedTable, ReadOptions};
use serde::Deserialize;

use crate::DataFile;

/// A data file and the table that was parsed from it.
pub struct LoadedTable {
    /// A hash of the file's bytes, its source and `options`.
    pub key: u64,
    pub file: DataFile,
    pub options: ReadOptions,
    pub parsed: ParsedTable,
    /// What the [`Backend`](crate::platform::Backend) needs to send the table to a worker.
    pub backend_data: Box<dyn Any + Send + Sync>,
}

impl PartialEq for LoadedTable {
    fn eq(&self, other: &Self) -> bool {
        self.key == other.key
    }
}

impl LoadedTable {
    pub fn create_default_experiment(&self) -> ExperimentJson {
        self.add_read_options(create_default_experiment(&self.file.source, &self.parsed))
    }

    /// Sets `data.read` in `document` to this table's options, unless those are the defaults.
    pub fn add_read_options(&self, mut document: ExperimentJson) -> ExperimentJson {
        if self.options != ReadOptions::default() {
            document.set(&JsonPath::from_dotted("data.read"), serde_json::to_value(&self.options).ok());
        }
        document
    }
}

/// Returns the document's `data.read`, or the defaults if it is absent or invalid.
pub(crate) fn get_read_options(document: &ExperimentJson) -> ReadOptions {
    let options = document.get(&JsonPath::from_dotted("data.read"));
    options.and_then(|options| ReadOptions::deserialize(options).ok()).unwrap_or_default()
}
