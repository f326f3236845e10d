//! Updates the title and the focus when the route changes, as loading a page would.

use holdout_workspace::Route;
use leptos::prelude::*;
use wasm_bindgen::JsCast;

use super::browser::set_title;
use super::frame::is_framed;
use super::visible_region::reveal_frame_top;
use crate::context::{use_editor, use_forecaster, use_router};
use crate::lazy_pages::LazyPages;

pub fn announce_page_changes(lazy_pages: LazyPages) {
    let (router, editor, forecaster) = (use_router(), use_editor(), use_forecaster());
    // The views of a step are tabs, so switching between them keeps the focus.
    let page = Memo::new(move |_| match router.route.get() {
        Route::Study { step, .. } => step.to_route(),
        other => other,
    });
    Effect::new(move || {
        let document = editor.document.read();
        let title = document.get_text("title").unwrap_or_default();
        match page.get() {
            Route::Study { step, .. } if editor.is_open() => set_title(&[step.label(), title]),
            Route::Embed(_) if !editor.is_open() => set_title(&[&forecaster.title.read()]),
            Route::Embed(_) => set_title(&[title]),
            Route::QuickForecast => set_title(&[&forecaster.title.read()]),
            Route::Model { .. } => set_title(&["Model file"]),
            Route::Submissions => set_title(&["Hand-ins"]),
            Route::Lesson { .. } => {}
            _ => set_title(&[]),
        }
    });
    // A page other than Home has no element to focus until the lazy module has loaded.
    let is_rendered = Memo::new(move |_| page.get() == Route::Home || lazy_pages.is_loaded());
    let has_navigated = Memo::new(move |previous: Option<&bool>| {
        page.track();
        previous.is_some()
    });
    Effect::new(move || {
        page.track();
        // A frame that lacks the focus must neither take it from its host page nor scroll that page.
        if !has_navigated.get() || !is_rendered.get() || (is_framed() && document().has_focus() != Ok(true)) {
            return;
        }
        request_animation_frame(|| {
            // WebKit scrolls a cross-origin host page for `focus`, but not for `scrollIntoView`.
            focus_page_start();
            if is_framed() {
                reveal_frame_top();
            }
        });
    });
}

fn focus_page_start() -> Option<()> {
    let find_element = |selector| document().query_selector(selector).ok().flatten();
    if find_element("main:focus-within, dialog[open], .top input:focus").is_some() {
        return None;
    }
    // The quick forecast's heading is replaced when its results arrive, so its `main` gets the focus instead.
    let start: web_sys::HtmlElement = find_element("main.quick, main h1")?.unchecked_into();
    start.set_tab_index(-1);
    start.focus().ok()
}
