//! Trains MLPs and LSTMs on WebGPU.

use holdout_codec::{decode, encode};
use holdout_protocol::ToWorker;
use holdout_worker::{send_training_progress, start_gpu_worker};

fn main() {
    start_gpu_worker(async |message, trainer, _| {
        let ToWorker::Train(job) = message else { return Err("the message is not a training job".into()) };
        let job = decode(&job).map_err(|error| error.to_string())?;
        Ok(encode(&trainer.train(&job, &send_training_progress).await?))
    });
}
