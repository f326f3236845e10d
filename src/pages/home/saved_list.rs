use holdout_spec::text::pluralize;
use holdout_storage::StoredWorkspace;
use holdout_workspace::platform::{Storage, StorageError};
use leptos::prelude::*;
use leptos::task::spawn_local;

use crate::components::save_status::EvictionNote;
use crate::context::{use_autosave, use_database, use_notifications, use_router, use_session};
use crate::platform::browser::format_local_time;

/// The number of saved workspaces that Home lists before "Show all" is pressed.
const RECENT_COUNT: usize = 3;

#[component]
pub fn SavedList() -> impl IntoView {
    let (autosave, database) = (use_autosave(), use_database());
    let refresh = Trigger::new();
    let entries = RwSignal::new(Ok(Vec::new()));
    // Another tab may have saved something meanwhile.
    let focus = window_event_listener(leptos::ev::focus, move |_| refresh.notify());
    on_cleanup(move || focus.remove());
    Effect::new(move || {
        refresh.track();
        autosave.status.track();
        spawn_local(async move {
            drop(entries.try_set(database.list_workspaces().await.map_err(|StorageError(reason)| reason)))
        });
    });
    let (entries, limit) = (Memo::new(move |_| entries.get()), RwSignal::new(RECENT_COUNT));
    move || {
        match entries.get() {
        Err(reason) => view! { <p class="banner">"Holdout cannot save on this device, because "{reason}". To keep your work, save it as a project file."</p> }.into_any(),
        Ok(entries) if entries.is_empty() => ().into_any(),
        Ok(entries) => view! {
            <h2>"Saved on this device"</h2>
            <ul class="card saved" aria-label="Saved work">
                {entries.iter().take(limit.get()).cloned().map(|(id, saved)| view! { <SavedEntry id saved refresh /> }).collect_view()}
                <li hidden={entries.len() <= limit.get()}><button class="link" on:click=move |_| limit.set(usize::MAX)>"Show all "{entries.len()}</button></li>
            </ul>
            <EvictionNote advice="Save a project file of any work that you need to keep." />
        }
        .into_any(),
    }
    }
}

#[derive(Clone, Copy, PartialEq)]
enum EntryMode {
    Viewing,
    Renaming,
    Deleting,
}

#[component]
fn SavedEntry(id: String, saved: StoredWorkspace, refresh: Trigger) -> impl IntoView {
    let (router, notifications, session) = (use_router(), use_notifications(), use_session());
    let database = use_database();
    let (id, title, mode) = (
        StoredValue::new(id),
        StoredValue::new(saved.work.title().to_owned()),
        RwSignal::new(EntryMode::Viewing),
    );
    let kind = if saved.work.forecast.is_some() {
        "Quick forecast".into()
    } else if saved.is_model {
        "Model file".into()
    } else {
        format!("Study, {}", pluralize(saved.runs.len(), "run"))
    };
    let details = format!("{kind} · {}", format_local_time(saved.changed));

    let change = move |new_title: Option<String>| {
        let id = id.get_value();
        session.close_workspace(&id);
        mode.set(EntryMode::Viewing);
        spawn_local(async move {
            let outcome = match new_title {
                Some(title) => database.rename_workspace(id, title).await,
                None => database.delete_workspace(id).await,
            };
            match outcome {
                Ok(()) => notifications.dismiss_alert(),
                Err(StorageError(reason)) => notifications
                    .show_alert(format!("The saved work could not be changed, because {reason}.")),
            }
            refresh.notify();
        });
    };
    let input = NodeRef::<leptos::html::Input>::new();
    Effect::new(move |_| input.get().map(|input| input.select()));
    let rename = move |event: web_sys::SubmitEvent| {
        event.prevent_default();
        change(input.get().map(|input| input.value()).or(Some(title.get_value())));
    };
    let resume = move |id| {
        notifications.spawn_with_alert(async move {
            session.resume_workspace(id).await.map(|route| router.navigate(&route))
        })
    };
    let cancel = move || view! { <button type="button" on:click=move |_| mode.set(EntryMode::Viewing)>"Cancel"</button> };
    let content = move || {
        match mode.get() {
        EntryMode::Viewing => view! {
            <button class="face" on:click=move |_| resume(id.get_value())>
                <strong>{title.get_value()}</strong>
                <small>{details.clone()}</small>
            </button>
            <button class="quiet" on:click=move |_| mode.set(EntryMode::Renaming)>"Rename"</button>
            <button class="quiet" on:click=move |_| mode.set(EntryMode::Deleting)>"Delete"</button>
        }
        .into_any(),
        EntryMode::Renaming => view! {
            <form class="row" on:submit=rename>
                <input type="text" aria-label="New name" node_ref=input value=title.get_value() />
                <button class="primary">"Rename"</button>
                {cancel()}
            </form>
        }
        .into_any(),
        EntryMode::Deleting => view! {
            <span>"Delete "<strong>{title.get_value()}</strong>{if saved.is_model { "?" } else { ", with its runs and data?" }}</span>
            <button class="primary" on:click=move |_| change(None)>"Delete for good"</button>
            {cancel()}
        }
        .into_any(),
    }
    };
    view! { <li>{content}</li> }
}
