use holdout_storage::VersionedFormat;
use leptos::prelude::*;

use super::code_export::CodeDialog;
use crate::components::result_view::SaveModelDialog;
use crate::context::{use_downloader, use_runner, use_session};
use crate::platform::browser::download_file;

#[component]
pub fn StudyExportMenu() -> impl IntoView {
    let (runner, session, downloader) = (use_runner(), use_session(), use_downloader());
    let save_project = move |_| {
        let Some(project) = session.create_snapshot().map(|snapshot| snapshot.to_project()) else { return };
        download_file(
            &format!("{}.holdout", project.work.title()),
            "application/octet-stream",
            &project.to_bytes(),
        );
        session.mark_exported();
    };
    let save_experiment = move |_| {
        let Some(workspace) = session.create_snapshot().map(|snapshot| snapshot.workspace) else { return };
        let name = format!("{}.holdout.json", workspace.title());
        download_file(&name, "application/json", workspace.experiment.to_json().as_bytes());
        session.mark_exported();
    };
    let (is_model_dialog_open, is_code_dialog_open) = (RwSignal::new(false), RwSignal::new(false));
    view! {
        <button class="menu-button" popovertarget="export" aria-live="polite">{move || if downloader.is_building_report() { "Exporting…" } else { "Export" }}</button>
        <div class="card popover menu" id="export" popover="auto">
            <button class="choice" popovertarget="export" on:click=save_project>
                "The whole project"<small>"The settings, data and results in one file"</small>
            </button>
            <button class="choice" popovertarget="export" on:click=save_experiment>
                "The experiment"<small>"The settings only, as JSON"</small>
            </button>
            <button class="choice" popovertarget="export" on:click=move |_| downloader.save_report(runner, Vec::new())>
                "A report"<small>"An HTML page to read, print or hand in"</small>
            </button>
            <button class="choice" popovertarget="export" popovertargetaction="hide" on:click=move |_| is_model_dialog_open.set(true)>
                "A model file"<small>"One fitted model, for predicting new data"</small>
            </button>
            <button class="choice" popovertarget="export" popovertargetaction="hide" on:click=move |_| is_code_dialog_open.set(true)>
                "Code"<small>"The study as an R or a Python script"</small>
            </button>
        </div>
        <CodeDialog is_open=is_code_dialog_open />
        <SaveModelDialog is_open=is_model_dialog_open model=Signal::stored(None) from_all_rows=RwSignal::new(false) />
    }
}
