//! The message loop of the GPU workers.

use holdout_neural::Trainer;
use holdout_protocol::{FromWorker, ToWorker};

use crate::{PageConnection, send_message};

unsafe extern "C" {
    fn __wasm_call_ctors();
}

/// Opens the GPU, and replies to each message with the encoded result of `run_job`. An error ends the worker.
///
/// It must be the first call in `main`.
pub fn start_gpu_worker(
    mut run_job: impl AsyncFnMut(ToWorker, &Trainer, &PageConnection) -> Result<Vec<u8>, String> + 'static,
) {
    // Unless the module calls its constructors itself, the linker reruns them on every call into it, which
    // makes training a hundred times slower.
    // SAFETY: they only register burn's kernels, and nothing has run before them.
    unsafe { __wasm_call_ctors() };
    let serve_jobs = async move {
        let page = PageConnection::open();
        let trainer = Trainer::gpu().await?;
        send_message(&FromWorker::Ready);
        while let Some(message) = page.receive().await {
            send_message(&FromWorker::Trained(run_job(message, &trainer, &page).await?));
        }
        Ok::<_, String>(())
    };
    wasm_bindgen_futures::spawn_local(async {
        if let Err(reason) = serve_jobs.await {
            send_message(&FromWorker::Fatal(reason));
        }
    });
}
