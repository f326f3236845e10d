use std::sync::Arc;

use holdout_storage::{Project, StoredLocalState, Workspace};
use itertools::Itertools;

use crate::{DataFile, LocalState, RunRecord};

/// A study, a quick forecast or a model file as a value, to save or to share.
pub struct Snapshot {
    pub workspace: Workspace,
    pub runs: Vec<Arc<RunRecord>>,
    /// The workspace's data file, unless that is an example or is not loaded.
    pub file: Option<DataFile>,
    /// The file that `local` refers to.
    pub new_rows: Option<DataFile>,
    pub(crate) local: StoredLocalState,
    pub(crate) is_model: bool,
}

impl Snapshot {
    pub(crate) fn new(
        workspace: Workspace,
        runs: Vec<Arc<RunRecord>>,
        file: Option<DataFile>,
        local_state: LocalState,
    ) -> Self {
        let (local, new_rows) = (local_state.to_stored(), local_state.get_new_rows());
        Self { workspace, runs, file, new_rows, local, is_model: false }
    }

    /// Lists the distinct data files of the workspace and its runs, without examples.
    pub fn list_files(&self) -> Vec<DataFile> {
        let files = self.file.iter().chain(self.runs.iter().map(|record| &record.file));
        files.filter(|file| !file.is_example()).unique_by(|file| file.hash()).cloned().collect()
    }

    pub fn to_project(&self) -> Project {
        Project {
            work: self.workspace.clone(),
            runs: self.runs.iter().map(|record| record.to_stored_run()).collect(),
            files: self.list_files().iter().map(|file| file.bytes().to_vec().into()).collect(),
        }
    }
}
