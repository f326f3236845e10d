//! The links between the views of the results.

use holdout_report::{TABS, Tab, View, ViewId};
use holdout_workspace::{Route, Runner, Step};
use leptos::prelude::*;

use crate::context::{use_router, use_runner};

/// The one view that is not of a single run.
const RUNS: &str = "runs";

/// Lists the views in `tab` that have content for the selected run. The `current` one is always included.
fn list_available_views(runner: Runner, tab: &Tab, current: Option<ViewId>) -> Vec<ViewId> {
    let record = runner.selected_horizon_run.get();
    let all_horizons = runner.selected_run.get();
    let is_offered = |view: &&View| {
        current == Some(view.id)
            || view.id == ViewId::Overview
            || record.iter().chain(&all_horizons).any(|record| view.is_offered(&record.results))
    };
    tab.iter_views().filter(is_offered).map(|view| view.id).collect()
}

fn get_view_href(view: &str) -> String {
    Route::Study { step: Step::Results, view: Some(view.into()) }.to_href()
}

/// Tracks the view in the route, or the overview if that one is unavailable. `None` is the list of runs.
pub fn track_current_view() -> Memo<Option<ViewId>> {
    let (router, runner) = (use_router(), use_runner());
    Memo::new(move |_| {
        let Route::Study { view: Some(name), .. } = router.route.get() else { return Some(ViewId::Overview) };
        let applies = |view: &&View| {
            runner.selected_run.read().as_ref().is_none_or(|record| (view.applies)(&record.results))
        };
        (name != RUNS)
            .then(|| View::from_name(&name).filter(applies).map_or(ViewId::Overview, |view| view.id))
    })
}

#[component]
pub fn Tabs(current: Memo<Option<ViewId>>) -> impl IntoView {
    let runner = use_runner();
    let format_count = |count: usize| (count > 0).then(|| format!(" ({count})"));
    let is_open = move |tab: &Tab| current.get().is_some_and(|id| tab.contains_view(id));
    let tab = move |tab: &'static Tab| {
        let first = Memo::new(move |_| {
            list_available_views(runner, tab, current.get()).first().map(|id| get_view_href(id.name()))
        });
        let notes = move || {
            format_count(
                runner
                    .selected_run
                    .read()
                    .as_ref()
                    .filter(|_| tab.contains_view(ViewId::Notes))?
                    .results
                    .notes
                    .len(),
            )
        };
        view! {
            <a href=move || first.get() hidden=move || first.read().is_none() aria-current=move || is_open(tab).then_some("page")>{tab.label}{notes}</a>
        }
    };
    view! {
        <nav class="tabs" aria-label="Views">
            {TABS.iter().map(tab).collect_view()}
            <a href=get_view_href(RUNS) aria-current=move || current.get().is_none().then_some("page")>"Runs"{move || format_count(runner.runs.read().len())}</a>
        </nav>
        <ViewLinks />
    }
}

/// The links to the views in the open tab, if it has several. The style sheet shows them either in the sidebar or
/// below the tabs.
#[component]
pub fn ViewLinks() -> impl IntoView {
    let (runner, current) = (use_runner(), track_current_view());
    let views = Memo::new(move |_| {
        let id = current.get()?;
        let tab = TABS.iter().find(|tab| tab.contains_view(id))?;
        Some((tab.label, list_available_views(runner, tab, Some(id)))).filter(|(_, views)| views.len() > 1)
    });
    let render_link = move |id: ViewId| {
        view! { <a href=get_view_href(id.name()) aria-current=move || (current.get() == Some(id)).then_some("page")>{View::from_id(id).label}</a> }
    };
    move || {
        views.get().map(|(label, views)| {
            view! { <nav class="siblings" aria-label="In this tab"><small>{label}</small>{views.into_iter().map(render_link).collect_view()}</nav> }
        })
    }
}
