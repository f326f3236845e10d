//! The data that a lesson runs on: its author's, a file that a student supplies for it, or a student's own.

use std::sync::Arc;

use holdout_authoring::{list_target_candidates, rebind_dataset};
use holdout_spec::{Diagnostic, ExperimentJson};
use holdout_storage::{DatasetChoice, SuppliedFile};
use reactive_graph::graph::untrack;
use reactive_graph::prelude::*;
use serde_json::json;

use super::drafts::get_draft_data_key;
use super::{LessonStatus, LessonStore};
use crate::{DataFile, LessonMode, LoadedTable, is_url};

/// A student's own file, which replaces the lesson's data.
#[derive(Clone, PartialEq)]
pub struct UserDataset {
    pub data: Arc<LoadedTable>,
    pub target: String,
    /// The columns that could be the target.
    pub targets: Vec<String>,
}

impl UserDataset {
    fn to_choice(&self) -> DatasetChoice {
        DatasetChoice {
            source: self.data.file.source.clone(),
            hash: self.data.file.hash(),
            read: serde_json::to_value(&self.data.options).unwrap_or_default(),
            target: self.target.clone(),
            targets: self.targets.clone(),
        }
    }
}

impl LessonStore {
    /// Sets `file` and `user_dataset` from the lesson's origin and the open work.
    pub(super) async fn restore_data(self) {
        let (origin, supplied) = (self.origin.get_value(), self.find_supplied_file());
        let supplied =
            supplied.and_then(|file| Some(self.find_work_file(file.hash)?.with_source(&file.source)));
        self.use_file(origin.file.or(supplied));
        let choice = self.submission.read_untracked().dataset.clone();
        let dataset = match choice.filter(|_| origin.mode != LessonMode::Write) {
            Some(choice) => self.load_dataset(choice).await,
            None => None,
        };
        self.set_user_dataset.set(dataset);
    }

    /// Shows an alert if the file is missing or unreadable.
    async fn load_dataset(self, choice: DatasetChoice) -> Option<UserDataset> {
        let DatasetChoice { source, hash, read, target, targets } = choice;
        let load_table = async {
            let missing = || Diagnostic::from_message("The file is not stored on this device.");
            let file = self
                .blobs
                .register_unique(self.find_work_file(hash).ok_or_else(missing)?.with_source(&source));
            let document = ExperimentJson(json!({"data": {"source": file.source, "read": read}}));
            self.editor.compute.load_table(&document, |_| {}).await
        };
        match load_table.await {
            Ok(data) => Some(UserDataset { data, target, targets }),
            Err(Diagnostic { message, .. }) => {
                self.notifications
                    .show_alert(format!("{source}: {message} Choose your file again to continue with it."));
                None
            }
        }
    }

    /// Registers `file` as the lesson's data. With `None`, the lesson reads the source that it names.
    pub(super) fn use_file(self, file: Option<DataFile>) {
        let file = file.map(|file| self.blobs.register_unique(file));
        let source =
            file.as_ref().map_or_else(|| self.origin.read_value().source.clone(), |file| file.source.clone());
        self.set_lesson.write().set_source(&source);
        self.set_file.set(file);
    }

    /// Saves the file that the lesson would read from the open study, as it is not registered after a reload.
    pub(super) fn adopt_registered_file(self) {
        let source = self.origin.read_value().source.clone();
        if let Some(file) = self.blobs.lookup(&source)
            && self.file.read_untracked().is_none()
            && !file.is_example()
            && !is_url(&source)
        {
            self.save_lesson_file(file);
        }
    }

    fn save_lesson_file(self, file: DataFile) {
        self.use_file(Some(file.clone()));
        if self.is_draft() {
            self.storage.put(get_draft_data_key(&self.get_name()), file.bytes().to_vec());
            self.origin.write_value().file = Some(file);
        } else {
            let lesson_source = self.origin.read_value().source.clone();
            let supplied = SuppliedFile { lesson_source, source: file.source.clone(), hash: file.hash() };
            self.add_work_file(file);
            self.edit_submission(|submission| submission.lesson_file = Some(supplied));
        }
    }

    /// Returns the file that the student has chosen as the lesson's data, if the lesson has none. Does not track.
    pub fn find_supplied_file(self) -> Option<SuppliedFile> {
        let origin = self.origin.read_value();
        let supplied = self.submission.read_untracked().lesson_file.clone();
        supplied.filter(|file| origin.file.is_none() && file.lesson_source == origin.source)
    }

