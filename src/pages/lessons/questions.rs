use holdout_storage::{Answer, Lesson, Question};
use leptos::prelude::*;

use super::context::use_lesson_store;
use super::template_values::LessonText;
use crate::components::confirm_button::ConfirmButton;

/// The step's questions, and the answers that belong to none of them.
#[component]
pub fn Questions(step: usize) -> impl IntoView {
    let steps = use_lesson_store().lesson.get_untracked().steps;
    let earlier_count: usize = steps[..step].iter().map(|earlier| earlier.questions.len()).sum();
    let cards = steps[step].questions.clone().into_iter().enumerate().map(|(index, question)| {
        view! { <QuestionCard step index number={earlier_count + index + 1} question /> }
    });
    view! { {cards.collect_view()}<OtherAnswers step index=None /> }
}

/// A question, the input for the student's answer, and the collapsed model answer.
#[component]
fn QuestionCard(step: usize, index: usize, number: usize, question: Question) -> impl IntoView {
    let store = use_lesson_store();
    let answer = Memo::new(move |_| {
        let submission = store.submission.read();
        submission.steps.get(step).and_then(|step| step.answers.get(index)).cloned().unwrap_or_default()
    });
    let earlier_wording = move || {
        let wording = answer.get().earlier_wording?;
        Some(view! {
            <p class="caption" role="note">
                "This question has been reworded since you answered it. It was: "<q>{wording}</q>" "
                <button class="link" on:click=move |_| store.edit_answer(step, index, |_| {})>"My answer still applies"</button>
            </p>
        })
    };
    let settings = store.lesson.read_untracked().steps[step].list_control_values(&question);
    let has_settings = !settings.is_empty();
    let apply_settings = move |_| {
        let mut document = store.get_initial_experiment(step).with_control_defaults();
        settings.iter().for_each(|(path, value)| document.set(path, Some(value.clone())));
        store.editor.replace_document(document);
    };
    let Question { ask, answer: model_answer, .. } = question;
    let model_answer = (!model_answer.is_empty()).then(|| {
        view! {
            <details>
                <summary>"Show the answer"</summary>
                <LessonText text=model_answer step question=index />
                <button class="link" hidden=!has_settings on:click=apply_settings>"Set the controls for me"</button>
            </details>
        }
    });
    view! {
        <section class="card step-question">
            <h2>"Question "{number}</h2>
            <LessonText text=ask step />
            <textarea rows="2" aria-label="Your answer" placeholder="Your answer" maxlength=Lesson::MAX_TEXT_LENGTH prop:value=move || answer.get().text
                on:input=move |event| store.edit_answer(step, index, |answer| answer.text = event_target_value(&event))></textarea>
            {earlier_wording}
            <OtherAnswers step index=Some(index) />
            {model_answer}
        </section>
    }
}

/// The step's `other_answers` to the question at `index`, or with `None`, to no current question.
#[component]
fn OtherAnswers(step: usize, index: Option<usize>) -> impl IntoView {
    let store = use_lesson_store();
    let answers = Memo::new(move |_| {
        let submission = store.submission.read();
        let Some(step) = submission.steps.get(step) else { return Vec::new() };
        let find_question =
            |other: &Answer| step.answers.iter().position(|answer| answer.has_same_question(other));
        step.other_answers
            .iter()
            .cloned()
            .enumerate()
            .filter(|(_, other)| find_question(other) == index)
            .collect()
    });
    let render_answer = move |(other_index, answer): (usize, Answer)| {
        let caption = match index {
            Some(_) => "You have another saved answer to this question:".into(),
            None => format!(
                "You answered a question that this version of the lesson does not have: “{}”",
                answer.get_answered_wording()
            ),
        };
        let use_button = index.map(|index| {
            view! { <button on:click=move |_| store.use_other_answer(step, index, other_index)>"Use this answer"</button> }
        });
        view! {
            <div class="step-notice other-answer" role="note">
                <p class="caption">{caption}</p>
                <blockquote>{answer.format_response()}</blockquote>
                <div class="row">{use_button}<ConfirmButton label="Discard" confirm_label="Discard for good" on_confirm=move || store.discard_other_answer(step, other_index) /></div>
            </div>
        }
    };
    move || answers.get().into_iter().map(render_answer).collect_view()
}
