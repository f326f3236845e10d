//! Records which lessons were opened and at which step, so that Home can list and resume them.

use holdout_codec::hash_value;
use holdout_storage::{OpenedLesson, Submission, VersionedFormat};
use reactive_graph::prelude::*;

use super::LessonStore;
use super::students::format_work_prefix;

/// The state of the most recently saved work on a lesson.
#[derive(Clone, Debug, PartialEq)]
pub struct LessonProgress {
    pub student_name: String,
    /// The index of the step that was open last.
    pub last_step: usize,
    pub step_count: usize,
    pub answered_count: usize,
    pub question_count: usize,
}

pub(super) fn get_last_step_key(work_key: &str) -> String {
    format!("last-step-of-{work_key}")
}

impl LessonStore {
    fn get_opened_prefix(self) -> String {
        format!("opened-{:016x}-", hash_value(&*self.course.read_value()))
    }

    fn get_opened_key(self, identity: &str) -> String {
        format!("{}{:016x}", self.get_opened_prefix(), hash_value(&identity))
    }

    /// Adds the open lesson to [`Self::list_opened_lessons`], unless it is bundled or a draft.
    pub(super) fn record_opened_lesson(self) {
        if self.is_draft() || self.is_bundled() {
            return;
        }
        let lesson = self.lesson.read_untracked();
        let opened = OpenedLesson {
            identity: lesson.get_identity().into(),
            title: lesson.name().into(),
            link: self.get_name(),
            step_count: lesson.steps.len(),
            opened: self.browser.get_value().get_unix_time_ms(),
        };
        self.storage.put(self.get_opened_key(&opened.identity), opened.to_bytes());
    }

    /// Lists the lessons that were opened from a link or a file in this course, the most recent first.
    pub async fn list_opened_lessons(self) -> Vec<OpenedLesson> {
        let (entries, _) = self.storage.list_entries(&self.get_opened_prefix()).await;
        let mut lessons: Vec<OpenedLesson> =
            entries.values().filter_map(|bytes| OpenedLesson::from_bytes(bytes).ok()).collect();
        lessons.sort_unstable_by(|first, second| second.opened.total_cmp(&first.opened));
        lessons
    }

    /// Removes a lesson from [`Self::list_opened_lessons`]. The work on it remains.
    pub fn remove_opened_lesson(self, identity: &str) {
        self.storage.remove(self.get_opened_key(identity));
    }

    /// Has its own key, because rewriting the work from a stale tab would overwrite another tab's answers.
    pub(super) fn save_last_step(self, step: usize) {
        if let Some(work_key) = self.work_key.get_untracked().filter(|_| !self.is_draft()) {
            self.storage.put(get_last_step_key(&work_key), step.to_string().into_bytes());
        }
    }

    /// For work without a stored step, returns the last step that has an attempt.
    async fn read_last_step(self, work_key: &str, submission: &Submission) -> usize {
        let bytes = self.storage.get(&get_last_step_key(work_key)).await;
        bytes
            .and_then(|bytes| str::from_utf8(&bytes).ok()?.parse::<usize>().ok())
            .or_else(|| submission.steps.iter().rposition(|step| step.attempt.is_some()))
            .map_or(0, |step| step.min(submission.steps.len().saturating_sub(1)))
    }

    /// Returns `None` if this course has no work on the lesson whose `Lesson::get_identity` is `identity`.
    pub async fn read_progress(self, identity: &str) -> Option<LessonProgress> {
        let (entries, _) = self.storage.list_entries(&format_work_prefix(identity)).await;
        let (key, submission) = entries
            .iter()
            .filter(|(key, _)| !entries.contains_key(&self.get_copy_key(key)))
            .filter_map(|(key, bytes)| Some((key, Submission::from_bytes(bytes).ok()?)))
            .filter(|(_, submission)| submission.course.is_none() || self.is_in_course(submission))
            .max_by(|first, second| first.1.saved.total_cmp(&second.1.saved))?;
        let (answered_count, question_count) = submission.count_answers();
        Some(LessonProgress {
            last_step: self.read_last_step(key, &submission).await,
            step_count: submission.steps.len(),
            answered_count,
            question_count,
            student_name: submission.name.trim().into(),
        })
    }

    /// Makes the lesson `name` open at the last step of the work that the student chooses, whatever its route says.
    pub fn request_resume(self, name: String) {
        self.resumed_name.set_value(Some(name));
    }

    /// Carries out [`Self::request_resume`] for `submission`, whose last step is stored with `work_key`.
    pub(super) async fn resume_if_requested(self, work_key: &str) {
        let resumed_name = self.resumed_name.write_value().take();
        if resumed_name == Some(self.get_name()) {
            let step = self.read_last_step(work_key, &self.submission.get_untracked()).await;
            self.router.redirect(&self.get_route(step, self.get_mode()));
        }
    }
}
