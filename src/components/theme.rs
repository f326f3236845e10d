//! The colour theme and projector mode.

use gloo::events::EventListener;
use holdout_report::Theme;
use leptos::prelude::*;

use crate::context::use_router;
use crate::platform::tab_settings::TabSetting;

pub fn provide_theme() {
    let query = window().match_media("(prefers-color-scheme: dark)").ok().flatten();
    let current = |query: &web_sys::MediaQueryList| if query.matches() { Theme::DARK } else { Theme::LIGHT };
    let (theme, set_theme) = signal(query.as_ref().map_or(Theme::LIGHT, current));
    if let Some(query) = query {
        EventListener::new(&query.clone(), "change", move |_| set_theme.set(current(&query))).forget();
    }
    provide_context(theme);
    // A frame shares the settings of its tab, and an embed has no button to leave projector mode.
    let is_projected =
        RwSignal::new(!use_router().is_embedded() && TabSetting::PROJECTOR.load_value() == Some(true));
    Effect::new(move || {
        document()
            .document_element()
            .map(|page| page.class_list().toggle_with_force("projector", is_projected.get()));
    });
    provide_context(Projector(is_projected));
}

/// Whether projector mode, with larger text and thicker lines, is on.
#[derive(Clone, Copy)]
pub(super) struct Projector(pub RwSignal<bool>);

#[component]
pub fn ProjectorButton() -> impl IntoView {
    let Projector(is_on) = expect_context();
    let toggle = move |_| {
        is_on.update(|is_on| *is_on = !*is_on);
        TabSetting::PROJECTOR.save_value(is_on.get());
    };
    view! { <button class="quiet projecting" aria-pressed=move || is_on.get().to_string() on:click=toggle>"Projector"</button> }
}

pub fn use_theme() -> ReadSignal<Theme> {
    expect_context()
}
