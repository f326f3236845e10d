//! Lessons on Home: the bundled ones, those opened from a link or a file, and the drafts on this device.

use holdout_examples::{BundledLesson, EXAMPLES, LESSONS};
use holdout_spec::text::pluralize;
use holdout_storage::OpenedLesson;
use holdout_workspace::{LessonMode, LessonProgress, Route, TaskHandle};
use leptos::prelude::*;

use super::context::use_lesson_store;
use super::new_lesson::WriteLessonButton;
use crate::components::confirm_button::ConfirmButton;
use crate::components::thumbnail::Thumbnail;

#[component]
pub fn LessonList() -> impl IntoView {
    let store = use_lesson_store();
    let (drafts, opened_lessons) = (RwSignal::new(Vec::new()), RwSignal::new(Vec::new()));
    Effect::new(move |_| {
        store.storage.track_removals();
        TaskHandle::spawn(async move {
            opened_lessons.try_set(store.list_opened_lessons().await);
            drafts.try_set(store.list_drafts().await);
        })
    });
    let entries = move || {
        let opened = opened_lessons.get().into_iter().map(render_opened_lesson);
        let drafts = drafts
            .get()
            .into_iter()
            .map(|(name, lesson)| render_draft(name, lesson.name(), lesson.steps.len()));
        opened.chain(drafts).collect_view()
    };
    view! {
        <div class="row heading">
            <h2>"Lessons"</h2>
            <WriteLessonButton />
            <a class="button" href=Route::Submissions.to_href()>"Collect hand-ins"</a>
        </div>
        <ul class="card saved your-lessons" aria-label="Your lessons" hidden=move || drafts.read().is_empty() && opened_lessons.read().is_empty()>{entries}</ul>
        <div class="examples lessons">{LESSONS.iter().map(render_bundled_lesson).collect_view()}</div>
    }
}

/// Renders `content` and the progress as a link that resumes the lesson. `name` identifies it in its route, and
/// `identity` in storage.
fn render_lesson_link(name: String, identity: String, content: AnyView) -> AnyView {
    let (store, progress) = (use_lesson_store(), RwSignal::new(None::<LessonProgress>));
    StoredValue::new(TaskHandle::spawn(
        async move { _ = progress.try_set(store.read_progress(&identity).await) },
    ));
    let name = StoredValue::new(name);
    let href = move || {
        let step = progress.get().map_or(0, |progress| progress.last_step);
        Route::Lesson { name: name.get_value(), step, mode: LessonMode::Read }.to_href()
    };
    let render_progress = move || {
        let LessonProgress { student_name, last_step, step_count, answered_count, question_count } =
            progress.get()?;
        let student = if student_name.is_empty() { student_name } else { format!(" · {student_name}") };
        let (fraction, answers) = match question_count {
            0 => ((last_step + 1) as f64 / step_count.max(1) as f64, String::new()),
            _ => (
                answered_count as f64 / question_count as f64,
                format!("{answered_count} of {} answered", pluralize(question_count, "question")),
            ),
        };
        Some(view! {
            <div class="lesson-progress">
                <progress aria-hidden="true" value=fraction></progress>
                <b>{format!("Resume at step {} of {step_count}", last_step + 1)}</b>
                <small>{answers + &student}</small>
            </div>
        })
    };
    view! { <a class="face" href=href on:click=move |_| store.request_resume(name.get_value())>{content}{render_progress}</a> }.into_any()
}

fn render_bundled_lesson(lesson: &'static BundledLesson) -> impl IntoView {
    let example = EXAMPLES.iter().find(|example| example.name == lesson.example);
    let content = view! {
        {example.map(|example| view! { <Thumbnail example /> })}
        <strong>{lesson.title}</strong>
        <span>{lesson.question}</span>
        <small>{lesson.topics}</small>
    };
    view! { <article class="example">{render_lesson_link(lesson.name.into(), lesson.name.into(), content.into_any())}</article> }
}

fn render_opened_lesson(lesson: OpenedLesson) -> AnyView {
    let (store, OpenedLesson { identity, title, link, step_count, .. }) = (use_lesson_store(), lesson);
    let content = view! { <strong>{title}</strong><small>{format!("Shared with you · {}", pluralize(step_count, "step"))}</small> };
    view! {
        <li>
            {render_lesson_link(link, identity.clone(), content.into_any())}
            <ConfirmButton label="Remove" confirm_label="Remove from this list" on_confirm=move || store.remove_opened_lesson(&identity) />
        </li>
    }
    .into_any()
}

fn render_draft(name: String, title: &str, step_count: usize) -> AnyView {
    let store = use_lesson_store();
    let href = Route::Lesson { name: name.clone(), step: 0, mode: LessonMode::Write }.to_href();
    view! {
        <li>
            <a class="face" href=href>
                <strong>{title.to_owned()}</strong>
                <small>{format!("Your draft · {}", pluralize(step_count, "step"))}</small>
            </a>
            <ConfirmButton label="Delete" confirm_label="Delete for good" on_confirm=move || store.delete_draft(name.clone()) />
        </li>
    }
    .into_any()
}
