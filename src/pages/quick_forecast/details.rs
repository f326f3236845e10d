//! The tabs below the first screen. A tab's content is built only while it is open.

use holdout_examples::Example;
use holdout_report::ViewContext;
use holdout_report::quick::{self, DETAIL_TABS};
use leptos::prelude::*;

use super::all_columns::AllColumns;
use super::anomalies::AnomalyList;
use crate::components::card::Cards;
use crate::components::switch::Switch;
use crate::components::theme::use_theme;
use crate::context::use_forecaster;

#[derive(Clone, Copy, PartialEq, serde::Serialize, serde::Deserialize)]
pub enum Detail {
    /// An index into [`DETAIL_TABS`].
    Cards(usize),
    OlderAnomalies,
    AllColumns,
}

impl Detail {
    pub const BACKTEST: Self = Self::Cards(0);
}

#[component]
pub fn ForecastDetails(detail: RwSignal<Option<Detail>>) -> impl IntoView {
    let (forecaster, theme) = (use_forecaster(), use_theme());
    let has_other_columns =
        Memo::new(move |_| forecaster.plan.read().as_ref().is_some_and(|plan| plan.columns.len() > 1));
    let has_older_anomalies = Memo::new(move |_| {
        let anomalies = forecaster.results.read().as_deref().map(quick::describe_anomalies);
        anomalies.iter().flatten().any(|anomaly| !anomaly.is_recent)
    });
    let switch = move || {
        let tabs = DETAIL_TABS.iter().enumerate().map(|(index, tab)| (Detail::Cards(index), tab.label));
        let tabs = tabs
            .chain(has_older_anomalies.get().then_some((Detail::OlderAnomalies, "Unusual values")))
            .chain(has_other_columns.get().then_some((Detail::AllColumns, "All columns")));
        let options = tabs.map(|(tab, label)| (Some(tab), label.to_owned())).collect();
        let pick = move |picked| detail.update(|open| *open = if *open == picked { None } else { picked });
        view! { <Switch label="Details" options value=detail pick /> }
    };
    let heading = NodeRef::<leptos::html::Div>::new();
    Effect::new(move || {
        if let Some(element) = detail.get().and(heading.get()) {
            request_animation_frame(move || element.scroll_into_view());
        }
    });
    let content = move || {
        Some(match detail.get()? {
            Detail::Cards(index) => {
                let tab = DETAIL_TABS.get(index)?;
                let cards = move || {
                    forecaster.results.get().map_or(Vec::new(), |results| {
                        tab.build_cards(&ViewContext::new(&results, theme.get()))
                    })
                };
                view! { <Cards cards=Signal::derive(cards) /> }.into_any()
            }
            Detail::OlderAnomalies => view! { <AnomalyList is_recent=false /> }.into_any(),
            Detail::AllColumns => view! { <AllColumns /> }.into_any(),
        })
    };
    let credit = move || Some(Example::from_source(&forecaster.source.get()?)?.ok()?.credit);
    view! {
        <div class="details" class:faded=forecaster.is_busy>
            <div class="row closer" node_ref=heading><h2>"Details"</h2>{switch}</div>
            {content}
            <small>{credit}</small>
        </div>
    }
}
