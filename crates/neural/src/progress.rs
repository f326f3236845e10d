//! When a fit stops: at its last epoch, early, or because it has diverged.

use holdout_spec::Network;

/// Reading a loss synchronises with the GPU, so divergence is checked only at this interval of epochs.
pub const DIVERGENCE_CHECK_INTERVAL: usize = 10;
/// The maximum ratio of a fit's loss to its first loss, during training and at the end.
const MAX_TRAINING_LOSS_RATIO: f64 = 1e6;
const MAX_FINAL_LOSS_RATIO: f64 = 100.0;

/// The training progress of one member on one training set.
pub struct Progress<'a> {
    network: &'a Network,
    first_loss: f64,
    latest_loss: f64,
    /// With early stopping, the epoch with the lowest validation loss, and that loss.
    pub best: Option<(usize, f64)>,
    has_exploded: bool,
    pub is_finished: bool,
}

impl<'a> Progress<'a> {
    pub fn new(network: &'a Network, first_loss: f64) -> Self {
        let first_loss = first_loss.max(1.0);
        Self {
            network,
            first_loss,
            latest_loss: first_loss,
            best: None,
            has_exploded: false,
            is_finished: false,
        }
    }

    /// Records the losses of `epoch`, and returns whether its weights are the best so far.
    pub fn record_epoch(&mut self, epoch: usize, loss: f64, validation: Option<f64>) -> bool {
        if self.is_finished {
            return false;
        }
        self.latest_loss = loss;
        self.has_exploded = !loss.is_finite()
            || (epoch.is_multiple_of(DIVERGENCE_CHECK_INTERVAL)
                && loss > MAX_TRAINING_LOSS_RATIO * self.first_loss);
        self.is_finished = self.has_exploded || epoch >= self.network.epochs;
        let Some((patience, validation)) = self.network.stop_iter.zip(validation) else { return false };
        let (best_epoch, min_loss) = self.best.unwrap_or((0, f64::INFINITY));
        if validation < min_loss {
            self.best = Some((epoch, validation));
        } else {
            self.is_finished |= epoch - best_epoch >= patience;
        }
        validation < min_loss
    }

    /// Returns whether the fit counts as diverged if it ends at this epoch.
    pub fn has_diverged(&self) -> bool {
        let final_loss = self.best.map_or(self.latest_loss, |(_, loss)| loss.min(self.latest_loss));
        self.has_exploded || final_loss > MAX_FINAL_LOSS_RATIO * self.first_loss
    }
}
