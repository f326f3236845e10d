//! Opens a step, and saves its settings and its runs.

use std::sync::Arc;

use holdout_codec::hash_value;
use holdout_spec::{ExperimentJson, JsonPath};
use holdout_storage::{Attempt, Score, StepEdit, StoredLocalState};
use reactive_graph::effect::Effect;
use reactive_graph::prelude::*;
use reactive_graph::spawn_local;
use serde_json::{Map, Value};

use super::LessonStore;
use crate::{LessonMode, RunRecord};

/// Hashes `document`, ignoring its title and whether defaults are explicit.
pub fn hash_experiment(document: &ExperimentJson) -> u64 {
    let mut document = document.with_defaults();
    document.set(&JsonPath::from_dotted("title"), None);
    document.0.sort_all_objects();
    hash_value(&document)
}

#[derive(Clone)]
pub(super) struct OpenStep {
    index: usize,
    start: Arc<ExperimentJson>,
    /// The document as it was opened or last saved.
    saved_document: Arc<ExperimentJson>,
    /// Whether the student has changed its settings or its data since it was opened.
    has_user_action: bool,
}

impl LessonStore {
    /// Opens the step at `index` with the student's saved settings, and returns the experiment that it starts from.
    pub fn open_step(self, index: usize) -> ExperimentJson {
        let start = self.get_initial_experiment(index);
        let saved = (self.get_mode() != LessonMode::Write).then(|| self.find_saved_settings(index, &start));
        let mut document = saved.flatten().unwrap_or_else(|| start.clone());
        // Saved settings may come from a file, which must not make the page fetch another source.
        let source_path = JsonPath::from_dotted("data.source");
        document.set(&source_path, start.get(&source_path).cloned());
        self.open_step.set_value(Some(OpenStep {
            index,
            start: Arc::new(start.clone()),
            saved_document: Arc::new(document.clone()),
            has_user_action: std::mem::take(&mut *self.is_remount_requested.write_value()),
        }));
        self.set_unrecorded_attempt.set(None);
        self.runner.open_document(document, false);
        let settings = self.get_view_settings().unwrap_or_default();
        self.runner.local_state.load_stored(StoredLocalState { settings, ..Default::default() }, &[]);
        self.storage.retry_failed_writes();
        self.save_last_step(index);
        start
    }

    /// Restores the experiment that the open step starts from, and the defaults of its views.
    pub fn reset_step(self) {
        if let Some(step) = self.open_step.get_value() {
            self.editor.replace_document(Arc::unwrap_or_clone(step.start));
            self.runner.local_state.clear();
        }
    }

    /// Returns the saved `view_settings` of the step that is being played.
    fn get_view_settings(self) -> Option<Map<String, Value>> {
        Some(self.submission.read_untracked().steps.get(self.get_played_step()?)?.view_settings.clone())
    }

    /// Returns the index of the open step, unless it is open in the lesson editor.
    fn get_played_step(self) -> Option<usize> {
        let index = self.open_step.read_value().as_ref()?.index;
        (self.get_mode() != LessonMode::Write).then_some(index)
    }

    fn find_saved_settings(self, index: usize, start: &ExperimentJson) -> Option<ExperimentJson> {
        let (submission, start_hash) = (self.submission.read_untracked(), hash_experiment(start));
        let step = submission.steps.get(index)?;
        match step.edits.iter().find(|edit| edit.start == start_hash) {
            Some(edit) => Some(edit.experiment.clone()),
            None => Some(
                step.attempt
                    .clone()
                    .filter(|attempt| self.is_attempt_from(attempt, index, start))?
                    .experiment,
            ),
        }
    }

    /// Whether `attempt` started from `start`, the initial experiment of the step at `index`.
    ///
    /// `attempt.start` is stale after a release adds a default, so an attempt that differs from `start` only in the
    /// values of controls also counts.
    fn is_attempt_from(self, attempt: &Attempt, index: usize, start: &ExperimentJson) -> bool {
        if attempt.start == hash_experiment(start) {
            return true;
        }
        let (mut expected, actual) =
            (start.with_control_defaults(), attempt.experiment.with_control_defaults());
        let lesson = self.lesson.read_untracked();
        for control in lesson.steps.get(index).into_iter().flat_map(|step| &step.controls) {
            if let Some(value) = actual.get(&control.path) {
                expected.set(&control.path, Some(value.clone()));
            }
        }
        !attempt.settings.is_empty() && hash_experiment(&expected) == hash_experiment(&actual)
    }

