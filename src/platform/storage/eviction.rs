//! Asks the browser to exempt the site's storage from eviction.

use leptos::prelude::*;
use wasm_bindgen::prelude::*;

#[wasm_bindgen(js_namespace = ["navigator", "storage"])]
extern "C" {
    #[wasm_bindgen(catch)]
    async fn persist() -> Result<JsValue, JsValue>;
    #[wasm_bindgen(catch)]
    async fn persisted() -> Result<JsValue, JsValue>;
}

#[derive(Clone, Copy)]
pub struct EvictionStatus {
    /// Whether the browser may delete the site's storage without the user's action.
    pub may_be_evicted: ReadSignal<bool>,
    set_may_be_evicted: WriteSignal<bool>,
    has_requested: StoredValue<bool>,
}

impl EvictionStatus {
    pub(super) fn new() -> Self {
        let (may_be_evicted, set_may_be_evicted) = signal(false);
        let status = Self { may_be_evicted, set_may_be_evicted, has_requested: StoredValue::default() };
        wasm_bindgen_futures::spawn_local(async move { status.record_response(persisted().await) });
        status
    }

    /// Requests persistent storage, once for each page load. Call it after a write, because Firefox prompts the user.
    pub(super) fn request_persistence(self) {
        if !std::mem::replace(&mut *self.has_requested.write_value(), true) {
            wasm_bindgen_futures::spawn_local(async move { self.record_response(persist().await) });
        }
    }

    /// `response` is an error where `navigator.storage` does not exist, as on plain HTTP.
    fn record_response(self, response: Result<JsValue, JsValue>) {
        self.set_may_be_evicted.set(!response.is_ok_and(|is_persistent| is_persistent.is_truthy()));
    }
}
