use std::ops::Range;

use holdout_report::{FoldBar, SplitDiagram, build_fold_cards, build_fold_rows_card};
use leptos::prelude::*;

use super::card::{CardView, Cards};
use super::theme::use_theme;
use crate::context::use_editor;

#[component]
pub fn SplitPreview() -> impl IntoView {
    let editor = use_editor();
    let picked = RwSignal::new(None::<usize>);
    let picture = Memo::new(move |_| editor.plan.read().as_deref().and_then(SplitDiagram::new));
    let theme = use_theme();
    let fold_cards = Signal::derive(move || {
        editor.plan.get().map(|study| build_fold_cards(&study, theme.get())).unwrap_or_default()
    });
    let rows = Memo::new(move |_| build_fold_rows_card(&*editor.plan.get()?, picked.get()?));
    view! {
        {move || picture.get().map(|picture| view! { <Windows picture picked /> })}
        <CardView card=rows />
        <Cards cards=fold_cards />
    }
}

fn render_span(class: &'static str, range: &Range<f64>) -> impl IntoView + use<> {
    view! { <span class=class style:left=format!("{}%", range.start) style:width=format!("{}%", range.end - range.start)></span> }
}

#[component]
fn Windows(picture: SplitDiagram, picked: RwSignal<Option<usize>>) -> impl IntoView {
    let strip = move |FoldBar { fold_index: fold, name, is_test, train, assess }| {
        view! {
            <button class="strip" class:test=is_test title=name.clone() aria-label=name aria-pressed=move || (picked.get() == Some(fold)).to_string() on:click=move |_| picked.set(Some(fold))>
                {render_span("train", &train)}
                {render_span("assess", &assess)}
            </button>
        }
    };
    let tick = |(percent, label): (f64, String)| view! { <span style:left=format!("{percent}%") style:translate=format!("-{percent}%")>{label}</span> };
    view! {
        <section class="card">
            <h2>"Training, validation and test sets"</h2>
            <p class="caption">{picture.caption}</p>
            <div class="windows">
                {render_span("held-out", &picture.test)}
                <svg viewBox="0 0 100 100" preserveAspectRatio="none" aria-hidden="true"><polyline points=picture.line></polyline></svg>
                {picture.strips.into_iter().map(strip).collect_view()}
            </div>
            <div class="axis">{picture.ticks.into_iter().map(tick).collect_view()}</div>
            <p class="legend"><span class="train"></span>"Training" <span class="assess"></span>"Validation" <span class="judge"></span>"Test"</p>
        </section>
    }
}
