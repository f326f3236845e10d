use leptos::prelude::*;

use crate::context::use_session;

/// A standing note that the data differs from the fingerprint that a link or a lesson has recorded.
#[component]
pub fn DataChangeNotice(#[prop(into)] message: Signal<Option<String>>) -> impl IntoView {
    move || message.get().map(|message| view! { <p class="banner data-change" role="note">{message}</p> })
}

/// Shows the notice above a study, a quick forecast or an embed that was opened from a link.
#[component]
pub fn LinkDataNotice() -> impl IntoView {
    let session = use_session();
    let message = Memo::new(move |_| session.describe_data_change());
    view! { <aside class="page-notice" aria-label="Data" hidden=move || message.read().is_none()><DataChangeNotice message /></aside> }
}
