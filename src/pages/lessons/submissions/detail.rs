use std::sync::Arc;

use holdout_report::lesson::build_score_table;
use holdout_storage::SubmissionStep;
use holdout_workspace::SubmissionEntry;
use leptos::prelude::*;

use crate::components::data_table::DataTableView;
use crate::components::dialog::Dialog;
use crate::context::{use_blobs, use_session};

/// A dialog with all the answers and scores of one submission. Closing it clears `opened`.
#[component]
pub fn SubmissionDetail(
    entry: Arc<SubmissionEntry>,
    opened: RwSignal<Option<Arc<SubmissionEntry>>>,
) -> impl IntoView {
    let session = use_session();
    let (blobs, is_open) = (use_blobs(), RwSignal::new(true));
    Effect::new(move |_| (!is_open.get()).then(|| opened.set(None)));
    let (name, lesson) = (entry.submission.name.clone(), entry.submission.lesson.clone());
    let step = move |entry: &Arc<SubmissionEntry>, step: &SubmissionStep| {
        let answers = step.list_answers().map(|answer| {
            let text = if answer.is_blank() { "No answer".into() } else { answer.format_response() };
            view! { <p class="caption">{answer.get_answered_wording().to_owned()}</p><blockquote>{text}</blockquote> }
        });
        let attempt = step.attempt.clone().map(|attempt| {
            let settings = attempt.describe_settings();
            let (scores, entry) = (build_score_table(&attempt), entry.clone());
            let open = move |_| {
                let source = attempt.source();
                let file = entry
                    .submission
                    .find_file(attempt.file)
                    .map(|bytes| blobs.create_file(source, bytes.to_vec()));
                opened.set(None);
                session.open_and_run(attempt.experiment.clone(), file);
            };
            view! {
                <p>"Settings: "{settings}</p>
                <DataTableView data_table=Memo::new(move |_| scores.clone()) label="Scores" />
                <button on:click=open>"Open in the workbench"</button>
            }
        });
        view! { <section><h3>{step.heading.clone()}</h3>{answers.collect_view()}{attempt}</section> }
    };
    view! {
        <Dialog title=name class="sheet" is_open beside=move || view! { <small>{lesson.clone()}</small> }>
            {entry.submission.list_steps().map(|submission_step| step(&entry, submission_step)).collect::<Vec<_>>()}
        </Dialog>
    }
}
