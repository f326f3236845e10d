//! A study or a quick forecast that is embedded in another page.

mod forecast;
mod study;
mod toolbar;

use holdout_storage::Link;
use leptos::prelude::*;

use self::forecast::EmbeddedForecast;
use self::study::EmbeddedStudy;
use crate::context::{use_editor, use_embed, use_notifications};
use crate::platform::frame::{is_preview_frame, observe_frame, release_idle_workers};

#[component]
pub fn EmbedPage(text: String) -> impl IntoView {
    let is_visible = observe_frame();
    match Link::from_embed_text(&text) {
        Ok(link) => {
            let link = StoredValue::new(link);
            view! { <Show when=move || is_visible.get()><EmbedContent link /></Show> }.into_any()
        }
        Err(message) => {
            view! { <main class="embed"><p class="banner faulty" role="alert">{message}</p></main> }
                .into_any()
        }
    }
}

#[component]
fn EmbedContent(link: StoredValue<Link>) -> impl IntoView {
    let (store, editor, is_open) = (use_embed(), use_editor(), RwSignal::new(false));
    use_notifications().spawn_with_alert(async move {
        let result = store.open_link(link.get_value(), !is_preview_frame()).await;
        is_open.try_set(true);
        result
    });
    release_idle_workers(Signal::derive(move || {
        editor.plan.track();
        editor.read_progress.read().is_some() || store.is_busy()
    }));
    move || match is_open.get() {
        false => view! { <p class="embed" role="status">"Opening…"</p> }.into_any(),
        true if link.read_value().work.forecast.is_some() => view! { <EmbeddedForecast link /> }.into_any(),
        true => view! { <EmbeddedStudy link /> }.into_any(),
    }
}
