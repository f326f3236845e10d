mod external_forecasts;
mod final_fit;
mod runs;
mod tabs;

use gloo::timers::callback::Timeout;
use holdout_report::{TABS, View, list_caveats, summarise_ended_run, summarise_results};
use holdout_workspace::Step;
use leptos::prelude::*;

use self::external_forecasts::ExternalForecastControls;
use self::final_fit::FinalFit;
use self::runs::Runs;
use self::tabs::{Tabs, track_current_view};
use crate::components::assumptions::StudyAssumptions;
use crate::components::brush::Brush;
use crate::components::chart_offset::track_chart_offset;
use crate::components::data_prompt::DataPrompt;
use crate::components::links::ManualLink;
use crate::components::result_view::ResultView;
use crate::components::run_controls::{RunButton, RunProgress};
use crate::context::use_runner;

pub use self::tabs::ViewLinks;

#[component]
pub fn Results() -> impl IntoView {
    let runner = use_runner();
    let period_key = runner.format_setting_key("period", &["data", "split", "compare"]);
    provide_context(Brush(runner.local_state.create_signal(period_key)));
    let is_running = runner.is_running;
    let is_outdated =
        Memo::new(move |_| runner.selected_run.get().is_some_and(|record| runner.is_outdated(&record)));
    let is_partial = Memo::new(move |_| {
        runner.selected_run.read().as_ref().is_some_and(|record| !record.results.is_complete())
    });
    let summary = Memo::new(move |_| {
        let summarise = if is_running.get() { summarise_results } else { summarise_ended_run };
        runner.selected_horizon_run.read().as_ref().map(|record| summarise(&record.results))
    });
    let has_results =
        Memo::new(move |_| runner.selected_run.read().is_some() || !runner.runs.read().is_empty());
    // Defers the views to the next browser task, so that scoring and rendering do not form one long task.
    let has_views = RwSignal::new(has_results.get_untracked());
    Effect::new(move |_| {
        let has_results = has_results.get();
        Timeout::new(0, move || _ = has_views.try_set(has_results))
    });
    let current = track_current_view();
    let container = NodeRef::new();
    track_chart_offset(container, move || {
        current.track();
        summary.track();
    });
    // The tables repeat the detail of a run that has scores, except for its caveats.
    let note = move || {
        let results = &runner.selected_horizon_run.get()?.results;
        let has_scores = results.is_complete() && !results.rank_models().is_empty();
        Some(if has_scores { list_caveats(results).join(" ") } else { summary.get()?.detail })
    };
    let manual = move || {
        let page = TABS
            .iter()
            .find(|tab| current.get().is_some_and(|id| tab.contains_view(id)))
            .map_or(Step::Results.manual_page(), |tab| tab.manual);
        view! { <p class="help"><ManualLink page label="More in the manual" /></p> }
    };
    let banner = move || {
        let text = match (is_running.get(), is_outdated.get(), is_partial.get()) {
            (true, true, _) => "These results do not include your latest edits.",
            (false, true, _) => {
                "These results are from before your edits. Run the study again to update them."
            }
            (false, _, true) => "The run was stopped. Run the study again to continue from where it stopped.",
            (false, ..) if runner.selected_run.read().as_ref()?.is_stored => {
                "These are saved results. Run the study again to recompute them."
            }
            _ => return None,
        };
        Some(view! { <p class="banner" role="status">{text}</p> })
    };
    let body = move || match current.get().map(View::from_id) {
        Some(view) => {
            view! { <div class=view.id.name() class:faded=is_outdated><ResultView view /></div> }.into_any()
        }
        None => view! { <Runs /> }.into_any(),
    };
    let empty_headline =
        move || if is_running.get() { "Running the study…" } else { "Nothing has been run yet" };
    view! {
        <div class="results-step" node_ref=container>
            <h1 aria-live="polite">{move || summary.get().map_or(empty_headline().into(), |summary| summary.headline)}</h1>
            <p class="lead">{note}</p>
            <StudyAssumptions />
            <Show when=move || is_running.get()><RunProgress /></Show>
            <DataPrompt />
            {banner}
            <FinalFit />
            <ExternalForecastControls />
            <Show when=move || !is_running.get() && runner.selected_run.read().is_none()><p><RunButton /></p></Show>
            <Show when=move || has_views.get() && has_results.get()>
                <Tabs current />
                {body}
                {manual}
            </Show>
        </div>
    }
}
