//! The workbench's layout: the toolbar and the navigation between the six steps.

mod code_export;
mod compute_settings;
mod export_menu;
mod steps;

use holdout_report::summaries;
use holdout_spec::text::pluralize;
use holdout_study::ExperimentPlan;
use holdout_workspace::{Editor, Route, Runner, Step};
use leptos::prelude::*;

use self::compute_settings::ComputeSettings;
use self::export_menu::StudyExportMenu;
use self::steps::{StepView, ViewLinks};
use super::lessons::CreateLessonButton;
use crate::components::files::FileButton;
use crate::components::links::{Brand, ManualLink};
use crate::components::run_controls::RunButton;
use crate::components::save_status::AutosaveStatus;
use crate::components::sharing::ShareButton;
use crate::components::theme::ProjectorButton;
use crate::context::{use_editor, use_router, use_runner};
use crate::platform::browser::is_typing;

#[component]
pub fn WorkbenchPage() -> impl IntoView {
    let (router, editor, runner) = (use_router(), use_editor(), use_runner());
    let step = Memo::new(
        move |_| if let Route::Study { step, .. } = router.route.get() { step } else { Step::Data },
    );
    let link = move |(index, link_step): (usize, Step)| {
        let error_count = Memo::new(move |_| {
            editor
                .diagnostics
                .read()
                .iter()
                .filter(|diagnostic| Step::from_path(&diagnostic.path) == link_step)
                .count()
        });
        let summary = move || match error_count.get() {
            0 => summarize_step(editor, runner, link_step),
            1 => "1 setting needs attention".into(),
            count => format!("{count} settings need attention"),
        };
        view! {
            <a href=link_step.to_route().to_href() aria-current=move || (step.get() == link_step).then_some("step") class:faulty=move || error_count.get() != 0>
                <strong><span>{index + 1}</span>{link_step.label()}</strong>
                <small>{summary}</small>
            </a>
        }
    };
    // Projector mode hides the sidebar until it is opened.
    let is_sidebar_open = RwSignal::new(false);
    let keys = window_event_listener(leptos::ev::keydown, move |event| {
        if (event.ctrl_key() || event.meta_key())
            && event.key().eq_ignore_ascii_case("z")
            && !is_typing(&event)
        {
            if event.shift_key() { editor.redo() } else { editor.undo() }
        }
    });
    on_cleanup(move || keys.remove());
    view! {
        <header class="top workbench-top">
            <button class="quiet sidebar-toggle" aria-label="Navigation" aria-expanded=move || is_sidebar_open.get().to_string() on:click=move |_| is_sidebar_open.update(|is_open| *is_open = !*is_open)>"☰"</button>
            <Brand />
            <span class="title">{move || editor.document.read().get_text("title").unwrap_or_default().to_owned()}</span>
            <AutosaveStatus />
            <div class="tools">
                <button popovertarget="more" aria-label="More">"⋯"</button>
                <div class="card popover menu" id="more" popover="auto">
                    <button class="quiet" disabled=move || !editor.can_undo() on:click=move |_| editor.undo()>"Undo"</button>
                    <button class="quiet" disabled=move || !editor.can_redo() on:click=move |_| editor.redo()>"Redo"</button>
                    <FileButton label="Open a file" />
                    <ComputeSettings />
                    <ManualLink />
                </div>
                <ProjectorButton />
                <StudyExportMenu />
                <ShareButton actions=CreateLessonButton />
                <RunButton />
            </div>
        </header>
        <div class="workbench">
            <div class="sidebar" class:open=is_sidebar_open>
                <nav class="steps" aria-label="Steps">{Step::ALL.into_iter().enumerate().map(link).collect_view()}</nav>
                <Show when=move || step.get() == Step::Results><ViewLinks /></Show>
            </div>
            <main>{move || view! { <StepView step=step.get() /> }}</main>
        </div>
    }
}

fn summarize_step(editor: Editor, runner: Runner, step: Step) -> String {
    let summarize_plan = |summarize: fn(&ExperimentPlan) -> String| {
        editor.plan.read().as_deref().map(summarize).unwrap_or_default()
    };
    match step {
        Step::Data => editor.table.read().as_ref().map_or(String::new(), |data| {
            let table = &data.parsed.table;
            let frequency = summarize_plan(|study| {
                if study.metadata.is_tabular() {
                    return String::new();
                }
                format!("{} · ", holdout_spec::text::capitalize(&study.metadata.frequency.to_string()))
            });
            format!(
                "{frequency}{} · {}",
                pluralize(table.row_count(), "row"),
                pluralize(table.columns.len(), "column")
            )
        }),
        Step::Target => summarize_plan(summaries::summarise_target),
        Step::Split => summarize_plan(summaries::summarise_split),
        Step::Recipe => summaries::summarise_recipe(&editor.document.read()),
        Step::Models => summarize_plan(summaries::summarise_models),
        Step::Results => match (runner.progress.get(), runner.selected_run.get()) {
            (Some(progress), _) => format!("Running, {:.0}%", 100.0 * progress.fraction),
            (_, None) => "Not run yet".into(),
            (_, Some(record)) if runner.is_outdated(&record) => "Out of date".into(),
            (_, Some(record)) if !record.results.is_complete() => "Stopped".into(),
            (_, Some(record)) => match holdout_report::find_best_models(&record.results)[..] {
                [] => "No model was fitted".into(),
                [only] => format!("{only} leads"),
                ref several => format!("{} models are tied", several.len()),
            },
        },
    }
}
