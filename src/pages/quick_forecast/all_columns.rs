//! Forecasts every numeric column.

use std::sync::Arc;

use futures::StreamExt;
use futures::stream;
use holdout_authoring::AutoForecastOptions;
use holdout_report::quick;
use holdout_spec::Results;
use holdout_workspace::TaskHandle;
use leptos::prelude::*;

use super::download::Downloads;
use crate::components::data_table::DataTableView;
use crate::context::{use_compute, use_forecaster};

const MAX_CONCURRENT_FORECASTS: usize = 3;

#[component]
pub fn AllColumns() -> impl IntoView {
    let compute = use_compute();
    let forecaster = use_forecaster();
    let (rows, results) = (RwSignal::new(quick::create_columns_table()), RwSignal::new(Vec::new()));
    Effect::new(move |_| {
        rows.set(quick::create_columns_table());
        results.set(Vec::new());
        let (current_plan, data) = (forecaster.plan.get()?, forecaster.table.get_untracked()?);
        let base_options =
            AutoForecastOptions { horizon: Some(current_plan.horizon), ..forecaster.options.get_untracked() };
        let task_handle =
            TaskHandle::spawn(async move {
                let forecast = async |column: &String| {
                    let mut choices =
                        AutoForecastOptions { column: Some(column.clone()), ..base_options.clone() };
                    if *column != current_plan.column {
                        choices.set_column(column.clone());
                    }
                    let run = async {
                        compute
                            .run_forecast(&compute.build_forecast_plan(&data, choices).await?, &data, &|_| {})
                            .await
                    };
                    (column.clone(), run.await)
                };
                // Forecasts overlap, because each spends most of its time in its slowest task.
                let concurrency = compute.worker_count.get_untracked().min(MAX_CONCURRENT_FORECASTS);
                let mut outcomes = stream::iter(&current_plan.columns).map(&forecast).buffered(concurrency);
                while let Some((column, outcome)) = outcomes.next().await {
                    rows.update(|data_table| {
                        data_table.rows.push(quick::build_column_row(&column, outcome.as_ref()))
                    });
                    results.update(|all| {
                        all.extend(outcome.map(|column_results| {
                            Arc::new(Results { future_forecast: None, ..column_results })
                        }))
                    });
                }
            });
        on_cleanup(move || drop(task_handle));
        Some(())
    });
    let total = move || forecaster.plan.read().as_ref().map_or(0, |plan| plan.columns.len());
    let done = move || rows.read().rows.len();
    let is_done = Memo::new(move |_| done() >= total());
    view! {
        <section class="card">
            <h2>"All columns"</h2>
            <progress aria-label="Columns forecast" hidden=is_done max=total value=done></progress>
            <DataTableView data_table=Memo::new(move |_| rows.get()) label="All columns" />
            <Show when=move || is_done.get()><div class="row downloads"><Downloads results=results.into() /></div></Show>
        </section>
    }
}
