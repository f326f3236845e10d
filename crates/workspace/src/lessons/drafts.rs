//! Creates, edits and shares the lessons that are written on this device.

use std::sync::Arc;

use holdout_authoring::create_experiment_for_target;
use holdout_codec::hash_value;
use holdout_examples::LESSONS;
use holdout_spec::Diagnostic;
use holdout_storage::{
    Lesson, LessonLink, LessonStep, Question, RemovedItem, Submission, VersionedFormat, is_replaced_wording,
};
use reactive_graph::prelude::*;

use super::LessonStore;
use crate::{DataFile, LessonMode, LoadedTable, Route};

/// The prefix of a draft's name, in its route and in storage.
pub const DRAFT_PREFIX: &str = "draft-";

pub(super) fn get_draft_data_key(name: &str) -> String {
    format!("data-of-{name}")
}

pub(super) fn get_preview_key(name: &str) -> String {
    format!("answers-of-{name}")
}

fn get_removed_items_key(name: &str) -> String {
    format!("removed-from-{name}")
}

fn decode_draft(bytes: &[u8]) -> Result<Lesson, String> {
    let mut lesson = Lesson::from_bytes(bytes)?;
    lesson.assign_missing_ids();
    Ok(lesson)
}

/// A question as it was before the author started to edit its wording.
#[derive(Clone)]
pub(super) struct QuestionOrigin {
    id: String,
    ask: String,
    former_ask: String,
    /// The ID that it has while it counts as a new question.
    replacement_id: String,
    /// The author's explicit choice of whether students' answers carry over.
    keeps_answers: Option<bool>,
}

impl QuestionOrigin {
    fn is_origin_of(&self, question: &Question) -> bool {
        [&self.id, &self.replacement_id].contains(&&question.id)
    }

    fn update_id(&self, question: &mut Question) {
        let keeps_answers =
            self.keeps_answers.unwrap_or_else(|| !is_replaced_wording(&self.ask, &question.ask));
        question.id = if keeps_answers { &self.id } else { &self.replacement_id }.clone();
        question.former_ask = if keeps_answers { self.former_ask.clone() } else { String::new() };
    }
}

impl LessonStore {
    /// Lists the drafts with their names, the newest first.
    pub async fn list_drafts(self) -> Vec<(String, Lesson)> {
        let (entries, _) = self.storage.list_entries(DRAFT_PREFIX).await;
        entries
            .into_iter()
            .rev()
            .filter_map(|(name, bytes)| Some((name, decode_draft(&bytes).ok()?)))
            .collect()
    }

    pub(super) async fn read_draft(self, name: &str) -> Result<LessonLink, String> {
        let bytes = self.storage.get(name).await;
        let bytes = bytes.ok_or("This draft is not on this device. Ask its author to share a link to it.")?;
        let data = self.storage.get(&get_draft_data_key(name)).await.map(Into::into);
        Ok(LessonLink { lesson: decode_draft(&bytes)?, data })
    }

    pub(super) async fn load_removed_items(self) {
        let bytes = match self.is_draft() {
            true => self.storage.get(&get_removed_items_key(&self.get_name())).await,
            false => None,
        };
        self.set_removed_items
            .set(bytes.and_then(|bytes| VersionedFormat::from_bytes(&bytes).ok()).unwrap_or_default());
    }

    pub(super) async fn sync_draft(self) {
        let name = self.get_name();
        if self.is_draft()
            && self.work_key.read_untracked().is_some()
            && let Some(Ok(lesson)) =
                self.storage.get_if_changed(&name).await.map(|bytes| decode_draft(&bytes))
            && name == self.get_name()
        {
            self.set_submission.update(|submission| *submission = submission.align_with_lesson(&lesson));
            self.set_lesson.set(lesson);
            self.use_file(self.file.get_untracked());
            self.remount_step();
            self.load_removed_items().await;
        }
    }

    pub fn delete_draft(self, name: String) {
        let preview_key = get_preview_key(&name);
        for key in [get_draft_data_key(&name), get_removed_items_key(&name), name] {
            self.storage.remove(key);
        }
        reactive_graph::spawn_local(async move { self.remove_work(&preview_key).await });
    }

    /// Stores `lesson` as a new draft, opens the editor at `step`, and returns the draft's name. Generates the
    /// lesson's ID if it is empty.
    pub fn create_draft(self, mut lesson: Lesson, file: Option<DataFile>, step: usize) -> String {
        let id = self.browser.get_value().generate_id();
        let name = format!("{DRAFT_PREFIX}{id}");
        if lesson.id.is_empty() {
            lesson.id = id;
        }
        lesson.assign_missing_ids();
        self.storage.put(name.clone(), lesson.to_bytes());
        if let Some(file) = file {
            self.storage.put(get_draft_data_key(&name), file.bytes().to_vec());
        }
        self.router.navigate(&Route::Lesson { name: name.clone(), step, mode: LessonMode::Write });
        name
    }

