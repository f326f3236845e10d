//! Creates and opens links, and obtains the data that a link does not contain.

use holdout_examples::Example;
use holdout_spec::{Diagnostic, ExperimentJson, JsonPath};
use holdout_storage::{Link, LinkedData, Workspace};
use reactive_graph::prelude::*;

use super::Session;
use crate::editor::EditorKind;
use crate::{DataFile, Route, Runner, Step, is_url};

impl Session {
    /// Returns a link to the displayed workspace and route. With `includes_data`, it holds the file if that fits.
    pub fn create_link(self, includes_data: bool) -> Option<Link> {
        let (snapshot, route) = (self.create_snapshot()?, self.router.route.get());
        let table =
            if self.is_forecast_displayed() { self.forecaster.table } else { self.editor.table }.get();
        let data = match &snapshot.file {
            Some(file) if includes_data && file.bytes().len() <= LinkedData::MAX_BYTES => {
                Some(LinkedData::File(file.bytes().to_vec()))
            }
            Some(file) if !is_url(&file.source) => {
                let columns = table.iter().flat_map(|table| &table.parsed.table.columns);
                Some(LinkedData::Columns(columns.map(|column| column.name.clone()).collect()))
            }
            _ => None,
        };
        Some(Link { work: snapshot.workspace, page: route.to_path(), data, embed: None })
    }

    /// Opens `link` as a new workspace, and returns the route that displays it.
    ///
    /// If its data needs a file or a cross-origin request, it becomes `pending_link`.
    pub async fn open_link(self, link: &Link) -> Result<Route, Diagnostic> {
        let source = link.work.source();
        let file = match &link.data {
            Some(LinkedData::File(bytes)) => Some(self.blobs.create_file(source, bytes.clone())),
            _ => None,
        };
        let has_data = file.is_some()
            || Example::from_source(source).is_some()
            || (is_url(source) && !self.browser.get_value().is_cross_origin(source))
            || link.work.file.is_some_and(|hash| self.blobs.contains(source, hash));
        let route = match link.work.forecast {
            Some(_) if !has_data => Route::Home,
            _ => self.open_workspace(link.work.clone(), Vec::new(), file.as_slice(), &[]).await?,
        };
        if route != Route::Home {
            self.record_link_origin(&link.work);
        }
        self.set_pending_link.set((!has_data).then(|| link.clone()));
        Ok(route)
    }

    pub fn cancel_pending_link(self) {
        self.set_pending_link.set(None);
    }

    /// Uses the registered file `source` as the data of `link`. Fails if it lacks the link's columns.
    pub(crate) async fn attach_link_data(self, link: Link, source: &str) -> Result<(), Diagnostic> {
        let source_path = JsonPath::from_dotted("data.source");
        let mut document = link.work.experiment.clone();
        document.set(&source_path, Some(source.into()));
        if let Some(options) = &link.work.forecast {
            document.set(&JsonPath::from_dotted("data.read"), serde_json::to_value(&options.read).ok());
        }
        let table = self.editor.compute.load_table(&document, |_| {}).await?;
        let columns = table.parsed.table.columns.iter().map(|column| column.name.as_str());
        if let Some(reason) = link.data.as_ref().and_then(|data| data.incompatibility_reason(columns)) {
            self.blobs.invalidate(source, None);
            return Err(Diagnostic::from_message(reason));
        }
        if let Some(options) = link.work.forecast.clone() {
            let saved = self.find_link_workspace(&link.work).await;
            self.cancel_pending_link();
            self.open_forecast(
                source,
                saved.as_ref().map_or(&link.work, |(_, stored)| &stored.work).title(),
                options,
            );
            match saved {
                Some((id, stored)) => self.continue_saved_workspace(id, stored, &[]),
                None => self.record_link_origin(&link.work),
            }
            self.router.navigate(&Route::QuickForecast);
        } else {
            self.cancel_pending_link();
            self.editor.set_value(&source_path, Some(source.into()));
            self.runner.resume_with_source();
        }
        Ok(())
    }

    /// Records the user's consent to fetch the cross-origin data of `runner`, which is the study's or a lesson's.
    pub fn allow_download(self, runner: Runner) {
        let document = runner.editor.document.get_untracked();
        self.blobs.allow_download(document.get_text("data.source").unwrap_or_default());
        if runner.editor.kind == EditorKind::Study {
            self.cancel_pending_link();
        }
        runner.resume_with_source();
    }

    /// Opens the experiment of a lesson step or a submission as a new study, at Results, and runs it if it is short.
    pub fn open_and_run(self, experiment: ExperimentJson, file: Option<DataFile>) {
        let hash = file.as_ref().and_then(DataFile::get_stored_hash);
        let workspace = Workspace { experiment, file: hash, ..Workspace::default() }.with_pinned_device(None);
        self.notifications.spawn_with_alert(async move {
            self.open_workspace(workspace, Vec::new(), file.as_slice(), &[]).await?;
            self.router.navigate(&Step::Results.to_route());
            self.runner.start_run_if_short();
            Ok(())
        });
    }
}
