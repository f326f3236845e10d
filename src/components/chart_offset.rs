//! Measures where the first chart starts, so that the style sheet can fit it into the rest of the viewport.

use leptos::html::Div;
use leptos::prelude::*;
use wasm_bindgen::prelude::*;

/// Keeps the custom property `--chart-top` of `container` at the page offset of its first chart or tree. It is
/// measured when `container` resizes and after `trigger` changes.
pub fn track_chart_offset(container: NodeRef<Div>, trigger: impl Fn() + 'static) {
    let measure_offset = move || {
        let element = container.try_get_untracked()??;
        let chart = element.query_selector(".chart, .tree").ok()??;
        let offset = chart.get_bounding_client_rect().top() + window().scroll_y().ok()?;
        web_sys::HtmlElement::style(&element).set_property("--chart-top", &format!("{offset:.0}px")).ok()
    };
    // Writing the property inside the observer's callback would resize its target, which browsers report as an error.
    let schedule_measurement = move || request_animation_frame(move || _ = measure_offset());
    let callback = Closure::<dyn Fn()>::new(schedule_measurement);
    let observer = web_sys::ResizeObserver::new(callback.as_ref().unchecked_ref()).ok();
    let handles = StoredValue::new_local((observer, callback));
    Effect::new(move || {
        trigger();
        if let Some((element, observer)) = container.get().zip(handles.read_value().0.as_ref()) {
            observer.observe(&element);
            schedule_measurement();
        }
    });
    on_cleanup(move || {
        handles.try_with_value(|(observer, _)| observer.as_ref().map(web_sys::ResizeObserver::disconnect));
    });
}