    /// Parses the data file of a new draft, and leaves the open study unchanged. Returns `None` if a prompt is
    /// dismissed.
    pub async fn read_draft_data(
        self,
        name: &str,
        bytes: Vec<u8>,
    ) -> Result<Option<Arc<LoadedTable>>, Diagnostic> {
        let file = self.blobs.register_unique(self.blobs.create_file(name, bytes));
        self.importer.read_with_prompts(&file.source).await
    }

    /// Creates a draft whose one step has the default experiment for the column `target` of `table`.
    pub fn create_draft_from_table(self, table: &LoadedTable, target: &str) {
        let experiment = create_experiment_for_target(&table.file.source, &table.parsed, Some(target));
        self.create_draft(
            Lesson::from_experiment(table.add_read_options(experiment)),
            Some(table.file.clone()),
            0,
        );
    }

    /// Creates a draft of the open lesson, rebound to the user's own file if there is one.
    ///
    /// The draft is a new version of the lesson, whose students keep their answers, unless the lesson is bundled.
    pub fn adapt_lesson(self, step: usize) {
        let (mut lesson, dataset) = (self.get_original_lesson(), self.user_dataset.get_untracked());
        if dataset.is_some() {
            (lesson.experiment, lesson.fingerprint) = (self.get_initial_experiment(0), None);
            for step in 0..lesson.steps.len() {
                lesson.set_step_document(step, &self.get_initial_experiment(step));
            }
        }
        lesson.id = if self.is_bundled() { "" } else { lesson.get_identity() }.to_owned();
        let file = dataset.map(|dataset| dataset.data.file.clone()).or(self.file.get_untracked());
        let submission = Submission { dataset: None, lesson_file: None, ..self.submission.get_untracked() };
        let preview_key = get_preview_key(&self.create_draft(lesson, file, step));
        self.write_work_files(&preview_key, &mut submission.list_file_hashes().into_iter());
        self.storage.put(preview_key, submission.to_bytes());
    }

    /// Creates a draft with the content of the open one and a new ID, so that students start it without answers.
    pub fn create_separate_draft(self, step: usize) {
        let lesson = self.get_original_lesson();
        let title = format!("{} (copy)", lesson.name());
        self.create_draft(Lesson { id: String::new(), title, ..lesson }, self.file.get_untracked(), step);
    }

    /// Whether the open draft was adapted from a lesson whose ID it keeps.
    pub fn is_new_version(self) -> bool {
        self.get_name().strip_prefix(DRAFT_PREFIX) != Some(&self.lesson.read_untracked().id)
    }

    /// Returns the lesson with the source that its author named.
    fn get_original_lesson(self) -> Lesson {
        let mut lesson = self.lesson.get_untracked();
        lesson.set_source(&self.origin.read_value().source);
        lesson
    }

    /// Returns the lesson for a link or a file. Unless it has its author's fingerprint, it gets that of its data here.
    pub fn create_shared_lesson(self) -> Lesson {
        let file = self.blobs.lookup(self.lesson.read_untracked().source());
        let mut lesson = self.get_original_lesson();
        if let Some(hash) = file.and_then(|file| file.get_stored_hash())
            && (self.is_draft() || lesson.fingerprint.is_none())
        {
            lesson.set_fingerprint(hash);
        }
        lesson
    }

    /// Counts the questions whose answers anyone can read in a bundled lesson. Fails if those cannot be fetched.
    pub async fn count_public_answers(self) -> Result<usize, String> {
        let mut bundled = Vec::new();
        for lesson in LESSONS {
            bundled.push(self.fetch_bundled_lesson(lesson.name).await?);
        }
        let is_public = |question: &&Question| {
            bundled.iter().flat_map(Lesson::list_questions).any(|other| question.is_revealed_by(other))
        };
        Ok(self.lesson.read_untracked().list_questions().filter(is_public).count())
    }

    pub fn edit_draft(self, change: impl FnOnce(&mut Lesson)) {
        self.set_lesson.update(change);
        self.storage.put(self.get_name(), self.get_original_lesson().to_bytes());
    }

    pub fn edit_step(self, step: usize, change: impl FnOnce(&mut LessonStep)) {
        self.edit_draft(|lesson| lesson.steps.get_mut(step).map_or((), change));
    }

    pub fn edit_question(self, step: usize, index: usize, change: impl FnOnce(&mut Question)) {
        self.edit_step(step, |step| step.questions.get_mut(index).map_or((), change));
    }

    fn show_step(self, step: usize) {
        self.router.redirect(&self.get_route(step, LessonMode::Write));
        self.remount_step();
    }

