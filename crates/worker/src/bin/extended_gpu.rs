//! Trains every kind of network, and forecasts with Chronos-2, on WebGPU.

use holdout_chronos::{Chronos, Group};
use holdout_codec::{decode, encode};
use holdout_protocol::ToWorker;
use holdout_worker::{send_training_progress, start_gpu_worker};

fn main() {
    let mut cached_model = None;
    start_gpu_worker(async move |message, trainer, page| match message {
        ToWorker::Train(job) => {
            let job = decode(&job).map_err(|error| error.to_string())?;
            Ok(encode(&holdout_attention::train(trainer, &job, &send_training_progress).await?))
        }
        ToWorker::Forecast(groups) => {
            let groups: Vec<Group> = decode(&groups).map_err(|error| error.to_string())?;
            let model = match cached_model.take() {
                Some(model) => model,
                None => Chronos::load_on_gpu(page.request_weights().await?, trainer.device().clone())?,
            };
            Ok(encode(&cached_model.insert(model).forecast(&groups).await?))
        }
        _ => Err("the message is not a GPU job".into()),
    });
}
