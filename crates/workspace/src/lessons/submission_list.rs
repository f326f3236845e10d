//! The teacher's table of submissions, and the outcomes of their reruns. Both are saved on the device.

use std::collections::HashMap;
use std::sync::Arc;

use holdout_codec::hash_bytes;
use holdout_spec::text::format_thousands;
use holdout_spec::{JsonPath, Results};
use holdout_storage::{Attempt, CollectedSubmission, Submission, VersionedFormat};
use reactive_graph::owner::StoredValue;
use reactive_graph::prelude::*;
use reactive_graph::signal::{ReadSignal, WriteSignal, signal};

use crate::{ComputeClient, KeyValueStore, TaskHandle};

const MAX_SUBMISSIONS: usize = 2000;
/// The limit on the estimated duration of one step's rerun.
const MAX_RERUN_SECONDS: f64 = 120.0;
const FILE_PREFIX: &str = "collected-";
const OUTCOME_PREFIX: &str = "rerun-of-";

fn get_key(prefix: &str, hash: u64) -> String {
    format!("{prefix}{hash:016x}")
}

pub struct SubmissionEntry {
    pub file_name: String,
    /// The hash of the file.
    pub hash: u64,
    pub submission: Submission,
}

impl SubmissionEntry {
    fn parse(CollectedSubmission { file_name, bytes }: &CollectedSubmission) -> Result<Self, String> {
        Ok(Self {
            file_name: file_name.clone(),
            hash: hash_bytes(bytes),
            submission: Submission::parse(bytes)?,
        })
    }
}

#[derive(Clone, Copy)]
pub struct SubmissionList {
    /// Sorted by student name.
    pub entries: ReadSignal<Vec<Arc<SubmissionEntry>>>,
    set_entries: WriteSignal<Vec<Arc<SubmissionEntry>>>,
    /// One message for each rejected file, with its name and the reason.
    pub rejected_files: ReadSignal<Vec<String>>,
    set_rejected_files: WriteSignal<Vec<String>>,
    /// The outcome of each finished rerun, by file hash.
    pub rerun_outcomes: ReadSignal<HashMap<u64, String>>,
    set_rerun_outcomes: WriteSignal<HashMap<u64, String>>,
    /// The hash of the entry that is being rerun.
    pub running_hash: ReadSignal<Option<u64>>,
    set_running_hash: WriteSignal<Option<u64>>,
    rerun_task: StoredValue<Option<TaskHandle>>,
    storage: KeyValueStore,
    compute: ComputeClient,
}

impl SubmissionList {
    pub fn new(storage: KeyValueStore, compute: ComputeClient) -> Self {
        let (entries, set_entries) = signal(Vec::new());
        let (rejected_files, set_rejected_files) = signal(Vec::new());
        let (rerun_outcomes, set_rerun_outcomes) = signal(HashMap::new());
        let (running_hash, set_running_hash) = signal(None);
        Self {
            entries,
            set_entries,
            rejected_files,
            set_rejected_files,
            rerun_outcomes,
            set_rerun_outcomes,
            running_hash,
            set_running_hash,
            rerun_task: StoredValue::default(),
            storage,
            compute,
        }
    }

    /// Adds the entries and outcomes that are in storage.
    pub async fn load_entries(self) {
        let (outcomes, _) = self.storage.list_entries(OUTCOME_PREFIX).await;
        let (files, _) = self.storage.list_entries(FILE_PREFIX).await;
        for (key, bytes) in files {
            match CollectedSubmission::from_bytes(&bytes).and_then(|file| SubmissionEntry::parse(&file)) {
                Ok(entry) => {
                    if let Some(outcome) = outcomes.get(&get_key(OUTCOME_PREFIX, entry.hash)) {
                        let mut known_outcomes = self.set_rerun_outcomes.write();
                        known_outcomes
                            .entry(entry.hash)
                            .or_insert_with(|| String::from_utf8_lossy(outcome).into());
                    }
                    // The only possible error is that the entry is already listed.
                    _ = self.insert_entry(entry);
                }
                Err(reason) => self.reject_file(&key, &reason),
            }
        }
        self.publish_entries();
    }

