use holdout_report::{Card, CardId, Content, previews};
use holdout_spec::text::pluralize;
use leptos::prelude::*;

use super::presets::{FeatureSets, TargetPresets};
use super::preview::Preview;
use crate::components::card::Cards;
use crate::components::theme::use_theme;
use crate::context::{use_editor, use_session};
use crate::forms::TopLevelField;

#[component]
pub fn Target() -> impl IntoView {
    let editor = use_editor();
    let theme = use_theme();
    let cards = Signal::derive(move || {
        let Some(study) = editor.plan.get() else { return Vec::new() };
        let (features, notes) = (&study.metadata.features, &study.metadata.notes);
        let feature_card = Card::new(
            CardId::Features,
            pluralize(features.len(), "feature"),
            holdout_spec::text::format_list(features),
            Content::Sentences(notes.clone()),
        );
        vec![previews::build_target_card(&study, theme.get()), feature_card.with_full_width()]
    });
    view! {
        <div class="forms">
            <TargetQuestion />
            <section class="card"><TopLevelField key="target" /><TargetPresets /></section>
            <section class="card"><TopLevelField key="derive" /></section>
            <section class="card"><TopLevelField key="features" /><FeatureSets /></section>
        </div>
        <Preview><TrendWarning /><Cards cards /></Preview>
    }
}

#[component]
pub fn TrendWarning() -> impl IntoView {
    let editor = use_editor();
    let warning = Memo::new(move |_| editor.plan.get()?.format_trend_warning());
    move || {
        warning.get().map(|warning| {
            view! {
                <p class="banner" role="status">
                    <span>{warning}</span>
                    <button on:click=move |_| editor.edit_document(holdout_authoring::difference_target)>"Model its difference"</button>
                </p>
            }
        })
    }
}

/// Asks for the target of a table that is not a time series.
#[component]
fn TargetQuestion() -> impl IntoView {
    let (editor, session) = (use_editor(), use_session());
    let is_open = move || editor.document.read().get_text("target.column").is_none();
    let has_dates = move || editor.table.get().is_some_and(|data| data.parsed.time.is_some());
    view! {
        <p class="banner question" role="status" hidden=move || !is_open()>
            <span><strong>"Which column do you want to predict?"</strong>" The table is not a single time series, so Holdout cannot choose for you."</span>
            <button hidden=move || !has_dates() on:click=move |_| session.forecast_study_data()>"Forecast it over time instead"</button>
        </p>
    }
}
