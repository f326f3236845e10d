//! The student's view of a lesson.

use holdout_report::describe_changes;
use holdout_spec::text::pluralize;
use holdout_workspace::LessonMode;
use leptos::prelude::*;

use super::context::use_lesson_store;
use super::notices::{AttemptNotices, FailedModelsNotice, LessonDataNotice, UserDatasetNotice};
use super::questions::Questions;
use super::step_controls::StepControls;
use super::step_views::StepViews;
use super::submissions::{HandInDialog, download_work};
use super::template_values::{LessonText, compute_template_values};
use super::top_bar::PlayerTopBar;
use crate::components::handoff::FrameSaveOffer;
use crate::context::use_editor;

#[component]
pub fn Player(step: Memo<usize>, mode: LessonMode) -> impl IntoView {
    let (store, is_handing_in) = (use_lesson_store(), RwSignal::new(false));
    view! {
        <PlayerTopBar step mode is_handing_in />
        <For each=move || [(step.get(), store.remount_count.get())] key=|key| *key children=move |(step, _)| view! { <StepPage step mode is_handing_in /> } />
        <HandInDialog is_open=is_handing_in />
    }
}

#[component]
fn StepPage(step: usize, mode: LessonMode, is_handing_in: RwSignal<bool>) -> impl IntoView {
    let (store, editor) = (use_lesson_store(), use_editor());
    let (lesson_step, start) = (store.lesson.read().steps[step].clone(), store.open_step(step));
    window().scroll_to_with_x_and_y(0.0, 0.0);
    let start = Signal::stored(start);
    compute_template_values(step, mode);
    let has_work = Memo::new(move |_| store.submission.read().has_work());

    let is_changed = Memo::new(move |_| !describe_changes(&start.read(), &editor.document.read()).is_empty());
    let has_view_settings =
        move || store.submission.read().steps.get(step).is_some_and(|step| !step.view_settings.is_empty());
    let reset_count = RwSignal::new(0_usize);
    let reset = move |_| {
        store.reset_step();
        *reset_count.write() += 1;
    };
    // Focuses the new step's heading. An embed must not take the focus from its host page.
    let heading = NodeRef::<leptos::html::H1>::new();
    Effect::new(move |_| heading.get().filter(|_| mode != LessonMode::Embed).map(|heading| heading.focus()));
    let has_controls = !lesson_step.controls.is_empty();
    view! {
        <main class="lesson player" class:full-page={mode != LessonMode::Embed}>
            <div class="step-reading">
                <h1 tabindex="-1" node_ref=heading>{lesson_step.name().to_owned()}</h1>
                <article>
                    <UserDatasetNotice />
                    <LessonDataNotice />
                    <AttemptNotices step />
                    <LessonText text=lesson_step.text.clone() step />
                    <FailedModelsNotice />
                </article>
                <StepControls step start>
                    <button class="link" hidden=move || !(has_controls || is_changed.get() || has_view_settings()) on:click=reset>"Reset"</button>
                    <small role="status">{move || is_changed.get().then_some("The text describes the original settings.")}</small>
                </StepControls>
                <div class="step-questions"><Questions step /></div>
                <div class="step-end">
                    <StepEnd step mode is_handing_in />
                    <Show when=move || has_work.get()><FrameSaveOffer on_save=move || download_work(store, usize::MAX) /></Show>
                </div>
            </div>
            <StepViews step reset_count />
        </main>
    }
}

/// Links to the next step, or after the last one, offers to hand in.
#[component]
fn StepEnd(step: usize, mode: LessonMode, is_handing_in: RwSignal<bool>) -> impl IntoView {
    let store = use_lesson_store();
    if let Some(next_step) = store.lesson.read_untracked().steps.get(step + 1) {
        let label = format!("Go to step {}: {}", step + 2, next_step.name());
        return view! { <a href=store.get_route(step + 1, mode).to_href()>{label}</a> }.into_any();
    }
    let describe_answers = move || match store.submission.read().count_answers() {
        (_, 0) => String::new(),
        (answered, asked) => format!("You have answered {answered} of {}.", pluralize(asked, "question")),
    };
    view! {
        <div class="card lesson-end">
            <p><strong>"This is the end of the lesson."</strong>" "{describe_answers}</p>
            <button class="primary" on:click=move |_| is_handing_in.set(true)>"Hand in your work"</button>
        </div>
    }
    .into_any()
}
