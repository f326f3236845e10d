use std::cell::RefCell;

use holdout_spec::Saturation;
use itertools::Itertools;

use crate::Tensor;
use crate::batch::{Batch, DataLoader};
use crate::device::read_tensor;
use crate::layers::PassContext;
use crate::loss::{Loss, MetricAccumulator};
use crate::model::Model;

/// Enough examples to estimate a layer's saturation.
const SATURATION_EXAMPLES: usize = 512;

/// Runs a model in inference mode, without dropout or updates.
pub struct Evaluator<'a> {
    pub loader: &'a DataLoader<'a>,
    pub model: &'a Model<'a>,
    pub loss: Loss,
    pub batch_size: usize,
}

impl Evaluator<'_> {
    pub fn create_context<'b>(&'b self, parameters: &'b [Tensor]) -> PassContext<'b> {
        PassContext { trainer: self.loader.trainer, parameters, probe: None }
    }

    fn compute_output(&self, batch: &Batch, parameters: &[Tensor]) -> Tensor {
        self.model.forward(batch, self.create_context(parameters), None, drop).0
    }

    pub async fn compute_metrics(
        &self,
        batches: &[Batch],
        parameters: &[Tensor],
    ) -> Result<Vec<[f64; 2]>, String> {
        let mut accumulator = MetricAccumulator::default();
        for batch in batches {
            accumulator.add_batch(
                self.loss.compute_metrics(self.compute_output(batch, parameters), batch, self.loader.trainer),
                batch,
            );
        }
        accumulator.compute_means(self.loader.trainer).await
    }

    /// Returns the predictions for the `new` examples, by training set and then by member.
    pub async fn compute_predictions(
        &self,
        parameters: &[Tensor],
        members: usize,
    ) -> Result<Vec<Vec<f32>>, String> {
        let (mut predictions, outputs) =
            (vec![Vec::new(); self.loader.sets.len() * members], self.loader.output_count());
        for batch in self.loader.iter_batches(|set| &set.new, self.batch_size) {
            let values =
                read_tensor(self.loss.convert_output(self.compute_output(&batch, parameters))).await?;
            for (fit, (fit_predictions, matrix)) in
                predictions.iter_mut().zip(values.chunks(outputs * batch.row_count)).enumerate()
            {
                let cells = (0..batch.counts[fit / members]).cartesian_product(0..outputs);
                fit_predictions.extend(cells.map(|(row, output)| matrix[output * batch.row_count + row]));
            }
        }
        Ok(predictions)
    }

    /// Measures the saturation of the first member, whose layers have `units`, on the first training set.
    pub async fn measure_saturation(
        &self,
        parameters: &[Tensor],
        units: &[usize],
    ) -> Result<Vec<Saturation>, String> {
        let batch = self.loader.sample_evenly(self.batch_size.min(SATURATION_EXAMPLES));
        let (probe, mut probed) = (RefCell::default(), Vec::new());
        let pass = PassContext { probe: Some(&probe), ..self.create_context(parameters) };
        self.model.forward(&batch, pass, None, |_| probed.push(probe.take()));
        let mut layers = Vec::new();
        for (layer, probed) in probed.into_iter().enumerate() {
            for activation in probed.iter().map(|entry| entry.0).unique() {
                let mut sums = Vec::new();
                for (_, tensor) in probed.iter().filter(|entry| entry.0 == activation) {
                    let values = read_tensor(tensor.clone().narrow(0, 0, 1).narrow(1, 0, 1)).await?;
                    let lines = values.chunks(batch.row_count).take(units[layer]);
                    sums.extend(lines.flat_map(|line| &line[..batch.counts[0]]).map(|&sum| f64::from(sum)));
                }
                layers.push(Saturation::from_pre_activations(layer, activation, &sums));
            }
        }
        Ok(layers)
    }
}
