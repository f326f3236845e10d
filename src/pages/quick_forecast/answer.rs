//! The first screen's results: the headline, the chart, and the three cards below it.

use holdout_report::{Card, ViewContext, quick};
use leptos::prelude::*;

use super::anomalies::AnomalyList;
use super::details::Detail;
use super::drivers::DriverCard;
use super::scenario::ScenarioEditor;
use crate::components::card::{CardContent, CardView};
use crate::components::theme::use_theme;
use crate::context::use_forecaster;

/// `detail` is the open tab below the first screen.
#[component]
pub fn ForecastAnswer(
    detail: RwSignal<Option<Detail>>,
    edited_column: RwSignal<Option<String>>,
) -> impl IntoView {
    let (forecaster, theme) = (use_forecaster(), use_theme());
    let summary = Memo::new(move |_| quick::summarise_forecast(forecaster.results.read().as_ref()?));
    let headline = Signal::derive(move || summary.get().map(|summary| summary.headline).unwrap_or_default());
    let chart = Memo::new(move |_| {
        let card =
            quick::build_chart_card(&ViewContext::new(forecaster.results.read().as_ref()?, theme.get()))?;
        Some(Card { title: headline.get(), ..card })
    });
    let table = Memo::new(move |_| {
        Some(Card {
            title: "Forecast".into(),
            ..quick::build_table_card(forecaster.results.read().as_ref()?)
        })
    });
    let is_preview =
        Memo::new(move |_| forecaster.results.read().as_ref().is_some_and(|results| !results.is_complete()));
    let is_stale = move || forecaster.is_busy.get() && !is_preview.get();
    let verdict = move || {
        let sentences = forecaster.results.read().as_deref().and_then(quick::describe_backtest);
        let sentences =
            if is_preview.get() { Some(vec!["The backtest is still running.".into()]) } else { sentences };
        sentences.into_iter().flatten().map(|sentence| view! { <p>{sentence}</p> }).collect_view()
    };
    view! {
        <section class="card answer" class:faded=is_stale>
            <h1 aria-live="polite">{headline}</h1>
            <p class="lead">{move || summary.get().map(|summary| summary.detail)}</p>
            <CardContent card=chart />
        </section>
        <AnomalyList is_recent=true />
        <Show when=move || edited_column.read().is_some()><ScenarioEditor edited_column /></Show>
        <div class="summary-cards" class:faded=is_stale hidden=move || edited_column.read().is_some()>
            <section class="card trust">
                <h2>"Can you trust it?"</h2>
                {verdict}
                <button class="link" on:click=move |_| detail.set(Some(Detail::BACKTEST))>"See the backtest"</button>
                <super::pretrained::PretrainedOffer />
            </section>
            <DriverCard edited_column />
            <CardView card=table />
        </div>
    }
}
