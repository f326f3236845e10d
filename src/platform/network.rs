//! Downloads files: the user's data, projects and models, and the build's assets.

use gloo::net::http::Request;
use holdout_authoring::DirectUrl;
use holdout_spec::{Diagnostic, JsonPath};
use wasm_bindgen::prelude::*;
use web_sys::RequestCache;

use super::browser::{get_asset_url, get_error_message};

#[wasm_bindgen]
extern "C" {
    /// Defined in `start.js`. Rejects with a sentence that tells a replaced build from a network failure.
    #[wasm_bindgen(catch, js_name = fetchHoldoutAsset)]
    async fn fetch_asset(path: &str) -> Result<JsValue, JsValue>;
}

/// Downloads `url`, or the file behind it if it is a share link. The diagnostic's path is `data.source`.
pub async fn fetch_bytes(url: &str) -> Result<Vec<u8>, Diagnostic> {
    let fail = |message| JsonPath::from_dotted("data.source").to_diagnostic(message);
    if let Some(path) = url.strip_prefix(&get_asset_url("")) {
        let buffer = fetch_asset(path).await.map_err(|error| fail(get_error_message(error)))?;
        return Ok(js_sys::Uint8Array::new(&buffer).to_vec());
    }
    let direct_url = DirectUrl::from_share_url(url);
    let fail_fetch = |status: Option<u16>| {
        fail(match (&direct_url, status) {
            (Some(DirectUrl { service_name, .. }), _) => format!(
                "{url} could not be fetched from {service_name}. Check the network, and that anyone \
                 with the link can view the file. You can also download the file and choose it here."
            ),
            (None, Some(status)) => {
                format!(
                    "The server responded with status {status} for {url}. Check the URL, or choose the file from your device."
                )
            }
            // The browser does not distinguish a network failure from a CORS failure.
            (None, None) => format!(
                "{url} could not be fetched. Either the network is down, or its server does not allow other \
                 sites to read it (CORS). Download the file, and choose it here."
            ),
        })
    };
    // `NoCache` revalidates a cached copy with the server, whatever lifetime the server gave it.
    let request =
        Request::get(direct_url.as_ref().map_or(url, |direct| &direct.url)).cache(RequestCache::NoCache);
    let response = request.send().await.map_err(|_| fail_fetch(None))?;
    let headers = response.headers();
    let is_sign_in_page =
        direct_url.is_some() && headers.get("content-type").is_some_and(|kind| kind.starts_with("text/html"));
    if !response.ok() || is_sign_in_page {
        return Err(fail_fetch(Some(response.status())));
    }
    holdout_protocol::check_source_size(
        headers.get("content-length").and_then(|size| size.parse().ok()).unwrap_or(0),
    )?;
    response.binary().await.map_err(|_| fail_fetch(None))
}
