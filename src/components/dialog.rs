use leptos::prelude::*;

use crate::platform::visible_region::show_modal;

/// A modal dialog, whose content exists only while it is open.
#[component]
pub fn Dialog(
    #[prop(into)] title: String,
    is_open: RwSignal<bool>,
    #[prop(optional)] class: &'static str,
    /// Rendered next to the title.
    #[prop(optional, into)]
    beside: ViewFn,
    children: ChildrenFn,
) -> impl IntoView {
    let (dialog, label) = (NodeRef::<leptos::html::Dialog>::new(), title.clone());
    let body = move || {
        Effect::new(move |_| dialog.get().map(show_modal));
        // Calling `close` returns the focus to the button that opened the dialog.
        on_cleanup(move || dialog.try_get_untracked().flatten().iter().for_each(|dialog| dialog.close()));
        view! {
            <div class="row">
                <h2>{title.clone()}</h2>
                {beside.run()}
                <button class="close" on:click=move |_| is_open.set(false)>"Close"</button>
            </div>
            {children()}
        }
    };
    view! {
        <dialog class=format!("card dialog {class}") aria-label=label node_ref=dialog on:close=move |_: web_sys::Event| _ = is_open.try_set(false)>
            {move || is_open.get().then(|| untrack(&body))}
        </dialog>
    }
}
