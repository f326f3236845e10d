//! A lesson is data: an experiment, and steps that each modify it and select views.

use std::collections::HashSet;

use holdout_codec::hash_value;
use holdout_spec::text::format_thousands;
use holdout_spec::{ExperimentJson, JsonPath};
use serde::{Deserialize, Deserializer, Serialize};
use serde_bytes::ByteBuf;
use serde_json::{Map, Value};

use crate::link::{decode_link, encode_link};
use crate::{Control, Question, VERSION, VersionedFormat, check_version};

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub struct Lesson {
    /// Stable across edits, so that students keep their answers when a lesson is corrected.
    pub id: String,
    pub title: String,
    /// The hash of the author's data file, in hexadecimal, because JavaScript would round the number.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub fingerprint: Option<String>,
    pub experiment: ExperimentJson,
    pub steps: Vec<LessonStep>,
}

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub struct LessonStep {
    /// Unique in the lesson, and stable across edits. If it is empty, the step is identified by its content.
    #[serde(skip_serializing_if = "String::is_empty")]
    pub id: String,
    pub title: String,
    /// Markdown, as are the questions and their answers.
    #[serde(deserialize_with = "deserialize_paragraphs")]
    pub text: String,
    /// Sections that replace those of the lesson's experiment. Null removes one.
    pub changes: Map<String, Value>,
    pub controls: Vec<Control>,
    /// `NAME` for an entire view, or `NAME/TITLE` for its cards whose titles start with `TITLE`.
    pub views: Vec<String>,
    pub questions: Vec<Question>,
}

/// Accepts a string or a list of paragraphs, which is easier to read in a file.
pub(crate) fn deserialize_paragraphs<'de, D: Deserializer<'de>>(deserializer: D) -> Result<String, D::Error> {
    #[derive(Deserialize)]
    #[serde(untagged, expecting = "expected a text, or a list of paragraphs")]
    enum Text {
        Single(String),
        Paragraphs(Vec<String>),
    }
    Text::deserialize(deserializer).map(|text| match text {
        Text::Single(text) => text,
        Text::Paragraphs(paragraphs) => paragraphs.join("\n\n"),
    })
}

/// Returns an ID for a step from its name, or for a question from its step's name and its wording. `salt` is 0 unless
/// that ID is taken.
pub(crate) fn derive_id(texts: &[&str], salt: u32) -> String {
    format!("{:08x}", hash_value(&(texts, salt)) >> 32)
}

fn check_unique_ids(plural_noun: &str, ids: &mut dyn Iterator<Item = &String>) -> Result<(), String> {
    let mut seen = HashSet::new();
    ids.filter(|id| !id.is_empty()).find(|id| !seen.insert(*id)).map_or(Ok(()), |id| {
        Err(format!("Two {plural_noun} have the id \"{id}\". Give each of them an id of its own."))
    })
}

impl Lesson {
    pub const MAX_STEPS: usize = 50;
    /// Per step, as is `MAX_VIEWS`.
    pub const MAX_QUESTIONS: usize = 20;
    const MAX_VIEWS: usize = 50;
    pub const MAX_TEXT_LENGTH: usize = 20_000;

    /// A lesson with one step, as a starting point for an author.
    pub fn from_experiment(experiment: ExperimentJson) -> Self {
        let step = LessonStep { views: vec!["overview".into()], ..LessonStep::default() };
        Self {
            title: experiment.get_text("title").unwrap_or_default().into(),
            experiment,
            steps: vec![step],
            ..Self::default()
        }
    }

    /// Whether a JSON file is meant as a lesson, and not as an experiment.
    pub fn is_lesson_json(document: &ExperimentJson) -> bool {
        document.0.get("steps").is_some() && document.0.get("experiment").is_some()
    }

    pub fn parse(text: &str) -> Result<Self, String> {
        let mut root: Map<String, Value> = serde_json::from_str(text.trim_start_matches('\u{feff}'))
            .map_err(|error| format!("The lesson is not a JSON object: {error}."))?;
        check_version("lesson", &root.shift_remove("version").unwrap_or(VERSION.into()).to_string())?;
        let lesson =
            Self::deserialize(root).map_err(|error| format!("The lesson has a mistake: {error}."))?;
        lesson.validate().map(|()| lesson)
    }

