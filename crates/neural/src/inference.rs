//! The CPU forward pass of [`NetworkWeights`].
//!
//! It does the same `f32` operations in the same order as the training kernels, so its predictions are bit-identical
//! to those of CPU training. SIMD lanes run across examples, so a prediction does not depend on the other examples.

use std::array::from_fn;

use holdout_spec::Activation;
use wide::f32x4;

use crate::activation::apply_activation;
use crate::lstm::{apply_forget_gate, apply_input_gate, apply_output_gate};
use crate::weights::{AffineWeights, LayerWeights, LstmWeights};
use crate::{Inputs, NetworkWeights};

/// SIMD vectors per block. Four independent accumulators hide the latency of the additions.
const BLOCK_VECTORS: usize = 4;
const BLOCK_EXAMPLES: usize = 4 * BLOCK_VECTORS;

/// One unit's values for a block of examples.
type Block = [f32x4; BLOCK_VECTORS];

impl NetworkWeights {
    /// Returns each example's prediction, row-major: one value, or the probability of every class.
    ///
    /// `inputs` holds the features, scaled as in training. `rows` holds each example's rows of `inputs`, oldest
    /// first: one per sequence step for an LSTM, and otherwise one.
    ///
    /// # Panics
    /// If `inputs` has a different feature count than in training, or an entry of `rows` is out of bounds.
    pub fn predict(&self, inputs: &Inputs, rows: &[u32]) -> Vec<f32> {
        assert_eq!(inputs.feature_count, self.feature_count, "`inputs` has the features of the network");
        let column_length = (inputs.values.0.len() / self.feature_count.max(1)).max(1);
        let mut predictions = Vec::new();
        for block_rows in rows.chunks(self.step_count.saturating_mul(BLOCK_EXAMPLES)) {
            let example_count = block_rows.len() / self.step_count;
            let load_step = |step: usize| {
                let columns = inputs.values.0.chunks(column_length);
                columns
                    .map(|column| load_block(column, block_rows[step..].iter().step_by(self.step_count)))
                    .collect()
            };
            let outputs = self.run_layers((0..self.step_count).map(load_step).collect());
            for example in 0..example_count {
                let start = predictions.len();
                predictions.extend(outputs.iter().map(|block| block[example / 4].as_array()[example % 4]));
                if self.is_classifier {
                    apply_softmax(&mut predictions[start..]);
                }
            }
        }
        predictions
    }

    /// Returns the output layer's values for `sequence`, which holds the features of each step.
    fn run_layers(&self, mut sequence: Vec<Vec<Block>>) -> Vec<Block> {
        for layer in &self.layers {
            sequence = match layer {
                LayerWeights::Dense { affine, activation } => {
                    vec![run_dense(affine, *activation, &sequence[sequence.len() - 1])]
                }
                LayerWeights::Lstm(lstm) => run_lstm(lstm, &sequence),
            };
        }
        sequence.pop().unwrap_or_default()
    }
}

/// Gathers `rows` of `column` into a block, padded with zeros.
fn load_block<'a>(column: &[f32], mut rows: impl Iterator<Item = &'a u32>) -> Block {
    from_fn(|_| f32x4::from_array(from_fn(|_| rows.next().map_or(0.0, |&row| column[row as usize]))))
}

/// Returns `weights` × `inputs` + `biases`, where `weights` is row-major with one row per bias.
#[inline(never)]
fn multiply_inputs(weights: &[f32], biases: impl Iterator<Item = f32>, inputs: &[Block]) -> Vec<Block> {
    let compute_unit = |(unit, bias): (usize, f32)| {
        let mut sums = [f32x4::splat(bias); BLOCK_VECTORS];
        for (&weight, input) in weights[unit * inputs.len()..].iter().zip(inputs) {
            for vector in 0..BLOCK_VECTORS {
                sums[vector] += f32x4::splat(weight) * input[vector];
            }
        }
        sums
    };
    biases.enumerate().map(compute_unit).collect()
}

fn apply_affine(affine: &AffineWeights, inputs: &[Block]) -> Vec<Block> {
    multiply_inputs(&affine.weights.0, affine.biases.0.iter().copied(), inputs)
}

#[inline(never)]
fn run_dense(affine: &AffineWeights, activation: Activation, inputs: &[Block]) -> Vec<Block> {
    let mut outputs = apply_affine(affine, inputs);
    outputs.as_flattened_mut().iter_mut().for_each(|value| *value = apply_activation(activation, *value));
    outputs
}

/// Returns the hidden state after each step of `sequence`.
#[inline(never)]
fn run_lstm(lstm: &LstmWeights, sequence: &[Vec<Block>]) -> Vec<Vec<Block>> {
    let unit_count = lstm.unit_count();
    let mut cells = vec![f32x4::ZERO; unit_count * BLOCK_VECTORS];
    let mut hidden_states: Vec<Vec<Block>> = Vec::new();
    for inputs in sequence {
        let previous_hidden = hidden_states.last();
        let [input, forget, candidate, output] = lstm.gates.each_ref().map(|gate| {
            let mut sums = apply_affine(&gate.affine, inputs).into_flattened();
            if let Some(hidden) = previous_hidden {
                let recurrent =
                    multiply_inputs(&gate.recurrent.0, std::iter::repeat_n(0.0, unit_count), hidden);
                sums.iter_mut().zip(recurrent.as_flattened()).for_each(|(sum, term)| *sum += *term);
            }
            sums
        });
        let mut hidden = vec![Block::default(); unit_count];
        for (index, (cell, hidden)) in cells.iter_mut().zip(hidden.as_flattened_mut()).enumerate() {
            let [.., written] = apply_input_gate([input[index], candidate[index]]);
            *cell = match previous_hidden {
                Some(_) => apply_forget_gate([forget[index], written, *cell])[1],
                None => written,
            };
            [.., *hidden] = apply_output_gate([output[index], *cell]);
        }
        hidden_states.push(hidden);
    }
    hidden_states
}

/// Converts `scores` to probabilities as the exponential of their log softmax, as training does.
fn apply_softmax(scores: &mut [f32]) {
    let max_score = scores.iter().copied().fold(f32::NEG_INFINITY, f32::max);
    let log_sum = scores.iter().map(|score| (score - max_score).exp()).sum::<f32>().ln();
    scores.iter_mut().for_each(|score| *score = (*score - max_score - log_sum).exp());
}
