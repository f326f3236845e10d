//! IndexedDB. The `works` store holds workspaces by ID. The `parts` store holds the runs and files that they refer
//! to, the entries of the key-value store, and Chronos-2's weights.

use std::collections::HashSet;
use std::rc::Rc;

use holdout_spec::JsonPath;
use holdout_storage::{Project, StoredRun, StoredWorkspace, VersionedFormat};
use holdout_workspace::Snapshot;
use holdout_workspace::platform::{Fallible, Storage, StorageError};
use idb::TransactionMode::{ReadOnly, ReadWrite};
use idb::{KeyRange, ObjectStore, TransactionMode};
use js_sys::Uint8Array;
use leptos::prelude::*;
use wasm_bindgen::{JsCast, JsValue};

use super::connection::{Connection, STORE_NAMES, is_open};
use super::eviction::EvictionStatus;

const CHUNK_SIZE: usize = 4_000_000;

/// A [`StorageError`] that `?` can create from an [`idb::Error`].
struct TransactionError(String);

impl From<idb::Error> for TransactionError {
    fn from(error: idb::Error) -> Self {
        leptos::logging::warn!("Storage failed: {error}");
        Self("the browser's storage is blocked or full".into())
    }
}

/// The page's database.
#[derive(Clone, Copy)]
pub struct Database {
    pub eviction: EvictionStatus,
    connection: StoredValue<Rc<Connection>, LocalStorage>,
}

/// The object stores of one transaction.
struct ObjectStores {
    workspaces: ObjectStore,
    parts: ObjectStore,
}

impl ObjectStores {
    async fn get_workspace(&self, id: &str) -> Result<Option<StoredWorkspace>, TransactionError> {
        let value = self.workspaces.get(JsValue::from(id))?.await?;
        value.map(|value| StoredWorkspace::from_bytes(&to_bytes(value)).map_err(TransactionError)).transpose()
    }

    /// An inner error marks a workspace that a newer release has saved.
    async fn list_workspaces(
        &self,
    ) -> Result<Vec<(String, Result<StoredWorkspace, String>)>, TransactionError> {
        let ids = self.workspaces.get_all_keys(None, None)?.await?;
        let values = self.workspaces.get_all(None, None)?.await?;
        let workspaces = values.into_iter().map(|value| StoredWorkspace::from_bytes(&to_bytes(value)));
        Ok(ids.iter().filter_map(JsValue::as_string).zip(workspaces).collect())
    }

    async fn has_part(&self, key: &str) -> Result<bool, TransactionError> {
        Ok(self.parts.get_key(get_chunk_keys(key)?)?.await?.is_some())
    }

    async fn get_part(&self, key: &str) -> Result<Vec<u8>, TransactionError> {
        let chunks = self.parts.get_all(Some(get_chunk_keys(key)?.into()), None)?.await?;
        let chunks: Vec<Uint8Array> = chunks.into_iter().map(JsCast::unchecked_into).collect();
        let mut bytes = Vec::with_capacity(chunks.iter().map(|chunk| chunk.length() as usize).sum());
        chunks.iter().for_each(|chunk| bytes.extend(chunk.to_vec()));
        (!chunks.is_empty()).then_some(bytes).ok_or(TransactionError("a part of it is missing".into()))
    }

    /// The browser copies a value synchronously, so a large one is written in chunks, yielding between them.
    async fn put_part(&self, key: &str, bytes: &[u8]) -> Result<(), TransactionError> {
        if bytes.len() <= CHUNK_SIZE {
            return put_bytes(&self.parts, key, bytes);
        }
        for (index, chunk) in bytes.chunks(CHUNK_SIZE).enumerate() {
            self.parts.put(&Uint8Array::from(chunk), Some(&format!("{key}/{index:04}").into()))?.await?;
        }
        Ok(())
    }

    /// Deletes the parts among `keys` that no workspace refers to. Deletes none if any workspace is unreadable.
    async fn delete_unreferenced(&self, keys: Vec<String>) -> Result<(), TransactionError> {
        if keys.is_empty() {
            return Ok(());
        }
        let workspaces = self.list_workspaces().await?.into_iter().map(|(_, workspace)| workspace);
        let Ok(workspaces) = workspaces.collect::<Result<Vec<_>, _>>() else { return Ok(()) };
        let referenced: HashSet<String> = workspaces.iter().flat_map(StoredWorkspace::list_keys).collect();
        for key in keys.iter().filter(|key| !referenced.contains(*key)) {
            self.parts.delete(get_chunk_keys(key)?)?.await?;
        }
        Ok(())
    }
}

