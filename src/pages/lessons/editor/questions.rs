use holdout_spec::Domain;
use holdout_storage::{ControlBinding, Lesson, Question, bind_controls};
use leptos::prelude::*;
use serde_json::Value;

use super::binding::StepBinding;
use crate::pages::lessons::template_values::LessonText;

#[component]
pub(super) fn QuestionForms(draft: StepBinding) -> impl IntoView {
    let count = Memo::new(move |_| draft.read(|step| step.questions.len()));
    let is_full = move || count.get() >= Lesson::MAX_QUESTIONS;
    view! {
        {move || (0..count.get()).map(|index| view! { <QuestionForm draft index /> }).collect_view()}
        <button disabled=is_full on:click=move |_| draft.store.add_question(draft.step)>"Add a question"</button>
    }
}

#[component]
fn QuestionForm(draft: StepBinding, index: usize) -> impl IntoView {
    let question =
        Memo::new(move |_| draft.read(|step| step.questions.get(index).cloned().unwrap_or_default()));
    let StepBinding { store, step } = draft;
    let edit = move |change: &dyn Fn(&mut Question)| store.edit_question(step, index, change);
    let render_textarea = move |label: &'static str, text: Signal<String>, on_input: Callback<String>| {
        let id = format!("{label}-{index}");
        let label_for = id.clone();
        view! {
            <div class="field">
                <label class="label" for=label_for>{label}</label>
                <textarea id=id rows="3" maxlength=Lesson::MAX_TEXT_LENGTH prop:value=text
                    on:input=move |event| on_input.run(event_target_value(&event))></textarea>
            </div>
        }
    };
    let (ask, answer) =
        (Signal::derive(move || question.get().ask), Signal::derive(move || question.get().answer));
    let set_ask = Callback::new(move |text| store.set_question_text(step, index, text));
    let set_answer =
        Callback::new(move |text| store.edit_question(step, index, |question| question.answer = text));
    let keeps_answers = Memo::new(move |_| store.get_keeps_answers(&question.read()));
    let controls = Memo::new(move |_| draft.read(|step| step.controls.clone()));
    let settings = Memo::new(move |_| bind_controls(&draft.store.editor.document.read(), &controls.read()));
    let render_override = move |setting: ControlBinding| {
        let path = setting.control.path.to_string();
        let value = question.read_untracked().tried.get(&path).cloned();
        let set = move |event: web_sys::Event| {
            // A number input accepts forms such as ".5", which JSON does not.
            let text = event_target_value(&event);
            let value = text.parse::<Value>().ok().or_else(|| text.parse::<f64>().ok().map(Value::from));
            edit(&|edited| {
                edited.tried.shift_remove(&path);
                edited.tried.extend(value.clone().map(|value| (path.clone(), value)));
            });
        };
        let input = match &setting.control.domain {
            Domain::Range { .. } => {
                view! { <input type="number" step="any" placeholder="Unchanged" value=value.map(|number| number.to_string()) on:input=set /> }.into_any()
            }
            Domain::Values(values) => {
                let option = |candidate: &Value| view! { <option value=candidate.to_string() selected={value.as_ref() == Some(candidate)}>{setting.format_value(candidate)}</option> };
                view! { <select on:change=set><option value="">"Unchanged"</option>{values.iter().map(option).collect_view()}</select> }.into_any()
            }
        };
        view! { <label class="field"><span class="label">{setting.label.clone()}" in the answer"</span>{input}</label> }
    };
    let remove = move |_| store.remove_question(step, index);
    view! {
        <section class="card" role="group" aria-label=format!("Question {}", index + 1)>
            {render_textarea("Question", ask, set_ask)}
            <label class="inline" hidden=move || keeps_answers.get().is_none()>
                <input type="checkbox" prop:checked=move || keeps_answers.get() == Some(true)
                    on:change=move |event| store.set_keeps_answers(step, index, event_target_checked(&event)) />
                "Students keep their answers to the earlier wording"
            </label>
            {render_textarea("Answer", answer, set_answer)}
            <details>
                <summary>"Settings and preview of the answer"</summary>
                <p class="help">"In the answer, a value whose path starts with \"tried.\" comes from a run with these settings."</p>
                {move || settings.get().into_iter().map(render_override).collect_view()}
                <LessonText text=answer step question=index />
            </details>
            <button class="link" on:click=remove>"Remove this question"</button>
        </section>
    }
}
