//! `await window.holdout.run(experiment, {device, workers})`

use std::num::NonZeroUsize;
use std::pin::pin;

use futures::future::select;
use gloo::timers::future::TimeoutFuture;
use holdout_spec::ExperimentJson;
use holdout_study::DeviceChoice;
use holdout_workspace::{ComputeClient, STOPPED_MESSAGE};
use js_sys::{JSON, Object, Promise, Reflect};
use leptos::prelude::*;
use serde::Deserialize;
use wasm_bindgen::prelude::*;

use super::workers::get_default_worker_count;
use crate::context::{use_blobs, use_compute, use_editor, use_route_loader, use_runner, use_session};

/// How long a call waits for the table and the plan before it opens the experiment.
const PREFETCH_TIMEOUT_MS: u32 = 200;

#[derive(Default, Deserialize)]
#[serde(deny_unknown_fields)]
struct Options {
    device: Option<DeviceChoice>,
    workers: Option<NonZeroUsize>,
}

pub fn install_js_api() {
    let (blobs, compute, editor) = (use_blobs(), use_compute(), use_editor());
    let (runner, session, route_loader) = (use_runner(), use_session(), use_route_loader());
    let call_count = StoredValue::new(0_usize);
    let run_experiment = move |experiment: JsValue, options: JsValue| async move {
        let document =
            ExperimentJson::parse(&to_json(&experiment)).map_err(|diagnostic| diagnostic.to_string())?;
        let options: Option<Options> =
            serde_json::from_str(&to_json(&options)).map_err(|error| format!("options: {error}"))?;
        let Options { device, workers } = options.unwrap_or_default();
        // Waits for the route to load, because opening its workspace would replace this run.
        while route_loader.is_loading.get_untracked() {
            TimeoutFuture::new(20).await;
        }
        runner.set_device(device.unwrap_or_default());
        compute.set_worker_count(workers.map_or_else(get_default_worker_count, NonZeroUsize::get));
        // What a URL serves may have changed since the last call.
        blobs.allow_download(document.get_text("data.source").unwrap_or_default());

        // A call is abandoned if a later one starts while it prefetches.
        *call_count.write_value() += 1;
        let call_number = call_count.get_value();
        let is_latest = move || call_number == call_count.get_value();
        prefetch_plan(compute, &document, move |fraction| {
            if is_latest() {
                editor.report_read_progress(Some(fraction));
            }
        })
        .await;
        if !is_latest() {
            return Err(STOPPED_MESSAGE.to_owned());
        }
        if document.get_text("data.source") == editor.document.get_untracked().get_text("data.source") {
            editor.replace_document(document);
        } else {
            session.open_study(document);
        }
        let results = runner.run_document().await?;
        serde_json::to_string(&results.without_in_sample_predictions()).map_err(|error| error.to_string())
    };
    let run = Closure::<dyn Fn(JsValue, JsValue) -> Promise>::new(move |experiment, options| {
        wasm_bindgen_futures::future_to_promise(async move {
            JSON::parse(&run_experiment(experiment, options).await.map_err(|message| JsError::new(&message))?)
        })
    });
    let api = Object::new();
    _ = Reflect::set(&api, &"run".into(), &run.into_js_value());
    _ = Reflect::set(&window(), &"holdout".into(), &api);
}

fn to_json(value: &JsValue) -> String {
    JSON::stringify(value).ok().and_then(|text| text.as_string()).unwrap_or("null".into())
}

/// Starts reading and planning before the page renders, since rendering blocks the messages to the workers.
///
/// The results are cached, so the run gets them or their errors.
async fn prefetch_plan(
    compute: ComputeClient,
    document: &ExperimentJson,
    on_progress: impl Fn(f64) + 'static,
) {
    let prefetch =
        async { compute.build_plan(document, &compute.load_table(document, on_progress).await?).await };
    select(pin!(prefetch), TimeoutFuture::new(PREFETCH_TIMEOUT_MS)).await;
}
