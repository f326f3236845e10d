use std::any::Any;
use std::cell::RefCell;
use std::sync::Arc;

use futures::future::LocalBoxFuture;
use holdout_authoring::{AutoForecastPlan, AutoForecastRequest};
use holdout_dataset::{DatasetMetadata, DatasetRequest, PreviewRequest, RecipeStepPreview};

use holdout_scheduler::Cache;
use holdout_spec::{Diagnostic, Experiment, Results};
use holdout_study::{DeviceChoice, ExperimentPlan};
use holdout_table::{ParsedTable, ReadOptions};
use holdout_workspace::platform::{Backend, Fallible};
use holdout_workspace::{LoadedTable, Progress, SingleEntryCache};

use super::WorkerPool;
use super::pool::{LARGE_FILE_BYTES, TableChunks};
use super::run::run_experiment;
use crate::platform::browser::get_memory_budget;

/// Above this row count, a second worker prefetches the dataset during planning.
const LARGE_TABLE_ROWS: usize = 100_000;
const MIN_SUMMARY_RATIO: usize = 100;

/// The workspace's backend: a worker pool, and the caches of its responses.
pub struct WorkerBackend {
    pool: WorkerPool,
    fit_cache: RefCell<Cache>,
    metadata_cache: SingleEntryCache<DatasetRequest, Arc<DatasetMetadata>, Diagnostic>,
    preview_cache: SingleEntryCache<PreviewRequest, Vec<RecipeStepPreview>, Diagnostic>,
}

/// Whether the file is large and a dataset of `row_count` rows is a small summary of it, as a log's daily sums are.
///
/// Each further worker would copy and aggregate the whole table, which takes longer than most fits.
fn is_summary_of_large_file(table: &LoadedTable, row_count: usize) -> bool {
    table.file.bytes().len() > LARGE_FILE_BYTES
        && MIN_SUMMARY_RATIO * row_count < table.parsed.table.row_count()
}

impl WorkerBackend {
    pub fn new(pool: WorkerPool) -> Self {
        Self {
            pool,
            fit_cache: RefCell::default(),
            metadata_cache: SingleEntryCache::default(),
            preview_cache: SingleEntryCache::default(),
        }
    }

    async fn fetch_metadata(
        &self,
        request: DatasetRequest,
        table: Arc<LoadedTable>,
    ) -> Result<Arc<DatasetMetadata>, Diagnostic> {
        let (pool, key) = (self.pool, request.clone());
        let fetch = async move {
            let may_be_large_log = table.parsed.time.is_some() && is_summary_of_large_file(&table, 0);
            if table.parsed.table.row_count() > LARGE_TABLE_ROWS && !may_be_large_log {
                pool.prefetch_dataset(table.clone(), request.clone());
            }
            pool.execute_request(request, Some(&table), &|_| {}).await.map(Arc::new)
        };
        self.metadata_cache.get_or_insert(key, fetch).await
    }

    async fn fetch_preview(
        &self,
        request: PreviewRequest,
        table: Arc<LoadedTable>,
    ) -> Result<Vec<RecipeStepPreview>, Diagnostic> {
        let (pool, key) = (self.pool, request.clone());
        let fetch = async move { pool.execute_request(request, Some(&table), &|_| {}).await };
        self.preview_cache.get_or_insert(key, fetch).await
    }
}

impl Backend for WorkerBackend {
    fn read_table<'a>(
        &'a self,
        key: u64,
        bytes: &'a [u8],
        options: &'a ReadOptions,
        on_progress: &'a dyn Fn(f64),
    ) -> Fallible<'a, (ParsedTable, Box<dyn Any + Send + Sync>)> {
        Box::pin(async move {
            let (parsed, chunks) = self.pool.read_table(key, bytes, options, on_progress).await?;
            Ok((parsed, Box::new(TableChunks::new(chunks)) as _))
        })
    }

    fn build_plan<'a>(
        &'a self,
        experiment: Experiment,
        table: &'a Arc<LoadedTable>,
    ) -> Fallible<'a, ExperimentPlan> {
        Box::pin(async move {
            let fetch_metadata = async |request| self.fetch_metadata(request, table.clone()).await;
            let plan = ExperimentPlan::new(experiment, table.key, fetch_metadata).await?;
            plan.resolve_feature_ranges(async |request| self.fetch_preview(request, table.clone()).await)
                .await
        })
    }

    fn build_forecast_plan<'a>(
        &'a self,
        request: AutoForecastRequest,
        table: &'a LoadedTable,
    ) -> Fallible<'a, AutoForecastPlan> {
        Box::pin(self.pool.execute_request(request, Some(table), &|_| {}))
    }

    fn run_experiment<'a>(
        &'a self,
        plan: Arc<ExperimentPlan>,
        table: &'a LoadedTable,
        worker_count: usize,
        device: DeviceChoice,
        on_progress: &'a dyn Fn(Progress, Option<Results>),
    ) -> Fallible<'a, Results> {
        let worker_count = if is_summary_of_large_file(table, plan.metadata.target.len()) {
            1
        } else {
            worker_count.min(plan.count_workers_fitting_in(get_memory_budget()))
        };
        Box::pin(run_experiment(self.pool, &self.fit_cache, plan, table, worker_count, device, on_progress))
    }

    fn has_weights(&self) -> LocalBoxFuture<'_, bool> {
        Box::pin(self.pool.weights().refresh_status())
    }

    fn set_idle_worker_count(&self, count: usize) {
        self.pool.set_idle_count(count);
    }
}
