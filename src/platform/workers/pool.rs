//! The CPU workers. They hold no state that the page cannot resend, so any of them can be terminated at any time.

use std::cell::RefCell;
use std::collections::VecDeque;
use std::rc::Rc;
use std::sync::Arc;

use futures::FutureExt;
use futures::future::{LocalBoxFuture, ready};
use futures::lock::Mutex;

use holdout_codec::{DecodeError, decode, encode, hash_value};
use holdout_dataset::DatasetRequest;
use holdout_evaluation::SignificanceRequest;
use holdout_protocol::explain::{ExplainQuery, ExplainRequest, Explanation};
use holdout_protocol::explore::{ExploreRequest, ExploreResult};
use holdout_protocol::{AnyRequest, FromWorker, ReadRequest, Request, ShardDownload, ToWorker};
use holdout_spec::{Diagnostic, Runtime, SignificanceTests, TrainingHistory};
use holdout_table::{ParsedTable, ReadOptions};
use holdout_workspace::LoadedTable;
use js_sys::Uint8Array;
use leptos::prelude::*;
use send_wrapper::SendWrapper;

use super::gpu::GpuWorker;
use super::semaphore::Semaphore;
use super::worker::{Worker, WorkerFailure};
use crate::platform::browser::{get_core_count, get_memory_budget};
use crate::platform::weights::{MISSING_WEIGHTS_REASON, WeightsStore};

/// Wasm memory never shrinks, so a worker that has parsed a file larger than this is terminated.
pub(super) const LARGE_FILE_BYTES: usize = 50_000_000;

const MAX_CACHED_EXPLANATIONS: usize = 40;

/// A table as encoded messages to a worker. It is a [`LoadedTable`]'s `backend_data`.
pub(super) type TableChunks = SendWrapper<Vec<Uint8Array>>;

type PendingWorker = LocalBoxFuture<'static, Result<Worker, WorkerFailure>>;

pub fn get_default_worker_count() -> usize {
    // A tablet may have many cores and little memory.
    get_core_count().min(16).min((get_memory_budget() / 250e6) as usize).max(1)
}

/// Returns how many workers may hold Chronos-2's weights, at up to 500 MB each.
fn get_max_pretrained_worker_count() -> usize {
    ((get_memory_budget() / 500e6) as usize).clamp(1, 4)
}

pub(super) enum WorkerError {
    /// The request failed, or the worker's code could not be loaded.
    Request(Diagnostic),
    /// The worker crashed twice, the second time for this reason.
    Crash(String),
}

impl From<WorkerError> for Diagnostic {
    fn from(error: WorkerError) -> Self {
        match error {
            WorkerError::Request(diagnostic) => diagnostic,
            WorkerError::Crash(reason) => Diagnostic::from_message(format!(
                "A worker failed, possibly because it ran out of memory: {reason}."
            )),
        }
    }
}

impl From<WorkerFailure> for WorkerError {
    fn from(failure: WorkerFailure) -> Self {
        match failure {
            WorkerFailure::Load(message) => Self::Request(Diagnostic::from_message(message)),
            WorkerFailure::Crash(reason) => Self::Crash(reason),
        }
    }
}

impl From<DecodeError> for WorkerError {
    fn from(error: DecodeError) -> Self {
        Self::Crash(error.to_string())
    }
}

/// What a worker reports before its response.
pub(super) enum WorkerEvent {
    Progress(f64),
    Training(TrainingHistory),
}

struct PoolState {
    /// For each [`Runtime`], its idle workers, including those that are still starting. The last is used first.
    idle: [RefCell<Vec<PendingWorker>>; 3],
    /// A request of [`Runtime::Pretrained`] holds a permit, which bounds the number of workers of that runtime.
    pretrained_permits: Semaphore,
    weights: WeightsStore,
    gpu: Rc<GpuWorker>,
    /// Serialises exploration queries, so that one worker prepares the table and answers all of them.
    explore_lock: Mutex<()>,
    /// The latest explanations by the hash of their request, newest first.
    explanations: RefCell<VecDeque<(u64, Arc<Explanation>)>>,
}

