//! The import controls: the file picker, the clipboard and a URL.

use leptos::prelude::*;
use web_sys::ClipboardEvent;

use super::files::FileButton;
use crate::context::{use_editor, use_importer, use_notifications};
use crate::platform::browser::is_typing;
use crate::platform::uploads::spawn_file_import;

#[derive(Clone, Copy, PartialEq)]
enum ImportMethod {
    Paste,
    Url,
}

#[component]
pub fn ImportControls(
    #[prop(optional)] primary: bool,
    #[prop(optional)] children: Option<Children>,
) -> impl IntoView {
    let (notifications, editor, importer) = (use_notifications(), use_editor(), use_importer());
    let open_method = RwSignal::new(None::<ImportMethod>);
    let paste_listener = window_event_listener(leptos::ev::paste, move |event: ClipboardEvent| {
        let Some(clipboard) = event.clipboard_data().filter(|_| !is_typing(&event)) else { return };
        // Prefers text, because a spreadsheet also puts an image of the cells on the clipboard.
        let text = clipboard.get_data("text/plain").unwrap_or_default();
        if text.trim().contains(['\n', '\r']) {
            importer.import_pasted_text(text);
        } else if let Some(file) = clipboard.files().and_then(|files| files.get(0)) {
            spawn_file_import(notifications, file, async move |name, bytes| {
                importer.import_file(name, bytes).await
            });
        } else {
            notifications.show_alert(
                "The clipboard does not contain a table. Copy two or more rows of cells, and paste again.",
            );
        }
        event.prevent_default();
        open_method.set(None);
    });
    on_cleanup(move || paste_listener.remove());

    let (area, address) = (NodeRef::<leptos::html::Textarea>::new(), NodeRef::<leptos::html::Input>::new());
    Effect::new(move |_| area.get().map(|area| area.focus()));
    Effect::new(move |_| address.get().map(|address| address.focus()));
    let fetch = move |event: leptos::ev::SubmitEvent| {
        event.prevent_default();
        importer.import_url(address.get().map(|address| address.value()).unwrap_or_default());
    };
    let toggle = move |method: ImportMethod, label: &'static str| {
        let is_open = move || open_method.get() == Some(method);
        view! { <button aria-expanded=move || is_open().to_string() on:click=move |_| open_method.set((!is_open()).then_some(method))>{label}</button> }
    };
    view! {
        <div class="intake">
            <div class="row">
                <FileButton label="Choose a file" primary />
                {toggle(ImportMethod::Paste, "Paste")}
                {toggle(ImportMethod::Url, "From a URL")}
                {children.map(|children| children())}
            </div>
            <Show when=move || open_method.get() == Some(ImportMethod::Paste)>
                <textarea class="paste" node_ref=area aria-label="Paste cells here" placeholder="Copy the cells in your spreadsheet, including the header row, and paste them here"></textarea>
            </Show>
            <Show when=move || open_method.get() == Some(ImportMethod::Url)>
                <form class="row address" on:submit=fetch>
                    <input type="url" node_ref=address required aria-label="URL of the file" placeholder="https://…" />
                    <button>"Fetch"</button>
                </form>
            </Show>
            {move || editor.read_progress.get().map(|fraction| view! { <progress aria-label="Reading the file" value=fraction></progress> })}
        </div>
    }
}
