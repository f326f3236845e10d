//! The root component, which selects a page by the route.

use holdout_workspace::{LessonMode, Route};
use leptos::ev;
use leptos::prelude::*;

use crate::components::alert::Alert;
use crate::components::data_change::LinkDataNotice;
use crate::components::files::{DropAnywhere, provide_file_dispatcher};
use crate::components::prompt::ReadPromptDialog;
use crate::components::theme::provide_theme;
use crate::components::weights::WeightsPrompt;
use crate::context::{
    provide_stores, use_compute, use_editor, use_forecaster, use_route_loader, use_router, use_session,
};
use crate::lazy_pages::LazyPages;
use crate::pages::embed::EmbedPage;
use crate::pages::home::HomePage;
use crate::pages::lessons::{FileRouter, LessonPage, SubmissionsPage, provide_lesson_stores};
use crate::pages::model_file::{ModelFilePage, ModelFileStore};
use crate::pages::quick_forecast::QuickForecastPage;
use crate::pages::workbench::WorkbenchPage;
use crate::platform::forms::install_form_submission;
use crate::platform::js_api::install_js_api;
use crate::platform::page_change::announce_page_changes;
use crate::platform::visible_region::track_visible_region;

#[derive(Clone, PartialEq)]
enum Page {
    Home,
    Loading,
    Lazy(LazyPage),
}

/// A page whose code is in the lazy module.
#[derive(Clone, PartialEq)]
pub enum LazyPage {
    QuickForecast,
    Workbench,
    Embed(String),
    Lesson(String, LessonMode),
    Model { source: String, is_embed: bool },
    Submissions,
}

#[component]
pub fn App() -> impl IntoView {
    provide_stores();
    provide_theme();
    provide_lesson_stores();
    let model_files = ModelFileStore::new();
    provide_context(model_files);
    let file_router = FileRouter::new(model_files);
    provide_file_dispatcher(move |files| file_router.import_files(files));
    install_js_api();
    let lazy_pages = LazyPages::new();
    announce_page_changes(lazy_pages);
    install_form_submission();
    track_visible_region();

    let (router, compute, editor) = (use_router(), use_compute(), use_editor());
    let (forecaster, session, route_loader) = (use_forecaster(), use_session(), use_route_loader());
    window_event_listener(ev::hashchange, move |_| router.handle_hash_change());
    window_event_listener(ev::beforeunload, move |event| {
        if session.has_unsaved_edits() {
            event.prevent_default();
        }
    });
    if !router.is_embedded() {
        compute.prestart_workers();
    }

    let page = Memo::new(move |_| match router.route.get() {
        _ if route_loader.is_loading.get() => Page::Loading,
        Route::Embed(text) => Page::Lazy(LazyPage::Embed(text)),
        Route::Lesson { name, mode, .. } => Page::Lazy(LazyPage::Lesson(name, mode)),
        Route::Model { source, is_embed } => Page::Lazy(LazyPage::Model { source, is_embed }),
        Route::Submissions => Page::Lazy(LazyPage::Submissions),
        Route::Study { .. } if editor.is_open() => Page::Lazy(LazyPage::Workbench),
        Route::QuickForecast if forecaster.source.read().is_some() => Page::Lazy(LazyPage::QuickForecast),
        _ => Page::Home,
    });
    let has_shown_home = StoredValue::new(false);
    let render_page = move || match page.get() {
        Page::Loading => view! { <p id="starting">"Opening…"</p> }.into_any(),
        Page::Lazy(page) => lazy_pages.render_page(page),
        Page::Home => {
            let is_first_visit = !std::mem::replace(&mut *has_shown_home.write_value(), true);
            view! { <HomePage is_first_visit /> }.into_any()
        }
    };
    view! {
        <LinkDataNotice />
        {render_page}
        <Alert />
        <ReadPromptDialog />
        <DropAnywhere />
    }
}

/// Only the split point in [`crate::lazy_pages`] may refer to this function, or Home would download every page.
pub fn render_lazy_page(page: LazyPage) -> AnyView {
    let page = match page {
        LazyPage::Embed(text) => view! { <EmbedPage text /> }.into_any(),
        LazyPage::Lesson(name, mode) => view! { <LessonPage name mode /> }.into_any(),
        LazyPage::Model { source, is_embed } => {
            view! { <ModelFilePage source is_embed store=expect_context() /> }.into_any()
        }
        LazyPage::Submissions => view! { <SubmissionsPage /> }.into_any(),
        LazyPage::Workbench => view! { <WorkbenchPage /> }.into_any(),
        LazyPage::QuickForecast => view! { <QuickForecastPage /> }.into_any(),
    };
    view! { {page} <WeightsPrompt /> }.into_any()
}
