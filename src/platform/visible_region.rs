//! Positions overlays within the part of a frame that is on screen.
//!
//! A frame's viewport is the whole frame, which may be many times taller than the host's. The stylesheets position
//! dialogs and alerts with the custom properties `--visible-top` and `--visible-height`, which this module sets.

use leptos::ev;
use leptos::prelude::*;
use wasm_bindgen::prelude::*;
use web_sys::{HtmlDialogElement, HtmlElement, IntersectionObserver, IntersectionObserverEntry};

use super::browser::get_property;
use super::frame::is_framed;
use crate::context::use_notifications;

/// If less of the frame is visible, an overlay extends past the visible region, so that it remains usable.
const MIN_REGION_HEIGHT_PX: f64 = 320.0;

/// Updates the visible region whenever the alert or the drop overlay appears.
pub fn track_visible_region() {
    let alert = use_notifications().alert;
    Effect::new(move || {
        if alert.read().is_some() {
            update_visible_region(Box::new(|| {}));
        }
    });
    window_event_listener(ev::dragenter, |_| update_visible_region(Box::new(|| {})));
}

/// Opens `dialog` as a modal within the visible region.
pub fn show_modal(dialog: HtmlDialogElement) {
    update_visible_region(Box::new(move || {
        // A dialog that was closed during the measurement is empty.
        if dialog.child_element_count() > 0 {
            _ = dialog.show_modal();
        }
    }));
}

/// Scrolls the host page until the top of the frame is visible.
pub fn reveal_frame_top() {
    let Some(root) = document().document_element() else { return };
    measure_visible_region(Box::new(move |entry| {
        if get_rect_field(&entry, "intersectionRect", "top") >= 1.0 || !entry.is_intersecting() {
            root.scroll_into_view();
        }
    }));
}

/// Sets the custom properties, and then calls `on_update`. Outside a frame, it only calls `on_update`.
fn update_visible_region(on_update: Box<dyn FnOnce()>) {
    let Some(root) = document().document_element().filter(|_| is_framed()) else { return on_update() };
    measure_visible_region(Box::new(move |entry| {
        let frame_height = get_rect_field(&entry, "boundingClientRect", "height");
        let height =
            get_rect_field(&entry, "intersectionRect", "height").max(MIN_REGION_HEIGHT_PX).min(frame_height);
        let top = get_rect_field(&entry, "intersectionRect", "top").min(frame_height - height);
        let style = HtmlElement::style(root.unchecked_ref());
        _ = style.set_property("--visible-top", &format!("{}px", top as u32));
        _ = style.set_property("--visible-height", &format!("{}px", height as u32));
        on_update();
    }));
}

fn get_rect_field(entry: &IntersectionObserverEntry, rect_name: &str, field_name: &str) -> f64 {
    get_property(&get_property(entry, rect_name), field_name).as_f64().unwrap_or_default()
}

/// Observes an element that covers the frame's viewport. Its intersection rectangle is clipped by the viewports of all
/// ancestors, even cross-origin ones, and an observer always reports the initial state.
fn measure_visible_region(on_entry: Box<dyn FnOnce(IntersectionObserverEntry)>) {
    let (Ok(probe), Some(body)) = (document().create_element("div"), document().body()) else { return };
    probe.set_class_name("viewport-probe");
    _ = body.append_child(&probe);
    let callback = Closure::once_into_js(move |entries: js_sys::Array, observer: IntersectionObserver| {
        let entry: IntersectionObserverEntry = entries.get(0).unchecked_into();
        observer.disconnect();
        entry.target().remove();
        on_entry(entry);
    });
    if let Ok(observer) = IntersectionObserver::new(callback.unchecked_ref()) {
        observer.observe(&probe);
    }
}
