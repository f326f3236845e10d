//! Derives a document's table, plan and results through the backend.

use std::rc::Rc;
use std::sync::Arc;

use holdout_authoring::{AutoForecastOptions, AutoForecastPlan, AutoForecastRequest};
use holdout_codec::hash_value;
use holdout_spec::{Diagnostic, ExperimentJson, JsonPath, Results, Runtime};
use holdout_study::{DeviceChoice, ExperimentPlan};
use reactive_graph::prelude::*;
use reactive_graph::signal::{ReadSignal, Trigger, WriteSignal, signal};

use crate::platform::{Backend, Browser, Service};
use crate::table::get_read_options;
use crate::{BlobStore, LoadedTable, Progress, SingleEntryCache};

pub const MAX_WORKERS: usize = 64;

/// A link or a lesson starts a run without a click only if its estimated duration is within this.
pub const AUTO_RUN_MAX_SECONDS: f64 = 15.0;

#[derive(Default)]
struct Caches {
    table: SingleEntryCache<u64, Arc<LoadedTable>, Diagnostic>,
    plan: SingleEntryCache<(u64, ExperimentJson), Arc<ExperimentPlan>, Diagnostic>,
}

/// Calls the backend, and caches the most recent table and plan.
#[derive(Clone, Copy)]
pub struct ComputeClient {
    pub worker_count: ReadSignal<usize>,
    set_worker_count: WriteSignal<usize>,
    weights_change: Trigger,
    pub(crate) blobs: BlobStore,
    caches: Service<Caches>,
    backend: Service<dyn Backend>,
    browser: Service<dyn Browser>,
}

impl ComputeClient {
    pub(crate) fn new(
        backend: Rc<dyn Backend>,
        browser: Service<dyn Browser>,
        blobs: BlobStore,
        worker_count: usize,
    ) -> Self {
        let (worker_count, set_worker_count) = signal(worker_count);
        let (caches, backend) = (Service::new_local(Rc::default()), Service::new_local(backend));
        Self {
            worker_count,
            set_worker_count,
            weights_change: Trigger::new(),
            blobs,
            caches,
            backend,
            browser,
        }
    }

    /// Clamps `count` to `1..=MAX_WORKERS`.
    pub fn set_worker_count(self, count: usize) {
        self.set_worker_count.set(count.clamp(1, MAX_WORKERS));
    }

    /// Starts or terminates idle workers to match `worker_count`, so that the next run starts at once.
    pub fn prestart_workers(self) {
        self.backend.get_value().set_idle_worker_count(self.worker_count.get_untracked());
    }

    /// Announces that Chronos-2's weights have been stored or deleted.
    pub fn notify_weights_change(self) {
        self.weights_change.notify();
    }

    /// Subscribes the current effect to [`Self::notify_weights_change`].
    pub fn track_weights(self) {
        self.weights_change.track();
    }

    pub fn has_requested_table(self) -> bool {
        !self.caches.get_value().table.is_empty()
    }

    /// Estimates the duration of a run. Tracks `worker_count`.
    pub fn estimate_seconds(self, plan: &ExperimentPlan) -> f64 {
        plan.estimate_seconds(self.worker_count.get().min(self.browser.get_value().get_core_count()))
    }

    /// Reads only `data.source` and `data.read`, so that forms can list columns while the rest is invalid.
    pub async fn load_table(
        self,
        document: &ExperimentJson,
        on_progress: impl Fn(f64) + 'static,
    ) -> Result<Arc<LoadedTable>, Diagnostic> {
        let source = document
            .get_text("data.source")
            .ok_or_else(|| JsonPath::from_dotted("data.source").to_diagnostic("Choose a file."))?;
        let options = get_read_options(document);
        let file = self.blobs.load_file(source).await?;
        let key = hash_value(&(file.hash(), source, &options));
        let backend = self.backend.get_value();
        let read = async move {
            let (parsed, backend_data) =
                backend.read_table(key, file.bytes(), &options, &on_progress).await?;
            Ok(Arc::new(LoadedTable { key, file, options, parsed, backend_data }))
        };
        self.caches.get_value().table.get_or_insert(key, read).await
    }

    /// Fails with the first diagnostic if `document` is invalid.
    pub async fn build_plan(
        self,
        document: &ExperimentJson,
        table: &Arc<LoadedTable>,
    ) -> Result<Arc<ExperimentPlan>, Diagnostic> {
        let key = (table.key, document.clone());
        let (document, table, backend) = (document.clone(), table.clone(), self.backend.get_value());
        let build = async move {
            let experiment = document.validate().map_err(|mut diagnostics| diagnostics.remove(0))?;
            backend.build_plan(experiment, &table).await.map(Arc::new)
        };
        self.caches.get_value().plan.get_or_insert(key, build).await
    }

    /// Plans the ordinary forecast while the weights that `options.pretrained` needs are not on the device.
    pub async fn build_forecast_plan(
        self,
        table: &LoadedTable,
        mut options: AutoForecastOptions,
    ) -> Result<AutoForecastPlan, Diagnostic> {
        options.pretrained = options.pretrained && self.backend.get_value().has_weights().await;
        let request = AutoForecastRequest::new(table.key, &table.file.source, &table.parsed, options);
        self.backend.get_value().build_forecast_plan(request, table).await
    }

    /// `on_preview` receives the forecast if it is ready before the backtest.
    pub async fn run_forecast(
        self,
        forecast: &AutoForecastPlan,
        table: &Arc<LoadedTable>,
        on_preview: &dyn Fn(Results),
    ) -> Result<Results, Diagnostic> {
        let plan = self.build_plan(&forecast.document, table).await?;
        let on_progress = |_, results: Option<Results>| {
            results.and_then(|results| forecast.validate_results(results).ok()).map(on_preview);
        };
        forecast.validate_results(self.run_experiment(plan, table, DeviceChoice::Cpu, &on_progress).await?)
    }

    /// Runs `document` on the CPU without displaying it. Fails if the estimated duration exceeds `max_seconds`.
    pub async fn run_in_background(
        self,
        document: &ExperimentJson,
        max_seconds: f64,
    ) -> Result<Results, Diagnostic> {
        let table = self.load_table(document, |_| {}).await?;
        let plan = self.build_plan(document, &table).await?;
        if reactive_graph::graph::untrack(|| self.estimate_seconds(&plan)) > max_seconds {
            return Err(Diagnostic::from_message(
                "This study would take too long to run here. Open it in the workbench.",
            ));
        }
        // The prompt for the weights would appear without a visible cause.
        if plan.get_runtime() == Runtime::Pretrained && !self.backend.get_value().has_weights().await {
            return Err(Diagnostic::from_message("It needs Chronos-2's weights. Open it in the workbench."));
        }
        self.run_experiment(plan, &table, DeviceChoice::Cpu, &|_, _| {}).await
    }

    pub(crate) async fn run_experiment(
        self,
        plan: Arc<ExperimentPlan>,
        table: &LoadedTable,
        device: DeviceChoice,
        on_progress: &dyn Fn(Progress, Option<Results>),
    ) -> Result<Results, Diagnostic> {
        let worker_count = self.worker_count.get_untracked();
        self.backend.get_value().run_experiment(plan, table, worker_count, device, on_progress).await
    }
}
