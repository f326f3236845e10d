//! Settings of the tab that survive a reload, in `sessionStorage`. They are not kept where that is blocked.

use wasm_bindgen::prelude::*;

#[wasm_bindgen(js_namespace = ["window", "sessionStorage"])]
extern "C" {
    #[wasm_bindgen(catch, js_name = getItem)]
    pub fn get_item(key: &str) -> Result<Option<String>, JsValue>;
    #[wasm_bindgen(catch, js_name = setItem)]
    pub fn set_item(key: &str, value: &str) -> Result<(), JsValue>;
}

#[derive(Clone, Copy)]
pub struct TabSetting(&'static str);

impl TabSetting {
    pub const PROJECTOR: Self = Self("holdout-projector");
    pub const WORKER_COUNT: Self = Self("holdout-worker-count");

    pub fn load_value<T: std::str::FromStr>(self) -> Option<T> {
        get_item(self.0).ok()??.parse().ok()
    }

    pub fn save_value(self, value: impl ToString) {
        _ = set_item(self.0, &value.to_string());
    }
}