impl PoolState {
    fn get_idle_workers(&self, runtime: Runtime) -> &RefCell<Vec<PendingWorker>> {
        &self.idle[runtime as usize]
    }
}

/// Executes requests on Web Workers. Dropping a request's future terminates its worker.
#[derive(Clone, Copy)]
pub struct WorkerPool(StoredValue<Rc<PoolState>, LocalStorage>);

impl WorkerPool {
    pub fn new(weights: WeightsStore) -> Self {
        Self(StoredValue::new_local(Rc::new(PoolState {
            idle: Default::default(),
            pretrained_permits: Semaphore::new(get_max_pretrained_worker_count()),
            weights,
            gpu: Rc::default(),
            explore_lock: Mutex::default(),
            explanations: RefCell::default(),
        })))
    }

    pub fn weights(self) -> WeightsStore {
        self.0.get_value().weights
    }

    /// Terminates the idle workers that may hold Chronos-2's weights.
    pub fn release_weights(self) {
        let state = self.0.get_value();
        state.get_idle_workers(Runtime::Pretrained).take();
        state.gpu.stop_idle_worker();
    }

    pub(super) fn gpu(self) -> Rc<GpuWorker> {
        self.0.get_value().gpu.clone()
    }

    /// Starts or terminates idle core workers until there are `count`, and leaves at most `count` of other runtimes.
    pub fn set_idle_count(self, count: usize) {
        let state = self.0.get_value();
        for mut idle in state.idle.iter().map(RefCell::borrow_mut) {
            let surplus = idle.len().saturating_sub(count);
            idle.drain(..surplus);
        }
        let mut idle = state.get_idle_workers(Runtime::Core).borrow_mut();
        while idle.len() < count {
            idle.insert(0, spawn_eager(start_cpu_worker(Runtime::Core)));
        }
    }

    /// Has the second idle worker load `table` and build `dataset`, while the first computes the plan's metadata.
    pub(super) fn prefetch_dataset(self, table: Arc<LoadedTable>, dataset: DatasetRequest) {
        let state = self.0.get_value();
        let mut idle = state.get_idle_workers(Runtime::Core).borrow_mut();
        let Some(index) = idle.len().checked_sub(2) else { return };
        let pending = idle.remove(index);
        let prefetch = async move {
            let mut worker = pending.await?;
            send_table(&mut worker, &table).await?;
            worker.send(&ToWorker::PrefetchDataset(Box::new(dataset)))?;
            Ok(worker)
        };
        idle.insert(index, spawn_eager(prefetch));
    }

    /// Executes `request` on an idle worker or a new one. `table` is the table that the request refers to.
    pub async fn execute_request<R: Request>(
        self,
        request: R,
        table: Option<&LoadedTable>,
        on_progress: &dyn Fn(f64),
    ) -> Result<R::Response, Diagnostic> {
        let on_event = |event| {
            if let WorkerEvent::Progress(fraction) = event {
                on_progress(fraction);
            }
        };
        let bytes = self.send_request(request.into(), table, &on_event).await?;
        Ok(R::decode_response(&bytes).map_err(WorkerError::from)?)
    }

