//! The row of controls above the forecast, and the assumptions below it.

use holdout_authoring::AutoForecastOptions;
use holdout_report::{Card, quick};
use holdout_spec::{Diagnostic, JsonPath};
use holdout_table::{Combine, Frequency};
use holdout_workspace::LoadedTable;
use itertools::Itertools;
use leptos::prelude::*;

use super::overrides::{ForecastAssumptions, Overrides};
use super::settings::Settings;
use crate::components::card::CardView;
use crate::context::{use_forecaster, use_router, use_session};

/// Whether `diagnostic` asks for a read option that the advanced options have an input for.
fn is_ambiguous_read_option(diagnostic: &Diagnostic) -> bool {
    ["data.read.decimal", "data.read.date_order"].map(JsonPath::from_dotted).contains(&diagnostic.path)
}

/// A menu of (value, label) `options`.
#[component]
pub fn OptionSelect(
    label: &'static str,
    #[prop(into)] options: Signal<Vec<(String, String)>>,
    #[prop(into)] value: Signal<Option<String>>,
    pick: fn(&mut AutoForecastOptions, String),
) -> impl IntoView {
    let forecaster = use_forecaster();
    let all = move || {
        let unset = value.read().is_none().then(|| (String::new(), "Automatic".to_owned()));
        let option = |(name, text): (String, String)| {
            view! { <option prop:selected=value.get().unwrap_or_default() == name value=name.clone()>{text}</option> }
        };
        unset.into_iter().chain(options.get()).map(option).collect_view()
    };
    view! { <select aria-label=label on:change=move |event| forecaster.update_options(|choices| pick(choices, event_target_value(&event)))>{all}</select> }
}

pub fn to_options(names: impl IntoIterator<Item = String>) -> Vec<(String, String)> {
    names.into_iter().map(|name| (name.clone(), name)).collect()
}

#[component]
pub fn Controls() -> impl IntoView {
    let forecaster = use_forecaster();
    let columns = move || to_options(forecaster.plan.get().into_iter().flat_map(|plan| plan.columns.clone()));
    let column =
        move || forecaster.options.get().column.or(forecaster.plan.get().map(|plan| plan.column.clone()));
    let horizons = move || {
        let offered = forecaster.plan.get().into_iter().flat_map(|plan| quick::list_horizons(&plan));
        offered.map(|(horizon, label)| (horizon.to_string(), label)).collect_vec()
    };
    // The details of how the file was read, which follow in brackets, are shown under "Change".
    let summary = move || Some(forecaster.table.get()?.parsed.summary.split(" (").next()?.to_owned() + " · ");
    let session = use_session();
    let explore = move |_| {
        let planned = forecaster.plan.get().map(|plan| plan.document.clone());
        if let Some(document) =
            planned.or_else(|| forecaster.table.get().as_deref().map(LoadedTable::create_default_experiment))
        {
            session.explore_forecast_data(document);
        }
    };
    let is_open = RwSignal::new(false);
    Effect::new(move |_| {
        forecaster.diagnostic.read().as_ref().is_some_and(is_ambiguous_read_option).then(|| is_open.set(true))
    });
    view! {
        <div class="choices">
            <Show when=move || forecaster.plan.read().is_some()>
                <span>"Forecast"</span>
                <OptionSelect label="Column" options=Signal::derive(columns) value=Signal::derive(column) pick=AutoForecastOptions::set_column />
                <Aggregation />
                <span>"for the next"</span>
                <OptionSelect
                    label="Horizon"
                    options=Signal::derive(horizons)
                    value=Signal::derive(move || forecaster.plan.get().map(|plan| plan.horizon.to_string()))
                    pick=|choices, horizon| choices.horizon = horizon.parse().ok()
                />
            </Show>
            <p>
                {summary}
                <button class="link" aria-expanded=move || is_open.get().to_string() on:click=move |_| is_open.update(|is_open| *is_open = !*is_open)>"Change"</button>
                <span hidden=use_router().is_embedded()>" · "<button class="link" disabled=move || forecaster.table.read().is_none() on:click=explore>"Explore the data"</button></span>
            </p>
        </div>
        <Show when=move || is_open.get()><Settings /></Show>
        <div class="row remedies"><ForecastAssumptions /><Overrides /></div>
        <UnparsedCells />
    }
}

/// Lists the cells that failed to parse and are treated as missing.
#[component]
fn UnparsedCells() -> impl IntoView {
    let forecaster = use_forecaster();
    let card = Memo::new(move |_| {
        holdout_report::explore::build_parse_failure_card(&forecaster.table.get()?.parsed)
    });
    let title = move || card.get().map(|card| format!("{}. See which", card.title));
    let untitled = Memo::new(move |_| Some(Card { title: "Unreadable cells".into(), ..card.get()? }));
    view! {
        <Show when=move || card.read().is_some()>
            <details class="unread"><summary>{title}</summary><CardView card=untitled /></details>
        </Show>
    }
}

/// Whether the rows are summed or averaged, and by which period.
#[component]
fn Aggregation() -> impl IntoView {
    let forecaster = use_forecaster();
    let options = Memo::new(move |_| {
        forecaster.plan.read().as_deref().map(quick::list_aggregations).unwrap_or_default()
    });
    let render_option = move |(frequency, method, label): (Frequency, Option<Combine>, String)| {
        let is_current = forecaster.plan.get().is_some_and(|plan| {
            plan.aggregation == method && (method.is_none() || plan.frequency.unit() == frequency.unit())
        });
        view! { <option prop:selected=is_current>{label}</option> }
    };
    let select = move |event| {
        let label = event_target_value(&event);
        let chosen = options.get().into_iter().find(|option| option.2 == label);
        if let Some(((frequency, method, _), plan)) = chosen.zip(forecaster.plan.get()) {
            forecaster.update_options(|choices| choices.set_aggregation(&plan, frequency, method));
        }
    };
    view! {
        <Show when=move || !options.read().is_empty()>
            <select aria-label="Aggregation" on:change=select>{move || options.get().into_iter().map(render_option).collect_view()}</select>
        </Show>
    }
}
