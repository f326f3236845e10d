//! What the quick forecast assumed, and what the user has set instead. Each can be reversed with one click.

use holdout_report::quick::{Override, list_overrides};
use holdout_table::{ExperimentEdit, Frequency};
use leptos::prelude::*;

use crate::components::assumptions::Assumptions;
use crate::context::use_forecaster;

#[component]
pub fn ForecastAssumptions() -> impl IntoView {
    let forecaster = use_forecaster();
    let assumptions = Memo::new(move |_| {
        forecaster.results.get().map(|results| results.assumptions.clone()).unwrap_or_default()
    });
    let apply = Callback::new(move |edits: Vec<ExperimentEdit>| {
        forecaster.update_options(|choices| choices.apply_edits(&edits))
    });
    view! { <Assumptions assumptions is_disabled=forecaster.is_busy apply /> }
}

#[component]
pub fn Overrides() -> impl IntoView {
    let forecaster = use_forecaster();
    let render_chip = move |Override { text, undone }: Override| {
        let label = format!("Undo: {text}");
        view! { <span class="chip">{text}<button aria-label=label on:click=move |_| forecaster.update_options(|options| *options = undone.clone())>"×"</button></span> }
    };
    move || {
        let frequency = forecaster.plan.get().map_or(Frequency::Irregular, |plan| plan.frequency);
        list_overrides(&forecaster.options.read(), frequency).into_iter().map(render_chip).collect_view()
    }
}
