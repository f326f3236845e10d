use gloo::file::FileList;
use holdout_weights::{CHRONOS_2, format_megabytes};
use leptos::prelude::*;
use leptos::task::spawn_local;
use web_sys::HtmlInputElement;

use super::installer::{Activity, PROMPT_ID};
use crate::context::{use_forecaster, use_weights_installer};
use crate::platform::device_flags::DeviceFlag;

/// A panel that is shown on every page while a request waits for the weights, and when the user opens it.
///
/// It is not modal, because a link or an embed can open it without a click.
#[component]
pub fn WeightsPrompt() -> impl IntoView {
    let installer = use_weights_installer();
    let is_visible = Memo::new(move |_| installer.is_prompt_visible());
    move || is_visible.get().then(|| untrack(render_panel))
}

fn render_panel() -> AnyView {
    let installer = use_weights_installer();
    let is_idle = Memo::new(move |_| installer.activity.get() == Activity::Idle);
    let has_weights = Memo::new(move |_| installer.has_weights() == Some(true));
    installer.refresh_status();
    if is_idle.get() && !has_weights.get() {
        spawn_local(installer.update_source());
    }
    let description = move || {
        let (source_name, size) =
            (installer.source.get().get_name(), format_megabytes(CHRONOS_2.get_int8_size()));
        match installer.activity.get() {
            Activity::Downloading => format!("Downloading the weights from {source_name}."),
            Activity::Importing => "Checking the chosen files.".into(),
            Activity::Idle if !has_weights.get() => format!(
                "This pretrained model needs its weights. They are downloaded once from {source_name}, and take {size} \
                 on this device. Your data is not sent anywhere."
            ),
            Activity::Idle if installer.weights.has_unsaved_shards() => {
                "The browser's storage is blocked or full, so the weights are kept only until you close this tab.".into()
            }
            Activity::Idle => format!("The weights are on this device ({size}), so Chronos-2 also works offline."),
        }
    };
    let controls = move || {
        if is_idle.get() { untrack(|| render_actions(has_weights)) } else { untrack(render_progress) }
    };
    view! {
        <section class="card weights-prompt" id=PROMPT_ID tabindex="-1" aria-labelledby="weights-title">
            <h2 id="weights-title">"Chronos-2"</h2>
            <p role="status">{description}</p>
            {move || installer.error.get().map(|message| view! { <p class="banner faulty" role="alert">{message}</p> })}
            {controls}
            <small>
                {format!("{} publishes the weights under the ", CHRONOS_2.publisher)}
                <a href="manual/licences.html#chronos-2" target="_blank" rel="noopener">{format!("{} licence", CHRONOS_2.licence)}</a>
                "."
            </small>
        </section>
    }
    .into_any()
}

fn render_progress() -> AnyView {
    let installer = use_weights_installer();
    let progress = Memo::new(move |_| installer.get_progress());
    let label = move || {
        let (completed, total) = progress.get();
        let is_downloading = installer.activity.get() == Activity::Downloading;
        is_downloading.then(|| format!("{} of {}", format_megabytes(completed), format_megabytes(total)))
    };
    view! {
        <div class="row">
            <progress aria-label="Progress of the weights" value=move || progress.get().0 as f64 / progress.get().1 as f64></progress>
            <span>{label}</span>
            <button on:click=move |_| installer.stop_task()>"Stop"</button>
        </div>
    }
    .into_any()
}

fn render_actions(has_weights: Memo<bool>) -> AnyView {
    let (installer, forecaster) = (use_weights_installer(), use_forecaster());
    let download_label = move || match installer.has_any_shard() {
        true => format!("Resume ({} left)", installer.format_download_size()),
        false => format!("Download ({})", installer.format_download_size()),
    };
    let start_download = move |_| {
        installer.start_download();
        installer.open_and_focus_prompt();
    };
    let import_files = move |event| {
        let input: HtmlInputElement = event_target(&event);
        let files = input.files().map(|files| FileList::from(files).to_vec()).unwrap_or_default();
        // Resets the input, so that choosing the same files again fires `change`.
        input.set_value("");
        if !files.is_empty() {
            installer.import_files(files);
        }
    };
    let directory_input = NodeRef::<leptos::html::Input>::new();
    directory_input.on_load(|input| _ = input.set_attribute("webkitdirectory", ""));
    // Without the weights, the quick forecast would ask for them again on the next visit.
    let turn_off_pretrained = move || {
        if forecaster.options.read_untracked().pretrained {
            forecaster.update_options(|options| options.pretrained = false);
        }
        DeviceFlag::PRETRAINED.save_value(false);
    };
    let delete_weights = move |_| {
        turn_off_pretrained();
        spawn_local(installer.delete_weights());
    };
    let close_prompt = move |_| {
        if !has_weights.get_untracked() {
            turn_off_pretrained();
        }
        installer.close_prompt();
    };
    view! {
        <div class="row" hidden=has_weights>
            <button class="primary" on:click=start_download>{download_label}</button>
            <label class="button">"Choose files"<input class="unseen" type="file" accept=".safetensors" multiple on:change=import_files /></label>
            <label class="button">"Choose a folder"<input class="unseen" type="file" node_ref=directory_input on:change=import_files /></label>
        </div>
        <div class="row">
            <button on:click=close_prompt>{move || if installer.weights.has_waiters() { "Continue without it" } else { "Close" }}</button>
            <button hidden=move || !installer.has_any_shard() on:click=delete_weights>"Delete the weights"</button>
        </div>
    }
    .into_any()
}
