use futures::lock::Mutex;
use holdout_protocol::{FromWorker, ToWorker};
use holdout_spec::{Runtime, TrainingHistory};
use js_sys::{Function, Promise};
use leptos::prelude::window;
use wasm_bindgen::JsCast;
use wasm_bindgen_futures::JsFuture;

use super::worker::{Worker, WorkerFailure};
use crate::platform::browser::{get_error_message, get_property};
use crate::platform::weights::WeightsStore;

/// The single GPU worker, which is loaded when a run first needs it, and whether it is the extended one.
#[derive(Default)]
pub(super) struct GpuWorker(Mutex<Option<(Worker, bool)>>);

impl GpuWorker {
    /// A software adapter is far slower than the CPU workers, so it is an error unless `allows_software`.
    pub async fn start_worker(&self, runtime: Runtime, allows_software: bool) -> Result<(), String> {
        let gpu = get_property(&window().navigator(), "gpu");
        let request_adapter: Function =
            get_property(&gpu, "requestAdapter").dyn_into().map_err(|_| "this browser has no WebGPU")?;
        let request: Promise = request_adapter.call0(&gpu).map_err(get_error_message)?.unchecked_into();
        let adapter = JsFuture::from(request).await.map_err(get_error_message)?;
        if adapter.is_null() {
            return Err("the browser found no graphics adapter".into());
        }
        if get_property(&get_property(&adapter, "info"), "isFallbackAdapter").is_truthy() && !allows_software
        {
            return Err("the only adapter is emulated in software".into());
        }
        let mut slot = self.0.lock().await;
        let needs_extended = runtime != Runtime::Core;
        slot.take_if(|(_, is_extended)| needs_extended && !*is_extended);
        if slot.is_none() {
            let name = if needs_extended { "extended-gpu-worker" } else { "gpu-worker" };
            let worker = Worker::start(name).await.map_err(|failure| match failure {
                WorkerFailure::Load(_) => "its code could not be loaded".to_owned(),
                WorkerFailure::Crash(reason) => reason,
            })?;
            *slot = Some((worker, needs_extended));
        }
        Ok(())
    }

    /// Terminates the worker if it is idle, which frees its memory.
    pub fn stop_idle_worker(&self) {
        self.0.try_lock().map(|mut slot| slot.take());
    }

    /// Runs `job` and returns its encoded result. After a failure, returns `None` until [`Self::start_worker`] is called again.
    pub async fn run_job(
        &self,
        job: &ToWorker,
        weights: WeightsStore,
        on_training: &dyn Fn(TrainingHistory),
    ) -> Option<Vec<u8>> {
        let mut slot = self.0.lock().await;
        // Moved out of the slot, so that an error or a cancellation terminates the worker.
        let (mut worker, is_extended) = slot.take()?;
        worker.send(job).ok()?;
        loop {
            let message = worker
                .receive()
                .await
                .inspect_err(|reason| leptos::logging::warn!("The GPU failed: {reason}"));
            match message.ok()? {
                FromWorker::TrainingProgress(history) => on_training(*history),
                FromWorker::NeedsWeights => worker.send_weights(weights).await.ok()?,
                FromWorker::Trained(trained) => {
                    *slot = Some((worker, is_extended));
                    return Some(trained);
                }
                _ => return None,
            }
        }
    }
}
