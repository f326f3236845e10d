//! The teacher's page, which lists many submissions in one table.

mod detail;
mod saving;

use std::collections::HashMap;
use std::sync::Arc;

use holdout_report::export::convert_table;
use holdout_report::lesson::{SubmissionRow, build_submission_table};
use holdout_spec::text::pluralize;
use holdout_workspace::{SubmissionEntry, TaskHandle};
use leptos::prelude::*;

pub use self::saving::{HandInDialog, download_work};
use super::context::use_submission_list;
use crate::components::confirm_button::ConfirmButton;
use crate::components::files::FileButton;
use crate::components::links::{Brand, ManualLink};
use crate::components::save_status::StorageStatus;
use crate::context::use_downloader;
use crate::platform::downloads::save_csv;

#[component]
pub fn SubmissionsPage() -> impl IntoView {
    let (submissions, downloader) = (use_submission_list(), use_downloader());
    let opened = RwSignal::new(None);
    StoredValue::new(TaskHandle::spawn(submissions.load_entries()));
    on_cleanup(move || submissions.stop_rerun());
    // The screen has a cell of its own for each outcome, so that a rerun does not rebuild the table.
    let build_table = move |outcomes: &HashMap<u64, String>| {
        let entries = submissions.entries.read();
        let rows = entries.iter().map(|entry| SubmissionRow {
            file_name: &entry.file_name,
            submission: &entry.submission,
            rerun_outcome: outcomes.get(&entry.hash).map(String::as_str),
        });
        build_submission_table(&rows.collect::<Vec<_>>())
    };
    let data_table = Memo::new(move |_| build_table(&HashMap::new()));
    let export_table = move || convert_table(&build_table(&submissions.rerun_outcomes.read()));
    let csv = move |_| save_csv("Hand-ins", &export_table());
    let xlsx = move |_| downloader.save_workbook("Hand-ins".into(), export_table());
    let rejected_files = move || {
        submissions
            .rejected_files
            .get()
            .into_iter()
            .map(|message| view! { <li>{message}</li> })
            .collect_view()
    };
    let headings = move || {
        let all = data_table.get().headings.into_iter().skip(1);
        all.map(|heading| view! { <th scope="col" class:number=heading.is_numeric><div title=heading.label.clone()>{heading.label.clone()}</div></th> }).collect_view()
    };
    let rows = move || {
        let row = |(entry, cells): (Arc<SubmissionEntry>, Vec<holdout_report::Cell>)| {
            let (hash, name) = (entry.hash, cells[0].text.clone());
            let cells = cells.into_iter().skip(1).map(
                |cell| view! { <td class:number=cell.value.is_some()><div>{cell.text.clone()}</div></td> },
            );
            let outcome = move || match submissions.running_hash.get() == Some(hash) {
                true => Some("Running…".to_owned()),
                false => submissions.rerun_outcomes.read().get(&hash).cloned(),
            };
            view! {
                <tr>
                    <th scope="row">{name}</th>
                    <td class="actions">
                        <button on:click=move |_| opened.set(Some(entry.clone()))>"Open"</button>
                        <button on:click=move |_| submissions.start_rerun(vec![hash])>"Rerun"</button>
                        <ConfirmButton label="Remove" confirm_label="Remove from the table" on_confirm=move || submissions.remove_entry(hash) />
                        <small role="status">{outcome}</small>
                    </td>
                    {cells.collect_view()}
                </tr>
            }
        };
        submissions.entries.get().into_iter().zip(data_table.get().rows).map(row).collect_view()
    };
    let is_empty = move || submissions.entries.read().is_empty();
    let is_running = move || submissions.running_hash.read().is_some();
    let rerun_all = move |_| {
        if is_running() {
            submissions.stop_rerun()
        } else {
            submissions.start_rerun(submissions.entries.read().iter().map(|entry| entry.hash).collect())
        }
    };
    view! {
        <header class="top"><Brand /><StorageStatus /><div class="tools"><ManualLink page="lessons" /></div></header>
        <main class="hand-ins">
            <h1 aria-live="polite">{move || if is_empty() { "Collect hand-ins".into() } else { pluralize(submissions.entries.read().len(), "hand-in") }}</h1>
            <section class="drop-zone" class:small=move || !is_empty()>
                <p>"Drop your students' hand-in files here, as many as you like. They stay on this device until you clear the table."</p>
                <FileButton label="Choose files" primary=true multiple=true />
            </section>
            <div class="banner faulty" role="alert" hidden=move || submissions.rejected_files.read().is_empty()>
                <div><strong>"These files were not added:"</strong><ul>{rejected_files}</ul></div>
                <button on:click=move |_| submissions.dismiss_rejected_files()>"Close"</button>
            </div>
            <div class="row controls" hidden=is_empty>
                <button on:click=csv>"CSV file"</button>
                <button on:click=xlsx>"Excel workbook"</button>
                <button on:click=rerun_all>{move || if is_running() { "Stop" } else { "Rerun all" }}</button>
                <ConfirmButton label="Clear the table" confirm_label="Remove all from this device" on_confirm=move || submissions.clear_entries() />
            </div>
            <div class="card listing" tabindex="0" role="region" aria-label="Hand-ins" hidden=is_empty>
                <table>
                    <thead><tr><th scope="col">"Name"</th><th scope="col">"Actions"</th>{headings}</tr></thead>
                    <tbody>{rows}</tbody>
                </table>
            </div>
            {move || opened.get().map(|entry| view! { <detail::SubmissionDetail entry opened /> })}
        </main>
    }
}
