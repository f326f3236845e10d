use std::collections::VecDeque;

use futures::StreamExt;
use futures::channel::mpsc::{UnboundedReceiver, unbounded};
use gloo::events::{EventListener, EventListenerOptions};
use holdout_codec::{decode, encode};
use holdout_protocol::{FromWorker, ToWorker};
use js_sys::{Array, Uint8Array};
use wasm_bindgen::prelude::*;

use crate::platform::browser::{get_error_message, get_property};
use crate::platform::weights::{MISSING_WEIGHTS_REASON, WeightsStore};

const MAX_BYTES_IN_FLIGHT: u32 = 16_000_000;

#[wasm_bindgen]
extern "C" {
    /// Defined in `start.js`. The workers share one module, so a replacement starts with optimised code.
    #[wasm_bindgen(catch, js_name = compileHoldoutWorker)]
    async fn compile_module(name: &str) -> Result<JsValue, JsValue>;
    #[wasm_bindgen(catch, js_name = takeHoldoutThread)]
    fn take_thread(name: &str, uses_copied_scripts: bool) -> Result<web_sys::Worker, JsValue>;
}

pub enum WorkerFailure {
    /// Its code could not be loaded. Holds a sentence for the user.
    Load(String),
    /// Holds the reason, as a clause.
    Crash(String),
}

impl From<String> for WorkerFailure {
    fn from(reason: String) -> Self {
        Self::Crash(reason)
    }
}

/// A Web Worker that is terminated on drop, so dropping a future that owns one cancels its task immediately.
pub struct Worker {
    inner: web_sys::Worker,
    inbox: UnboundedReceiver<Result<Uint8Array, String>>,
    /// The key of the table that it holds.
    pub table_key: Option<u64>,
    /// The sizes of the chunks that it has not yet acknowledged.
    unacknowledged_sizes: VecDeque<u32>,
    _listeners: [EventListener; 2],
}

impl Worker {
    /// Starts the worker binary `name`, and waits until it is ready.
    ///
    /// Falls back on the page's copy of the worker's scripts, because a deployment may have removed them from the host.
    pub async fn start(name: &'static str) -> Result<Self, WorkerFailure> {
        let module =
            compile_module(name).await.map_err(|error| WorkerFailure::Load(get_error_message(error)))?;
        match Self::instantiate(name, &module, false).await {
            Ok(worker) => Ok(worker),
            Err(_) => Ok(Self::instantiate(name, &module, true).await?),
        }
    }

    async fn instantiate(name: &str, module: &JsValue, uses_copied_scripts: bool) -> Result<Self, String> {
        let inner = take_thread(name, uses_copied_scripts).map_err(get_error_message)?;
        let (sender, inbox) = unbounded();
        let listen = |kind, read: fn(&JsValue) -> Result<Uint8Array, String>| {
            let sender = sender.clone();
            EventListener::new_with_options(
                &inner,
                kind,
                EventListenerOptions::enable_prevent_default(),
                move |event| {
                    event.prevent_default();
                    let _ = sender.unbounded_send(read(event));
                },
            )
        };
        let listeners = [
            listen("message", |event| Ok(get_property(event, "data").unchecked_into())),
            listen("error", |event| {
                Err(get_property(event, "message").as_string().unwrap_or("its script did not load".into()))
            }),
        ];
        let mut worker = Self {
            inner,
            inbox,
            table_key: None,
            unacknowledged_sizes: VecDeque::new(),
            _listeners: listeners,
        };
        worker.inner.post_message(module).map_err(get_error_message)?;
        worker.receive().await?;
        Ok(worker)
    }

    pub fn send(&self, message: &ToWorker) -> Result<(), String> {
        let bytes = Uint8Array::from(encode(message).as_slice());
        self.inner.post_message_with_transfer(&bytes, &Array::of1(&bytes.buffer())).map_err(get_error_message)
    }

    /// Sends a copy of an encoded `chunk`, once at most `MAX_BYTES_IN_FLIGHT` are unacknowledged.
    pub async fn send_chunk(&mut self, chunk: &Uint8Array) -> Result<(), String> {
        while self.unacknowledged_sizes.iter().sum::<u32>() > MAX_BYTES_IN_FLIGHT {
            self.receive().await?;
        }
        self.unacknowledged_sizes.push_back(chunk.length());
        self.inner.post_message(chunk).map_err(get_error_message)
    }

    /// Transfers every shard as a bare `ArrayBuffer`, which the worker receives as [`ToWorker::Shard`].
    pub async fn send_weights(&self, weights: WeightsStore) -> Result<(), String> {
        for shard_index in 0..holdout_weights::CHRONOS_2.shards.len() {
            let buffer = weights.read_shard(shard_index).await.ok_or(MISSING_WEIGHTS_REASON)?.buffer();
            self.inner
                .post_message_with_transfer(&buffer, &Array::of1(&buffer))
                .map_err(get_error_message)?;
        }
        Ok(())
    }

    /// After an error, the worker must be dropped.
    pub async fn receive(&mut self) -> Result<FromWorker<'static>, String> {
        let bytes = self.receive_bytes().await?;
        self.decode_message(&bytes)
    }

    pub async fn receive_bytes(&mut self) -> Result<Uint8Array, String> {
        self.inbox.next().await.ok_or("it has stopped")?
    }

    /// Decodes the latest result of `receive_bytes`, and records acknowledgements.
    pub fn decode_message(&mut self, bytes: &Uint8Array) -> Result<FromWorker<'static>, String> {
        match decode(&bytes.to_vec()).map_err(|error| error.to_string())? {
            FromWorker::Fatal(reason) => Err(reason),
            FromWorker::Ready => {
                self.unacknowledged_sizes.pop_front();
                Ok(FromWorker::Ready)
            }
            message => Ok(message),
        }
    }
}

impl Drop for Worker {
    fn drop(&mut self) {
        self.inner.terminate();
    }
}
