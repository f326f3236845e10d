//! Starts a draft lesson from a file, from the open study or from an example.

use std::sync::Arc;

use holdout_authoring::list_default_targets;
use holdout_examples::EXAMPLES;
use holdout_spec::Diagnostic;
use holdout_storage::Lesson;
use holdout_workspace::{LessonStore, LoadedTable, Session};
use leptos::prelude::*;

use super::context::use_lesson_store;
use crate::components::dialog::Dialog;
use crate::components::files::{FileButton, set_drop_handler};
use crate::context::{use_editor, use_session};
use crate::platform::uploads::read_file_bytes;

fn create_draft_from_study(store: LessonStore, session: Session) {
    if let Some(snapshot) = session.create_snapshot() {
        store.create_draft(Lesson::from_experiment(snapshot.workspace.experiment), snapshot.file, 0);
    }
}

/// Creates a draft lesson from the open study.
#[component]
pub fn CreateLessonButton() -> impl IntoView {
    let (store, session) = (use_lesson_store(), use_session());
    view! { <button on:click=move |_| create_draft_from_study(store, session)>"Make a lesson of it"</button> }
}

#[component]
pub fn WriteLessonButton() -> impl IntoView {
    let is_open = RwSignal::new(false);
    view! {
        <button on:click=move |_| is_open.set(true)>"Write a lesson"</button>
        <Dialog title="Write a lesson" is_open><NewLessonForm /></Dialog>
    }
}

/// Parses `file`. Fails if it has no column that could be the target.
async fn read_table(
    store: LessonStore,
    file: &gloo::file::File,
) -> Result<Option<Arc<LoadedTable>>, Diagnostic> {
    match store.read_draft_data(&file.name(), read_file_bytes(file).await?).await? {
        Some(table) if list_default_targets(&table.parsed).is_empty() => {
            Err(Diagnostic::from_message("The file has no column of numbers or classes to predict."))
        }
        table => Ok(table),
    }
}

#[component]
fn NewLessonForm() -> impl IntoView {
    let (store, session, editor) = (use_lesson_store(), use_session(), use_editor());
    // The page's alert would be behind the dialog.
    let (table, error) = (RwSignal::new(None::<Arc<LoadedTable>>), RwSignal::new(None::<String>));
    let read_file = move |file: web_sys::File| {
        leptos::task::spawn_local(async move {
            let file = gloo::file::File::from(file);
            let result = read_table(store, &file).await;
            error.try_set(
                result.as_ref().err().map(|diagnostic| format!("{}: {}", file.name(), diagnostic.message)),
            );
            table.try_set(result.ok().flatten());
        })
    };
    set_drop_handler(read_file);
    let render_target_menu = move || {
        let table = table.get()?;
        let label = format!("Which column of {} should the models predict?", table.file.source);
        let targets = list_default_targets(&table.parsed);
        let target = RwSignal::new(if let [only] = &targets[..] { only.clone() } else { String::new() });
        let render_option = |name: String| view! { <option value=name.clone() selected={target.get_untracked() == name}>{name.clone()}</option> };
        let options = targets.into_iter().map(render_option).collect_view();
        Some(view! {
            <label class="field">
                <span class="label">{label}</span>
                <select on:change=move |event| target.set(event_target_value(&event))><option value="">"Choose a column"</option>{options}</select>
            </label>
            <div class="row">
                <button class="primary" disabled=move || target.read().is_empty() on:click=move |_| store.create_draft_from_table(&table, &target.get_untracked())>"Start writing"</button>
            </div>
        })
    };
    let use_example = move |_| {
        if let Some(example) = EXAMPLES.iter().find(|example| example.name == "penguins") {
            store.create_draft(Lesson::from_experiment(example.build_quick_study()), None, 0);
        }
    };
    let has_study = untrack(|| session.create_snapshot()).is_some();
    view! {
        <p>"A lesson is a series of steps on one data set. Choose a CSV or Excel file, or drop it here. The file stays on this device."</p>
        <div class="row">
            <FileButton label="Choose your data file" primary=true on_file=Callback::new(read_file) />
            <button hidden=!has_study on:click=move |_| create_draft_from_study(store, session)>"Use the open study"</button>
            <button on:click=use_example>"Use the penguins example"</button>
        </div>
        {move || editor.read_progress.get().map(|fraction| view! { <progress aria-label="Reading the file" value=fraction></progress> })}
        {move || error.get().map(|message| view! { <p class="banner faulty" role="alert">{message}</p> })}
        {render_target_menu}
    }
}