    /// Returns the encoded response. Not generic, so that it is compiled once.
    pub(super) async fn send_request(
        self,
        request: AnyRequest,
        table: Option<&LoadedTable>,
        on_event: &dyn Fn(WorkerEvent),
    ) -> Result<Vec<u8>, WorkerError> {
        let (state, runtime) = (self.0.get_value(), request.get_runtime());
        let _permit = match runtime {
            Runtime::Pretrained if !state.weights.request_weights().await => {
                return Err(WorkerError::Request(Diagnostic::from_message(format!(
                    "{MISSING_WEIGHTS_REASON}."
                ))));
            }
            Runtime::Pretrained => Some(state.pretrained_permits.acquire_permit().await),
            Runtime::Core | Runtime::Extended => None,
        };
        let message = ToWorker::Request(request);
        self.with_worker(runtime, true, async |worker| {
            if let Some(table) = table {
                send_table(worker, table).await?;
            }
            worker.send(&message)?;
            let on_training = |history| on_event(WorkerEvent::Training(history));
            let run_gpu_job =
                async |job| ToWorker::Trained(state.gpu.run_job(&job, state.weights, &on_training).await);
            loop {
                match worker.receive().await? {
                    FromWorker::Response(bytes) => return Ok(Ok(bytes)),
                    FromWorker::Error(diagnostic) => return Ok(Err(diagnostic)),
                    FromWorker::Progress(fraction) => on_event(WorkerEvent::Progress(fraction)),
                    FromWorker::TrainingProgress(history) => on_training(*history),
                    FromWorker::Train(job) => worker.send(&run_gpu_job(ToWorker::Train(job)).await)?,
                    FromWorker::Forecast(job) => worker.send(&run_gpu_job(ToWorker::Forecast(job)).await)?,
                    FromWorker::NeedsWeights => worker.send_weights(state.weights).await?,
                    _ => {}
                }
            }
        })
        .await
    }

    /// Downloads and stores shards. `on_progress` receives the completed fraction of the first that is not yet stored.
    pub async fn download_shards(
        self,
        download: ShardDownload,
        on_progress: &dyn Fn(f64),
    ) -> Result<(), Diagnostic> {
        let message = ToWorker::Download(Box::new(download));
        let exchange = async |worker: &mut Worker| {
            worker.send(&message)?;
            loop {
                match worker.receive().await? {
                    FromWorker::Progress(fraction) => on_progress(fraction),
                    FromWorker::Shard(shard_index, bytes) => {
                        self.weights().write_shard(shard_index, bytes).await;
                        on_progress(0.0);
                    }
                    FromWorker::Response(_) => return Ok(Ok(())),
                    FromWorker::Error(diagnostic) => return Ok(Err(diagnostic)),
                    _ => {}
                }
            }
        };
        Ok(self.with_worker(Runtime::Extended, false, exchange).await?)
    }

    /// Returns `None` if `is_current` is false once the earlier queries have finished.
    pub async fn run_explore_request(
        self,
        request: ExploreRequest,
        table: &LoadedTable,
        is_current: impl Fn() -> bool,
    ) -> Option<Result<ExploreResult, Diagnostic>> {
        let state = self.0.get_value();
        let _guard = state.explore_lock.lock().await;
        if !is_current() {
            return None;
        }
        Some(self.execute_request(request, Some(table), &|_| {}).await)
    }

    /// Caches the responses, except predictions, which can be as large as their input file.
    pub async fn run_explain_request(
        self,
        request: ExplainRequest,
        table: &LoadedTable,
        on_progress: &dyn Fn(f64),
    ) -> Result<Arc<Explanation>, Diagnostic> {
        let state = self.0.get_value();
        let key = (!matches!(request.query, ExplainQuery::Predict { .. })).then(|| hash_value(&request));
        if let Some((_, cached)) = state.explanations.borrow().iter().find(|entry| Some(entry.0) == key) {
            return Ok(cached.clone());
        }
        let explanation = Arc::new(self.execute_request(request, Some(table), on_progress).await?);
        if let Some(key) = key {
            let mut explanations = state.explanations.borrow_mut();
            explanations.push_front((key, explanation.clone()));
            explanations.truncate(MAX_CACHED_EXPLANATIONS);
        }
        Ok(explanation)
    }

    /// Returns `None` if the worker fails. The results then keep their scores and baseline comparisons.
    pub async fn run_significance_tests(self, request: SignificanceRequest) -> Option<SignificanceTests> {
        self.execute_request(request, None, &|_| {}).await.ok()
    }

