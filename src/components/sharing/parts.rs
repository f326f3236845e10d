//! The parts that the sharing dialogs have in common.

use leptos::prelude::*;

use crate::platform::browser::resolve_url;
use crate::platform::downloads::copy_text;

pub fn to_absolute_url(relative: &str) -> String {
    resolve_url(relative).map(|url| url.href()).unwrap_or_default()
}

/// The checkbox that includes the data. `size` is in kB, and `without` is the caption while it is unchecked.
#[component]
pub fn IncludeDataCheckbox(
    size: usize,
    without: String,
    with_data: RwSignal<bool>,
    #[prop(optional)] disabled: bool,
) -> impl IntoView {
    view! {
        <label class="inline"><input type="checkbox" disabled=disabled bind:checked=with_data />"Put the data in the link ("{size}" kB)"</label>
        <p class="caption">{move || if with_data.get() { "Anyone who has the link can read the data.".to_owned() } else { without.clone() }}</p>
    }
}

/// Read-only text with a button that copies it.
#[component]
pub fn CopyableText(label: &'static str, #[prop(into)] text: Signal<String>) -> impl IntoView {
    let (area, copied) = (NodeRef::<leptos::html::Textarea>::new(), RwSignal::new(None::<String>));
    let copy = move |_| {
        // Selects the text, as a fallback for when clipboard access is denied.
        area.get().inspect(|area| area.select());
        let text = text.get();
        leptos::task::spawn_local(
            async move { _ = copied.try_set(copy_text(&text).await.ok().map(|()| text)) },
        );
    };
    view! {
        <div class="copyable">
            <textarea readonly rows="3" aria-label=label node_ref=area prop:value=text></textarea>
            <button class="primary" on:click=copy>{move || if copied.get() == Some(text.get()) { "Copied" } else { "Copy" }}</button>
        </div>
    }
}
