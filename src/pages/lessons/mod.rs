//! Lessons: the player, the editor and the submissions page.

mod context;
mod demonstrations;
mod editor;
mod files;
mod list;
mod new_lesson;
mod notices;
mod player;
mod questions;
mod share;
mod step_controls;
mod step_views;
mod students;
mod submissions;
mod template_values;
mod top_bar;

use holdout_workspace::{LessonMode, LessonRequest, LessonStatus, Route, TaskHandle};
use leptos::prelude::*;

pub use self::context::provide_lesson_stores;
use self::context::{take_resumed_key, use_lesson_store};
pub use self::files::FileRouter;
pub use self::list::LessonList;
pub use self::new_lesson::CreateLessonButton;
pub use self::submissions::SubmissionsPage;
use crate::context::{use_notifications, use_plotly, use_router};
use crate::platform::browser::set_title;
use crate::platform::frame::observe_frame;
use crate::platform::handoff::receive_handoff;
use crate::platform::storage::KeyValueDatabase;

/// `name` identifies the lesson in the route.
#[component]
pub fn LessonPage(name: String, mode: LessonMode) -> impl IntoView {
    let (store, notifications, resumed_key) = (use_lesson_store(), use_notifications(), take_resumed_key());
    let is_visible: Signal<bool> =
        if mode == LessonMode::Embed { observe_frame().into() } else { true.into() };
    Effect::new(move |_| {
        let (name, resumed_key) = (name.clone(), resumed_key.clone());
        is_visible.get().then(|| {
            TaskHandle::spawn(async move {
                let handoff = receive_handoff().await.unwrap_or_else(|diagnostic| {
                    notifications.show_alert(diagnostic.message);
                    None
                });
                store.open_lesson(LessonRequest { name, mode, resumed_key, handoff });
            })
        })
    });
    // Reloads on broadcasts and on focus, since a suspended tab receives no broadcasts. Writing from stale state
    // would overwrite another tab's answers.
    let sync_from_storage = move || leptos::task::spawn_local(store.sync_from_storage());
    StoredValue::new_local(expect_context::<KeyValueDatabase>().subscribe(sync_from_storage));
    let focus = window_event_listener(leptos::ev::focus, move |_| {
        store.storage.retry_failed_writes();
        sync_from_storage();
    });
    on_cleanup(move || {
        focus.remove();
        store.close_lesson();
    });
    move || {
        match store.status.get() {
        LessonStatus::Loading => view! { <p id="starting">"Opening…"</p> }.into_any(),
        LessonStatus::Failed(message) => view! {
            <main class="embed">
                <p class="banner faulty" role="alert"><span>{message}</span><a class="button" href="#/" hidden={mode == LessonMode::Embed}>"Home"</a></p>
            </main>
        }
        .into_any(),
        LessonStatus::Prompting(prompt) => view! { <students::StudentPromptPage prompt={*prompt} /> }.into_any(),
        LessonStatus::Ready => view! { <OpenLesson /> }.into_any(),
    }
    }
}

#[component]
fn OpenLesson() -> impl IntoView {
    let (store, router, plotly) = (use_lesson_store(), use_router(), use_plotly());
    // Descendant forms, controls and views use the lesson's editor and runner.
    provide_context(store.editor);
    provide_context(store.runner);
    template_values::provide_template_cache();
    // Loads plotly.js while the worker starts.
    leptos::task::spawn_local(plotly.load_library());
    let step = Memo::new(move |previous: Option<&usize>| match router.route.get() {
        Route::Lesson { step, .. } => step.min(store.lesson.read().steps.len().saturating_sub(1)),
        _ => previous.copied().unwrap_or(0),
    });
    Effect::new(move |_| set_title(&[&format!("Step {}", step.get() + 1), store.lesson.read().name()]));
    match store.get_mode() {
        LessonMode::Write => view! { <editor::LessonEditor step /> }.into_any(),
        mode => view! { <player::Player step mode /> }.into_any(),
    }
}
