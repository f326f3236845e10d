//! Imports files, pasted text and URLs. What an import opens depends on its content and on the route.

use std::sync::Arc;

use futures::future::LocalBoxFuture;
use holdout_authoring::{AutoForecastOptions, create_table_study, get_source_title, is_series};
use holdout_authoring::{ComparisonOptions, create_comparison_experiment, is_pivoted_by_horizon};
use holdout_codec::hash_bytes;
use holdout_examples::Example;
use holdout_protocol::check_source_size;
use holdout_spec::{Diagnostic, ExperimentJson, JsonPath};
use holdout_storage::{Project, VersionedFormat};
use reactive_graph::graph::untrack;
use reactive_graph::prelude::*;
use serde_json::json;

use crate::{EmbedStore, LoadedTable, Route, Session, Step, is_url};

/// Boxed, because an `async fn` holds two copies of a future that it is passed, and nested ones overflow the stack.
type Import<'a> = LocalBoxFuture<'a, Result<(), Diagnostic>>;

#[derive(Clone, Copy)]
pub struct Importer {
    session: Session,
    embed: EmbedStore,
}

impl Importer {
    pub(crate) fn new(session: Session, embed: EmbedStore) -> Self {
        Self { session, embed }
    }

    /// Imports a project, an experiment, the data that the open experiment lacks, or data for a new workspace.
    pub async fn import_file(self, name: &str, bytes: Vec<u8>) -> Result<(), Diagnostic> {
        let session = self.session;
        let is_json = name.to_lowercase().ends_with(".json");
        if session.router.is_embedded() && (is_json || Project::has_header(&bytes)) {
            return Err(Diagnostic::from_message(
                "An embed opens only data files. Choose Open in Holdout, and open this file there.",
            ));
        }
        if Project::has_header(&bytes) {
            session.router.navigate(&session.resume_or_open_project(&bytes).await?);
            return Ok(());
        }
        if !is_json {
            return self.register_during(name, bytes, Box::pin(self.import_source(name))).await;
        }
        let document = ExperimentJson::parse(&String::from_utf8_lossy(&bytes))?;
        // An earlier download of this URL may be stale.
        if let Some(url) = document.get_text("data.source").filter(|source| is_url(source)) {
            session.blobs.invalidate(url, None);
        }
        session.open_study(document);
        session.router.navigate(&Step::Data.to_route());
        Ok(())
    }

    pub fn import_pasted_text(self, text: String) {
        // The name depends on the content, so that Undo still resolves the previous paste.
        let name = format!("pasted-{:06x}.tsv", hash_bytes(text.as_bytes()) >> 40);
        self.session.notifications.spawn_import("The pasted cells".into(), async move {
            check_source_size(text.len() as u64)?;
            self.register_during(&name, text.into_bytes(), Box::pin(self.import_source(&name))).await
        });
    }

    pub fn import_url(self, url: String) {
        self.session.notifications.spawn_import("The URL".into(), async move {
            if !["http://", "https://"].iter().any(|scheme| url.starts_with(scheme)) {
                return Err(Diagnostic::from_message("It must start with https:// or http://."));
            }
            let import = async {
                self.session.blobs.allow_download(&url);
                self.import_source(&url).await
            };
            self.restore_unless_imported(&url, Box::pin(import)).await
        });
    }

    /// Registers `bytes` as `name` and awaits `import`.
    async fn register_during(self, name: &str, bytes: Vec<u8>, import: Import<'_>) -> Result<(), Diagnostic> {
        let blobs = self.session.blobs;
        let import = async {
            blobs.register(&blobs.create_file(name, bytes));
            import.await
        };
        self.restore_unless_imported(name, Box::pin(import)).await
    }

    /// Awaits `import`. If that fails or is dismissed, `source` resolves to the open workspace's file again.
    async fn restore_unless_imported(self, source: &str, import: Import<'_>) -> Result<(), Diagnostic> {
        let (previous, dismissal_count) =
            (self.session.blobs.lookup(source), self.session.notifications.get_dismissal_count());
        let result = import.await;
        let is_imported =
            result.is_ok() && dismissal_count == self.session.notifications.get_dismissal_count();
        if let Some(file) = previous.filter(|_| !is_imported) {
            self.session.blobs.register(&file);
        }
        result
    }

    /// `source` is the name of a registered file, or a URL.
    async fn import_source(self, source: &str) -> Result<(), Diagnostic> {
        let Session { editor, router, runner, .. } = self.session;
        let route = router.route.get_untracked();
        if router.is_embedded() {
            return self.embed.import_source(source, Box::pin(self.read_with_prompts(source))).await;
        }
        // A quick forecast's link waits on Home, and a study's link waits in the study.
        if let Some(link) = self.session.pending_link.get_untracked()
            && link.work.forecast.is_some() == (route == Route::Home)
        {
            return self.session.attach_link_data(link, source).await;
        }
        if !matches!(route, Route::Study { .. }) || !untrack(|| editor.is_open()) {
            return self.open_source(source).await;
        }
        if untrack(|| editor.find_source_diagnostic()).is_some() {
            editor.set_value(&JsonPath::from_dotted("data.source"), Some(source.into()));
            runner.resume_with_source();
        } else if let Some(table) = self.read_with_prompts(source).await? {
            self.session.open_study(table.create_default_experiment());
            router.navigate(&Step::Data.to_route());
        }
        Ok(())
    }