    pub fn to_json(&self) -> String {
        ExperimentJson(serde_json::to_value(self).unwrap_or_default()).to_json()
    }

    fn validate(&self) -> Result<(), String> {
        if !self.experiment.0.is_object() || !(1..=Self::MAX_STEPS).contains(&self.steps.len()) {
            return Err(format!("A lesson needs an experiment, and from 1 to {} steps.", Self::MAX_STEPS));
        }
        if self.fingerprint.is_some() && self.get_fingerprint().is_none() {
            return Err("The lesson's fingerprint must be a hexadecimal number of up to 16 digits.".into());
        }
        check_unique_ids("steps", &mut self.steps.iter().map(|step| &step.id))?;
        check_unique_ids("questions", &mut self.list_questions().map(|question| &question.id))?;
        let is_too_long = |step: &LessonStep| {
            step.questions.len() > Self::MAX_QUESTIONS
                || step.controls.len().max(step.views.len()) > Self::MAX_VIEWS
                || step.list_texts().any(|text| text.chars().count() > Self::MAX_TEXT_LENGTH)
        };
        self.steps.iter().position(is_too_long).map_or(Ok(()), |step| {
            Err(format!(
                "Step {} is too long. A step has at most {} questions, {} views and as many controls, and a text {} characters.",
                step + 1,
                Self::MAX_QUESTIONS,
                Self::MAX_VIEWS,
                format_thousands(Self::MAX_TEXT_LENGTH)
            ))
        })
    }

    pub fn name(&self) -> &str {
        if self.title.trim().is_empty() { "Untitled lesson" } else { &self.title }
    }

    /// Returns what students' work is stored under: the ID, or else the title.
    pub fn get_identity(&self) -> &str {
        if self.id.is_empty() { &self.title } else { &self.id }
    }

    pub fn get_fingerprint(&self) -> Option<u64> {
        u64::from_str_radix(self.fingerprint.as_ref()?, 16).ok()
    }

    pub fn set_fingerprint(&mut self, hash: u64) {
        self.fingerprint = Some(format!("{hash:016x}"));
    }

    /// Gives an ID to each step and question that lacks one. The IDs derive from the text, so that two drafts of
    /// one lesson get the same.
    pub fn assign_missing_ids(&mut self) {
        let step_ids = self.steps.iter().map(|step| &step.id);
        let mut used_ids: HashSet<String> =
            step_ids.chain(self.list_questions().map(|question| &question.id)).cloned().collect();
        let mut assign_id = |id: &mut String, texts: &[&str]| {
            if id.is_empty() {
                let mut candidates = (0..).map(|salt| derive_id(texts, salt));
                *id = candidates.find(|candidate| used_ids.insert(candidate.clone())).unwrap_or_default();
            }
        };
        for step in &mut self.steps {
            let name = step.name().to_owned();
            assign_id(&mut step.id, &[&name]);
            for question in &mut step.questions {
                assign_id(&mut question.id, &[&name, &question.ask]);
            }
        }
    }

    pub fn list_questions(&self) -> impl Iterator<Item = &Question> {
        self.steps.iter().flat_map(|step| &step.questions)
    }

    pub fn source(&self) -> &str {
        self.experiment.get_text("data.source").unwrap_or_default()
    }

    /// Renames the lesson's data source, in every step that reads it.
    pub fn set_source(&mut self, name: &str) {
        let old = self.source().to_owned();
        let changed = self.steps.iter_mut().map(|step| step.changes.get_mut("data"));
        let sources =
            changed.chain([self.experiment.0.get_mut("data")]).filter_map(|data| data?.get_mut("source"));
        sources.filter(|source| **source == old).for_each(|source| *source = name.into());
    }

