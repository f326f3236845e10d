//! Remembers which link or project a workspace came from. Opening that again continues the saved workspace unless it
//! has been edited, so Home gains no duplicate and no edit is replaced.

use holdout_codec::{hash_bytes, hash_value};
use holdout_spec::{Diagnostic, JsonPath};
use holdout_storage::{Link, LinkedData, Project, StoredWorkspace, VersionedFormat, Workspace};
use reactive_graph::graph::untrack;
use reactive_graph::prelude::*;

use super::Session;
use crate::{LocalState, Route, is_url};

/// Whether `saved` equals `original`, apart from its title and the name of its file.
fn is_unedited(saved: &Workspace, original: &Workspace) -> bool {
    let normalize = |workspace: &Workspace| {
        let mut workspace = Workspace { file: None, ..workspace.clone() };
        for path in ["title", "data.source"] {
            workspace.experiment.set(&JsonPath::from_dotted(path), None);
        }
        workspace
    };
    normalize(saved) == normalize(original)
}

impl Session {
    /// Returns a sentence if the displayed workspace came from a link, and its data differs from that link's.
    pub fn describe_data_change(self) -> Option<String> {
        if !matches!(*self.router.route.read(), Route::Study { .. } | Route::QuickForecast | Route::Embed(_))
        {
            return None;
        }
        let is_forecast = self.is_forecast_displayed();
        let table = if is_forecast { self.forecaster.table } else { self.editor.table }.get()?;
        table.file.describe_change(self.get_local_state(is_forecast).get_fingerprint(), "link")
    }

    /// Returns the local state of the displayed study or quick forecast.
    pub fn get_displayed_state(self) -> LocalState {
        self.get_local_state(untrack(|| self.is_forecast_displayed()))
    }

    pub(crate) fn get_local_state(self, is_forecast: bool) -> LocalState {
        if is_forecast { self.forecast_state } else { self.runner.local_state }
    }

    /// Marks the workspace that has just opened as coming from a link to `work`.
    pub(super) fn record_link_origin(self, work: &Workspace) {
        let local_state = self.get_local_state(work.forecast.is_some());
        local_state.set_origin(hash_value(work));
        local_state.set_fingerprint(work.file);
    }

    /// Returns the latest saved workspace that came from `origin` and still equals `work`, with its ID.
    async fn find_unedited_workspace(
        self,
        origin: u64,
        work: &Workspace,
    ) -> Option<(String, StoredWorkspace)> {
        // Storage lags behind the open workspace until its edits are saved.
        if self.router.is_embedded() || !self.autosave.is_saved() {
            return None;
        }
        let mut entries = self.autosave.list_workspaces().await.ok()?.into_iter();
        entries.find(|(_, stored)| stored.local.origin == Some(origin) && is_unedited(&stored.work, work))
    }

    pub(super) async fn find_link_workspace(self, work: &Workspace) -> Option<(String, StoredWorkspace)> {
        self.find_unedited_workspace(hash_value(work), work).await
    }

    /// Resumes the unedited workspace that `link` opened earlier, or else opens `link`. Data at a URL is fetched again.
    pub(crate) async fn resume_or_open_link(self, link: &Link) -> Result<Route, Diagnostic> {
        let source = link.work.source();
        let has_file = matches!(link.data, Some(LinkedData::File(_)));
        let is_fetched = is_url(source) && !has_file;
        // Such a link waits on Home for consent, and `attach_link_data` then continues its saved workspace.
        let needs_prompt =
            is_fetched && link.work.forecast.is_some() && self.browser.get_value().is_cross_origin(source);
        if (!needs_prompt || link.work.file.is_some_and(|hash| self.blobs.contains(source, hash)))
            && let Some((id, stored)) = self.find_link_workspace(&link.work).await
            && (stored.work.file.is_some() || !has_file)
            && let Ok(route) = self.resume_workspace(id).await
        {
            if is_fetched && !needs_prompt {
                self.blobs.invalidate(stored.work.source(), None);
            }
            let is_file_missing = link.data.is_some() && stored.work.file.is_none();
            self.set_pending_link.set(is_file_missing.then(|| link.clone()));
            return Ok(route);
        }
        self.open_link(link).await
    }

    /// Resumes the unedited workspace that the project file `bytes` opened earlier, or else opens the project.
    pub(crate) async fn resume_or_open_project(self, bytes: &[u8]) -> Result<Route, Diagnostic> {
        let (origin, project) =
            (hash_bytes(bytes), Project::from_bytes(bytes).map_err(Diagnostic::from_message)?);
        if let Some((id, _)) = self.find_unedited_workspace(origin, &project.work).await
            && let Ok(route) = self.resume_workspace(id).await
        {
            return Ok(route);
        }
        let route = self.open_project(project).await?;
        self.get_local_state(route == Route::QuickForecast).set_origin(origin);
        Ok(route)
    }
}
