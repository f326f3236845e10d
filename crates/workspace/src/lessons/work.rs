//! Reads, edits and saves one student's work, with its data files.

use holdout_storage::{Answer, Submission, SubmissionStep, VersionedFormat};
use itertools::Itertools;
use reactive_graph::prelude::*;

use super::progress::get_last_step_key;
use super::{LessonStatus, LessonStore};
use crate::DataFile;
use crate::platform::StorageError;

fn get_file_key(work_key: &str, hash: u64) -> String {
    format!("file-of-{work_key}-{hash:016x}")
}

impl LessonStore {
    /// Returns the work under `key`, and loads its files. Fails if `key` may hold work that cannot be read.
    pub(super) async fn read_work(self, key: &str) -> Result<Option<Submission>, StorageError> {
        let Some(bytes) = self.storage.try_get(key).await? else { return Ok(None) };
        let submission = Submission::from_bytes(&bytes).map_err(StorageError)?;
        self.read_work_files(key, &submission).await;
        Ok(Some(submission))
    }

    /// Adds the files that are stored with `key` to `work_files`.
    async fn read_work_files(self, key: &str, submission: &Submission) {
        for hash in submission.list_file_hashes() {
            if self.find_work_file(hash).is_none()
                && let Some(bytes) = self.storage.get(&get_file_key(key, hash)).await
            {
                self.add_work_file(self.blobs.create_file("", bytes));
            }
        }
    }

    pub(super) fn add_work_file(self, file: DataFile) {
        self.work_files.write_value().insert(file.hash(), file);
    }

    pub(super) fn find_work_file(self, hash: u64) -> Option<DataFile> {
        self.work_files.read_value().get(&hash).cloned()
    }

    /// Makes `submission` the open work. Unless `is_stored`, also saves it under `key`.
    pub(super) async fn activate_work(self, key: String, submission: Submission, is_stored: bool) {
        let mut submission = submission.align_with_lesson(&self.lesson.read_untracked());
        submission.course = Some(self.course.get_value());
        // Work that is still blank may pass to another student, so it must not share an ID with earlier copies.
        if submission.id.is_empty() || !submission.has_work() {
            submission.id = self.browser.get_value().generate_id();
        }
        let hashes = submission.list_file_hashes();
        self.work_files.write_value().retain(|hash, _| hashes.contains(hash));
        self.stored_file_hashes.set_value(if is_stored { hashes } else { Default::default() });
        let should_save = !is_stored && submission.has_work();
        self.set_submission.set(submission);
        if should_save {
            self.write_work(&key);
        }
        self.restore_data().await;
        self.resume_if_requested(&key).await;
        self.set_work_key.set(Some(key));
        self.adopt_registered_file();
        self.set_status.set(LessonStatus::Ready);
    }

    /// Stores `submission` under `key`, with the files that it refers to and no others.
    fn write_work(self, key: &str) {
        let mut hashes = self.submission.read_untracked().list_file_hashes();
        hashes.retain(|&hash| self.find_work_file(hash).is_some());
        let stored_hashes = self.stored_file_hashes.get_value();
        self.write_work_files(key, &mut hashes.difference(&stored_hashes).copied());
        self.storage.put(key.to_owned(), self.submission.read_untracked().to_bytes());
        stored_hashes.difference(&hashes).for_each(|&hash| self.storage.remove(get_file_key(key, hash)));
        self.stored_file_hashes.set_value(hashes);
    }

    pub(super) fn write_work_files(self, key: &str, hashes: &mut dyn Iterator<Item = u64>) {
        for file in hashes.filter_map(|hash| self.find_work_file(hash)) {
            self.storage.put(get_file_key(key, file.hash()), file.bytes().to_vec());
        }
    }

    pub(super) async fn remove_work(self, key: &str) {
        let submission = self.storage.get(key).await.and_then(|bytes| Submission::from_bytes(&bytes).ok());
        self.storage.remove(key.to_owned());
        self.storage.remove(get_last_step_key(key));
        for hash in submission.iter().flat_map(Submission::list_file_hashes) {
            self.storage.remove(get_file_key(key, hash));
        }
    }

