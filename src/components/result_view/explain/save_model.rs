//! Saves a model of the selected run as a model file.

use std::sync::Arc;

use holdout_protocol::FinalizeRequest;
use holdout_spec::{Diagnostic, Status};
use holdout_storage::{ModelFile, VersionedFormat};
use leptos::prelude::*;

use super::client::{ExplainContext, ExplainResource, RequestStatus, spawn_latest, track_explain_context};
use crate::components::dialog::Dialog;
use crate::context::{use_pool, use_runner};
use crate::platform::browser::download_file;
use crate::platform::workers::WorkerPool;

/// `model` is preselected, or else the model that the resamples chose.
#[component]
pub fn SaveModelDialog(
    is_open: RwSignal<bool>,
    model: Signal<Option<String>>,
    from_all_rows: RwSignal<bool>,
) -> impl IntoView {
    view! { <Dialog title="Save a model file" is_open><DialogContent model from_all_rows /></Dialog> }
}

#[component]
fn DialogContent(model: Signal<Option<String>>, from_all_rows: RwSignal<bool>) -> impl IntoView {
    let (context, runner) = (track_explain_context(), use_runner());
    move || match context.get() {
        Ok(context) => view! { <SaveForm context model=model.get_untracked() from_all_rows /> }.into_any(),
        Err(reason) => {
            let has_run = runner.selected_run.read().is_some();
            view! { <p class="caption">{if has_run { reason } else { "Run the study first.".into() }}</p> }
                .into_any()
        }
    }
}

#[component]
fn SaveForm(
    context: Arc<ExplainContext>,
    model: Option<String>,
    from_all_rows: RwSignal<bool>,
) -> impl IntoView {
    let results = context.results.clone();
    let fitted =
        results.models.iter().filter(|(_, model)| model.status == Status::Done).map(|(name, _)| name);
    // As on the command line, test scores play no part in the default.
    let preferred =
        model.iter().chain(&results.chosen).chain(fitted.clone().filter(|name| !results.is_baseline(name)));
    let initial = preferred.chain(fitted.clone()).next().cloned().unwrap_or_default();
    let options = fitted
        .map(|name| view! { <option value=name.clone() selected={*name == initial}>{name.clone()}</option> })
        .collect_view();

    let (pool, resource) = (use_pool(), ExplainResource::default());
    let (selected, submitted, message) = (RwSignal::new(initial), RwSignal::new(None), RwSignal::new(None));
    // Closing the dialog cancels the fit.
    spawn_latest(move || {
        let (context, submitted): (_, Option<(String, bool)>) = (context.clone(), submitted.get());
        resource.progress.set(submitted.is_some().then_some(0.0));
        message.set(None);
        async move {
            let Some((name, from_all_rows)) = submitted else { return };
            let result = download_model(pool, &context, &name, from_all_rows).await;
            resource.diagnostic.try_set(result.as_ref().err().map(Diagnostic::to_string));
            resource.progress.try_set(None);
            message.try_set(result.ok());
        }
    });
    view! {
        <p class="caption">"A model file makes predictions without the study. It contains training data only if the model needs it, as nearest neighbours and some time series models do."</p>
        <div class="row">
            <label class="inline">"Model"<select on:change=move |event| selected.set(event_target_value(&event))>{options}</select></label>
            <label class="inline"><input type="checkbox" bind:checked=from_all_rows />"Fit it on the test set too"</label>
            <button class="primary" on:click=move |_| submitted.set(Some((selected.get(), from_all_rows.get())))>"Save the model"</button>
        </div>
        <RequestStatus resource />
        <p aria-live="polite">{move || message.get()}</p>
    }
}

/// Fits the model `name` and downloads its file. Returns the confirmation to show.
async fn download_model(
    pool: WorkerPool,
    context: &ExplainContext,
    name: &str,
    from_all_rows: bool,
) -> Result<String, Diagnostic> {
    let ExplainContext { results, data, study } = context;
    let request =
        FinalizeRequest::new(study, results, name, from_all_rows, data.parsed.inferred_options.clone())?;
    let model = pool.execute_request(request, Some(data), &|_| {}).await?;
    let file = ModelFile::new(results, name, from_all_rows, model).map_err(Diagnostic::from_message)?;
    let file_name = format!("{} {name}{}", results.title, ModelFile::EXTENSION);
    download_file(file_name.trim(), "application/octet-stream", &file.to_bytes());
    Ok(format!("Saved. {}", file.describe_training_rows()))
}
