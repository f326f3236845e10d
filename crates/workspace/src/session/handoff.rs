//! The payload that an embed sends to the tab that "Open in Holdout" opens.

use holdout_codec::{decode, encode};
use holdout_spec::Diagnostic;
use holdout_storage::{Project, StoredLocalState};
use reactive_graph::prelude::*;
use serde::{Deserialize, Serialize};
use serde_bytes::ByteBuf;

use super::Session;
use crate::{LocalState, Route, Snapshot};

/// The tab may run a later release than the embed, so a new field needs a default.
#[derive(Serialize, Deserialize)]
struct Handoff {
    /// `None` for a model file, which the tab's URL names.
    project: Option<Project>,
    local: StoredLocalState,
    new_rows: Option<ByteBuf>,
}

impl Session {
    /// Returns what an embed displays, with its data file and only its current run.
    pub fn create_embed_snapshot(self) -> Option<Snapshot> {
        match *self.router.route.read() {
            Route::Model { .. } => self.create_model_snapshot(),
            _ => Some(Snapshot {
                runs: self.runner.get_current_run().into_iter().collect(),
                ..self.create_snapshot()?
            }),
        }
    }

    pub fn encode_handoff(self) -> Vec<u8> {
        encode(&self.create_embed_snapshot().map(|snapshot| Handoff {
            project: (!snapshot.is_model).then(|| snapshot.to_project()),
            new_rows: snapshot.new_rows.map(|file| file.bytes().to_vec().into()),
            local: StoredLocalState { origin: None, ..snapshot.local },
        }))
    }

    /// Opens the workspace from the embed that opened this tab, and returns its route. Returns `None` if there is none.
    pub(crate) async fn open_handoff_workspace(self) -> Result<Option<Route>, Diagnostic> {
        let Some(mut handoff) = self.receive_handoff().await? else { return Ok(None) };
        let Some(project) = handoff.project.take() else { return Ok(None) };
        let route = self.open_project(project).await?;
        self.load_handoff_state(self.get_local_state(route == Route::QuickForecast), handoff);
        Ok(Some(route))
    }

    /// Gives the open model file the new rows and the settings from the embed that opened this tab, if one did.
    pub async fn load_model_handoff(self) {
        match self.receive_handoff().await {
            Ok(Some(handoff)) => self.load_handoff_state(self.model_state, handoff),
            Ok(None) => {}
            Err(diagnostic) => self.notifications.show_alert(diagnostic.message),
        }
    }

    async fn receive_handoff(self) -> Result<Option<Handoff>, Diagnostic> {
        let Some(bytes) = self.browser.get_value().receive_handoff().await? else { return Ok(None) };
        decode(&bytes).map_err(|_| {
            Diagnostic::from_message(
                "The work in the embedded page could not be read. Reload that page, and try again.",
            )
        })
    }

    fn load_handoff_state(self, local_state: LocalState, handoff: Handoff) {
        local_state.load_stored(handoff.local, &self.create_files(handoff.new_rows.into_iter().collect()));
    }
}
