//! Trains and predicts on the CPU. SAINT and AutoInt need the cargo feature `attention`.

use holdout_neural::{
    AttentionWeights, EpochCallback, Inputs, NetworkWeights, Trainer, TrainingJob, TrainingOutcome,
};
use holdout_protocol::FitError;

/// Returns the outcomes by training set and network.
pub async fn train_on_cpu(
    job: &TrainingJob,
    on_epoch: EpochCallback<'_>,
) -> Result<Vec<Vec<TrainingOutcome>>, FitError> {
    #[cfg(feature = "attention")]
    let outcomes = holdout_attention::train(&Trainer::cpu(), job, on_epoch).await;
    #[cfg(not(feature = "attention"))]
    let outcomes = Trainer::cpu().train(job, on_epoch).await;
    outcomes.map_err(FitError::from_solver)
}

/// One member of a bag.
pub trait TrainedNetwork {
    /// Returns the row-major predictions for `rows` of `inputs`, on the scale that it was trained on.
    fn predict_rows(&self, inputs: &Inputs, rows: &[u32]) -> Result<Vec<f32>, FitError>;

    fn holds_training_rows(&self) -> bool {
        false
    }
}

impl TrainedNetwork for NetworkWeights {
    fn predict_rows(&self, inputs: &Inputs, rows: &[u32]) -> Result<Vec<f32>, FitError> {
        Ok(self.predict(inputs, rows))
    }
}

impl TrainedNetwork for AttentionWeights {
    #[cfg(feature = "attention")]
    fn predict_rows(&self, inputs: &Inputs, rows: &[u32]) -> Result<Vec<f32>, FitError> {
        holdout_attention::predict(self, inputs, rows).map_err(FitError::from_solver)
    }

    #[cfg(not(feature = "attention"))]
    fn predict_rows(&self, _: &Inputs, _: &[u32]) -> Result<Vec<f32>, FitError> {
        Err(FitError::from_solver(holdout_neural::ATTENTION_UNAVAILABLE_MESSAGE))
    }

    fn holds_training_rows(&self) -> bool {
        !self.structure.context.0.is_empty()
    }
}