    /// Parses `bytes` as the table `key`. Also returns the table's encoded chunks, for sending to other workers.
    pub(super) async fn read_table(
        self,
        key: u64,
        bytes: &[u8],
        options: &ReadOptions,
        on_progress: &dyn Fn(f64),
    ) -> Result<(ParsedTable, Vec<Uint8Array>), WorkerError> {
        let is_large = bytes.len() > LARGE_FILE_BYTES;
        let read = async |worker: &mut Worker| {
            for chunk in ToWorker::split_file(bytes) {
                worker.send_chunk(&encode(&chunk).as_slice().into()).await?;
            }
            worker.send(&ToWorker::Request(ReadRequest { key, options: options.clone() }.into()))?;
            let (mut columns, mut chunks) = (Vec::new(), Vec::new());
            loop {
                let message = worker.receive_bytes().await?;
                let prefix = message.subarray(0, FromWorker::COLUMNS_PREFIX.len() as u32).to_vec();
                if prefix == FromWorker::COLUMNS_PREFIX {
                    chunks.push(message.clone());
                    if is_large {
                        continue;
                    }
                }
                match worker.decode_message(&message)? {
                    FromWorker::Progress(fraction) => on_progress(fraction),
                    FromWorker::Columns(received) => columns.extend(received.into_owned()),
                    FromWorker::Response(response) => {
                        let mut parsed =
                            ReadRequest::decode_response(&response).map_err(|error| error.to_string())?;
                        (parsed.table.columns, worker.table_key) = (columns, Some(key));
                        return Ok(Ok((parsed, chunks)));
                    }
                    FromWorker::Error(diagnostic) => return Ok(Err(diagnostic)),
                    _ => {}
                }
            }
        };
        let (mut parsed, chunks) = self.with_worker(Runtime::Core, !is_large, read).await?;
        // A large table is decoded after its worker has terminated, which lowers the peak memory.
        for chunk in chunks.iter().filter(|_| is_large) {
            if let FromWorker::Columns(columns) = decode(&chunk.to_vec())? {
                parsed.table.columns.extend(columns.into_owned());
            }
        }
        Ok((parsed, chunks))
    }

    /// Runs `exchange` on an idle worker or a new one, and retries once on a new one if that crashes.
    ///
    /// The outer error of `exchange` is a crash. With `reuses_worker`, the worker then returns to the pool.
    async fn with_worker<T>(
        self,
        runtime: Runtime,
        reuses_worker: bool,
        exchange: impl AsyncFn(&mut Worker) -> Result<Result<T, Diagnostic>, String>,
    ) -> Result<T, WorkerError> {
        let state = self.0.get_value();
        let idle = state.get_idle_workers(runtime);
        let attempt = async |worker: Result<Worker, WorkerFailure>| {
            let mut worker = worker?;
            let response = exchange(&mut worker).await?;
            if reuses_worker {
                idle.borrow_mut().push(ready(Ok(worker)).boxed_local());
            }
            Ok::<_, WorkerFailure>(response)
        };
        let pending = idle.borrow_mut().pop().unwrap_or_else(|| start_cpu_worker(runtime).boxed_local());
        let response = match attempt(pending.await).await {
            Ok(response) => response,
            Err(_) => attempt(start_cpu_worker(runtime).await).await?,
        };
        response.map_err(WorkerError::Request)
    }
}

async fn start_cpu_worker(runtime: Runtime) -> Result<Worker, WorkerFailure> {
    Worker::start(if runtime == Runtime::Core { "cpu-worker" } else { "extended-cpu-worker" }).await
}

/// Drives `start` without waiting to be polled. Dropping the result cancels it.
fn spawn_eager(start: impl Future<Output = Result<Worker, WorkerFailure>> + 'static) -> PendingWorker {
    let (task, handle) = start.remote_handle();
    wasm_bindgen_futures::spawn_local(task);
    handle.boxed_local()
}

/// Sends `table` to `worker`, unless it already holds it.
async fn send_table(worker: &mut Worker, table: &LoadedTable) -> Result<(), String> {
    if worker.table_key != Some(table.key) {
        let chunks: &TableChunks = table.backend_data.downcast_ref().expect("read_table created the table");
        for chunk in chunks.iter() {
            worker.send_chunk(chunk).await?;
        }
        worker.send(&ToWorker::Load(table.key))?;
        worker.table_key = Some(table.key);
    }
    Ok(())
}
