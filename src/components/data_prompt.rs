//! Prompts for the data or the consent that a link needs.

use holdout_workspace::{Route, is_url};
use leptos::prelude::*;

use super::files::FileButton;
use crate::context::{
    use_blobs, use_editor, use_importer, use_route_loader, use_router, use_runner, use_session,
};

/// Asks for the experiment's file, or for consent to a cross-origin fetch.
#[component]
pub fn DataPrompt() -> impl IntoView {
    let (blobs, editor, runner) = (use_blobs(), use_editor(), use_runner());
    let session = use_session();
    let diagnostic = Memo::new(move |_| editor.find_source_diagnostic());
    move || {
        let message = diagnostic.get()?.message;
        let action = match blobs.needs_consent(editor.document.read().get_text("data.source")?) {
            true => view! { <button class="primary" on:click=move |_| session.allow_download(runner)>"Fetch the data"</button> }.into_any(),
            false => view! { <FileButton label="Choose the file" primary=true /> }.into_any(),
        };
        Some(view! { <p class="banner"><span>{message}</span>{action}</p> })
    }
}

/// The prompts shown on Home and in an embedded forecast: for a cross-origin project, and for a linked quick forecast's data.
#[component]
pub fn LinkPrompt() -> impl IntoView {
    let (router, session, importer) = (use_router(), use_session(), use_importer());
    let route_loader = use_route_loader();
    let project = move || {
        let Route::Project(url) = router.route.get() else { return None };
        let text = format!("This link opens a project from another site: {url}");
        Some(
            view! { <p class="banner"><span>{text}</span><button class="primary" on:click=move |_| route_loader.load_project(url.clone())>"Fetch the project"</button></p> },
        )
    };
    let forecast = move || {
        let source =
            session.pending_link.get().filter(|link| link.work.forecast.is_some())?.work.source().to_owned();
        let text = format!("This link forecasts the data in {source}.");
        let action = match is_url(&source) {
            true => view! { <button class="primary" on:click=move |_| importer.import_url(source.clone())>"Fetch the data"</button> }.into_any(),
            false => view! { <FileButton label="Choose the file" primary=true /> }.into_any(),
        };
        Some(
            view! { <p class="banner"><span>{text}</span><span class="row">{action}<button hidden=router.is_embedded() on:click=move |_| session.cancel_pending_link()>"Cancel"</button></span></p> },
        )
    };
    (project, forecast)
}
