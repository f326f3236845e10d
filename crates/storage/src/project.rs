use std::sync::Arc;

use holdout_authoring::AutoForecastOptions;
use holdout_spec::{Device, ExperimentJson, Results};
use holdout_study::DeviceChoice;
use serde::{Deserialize, Serialize};
use serde_bytes::ByteBuf;
use serde_json::{Map, Value};

use crate::VersionedFormat;

/// The user's current document: a study, or a quick forecast.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(default)]
pub struct Workspace {
    /// For a quick forecast, only the title and the source.
    pub experiment: ExperimentJson,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub forecast: Option<AutoForecastOptions>,
    pub device: DeviceChoice,
    /// The hash of the data file. Examples ship with Holdout, and have none.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub file: Option<u64>,
}

impl Workspace {
    pub fn title(&self) -> &str {
        self.experiment.get_text("title").filter(|title| !title.trim().is_empty()).unwrap_or("Untitled")
    }

    pub fn source(&self) -> &str {
        self.experiment.get_text("data.source").unwrap_or_default()
    }

    /// Pins the device, so that everyone who runs the workspace reproduces `results`.
    pub fn with_pinned_device(self, results: Option<&Results>) -> Self {
        let on_gpu =
            results.map_or(self.device == DeviceChoice::Gpu, |results| results.run.device == Device::Gpu);
        Self { device: if on_gpu { DeviceChoice::Gpu } else { DeviceChoice::Cpu }, ..self }
    }
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct StoredRun {
    pub experiment: ExperimentJson,
    pub file: Option<u64>,
    pub results: Arc<Results>,
}

impl VersionedFormat for StoredRun {
    const KIND: &str = "run";
}

/// A project file: the workspace, its runs, and the data files that they refer to by hash.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Project {
    pub work: Workspace,
    /// Oldest first. The last may be unfinished.
    pub runs: Vec<StoredRun>,
    pub files: Vec<ByteBuf>,
}

impl Project {
    /// `data` is None for an example.
    pub fn from_run(experiment: ExperimentJson, data: Option<Vec<u8>>, results: Results) -> Self {
        let file = data.as_deref().map(holdout_codec::hash_bytes);
        let work = Workspace { experiment: experiment.clone(), file, ..Workspace::default() }
            .with_pinned_device(Some(&results));
        Self {
            work,
            runs: vec![StoredRun { experiment, file, results: results.into() }],
            files: data.into_iter().map(ByteBuf::from).collect(),
        }
    }
}

impl VersionedFormat for Project {
    const KIND: &str = "project";
}

/// A project in the browser's storage. Its runs and files are stored separately under these keys, so that an edit
/// rewrites neither.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct StoredWorkspace {
    pub work: Workspace,
    pub runs: Vec<String>,
    pub files: Vec<String>,
    /// Milliseconds since 1970.
    pub changed: f64,
    #[serde(default)]
    pub local: StoredLocalState,
    /// Whether `work.file` is a model file. `work.experiment` then holds only a title.
    #[serde(default)]
    pub is_model: bool,
}

/// The part of a saved workspace that links and project files leave out.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(default)]
pub struct StoredLocalState {
    /// The values of the views' controls, where they differ from the defaults.
    pub settings: Map<String, Value>,
    /// The name and the hash of the file whose rows are predicted.
    pub new_rows: Option<(String, u64)>,
    /// The hash of the link or the project file that the workspace was opened from.
    pub origin: Option<u64>,
    /// The hash of the data that the link was made with.
    pub fingerprint: Option<u64>,
}

impl VersionedFormat for StoredWorkspace {
    const KIND: &str = "work";
}

impl StoredWorkspace {
    /// A hash of the content, excluding `changed` and `local`. Two tabs conflict only if their revisions differ.
    pub fn compute_revision(&self) -> u64 {
        holdout_codec::hash_value(&(&self.work, &self.runs, &self.files))
    }

    pub fn format_file_key(hash: u64) -> String {
        format!("{hash:016x}")
    }

    /// Lists the keys of the data files and of the new rows.
    pub fn list_file_keys(&self) -> Vec<String> {
        let new_rows_key = self.local.new_rows.as_ref().map(|(_, hash)| Self::format_file_key(*hash));
        self.files.iter().cloned().chain(new_rows_key).collect()
    }

    /// Lists the keys of the runs and of all files.
    pub fn list_keys(&self) -> Vec<String> {
        [self.runs.clone(), self.list_file_keys()].concat()
    }
}
