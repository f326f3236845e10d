//! Executes tasks, one at a time.

use holdout_codec::{decode, encode};
use holdout_estimators::Host;
use holdout_executor::TaskExecutor;
use holdout_neural::{TrainingJob, TrainingOutcome};
use holdout_protocol::{AnyRequest, FromWorker, ReadRequest, Request, ToWorker};
use holdout_spec::TrainingHistory;
use holdout_table::Table;

use crate::{PageConnection, send_message, send_training_progress};

impl PageConnection {
    /// Returns the encoded result of `job`. Waiting for it bounds the GPU's queue to one job per worker.
    async fn run_gpu_job(&self, job: FromWorker<'_>) -> Option<Vec<u8>> {
        send_message(&job);
        drop(job);
        let ToWorker::Trained(bytes) = self.receive().await? else { return None };
        bytes
    }
}

impl Host for PageConnection {
    fn report_progress(&self, fraction: f64) {
        send_message(&FromWorker::Progress(fraction));
    }

    fn report_training_history(&self, history: &TrainingHistory) {
        send_training_progress(history);
    }

    async fn train_on_gpu(&self, job: &TrainingJob) -> Option<Vec<Vec<TrainingOutcome>>> {
        decode(&self.run_gpu_job(FromWorker::Train(encode(job))).await?).ok()
    }

    #[cfg(feature = "extended")]
    async fn forecast_on_gpu(
        &self,
        groups: &[holdout_chronos::Group],
    ) -> Option<Vec<holdout_chronos::GroupForecast>> {
        decode(&self.run_gpu_job(FromWorker::Forecast(encode(&groups))).await?).ok()
    }

    #[cfg(feature = "extended")]
    async fn load_weights(&self) -> Result<Vec<Vec<u8>>, String> {
        self.request_weights().await
    }
}

pub fn start_cpu_worker() {
    let page = PageConnection::open();
    wasm_bindgen_futures::spawn_local(async move {
        let (mut executor, mut incoming_table) = (TaskExecutor::default(), Table::default());
        send_message(&FromWorker::Ready);
        while let Some(message) = page.receive().await {
            match message {
                ToWorker::File(size, chunk) => {
                    executor.receive_chunk(size, &chunk);
                    send_message(&FromWorker::Ready);
                }
                ToWorker::Columns(columns) => {
                    // Frees the previous table's memory.
                    executor = TaskExecutor::default();
                    incoming_table.columns.extend(columns);
                    send_message(&FromWorker::Ready);
                }
                ToWorker::Load(key) => executor.load_table(key, std::mem::take(&mut incoming_table).into()),
                ToWorker::PrefetchDataset(dataset) => executor.prefetch_dataset(&dataset),
                ToWorker::Request(AnyRequest::Read(request)) => {
                    let response = executor.run(&*request, &page).await.map(|mut parsed| {
                        FromWorker::split_table(&parsed.table).for_each(|chunk| send_message(&chunk));
                        executor.load_table(request.key, std::mem::take(&mut parsed.table).into());
                        ReadRequest::encode_response(&parsed)
                    });
                    send_message(&FromWorker::from_result(response));
                }
                ToWorker::Request(request) => {
                    send_message(&FromWorker::from_result(executor.run_any(&request, &page).await))
                }
                #[cfg(feature = "extended")]
                ToWorker::Download(download) => {
                    let result = crate::download::download_shards(&download).await;
                    let response =
                        result.map(|()| Vec::new()).map_err(holdout_spec::Diagnostic::from_message);
                    send_message(&FromWorker::from_result(response));
                }
                _ => send_message(&FromWorker::Fatal("it received a message for another worker".into())),
            }
        }
    });
}
