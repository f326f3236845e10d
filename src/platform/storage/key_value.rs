//! Key-value entries in IndexedDB, with a broadcast to the other tabs after each write.

use gloo::events::EventListener;
use holdout_workspace::platform::{Fallible, KeyValueStorage, StorageError};
use leptos::prelude::*;
use wasm_bindgen::JsValue;
use web_sys::BroadcastChannel;

use super::Database;

#[derive(Clone, Copy)]
pub struct KeyValueDatabase {
    channel: StoredValue<Option<BroadcastChannel>, LocalStorage>,
    database: Database,
}

impl KeyValueDatabase {
    pub fn new(database: Database) -> Self {
        Self { channel: StoredValue::new_local(None), database }
    }

    /// Opens the channel on first use, because an open channel can keep a page out of the back-forward cache.
    fn get_channel(self) -> Option<BroadcastChannel> {
        let mut channel = self.channel.write_value();
        if channel.is_none() {
            *channel = BroadcastChannel::new("holdout-locker").ok();
        }
        channel.clone()
    }

    /// Calls `on_write` after each write by another tab, until the listener is dropped.
    pub fn subscribe(self, on_write: impl Fn() + 'static) -> Option<EventListener> {
        Some(EventListener::new(&self.get_channel()?.into(), "message", move |_| on_write()))
    }
}

impl KeyValueStorage for KeyValueDatabase {
    fn get_value<'a>(&'a self, key: &'a str) -> Fallible<'a, Option<Vec<u8>>, StorageError> {
        Box::pin(self.database.get_value(key))
    }

    fn list_values<'a>(&'a self, key_prefix: &'a str) -> Fallible<'a, Vec<(String, Vec<u8>)>, StorageError> {
        Box::pin(self.database.list_values(key_prefix))
    }

    fn set_value<'a>(&'a self, key: &'a str, bytes: Option<Vec<u8>>) -> Fallible<'a, (), StorageError> {
        Box::pin(async move {
            self.database.set_value(key, bytes).await?;
            self.get_channel().map(|channel| channel.post_message(&JsValue::NULL));
            Ok(())
        })
    }
}
