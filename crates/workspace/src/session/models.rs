//! Saves each opened model file as a workspace, so that Home lists it and its new rows survive a reload.

use holdout_spec::ExperimentJson;
use holdout_storage::{StoredWorkspace, Workspace};
use reactive_graph::prelude::*;
use serde_json::json;

use super::Session;
use crate::{DataFile, Route, Snapshot};

/// The prefix of a model route's source that holds the hash of a saved model file.
pub const LOCAL_MODEL_PREFIX: &str = "local:";

/// Returns the route's source for the model file with `hash`, which is also the ID of its workspace.
pub fn format_model_source(hash: u64) -> String {
    format!("{LOCAL_MODEL_PREFIX}{hash:016x}")
}

pub(super) fn get_model_route(stored: &StoredWorkspace) -> Route {
    Route::Model { source: format_model_source(stored.work.file.unwrap_or_default()), is_embed: false }
}

impl Session {
    /// Opens the model file `bytes` with the state that was saved for it, or else under `title`. Returns its route.
    pub async fn open_model(self, title: &str, bytes: Vec<u8>) -> Route {
        let file = self.blobs.create_file(title, bytes);
        let id = format_model_source(file.hash());
        if self.model_id.read_untracked().as_ref() != Some(&id) {
            let saved = self.autosave.load_workspace(&id).await.ok().flatten();
            let (stored, files) = saved.map(|(stored, project)| (stored, project.files)).unzip();
            self.autosave.set_base_revision(&id, stored.as_ref());
            self.model_file
                .set(Some(file.with_source(stored.as_ref().map_or(title, |stored| stored.work.title()))));
            let local_state = stored.map(|stored| stored.local).unwrap_or_default();
            self.model_state.load_stored(local_state, &self.create_files(files.unwrap_or_default()));
            self.model_id.set(Some(id.clone()));
        }
        Route::Model { source: id, is_embed: false }
    }

    /// Returns the bytes of the open or saved model file that the route's `source` names.
    pub async fn find_model_bytes(self, source: &str) -> Option<Vec<u8>> {
        let is_match = |file: &DataFile| format_model_source(file.hash()) == source;
        let file = match self.model_file.get_untracked().filter(is_match) {
            Some(file) => file,
            None => {
                let (_, project) = self.autosave.load_workspace(source).await.ok()??;
                self.create_files(project.files).into_iter().find(is_match)?
            }
        };
        Some(file.bytes().to_vec())
    }

    pub(super) fn create_model_snapshot(self) -> Option<Snapshot> {
        let file = self.model_file.get()?;
        let experiment = ExperimentJson(json!({"title": file.source}));
        let workspace = Workspace { experiment, file: Some(file.hash()), ..Workspace::default() };
        Some(Snapshot {
            is_model: true,
            ..Snapshot::new(workspace, Vec::new(), Some(file), self.model_state)
        })
    }

    pub(super) fn close_model(self) {
        self.model_id.set(None);
        self.model_file.set(None);
        self.model_state.clear();
    }
}