    /// Opens a time series as a quick forecast, and any other table as a study.
    pub async fn open_source(self, source: &str) -> Result<(), Diagnostic> {
        match self.read_with_prompts(source).await? {
            Some(table) if is_series(&table.parsed) => {
                let options = AutoForecastOptions {
                    read: table.options.clone(),
                    ..self.session.create_forecast_options()
                };
                let example = Example::from_source(source).and_then(Result::ok);
                let title = example.map_or(get_source_title(source), |example| example.title);
                self.session.open_forecast(source, title, options);
                self.session.router.navigate(&Route::QuickForecast);
            }
            Some(table) => self.open_tabular_study(&table),
            None => {}
        }
        Ok(())
    }

    /// Opens a study of `table` that ignores any dates, at the step that asks for its target.
    pub fn open_tabular_study(self, table: &LoadedTable) {
        let document = create_table_study(&table.file.source, &table.parsed.table);
        self.session.open_study(table.add_read_options(document));
        self.session.router.navigate(&Step::Target.to_route());
    }

    /// Parses `source`, and prompts for each ambiguous read option. Returns `None` if a prompt is dismissed.
    pub async fn read_with_prompts(self, source: &str) -> Result<Option<Arc<LoadedTable>>, Diagnostic> {
        let editor = self.session.editor;
        let mut document = ExperimentJson(json!({"data": {"source": source}}));
        loop {
            editor.report_read_progress(Some(0.0));
            let on_progress = move |fraction| editor.report_read_progress(Some(fraction));
            let table = editor.compute.load_table(&document, on_progress).await;
            editor.report_read_progress(None);
            let diagnostic = match table {
                Err(diagnostic) if !diagnostic.choices.is_empty() => diagnostic,
                table => return table.map(Some),
            };
            let path = diagnostic.path.clone();
            let Some(answer) = self.session.notifications.request_answer(source, diagnostic).await else {
                return Ok(None);
            };
            document.set(&path, Some(answer));
        }
    }

    /// Opens and runs a comparison of the external forecasts in a file.
    pub async fn import_forecasts(self, name: &str, bytes: Vec<u8>) -> Result<(), Diagnostic> {
        let import = async {
            let Some(mut table) = self.read_with_prompts(name).await? else { return Ok(()) };
            if is_pivoted_by_horizon(&table.parsed) {
                let mut document = table.add_read_options(ExperimentJson(json!({"data": {"source": name}})));
                document.set(&JsonPath::from_dotted("data.read.shape"), Some("plain".into()));
                table = self.session.editor.compute.load_table(&document, |_| {}).await?;
            }
            if let Some(document) =
                self.create_comparison_with_prompts(&table, ComparisonOptions::default()).await?
            {
                self.session.open_study(table.add_read_options(document));
                self.session.runner.start_run();
            }
            Ok(())
        };
        self.register_during(name, bytes, Box::pin(import)).await
    }

    /// Prompts for each of `options` that `table` does not settle. Returns `None` if a prompt is dismissed.
    async fn create_comparison_with_prompts(
        self,
        table: &LoadedTable,
        mut options: ComparisonOptions,
    ) -> Result<Option<ExperimentJson>, Diagnostic> {
        loop {
            let diagnostic = match create_comparison_experiment(&table.file.source, &table.parsed, &options) {
                Err(diagnostic) if !diagnostic.choices.is_empty() => diagnostic,
                document => return document.map(Some),
            };
            let path = diagnostic.path.clone();
            let Some(answer) =
                self.session.notifications.request_answer(&table.file.source, diagnostic).await
            else {
                return Ok(None);
            };
            options.record_answer(&path, answer.as_str().unwrap_or_default());
        }
    }

    /// Changes the actual values or the horizon of the open comparison, whichever `changes` has, and runs it. With
    /// other actual values, the remaining columns become the forecasts.
    pub fn update_comparison(self, changes: ComparisonOptions) {
        let Session { editor, runner, notifications, .. } = self.session;
        notifications.spawn_with_alert(async move {
            let (Some(table), current) = (editor.table.get_untracked(), editor.document.get_untracked())
            else {
                return Ok(());
            };
            let mut changed_paths = Vec::new();
            changed_paths
                .extend(changes.actual.iter().flat_map(|_| ["target.column", "models", "compare.baselines"]));
            changed_paths.extend(changes.horizon.map(|_| "target.horizon"));
            let options = ComparisonOptions {
                actual: changes.actual.or(current.get_text("target.column").map(str::to_owned)),
                horizon: changes
                    .horizon
                    .or(current.0["target"]["horizon"].as_u64().map(|horizon| horizon as usize)),
            };
            let Some(comparison) = self.create_comparison_with_prompts(&table, options).await? else {
                return Ok(());
            };
            if comparison.get_text("data.filter").is_some() {
                changed_paths.extend(["data.filter", "target.horizon"]);
            }
            let has_time = |document: &ExperimentJson| document.get_text("data.time").is_some();
            // Switching between classes and numbers changes the task type, so no setting carries over.
            if has_time(&comparison) != has_time(&current) {
                self.session.open_study(table.add_read_options(comparison));
            } else {
                editor.edit_document(|document| {
                    for path in changed_paths.into_iter().map(JsonPath::from_dotted) {
                        document.set(&path, comparison.get(&path).cloned());
                    }
                });
            }
            runner.start_run();
            Ok(())
        });
    }
}