fn to_bytes(value: JsValue) -> Vec<u8> {
    value.unchecked_into::<Uint8Array>().to_vec()
}

/// Does not await the request, so that the transaction can be committed at once and outlive the page.
fn put_bytes(store: &ObjectStore, key: &str, bytes: &[u8]) -> Result<(), TransactionError> {
    store.put(&Uint8Array::from(bytes), Some(&key.into()))?;
    Ok(())
}

/// Returns the range that covers `key`, for a part in one chunk, and `key/NNNN`, for a part in several.
fn get_chunk_keys(key: &str) -> Result<KeyRange, TransactionError> {
    Ok(KeyRange::bound(&key.into(), &format!("{key}/~").into(), None, None)?)
}

async fn execute_transaction<T>(
    database: &idb::Database,
    mode: TransactionMode,
    body: &impl AsyncFn(&ObjectStores) -> Result<T, TransactionError>,
) -> Result<T, TransactionError> {
    let transaction = database.transaction(&STORE_NAMES, mode)?;
    let stores = ObjectStores {
        workspaces: transaction.object_store(STORE_NAMES[0])?,
        parts: transaction.object_store(STORE_NAMES[1])?,
    };
    let value = body(&stores).await?;
    let has_succeeded = mode == ReadOnly || transaction.commit()?.await?.is_committed();
    has_succeeded.then_some(value).ok_or(TransactionError("the browser's storage is full".into()))
}

impl Database {
    pub fn new() -> Self {
        Self { eviction: EvictionStatus::new(), connection: StoredValue::new_local(Rc::default()) }
    }

    /// Runs `body` in one transaction, and once more on a new connection if the browser closes the first meanwhile.
    ///
    /// It completes even if the caller is cancelled, because a pending request would otherwise call a dropped closure.
    async fn run_transaction<T: 'static>(
        self,
        mode: TransactionMode,
        body: impl AsyncFn(&ObjectStores) -> Result<T, TransactionError> + 'static,
    ) -> Result<T, StorageError> {
        let connection = self.connection.get_value();
        let run = async move {
            let mut is_retry = false;
            loop {
                let database =
                    connection.get_database().await.map_err(|reason| TransactionError(reason.into()))?;
                let result = execute_transaction(&database, mode, &body).await;
                if result.is_ok() || is_retry || is_open(&database) {
                    return result;
                }
                is_retry = true;
            }
        };
        let (sender, receiver) = futures::channel::oneshot::channel();
        wasm_bindgen_futures::spawn_local(async move { drop(sender.send(run.await)) });
        let result = receiver.await.expect("a spawned task runs to completion");
        if mode == ReadWrite && result.is_ok() {
            self.eviction.request_persistence();
        }
        result.map_err(|TransactionError(reason)| StorageError(reason))
    }

    pub async fn rename_workspace(self, id: String, title: String) -> Result<(), StorageError> {
        self.run_transaction(ReadWrite, async move |stores| {
            let Some(mut stored) = stores.get_workspace(&id).await? else { return Ok(()) };
            stored.work.experiment.set(&JsonPath::from_dotted("title"), Some(title.as_str().into()));
            put_bytes(&stores.workspaces, &id, &stored.to_bytes())
        })
        .await
    }

    pub async fn delete_workspace(self, id: String) -> Result<(), StorageError> {
        self.run_transaction(ReadWrite, async move |stores| {
            let stored = stores.get_workspace(&id).await?;
            stores.workspaces.delete(JsValue::from(&id))?.await?;
            stores.delete_unreferenced(stored.iter().flat_map(StoredWorkspace::list_keys).collect()).await
        })
        .await
    }

    /// Returns the value without copying it into wasm memory.
    pub async fn get_array(self, key: &str) -> Result<Option<Uint8Array>, StorageError> {
        let key = JsValue::from(key);
        self.run_transaction(ReadOnly, async move |stores| {
            Ok(stores.parts.get(key.clone())?.await?.map(JsCast::unchecked_into))
        })
        .await
    }

    pub(super) async fn get_value(self, key: &str) -> Result<Option<Vec<u8>>, StorageError> {
        Ok(self.get_array(key).await?.map(|array| to_bytes(array.into())))
    }

    pub async fn list_keys(self, key_prefix: &str) -> Result<Vec<String>, StorageError> {
        let keys = self
            .run_transaction(ReadOnly, async |stores| Ok(stores.parts.get_all_keys(None, None)?.await?))
            .await?;
        Ok(keys.iter().filter_map(JsValue::as_string).filter(|key| key.starts_with(key_prefix)).collect())
    }

    pub(super) async fn list_values(self, key_prefix: &str) -> Result<Vec<(String, Vec<u8>)>, StorageError> {
        let mut entries = Vec::new();
        for key in self.list_keys(key_prefix).await? {
            entries.extend(self.get_value(&key).await?.map(|bytes| (key, bytes)));
        }
        Ok(entries)
    }

    /// Deletes the value if `bytes` is `None`.
    pub async fn set_value(self, key: &str, bytes: Option<Vec<u8>>) -> Result<(), StorageError> {
        let key = key.to_owned();
        self.run_transaction(ReadWrite, async move |stores| match &bytes {
            Some(bytes) => put_bytes(&stores.parts, &key, bytes),
            None => Ok(stores.parts.delete(JsValue::from(&key))?.await?),
        })
        .await
    }
}