    /// Adds and saves a file, or lists it in `rejected_files`. Call [`Self::publish_entries`] after the last file.
    pub fn add_file(self, file_name: &str, bytes: Vec<u8>) {
        let file = CollectedSubmission { file_name: file_name.into(), bytes: bytes.into() };
        match SubmissionEntry::parse(&file).and_then(|entry| self.insert_entry(entry)) {
            Ok(hash) => self.storage.put(get_key(FILE_PREFIX, hash), file.to_bytes()),
            Err(reason) => self.reject_file(file_name, &reason),
        }
    }

    /// Inserts `entry` without notifying subscribers, and returns its hash.
    fn insert_entry(self, entry: SubmissionEntry) -> Result<u64, String> {
        let (hash, mut entries) = (entry.hash, self.set_entries.write_untracked());
        if let Some(duplicate) = entries.iter().find(|other| other.hash == hash) {
            return Err(format!(
                "This file is identical to {}, which is already in the table.",
                duplicate.file_name
            ));
        }
        if entries.len() >= MAX_SUBMISSIONS {
            return Err(format!("The table holds at most {} hand-ins.", format_thousands(MAX_SUBMISSIONS)));
        }
        entries.push(Arc::new(entry));
        Ok(hash)
    }

    /// Sorts `entries`, and notifies its subscribers.
    pub fn publish_entries(self) {
        self.set_entries.write().sort_by_cached_key(|entry| {
            (entry.submission.name.to_lowercase(), entry.submission.saved as u64)
        });
    }

    pub fn reject_file(self, file_name: &str, reason: &str) {
        self.set_rejected_files.write().push(format!("{file_name}: {reason}"));
    }

    pub fn dismiss_rejected_files(self) {
        self.set_rejected_files.write().clear();
    }

    /// Removes the entry with `hash`, and its outcome, from the table and from storage.
    pub fn remove_entry(self, hash: u64) {
        if self.running_hash.get_untracked() == Some(hash) {
            self.stop_rerun();
        }
        self.set_entries.write().retain(|entry| entry.hash != hash);
        self.set_rerun_outcomes.write().remove(&hash);
        self.storage.remove(get_key(FILE_PREFIX, hash));
        self.storage.remove(get_key(OUTCOME_PREFIX, hash));
    }

    pub fn clear_entries(self) {
        self.entries.get_untracked().iter().for_each(|entry| self.remove_entry(entry.hash));
        self.dismiss_rejected_files();
    }

    pub fn stop_rerun(self) {
        self.rerun_task.set_value(None);
        self.set_running_hash.set(None);
    }

    /// Reruns every step of the entries with `hashes`, and saves whether each reproduces its scores.
    pub fn start_rerun(self, hashes: Vec<u64>) {
        self.rerun_task.set_value(Some(TaskHandle::spawn(async move {
            for hash in hashes {
                let entry = self.entries.read_untracked().iter().find(|entry| entry.hash == hash).cloned();
                let Some(entry) = entry else { continue };
                self.set_running_hash.set(Some(hash));
                let outcome = entry
                    .submission
                    .verify_scores(async |attempt, data| self.run_attempt(attempt, data).await)
                    .await;
                self.storage.put(get_key(OUTCOME_PREFIX, hash), outcome.clone().into_bytes());
                self.set_rerun_outcomes.write().insert(hash, outcome);
            }
            self.set_running_hash.set(None);
        })));
    }

    async fn run_attempt(self, attempt: &Attempt, data: Option<&[u8]>) -> Result<Results, String> {
        let (blobs, source, mut document) =
            (self.compute.blobs, attempt.source(), attempt.experiment.clone());
        match data {
            Some(bytes) => {
                let name = blobs.register_unique(blobs.create_file(source, bytes.to_vec())).source;
                document.set(&JsonPath::from_dotted("data.source"), Some(name.into()));
            }
            None if attempt.file.is_some_and(|hash| !blobs.contains(source, hash)) => {
                return Err(format!("It reads {source}, which is not in the hand-in."));
            }
            None => blobs.require_consent(source),
        }
        self.compute
            .run_in_background(&document, MAX_RERUN_SECONDS)
            .await
            .map_err(|diagnostic| diagnostic.message)
    }
}
