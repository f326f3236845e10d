//! An embedded study, with the controls and views that its author selected.

use holdout_report::{VIEWS, View, describe_changes, summarise_results};
use holdout_spec::JsonPath;
use holdout_storage::{Link, LinkedData, bind_controls};
use holdout_workspace::{Route, Step};
use leptos::prelude::*;

use super::toolbar::{Toolbar, UserFileDropZone};
use crate::components::assumptions::StudyAssumptions;
use crate::components::control::ControlView;
use crate::components::data_prompt::DataPrompt;
use crate::components::result_view::ResultView;
use crate::components::run_controls::{RunButton, RunProgress};
use crate::components::switch::Switch;
use crate::context::{use_editor, use_embed, use_runner};

/// The settings that rebinding changes to fit a shorter series.
const WINDOW_PATHS: [&str; 4] = ["target.horizon", "split.test", "split.window", "resampling"];

#[component]
pub fn EmbeddedStudy(link: StoredValue<Link>) -> impl IntoView {
    let (editor, runner) = (use_editor(), use_runner());
    let embed = link.get_value().embed.unwrap_or_default();
    let is_running = runner.is_running;
    let bindings = Memo::new(move |_| bind_controls(&editor.document.read(), &embed.controls));
    let views: Vec<_> = VIEWS
        .iter()
        .map(|view| view.id)
        .filter(|id| embed.views.iter().any(|name| name == id.name()))
        .collect();
    let first_view = views.first().copied();
    let saved_view = runner.local_state.create_signal::<Option<String>>("embed/view");
    let current_view = RwSignal::new(
        views
            .iter()
            .copied()
            .find(|id| saved_view.read_untracked().as_deref() == Some(id.name()))
            .or(first_view),
    );
    // Another file or target clears the local state, and the view stays open.
    Effect::new(move || {
        let name = current_view.get().filter(|&id| Some(id) != first_view).map(|id| id.name().to_owned());
        if saved_view.get() != name {
            saved_view.set(name);
        }
    });
    let tabs = (views.len() > 1).then(|| {
        let options = views.iter().map(|&id| (Some(id), View::from_id(id).label.to_owned())).collect();
        view! { <Switch label="Views" options value=current_view pick=move |id| current_view.set(id) /> }
    });
    let summary = Memo::new(move |_| {
        runner.selected_horizon_run.read().as_ref().map(|record| summarise_results(&record.results))
    });
    let is_outdated = Memo::new(move |_| runner.get_current_run().is_none());
    let title =
        Signal::derive(move || editor.document.read().get_text("title").unwrap_or("Untitled").to_owned());
    let page = Signal::derive(move || Route::Study {
        step: Step::Results,
        view: current_view.get().map(|id| id.name().into()),
    });
    let first_error = move || {
        let source_path = JsonPath::from_dotted("data.source");
        let diagnostic =
            editor.diagnostics.get().into_iter().find(|diagnostic| diagnostic.path != source_path)?;
        Some(view! { <p class="banner faulty" role="alert">{diagnostic.message}</p> })
    };
    // If any file will do, the drop zone replaces the request for the author's file.
    let accepts_any_file =
        embed.takes_files && matches!(link.read_value().data, Some(LinkedData::Columns(_)));
    view! {
        <main class="embed">
            <Toolbar link title page>
                <Show when=move || is_running.get() || (is_outdated.get() && editor.plan.read().is_some())><RunButton /></Show>
            </Toolbar>
            {embed.takes_files.then(|| view! { <UserFileDropZone /><UserDatasetSettings /> })}
            <div class="knobs">
                <For each=move || bindings.get() key=|binding| (binding.control.path.clone(), binding.label.clone())
                    children=|setting| view! { <ControlView setting runs_on_change=true /> } />
            </div>
            {(!accepts_any_file).then(|| view! { <DataPrompt /> })}
            {first_error}
            <Show when=move || is_running.get()><RunProgress /></Show>
            <Show when=move || summary.read().is_some() || is_running.get()>
                <h1 class:faded=is_outdated aria-live="polite">{move || summary.get().map(|summary| summary.headline)}</h1>
            </Show>
            <div class="outcome" class:faded=is_outdated hidden=move || summary.read().is_none()>
                <p class="lead">{move || summary.get().map(|summary| summary.detail)}</p>
                <StudyAssumptions />
                <div>{tabs}</div>
                {move || current_view.get().map(|id| view! { <div class=id.name()><ResultView view=View::from_id(id) /></div> })}
            </div>
        </main>
    }
}

/// The target in the reader's own file, and the settings that were changed to fit that file.
#[component]
fn UserDatasetSettings() -> impl IntoView {
    let (store, editor) = (use_embed(), use_editor());
    let targets = Memo::new(move |_| {
        store.user_file.get().filter(|file| store.is_user_dataset(file))?;
        store.list_targets(&*editor.table.get()?).ok()
    });
    let render_option = move |name: String| {
        let (value, label) = (name.clone(), name.clone());
        view! { <option value=value prop:selected=move || store.get_target() == name>{label}</option> }
    };
    let adjustments = move || {
        let (original, document) = (store.create_controlled_experiment(), editor.document.get());
        document.get_text("data.time")?;
        let mut adjusted = original.clone();
        for path in WINDOW_PATHS.map(JsonPath::from_dotted) {
            adjusted.set(&path, document.get(&path).cloned());
        }
        let changes = Some(describe_changes(&original, &adjusted)).filter(|changes| !changes.is_empty())?;
        Some(
            view! { <p class="caption">"These settings were changed to fit your file. "{changes.join(". ")}"."</p> },
        )
    };
    view! {
        <Show when=move || targets.read().is_some()>
            <div class="row user-target">
                <label for="user-target">"Predict"</label>
                <select id="user-target" on:change=move |event| store.select_target(&event_target_value(&event))>
                    {move || targets.get().into_iter().flatten().map(render_option).collect_view()}
                </select>
            </div>
            {adjustments}
        </Show>
    }
}
