//! Prompts for ambiguous read options.

use holdout_spec::schema::{FieldType, find_choice_label};
use holdout_spec::{Diagnostic, ExperimentJson};
use holdout_workspace::ReadPrompt;
use leptos::prelude::*;
use serde_json::Value;

use crate::context::use_notifications;
use crate::platform::visible_region::show_modal;

/// A button for each of the choices of `diagnostic`. `answer` receives the value for its field.
#[component]
pub fn ChoiceButtons(diagnostic: Diagnostic, answer: impl Fn(Value) + Clone + 'static) -> impl IntoView {
    let kind = ExperimentJson::default().find_field(&diagnostic.path).map(|field| field.kind);
    let button = |choice: &String| {
        let (label, value) = match kind {
            Some(FieldType::Choice(choices)) => (find_choice_label(choices, choice), choice.as_str().into()),
            Some(FieldType::Number(_)) => (choice.as_str(), choice.parse::<Value>().unwrap_or_default()),
            _ => (choice.as_str(), choice.as_str().into()),
        };
        let answer = answer.clone();
        view! { <button on:click=move |_| answer(value.clone())>{label.to_owned()}</button> }
    };
    view! {
        <p>{diagnostic.message.clone()}</p>
        <div class="row answers">{diagnostic.choices.iter().map(button).collect_view()}</div>
    }
}

/// Asks for an ambiguous read option of the file that is being imported.
#[component]
pub fn ReadPromptDialog() -> impl IntoView {
    let notifications = use_notifications();
    let show = move |prompt: ReadPrompt| {
        let (source, diagnostic) = (prompt.source.clone(), prompt.diagnostic.clone());
        let dialog = NodeRef::<leptos::html::Dialog>::new();
        Effect::new(move |_| dialog.get().map(show_modal));
        view! {
            <dialog class="card question" aria-labelledby="question" node_ref=dialog on:cancel=move |_: web_sys::Event| notifications.dismiss_prompt()>
                <h2 id="question">"A question about "{source}</h2>
                <ChoiceButtons diagnostic answer=move |value| prompt.submit_answer(value) />
                <button class="link" on:click=move |_| notifications.dismiss_prompt()>"Do not open it"</button>
            </dialog>
        }
    };
    move || notifications.prompt.get().map(show)
}
