//! The controls that embedded studies and forecasts have in common.

use holdout_storage::{Link, LinkedData, VersionedFormat};
use holdout_workspace::Route;
use leptos::prelude::*;

use crate::components::files::FileButton;
use crate::components::handoff::{FrameSaveOffer, OpenInHoldout};
use crate::context::{use_embed, use_notifications, use_session};
use crate::platform::browser::download_file;

/// The title, `children`, Reset and "Open in Holdout", which opens the route `page`.
#[component]
pub fn Toolbar(
    link: StoredValue<Link>,
    #[prop(into)] title: Signal<String>,
    #[prop(into)] page: Signal<Route>,
    children: Children,
) -> impl IntoView {
    let (store, session, notifications) = (use_embed(), use_session(), use_notifications());
    let has_user_file = Memo::new(move |_| store.user_file.read().is_some());
    // The reader's file goes through the handoff, which keeps it out of the URL and the browser's history.
    let href = Signal::derive(move || {
        let includes_data =
            matches!(link.read_value().data, Some(LinkedData::File(_))) && !has_user_file.get();
        let current_link = session.create_link(includes_data).unwrap_or_else(|| link.get_value());
        match current_link.is_empty_forecast() {
            true => Route::Home,
            false => Route::Link(Link { page: page.read().to_path(), embed: None, ..current_link }.to_text()),
        }
        .to_href()
    });
    let create_payload = Callback::new(move |()| session.encode_handoff());
    let has_payload = Signal::derive(move || store.has_local_work());
    let save_project = Callback::new(move |()| {
        let Some(project) = session.create_embed_snapshot().map(|snapshot| snapshot.to_project()) else {
            return;
        };
        download_file(
            &format!("{}.holdout", project.work.title()),
            "application/octet-stream",
            &project.to_bytes(),
        );
    });
    view! {
        <div class="row">
            <strong>{title}</strong>
            <div class="tools">
                {children()}
                <button on:click=move |_| notifications.spawn_with_alert(store.reset_changes())>"Reset"</button>
                <OpenInHoldout href create_payload has_payload />
            </div>
        </div>
        <Show when=move || has_user_file.get()><FrameSaveOffer on_save=save_project /></Show>
    }
}

/// A one-line drop zone for the reader's own file.
#[component]
pub fn UserFileDropZone() -> impl IntoView {
    view! {
        <div class="drop-zone small">
            <p>"Drop your own file here. It stays on your device."</p>
            <FileButton label="Choose a file" />
        </div>
    }
}
