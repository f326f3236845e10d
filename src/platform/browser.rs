//! Wrappers around browser APIs.

use gloo::file::{Blob, ObjectUrl};
use gloo::timers::callback::Timeout;
use holdout_workspace::platform::{Browser, Fallible};
use leptos::prelude::{document, window};
use wasm_bindgen::{JsCast, JsValue};

use super::device_flags::DeviceFlag;
pub use super::network::fetch_bytes;

/// Returns the URL of the build asset at `path`.
pub fn get_asset_url(path: &str) -> String {
    format!("{}/{path}", get_meta_content("holdout-assets").unwrap_or_default())
}

/// Returns the content of the page's `<meta>` element with this `name`.
pub fn get_meta_content(name: &str) -> Option<String> {
    document().query_selector(&format!("meta[name={name}]")).ok()??.get_attribute("content")
}

/// Resolves `url` against the page's URL.
pub fn resolve_url(url: &str) -> Option<web_sys::Url> {
    web_sys::Url::new_with_base(url, &window().location().href().ok()?).ok()
}

/// Returns an ID from the time and a random number.
pub fn generate_id() -> String {
    format!("{:x}-{:x}", js_sys::Date::now() as u64, (js_sys::Math::random() * 2e15) as u64)
}

pub fn download_file(name: &str, media_type: &str, bytes: &[u8]) {
    let url = ObjectUrl::from(Blob::new_with_options(bytes, Some(media_type)));
    if let Ok(link) = document().create_element("a").map(JsCast::unchecked_into::<web_sys::HtmlAnchorElement>)
    {
        link.set_href(&url);
        link.set_download(name);
        link.click();
    }
    Timeout::new(60_000, move || drop(url)).forget();
}

/// Formats milliseconds since 1970 as a date and a time in the user's locale.
pub fn format_local_time(unix_time_ms: f64) -> String {
    let style =
        js_sys::JSON::parse(r#"{"dateStyle": "medium", "timeStyle": "short"}"#).unwrap_or(JsValue::UNDEFINED);
    js_sys::Date::new(&unix_time_ms.into()).to_locale_string("default", &style).into()
}

pub fn get_time_seconds() -> f64 {
    window().performance().map_or(0.0, |clock| clock.now() / 1000.0)
}

pub fn get_core_count() -> usize {
    (window().navigator().hardware_concurrency() as usize).max(1)
}

/// Returns the bytes that all workers together may use: half of `navigator.deviceMemory`, which defaults to 4 GB.
pub fn get_memory_budget() -> f64 {
    0.5e9 * get_property(&window().navigator(), "deviceMemory").as_f64().unwrap_or(4.0)
}

pub fn get_property(object: &JsValue, name: &str) -> JsValue {
    js_sys::Reflect::get(object, &name.into()).unwrap_or(JsValue::UNDEFINED)
}

pub fn get_error_message(error: JsValue) -> String {
    get_property(&error, "message").as_string().unwrap_or_else(|| format!("{error:?}"))
}

/// Writes to the DOM directly, because the reactive system is unusable after a panic.
pub fn show_crash(details: &str) {
    leptos::logging::error!("{details}");
    if let (Ok(notice), Some(body)) = (document().create_element("p"), document().body()) {
        notice.set_class_name("alert");
        notice.set_text_content(Some(&format!(
            "Holdout has encountered an internal error and must be reloaded. ({details})"
        )));
        let _ = body.append_child(&notice);
    }
}

/// Focuses the element with this `id`.
pub fn focus_element(id: &str) {
    let element =
        document().get_element_by_id(id).and_then(|element| element.dyn_into::<web_sys::HtmlElement>().ok());
    element.inspect(|element| drop(element.focus()));
}

/// Sets the document's title from `parts`, most specific first.
pub fn set_title(parts: &[&str]) {
    let parts: Vec<_> = parts.iter().copied().filter(|part| !part.is_empty()).chain(["Holdout"]).collect();
    document().set_title(&parts.join(" · "));
}

/// Whether `event` targets a text input, which then handles the key or the paste itself.
pub fn is_typing(event: &web_sys::Event) -> bool {
    let fields = "input:is([type=text], [type=url], [type=number], [type=date]), textarea:not(.paste)";
    leptos::prelude::event_target::<web_sys::Element>(event).matches(fields) == Ok(true)
}

/// The workspace's access to the real browser.
pub struct WebBrowser;

impl Browser for WebBrowser {
    fn get_fragment(&self) -> String {
        window().location().hash().unwrap_or_default()
    }

    fn push_fragment(&self, fragment: &str) {
        _ = window().location().set_hash(fragment);
    }

    fn replace_fragment(&self, fragment: &str) {
        _ = window().location().replace(fragment);
    }

    fn get_history_state(&self) -> Option<String> {
        window().history().and_then(|history| history.state()).ok()?.as_string()
    }

    fn set_history_state(&self, state: &str) {
        _ = window().history().and_then(|history| history.replace_state(&state.into(), ""));
    }

    fn is_cross_origin(&self, url: &str) -> bool {
        resolve_url(url).map(|url| url.origin()) != resolve_url("").map(|page_url| page_url.origin())
    }

    fn get_asset_url(&self, path: &str) -> String {
        get_asset_url(path)
    }

    fn download<'a>(&'a self, url: &'a str) -> Fallible<'a, Vec<u8>> {
        Box::pin(fetch_bytes(url))
    }

    fn receive_handoff(&self) -> Fallible<'_, Option<Vec<u8>>> {
        Box::pin(super::handoff::receive_handoff())
    }

    fn get_locale(&self) -> String {
        window().navigator().language().unwrap_or_default()
    }

    fn prefers_pretrained(&self) -> bool {
        DeviceFlag::PRETRAINED.is_set()
    }

    fn get_core_count(&self) -> usize {
        get_core_count()
    }

    fn get_unix_time_ms(&self) -> f64 {
        js_sys::Date::now()
    }

    fn generate_id(&self) -> String {
        generate_id()
    }
}
