//! Creates the lesson stores, and connects them to the browser.

use holdout_codec::hash_value;
use holdout_report::describe_changes;
use holdout_workspace::{LessonOptions, LessonStatus, LessonStore, Route, SubmissionList};
use leptos::prelude::*;

use crate::context::{use_compute, use_importer, use_key_values, use_router, use_session};
use crate::platform::browser::get_property;
use crate::platform::frame::is_framed;
use crate::platform::tab_settings::{get_item, set_item};

/// The `sessionStorage` key of the time at which a lesson's page was last unloaded.
const HIDDEN_AT_KEY: &str = "holdout-lesson-hidden-at";
/// A frame that starts to load within this time of its last unload counts as reloaded.
const MAX_RELOAD_GAP_MS: f64 = 20_000.0;

/// The key of the work that was open before a reload. A frame loses `history.state` when its host is reloaded.
#[derive(Clone, Copy)]
struct ResumedKey(StoredValue<Option<String>>);

pub fn provide_lesson_stores() {
    let storage = use_key_values();
    let path = window().location().pathname().unwrap_or_default();
    let course = path.trim_end_matches("index.html").to_owned();
    let store =
        LessonStore::new(use_session(), use_importer(), LessonOptions { storage, course, describe_changes });
    provide_context(store);
    provide_context(SubmissionList::new(storage, use_compute()));

    let get_session_key = |lesson_name: &str| format!("holdout-answers-{:x}", hash_value(&lesson_name));
    let resumed_key = match use_router().route.get_untracked() {
        Route::Lesson { name, .. } if is_page_reload() => get_item(&get_session_key(&name)).ok().flatten(),
        _ => None,
    };
    provide_context(ResumedKey(StoredValue::new(resumed_key)));
    Effect::new(move || {
        if *store.status.read() != LessonStatus::Loading {
            let (session_key, work_key) =
                (get_session_key(&store.get_name()), store.work_key.get().unwrap_or_default());
            _ = set_item(&session_key, &work_key);
        }
    });
    window_event_listener_untyped("pagehide", move |_| {
        if store.work_key.read_untracked().is_some() {
            _ = set_item(HIDDEN_AT_KEY, &js_sys::Date::now().to_string());
        }
    });
    window_event_listener(leptos::ev::beforeunload, move |event| {
        if storage.has_failed.get_untracked()
            && (store.is_draft() || store.submission.read_untracked().has_work())
        {
            event.prevent_default();
        }
    });
}

fn is_page_reload() -> bool {
    let Some(performance) = window().performance() else { return false };
    if is_framed() {
        // A frame's navigation type does not tell whether its host was reloaded.
        let hidden_at = get_item(HIDDEN_AT_KEY).ok().flatten().and_then(|text| text.parse::<f64>().ok());
        return hidden_at.is_some_and(|time| performance.time_origin() - time < MAX_RELOAD_GAP_MS);
    }
    get_property(&performance.get_entries_by_type("navigation").get(0), "type") == "reload"
}

/// Returns `None` from the second call on.
pub(super) fn take_resumed_key() -> Option<String> {
    expect_context::<ResumedKey>().0.write_value().take()
}

pub(super) fn use_lesson_store() -> LessonStore {
    expect_context()
}

pub(super) fn use_submission_list() -> SubmissionList {
    expect_context()
}
