use holdout_workspace::SaveStatus;
use holdout_workspace::platform::StorageError;
use leptos::prelude::*;

use crate::context::{use_autosave, use_database, use_key_values};

const EVICTION_WARNING: &str = "Your browser may delete saved work when space is low, and Safari deletes it after seven days without a visit.";

#[component]
pub fn AutosaveStatus() -> impl IntoView {
    let autosave = use_autosave();
    let may_be_evicted = use_database().eviction.may_be_evicted;
    let status = Memo::new(move |_| autosave.status.get());
    move || {
        match status.get() {
        SaveStatus::Failed(StorageError(reason)) => {
            view! { <small class="saved-state faulty" role="alert" title=reason>"Cannot save on this device"</small> }
                .into_any()
        }
        SaveStatus::InProgress => view! { <small class="saved-state">"Saving…"</small> }.into_any(),
        SaveStatus::Saved => view! { <small class="saved-state" title=move || may_be_evicted.get().then_some(EVICTION_WARNING)>"Saved on this device"</small> }.into_any(),
    }
    }
}

/// Shows a warning if a write to the key-value store has failed.
#[component]
pub fn StorageStatus() -> impl IntoView {
    let storage = use_key_values();
    move || {
        let render_warning =
            || view! { <small class="saved-state faulty" role="alert">"Cannot save on this device"</small> };
        storage.has_failed.get().then(render_warning)
    }
}

/// Warns that saved work may be deleted, unless the browser has granted persistent storage. `advice` is a sentence.
#[component]
pub fn EvictionNote(advice: &'static str) -> impl IntoView {
    let may_be_evicted = use_database().eviction.may_be_evicted;
    move || {
        may_be_evicted.get().then(|| view! { <p class="caption eviction">{EVICTION_WARNING}" "{advice}</p> })
    }
}
