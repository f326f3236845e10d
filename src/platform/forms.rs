//! Makes forms work in a sandbox without `allow-forms`, where the browser fires no `submit` event.

use leptos::ev;
use leptos::prelude::*;
use wasm_bindgen::JsCast;
use web_sys::{Element, HtmlButtonElement, MouseEvent, SubmitEvent};

/// Replaces native form submission with validation and a synthetic `submit` event.
///
/// Enter in a field is covered too, because implicit submission clicks the form's submit button. A tab that a sandboxed
/// frame opens inherits the sandbox, so this applies outside frames as well.
pub fn install_form_submission() {
    window_event_listener(ev::click, |event| _ = submit_clicked_form(&event));
}

fn submit_clicked_form(event: &MouseEvent) -> Option<()> {
    let target: Element = event.target().filter(|_| !event.default_prevented())?.dyn_into().ok()?;
    let button: HtmlButtonElement = target.closest("button").ok()??.unchecked_into();
    let form = button.form().filter(|_| button.type_() == "submit")?;
    event.prevent_default();
    if form.report_validity() {
        _ = form.dispatch_event(&SubmitEvent::new("submit").ok()?.into());
    }
    Some(())
}
