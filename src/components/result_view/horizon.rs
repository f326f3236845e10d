//! Selects the horizon whose results are shown.

use holdout_report::ViewId;
use holdout_spec::text::capitalize;
use leptos::prelude::*;

use crate::components::switch::Switch;
use crate::context::use_runner;

/// These views show all the horizons at once.
const ALL_HORIZON_VIEWS: [ViewId; 3] = [ViewId::Outlook, ViewId::Horizons, ViewId::Notes];

#[component]
pub fn HorizonSwitch(view: ViewId) -> impl IntoView {
    let runner = use_runner();
    let offered = Memo::new(move |_| {
        let results = runner.selected_run.get()?.results.clone();
        let horizons: Vec<usize> = results.horizons.values().map(|results| results.target.horizon).collect();
        let label = format!("{}s ahead", capitalize(results.target.frequency.unit()));
        (!horizons.is_empty() && !ALL_HORIZON_VIEWS.contains(&view)).then_some((label, horizons))
    });
    let value = Memo::new(move |_| Some(runner.selected_horizon_run.get()?.results.target.horizon));
    move || {
        offered.get().map(|(label, horizons)| {
            let options = horizons.into_iter().map(|horizon| (Some(horizon), horizon.to_string())).collect::<Vec<_>>();
            view! { <span>{label}</span><Switch label="Horizon" max_width=25 options value pick=move |horizon| runner.select_horizon(horizon) /> }
        })
    }
}
