//! Communication with the host page. The embed's height is the only message that it sends.

use gloo::timers::callback::Timeout;
use leptos::prelude::*;
use wasm_bindgen::prelude::*;
use web_sys::{IntersectionObserver, IntersectionObserverEntry, ResizeObserver};

use crate::context::use_pool;

/// Long enough for a reader to move a slider again without waiting for workers to start.
const IDLE_TIMEOUT_MS: u32 = 3000;

/// The `name` of the Share dialog's frame, which shows what a new reader sees and so saves nothing.
pub const PREVIEW_FRAME_NAME: &str = "holdout-preview";

pub fn is_preview_frame() -> bool {
    window().name().is_ok_and(|name| name == PREVIEW_FRAME_NAME)
}

pub fn is_framed() -> bool {
    window().parent().ok().flatten().is_some_and(|parent| parent != window())
}

/// Terminates the workers once `is_busy` has been false for `IDLE_TIMEOUT_MS`.
pub fn release_idle_workers(is_busy: Signal<bool>) {
    let pool = use_pool();
    Effect::new(move |_| {
        (!is_busy.get()).then(|| Timeout::new(IDLE_TIMEOUT_MS, move || pool.set_idle_count(0)))
    });
}

/// Starts reporting the height, and returns a signal that becomes true when the frame first intersects the
/// viewport.
pub fn observe_frame() -> ReadSignal<bool> {
    report_height();
    let (is_visible, set_visible) = signal(false);
    let on_change = Closure::<dyn Fn(Vec<IntersectionObserverEntry>, IntersectionObserver)>::new(
        move |entries: Vec<IntersectionObserverEntry>, observer: IntersectionObserver| {
            if entries.iter().any(IntersectionObserverEntry::is_intersecting) {
                observer.disconnect();
                set_visible.set(true);
            }
        },
    );
    if let (Ok(observer), Some(body)) =
        (IntersectionObserver::new(on_change.into_js_value().unchecked_ref()), document().body())
    {
        body.set_class_name("embedded");
        observer.observe(&body);
    }
    is_visible
}

/// Posts the body's height to the host page on every resize, for `embed.js`.
fn report_height() {
    let Some(body) = document().body() else { return };
    let observed = body.clone();
    let report = Closure::<dyn Fn()>::new(move || {
        let message = format!("holdout-height {}", body.offset_height());
        window().parent().ok().flatten().map(|host| host.post_message(&message.into(), "*"));
    });
    if let Ok(observer) = ResizeObserver::new(report.into_js_value().unchecked_ref()) {
        observer.observe(&observed);
    }
}
