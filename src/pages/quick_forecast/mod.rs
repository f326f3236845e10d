//! The quick forecast, which is computed automatically for a dropped file.

mod all_columns;
mod anomalies;
mod answer;
mod calendar;
mod controls;
mod details;
mod download;
mod drivers;
mod overrides;
mod pretrained;
mod scenario;
mod settings;

use holdout_spec::{Diagnostic, JsonPath};
use holdout_table::Combine;
use holdout_workspace::Step;
use leptos::prelude::*;

use crate::components::links::{Brand, ManualLink};
use crate::components::save_status::AutosaveStatus;
use crate::components::sharing::ShareButton;
use crate::components::theme::ProjectorButton;
use crate::context::{use_forecaster, use_router, use_runner, use_session};

#[component]
pub fn QuickForecastPage() -> impl IntoView {
    let (router, runner, session) = (use_router(), use_runner(), use_session());
    let forecaster = use_forecaster();
    window().scroll_to_with_x_and_y(0.0, 0.0);
    let to_workbench = move |_| {
        if let Some(plan) = forecaster.plan.get() {
            session.open_study(plan.document.clone());
            // The run would navigate only after Home had been rendered for the closed forecast.
            router.navigate(&Step::Results.to_route());
            runner.start_run();
        }
    };
    let is_unready = move || forecaster.is_busy.get() || forecaster.results.read().is_none();
    view! {
        <header class="top">
            <Brand />
            <span class="title">{forecaster.title}</span>
            <AutosaveStatus />
            <div class="tools">
                <button popovertarget="more" aria-label="More">"⋯"</button>
                <div class="card popover menu" id="more" popover="auto">
                    <ManualLink page="forecasting" />
                    <ProjectorButton />
                </div>
                <ShareButton />
                <button disabled=is_unready on:click=to_workbench>"Open in the workbench"</button>
                <DownloadMenu />
            </div>
        </header>
        <QuickForecast />
    }
}

#[component]
pub fn DownloadMenu() -> impl IntoView {
    let forecaster = use_forecaster();
    let is_unready = move || forecaster.is_busy.get() || forecaster.results.read().is_none();
    view! {
        <button class="primary" popovertarget="download" disabled=is_unready>"Download"</button>
        <div class="card popover menu" id="download" popover="auto">
            <download::Downloads results=Signal::derive(move || forecaster.results.get().into_iter().collect()) with_chart=true />
        </div>
    }
}

/// The page without its top bar, as an embed shows it.
#[component]
pub fn QuickForecast() -> impl IntoView {
    let forecaster = use_forecaster();
    let has_results = Memo::new(move |_| forecaster.results.read().is_some());
    let (detail, edited_column) = (use_session().forecast_state.create_signal("detail"), RwSignal::new(None));
    view! {
        <main class="quick" aria-busy=move || forecaster.is_busy.get().to_string()>
            <div class="first-screen">
                <controls::Controls />
                {move || forecaster.diagnostic.get().map(|diagnostic| view! { <ForecastError diagnostic /> })}
                <Show when=move || !has_results.get() && forecaster.diagnostic.read().is_none()>
                    <section class="card waiting"><h1>"Forecasting…"</h1><progress aria-label="Forecasting"></progress></section>
                </Show>
                <Show when=move || has_results.get()><answer::ForecastAnswer detail edited_column /></Show>
            </div>
            <Show when=move || has_results.get()><details::ForecastDetails detail /></Show>
        </main>
    }
}

/// Explains why there is no forecast, and offers fixes.
#[component]
fn ForecastError(diagnostic: Diagnostic) -> impl IntoView {
    let forecaster = use_forecaster();
    let combine = move |method: Combine, label: &'static str| {
        view! { <button on:click=move |_| forecaster.update_options(|choices| choices.periods.repeats = Some(method))>{label}</button> }
    };
    let fixes = (diagnostic.path == JsonPath::from_dotted("data.periods.repeats")).then(|| {
        view! {
            <div class="row">
                {combine(Combine::Sum, "Add them up")} {combine(Combine::Mean, "Average them")} {combine(Combine::Last, "Use the last one")}
                <settings::TableButton />
            </div>
        }
    });
    view! { <section class="card obstacle" role="alert"><h1>"No forecast yet"</h1><p>{diagnostic.message}</p>{fixes}</section> }
}
