//! Drafts, students' work, collected submissions and the last model file, in the device's storage.

use std::collections::{BTreeMap, HashMap};
use std::rc::Rc;
use std::sync::Arc;

use holdout_codec::hash_bytes;
use reactive_graph::computed::Memo;
use reactive_graph::owner::StoredValue;
use reactive_graph::prelude::*;
use reactive_graph::signal::{RwSignal, Trigger};
use reactive_graph::spawn_local;

use crate::platform::{KeyValueStorage, Service, StorageError};

/// A write that storage has not confirmed.
#[derive(Clone)]
struct UnsavedWrite {
    sequence_number: usize,
    /// `None` deletes the entry.
    bytes: Option<Arc<Vec<u8>>>,
    has_failed: bool,
}

/// Writes in the background. Reads see this tab's unsaved writes, so it also works while storage is blocked or full.
#[derive(Clone, Copy)]
pub struct KeyValueStore {
    /// Whether the latest write to any key has failed.
    pub has_failed: Memo<bool>,
    unsaved_writes: RwSignal<HashMap<String, UnsavedWrite>>,
    write_count: StoredValue<usize>,
    /// The hash of the value that this tab last read or wrote under each key.
    known_hashes: StoredValue<HashMap<String, u64>>,
    removed: Trigger,
    storage: Service<dyn KeyValueStorage>,
}

impl KeyValueStore {
    pub fn new(storage: Rc<dyn KeyValueStorage>) -> Self {
        let unsaved_writes = RwSignal::new(HashMap::<String, UnsavedWrite>::new());
        Self {
            has_failed: Memo::new(move |_| unsaved_writes.read().values().any(|write| write.has_failed)),
            unsaved_writes,
            write_count: StoredValue::default(),
            known_hashes: StoredValue::default(),
            removed: Trigger::new(),
            storage: Service::new_local(storage),
        }
    }

    async fn read_value(self, key: &str) -> Result<Option<Vec<u8>>, StorageError> {
        let unsaved = self.unsaved_writes.read_untracked().get(key).cloned();
        match unsaved {
            Some(write) => Ok(write.bytes.map(Arc::unwrap_or_clone)),
            None => self.storage.get_value().get_value(key).await,
        }
    }

    pub(crate) async fn try_get(self, key: &str) -> Result<Option<Vec<u8>>, StorageError> {
        let bytes = self.read_value(key).await?;
        self.known_hashes
            .write_value()
            .extend(bytes.as_ref().map(|bytes| (key.to_owned(), hash_bytes(bytes))));
        Ok(bytes)
    }

    /// Returns `None` also if storage fails.
    pub async fn get(self, key: &str) -> Option<Vec<u8>> {
        self.try_get(key).await.ok()?
    }

    /// Returns the value if another tab has changed it, and this tab has written nothing during the read.
    pub(crate) async fn get_if_changed(self, key: &str) -> Option<Vec<u8>> {
        let write_count = self.write_count.get_value();
        let bytes = self.read_value(key).await.ok()??;
        let hash = hash_bytes(&bytes);
        let is_changed = self.write_count.get_value() == write_count
            && self.known_hashes.write_value().insert(key.to_owned(), hash) != Some(hash);
        is_changed.then_some(bytes)
    }

    /// Lists the entries whose keys start with `key_prefix`. With an error, they are only this tab's unsaved ones.
    pub(crate) async fn list_entries(
        self,
        key_prefix: &str,
    ) -> (BTreeMap<String, Vec<u8>>, Option<StorageError>) {
        let mut unsaved_writes = self.unsaved_writes.get_untracked();
        let stored = self.storage.get_value().list_values(key_prefix).await;
        unsaved_writes.extend(self.unsaved_writes.get_untracked());
        let error = stored.as_ref().err().cloned();
        let mut entries = BTreeMap::from_iter(stored.unwrap_or_default());
        for (key, write) in unsaved_writes.into_iter().filter(|(key, _)| key.starts_with(key_prefix)) {
            match write.bytes {
                Some(bytes) => entries.insert(key, Arc::unwrap_or_clone(bytes)),
                None => entries.remove(&key),
            };
        }
        (entries, error)
    }

    /// Subscribes the current effect to removals.
    pub fn track_removals(self) {
        self.removed.track();
    }

    pub fn put(self, key: String, bytes: Vec<u8>) {
        self.known_hashes.write_value().insert(key.clone(), hash_bytes(&bytes));
        self.start_write(key, Some(Arc::new(bytes)));
    }

    pub(crate) fn remove(self, key: String) {
        self.start_write(key, None);
        self.removed.notify();
    }

    pub fn retry_failed_writes(self) {
        for (key, write) in self.unsaved_writes.get_untracked() {
            if write.has_failed {
                self.start_write(key, write.bytes);
            }
        }
    }

    fn start_write(self, key: String, bytes: Option<Arc<Vec<u8>>>) {
        *self.write_count.write_value() += 1;
        let sequence_number = self.write_count.get_value();
        // A key stays failed until a write to it succeeds, so that the warning does not flicker during typing.
        let has_failed = self.unsaved_writes.read_untracked().get(&key).is_some_and(|write| write.has_failed);
        let write = UnsavedWrite { sequence_number, bytes, has_failed };
        self.unsaved_writes.write().insert(key.clone(), write.clone());
        spawn_local(async move {
            let result = self.storage.get_value().set_value(&key, write.bytes.as_deref().cloned()).await;
            let mut unsaved_writes = self.unsaved_writes.write();
            if unsaved_writes.get(&key).is_some_and(|latest| latest.sequence_number == sequence_number) {
                match result {
                    Ok(()) => unsaved_writes.remove(&key),
                    Err(_) => unsaved_writes.insert(key, UnsavedWrite { has_failed: true, ..write }),
                };
            }
        });
    }
}
