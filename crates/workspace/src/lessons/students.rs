//! Decides whose work to open, as a device may hold that of several students and several courses.

use holdout_codec::hash_value;
use holdout_storage::{Submission, VersionedFormat};
use reactive_graph::effect::Effect;
use reactive_graph::prelude::*;
use serde::{Deserialize, Serialize};

use super::drafts::get_preview_key;
use super::{LessonStatus, LessonStore};
use crate::Route;

#[derive(Clone, Debug, PartialEq)]
pub struct SavedWork {
    pub key: String,
    pub submission: Submission,
}

#[derive(Clone, Debug, Default, PartialEq)]
pub struct StudentPrompt {
    /// The work of this course, the most recently changed first.
    pub choices: Vec<SavedWork>,
    /// The work that other copies of Holdout on this origin have saved. Choosing one copies it.
    pub other_courses: Vec<SavedWork>,
    /// Work from a frame or a file, which is merged into the chosen work.
    pub imported: Option<SavedWork>,
}

/// The JSON in `history.state` of a lesson's entry.
#[derive(Serialize, Deserialize)]
struct HistoryState {
    answers: String,
}

/// The stored work on the open lesson.
struct WorkIndex {
    /// Of this course or of no recorded course, the most recently changed first.
    local: Vec<SavedWork>,
    other_courses: Vec<SavedWork>,
    /// A key that holds nothing. Tabs that open an unstarted lesson get the same one, and so share their work.
    free_key: String,
}

impl WorkIndex {
    fn into_prompt(mut self, imported: Option<SavedWork>) -> StudentPrompt {
        self.local.retain(|work| work.submission.has_work());
        self.other_courses.retain(|work| work.submission.has_work());
        StudentPrompt { choices: self.local, other_courses: self.other_courses, imported }
    }

    fn has_work(&self) -> bool {
        self.local.iter().any(|work| work.submission.has_work())
    }

    /// Returns the key to use if no student has work here.
    fn get_default_key(&self) -> String {
        self.local.first().map_or(&self.free_key, |work| &work.key).clone()
    }
}

/// Returns the prefix of the keys of all work on a lesson. Work without a course is stored under the prefix.
pub(super) fn format_work_prefix(lesson_identity: &str) -> String {
    format!("answers-{:x}", hash_value(&lesson_identity))
}

impl LessonStore {
    fn get_key_prefix(self) -> String {
        format_work_prefix(self.lesson.read_untracked().get_identity())
    }

    fn generate_work_key(self) -> String {
        format!("{}-{}", self.get_key_prefix(), self.browser.get_value().generate_id())
    }

    /// Returns the key of this course's copy of the work under `key`.
    pub(super) fn get_copy_key(self, key: &str) -> String {
        format!("{key}-{:x}", hash_value(&*self.course.read_value()))
    }

    pub(super) fn is_in_course(self, submission: &Submission) -> bool {
        submission.course.as_ref() == Some(&*self.course.read_value())
    }

    async fn read_work_index(self) -> WorkIndex {
        let prefix = self.get_key_prefix();
        let (entries, error) = self.storage.list_entries(&prefix).await;
        let lesson = self.lesson.get_untracked();
        let mut saved: Vec<SavedWork> = entries
            .iter()
            .filter(|(key, _)| !entries.contains_key(&self.get_copy_key(key)))
            .filter_map(|(key, bytes)| {
                Some(SavedWork { key: key.clone(), submission: Submission::from_bytes(bytes).ok()? })
            })
            // Lessons without an ID share their keys if they merely have the same title.
            .filter(|work| {
                !lesson.id.is_empty()
                    || work.submission.overlaps_lesson(&lesson)
                    || work.submission.steps.iter().all(|step| step.answers.is_empty())
            })
            .collect();
        saved.sort_by(|first, second| second.submission.saved.total_cmp(&first.submission.saved));
        let (local, other_courses) = saved
            .into_iter()
            .partition(|work| work.submission.course.is_none() || self.is_in_course(&work.submission));
        // After a failed read, the shared key may hold work. It is also the copy key of `prefix`, and would hide that.
        let shared_key = Some(self.get_copy_key(&prefix))
            .filter(|key| error.is_none() && !entries.contains_key(key) && !entries.contains_key(&prefix));
        WorkIndex { local, other_courses, free_key: shared_key.unwrap_or_else(|| self.generate_work_key()) }
    }

    /// Opens the work that a reload or Back returns to. Otherwise asks, if any student has work here.
    pub(super) async fn select_work(self, resumed_key: Option<String>, handoff: Option<Vec<u8>>) {
        if self.is_draft() {
            return self.open_preview_work().await;
        }
        match handoff.map(|bytes| self.parse_work(&bytes)) {
            Some(Ok(incoming)) if incoming.has_work() => return self.receive_work(incoming).await,
            Some(Err(message)) => self.notifications.show_alert(message),
            _ => {}
        }
        let state = self.browser.get_value().get_history_state();
        let state = state.and_then(|state| serde_json::from_str::<HistoryState>(&state).ok());
        let (resumed_key, index) =
            (state.map(|state| state.answers).or(resumed_key), self.read_work_index().await);
        match index.local.iter().find(|work| Some(&work.key) == resumed_key.as_ref()) {
            Some(work) => self.open_work(&work.key, None).await,
            None if index.has_work() => {
                self.set_status.set(LessonStatus::Prompting(Box::new(index.into_prompt(None))))
            }
            None => self.open_work(&index.get_default_key(), None).await,
        }
    }

