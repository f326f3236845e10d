//! Asks whose saved work to open, so that a student on a shared computer does not get another's answers.

use holdout_storage::Submission;
use holdout_workspace::{LessonMode, SavedWork, StudentPrompt};
use leptos::prelude::*;

use super::context::use_lesson_store;
use crate::components::confirm_button::ConfirmButton;
use crate::components::files::FileButton;
use crate::components::links::Brand;
use crate::platform::browser::{format_local_time, set_title};

#[component]
pub fn StudentPromptPage(prompt: StudentPrompt) -> impl IntoView {
    let store = use_lesson_store();
    let title = store.lesson.read_untracked().name().to_owned();
    set_title(&[&title]);
    let StudentPrompt { choices, other_courses, imported } = prompt;
    let lead = match (&imported, choices.is_empty()) {
        (Some(_), _) => {
            "This device already has saved work on this lesson. If it is also yours, merge it with the work that you are importing. No answer will be overwritten."
        }
        (None, false) => {
            "This device has saved work on this lesson. Continue with your own work, or start afresh. Other students' work will not be changed."
        }
        (None, true) => "Nobody has saved work on this lesson in this course.",
    };
    let render_list = |label: &'static str, action: &'static str, can_delete: bool, list: Vec<SavedWork>| {
        let is_empty = list.is_empty();
        let entries = list.into_iter().map(|work| view! { <SavedWorkEntry work action can_delete /> });
        view! { <ul class="card saved" aria-label=label hidden=is_empty>{entries.collect_view()}</ul> }
    };
    let action = if imported.is_some() { "Merge" } else { "Continue" };
    let alternative = match imported {
        Some(SavedWork { key, .. }) => {
            view! { <div class="row"><button on:click=move |_| store.continue_work(key.clone())>"None of these is mine"</button></div> }.into_any()
        }
        None => {
            let name = RwSignal::new(String::new());
            let start = move |event: web_sys::SubmitEvent| {
                event.prevent_default();
                store.start_new_work(name.get_untracked());
            };
            view! {
                <form class="row" on:submit=start>
                    <input type="text" maxlength="100" autocomplete="off" aria-label="Your name" placeholder="Your name (optional)" bind:value=name />
                    <button>"Start afresh"</button>
                    <FileButton label="Continue from a file" />
                </form>
            }
            .into_any()
        }
    };
    let has_other_courses = !other_courses.is_empty();
    view! {
        <header class="top">{(store.get_mode() != LessonMode::Embed).then(|| view! { <Brand /> })}<span class="title">{title}</span></header>
        <main class="students">
            <h1>"Whose work is this?"</h1>
            <p>{lead}</p>
            {render_list("Saved work", action, true, choices)}
            {alternative}
            <details hidden=!has_other_courses>
                <summary>"Work from other courses on this site"</summary>
                {render_list("Work from other courses", "Copy to this course", false, other_courses)}
            </details>
        </main>
    }
}

#[component]
fn SavedWorkEntry(work: SavedWork, action: &'static str, can_delete: bool) -> impl IntoView {
    let store = use_lesson_store();
    let (key, (answered, asked)) = (StoredValue::new(work.key), work.submission.count_answers());
    let Submission { name, saved, course, .. } = work.submission;
    let name = if name.trim().is_empty() { "Unnamed student".into() } else { name };
    let details: Vec<String> = [format!("{answered} of {asked} answered")]
        .into_iter()
        .chain((saved > 0.0).then(|| format_local_time(saved)))
        .chain(course.filter(|_| !can_delete))
        .collect();
    let delete = can_delete.then(|| {
        view! { <ConfirmButton label="Delete" confirm_label="Delete for good" on_confirm=move || store.delete_work(key.get_value()) /> }
    });
    view! {
        <li>
            <div class="face"><strong>{name}</strong><small>{details.join(" · ")}</small></div>
            <button class="primary" on:click=move |_| store.continue_work(key.get_value())>{action}</button>
            {delete}
        </li>
    }
}
