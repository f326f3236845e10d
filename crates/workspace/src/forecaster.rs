use std::sync::Arc;

use holdout_authoring::{AutoForecastOptions, AutoForecastPlan};
use holdout_spec::{Diagnostic, ExperimentJson, Results};
use reactive_graph::computed::Memo;
use reactive_graph::effect::Effect;
use reactive_graph::owner::StoredValue;
use reactive_graph::prelude::*;
use reactive_graph::signal::{ReadSignal, WriteSignal, signal};
use serde_json::json;

use crate::{ComputeClient, LoadedTable, Route, Router, TaskHandle};

#[derive(Clone)]
struct CachedForecast {
    table_key: u64,
    plan: AutoForecastPlan,
    results: Arc<Results>,
}

/// The quick forecast: a file, the user's options, and the results that derive from them.
#[derive(Clone, Copy)]
pub struct Forecaster {
    pub title: ReadSignal<String>,
    set_title: WriteSignal<String>,
    /// `None` if no forecast is open.
    pub source: ReadSignal<Option<String>>,
    set_source: WriteSignal<Option<String>>,
    pub options: ReadSignal<AutoForecastOptions>,
    set_options: WriteSignal<AutoForecastOptions>,
    pub table: ReadSignal<Option<Arc<LoadedTable>>>,
    set_table: WriteSignal<Option<Arc<LoadedTable>>>,
    pub plan: ReadSignal<Option<Arc<AutoForecastPlan>>>,
    set_plan: WriteSignal<Option<Arc<AutoForecastPlan>>>,
    /// The previous results remain while the next are computed.
    pub results: ReadSignal<Option<Arc<Results>>>,
    set_results: WriteSignal<Option<Arc<Results>>>,
    pub diagnostic: ReadSignal<Option<Diagnostic>>,
    set_diagnostic: WriteSignal<Option<Diagnostic>>,
    pub is_busy: ReadSignal<bool>,
    /// The latest forecast without a scenario, so that an edit of the scenario does not recompute it.
    base_cache: StoredValue<Option<CachedForecast>>,
}

impl Forecaster {
    /// Recomputes whenever the source or the options change, but only on a route that displays it.
    pub(crate) fn new(compute: ComputeClient, router: Router) -> Self {
        let (title, set_title) = signal(String::new());
        let (source, set_source) = signal(None);
        let (options, set_options) = signal(AutoForecastOptions::default());
        let (table, set_table) = signal(None);
        let (plan, set_plan) = signal(None);
        let (results, set_results) = signal(None);
        let (diagnostic, set_diagnostic) = signal(None);
        let (is_busy, set_busy) = signal(false);
        let forecaster = Self {
            title,
            set_title,
            source,
            set_source,
            options,
            set_options,
            table,
            set_table,
            plan,
            set_plan,
            results,
            set_results,
            diagnostic,
            set_diagnostic,
            is_busy,
            base_cache: StoredValue::new(None),
        };
        let is_visible =
            Memo::new(move |_| matches!(router.route.get(), Route::QuickForecast | Route::Embed(_)));
        Effect::new(move |_: Option<TaskHandle>| {
            let (source, options) = (source.get().filter(|_| is_visible.get()), options.get());
            if options.pretrained {
                compute.track_weights();
            }
            TaskHandle::spawn(async move {
                let Some(source) = source else { return };
                set_busy.set(true);
                let result = forecaster.compute_results(compute, &source, options).await;
                set_diagnostic.set(result.as_ref().err().cloned());
                set_results.set(result.ok());
                set_busy.set(false);
            })
        });
        forecaster
    }

    async fn compute_results(
        self,
        compute: ComputeClient,
        source: &str,
        options: AutoForecastOptions,
    ) -> Result<Arc<Results>, Diagnostic> {
        let document = ExperimentJson(json!({"data": {"source": source, "read": options.read}}));
        let table = compute.load_table(&document, |_| {}).await?;
        self.set_table.set(Some(table.clone()));
        let plan = Arc::new(compute.build_forecast_plan(&table, options.clone()).await?);
        self.set_plan.set(Some(plan.clone()));
        if options.future.is_empty() {
            return self.compute_base_forecast(compute, &plan, &table).await;
        }
        let base_plan = compute.build_forecast_plan(&table, options.without_scenario(plan.horizon)).await?;
        let base = self.compute_base_forecast(compute, &base_plan, &table).await;
        let mut results = compute.run_forecast(&plan, &table, &|_| {}).await?;
        // The scenario may supply values without which there is no forecast.
        if let Ok(base) = base {
            options.attach_base_forecast(&mut results, &base);
        }
        Ok(Arc::new(results))
    }

    async fn compute_base_forecast(
        self,
        compute: ComputeClient,
        plan: &AutoForecastPlan,
        table: &Arc<LoadedTable>,
    ) -> Result<Arc<Results>, Diagnostic> {
        let cached = self.base_cache.get_value();
        if let Some(cached) = cached.filter(|cached| cached.table_key == table.key && cached.plan == *plan) {
            return Ok(cached.results);
        }
        let show_preview = |results| self.set_results.set(Some(Arc::new(results)));
        let results = Arc::new(compute.run_forecast(plan, table, &show_preview).await?);
        let entry = CachedForecast { table_key: table.key, plan: plan.clone(), results: results.clone() };
        self.base_cache.set_value(Some(entry));
        Ok(results)
    }

    pub fn update_options(self, change: impl FnOnce(&mut AutoForecastOptions)) {
        self.set_options.update(change);
    }

    pub(crate) fn open_source(self, source: &str, title: &str, options: AutoForecastOptions) {
        self.set_table.set(None);
        self.set_plan.set(None);
        self.set_results.set(None);
        self.set_diagnostic.set(None);
        self.set_options.set(options);
        self.set_source.set(Some(source.to_owned()));
        self.set_title.set(title.to_owned());
    }

    pub(crate) fn close_source(self) {
        self.set_source.set(None);
    }
}
