//! Choices that the device remembers, in `localStorage`. They are not kept where that is blocked.

use wasm_bindgen::prelude::*;

#[wasm_bindgen(js_namespace = ["window", "localStorage"])]
extern "C" {
    #[wasm_bindgen(catch, js_name = getItem)]
    fn get_local_item(key: &str) -> Result<Option<String>, JsValue>;
    #[wasm_bindgen(catch, js_name = setItem)]
    fn set_local_item(key: &str, value: &str) -> Result<(), JsValue>;
}

#[derive(Clone, Copy)]
pub struct DeviceFlag(&'static str);

impl DeviceFlag {
    /// Whether new quick forecasts include Chronos-2.
    pub const PRETRAINED: Self = Self("holdout-pretrained");

    pub fn is_set(self) -> bool {
        get_local_item(self.0).is_ok_and(|value| value.as_deref() == Some("true"))
    }

    pub fn save_value(self, is_set: bool) {
        _ = set_local_item(self.0, if is_set { "true" } else { "false" });
    }
}
