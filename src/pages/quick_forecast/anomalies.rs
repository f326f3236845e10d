//! Unusual values in the history, each with a button that leaves it out.

use holdout_report::quick::{self, AnomalyDescription, SuggestedAction};
use itertools::Itertools;
use leptos::prelude::*;

use crate::context::use_forecaster;

/// Lists either the recent anomalies or the older ones.
#[component]
pub fn AnomalyList(is_recent: bool) -> impl IntoView {
    let forecaster = use_forecaster();
    let anomalies = Memo::new(move |_| {
        let all = forecaster.results.read().as_deref().map(quick::describe_anomalies).unwrap_or_default();
        all.into_iter().filter(|anomaly| anomaly.is_recent == is_recent).collect_vec()
    });
    let render_anomaly = move |AnomalyDescription { text, action, .. }: AnomalyDescription| {
        let label = match action {
            SuggestedAction::Ignore(_) => "Ignore this period",
            SuggestedAction::StartFrom(_) => "Start from here",
        };
        let apply = move |_| {
            forecaster.update_options(|options| match action {
                SuggestedAction::Ignore(date) => options.ignored.push(date),
                SuggestedAction::StartFrom(date) => options.from = Some(date),
            });
        };
        view! { <li><span>{text}</span><button class="link" disabled=forecaster.is_busy on:click=apply>{label}</button></li> }
    };
    let label = if is_recent { "Worth a look" } else { "Unusual values" };
    view! {
        <ul class="findings" aria-label=label hidden=move || anomalies.read().is_empty()>
            {move || anomalies.get().into_iter().map(render_anomaly).collect_view()}
        </ul>
    }
}
