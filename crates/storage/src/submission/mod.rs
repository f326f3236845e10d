//! A student's work on a lesson: in the browser's storage while in progress, and then as a file.

mod alignment;
mod attempt;
mod merge;

use std::collections::BTreeSet;

use holdout_spec::ExperimentJson;
use serde::{Deserialize, Serialize};
use serde_bytes::ByteBuf;
use serde_json::{Map, Value};

pub use self::attempt::{Attempt, Score};
use crate::{Answer, Lesson, VersionedFormat};

/// The limit on the steps, and on a step's answers, that are kept from other versions of a lesson.
const MAX_OTHER_COUNT: usize = 500;
const MAX_SCORE_COUNT: usize = 5000;

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(default)]
pub struct Submission {
    /// Shared by the copies of one student's work, such as those in a frame, in a tab and in a file.
    pub id: String,
    pub name: String,
    /// The lesson's title.
    pub lesson: String,
    /// The value of [`Lesson::get_identity`].
    pub lesson_id: String,
    /// The URL path of the copy of Holdout that stores it. `None` in a file, and in work that predates this field.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub course: Option<String>,
    /// Milliseconds since 1970.
    pub saved: f64,
    pub steps: Vec<SubmissionStep>,
    /// The work on steps that only another version of the lesson has.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub other_steps: Vec<SubmissionStep>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub dataset: Option<DatasetChoice>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub lesson_file: Option<SuppliedFile>,
    /// The data files that it refers to by hash. In the browser's storage, they are separate entries.
    pub files: Vec<ByteBuf>,
}

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(default)]
pub struct SubmissionStep {
    /// The ID of the lesson's step.
    #[serde(skip_serializing_if = "String::is_empty")]
    pub id: String,
    /// With its number.
    pub heading: String,
    pub answers: Vec<Answer>,
    /// Answers to questions of another version of the lesson, and merged answers that conflict with `answers`.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub other_answers: Vec<Answer>,
    /// The complete run that is handed in.
    pub attempt: Option<Attempt>,
    /// A merged attempt that conflicts with `attempt`.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub other_attempt: Option<Attempt>,
    /// The student's latest settings, whether or not they have run, for each experiment that the step started from.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub edits: Vec<StepEdit>,
    /// The choices in the step's views, by name.
    #[serde(skip_serializing_if = "Map::is_empty")]
    pub view_settings: Map<String, Value>,
}

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(default)]
pub struct StepEdit {
    /// A hash of the experiment that the step started from.
    pub start: u64,
    pub experiment: ExperimentJson,
}

/// A student's own file, which replaces the lesson's data.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(default)]
pub struct DatasetChoice {
    pub source: String,
    pub hash: u64,
    /// The value of `data.read`.
    pub read: Value,
    pub target: String,
    /// The columns that could be the target.
    pub targets: Vec<String>,
}

/// The file that a student chose as the data of a lesson whose link lacks it.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(default)]
pub struct SuppliedFile {
    /// The source that the lesson names.
    pub lesson_source: String,
    pub source: String,
    pub hash: u64,
}

impl SubmissionStep {
    pub fn list_answers(&self) -> impl Iterator<Item = &Answer> {
        self.answers.iter().chain(&self.other_answers)
    }

    fn list_attempts(&self) -> impl Iterator<Item = &Attempt> {
        self.attempt.iter().chain(&self.other_attempt)
    }

    fn has_settings(&self) -> bool {
        !self.edits.is_empty() || self.list_attempts().any(|attempt| !attempt.settings.is_empty())
    }

    fn has_work(&self) -> bool {
        self.has_settings() || !self.list_answers().all(Answer::is_blank)
    }

    /// Stores `edit` in place of the one with the same `start`.
    pub fn set_edit(&mut self, edit: StepEdit) {
        self.edits.retain(|other| other.start != edit.start);
        self.edits.push(edit);
    }
}

impl VersionedFormat for Submission {
    const KIND: &str = "hand-in";
}

impl Submission {
    pub const EXTENSION: &str = ".hand-in";
    /// The limit for all attached data files, so that the submissions of a class fit in one tab's memory.
    pub const MAX_DATA_BYTES: usize = 5_000_000;
    pub const MAX_BYTES: u64 = 20_000_000;

    /// Decodes and validates a file that a student has sent.
    pub fn parse(bytes: &[u8]) -> Result<Self, String> {
        let submission = Self::from_bytes(bytes)?;
        let is_valid_attempt =
            |attempt: &Attempt| attempt.experiment.0.is_object() && attempt.scores.len() <= MAX_SCORE_COUNT;
        let is_valid_step = |step: &SubmissionStep| {
            step.answers.len() <= Lesson::MAX_QUESTIONS
                && step.other_answers.len() <= MAX_OTHER_COUNT
                && step.list_attempts().all(is_valid_attempt)
                && step.edits.iter().all(|edit| edit.experiment.0.is_object())
        };
        let is_valid = (1..=Lesson::MAX_STEPS).contains(&submission.steps.len())
            && submission.other_steps.len() <= MAX_OTHER_COUNT
            && submission.list_steps().all(is_valid_step);
        is_valid.then_some(submission).ok_or_else(|| "This hand-in is damaged.".into())
    }

    /// Lists `steps`, and then `other_steps`.
    pub fn list_steps(&self) -> impl Iterator<Item = &SubmissionStep> {
        self.steps.iter().chain(&self.other_steps)
    }

    /// Whether it holds anything that a student typed or chose, as opposed to runs that started automatically.
    pub fn has_work(&self) -> bool {
        !self.name.trim().is_empty()
            || self.dataset.is_some()
            || self.lesson_file.is_some()
            || self.list_steps().any(SubmissionStep::has_work)
    }

    /// Whether it is for some version of `lesson`. Without `lesson_id`, compares the titles.
    pub fn is_for_lesson(&self, lesson: &Lesson) -> bool {
        if self.lesson_id.is_empty() {
            self.lesson == lesson.name()
        } else {
            self.lesson_id == lesson.get_identity()
        }
    }

    /// Returns how many questions of `steps` are answered, and how many there are.
    pub fn count_answers(&self) -> (usize, usize) {
        let answers = || self.steps.iter().flat_map(|step| &step.answers);
        (answers().filter(|answer| !answer.is_blank()).count(), answers().count())
    }

    /// Lists the hashes of the data files that it refers to.
    pub fn list_file_hashes(&self) -> BTreeSet<u64> {
        let attempts = self.list_steps().flat_map(SubmissionStep::list_attempts);
        attempts
            .filter_map(|attempt| attempt.file)
            .chain(self.dataset.as_ref().map(|dataset| dataset.hash))
            .chain(self.lesson_file.as_ref().map(|file| file.hash))
            .collect()
    }

    pub fn find_file(&self, hash: Option<u64>) -> Option<&[u8]> {
        self.files.iter().map(|file| &file[..]).find(|file| Some(holdout_codec::hash_bytes(file)) == hash)
    }
}

/// A file in the teacher's table, in the browser's storage.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(default)]
pub struct CollectedSubmission {
    pub file_name: String,
    pub bytes: ByteBuf,
}

impl VersionedFormat for CollectedSubmission {
    const KIND: &str = "collected-hand-in";
}
