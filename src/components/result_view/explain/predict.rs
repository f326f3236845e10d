//! Predicts the rows of a second file.

use std::sync::Arc;

use holdout_authoring::get_source_title;
use holdout_protocol::explain::{Explanation, NewRows};
use holdout_report::explain::{build_prediction_cards, build_spreadsheet};
use holdout_storage::ModelFile;
use leptos::prelude::*;

use super::client::{ExplainClient, RequestStatus};
use super::save_model::SaveModelDialog;
use super::source::PredictionSource;
use super::typed::TypedRow;
use crate::components::card::Cards;
use crate::components::files::{FileButton, set_drop_handler};
use crate::components::switch::Switch;
use crate::context::{use_blobs, use_downloader, use_notifications, use_runner};
use crate::platform::downloads::save_csv;
use crate::platform::uploads::read_file_bytes;

#[component]
pub fn Predict(client: ExplainClient) -> impl IntoView {
    let from_all_rows = use_runner().local_state.create_signal("from_all_rows");
    let (source, is_saving) = (PredictionSource::Run { client, from_all_rows }, RwSignal::new(false));
    let options = vec![(false, "Training set".to_owned()), (true, "All rows".to_owned())];
    view! {
        <div class="row controls">
            <span>"Fit on"</span>
            <Switch label="Fit on" options value=from_all_rows pick=move |all| from_all_rows.set(all) />
            <button on:click=move |_| is_saving.set(true)>"Save the model"</button>
        </div>
        <SaveModelDialog is_open=is_saving model=client.model.into() from_all_rows />
        <FilePrediction source is_series=false />
        <TypedRow source />
    }
}

#[component]
pub fn ModelFilePrediction(file: StoredValue<Arc<ModelFile>>) -> impl IntoView {
    let (source, is_series) = (PredictionSource::File(file), file.read_value().model.is_series);
    view! {
        <FilePrediction source is_series />
        {(!is_series).then(|| view! { <TypedRow source /> })}
    }
}

#[component]
fn FilePrediction(source: PredictionSource, is_series: bool) -> impl IntoView {
    let (notifications, downloader) = (use_notifications(), use_downloader());
    let (blobs, local_state) = (use_blobs(), source.get_local_state());
    let read_file = move |chosen: web_sys::File| {
        let chosen = gloo::file::File::from(chosen);
        notifications.spawn_with_alert(async move {
            local_state
                .set_new_rows(Some(blobs.create_file(&chosen.name(), read_file_bytes(&chosen).await?)));
            Ok(())
        });
    };
    set_drop_handler(read_file);
    let resource = source.create_resource(Signal::derive(move || {
        Some(NewRows::File(local_state.get_new_rows()?.bytes().to_vec()))
    }));
    let cards = Signal::derive(move || {
        let Some((model, explanation)) = resource.explanation.get() else { return Vec::new() };
        let Explanation::Predicted(predictions) = &*explanation else { return Vec::new() };
        build_prediction_cards(&model, predictions)
    });
    let requirement = match is_series {
        true => {
            "The file must contain the series from the start of the training data, followed by any new rows. It stays on your device."
        }
        false => {
            "The file must contain the model's feature columns, in any order. The target is not required. The file stays on your device."
        }
    };
    let name = move || local_state.get_new_rows().map(|file| file.source);
    let remove_file = move || {
        local_state.set_new_rows(None);
        resource.explanation.set(None);
        resource.diagnostic.set(None);
    };
    let download = move || {
        let (_, answer) = resource.explanation.get()?;
        let Explanation::Predicted(predictions) = &*answer else { return None };
        Some((
            format!("{} predictions", get_source_title(&name()?).split('.').next()?),
            build_spreadsheet(predictions),
        ))
    };
    let csv = move |_| download().into_iter().for_each(|(name, sheet)| save_csv(&name, &sheet));
    let xlsx =
        move |_| download().into_iter().for_each(|(name, sheet)| downloader.save_workbook(name, sheet));
    view! {
        <section class="card">
            <h2>"Predict the rows of a file"</h2>
            <p class="caption">{requirement}</p>
            <div class="row actions">
                <FileButton label="Choose a file to predict" primary=true on_file=Callback::new(read_file) />
                <span class="caption">{move || name().unwrap_or("or drop it here".into())}</span>
                <button class="quiet" hidden=move || name().is_none() on:click=move |_| remove_file()>"Remove the file"</button>
                <Show when=move || resource.explanation.read().is_some() && resource.progress.read().is_none()>
                    <button on:click=csv>"CSV file"</button>
                    <button on:click=xlsx>"Excel workbook"</button>
                </Show>
            </div>
        </section>
        <RequestStatus resource />
        <div class:faded=move || resource.progress.read().is_some()><Cards cards /></div>
    }
}
