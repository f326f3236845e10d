//! The dialog that shares a lesson as a link, an embed or a file.

use holdout_spec::text::pluralize;
use holdout_storage::{LessonLink, LinkedData, build_embed_snippet};
use holdout_workspace::{LessonMode, Route, TaskHandle, is_url};
use leptos::prelude::*;

use super::context::use_lesson_store;
use crate::components::dialog::Dialog;
use crate::components::sharing::link::{LinkLengthWarning, QrCode};
use crate::components::sharing::parts::{CopyableText, IncludeDataCheckbox, to_absolute_url};
use crate::components::switch::Switch;
use crate::platform::browser::download_file;

#[component]
pub fn ShareDialog(step: Memo<usize>, is_open: RwSignal<bool>) -> impl IntoView {
    view! {
        <Dialog title="Share this lesson" is_open><ShareOptions step=step.get_untracked() /></Dialog>
    }
}

/// `public_count` is the number of questions that a bundled lesson answers, if that is known.
fn describe_withheld_answers(public_count: Option<usize>) -> String {
    let exception = match public_count {
        Some(0) => String::new(),
        Some(count) => format!(
            " However, this lesson has {} from Holdout's own lessons, whose answers anyone can read. \
             For graded work, write your own questions.",
            pluralize(count, "question")
        ),
        None => " The answers in Holdout's own lessons are public.".into(),
    };
    format!("The link, the snippet and the file contain no answers.{exception}")
}

#[component]
fn ShareOptions(step: usize) -> impl IntoView {
    let store = use_lesson_store();
    let (full_lesson, file) = (StoredValue::new(store.create_shared_lesson()), store.file.get());
    let has_answers = full_lesson.read_value().has_answers();
    // A draft's answers are excluded by default.
    let (with_answers, with_data, from_here) =
        (RwSignal::new(!store.is_draft()), RwSignal::new(false), RwSignal::new(false));
    let mode = RwSignal::new(LessonMode::Read);
    let lesson = move || {
        if with_answers.get() { full_lesson.get_value() } else { full_lesson.get_value().without_answers() }
    };
    let url = Memo::new(move |_| {
        let data = store.file.get().filter(|_| with_data.get()).map(|file| file.bytes().to_vec().into());
        let name = if store.is_bundled() && with_answers.get() {
            store.get_name()
        } else {
            LessonLink { lesson: lesson(), data }.to_text()
        };
        to_absolute_url(
            &Route::Lesson { name, step: if from_here.get() { step } else { 0 }, mode: mode.get() }.to_href(),
        )
    });
    let html = move || {
        build_embed_snippet(&url.read(), full_lesson.read_value().name(), Some(&to_absolute_url("embed.js")))
    };
    let save = move |_| {
        download_file(
            &format!("{}.lesson.json", lesson().name()),
            "application/json",
            lesson().to_json().as_bytes(),
        )
    };
    let data = file.map(|file| {
        let (size, is_large) =
            (file.bytes().len().div_ceil(1000), file.bytes().len() > LinkedData::MAX_BYTES);
        let source = full_lesson.read_value().source().to_owned();
        let verb = if is_url(&source) { "will download the data from" } else { "will be asked for the file" };
        let without = format!(
            "Students {verb} \"{source}\".{}",
            if is_large { " The file is too large to include in a link." } else { "" }
        );
        view! { <IncludeDataCheckbox size without with_data disabled=is_large /> }
    });
    let public_count = RwSignal::new(None);
    Effect::new(move |_| {
        (has_answers && !with_answers.get()).then(|| {
            TaskHandle::spawn(
                async move { _ = public_count.try_set(store.count_public_answers().await.ok()) },
            )
        })
    });
    let options = vec![(LessonMode::Read, "Link".to_owned()), (LessonMode::Embed, "Embed".to_owned())];
    view! {
        <div class="row">
            <Switch label="How to share" options value=mode pick=move |selected| mode.set(selected) />
            <button class="close" on:click=save>"Save as a file"{move || (has_answers && !with_answers.get()).then_some(", without answers")}</button>
        </div>
        <label class="inline" hidden=!has_answers><input type="checkbox" bind:checked=with_answers />"Include the answers"</label>
        <p class="caption" hidden=move || !has_answers || with_answers.get()>{move || describe_withheld_answers(public_count.get())}</p>
        <label class="inline" hidden={step == 0}><input type="checkbox" bind:checked=from_here />"Start at step "{step + 1}</label>
        {data}
        {move || match mode.get() {
            LessonMode::Embed => view! { <CopyableText label="Snippet" text=Signal::derive(html) /> }.into_any(),
            _ => view! { <CopyableText label="Link" text=url /><LinkLengthWarning url /><QrCode url /> }.into_any(),
        }}
    }
}
