//! The notes that say which data a step runs on, which of its runs is handed in, and which models failed.

use holdout_spec::Status;
use holdout_spec::text::format_list;
use holdout_workspace::is_url;
use leptos::prelude::*;

use super::context::use_lesson_store;
use crate::components::data_change::DataChangeNotice;
use crate::components::files::FileButton;
use crate::context::{use_notifications, use_runner};
use crate::platform::uploads::spawn_file_import;

#[component]
pub fn UserDatasetNotice() -> impl IntoView {
    let store = use_lesson_store();
    let dataset = store.user_dataset.get_untracked()?;
    let option = |name: &String| view! { <option value=name.clone() selected={*name == dataset.target}>{name.clone()}</option> };
    Some(view! {
        <div class="step-notice">
            <p>"The charts and tables show "<strong>{dataset.data.file.source.clone()}</strong>". The text and the answers still describe the lesson's data."</p>
            <div class="row">
                <label for="own-target">"Predict"</label>
                <select id="own-target" on:change=move |event| store.select_target(event_target_value(&event))>{dataset.targets.iter().map(option).collect_view()}</select>
                <button on:click=move |_| store.use_lesson_data()>"Use the lesson's data"</button>
            </div>
        </div>
    })
}

/// Says if the lesson's data differs from its author's, and lets the student replace a file that they supplied.
#[component]
pub fn LessonDataNotice() -> impl IntoView {
    let (store, notifications) = (use_lesson_store(), use_notifications());
    let replace_file = Callback::new(move |file| {
        spawn_file_import(notifications, file, async move |name, bytes| {
            store.supply_lesson_file(name, bytes);
            Ok(())
        })
    });
    let supplied = store.find_supplied_file().filter(|_| store.user_dataset.read_untracked().is_none()).map(|file| {
        view! {
            <div class="row supplied-file">
                <small>"The lesson's data is read from your copy of "{file.source}"."</small>
                <FileButton label="Choose another file" on_file=replace_file />
                <button hidden=!is_url(&file.lesson_source) on:click=move |_| store.discard_supplied_file()>"Use the lesson's URL"</button>
            </div>
        }
    });
    view! { <DataChangeNotice message=Signal::derive(move || store.describe_data_change()) />{supplied} }
}

/// Offers the runs that were not allowed to replace the step's attempt.
#[component]
pub fn AttemptNotices(step: usize) -> impl IntoView {
    let store = use_lesson_store();
    let describe_attempts = Memo::new(move |_| {
        let submission = store.submission.read();
        let attempts = submission.steps.get(step).map(|step| [&step.attempt, &step.other_attempt]);
        attempts.unwrap_or([&None; 2]).map(|attempt| Some(attempt.as_ref()?.describe_settings()))
    });
    let kept = move || {
        let [settings, _] = describe_attempts.get();
        let settings = settings.filter(|_| store.unrecorded_attempt.read().is_some())?;
        Some(view! {
            <div class="step-notice" role="note">
                <p>"Your hand-in still contains your earlier run, which used different data or another version of this step ("{settings}")."</p>
                <div class="row"><button on:click=move |_| store.accept_unrecorded_attempt()>"Hand in this run instead"</button></div>
            </div>
        })
    };
    let other = move || {
        let [_, settings] = describe_attempts.get();
        let settings = settings?;
        Some(view! {
            <div class="step-notice" role="note">
                <p>"You have another saved run of this step ("{settings}")."</p>
                <div class="row">
                    <button on:click=move |_| store.use_other_attempt(step)>"Use that run"</button>
                    <button class="quiet" on:click=move |_| store.discard_other_attempt(step)>"Discard that run"</button>
                </div>
            </div>
        })
    };
    (kept, other)
}

/// Names the models that failed in the step's run, which its charts leave out.
#[component]
pub fn FailedModelsNotice() -> impl IntoView {
    let runner = use_runner();
    move || {
        let results = runner.get_current_run()?.results.clone();
        let failed = results.models.iter().filter(|(_, model)| model.status == Status::Failed);
        let names: Vec<&String> = failed.map(|(name, _)| name).collect();
        let notes = results.notes.iter().filter(|note| names.iter().any(|name| note.contains(*name)));
        let notes = notes.map(|note| view! { <p>{note.clone()}</p> }).collect_view();
        let heading = format!("The results do not include {}.", format_list(&names));
        (!names.is_empty()).then(|| {
            view! {
                <div class="step-notice" role="status">
                    <strong>{heading}</strong>
                    {notes}
                    <div class="row"><button on:click=move |_| runner.start_run()>"Run again"</button></div>
                </div>
            }
        })
    }
}
