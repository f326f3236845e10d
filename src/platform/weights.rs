//! Chronos-2's weights on this device, and the requests that are waiting for them.
//!
//! This is the part that the worker pool needs. `components/weights` downloads them, and is in the lazy module.

use std::collections::HashMap;

use futures::channel::oneshot;
use holdout_weights::CHRONOS_2;
use js_sys::Uint8Array;
use leptos::prelude::*;

use super::storage::Database;

/// A shard's key is this prefix and its hash.
const KEY_PREFIX: &str = "weights/";

/// A clause that can follow "because".
pub const MISSING_WEIGHTS_REASON: &str = "Chronos-2's weights are not on this device";

fn get_shard_key(shard_index: usize) -> String {
    [KEY_PREFIX, CHRONOS_2.shards[shard_index].sha256].concat()
}

#[derive(Clone, Copy)]
pub struct WeightsStore {
    /// The indices of the shards that are not on the device. `None` until the storage has been read.
    pub missing_shards: ReadSignal<Option<Vec<usize>>>,
    set_missing_shards: WriteSignal<Option<Vec<usize>>>,
    waiters: RwSignal<Vec<oneshot::Sender<()>>>,
    /// The shards that the browser refused to store. They last until the tab is closed.
    unsaved_shards: StoredValue<HashMap<usize, Uint8Array>, LocalStorage>,
    database: Database,
}

/// Removes a cancelled request from the waiters.
struct WaiterGuard(WeightsStore, oneshot::Receiver<()>);

impl Drop for WaiterGuard {
    fn drop(&mut self) {
        self.1.close();
        self.0.waiters.update(|waiters| waiters.retain(|waiter| !waiter.is_canceled()));
    }
}

impl WeightsStore {
    pub fn new(database: Database) -> Self {
        let (missing_shards, set_missing_shards) = signal(None);
        let unsaved_shards = StoredValue::new_local(HashMap::new());
        Self { missing_shards, set_missing_shards, waiters: RwSignal::default(), unsaved_shards, database }
    }

    /// Rereads the storage, which other tabs and the browser also change. Returns whether no shard is missing.
    pub async fn refresh_status(self) -> bool {
        let keys = self.database.list_keys(KEY_PREFIX).await.unwrap_or_default();
        let is_missing = |index: &usize| {
            !keys.contains(&get_shard_key(*index)) && !self.unsaved_shards.read_value().contains_key(index)
        };
        let missing_shards = Vec::from_iter((0..CHRONOS_2.shards.len()).filter(is_missing));
        let is_complete = missing_shards.is_empty();
        if self.missing_shards.read_untracked().as_ref() != Some(&missing_shards) {
            self.set_missing_shards.set(Some(missing_shards));
        }
        if is_complete {
            self.release_waiters();
        }
        is_complete
    }

    /// If the weights are missing, opens the prompt and waits for it. Returns whether they are then on the device.
    pub async fn request_weights(self) -> bool {
        if self.refresh_status().await {
            return true;
        }
        let (sender, receiver) = oneshot::channel();
        self.waiters.write().push(sender);
        let mut guard = WaiterGuard(self, receiver);
        _ = (&mut guard.1).await;
        self.refresh_status().await
    }

    pub fn has_waiters(self) -> bool {
        !self.waiters.read().is_empty()
    }

    /// Lets the waiting requests continue, with or without the weights.
    pub fn release_waiters(self) {
        if !self.waiters.read_untracked().is_empty() {
            self.waiters.set(Vec::new());
        }
    }

    /// Returns a copy of a shard, whose buffer the caller may transfer.
    pub async fn read_shard(self, shard_index: usize) -> Option<Uint8Array> {
        let unsaved = self.unsaved_shards.read_value().get(&shard_index).map(|shard| Uint8Array::new(shard));
        match unsaved {
            Some(shard) => Some(shard),
            None => self.database.get_array(&get_shard_key(shard_index)).await.ok()?,
        }
    }

    /// Stores a verified shard. If the browser refuses it, keeps it in memory.
    pub async fn write_shard(self, shard_index: usize, bytes: Vec<u8>) {
        let copy = Uint8Array::from(bytes.as_slice());
        if self.database.set_value(&get_shard_key(shard_index), Some(bytes)).await.is_err() {
            self.unsaved_shards.write_value().insert(shard_index, copy);
        }
        self.refresh_status().await;
    }

    pub fn has_unsaved_shards(self) -> bool {
        self.missing_shards.track();
        !self.unsaved_shards.read_value().is_empty()
    }

    /// Also deletes the shards that another release has stored.
    pub async fn delete_shards(self) {
        self.unsaved_shards.write_value().clear();
        for key in self.database.list_keys(KEY_PREFIX).await.unwrap_or_default() {
            _ = self.database.set_value(&key, None).await;
        }
        self.refresh_status().await;
    }
}
