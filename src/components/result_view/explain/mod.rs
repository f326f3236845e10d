//! The views that a worker computes on demand.

mod client;
mod predict;
mod save_model;
mod source;
mod typed;

use holdout_dataset::Rows;
use holdout_protocol::explain::{ExplainQuery, format_row_name, list_held_out_rows};
use holdout_report::explain::{ExplanationKind, describe_unsupported_models};
use leptos::prelude::*;

use self::client::{ExplainClient, ExplanationView};
use crate::context::use_runner;

pub use self::predict::ModelFilePrediction;
pub use self::save_model::SaveModelDialog;

/// Limits a menu's length, for rendering speed.
const MAX_OPTIONS: usize = 2000;

#[component]
pub fn ExplanationPanel(explanation_kind: ExplanationKind, model: Memo<Option<String>>) -> impl IntoView {
    let context = client::track_explain_context();
    let body = move || match context.get() {
        Err(reason) => view! { <section class="card"><p class="caption">{reason}</p></section> }.into_any(),
        Ok(context) => {
            let others = describe_unsupported_models(&context.results)
                .filter(|_| explanation_kind != ExplanationKind::Predict);
            let class_count =
                context.study.metadata.classes.as_ref().map_or(0, |classes| classes.names.len());
            let class = use_runner().local_state.create_signal(format!("class/{class_count}"));
            let client = ExplainClient { context: StoredValue::new(context), model, class };
            let render_request = |request: ExplainQuery| {
                let resource = client.create_resource(move || Some(request.clone()));
                view! { <ExplanationView client resource /> }.into_any()
            };
            let body = match explanation_kind {
                ExplanationKind::Importance => render_request(ExplainQuery::Importance),
                ExplanationKind::Selection => render_request(ExplainQuery::Selection),
                ExplanationKind::Dependence => view! { <Dependence client /> }.into_any(),
                ExplanationKind::Shapley => view! { <Shapley client /> }.into_any(),
                ExplanationKind::Predict => view! { <predict::Predict client /> }.into_any(),
            };
            let class = move || if model.read().is_none() { "card caption" } else { "caption" };
            view! { {body}{others.map(|text| view! { <p class=class>{text}</p> })} }.into_any()
        }
    };
    view! { <div class="on-demand">{body}</div> }
}

/// A menu that passes the index of the selected option to `pick`.
#[component]
fn Menu(
    label: &'static str,
    options: Vec<String>,
    first: usize,
    pick: impl Fn(usize) + 'static,
) -> impl IntoView {
    let option = |(position, text): (usize, String)| view! { <option value=position selected=position == first>{text}</option> };
    view! {
        <label class="menu">
            <span>{label}</span>
            <select on:change=move |event| event_target_value(&event).parse().into_iter().for_each(&pick)>
                {options.into_iter().enumerate().map(option).collect_view()}
            </select>
        </label>
    }
}

/// Returns the index of `picked` among `options`, and a function that sets `picked` to the option at an index.
/// The text is saved, because a later run may have other options.
fn bind_menu(picked: RwSignal<String>, options: Vec<String>) -> (Option<usize>, impl Fn(usize)) {
    let index = options.iter().position(|option| *option == *picked.read_untracked());
    (index, move |index: usize| picked.set(options[index].clone()))
}

/// Selects the class whose probability is explained, if there are more than two.
#[component]
fn ClassMenu(client: ExplainClient) -> impl IntoView {
    let classes =
        client.context.read_value().study.metadata.classes.clone().filter(|classes| classes.names.len() > 2);
    classes.map(|classes| view! { <Menu label="Class" options=classes.names first=client.class.get_untracked().unwrap_or(classes.event) pick=move |class| client.class.set(Some(class)) /> })
}

#[component]
fn Dependence(client: ExplainClient) -> impl IntoView {
    let features = client.context.read_value().study.metadata.features.clone();
    let picked = use_runner().local_state.create_signal::<String>("feature");
    let options =
        ["Most important features".to_owned()].into_iter().chain(features.iter().take(MAX_OPTIONS).cloned());
    let options = options.collect::<Vec<_>>();
    let (first, pick) = bind_menu(picked, options.clone());
    let resource = client.create_resource(move || {
        Some(ExplainQuery::Dependence(Some(picked.get()).filter(|name| features.contains(name))))
    });
    view! {
        <div class="row controls"><Menu label="Feature" options first=first.unwrap_or(0) pick /><ClassMenu client /></div>
        <ExplanationView client resource />
    }
}

#[component]
fn Shapley(client: ExplainClient) -> impl IntoView {
    let study = client.context.read_value().study.clone();
    let rows = Rows::from_iter(list_held_out_rows(&study)).sample_evenly(MAX_OPTIONS);
    let options = rows.iter().map(|row| format_row_name(&study.metadata, row)).collect::<Vec<_>>();
    let (saved_index, save_choice) =
        bind_menu(use_runner().local_state.create_signal("row"), options.clone());
    let first =
        saved_index.unwrap_or(if study.metadata.is_tabular() { 0 } else { rows.len().saturating_sub(1) });
    let picked = RwSignal::new(first);
    let pick = move |index| {
        picked.set(index);
        save_choice(index);
    };
    let all_rows_resource = client.create_resource(|| Some(ExplainQuery::Shapley));
    let single_row_resource =
        client.create_resource(move || rows.iter().nth(picked.get()).map(ExplainQuery::Breakdown));
    view! {
        <div class="row controls"><Menu label="Prediction for" options first pick /><ClassMenu client /></div>
        <ExplanationView client resource=single_row_resource />
        <ExplanationView client resource=all_rows_resource />
    }
}