    /// An author's answers in a preview are stored apart from any student's.
    async fn open_preview_work(self) {
        let key = get_preview_key(&self.get_name());
        match self.read_work(&key).await {
            Ok(Some(submission)) => self.activate_work(key, submission, true).await,
            _ => {
                let submission = self.read_work(&self.get_key_prefix()).await.ok().flatten();
                self.activate_work(key, submission.unwrap_or_default(), false).await
            }
        }
    }

    /// Opens the work under `key`, or this course's copy of it, and merges `incoming` into it.
    async fn open_work(self, key: &str, incoming: Option<Submission>) {
        // Saving under a key that cannot be read would replace its work.
        let (key, stored) = match self.read_work(key).await {
            Ok(stored) => (key.to_owned(), stored),
            Err(_) => (self.generate_work_key(), None),
        };
        let is_stored = stored.as_ref().is_some_and(|submission| self.is_in_course(submission));
        let key = if stored.is_some() && !is_stored { self.get_copy_key(&key) } else { key };
        let stored = stored.unwrap_or_default();
        match incoming {
            Some(incoming) => {
                let merged = stored.merge_work(&incoming, &self.lesson.read_untracked());
                self.activate_work(key, merged, false).await
            }
            None => self.activate_work(key, stored, is_stored).await,
        }
    }

    /// Decodes work from a frame or a file. Fails if it is damaged or for another lesson.
    fn parse_work(self, bytes: &[u8]) -> Result<Submission, String> {
        let submission = Submission::parse(bytes)?;
        if submission.is_for_lesson(&self.lesson.read_untracked()) {
            return Ok(submission);
        }
        Err(format!("This work is for another lesson, \"{}\". Open that lesson first.", submission.lesson))
    }

    /// Continues from the work in a hand-in file. Work that is already on the device is never replaced.
    pub fn import_work(self, bytes: &[u8]) -> Result<(), String> {
        let incoming = self.parse_work(bytes)?;
        self.spawn_transition(self.receive_work(incoming));
        Ok(())
    }

    async fn receive_work(self, mut incoming: Submission) {
        for bytes in std::mem::take(&mut incoming.files) {
            self.add_work_file(self.blobs.create_file("", bytes.into_vec()));
        }
        if self.is_draft() {
            return self.open_work(&get_preview_key(&self.get_name()), Some(incoming)).await;
        }
        let index = self.read_work_index().await;
        match index.local.iter().find(|work| !incoming.id.is_empty() && work.submission.id == incoming.id) {
            Some(work) => self.open_work(&work.key, Some(incoming)).await,
            None if !index.has_work() => self.open_work(&index.get_default_key(), Some(incoming)).await,
            None => {
                // It is stored before the prompt, so that it survives a reload.
                let key = self.generate_work_key();
                incoming.course = Some(self.course.get_value());
                self.write_work_files(&key, &mut incoming.list_file_hashes().into_iter());
                self.storage.put(key.clone(), incoming.to_bytes());
                let imported = SavedWork { key, submission: incoming };
                self.set_status.set(LessonStatus::Prompting(Box::new(index.into_prompt(Some(imported)))));
            }
        }
    }

    fn get_imported_work(self) -> Option<SavedWork> {
        match &*self.status.read_untracked() {
            LessonStatus::Prompting(prompt) => prompt.imported.clone(),
            _ => None,
        }
    }

    /// Answers the prompt with the work under `key`. Imported work is merged into it, unless `key` is its own.
    pub fn continue_work(self, key: String) {
        let imported = self.get_imported_work().filter(|imported| imported.key != key);
        self.spawn_transition(async move {
            self.open_work(&key, imported.as_ref().map(|imported| imported.submission.clone())).await;
            if let Some(imported) = imported {
                self.remove_work(&imported.key).await;
            }
        });
    }

    /// Answers the prompt with new work. All saved work remains.
    pub fn start_new_work(self, name: String) {
        let submission =
            Submission { name, saved: self.browser.get_value().get_unix_time_ms(), ..Submission::default() };
        self.spawn_transition(self.activate_work(self.generate_work_key(), submission, false));
    }

    /// Closes the open work, and asks whose to open.
    pub fn switch_student(self) {
        self.spawn_transition(self.show_prompt());
    }

    pub fn delete_work(self, key: String) {
        self.spawn_transition(async move {
            self.remove_work(&key).await;
            self.show_prompt().await;
        });
    }

    async fn show_prompt(self) {
        self.browser.get_value().set_history_state("");
        self.set_status
            .set(LessonStatus::Prompting(Box::new(self.read_work_index().await.into_prompt(None))));
    }

    /// Records the open work in each history entry of the lesson, so that a reload and Back do not ask again.
    pub(super) fn save_work_key_in_history(self) {
        Effect::new(move || {
            let (key, route) = (self.work_key.get(), self.router.route.get());
            // If the address bar is ahead of `route`, the state would be written to the wrong history entry.
            if let Some(answers) = key
                && matches!(&route, Route::Lesson { name, .. } if *name == self.get_name())
                && route == self.router.read_address()
            {
                let state = serde_json::to_string(&HistoryState { answers }).unwrap_or_default();
                self.browser.get_value().set_history_state(&state);
            }
        });
    }
}