    pub(super) fn save_step_changes(self) {
        Effect::new(move || self.save_document(self.editor.document.get()));
        Effect::new(move || {
            let settings = self.runner.local_state.to_stored().settings;
            if let Some(step) = self.get_played_step()
                && self.get_view_settings().is_some_and(|saved| saved != settings)
            {
                self.edit_submission_step(step, |step| step.view_settings = settings);
            }
        });
        Effect::new(move |_| {
            let record = self.runner.selected_run.get().filter(|record| record.results.is_complete())?;
            let step = self.open_step.get_value().filter(|_| self.get_played_step().is_some())?;
            let (key, attempt) = (self.work_key.get_untracked(), self.create_attempt(&step.start, &record));
            spawn_local(async move {
                // A tab that was suspended has missed broadcasts, and would overwrite another tab's answers.
                self.sync_work().await;
                if self.work_key.get_untracked() == key {
                    if !record.file.is_example() {
                        self.add_work_file(record.file.clone());
                    }
                    self.record_attempt(&step, attempt);
                }
            });
            Some(())
        });
    }

    fn save_document(self, document: Arc<ExperimentJson>) {
        let Some(step) = self.open_step.get_value().filter(|step| step.saved_document != document) else {
            return;
        };
        if self.get_mode() == LessonMode::Write {
            self.edit_draft(|lesson| lesson.set_step_document(step.index, &document));
        } else {
            let edit = StepEdit { start: hash_experiment(&step.start), experiment: (*document).clone() };
            self.edit_submission_step(step.index, |step| step.set_edit(edit));
        }
        self.open_step.set_value(Some(OpenStep { saved_document: document, has_user_action: true, ..step }));
    }

    fn create_attempt(self, start: &ExperimentJson, record: &RunRecord) -> Attempt {
        let dataset = self.user_dataset.get_untracked();
        let file_note =
            dataset.map(|dataset| format!("Own file: {}, for {}", dataset.data.file.source, dataset.target));
        Attempt {
            start: hash_experiment(start),
            experiment: (*record.document).clone(),
            file: record.file.get_stored_hash(),
            data_note: self.create_data_note(&record.file),
            settings: file_note.into_iter().chain((self.describe_changes)(start, &record.document)).collect(),
            scores: Score::list_from_results(&record.results),
        }
    }

    fn record_attempt(self, step: &OpenStep, attempt: Attempt) {
        let saved =
            self.submission.read_untracked().steps.get(step.index).and_then(|step| step.attempt.clone());
        let is_blocked =
            !step.has_user_action && saved.is_some_and(|saved| self.is_protected(&saved, &attempt, step));
        if self.get_played_step() == Some(step.index) {
            self.set_unrecorded_attempt.set(is_blocked.then(|| attempt.clone()));
        }
        if !is_blocked {
            self.edit_submission_step(step.index, |step| step.attempt = Some(attempt));
        }
    }

    /// Whether replacing `saved` with `automatic`, a run that the student did not ask for, would lose work.
    fn is_protected(self, saved: &Attempt, automatic: &Attempt, step: &OpenStep) -> bool {
        if saved.file != automatic.file && saved.data_note.is_none() && automatic.data_note.is_some() {
            return true;
        }
        let has_chosen_data = self.user_dataset.read_untracked().is_some();
        let is_default_run = saved.settings.is_empty()
            || (has_chosen_data && hash_experiment(&saved.experiment) == saved.start);
        !is_default_run && !self.is_attempt_from(saved, step.index, &step.start)
    }

    /// Replaces the open step's attempt with `unrecorded_attempt`.
    pub fn accept_unrecorded_attempt(self) {
        if let Some((step, attempt)) = self.get_played_step().zip(self.unrecorded_attempt.get_untracked()) {
            self.edit_submission_step(step, |step| step.attempt = Some(attempt));
            self.set_unrecorded_attempt.set(None);
        }
    }

    /// Exchanges the attempt of `step` with its `other_attempt`, and restores the settings of that.
    pub fn use_other_attempt(self, step: usize) {
        self.edit_submission_step(step, |step| {
            if let Some(attempt) = step.other_attempt.take() {
                step.set_edit(StepEdit { start: attempt.start, experiment: attempt.experiment.clone() });
                step.other_attempt = step.attempt.replace(attempt);
            }
        });
        self.remount_step();
    }

    pub fn discard_other_attempt(self, step: usize) {
        self.edit_submission_step(step, |step| step.other_attempt = None);
    }
}