    pub(super) async fn sync_work(self) {
        let Some(key) = self.work_key.get_untracked() else { return };
        let Some(Ok(stored)) =
            self.storage.get_if_changed(&key).await.map(|bytes| Submission::from_bytes(&bytes))
        else {
            return;
        };
        let is_open = || self.work_key.read_untracked().as_ref() == Some(&key);
        if !is_open() {
            return;
        }
        let has_same_data = self.submission.with_untracked(|current| {
            current.dataset == stored.dataset && current.lesson_file == stored.lesson_file
        });
        self.stored_file_hashes.set_value(stored.list_file_hashes());
        self.set_submission.set(stored.align_with_lesson(&self.lesson.read_untracked()));
        self.read_work_files(&key, &stored).await;
        if !has_same_data && is_open() {
            self.restore_data().await;
            self.remount_step();
        }
    }

    pub(super) fn edit_submission(self, change: impl FnOnce(&mut Submission)) {
        let Some(key) = self.work_key.get_untracked() else { return };
        self.set_submission.update(|submission| {
            change(submission);
            submission.saved = self.browser.get_value().get_unix_time_ms();
        });
        self.write_work(&key);
    }

    pub(super) fn edit_submission_step(self, step: usize, change: impl FnOnce(&mut SubmissionStep)) {
        self.edit_submission(|submission| submission.steps.get_mut(step).map_or((), change));
    }

    pub fn set_student_name(self, name: String) {
        self.edit_submission(|submission| submission.name = name);
    }

    /// Applies the student's `change` to the answer at `index`, which then answers the current wording.
    pub fn edit_answer(self, step: usize, index: usize, change: impl FnOnce(&mut Answer)) {
        self.edit_submission_step(step, |step| {
            if let Some(answer) = step.answers.get_mut(index) {
                change(answer);
                answer.earlier_wording = None;
            }
        });
    }

    /// Exchanges the answer at `index` with the one at `other_index` of the step's `other_answers`.
    pub fn use_other_answer(self, step: usize, index: usize, other_index: usize) {
        self.edit_submission_step(step, |step| {
            if let (Some(answer), Some(other)) =
                (step.answers.get_mut(index), step.other_answers.get_mut(other_index))
            {
                let (id, question) = (answer.id.clone(), answer.question.clone());
                let replacement = Answer { id, question, earlier_wording: None, ..other.clone() };
                *other = std::mem::replace(answer, replacement);
            }
            step.other_answers.retain(|other| !other.is_blank());
        });
    }

    pub fn discard_other_answer(self, step: usize, other_index: usize) {
        self.edit_submission_step(step, |step| {
            if other_index < step.other_answers.len() {
                step.other_answers.remove(other_index);
            }
        });
    }

    /// Returns the work's data files that fit in `max_bytes` together, and the names of those that are left out.
    pub fn select_attachments(self, max_bytes: usize) -> (Vec<DataFile>, Vec<String>) {
        let (submission, mut remaining_bytes) = (self.submission.read_untracked(), max_bytes);
        let attempts =
            submission.list_steps().flat_map(|step| step.attempt.iter().chain(&step.other_attempt));
        let references = attempts
            .filter_map(|attempt| Some((attempt.file?, attempt.source())))
            .chain(submission.dataset.iter().map(|dataset| (dataset.hash, &*dataset.source)))
            .chain(submission.lesson_file.iter().map(|file| (file.hash, &*file.source)));
        let (mut attached, mut omitted) = (Vec::new(), Vec::new());
        for (hash, source) in references.unique_by(|(hash, _)| *hash) {
            match self.find_work_file(hash).filter(|file| file.bytes().len() <= remaining_bytes) {
                Some(file) => {
                    remaining_bytes -= file.bytes().len();
                    attached.push(file.with_source(source));
                }
                None => omitted.push(source.to_owned()),
            }
        }
        (attached, omitted)
    }

    /// Returns the work as a hand-in, with at most `max_data_bytes` of data files.
    pub fn export_work(self, max_data_bytes: usize) -> Submission {
        let (submission, (files, _)) =
            (self.submission.get_untracked(), self.select_attachments(max_data_bytes));
        Submission {
            name: submission.name.trim().to_owned(),
            course: None,
            saved: self.browser.get_value().get_unix_time_ms(),
            files: files.iter().map(|file| file.bytes().to_vec().into()).collect(),
            ..submission
        }
    }
}