impl Storage for Database {
    fn list_workspaces(&self) -> Fallible<'_, Vec<(String, StoredWorkspace)>, StorageError> {
        Box::pin(async {
            let entries =
                self.run_transaction(ReadOnly, async |stores| stores.list_workspaces().await).await?;
            let mut entries: Vec<_> =
                entries.into_iter().filter_map(|(id, stored)| Some((id, stored.ok()?))).collect();
            entries.retain(|(id, _)| !holdout_workspace::is_embed_workspace_id(id));
            entries.sort_by(|(_, first), (_, second)| second.changed.total_cmp(&first.changed));
            Ok(entries)
        })
    }

    fn load_workspace<'a>(
        &'a self,
        id: &'a str,
    ) -> Fallible<'a, Option<(StoredWorkspace, Project)>, StorageError> {
        let id = id.to_owned();
        Box::pin(self.run_transaction(ReadOnly, async move |stores| {
            let Some(stored) = stores.get_workspace(&id).await? else { return Ok(None) };
            let mut project = Project { work: stored.work.clone(), runs: Vec::new(), files: Vec::new() };
            for key in &stored.runs {
                project
                    .runs
                    .push(StoredRun::from_bytes(&stores.get_part(key).await?).map_err(TransactionError)?);
            }
            for key in &stored.list_file_keys() {
                project.files.push(stores.get_part(key).await?.into());
            }
            Ok(Some((stored, project)))
        }))
    }

    fn save_workspace<'a>(
        &'a self,
        id: &'a str,
        base_revision: Option<u64>,
        stored: &'a StoredWorkspace,
        snapshot: &'a Snapshot,
    ) -> Fallible<'a, bool, StorageError> {
        let (id, stored, runs) = (id.to_owned(), stored.clone(), snapshot.runs.clone());
        let files: Vec<_> = snapshot.list_files().into_iter().chain(snapshot.new_rows.clone()).collect();
        Box::pin(self.run_transaction(ReadWrite, async move |stores| {
            let previous = stores.get_workspace(&id).await?;
            if let Some(revision) = previous.as_ref().map(StoredWorkspace::compute_revision)
                && Some(revision) != base_revision
                && revision != stored.compute_revision()
            {
                return Ok(false);
            }
            for (key, record) in stored.runs.iter().zip(&runs) {
                if !stores.has_part(key).await? {
                    stores.put_part(key, &record.to_stored_run().to_bytes()).await?;
                }
            }
            for (key, file) in stored.list_file_keys().iter().zip(&files) {
                if !stores.has_part(key).await? {
                    stores.put_part(key, file.bytes()).await?;
                }
            }
            put_bytes(&stores.workspaces, &id, &stored.to_bytes())?;
            let (previous_keys, keys) =
                (previous.iter().flat_map(StoredWorkspace::list_keys), stored.list_keys());
            let dropped_keys = previous_keys.filter(|key| !keys.contains(key));
            stores.delete_unreferenced(dropped_keys.collect()).await?;
            Ok(true)
        }))
    }
}