    /// Makes `bytes` the lesson's data, in place of a missing or a wrong file.
    pub fn supply_lesson_file(self, name: &str, bytes: Vec<u8>) {
        self.save_lesson_file(self.blobs.create_file(name, bytes));
        self.remount_step_on_request();
    }

    /// Returns to the URL that the lesson names.
    pub fn discard_supplied_file(self) {
        self.edit_submission(|submission| submission.lesson_file = None);
        self.use_file(None);
        self.remount_step_on_request();
    }

    /// Uses a file as the lesson's data if that is missing, and otherwise as the student's own.
    pub async fn import_data(self, name: &str, bytes: Vec<u8>) -> Result<(), Diagnostic> {
        if *self.status.read_untracked() != LessonStatus::Ready {
            return Err(Diagnostic::from_message(
                "Open your work on the lesson first, and then choose the file.",
            ));
        }
        let is_data_missing = untrack(|| self.editor.find_source_diagnostic()).is_some();
        if is_data_missing && self.user_dataset.read_untracked().is_none() {
            self.supply_lesson_file(name, bytes);
            return Ok(());
        }
        if self.get_mode() == LessonMode::Write {
            return Err(Diagnostic::from_message(
                "To run this lesson on another file, choose Preview, then Use your own file, then Adapt this lesson.",
            ));
        }
        let (key, file) = (self.work_key.get_untracked(), self.blobs.create_file(name, bytes));
        let file = self.blobs.register_unique(file);
        let Some(data) = self.importer.read_with_prompts(&file.source).await? else { return Ok(()) };
        if self.work_key.get_untracked() != key {
            return Ok(());
        }
        let has_classes = untrack(|| self.editor.get_task_type()).has_classes == Some(true)
            && self.editor.document.read_untracked().get_text("target.as") != Some("sign");
        let document = self.lesson.read_untracked().build_step_document(0);
        let targets = list_target_candidates(&document, has_classes, &data.parsed)?;
        self.add_work_file(file);
        self.choose_dataset(Some(UserDataset { data, target: targets[0].clone(), targets }));
        Ok(())
    }

    /// Selects the target in the student's own file.
    pub fn select_target(self, target: String) {
        self.choose_dataset(
            self.user_dataset.get_untracked().map(|dataset| UserDataset { target, ..dataset }),
        );
    }

    pub fn use_lesson_data(self) {
        self.choose_dataset(None);
    }

    fn choose_dataset(self, dataset: Option<UserDataset>) {
        self.edit_submission(|submission| submission.dataset = dataset.as_ref().map(UserDataset::to_choice));
        self.set_user_dataset.set(dataset);
        self.remount_step_on_request();
    }

    /// Returns the initial experiment of `step`, rebound to the student's own file if there is one.
    pub fn get_initial_experiment(self, step: usize) -> ExperimentJson {
        let document = self.lesson.read_untracked().build_step_document(step);
        let Some(UserDataset { data, target, .. }) = self.user_dataset.get_untracked() else {
            return document;
        };
        data.add_read_options(rebind_dataset(&document, &data.file.source, &data.parsed, &target))
    }

    /// Whether `file` stands for the author's data. A draft's data is the author's by definition.
    fn is_lesson_data(self, file: &DataFile) -> bool {
        !self.is_draft()
            && self.user_dataset.read_untracked().is_none()
            && file.source == self.lesson.read_untracked().source()
    }

    /// Returns a sentence for the student if the loaded data differs from the author's. Tracks the loaded table.
    pub fn describe_data_change(self) -> Option<String> {
        let table = self.editor.table.get().filter(|table| self.is_lesson_data(&table.file))?;
        table.file.describe_change(self.lesson.read_untracked().get_fingerprint(), "lesson")
    }

    /// Returns the `data_note` of an attempt that has read `file`.
    pub(super) fn create_data_note(self, file: &DataFile) -> Option<String> {
        let (hash, source) = (file.get_stored_hash().filter(|_| self.is_lesson_data(file))?, &file.source);
        match self.lesson.read_untracked().get_fingerprint() {
            Some(fingerprint) => {
                (hash != fingerprint).then(|| format!("Data differs from the lesson's: {source}"))
            }
            None => self.find_supplied_file().map(|_| format!("Data chosen by the student: {source}")),
        }
    }
}
