//! The controls that move a user's work out of a frame.

use holdout_workspace::SaveStatus;
use leptos::prelude::*;
use web_sys::MouseEvent;

use crate::context::{use_autosave, use_key_values, use_notifications};
use crate::platform::frame::is_framed;
use crate::platform::handoff::send_handoff;

/// The value of `MouseEvent.button` for the middle button.
const MIDDLE_BUTTON: i16 = 1;

/// Opens `href` in a new tab, and sends it the result of `create_payload`.
#[component]
pub fn OpenInHoldout(
    #[prop(into)] href: Signal<String>,
    #[prop(into)] create_payload: Callback<(), Vec<u8>>,
    /// While this is false, `href` holds everything, and the link sends nothing.
    #[prop(into, default = true.into())]
    has_payload: Signal<bool>,
) -> impl IntoView {
    let notifications = use_notifications();
    let open_tab = move |event: MouseEvent| {
        if has_payload.get_untracked() && event.button() <= MIDDLE_BUTTON {
            event.prevent_default();
            if let Err(diagnostic) = send_handoff(&href.get_untracked(), create_payload.run(())) {
                notifications.show_alert(diagnostic.message);
            }
        }
    };
    view! { <a class="button" href=href target="_blank" rel="noopener" on:click=open_tab on:auxclick=open_tab>"Open in Holdout"</a> }
}

/// Offers a download in a frame, because WebKit discards a cross-site frame's storage when the browser quits.
#[component]
pub fn FrameSaveOffer(#[prop(into)] on_save: Callback<()>) -> impl IntoView {
    let (autosave, key_values) = (use_autosave(), use_key_values());
    let describe_risk = move || {
        if key_values.has_failed.get() || matches!(autosave.status.get(), SaveStatus::Failed(_)) {
            "This browser cannot save work in an embedded page, so reloading the page will lose it."
        } else {
            "Some browsers delete the work in an embedded page when they are closed."
        }
    };
    is_framed().then(|| {
        view! {
            <p class="frame-save">
                <span>{describe_risk}</span>
                <button on:click=move |_| on_save.run(())>"Save my work"</button>
            </p>
        }
    })
}
