//! The controls of a step, and the runs that they start.

use gloo::timers::callback::Timeout;
use holdout_spec::ExperimentJson;
use holdout_storage::bind_controls;
use leptos::prelude::*;

use super::context::use_lesson_store;
use crate::components::control::ControlView;
use crate::components::run_controls::{RunButton, RunProgress};
use crate::context::{use_editor, use_runner};

/// Delays the run, so that typing a number digit by digit starts only one.
const DEBOUNCE_MS: u32 = 120;

/// Runs the lesson's experiment whenever it changes. `children` are rendered after the controls.
#[component]
pub fn StepControls(
    step: usize,
    #[prop(into)] start: Signal<ExperimentJson>,
    children: Children,
) -> impl IntoView {
    let store = use_lesson_store();
    let (editor, runner) = (use_editor(), use_runner());
    let has_data = Memo::new(move |_| editor.table.read().is_some());
    Effect::new(move |previous_timeout: Option<Timeout>| {
        editor.document.track();
        has_data.track();
        runner.stop_run();
        Timeout::new(if previous_timeout.is_some() { DEBOUNCE_MS } else { 0 }, move || {
            runner.start_run_if_short()
        })
    });

    let controls = Memo::new(move |_| {
        store
            .lesson
            .read()
            .steps
            .get(step)
            .map(|lesson_step| lesson_step.controls.clone())
            .unwrap_or_default()
    });
    let settings = Memo::new(move |_| bind_controls(&start.read(), &controls.read()));
    let is_running = runner.is_running;
    let can_run = move || {
        runner.get_current_run().is_none()
            && editor.plan.read().is_some()
            && editor.diagnostics.read().is_empty()
    };
    let render_control = |setting| view! { <ControlView setting /> };
    view! {
        <div class="step-controls" class:card=move || !settings.read().is_empty()>
            <div class="knobs">{move || settings.get().into_iter().map(render_control).collect_view()}</div>
            <div class="row">{children()}<Show when=move || is_running.get() || can_run()><RunButton /></Show></div>
            <div class="step-progress"><Show when=move || is_running.get()><RunProgress /></Show></div>
        </div>
    }
}
