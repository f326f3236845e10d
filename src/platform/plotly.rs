//! Bindings to plotly.js, which is most of the site's JavaScript and is therefore loaded on demand.

use std::sync::Arc;

use futures::lock::{Mutex, OwnedMutexGuard};
use holdout_report::Figure;
use holdout_spec::Diagnostic;
use js_sys::{JSON, Promise};
use leptos::prelude::*;
use wasm_bindgen::prelude::*;
use wasm_bindgen_futures::JsFuture;
use web_sys::HtmlElement;

use super::browser::{get_asset_url, get_error_message, get_property};

#[wasm_bindgen(js_namespace = Plotly)]
extern "C" {
    #[wasm_bindgen(catch)]
    pub fn react(element: &HtmlElement, figure: &JsValue) -> Result<Promise, JsValue>;
    #[wasm_bindgen(catch)]
    pub fn purge(element: &HtmlElement) -> Result<(), JsValue>;
    #[wasm_bindgen(catch)]
    pub fn relayout(element: &HtmlElement, changes: &JsValue) -> Result<Promise, JsValue>;
    #[wasm_bindgen(catch, js_name = toImage)]
    async fn to_image(figure: &JsValue, options: &JsValue) -> Result<JsValue, JsValue>;
}

#[wasm_bindgen]
extern "C" {
    /// An element that plotly has rendered into.
    pub type Plot;
    #[wasm_bindgen(method, catch)]
    pub fn on(this: &Plot, event: &str, listener: &JsValue) -> Result<(), JsValue>;
}

#[derive(Clone, Copy, PartialEq)]
pub enum ImageFormat {
    Png,
    Svg,
}

#[derive(Clone, Copy, Default)]
pub struct Plotly {
    is_loaded: StoredValue<Arc<Mutex<bool>>>,
    draw_lock: StoredValue<Arc<Mutex<()>>>,
}

impl Plotly {
    /// Loads plotly.js once. After a failure, the next call retries.
    pub async fn load_library(self) {
        let mut is_loaded = self.is_loaded.get_value().lock_owned().await;
        if *is_loaded {
            return;
        }
        let Ok(script) = document().create_element("script").map(JsCast::unchecked_into::<HtmlElement>)
        else {
            return;
        };
        let loaded = Promise::new(&mut |resolve, reject| {
            script.set_onload(Some(&resolve));
            script.set_onerror(Some(&reject));
        });
        _ = script.set_attribute("src", &get_asset_url("plotly.js"));
        document().head().map(|head| head.append_child(&script));
        // `charts/plotly.js` defines `plotlyIsReady`.
        let wait_until_ready = || JsFuture::from(Promise::resolve(&get_property(&window(), "plotlyIsReady")));
        *is_loaded = JsFuture::from(loaded).await.is_ok() && wait_until_ready().await.is_ok();
    }

    /// Charts hold this lock while they draw, so that the page can handle input between any two.
    pub async fn lock_drawing(self) -> OwnedMutexGuard<()> {
        self.draw_lock.get_value().lock_owned().await
    }

    /// Renders `figure` as an image file that is `width` CSS pixels wide.
    pub async fn render_image(
        self,
        figure: &Figure,
        format: ImageFormat,
        width: usize,
    ) -> Result<Vec<u8>, Diagnostic> {
        self.load_library().await;
        let (format_name, scale) = if format == ImageFormat::Png { ("png", 2) } else { ("svg", 1) };
        let options = serde_json::json!({
            "format": format_name, "width": width, "height": figure.height, "scale": scale, "imageDataOnly": true
        });
        let render = async {
            let image = to_image(&JSON::parse(&figure.json)?, &JSON::parse(&options.to_string())?).await?;
            let image = image.as_string().unwrap_or_default();
            Ok(match format {
                ImageFormat::Png => window().atob(&image)?.chars().map(|byte| byte as u8).collect(),
                ImageFormat::Svg => image.into_bytes(),
            })
        };
        render.await.map_err(|error| {
            Diagnostic::from_message(format!("The chart could not be saved: {}", get_error_message(error)))
        })
    }
}
