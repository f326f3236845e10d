//! The training loss on the device, and the reported losses on the host.

use burn::tensor::activation::log_softmax;
use burn::tensor::{Tensor, TensorData};
use holdout_neural::Loss;
use itertools::Itertools;

/// Returns the mean loss of `outputs`. A target is a value or a class index.
pub fn compute_loss(loss: Loss, outputs: Tensor<2>, targets: &[f32]) -> Tensor<1> {
    let (shape, device) = (outputs.dims(), outputs.device());
    let create_tensor = |values: Vec<f32>| Tensor::<2>::from_data(TensorData::new(values, shape), &device);
    match loss {
        Loss::Squared => (outputs - create_tensor(targets.to_vec())).square().mean(),
        Loss::Absolute => (outputs - create_tensor(targets.to_vec())).abs().mean(),
        Loss::CrossEntropy => {
            let cells = targets.iter().cartesian_product(0..shape[1]);
            let one_hot = cells.map(|(&target, class)| f32::from(target as usize == class)).collect();
            (log_softmax(outputs, 1) * create_tensor(one_hot)).sum() * (-1.0 / shape[0] as f64)
        }
    }
}

/// Returns the mean loss and the second metric of the row-major `outputs`, or `None` without targets.
pub fn compute_metrics(loss: Loss, outputs: &[f32], targets: &[f32]) -> Option<[f64; 2]> {
    let mut sums = [0.0; 2];
    for (row, &target) in outputs.chunks(outputs.len().checked_div(targets.len())?).zip(targets) {
        let error = f64::from(row[0] - target);
        let terms = match loss {
            Loss::Squared => [error * error, error.abs()],
            Loss::Absolute => [error.abs(), error * error],
            Loss::CrossEntropy => {
                let max_logit = row.iter().copied().fold(f32::MIN, f32::max);
                let total: f64 = row.iter().map(|logit| f64::from(logit - max_logit).exp()).sum();
                let margin = f64::from(max_logit - row[target as usize]);
                [total.ln() + margin, f64::from(margin == 0.0)]
            }
        };
        sums = [sums[0] + terms[0], sums[1] + terms[1]];
    }
    Some(sums.map(|sum| sum / targets.len() as f64))
}
