use holdout_spec::text::{format_list, pluralize};
use holdout_storage::{Submission, VersionedFormat};
use holdout_workspace::LessonStore;
use leptos::prelude::*;

use crate::components::dialog::Dialog;
use crate::context::use_downloader;
use crate::pages::lessons::context::use_lesson_store;
use crate::platform::browser::download_file;

/// Downloads the student's work as a hand-in, with at most `max_data_bytes` of data files.
pub fn download_work(store: LessonStore, max_data_bytes: usize) {
    let submission = store.export_work(max_data_bytes);
    let student = if submission.name.is_empty() { "My work" } else { &submission.name };
    let name =
        format!("{student} - {}{}", submission.lesson.trim_end_matches(['?', '.']), Submission::EXTENSION);
    download_file(&name, "application/octet-stream", &submission.to_bytes());
}

fn describe_contents(store: LessonStore) -> String {
    let (submission, (attached, omitted)) =
        (store.submission.read(), store.select_attachments(Submission::MAX_DATA_BYTES));
    let (answered, asked) = submission.count_answers();
    let run_count = submission.steps.iter().filter(|step| step.attempt.is_some()).count();
    let mut text = format!(
        "You have answered {answered} of {} and run {run_count} of {}. The file contains your answers and the latest settings and scores of each step.",
        pluralize(asked, "question"),
        pluralize(submission.steps.len(), "step"),
    );
    if !attached.is_empty() {
        text +=
            &format!(" It includes the data in {}.", format_list(attached.iter().map(|file| &file.source)));
    }
    let other_count: usize = submission.list_steps().map(|step| step.other_answers.len()).sum();
    if other_count > 0 {
        text += &format!(
            " It also contains {} from other versions of the lesson or of your work.",
            pluralize(other_count, "answer")
        );
    }
    if !omitted.is_empty() {
        text += &format!(
            " Send {} to your teacher separately, because a hand-in can include only data that is on this device, up to {} MB.",
            format_list(omitted),
            Submission::MAX_DATA_BYTES / 1_000_000
        );
    }
    text
}

/// The dialog in which a student enters a name and downloads the submission.
#[component]
pub fn HandInDialog(is_open: RwSignal<bool>) -> impl IntoView {
    let store = use_lesson_store();
    let save = move |event: web_sys::SubmitEvent| {
        event.prevent_default();
        download_work(store, Submission::MAX_DATA_BYTES);
        is_open.set(false);
    };
    let downloader = use_downloader();
    let report = move |_| {
        let submission = store.submission.get();
        let answers = submission
            .list_steps()
            .flat_map(|step| step.list_answers())
            .map(|answer| (answer.get_answered_wording().to_owned(), answer.format_response()));
        let name = Some(("Name".to_owned(), submission.name.clone())).filter(|pair| !pair.1.is_empty());
        downloader.save_report(store.runner, name.into_iter().chain(answers).collect());
        is_open.set(false);
    };
    view! {
        <Dialog title="Hand in" is_open>
            <p>{move || describe_contents(store)}</p>
            <form class="row" on:submit=save>
                <input type="text" required autofocus pattern=".*\\S.*" maxlength="100" aria-label="Your name" placeholder="Your name"
                    prop:value=move || store.submission.read().name.clone()
                    on:input=move |event| store.set_student_name(event_target_value(&event)) />
                <button class="primary">"Save the file"</button>
                <button type="button" title="Your answers and this step's results, on one printable page" on:click=report>"Save a report"</button>
            </form>
            <p class="caption">"Nothing is sent anywhere. Give the file to your teacher. To continue on another computer, open this lesson there and drop the file on it."</p>
        </Dialog>
    }
}