    /// Inserts a step after `step`, with the same experiment and views.
    pub fn add_step(self, step: usize) {
        let id = self.browser.get_value().generate_id();
        self.edit_draft(|lesson| {
            let LessonStep { changes, views, .. } = lesson.steps[step].clone();
            lesson.steps.insert(step + 1, LessonStep { id, changes, views, ..LessonStep::default() });
        });
        self.show_step(step + 1);
    }

    pub fn swap_steps(self, step: usize, destination: usize) {
        self.edit_draft(|lesson| lesson.steps.swap(step, destination));
        self.show_step(destination);
    }

    pub fn remove_step(self, index: usize) {
        let step = self.lesson.read_untracked().steps[index].clone();
        self.edit_removed_items(|items| items.push(RemovedItem::Step { index, step }));
        self.edit_draft(|lesson| drop(lesson.steps.remove(index)));
        self.show_step(index.saturating_sub(1));
    }

    pub fn add_question(self, step: usize) {
        let id = self.browser.get_value().generate_id();
        self.edit_step(step, |step| step.questions.push(Question { id, ..Question::default() }));
    }

    pub fn remove_question(self, step: usize, index: usize) {
        let LessonStep { id: step_id, mut questions, .. } = self.lesson.read_untracked().steps[step].clone();
        let question = questions.remove(index);
        self.edit_removed_items(|items| items.push(RemovedItem::Question { step_id, index, question }));
        self.edit_step(step, |step| step.questions = questions);
    }

    fn edit_removed_items(self, change: impl FnOnce(&mut Vec<RemovedItem>)) {
        self.set_removed_items.update(change);
        self.storage
            .put(get_removed_items_key(&self.get_name()), self.removed_items.read_untracked().to_bytes());
    }

    /// Restores the last of `removed_items`, and keeps all later edits. Shows an alert if a limit prevents it.
    pub fn undo_removal(self) {
        let (mut steps, item) = (self.lesson.get_untracked().steps, self.removed_items.get_untracked().pop());
        let step_index = match item {
            Some(RemovedItem::Step { index, step }) => {
                let index = index.min(steps.len());
                steps.insert(index, step);
                index
            }
            Some(RemovedItem::Question { step_id, index, question }) => {
                let step_index = steps.iter().position(|step| step.id == step_id).unwrap_or(0);
                let questions = &mut steps[step_index].questions;
                questions.insert(index.min(questions.len()), question);
                step_index
            }
            None => return,
        };
        if steps.len() > Lesson::MAX_STEPS || steps[step_index].questions.len() > Lesson::MAX_QUESTIONS {
            return self.notifications.show_alert(format!(
                "The removal cannot be undone, because a lesson has at most {} steps with {} questions each.",
                Lesson::MAX_STEPS,
                Lesson::MAX_QUESTIONS
            ));
        }
        self.edit_draft(|lesson| lesson.steps = steps);
        self.edit_removed_items(|items| drop(items.pop()));
        self.show_step(step_index);
    }

    pub fn discard_removed_items(self) {
        self.edit_removed_items(Vec::clear);
    }

    /// Applies `change` to a question and its origin, and then gives the question the ID that the origin implies.
    fn edit_with_origin(
        self,
        step: usize,
        index: usize,
        change: impl FnOnce(&mut Question, &mut QuestionOrigin),
    ) {
        self.edit_question(step, index, |question| {
            let mut origins = self.question_origins.write_value();
            let origin_index =
                origins.iter().position(|origin| origin.is_origin_of(question)).unwrap_or_else(|| {
                    let (id, ask) = (question.id.clone(), question.ask.clone());
                    let replacement_id =
                        format!("{:016x}", hash_value(&(&id, self.browser.get_value().generate_id())));
                    let former_ask = question.former_ask.clone();
                    origins.push(QuestionOrigin { id, ask, former_ask, replacement_id, keeps_answers: None });
                    origins.len() - 1
                });
            change(question, &mut origins[origin_index]);
            origins[origin_index].update_id(question);
        });
    }

    /// Sets a question's wording. If that replaces the question, it gets a new ID, and so inherits no answers.
    pub fn set_question_text(self, step: usize, index: usize, text: String) {
        self.edit_with_origin(step, index, |question, _| question.ask = text);
    }

    /// Overrides whether a reworded question keeps the answers that students gave to its original wording.
    pub fn set_keeps_answers(self, step: usize, index: usize, keeps_answers: bool) {
        self.edit_with_origin(step, index, |_, origin| origin.keeps_answers = Some(keeps_answers));
    }

    /// Returns whether `question` keeps students' answers, or `None` if it has not been reworded.
    pub fn get_keeps_answers(self, question: &Question) -> Option<bool> {
        let origins = self.question_origins.read_value();
        let origin = origins.iter().find(|origin| origin.is_origin_of(question))?;
        let is_changed = origin.ask != question.ask || origin.id != question.id;
        (is_changed && !origin.ask.is_empty()).then_some(origin.id == question.id)
    }
}
