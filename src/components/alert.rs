use leptos::prelude::*;

use crate::context::use_notifications;

#[component]
pub fn Alert() -> impl IntoView {
    let notifications = use_notifications();
    let show = move |message| {
        view! {
            <p class="alert" role="alert">
                <span>{message}</span>
                <button on:click=move |_| notifications.dismiss_alert()>"Close"</button>
            </p>
        }
    };
    move || notifications.alert.get().map(show)
}