    /// The experiment that a step starts from.
    pub fn build_step_document(&self, step: usize) -> ExperimentJson {
        let mut sections = self.experiment.0.as_object().cloned().unwrap_or_default();
        sections.extend(self.steps.get(step).into_iter().flat_map(|step| step.changes.clone()));
        sections.retain(|_, section| !section.is_null());
        sections.insert("title".into(), self.name().into());
        ExperimentJson(sections.into())
    }

    /// Makes `document` the experiment that a step starts from.
    pub fn set_step_document(&mut self, step: usize, document: &ExperimentJson) {
        let (shared, edited) = (&self.experiment.0, &document.0);
        let keys = [shared, edited].into_iter().filter_map(Value::as_object).flat_map(Map::keys);
        let changed = keys.filter(|key| *key != "title" && shared[*key] != edited[*key]);
        if let Some(step) = self.steps.get_mut(step) {
            step.changes = changed.map(|key| (key.clone(), edited[key].clone())).collect();
        }
    }

    /// The experiment that a question's answer refers to as `tried`. None if the question sets no control.
    pub fn build_answer_document(&self, step: usize, question: usize) -> Option<ExperimentJson> {
        let (lesson_step, mut document) =
            (self.steps.get(step)?, self.build_step_document(step).with_control_defaults());
        let settings = lesson_step.list_control_values(lesson_step.questions.get(question)?);
        settings.iter().for_each(|(path, value)| document.set(path, Some(value.clone())));
        (!settings.is_empty()).then_some(document)
    }

    pub fn has_answers(&self) -> bool {
        self.list_questions().any(|question| !question.answer.is_empty())
    }

    pub fn without_answers(mut self) -> Self {
        for question in self.steps.iter_mut().flat_map(|step| &mut step.questions) {
            *question = question.without_answer();
        }
        self
    }
}

impl LessonStep {
    pub fn name(&self) -> &str {
        if self.title.trim().is_empty() { "Untitled step" } else { &self.title }
    }

    /// `2. Its title`, for the step at `index`.
    pub fn format_heading(&self, index: usize) -> String {
        format!("{}. {}", index + 1, self.name())
    }

    pub fn list_texts(&self) -> impl Iterator<Item = &String> {
        [&self.text]
            .into_iter()
            .chain(self.questions.iter().flat_map(|question| [&question.ask, &question.answer]))
    }

    /// The values that `question` assigns to the step's controls.
    pub fn list_control_values(&self, question: &Question) -> Vec<(JsonPath, Value)> {
        let value = |control: &Control| {
            Some((control.path.clone(), question.tried.get(&control.path.to_string())?.clone()))
        };
        self.controls.iter().filter_map(value).collect()
    }
}

/// What a lesson's link holds.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(default)]
pub struct LessonLink {
    pub lesson: Lesson,
    /// The file that the lesson's experiment names.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub data: Option<ByteBuf>,
}

impl LessonLink {
    pub fn to_text(&self) -> String {
        encode_link(self)
    }

    pub fn from_text(text: &str) -> Result<Self, String> {
        let link: Self = decode_link(text)?;
        link.lesson.validate().map(|()| link)
    }
}

/// As a draft, in the browser's storage.
impl VersionedFormat for Lesson {
    const KIND: &str = "lesson";
}

/// A lesson that was opened from a link or a file, which Home lists.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(default)]
pub struct OpenedLesson {
    /// The value of [`Lesson::get_identity`].
    pub identity: String,
    pub title: String,
    /// The [`LessonLink`] of the version that was opened last, as text.
    pub link: String,
    pub step_count: usize,
    /// Milliseconds since 1970.
    pub opened: f64,
}

impl VersionedFormat for OpenedLesson {
    const KIND: &str = "opened-lesson";
}

/// A step or a question that the author has removed from a draft, with the index that it had.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum RemovedItem {
    Step { index: usize, step: LessonStep },
    Question { step_id: String, index: usize, question: Question },
}

/// A draft's undo stack, oldest first.
impl VersionedFormat for Vec<RemovedItem> {
    const KIND: &str = "removed-items";
}
