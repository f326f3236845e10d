//! The lesson editor: forms on the left, and a preview of the step on the right.

mod binding;
mod choices;
mod experiment;
mod questions;

use holdout_report::lesson::list_placeholders;
use holdout_storage::{Lesson, RemovedItem};
use holdout_workspace::{LessonMode, hash_experiment};
use leptos::prelude::*;

use self::binding::StepBinding;
use super::context::use_lesson_store;
use super::share::ShareDialog;
use super::step_controls::StepControls;
use super::step_views::{CardCatalog, StepViews};
use super::template_values::{LessonText, TemplateCache, compute_template_values};
use super::top_bar::StepLinks;
use crate::components::links::{Brand, ManualLink};
use crate::components::save_status::StorageStatus;
use crate::context::use_editor;

#[component]
pub fn LessonEditor(step: Memo<usize>) -> impl IntoView {
    let (store, is_sharing) = (use_lesson_store(), RwSignal::new(false));
    view! {
        <header class="top">
            <Brand />
            <input class="lesson-title" type="text" aria-label="Title of the lesson" placeholder="Title of the lesson" maxlength="200"
                prop:value=move || store.lesson.read().title.clone()
                on:input=move |event| store.edit_draft(|lesson| lesson.title = event_target_value(&event)) />
            <StorageStatus />
            <div class="tools">
                <ManualLink page="lessons" />
                <a class="button" href=move || store.get_route(step.get(), LessonMode::Read).to_href()>"Preview"</a>
                <button class="primary" on:click=move |_| is_sharing.set(true)>"Share"</button>
                <ShareDialog step is_open=is_sharing />
            </div>
        </header>
        <div class="step-strip"><StepLinks step mode=LessonMode::Write /></div>
        <For each=move || [(step.get(), store.remount_count.get())] key=|key| *key children=move |(step, _)| view! { <StepEditor draft={StepBinding { store, step }} /> } />
        <RemovalNotice />
    }
}

#[component]
fn StepEditor(draft: StepBinding) -> impl IntoView {
    let StepBinding { store, step } = draft;
    let (editor, cache) = (use_editor(), expect_context::<TemplateCache>());
    provide_context(CardCatalog::default());
    store.open_step(step);
    compute_template_values(step, LessonMode::Write);
    let text = Memo::new(move |_| draft.read(|lesson_step| lesson_step.text.clone()));
    let unknown = move || {
        let template_values = cache.read().get(&hash_experiment(&editor.document.read()))?.clone()?;
        let unknown = list_placeholders(&text.read())
            .into_iter()
            .find(|figure| template_values.format_placeholder(None, figure).is_none())?;
        Some(format!("The results have no value for {{{{{unknown}}}}}."))
    };
    let start = Signal::derive(move || editor.document.get().as_ref().clone());
    view! {
        <main class="lesson writing">
            <div class="forms">
                <section class="card">
                    <StepActions draft />
                    <div class="field">
                        <label class="label" for="step-title">"Title of the step"</label>
                        <input id="step-title" type="text" maxlength="200" prop:value=draft.read(|lesson_step| lesson_step.title.clone())
                            on:input=move |event| draft.edit(|lesson_step| lesson_step.title = event_target_value(&event)) />
                    </div>
                    <div class="field">
                        <label class="label" for="step-text">"Text"</label>
                        <textarea id="step-text" rows="10" maxlength=Lesson::MAX_TEXT_LENGTH prop:value=move || text.get()
                            on:input=move |event| draft.edit(|lesson_step| lesson_step.text = event_target_value(&event))></textarea>
                        <p class="help">"Write in Markdown. Put formulas between dollar signs, as in $x^2$."</p>
                        <p class="problem" role="status">{unknown}</p>
                        <choices::TemplateValueMenu draft />
                    </div>
                </section>
                <choices::ViewAndControlPicker draft />
                <questions::QuestionForms draft />
                <experiment::ExperimentForms />
                <div class="row separate-lesson">
                    <small>{store.is_new_version().then_some("This draft is a new version of the lesson that you adapted. ")}"Students keep their answers when you share it again."</small>
                    <button on:click=move |_| store.create_separate_draft(step)>"Copy as a separate lesson"</button>
                </div>
            </div>
            <div class="picture">
                <article>
                    <h1>{move || draft.read(|lesson_step| lesson_step.name().to_owned())}</h1>
                    <LessonText text step />
                </article>
                <StepControls step start><small>"Students start from the settings that you leave here."</small></StepControls>
                <StepViews step />
            </div>
        </main>
    }
}

/// Adds, moves and removes steps.
#[component]
fn StepActions(draft: StepBinding) -> impl IntoView {
    let StepBinding { store, step } = draft;
    let step_count = store.lesson.read_untracked().steps.len();
    let (is_first, is_last, is_full) = (step == 0, step + 1 == step_count, step_count >= Lesson::MAX_STEPS);
    view! {
        <div class="row order">
            <button disabled=is_full on:click=move |_| store.add_step(step)>"Add a step"</button>
            <button class="quiet" disabled=is_first on:click=move |_| store.swap_steps(step, step - 1)>"Move earlier"</button>
            <button class="quiet" disabled=is_last on:click=move |_| store.swap_steps(step, step + 1)>"Move later"</button>
            <button class="quiet" disabled={is_first && is_last} on:click=move |_| store.remove_step(step)>"Remove this step"</button>
        </div>
    }
}

/// Names the last removed step or question, and offers to restore it.
#[component]
fn RemovalNotice() -> impl IntoView {
    let store = use_lesson_store();
    move || {
        let text = match store.removed_items.read().last()? {
            RemovedItem::Step { step, .. } => format!("Removed the step “{}”", step.name()),
            RemovedItem::Question { question, .. } if question.ask.trim().is_empty() => {
                "Removed a question".into()
            }
            RemovedItem::Question { question, .. } => format!("Removed the question “{}”", question.ask),
        };
        Some(view! {
            <p class="banner removal" role="status">
                <span>{text}</span>
                <button on:click=move |_| store.undo_removal()>"Undo the removal"</button>
                <button class="quiet" on:click=move |_| store.discard_removed_items()>"Dismiss"</button>
            </p>
        })
    }
}
