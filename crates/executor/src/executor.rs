use std::sync::{Arc, Mutex, PoisonError};

use holdout_authoring::{AutoForecastPlan, AutoForecastRequest};
use holdout_dataset::{DatasetMetadata, DatasetRequest, PreviewRequest, RecipeStepPreview};
use holdout_estimators::{EnsembleCache, Explainer, Host, Pipeline, fit_candidates};
use holdout_features::{
    Dataset, PcaCache, TimeSeriesTable, convert_read_error, create_series, drop_unfinished_period,
    preview_recipe,
};
use holdout_protocol::explain::{ExplainRequest, Explanation};
use holdout_protocol::explore::{ExploreRequest, ExploreResult};
use holdout_protocol::{BundleRequest, FinalModel, FinalizeRequest, FitOutcome, FitRequest};
use holdout_spec::{Diagnostic, Experiment};
use holdout_study::ExperimentPlan;
use holdout_table::{ParsedTable, ReadOptions, Series, Table};

use crate::explore::Explorer;
use crate::probability_metrics::add_probability_metrics;

/// Runs tasks on one loaded table. It holds only caches, so it can be dropped and recreated at any time.
#[derive(Default)]
pub struct TaskExecutor {
    /// The chunks received so far of the file that is read next.
    file: Mutex<Vec<u8>>,
    table: Option<(u64, Arc<Table>)>,
    dataset: Mutex<Option<(DatasetRequest, Arc<Dataset>)>>,
    pca_cache: PcaCache,
    ensemble_cache: EnsembleCache,
    explorer: Explorer,
}

impl TaskExecutor {
    pub fn receive_chunk(&mut self, size: usize, chunk: &[u8]) {
        let file = self.file.get_mut().unwrap_or_else(PoisonError::into_inner);
        file.reserve_exact(size - file.len());
        file.extend(chunk);
    }

    pub fn load_table(&mut self, key: u64, table: Arc<Table>) {
        *self = Self { table: Some((key, table)), ..Self::default() };
    }

    /// Parses the file whose chunks have been received, and releases them.
    pub fn read_file(&self, options: &ReadOptions, host: &impl Host) -> Result<ParsedTable, Diagnostic> {
        let bytes = std::mem::take(&mut *self.file.lock().unwrap_or_else(PoisonError::into_inner));
        holdout_table::read_table(&bytes, options, &mut |fraction| host.report_progress(fraction))
            .map_err(|error| convert_read_error(error, "data.read", "data.source"))
    }

    pub fn explore(&self, request: &ExploreRequest) -> Result<ExploreResult, Diagnostic> {
        self.explorer.run_query(self.get_table(request.table_spec.table)?, request)
    }

    /// Returns the features before the recipe, and after each of its steps.
    pub fn preview_recipe(&self, request: &PreviewRequest) -> Result<Vec<RecipeStepPreview>, Diagnostic> {
        let dataset = self.get_dataset(&request.dataset)?;
        preview_recipe(request, &dataset.prepare_for_recipe(&request.recipe), &self.pca_cache)
    }

    pub fn plan_auto_forecast(&self, task: &AutoForecastRequest) -> Result<AutoForecastPlan, Diagnostic> {
        let (data, derivations) = (task.to_data(), &task.options.derive);
        let mut series = create_series(self.get_table(task.table)?, &data)?;
        let prepare = |series: &Series| TimeSeriesTable::from_series(series.clone(), &data, derivations, 0);
        let column = task.choose_column(&prepare(&series)?.to_values_table())?;
        drop_unfinished_period(&mut series, &data, derivations, &column);
        let sheet = prepare(&series)?;
        task.build_plan(&Series { table: sheet.to_values_table(), times: sheet.times, ..series }, &column)
    }

    /// Builds the dataset before its tasks arrive. An error is ignored here, as the tasks report it.
    pub fn prefetch_dataset(&self, spec: &DatasetRequest) {
        drop(self.get_dataset(spec));
    }

    pub fn get_metadata(&self, spec: &DatasetRequest) -> Result<DatasetMetadata, Diagnostic> {
        Ok(self.get_dataset(spec)?.metadata.clone())
    }

    /// Plans `experiment` on the table that was loaded under the key `table`.
    pub async fn plan_experiment(
        &self,
        experiment: Experiment,
        table: u64,
    ) -> Result<ExperimentPlan, Diagnostic> {
        let study =
            ExperimentPlan::new(experiment, table, async |dataset| self.get_metadata(&dataset).map(Arc::new))
                .await?;
        study
            .resolve_feature_ranges(async |task| {
                preview_recipe(&task, &*self.get_dataset(&task.dataset)?, &self.pca_cache)
            })
            .await
    }

    pub async fn fit(&self, task: &FitRequest, host: &impl Host) -> Result<FitOutcome, Diagnostic> {
        let dataset = self.get_dataset(&task.dataset)?;
        let mut outcome = fit_candidates(task, &dataset, &self.pca_cache, host).await?;
        add_probability_metrics(&dataset.metadata, &task.job, &mut outcome);
        Ok(outcome)
    }

    pub fn build_bundle(&self, task: &BundleRequest) -> Result<Vec<u8>, Diagnostic> {
        crate::bundle::build_bundle(
            task,
            self.get_table(task.dataset.table)?,
            &*self.get_dataset(&task.dataset)?,
        )
    }

    pub fn explain(
        &self,
        request: &ExplainRequest,
        report_progress: &dyn Fn(f64),
    ) -> Result<Explanation, Diagnostic> {
        let model = &request.model;
        let (table, dataset) = (self.get_table(model.dataset.table)?, self.get_dataset(&model.dataset)?);
        let member = model.members.iter().find(|member| member.reads_features);
        let dataset = &dataset.prepare_for_recipe(member.map_or(&[], |member| &member.workflow.recipe));
        let Self { pca_cache, ensemble_cache, .. } = self;
        Explainer { request, table, dataset, pca_cache, ensemble_cache, report_progress }.run_query()
    }

    pub fn finalize_model(&self, request: &FinalizeRequest) -> Result<FinalModel, Diagnostic> {
        let FinalizeRequest { model, fold, inferred_options } = request;
        let (table, dataset) = (self.get_table(model.dataset.table)?, self.get_dataset(&model.dataset)?);
        let ensemble = self.ensemble_cache.get_or_fit(model, &dataset, fold, &self.pca_cache)?;
        Ok(Pipeline::new(model, table, &dataset, fold, ensemble, inferred_options)?.to_final_model())
    }

    fn get_table(&self, key: u64) -> Result<&Arc<Table>, Diagnostic> {
        let table = self.table.as_ref().filter(|(loaded, _)| *loaded == key);
        table.map(|(_, table)| table).ok_or_else(|| Diagnostic::from_message("The data has not been loaded."))
    }

    fn get_dataset(&self, spec: &DatasetRequest) -> Result<Arc<Dataset>, Diagnostic> {
        let mut latest = self.dataset.lock().unwrap_or_else(PoisonError::into_inner);
        if let Some((_, dataset)) = latest.as_ref().filter(|(built_for, _)| built_for == spec) {
            return Ok(dataset.clone());
        }
        let table = self.get_table(spec.table)?;
        *latest = None;
        let dataset = Arc::new(Dataset::new(table, spec)?);
        *latest = Some((spec.clone(), dataset.clone()));
        Ok(dataset)
    }
}
