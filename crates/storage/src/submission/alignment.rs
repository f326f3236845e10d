//! Matches stored work to the steps and questions of one version of a lesson.

use super::{Submission, SubmissionStep};
use crate::lesson::derive_id;
use crate::wording::is_corrected_wording;
use crate::{Answer, Lesson, LessonStep, Question};

/// Whether the target at the first index matches the source at the second.
type MatchRule<'a> = &'a dyn Fn(usize, usize) -> bool;

/// Returns the index of each target's source. Applies `rules` in order, and uses each source at most once.
fn match_indices(target_count: usize, source_count: usize, rules: &[MatchRule]) -> Vec<Option<usize>> {
    let (mut matches, mut is_used) = (vec![None; target_count], vec![false; source_count]);
    for rule in rules {
        for (target, matched) in matches.iter_mut().enumerate().filter(|(_, matched)| matched.is_none()) {
            *matched = (0..source_count).find(|&source| !is_used[source] && rule(target, source));
            if let Some(source) = *matched {
                is_used[source] = true;
            }
        }
    }
    matches
}

/// Returns whether the IDs are equal, or `None` if either is missing.
fn compare_ids(first: &str, second: &str) -> Option<bool> {
    (!first.is_empty() && !second.is_empty()).then(|| first == second)
}

/// Returns the step's name: its heading without the number.
fn get_step_name(stored: &SubmissionStep) -> &str {
    stored.heading.split_once(". ").map_or("", |(_, name)| name)
}

fn has_same_title(step: &LessonStep, stored: &SubmissionStep) -> bool {
    get_step_name(stored) == step.name()
}

fn shares_question(step: &LessonStep, stored: &SubmissionStep) -> bool {
    stored
        .list_answers()
        .any(|answer| step.questions.iter().any(|question| question.has_wording(&answer.question)))
}

fn match_steps(steps: &[LessonStep], stored: &[&SubmissionStep]) -> Vec<Option<usize>> {
    let compare = |target: usize, source: usize| compare_ids(&steps[target].id, &stored[source].id);
    let is_titled = |target: usize, source: usize| {
        compare(target, source).is_none() && has_same_title(&steps[target], stored[source])
    };
    let is_asked = |target: usize, source: usize| {
        compare(target, source).is_none() && shares_question(&steps[target], stored[source])
    };
    match_indices(
        steps.len(),
        stored.len(),
        &[
            &|target, source| compare(target, source) == Some(true),
            &|target, source| is_titled(target, source) && is_asked(target, source),
            &|target, source| !steps[target].title.trim().is_empty() && is_titled(target, source),
            &is_asked,
            &is_titled,
            &|target, source| {
                stored[source].id.is_empty()
                    && steps[target].id == derive_id(&[get_step_name(stored[source])], 0)
            },
        ],
    )
}

/// Each question has the index of the stored step that matches its own, and each answer that of its stored step.
fn match_questions(
    questions: &[(Option<usize>, &Question)],
    answers: &[(usize, &Answer)],
    stored_steps: &[&SubmissionStep],
) -> Vec<Option<usize>> {
    // The ID that the editor gave to the question of an answer that predates the lesson's IDs.
    let derived_ids: Vec<Option<String>> = answers
        .iter()
        .map(|&(step_index, answer)| {
            answer
                .id
                .is_empty()
                .then(|| derive_id(&[get_step_name(stored_steps[step_index]), &answer.question], 0))
        })
        .collect();
    let compare = |target: usize, source: usize| compare_ids(&questions[target].1.id, &answers[source].1.id);
    let is_in_step = |target: usize, source: usize| questions[target].0 == Some(answers[source].0);
    let is_equal = |target: usize, source: usize| {
        compare(target, source).is_none() && questions[target].1.has_wording(&answers[source].1.question)
    };
    let is_corrected = |target: usize, source: usize| {
        compare(target, source).is_none()
            && is_corrected_wording(&questions[target].1.ask, &answers[source].1.question)
    };
    match_indices(
        questions.len(),
        answers.len(),
        &[
            &|target, source| compare(target, source) == Some(true),
            &|target, source| derived_ids[source].as_ref() == Some(&questions[target].1.id),
            &|target, source| is_in_step(target, source) && is_equal(target, source),
            &is_equal,
            &|target, source| is_in_step(target, source) && is_corrected(target, source),
        ],
    )
}

impl Submission {
    /// Returns this work with `steps` and their `answers` in the order of `lesson`.
    ///
    /// Steps and questions match by ID. If either ID is missing, steps match by title or by a shared question, and
    /// questions by wording, but never by index. Unmatched work moves to `other_steps` and `other_answers`, so that
    /// aligning with another version of the lesson restores it.
    pub fn align_with_lesson(&self, lesson: &Lesson) -> Self {
        let stored: Vec<&SubmissionStep> = self.list_steps().collect();
        let step_matches = match_steps(&lesson.steps, &stored);
        let (mut questions, mut answers) = (Vec::new(), Vec::new());
        for (step, &source) in lesson.steps.iter().zip(&step_matches) {
            questions.extend(step.questions.iter().map(|question| (source, question)));
        }
        for (source, step) in stored.iter().enumerate() {
            answers.extend(step.list_answers().map(|answer| (source, answer)));
        }
        let answer_matches = match_questions(&questions, &answers, &stored);

        let copy_unmatched_work = |source: usize| {
            let unmatched = answers.iter().enumerate().filter(|(index, (step_index, answer))| {
                *step_index == source && !answer.is_blank() && !answer_matches.contains(&Some(*index))
            });
            let other_answers = unmatched.map(|(_, (_, answer))| Answer::clone(answer)).collect();
            SubmissionStep { answers: Vec::new(), other_answers, ..stored[source].clone() }
        };
        let blank = Answer::default();
        let mut aligned_answers = questions.iter().zip(&answer_matches).map(|((_, question), source)| {
            source.map_or(&blank, |source| answers[source].1).attach_to_question(question)
        });
        let mut steps = Vec::new();
        for (index, (step, source)) in lesson.steps.iter().zip(&step_matches).enumerate() {
            let mut aligned = source.map(copy_unmatched_work).unwrap_or_default();
            if !step.id.is_empty() {
                aligned.id = step.id.clone();
            }
            aligned.heading = step.format_heading(index);
            aligned.answers = aligned_answers.by_ref().take(step.questions.len()).collect();
            steps.push(aligned);
        }
        let other_steps = (0..stored.len())
            .filter(|&source| !step_matches.contains(&Some(source)))
            .map(copy_unmatched_work)
            .filter(|step| step.attempt.is_some() || step.has_work())
            .collect();
        let (title, lesson_id) = (lesson.name().into(), lesson.get_identity().into());
        Self { lesson: title, lesson_id, steps, other_steps, ..self.clone() }
    }

    /// Whether it has a question or a titled step in common with `lesson`.
    pub fn overlaps_lesson(&self, lesson: &Lesson) -> bool {
        self.list_steps().any(|stored| {
            lesson.steps.iter().any(|step| {
                shares_question(step, stored)
                    || (!step.title.trim().is_empty() && has_same_title(step, stored))
            })
        })
    }
}
