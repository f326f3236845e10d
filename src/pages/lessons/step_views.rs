//! The charts and tables of a step.

use std::collections::HashMap;

use holdout_report::lesson::{LessonView, ViewSelection};
use holdout_report::{Card, CardId, View, ViewId, grids, previews, summarise_results};
use holdout_spec::JsonPath;
use holdout_study::ExperimentPlan;
use leptos::prelude::*;

use super::context::use_lesson_store;
use super::demonstrations::{FalseWinnersView, TrainingStepView};
use crate::components::card::{CardObserver, Cards};
use crate::components::chart_offset::track_chart_offset;
use crate::components::data_prompt::DataPrompt;
use crate::components::recipe_preview::RecipePreview;
use crate::components::result_view::ResultView;
use crate::components::split_preview::SplitPreview;
use crate::components::theme::use_theme;
use crate::context::{use_editor, use_runner};

/// With at most this many cards, a step's charts are resized to fit the screen.
const MAX_FITTED_CARDS: usize = 4;

/// The id and title of each card, by the name of its view. The editor provides it as context.
pub type CardCatalog = RwSignal<HashMap<&'static str, Vec<(CardId, String)>>>;

/// The views are remounted when `reset_count` changes.
#[component]
pub fn StepViews(step: usize, #[prop(optional)] reset_count: RwSignal<usize>) -> impl IntoView {
    let store = use_lesson_store();
    let (editor, runner) = (use_editor(), use_runner());
    let selections = Memo::new(move |_| {
        let lesson = store.lesson.read();
        lesson
            .steps
            .get(step)
            .map(|lesson_step| ViewSelection::parse_all(&lesson_step.views))
            .unwrap_or_default()
    });
    let is_whole_view =
        |selection: &ViewSelection| selection.cards.iter().any(|selector| selector.id.is_none());
    let has_whole_overview = Memo::new(move |_| {
        let overview = Ok(LessonView::Results(ViewId::Overview));
        selections.read().iter().any(|selection| selection.view == overview && is_whole_view(selection))
    });
    let is_fitted = move || {
        let selections = selections.read();
        let is_result_view = |selection: &ViewSelection| matches!(selection.view, Ok(LessonView::Results(_)));
        selections.iter().map(|selection| selection.cards.len()).sum::<usize>() <= MAX_FITTED_CARDS
            && !selections.iter().any(|selection| is_result_view(selection) && is_whole_view(selection))
    };
    let is_outdated = Memo::new(move |_| runner.get_current_run().is_none());
    let summary = Memo::new(move |_| {
        let record = runner.selected_horizon_run.get().filter(|_| has_whole_overview.get())?;
        Some(summarise_results(&record.results).headline)
    });
    let container = NodeRef::new();
    track_chart_offset(container, move || is_outdated.track());
    let first_error = move || {
        let source_path = JsonPath::from_dotted("data.source");
        let diagnostic =
            editor.diagnostics.get().into_iter().find(|diagnostic| diagnostic.path != source_path)?;
        Some(view! { <p class="banner faulty" role="alert">{diagnostic.to_string()}</p> })
    };
    view! {
        <div role="region" node_ref=container class="step-views" class:fitted=is_fitted aria-label="The experiment" aria-busy=move || is_outdated.get().to_string()>
            <DataPrompt />
            {first_error}
            <h2 class="step-summary" aria-live="polite" class:faded=is_outdated>{move || summary.get()}</h2>
            <For each=move || std::iter::repeat(reset_count.get()).zip(selections.get()) key=|key| key.clone() children=move |(_, selection)| view! { <SelectedView selection is_outdated /> } />
        </div>
    }
}

#[component]
fn SelectedView(selection: ViewSelection, is_outdated: Memo<bool>) -> impl IntoView {
    let editor = use_editor();
    let theme = use_theme();
    let render_plan_card = move |cards: fn(&ExperimentPlan, holdout_report::Theme) -> Option<Card>| {
        let cards = Signal::derive(move || {
            Vec::from_iter(editor.plan.get().and_then(|study| cards(&study, theme.get())))
        });
        view! { <Cards cards /> }.into_any()
    };
    let selected = selection.view.clone();
    let body = move || match &selected {
        Ok(LessonView::Target) => {
            render_plan_card(|study, theme| Some(previews::build_target_card(study, theme)))
        }
        Ok(LessonView::Candidates) => render_plan_card(|study, theme| {
            (0..study.candidates.len())
                .find_map(|model_index| grids::build_candidate_card(study, model_index, theme))
        }),
        Ok(LessonView::Split) => view! { <SplitPreview /> }.into_any(),
        Ok(LessonView::Recipe) => view! { <RecipePreview open=RwSignal::new(None) /> }.into_any(),
        Ok(LessonView::FalseWinners) => view! { <FalseWinnersView /> }.into_any(),
        Ok(LessonView::TrainingStep) => view! { <TrainingStepView /> }.into_any(),
        Ok(LessonView::Results(id)) => view! { <ResultView view=View::from_id(*id) /> }.into_any(),
        Err(name) => {
            view! { <p class="banner">"This release of Holdout has no view named \""{name.clone()}"\"."</p> }
                .into_any()
        }
    };
    let name = selection.view.as_ref().map_or("", |view| view.name());
    let is_result_view = matches!(selection.view, Ok(LessonView::Results(_)));
    let catalog = use_context::<CardCatalog>();
    let render_body = move || {
        if let Some(catalog) = catalog {
            provide_context(CardObserver(Callback::new(move |cards| {
                _ = catalog.write().insert(name, cards)
            })));
        }
        body()
    };
    let class = format!("step-view {}", if is_result_view { name } else { "" });
    view! {
        <div class=class class:faded=move || is_result_view && is_outdated.get()>
            <leptos::context::Provider value=selection>{render_body()}</leptos::context::Provider>
        </div>
    }
}
