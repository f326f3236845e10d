//! The views of the table, one at a time.

use holdout_authoring::TableSpec;
use holdout_protocol::explore::{ExploreQuery, Overview, Profile};
use holdout_report::{Card, explore};
use holdout_table::ColumnKind;
use holdout_workspace::{Route, Step};
use itertools::Itertools;
use leptos::prelude::*;

use super::query::query_table;
use super::rows::Rows;
use crate::components::card::Cards;
use crate::components::theme::use_theme;
use crate::context::{use_editor, use_router, use_runner};

/// A column selector of a plot: its label, and the predicate for eligible columns.
type ColumnSelector = (&'static str, fn(&Profile) -> bool);

struct Plot {
    name: &'static str,
    label: &'static str,
    selectors: &'static [ColumnSelector],
    build_query: fn(&[String]) -> ExploreQuery,
    /// The message shown if no column is eligible.
    empty_message: &'static str,
}

const NO_NUMBERS: &str = "The table has no numeric columns.";

static PLOTS: [Plot; 5] = [
    Plot {
        name: "histogram",
        label: "Histogram",
        selectors: &[("Column", |_| true)],
        build_query: |names| ExploreQuery::Distribution(names[0].clone()),
        empty_message: "",
    },
    Plot {
        name: "time",
        label: "Over time",
        selectors: &[("Column", is_numeric)],
        build_query: |names| ExploreQuery::OverTime(names[0].clone()),
        empty_message: NO_NUMBERS,
    },
    Plot {
        name: "scatter",
        label: "Scatter",
        selectors: &[("Y axis", |_| true), ("X axis", |_| true)],
        build_query: |names| ExploreQuery::Scatter(names[1].clone(), names[0].clone()),
        empty_message: "",
    },
    Plot {
        name: "correlations",
        label: "Correlations",
        selectors: &[("Sort by", is_numeric)],
        build_query: |names| ExploreQuery::Correlations(names[0].clone()),
        empty_message: NO_NUMBERS,
    },
    Plot {
        name: "classes",
        label: "By class",
        selectors: &[("Classes", |profile| {
            profile.summary.kind != ColumnKind::Date
                && (2..=holdout_table::explore::MAX_CLASSES).contains(&profile.summary.distinct)
        })],
        build_query: |names| ExploreQuery::ClassMeans(names[0].clone()),
        empty_message: "No column has few enough distinct values to be used as classes. You can create one with a formula such as price > 100.",
    },
];

fn is_numeric(profile: &Profile) -> bool {
    matches!(profile.summary.kind, ColumnKind::Number | ColumnKind::Boolean)
}

#[component]
pub fn Explorer(table_spec: Memo<Option<TableSpec>>, overview: Memo<Option<Overview>>) -> impl IntoView {
    let (router, editor) = (use_router(), use_editor());
    let tabs = || {
        [("columns", "Columns"), ("rows", "Rows")]
            .into_iter()
            .chain(PLOTS.iter().map(|plot| (plot.name, plot.label)))
    };
    let current = Memo::new(move |_| {
        let Route::Study { view: Some(name), .. } = router.route.get() else { return "columns" };
        tabs().find(|tab| tab.0 == name).map_or("columns", |tab| tab.0)
    });
    let tab = move |(name, label): (&'static str, &'static str)| {
        let href = Route::Study { step: Step::Data, view: Some(name.into()) }.to_href();
        view! { <a href=href aria-current=move || (current.get() == name).then_some("page")>{label}</a> }
    };
    let columns = Signal::derive(move || {
        let unread = editor.table.get().and_then(|data| explore::build_parse_failure_card(&data.parsed));
        unread.into_iter().chain(overview.read().as_ref().map(explore::build_columns_card)).collect_vec()
    });
    // The selected columns persist across plots.
    let picked =
        ["plot/first_column", "plot/second_column"].map(|key| use_runner().local_state.create_signal(key));
    let body = move || match PLOTS.iter().find(|plot| plot.name == current.get()) {
        Some(plot) => view! { <PlotView plot table_spec overview picked /> }.into_any(),
        None if current.get() == "rows" => view! { <Rows table_spec overview /> }.into_any(),
        None => view! { <div class="columns"><Cards cards=columns /></div> }.into_any(),
    };
    view! {
        <nav class="tabs" aria-label="Views">{tabs().map(tab).collect_view()}</nav>
        {body}
    }
}

#[component]
fn PlotView(
    plot: &'static Plot,
    table_spec: Memo<Option<TableSpec>>,
    overview: Memo<Option<Overview>>,
    picked: [RwSignal<Option<String>>; 2],
) -> impl IntoView {
    let editor = use_editor();
    let theme = use_theme();
    let needs_classes = plot.name == "classes";
    let list_eligible = move |(_, is_eligible): &ColumnSelector| {
        let overview = overview.read();
        let all =
            overview.iter().flat_map(|overview| &overview.columns).filter(|profile| is_eligible(profile));
        all.map(|profile| (profile.name.clone(), profile.summary.kind == ColumnKind::Number)).collect_vec()
    };
    let names = Memo::new(move |_| {
        let target = editor.document.read().get_text("target.column").map(str::to_owned);
        let mut names = Vec::new();
        for (pick, picked) in plot.selectors.iter().zip(picked) {
            let picked = picked.get();
            let rank = |(name, is_number): &(String, bool)| {
                let is_same = |other: &Option<String>| other.as_ref() == Some(name);
                (!is_same(&picked), names.contains(name), *is_number == needs_classes, !is_same(&target))
            };
            let best = list_eligible(pick).into_iter().min_by_key(rank)?;
            names.push(best.0);
        }
        Some(names)
    });
    let response = query_table(table_spec, move || names.read().as_deref().map(plot.build_query));
    let cards = Signal::derive(move || match response.get() {
        _ if overview.read().is_none() => Vec::new(),
        _ if names.read().is_none() => vec![Card::empty(plot.empty_message)],
        Some(Ok(result)) => explore::build_cards(&result, theme.get()),
        Some(Err(diagnostic)) => vec![Card::empty(&diagnostic.message)],
        None => vec![Card::empty("Computing…")],
    });
    let menu = move |(index, pick): (usize, &'static ColumnSelector)| {
        let options = move || {
            let chosen = names.read().as_ref().map(|names| names[index].clone());
            let option = |(name, _): (String, bool)| view! { <option prop:selected=chosen.as_ref() == Some(&name) value=name.clone()>{name.clone()}</option> };
            list_eligible(pick).into_iter().map(option).collect_view()
        };
        view! {
            <label class="inline" hidden=move || names.read().is_none()>
                {pick.0}
                <select aria-label=pick.0 on:change=move |event| picked[index].set(Some(event_target_value(&event)))>{options}</select>
            </label>
        }
    };
    view! {
        <div class="row picks">{plot.selectors.iter().enumerate().map(menu).collect_view()}</div>
        <Cards cards />
    }
}
