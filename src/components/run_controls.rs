use holdout_report::numbers::format_duration;
use leptos::prelude::*;

use crate::context::{use_compute, use_editor, use_runner};

#[component]
pub fn RunButton() -> impl IntoView {
    let (compute, editor, runner) = (use_compute(), use_editor(), use_runner());
    let is_running = runner.is_running;
    let estimate = Memo::new(move |_| {
        let study = editor.plan.get().filter(|_| editor.diagnostics.read().is_empty())?;
        Some(format!(" · about {}", format_duration(compute.estimate_seconds(&study))))
    });
    view! {
        <button class="primary run" class:stop=is_running on:click=move |_| if is_running.get() { runner.stop_run() } else { runner.start_run() }>
            {move || if is_running.get() { "Stop".into() } else { format!("Run{}", estimate.get().unwrap_or_default()) }}
        </button>
    }
}

#[component]
pub fn RunProgress() -> impl IntoView {
    let progress = use_runner().progress;
    let device = Memo::new(move |_| progress.get()?.device);
    let left = move || {
        progress.get()?.seconds_left.map(|seconds| format!("about {} left", format_duration(seconds)))
    };
    view! {
        <div class="running">
            <progress aria-label="Progress of the run" value=move || progress.get().map_or(0.0, |progress| progress.fraction)></progress>
            <span>{move || left().unwrap_or("starting".into())}</span>
        </div>
        <p class="help" hidden=move || device.get().is_none()>{move || device.get().map(|run_info| format!("Networks train on {}.", run_info.format_device()))}</p>
    }
}
