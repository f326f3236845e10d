//! Runs a trained network.

use burn::tensor::Tensor;
use burn::tensor::activation::softmax;
use holdout_neural::{Inputs, read_tensor};
use holdout_spec::Attention;
use itertools::Itertools;

use crate::embedding::gather_rows;
use crate::model::Model;
use crate::pass::ForwardPass;

/// Returns the row-major outputs for `rows` of `inputs`: numbers, or logits unless `applies_softmax`.
pub async fn compute_outputs(
    model: &Model,
    inputs: &Inputs,
    rows: &[u32],
    applies_softmax: bool,
) -> Result<Vec<f32>, String> {
    let run_batch = |rows: &[u32]| {
        let mut values = gather_rows(inputs, rows.iter().copied());
        values.resize(Attention::PREDICTION_BATCH_SIZE * model.feature_count(), 0.0);
        let outputs = model.forward(&values, &mut ForwardPass::default());
        if applies_softmax { softmax(outputs, 1) } else { outputs }.narrow(0, 0, rows.len())
    };
    read_batches(rows.chunks(Attention::PREDICTION_BATCH_SIZE).map(run_batch).collect()).await
}

/// Reads the outputs of all `batches` at once, as each read waits for the GPU.
pub async fn read_batches(batches: Vec<Tensor<2>>) -> Result<Vec<f32>, String> {
    if batches.is_empty() { Ok(Vec::new()) } else { read_tensor(Tensor::cat(batches, 0)).await }
}

/// Returns the attention weights between tokens by layer, query and key, averaged over the heads and `rows`.
pub async fn measure_attention(
    model: &Model,
    inputs: &Inputs,
    rows: &[u32],
) -> Result<Vec<Vec<Vec<f64>>>, String> {
    let (mut pass, mut layers) = (ForwardPass::with_attention(), Vec::new());
    model.forward(&gather_rows(inputs, rows.iter().copied()), &mut pass);
    for weights in pass.attention.into_iter().flatten() {
        let [row_count, _, _, token_count] = weights.dims();
        // SAINT's context rows precede `rows`.
        let weights = weights.narrow(0, row_count - rows.len(), rows.len());
        let means = read_tensor(weights.mean_dim(0).mean_dim(1)).await?;
        layers
            .push(means.chunks(token_count).map(|keys| keys.iter().copied().map_into().collect()).collect());
    }
    Ok(layers)
}

/// Returns the row-major predictions for `rows` of `inputs`: a value, or the probability of every class. They are
/// bit-identical to those of training on the CPU. It is an error if `weights` are inconsistent.
#[cfg(feature = "cpu")]
pub fn predict(
    weights: &holdout_neural::AttentionWeights,
    inputs: &Inputs,
    rows: &[u32],
) -> Result<Vec<f32>, String> {
    use futures::FutureExt;

    let (structure, device) = (&weights.structure, burn::tensor::Device::flex());
    let (settings, feature_count) = (&structure.attention, structure.level_counts.len());
    if [settings.embedding_size, settings.heads, settings.attention_layers].contains(&0)
        || structure.level_counts != crate::embedding::list_level_counts(inputs)
        || !structure.context.0.len().is_multiple_of(feature_count)
    {
        return Err("its saved layers do not match its features".into());
    }
    let model = Model::new(structure, 0, &device).load_parameters(&weights.parameters, &device)?;
    compute_outputs(&model, inputs, rows, structure.class_count.is_some())
        .now_or_never()
        .expect("the CPU back end never suspends")
}
