//! Merges two copies of a student's work, without discarding anything of either.

use super::{Submission, SubmissionStep};
use crate::{Answer, Lesson};

impl SubmissionStep {
    fn add_other_answer(&mut self, answer: Answer) {
        let is_included = self
            .list_answers()
            .any(|other| other.has_same_question(&answer) && other.includes_response(&answer));
        if !is_included && !answer.is_blank() {
            self.other_answers.push(answer);
        }
    }

    fn merge_step(&mut self, incoming: Self) {
        let has_settings = self.has_settings();
        let mut conflicts = incoming.other_answers;
        for (answer, incoming_answer) in self.answers.iter_mut().zip(incoming.answers) {
            if incoming_answer.includes_response(answer) {
                *answer = incoming_answer;
            } else {
                conflicts.push(incoming_answer);
            }
        }
        conflicts.into_iter().for_each(|answer| self.add_other_answer(answer));
        for edit in incoming.edits {
            // A step reruns its edit on opening, which would replace an attempt with the same `start`.
            let is_taken = self.edits.iter().any(|other| other.start == edit.start)
                || self.attempt.as_ref().is_some_and(|attempt| attempt.start == edit.start);
            if !has_settings || !is_taken {
                self.edits.push(edit);
            }
        }
        self.other_attempt = self.other_attempt.take().or(incoming.other_attempt);
        match incoming.attempt {
            Some(attempt) if !has_settings => self.attempt = Some(attempt),
            Some(attempt) if !attempt.settings.is_empty() && self.attempt.as_ref() != Some(&attempt) => {
                self.other_attempt = Some(attempt)
            }
            _ => {}
        }
        for (name, value) in incoming.view_settings {
            self.view_settings.entry(name).or_insert(value);
        }
    }
}

impl Submission {
    /// Returns this work with that of `incoming` added, aligned with `lesson`.
    ///
    /// On a conflict this work is kept, and the incoming value goes to `other_answers` or `other_attempt`.
    pub fn merge_work(&self, incoming: &Self, lesson: &Lesson) -> Self {
        let (mut merged, incoming) = (self.align_with_lesson(lesson), incoming.align_with_lesson(lesson));
        for (step, incoming_step) in merged.steps.iter_mut().zip(incoming.steps) {
            step.merge_step(incoming_step);
        }
        for incoming_step in incoming.other_steps {
            let is_same_step = |step: &&mut SubmissionStep| {
                step.id == incoming_step.id && (!step.id.is_empty() || step.heading == incoming_step.heading)
            };
            match merged.other_steps.iter_mut().find(is_same_step) {
                Some(step) => step.merge_step(incoming_step),
                None => merged.other_steps.push(incoming_step),
            }
        }
        if merged.name.trim().is_empty() {
            merged.name = incoming.name;
        }
        // The next transfer of the same work then merges without a prompt.
        if !incoming.id.is_empty() {
            merged.id = incoming.id;
        }
        merged.dataset = merged.dataset.or(incoming.dataset);
        merged.lesson_file = merged.lesson_file.or(incoming.lesson_file);
        merged
    }
}
