//! A worker's message channel to the page.

use std::cell::Cell;

use futures::StreamExt;
use futures::channel::mpsc::{UnboundedReceiver, unbounded};
use futures::lock::Mutex;
use holdout_protocol::{FromWorker, ToWorker};
use holdout_spec::TrainingHistory;
use js_sys::{Array, ArrayBuffer, Date, Uint8Array};
use wasm_bindgen::prelude::*;
use web_sys::{DedicatedWorkerGlobalScope, MessageEvent};

pub(crate) fn get_global_scope() -> DedicatedWorkerGlobalScope {
    js_sys::global().unchecked_into()
}

pub fn send_message(message: &FromWorker) {
    let bytes = Uint8Array::from(message.encode().as_slice());
    get_global_scope().post_message_with_transfer(&bytes, &Array::of1(&bytes.buffer())).unwrap_throw();
}

/// Sends a network's training history, throttled to the page's redraw rate.
pub fn send_training_progress(history: &TrainingHistory) {
    const THROTTLE_MS: f64 = 100.0;
    thread_local!(static SENT: Cell<f64> = const { Cell::new(0.0) });
    if (Date::now() - SENT.get()).abs() >= THROTTLE_MS {
        send_message(&FromWorker::TrainingProgress(Box::new(history.clone())));
        SENT.set(Date::now());
    }
}

/// Receives the messages from the page.
pub struct PageConnection(Mutex<UnboundedReceiver<ToWorker>>);

impl PageConnection {
    pub(crate) fn open() -> Self {
        // A worker that has panicked never answers again, so the page has to be told.
        std::panic::set_hook(Box::new(|panic| send_message(&FromWorker::Fatal(panic.to_string()))));
        let (sender, inbox) = unbounded();
        let listener = Closure::<dyn Fn(MessageEvent)>::new(move |event: MessageEvent| {
            let message = match event.data().dyn_into::<ArrayBuffer>() {
                Ok(buffer) => Ok(ToWorker::Shard(Uint8Array::new(&buffer).to_vec())),
                Err(data) => ToWorker::decode(&data.unchecked_into::<Uint8Array>().to_vec()),
            };
            match message {
                Ok(message) => drop(sender.unbounded_send(message)),
                Err(error) => send_message(&FromWorker::Fatal(error.to_string())),
            }
        });
        get_global_scope().set_onmessage(Some(listener.into_js_value().unchecked_ref()));
        Self(Mutex::new(inbox))
    }

    pub(crate) async fn receive(&self) -> Option<ToWorker> {
        self.0.lock().await.next().await
    }

    /// Returns Chronos-2's shards from the page's storage.
    pub async fn request_weights(&self) -> Result<Vec<Vec<u8>>, String> {
        send_message(&FromWorker::NeedsWeights);
        let mut shards = Vec::new();
        while shards.len() < holdout_weights::CHRONOS_2.shards.len() {
            let Some(ToWorker::Shard(bytes)) = self.receive().await else {
                return Err("The page did not send Chronos-2's weights.".into());
            };
            shards.push(bytes);
        }
        Ok(shards)
    }
}
