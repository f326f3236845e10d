use std::collections::HashMap;
use std::rc::Rc;

use futures::StreamExt;
use futures::channel::mpsc::{UnboundedSender, unbounded};
use holdout_storage::{Project, StoredLocalState, StoredWorkspace};
use reactive_graph::owner::StoredValue;
use reactive_graph::prelude::*;
use reactive_graph::signal::{ReadSignal, RwSignal, WriteSignal, signal};

use crate::platform::{Browser, Service, Storage, StorageError};
use crate::{Snapshot, is_embed_workspace_id};

#[derive(Clone, Debug, PartialEq)]
pub enum SaveStatus {
    Saved,
    InProgress,
    Failed(StorageError),
}

/// Writes snapshots to storage, one at a time and in order.
#[derive(Clone, Copy)]
pub struct AutosaveQueue {
    /// Is set, even to an equal value, whenever the queue drains.
    pub status: ReadSignal<SaveStatus>,
    set_status: WriteSignal<SaveStatus>,
    /// The revision and the local state of each workspace, as this tab last loaded or saved it.
    base_revisions: StoredValue<HashMap<String, (u64, StoredLocalState)>>,
    /// Maps the ID of a workspace that another tab has changed to the ID of this tab's copy.
    copy_ids: RwSignal<HashMap<String, String>>,
    sender: StoredValue<UnboundedSender<(String, Snapshot)>>,
    pending_count: StoredValue<usize>,
    storage: Service<dyn Storage>,
    browser: Service<dyn Browser>,
}

impl AutosaveQueue {
    pub(crate) fn new(storage: Rc<dyn Storage>, browser: Service<dyn Browser>) -> Self {
        let (sender, mut receiver) = unbounded::<(String, Snapshot)>();
        let (status, set_status) = signal(SaveStatus::Saved);
        let queue = Self {
            status,
            set_status,
            base_revisions: StoredValue::default(),
            copy_ids: RwSignal::default(),
            sender: StoredValue::new(sender),
            pending_count: StoredValue::default(),
            storage: Service::new_local(storage),
            browser,
        };
        reactive_graph::spawn_local(async move {
            while let Some((id, snapshot)) = receiver.next().await {
                let result = queue.write_snapshot(id, &snapshot).await;
                *queue.pending_count.write_value() -= 1;
                if queue.pending_count.get_value() == 0 {
                    set_status.set(result.map_or_else(SaveStatus::Failed, |()| SaveStatus::Saved));
                }
            }
        });
        queue
    }

    pub(crate) async fn load_workspace(
        self,
        id: &str,
    ) -> Result<Option<(StoredWorkspace, Project)>, StorageError> {
        self.storage.get_value().load_workspace(id).await
    }

    pub(crate) async fn list_workspaces(self) -> Result<Vec<(String, StoredWorkspace)>, StorageError> {
        self.storage.get_value().list_workspaces().await
    }

    /// Records that this tab's further edits of workspace `id` are based on `stored`, or on no saved version.
    pub(crate) fn set_base_revision(self, id: &str, stored: Option<&StoredWorkspace>) {
        self.copy_ids.update_untracked(|copy_ids| copy_ids.remove(id));
        let mut base_revisions = self.base_revisions.write_value();
        base_revisions.remove(id);
        base_revisions
            .extend(stored.map(|stored| (id.to_owned(), (stored.compute_revision(), stored.local.clone()))));
    }

    pub(crate) fn enqueue_snapshot(self, id: String, snapshot: Snapshot) {
        *self.pending_count.write_value() += 1;
        if self.is_saved() {
            self.set_status.set(SaveStatus::InProgress);
        }
        _ = self.sender.read_value().unbounded_send((id, snapshot));
    }

    async fn write_snapshot(self, id: String, snapshot: &Snapshot) -> Result<(), StorageError> {
        let (storage, browser) = (self.storage.get_value(), self.browser.get_value());
        let stored = StoredWorkspace {
            work: snapshot.workspace.clone(),
            runs: snapshot.runs.iter().map(|record| record.key.clone()).collect(),
            files: snapshot
                .list_files()
                .iter()
                .map(|file| StoredWorkspace::format_file_key(file.hash()))
                .collect(),
            changed: browser.get_unix_time_ms(),
            local: snapshot.local.clone(),
            is_model: snapshot.is_model,
        };
        let mut id = self.copy_ids.read_untracked().get(&id).cloned().unwrap_or(id);
        let (base_revision, base_state) = self.base_revisions.read_value().get(&id).cloned().unzip();
        if base_revision == Some(stored.compute_revision()) && base_state.as_ref() == Some(&stored.local) {
            return Ok(());
        }
        let is_saved = storage.save_workspace(&id, base_revision, &stored, snapshot).await?;
        if !is_saved && is_embed_workspace_id(&id) {
            // An embed can restore only one state, so the latest change wins.
            let revision = storage.load_workspace(&id).await?.map(|(current, _)| current.compute_revision());
            storage.save_workspace(&id, revision, &stored, snapshot).await?;
        } else if !is_saved {
            // On a conflict with another tab, this tab continues in a copy, so that neither loses its edits.
            let original_id = std::mem::replace(&mut id, browser.generate_id());
            storage.save_workspace(&id, None, &stored, snapshot).await?;
            self.copy_ids.write().insert(original_id, id.clone());
        }
        self.base_revisions.write_value().insert(id, (stored.compute_revision(), stored.local));
        Ok(())
    }

    /// Returns the ID of the copy that has replaced workspace `id` after a conflict. Tracks new conflicts.
    pub(crate) fn find_copy_id(self, id: Option<&str>) -> Option<String> {
        let copy_ids = self.copy_ids.read();
        copy_ids.get(id?).cloned()
    }

    pub(crate) fn has_failed(self) -> bool {
        matches!(self.status.get_untracked(), SaveStatus::Failed(_))
    }

    pub(crate) fn is_saved(self) -> bool {
        self.status.get_untracked() == SaveStatus::Saved
    }
}
