//! The player's top bar: the list of steps, the menu, and Back and Next.

use holdout_storage::VersionedFormat;
use holdout_workspace::LessonMode;
use leptos::prelude::*;

use super::context::use_lesson_store;
use super::share::ShareDialog;
use crate::components::files::FileButton;
use crate::components::handoff::OpenInHoldout;
use crate::components::links::{Brand, ManualLink};
use crate::components::save_status::StorageStatus;
use crate::components::theme::ProjectorButton;
use crate::context::{use_editor, use_router, use_session};

/// Setting `is_handing_in` opens the hand-in dialog.
#[component]
pub fn PlayerTopBar(step: Memo<usize>, mode: LessonMode, is_handing_in: RwSignal<bool>) -> impl IntoView {
    let store = use_lesson_store();
    let is_embedded = mode == LessonMode::Embed;
    let mode_action = if is_embedded {
        let href = Signal::derive(move || store.get_route(step.get(), LessonMode::Read).to_href());
        let has_payload = Signal::derive(move || store.submission.read().has_work());
        let create_payload = move || store.export_work(usize::MAX).to_bytes();
        view! { <OpenInHoldout href create_payload has_payload /> }.into_any()
    } else {
        view! { <ProjectorButton /> }.into_any()
    };
    let is_last_step = move || step.get() + 1 >= store.lesson.read().steps.len();
    view! {
        <header class="top lesson-top">
            {(!is_embedded).then(|| view! { <Brand /> })}
            <span class="title">{move || store.lesson.read().name().to_owned()}</span>
            <StepMenu step mode />
            <StorageStatus />
            <div class="tools">
                <small class="student-name">{move || store.submission.read().name.clone()}</small>
                <LessonMenu step is_embedded is_handing_in />
                {mode_action}
                <a class="button" hidden=move || step.get() == 0 href=move || store.get_route(step.get().saturating_sub(1), mode).to_href()>"Back"</a>
                <a class="button primary" hidden=is_last_step href=move || store.get_route(step.get() + 1, mode).to_href()>"Next"</a>
                <button class="primary" hidden=move || !is_last_step() on:click=move |_| is_handing_in.set(true)>"Hand in"</button>
            </div>
        </header>
    }
}

#[component]
fn StepMenu(step: Memo<usize>, mode: LessonMode) -> impl IntoView {
    let (store, popover) = (use_lesson_store(), NodeRef::<leptos::html::Div>::new());
    view! {
        <button class="quiet menu-button step-menu" popovertarget="lesson-steps">
            {move || format!("Step {} of {}", step.get() + 1, store.lesson.read().steps.len())}
        </button>
        <div class="card popover" id="lesson-steps" popover="auto" node_ref=popover on:click=move |_| _ = popover.get().map(|popover| popover.hide_popover())>
            <StepLinks step mode />
        </div>
    }
}

#[component]
pub fn StepLinks(step: Memo<usize>, mode: LessonMode) -> impl IntoView {
    let store = use_lesson_store();
    let step_count = Memo::new(move |_| store.lesson.read().steps.len());
    let render_link = move |index: usize| {
        let name =
            move || store.lesson.read().steps.get(index).map(|lesson_step| lesson_step.name().to_owned());
        let is_answered = move || {
            let submission = store.submission.read();
            let answers = submission.steps.get(index).map_or(&[][..], |step| &step.answers);
            mode != LessonMode::Write
                && !answers.is_empty()
                && answers.iter().all(|answer| !answer.is_blank())
        };
        view! {
            <a href=store.get_route(index, mode).to_href() aria-current=move || (step.get() == index).then_some("step")>
                <b>{index + 1}"."</b>" "<span>{name}</span>" "<small hidden=move || !is_answered()>"Answered"</small>
            </a>
        }
    };
    view! { <nav class="lesson-steps" aria-label="Steps">{move || (0..step_count.get()).map(render_link).collect_view()}</nav> }
}

#[component]
fn LessonMenu(step: Memo<usize>, is_embedded: bool, is_handing_in: RwSignal<bool>) -> impl IntoView {
    let (store, router, editor, session) = (use_lesson_store(), use_router(), use_editor(), use_session());
    let (popover, is_sharing) = (NodeRef::<leptos::html::Div>::new(), RwSignal::new(false));
    let is_editable = move || store.is_draft() && store.user_dataset.read().is_none();
    let open_editor = move |_| {
        if is_editable() {
            router.navigate(&store.get_route(step.get(), LessonMode::Write))
        } else {
            store.adapt_lesson(step.get())
        }
    };
    let open_workbench = move |_| {
        session.open_and_run(
            editor.document.get().as_ref().clone(),
            editor.table.get().map(|table| table.file.clone()),
        )
    };
    view! {
        <button popovertarget="lesson-menu" aria-label="More">"⋯"</button>
        <div class="card popover menu" id="lesson-menu" popover="auto" node_ref=popover on:change=move |_| _ = popover.get().map(|popover| popover.hide_popover())>
            <button class="quiet" popovertarget="lesson-menu" popovertargetaction="hide" on:click=move |_| is_handing_in.set(true)>"Hand in or save your work"</button>
            <FileButton label="Use your own file" />
            <button class="quiet" hidden=store.is_draft() on:click=move |_| store.switch_student()>"Switch student"</button>
            {(!is_embedded).then(|| view! {
                <button class="quiet" on:click=open_workbench>"Open in the workbench"</button>
                <button class="quiet" popovertarget="lesson-menu" popovertargetaction="hide" on:click=move |_| is_sharing.set(true)>"Share"</button>
                <button class="quiet" on:click=open_editor>{move || if is_editable() { "Edit this lesson" } else { "Adapt this lesson" }}</button>
                <ManualLink page="lessons" />
            })}
        </div>
        <ShareDialog step is_open=is_sharing />
    }
}
