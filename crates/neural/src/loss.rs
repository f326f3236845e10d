use burn::tensor::activation::log_softmax;
use holdout_spec::TrainingLoss;

use crate::batch::Batch;
use crate::device::read_tensor;
use crate::values::Values;
use crate::{Tensor, Trainer};

#[derive(Clone, Copy, PartialEq)]
pub enum Loss {
    Squared,
    Absolute,
    /// Of a softmax over one output for each class.
    CrossEntropy,
}

impl Loss {
    pub fn new(regression_loss: TrainingLoss, has_classes: bool) -> Self {
        match regression_loss {
            _ if has_classes => Self::CrossEntropy,
            TrainingLoss::Mse => Self::Squared,
            TrainingLoss::Mae => Self::Absolute,
        }
    }

    pub(crate) fn convert_output(self, output: Tensor) -> Tensor {
        if self == Self::CrossEntropy { log_softmax(output, 2).exp() } else { output }
    }

    /// Returns the gradient of the batch's mean loss with respect to `output`.
    pub(crate) fn compute_gradient(self, output: Tensor, batch: &Batch, trainer: &Trainer) -> Tensor {
        let [gradient] = match self {
            Self::Squared => fused!(trainer, compute_squared_gradient, collect_operands(output, batch)),
            Self::Absolute => fused!(trainer, compute_absolute_gradient, collect_operands(output, batch)),
            Self::CrossEntropy => {
                [(self.convert_output(output) - batch.target.clone()) * batch.row_weights.clone()]
            }
        };
        gradient
    }

    /// The batch's mean loss and second metric, as `[sample, member, 1, 2]`.
    pub(crate) fn compute_metrics(self, output: Tensor, batch: &Batch, trainer: &Trainer) -> Tensor {
        let mut terms = if self == Self::CrossEntropy {
            let logs = log_softmax(output, 2);
            let true_class_log = (logs.clone() * batch.target.clone()).sum_dim(2);
            let [is_correct] = fused!(trainer, is_most_probable, [logs.max_dim(2), true_class_log.clone()]);
            [true_class_log * -1.0, is_correct].map(|term| term * batch.row_weights.clone())
        } else {
            fused!(trainer, compute_errors, collect_operands(output, batch))
        };
        if self == Self::Absolute {
            terms.reverse();
        }
        trainer.concat_columns(terms.iter().map(|term| trainer.sum_rows(term)).collect())
    }
}

fn collect_operands(output: Tensor, batch: &Batch) -> [Tensor; 3] {
    [output, batch.target.clone(), batch.row_weights.clone()]
}

#[inline(always)]
fn compute_squared_gradient<V: Values>([output, target, weight]: [V; 3]) -> [V; 1] {
    [(output - target) * weight * 2.0]
}

#[inline(always)]
fn compute_absolute_gradient<V: Values>([output, target, weight]: [V; 3]) -> [V; 1] {
    [(output - target).sign() * weight]
}

#[inline(always)]
fn is_most_probable<V: Values>([highest, actual]: [V; 2]) -> [V; 1] {
    [(highest - actual).step().one_minus()]
}

/// Returns the weighted squared error and the weighted absolute error.
#[inline(always)]
fn compute_errors<V: Values>([output, target, weight]: [V; 3]) -> [V; 2] {
    let error = output - target;
    let weighted = error.clone() * weight;
    [weighted.clone() * error.clone(), weighted * error.sign()]
}

/// Accumulates the metrics of several batches. They stay on the device until all are computed.
#[derive(Default)]
pub struct MetricAccumulator {
    measures: Vec<Tensor>,
    counts: Vec<Vec<usize>>,
}

impl MetricAccumulator {
    pub fn add_batch(&mut self, measure: Tensor, batch: &Batch) {
        self.measures.push(measure);
        self.counts.push(batch.counts.clone());
    }

    /// Returns the mean loss and metric over all examples, by training set and then by member. Empty without a
    /// batch.
    pub async fn compute_means(self, trainer: &Trainer) -> Result<Vec<[f64; 2]>, String> {
        let Some(members) = self.measures.first().map(|measure| measure.dims()[1]) else {
            return Ok(Vec::new());
        };
        let values = read_tensor(trainer.concat_columns(self.measures)).await?;
        let mean = |(fit, measures): (usize, &[f32])| {
            let counts = || self.counts.iter().map(move |counts| counts[fit / members] as f64);
            [0, 1].map(|index| {
                let sums =
                    measures.chunks(2).zip(counts()).map(|(pair, count)| f64::from(pair[index]) * count);
                sums.sum::<f64>() / counts().sum::<f64>()
            })
        };
        Ok(values.chunks(2 * self.counts.len()).enumerate().map(mean).collect())
    }
}
