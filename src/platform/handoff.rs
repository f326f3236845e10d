//! Transfers a payload from a framed page to the tab that it opens.
//!
//! Browsers partition storage and `BroadcastChannel` by top-level site, so the two windows share neither. Instead, the
//! tab requests the payload from `window.opener`. Each side posts only to its own origin, and accepts only messages
//! whose origin is its own and whose source is the other window.

use futures::StreamExt;
use futures::channel::mpsc::{UnboundedReceiver, unbounded};
use futures::future::{Either, select};
use gloo::events::EventListener;
use gloo::timers::future::TimeoutFuture;
use holdout_spec::Diagnostic;
use js_sys::{Array, Uint8Array};
use leptos::prelude::window;
use wasm_bindgen::{JsCast, JsValue};
use web_sys::{MessageEvent, Window};

use super::browser::generate_id;

/// The prefix of `window.name` in a tab that has a payload to request.
const WINDOW_NAME_PREFIX: &str = "holdout-handoff-";
const REQUEST_MESSAGE: &str = "holdout-handoff-request";
const RESPONSE_TIMEOUT_MS: u32 = 20_000;
/// No event reports that another window has closed, so the sender polls.
const CLOSED_POLL_INTERVAL_MS: u32 = 2000;

/// A message channel to another window of this origin.
struct WindowChannel {
    peer: Window,
    receiver: UnboundedReceiver<JsValue>,
    _listener: EventListener,
}

impl WindowChannel {
    fn new(peer: Window) -> Self {
        let ((sender, receiver), expected_source) = (unbounded(), JsValue::from(&peer));
        let listener = EventListener::new(&window(), "message", move |event| {
            let event: &MessageEvent = event.unchecked_ref();
            if event.origin() == window().origin()
                && event.source().is_some_and(|source| *source == expected_source)
            {
                _ = sender.unbounded_send(event.data());
            }
        });
        Self { peer, receiver, _listener: listener }
    }

    fn send_message(&self, message: &JsValue, transferables: &Array) {
        _ = self.peer.post_message_with_transfer(message, &window().origin(), transferables);
    }

    async fn receive_message(&mut self, timeout_ms: u32) -> Option<JsValue> {
        match select(self.receiver.next(), TimeoutFuture::new(timeout_ms)).await {
            Either::Left((message, _)) => message,
            Either::Right(_) => None,
        }
    }

    fn is_closed(&self) -> bool {
        self.peer.closed() != Ok(false)
    }
}

/// Opens `href` in a new tab, and sends it `payload` when it calls [`receive_handoff`].
///
/// Requires user activation. Fails if the browser returns no handle to the tab: pop-ups are blocked, or the host page
/// sets `Cross-Origin-Opener-Policy`.
pub fn send_handoff(href: &str, payload: Vec<u8>) -> Result<(), Diagnostic> {
    let window_name = format!("{WINDOW_NAME_PREFIX}{}", generate_id());
    let tab = window().open_with_url_and_target(href, &window_name).ok().flatten().ok_or_else(|| {
        Diagnostic::from_message(
            "This site or your browser does not let Holdout pass your work to a new tab. \
             Save your work here, and open the saved file in Holdout.",
        )
    })?;
    let mut channel = WindowChannel::new(tab);
    wasm_bindgen_futures::spawn_local(async move {
        while !channel.is_closed() {
            let message = channel.receive_message(CLOSED_POLL_INTERVAL_MS).await;
            if message.is_some_and(|message| message == REQUEST_MESSAGE) {
                let bytes = Uint8Array::from(&payload[..]);
                return channel.send_message(&bytes, &Array::of1(&bytes.buffer()));
            }
        }
    });
    Ok(())
}

/// Returns the payload of [`send_handoff`], or `None` if that did not open this tab or the payload has been requested.
pub async fn receive_handoff() -> Result<Option<Vec<u8>>, Diagnostic> {
    if !window().name().is_ok_and(|name| name.starts_with(WINDOW_NAME_PREFIX)) {
        return Ok(None);
    }
    // The name survives a reload, which would otherwise request the payload again.
    _ = window().set_name("");
    request_payload().await.map(Some).ok_or_else(|| {
        Diagnostic::from_message(
            "Your work did not arrive from the page that opened this tab. \
             Go back to that page, and choose Open in Holdout again.",
        )
    })
}

async fn request_payload() -> Option<Vec<u8>> {
    let opener: Window = window().opener().ok().filter(JsValue::is_truthy)?.unchecked_into();
    let mut channel = WindowChannel::new(opener);
    // Reading the origin of a cross-origin window throws.
    if channel.is_closed() || channel.peer.location().origin().is_err() {
        return None;
    }
    channel.send_message(&REQUEST_MESSAGE.into(), &Array::new());
    let response = channel.receive_message(RESPONSE_TIMEOUT_MS).await?;
    Some(response.dyn_into::<Uint8Array>().ok()?.to_vec())
}
