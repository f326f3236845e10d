//! A group's layers in order, with dropout and the masks of padded units between them.

use std::rc::Rc;

use holdout_spec::Activation;
use itertools::Itertools;

use crate::Tensor;
use crate::batch::{Batch, DataLoader};
use crate::group::Group;
use crate::layers::{Dense, PassContext};
use crate::lstm::{self, Lstm};
use crate::operand::MatmulOperand;
use crate::parameters::{Dimension, Gradients, Initializer, ParameterRole, ParameterValues};
use crate::rng::fill_dropout_mask;
use crate::weights::{LayerWeights, NetworkWeights};

enum Layer {
    Dense(Dense),
    Lstm(Lstm),
}

#[expect(clippy::large_enum_variant, reason = "there is one for each layer, and it lasts one step")]
enum LayerCache<'a> {
    Dense(&'a Dense, Tensor),
    Lstm(&'a Lstm, Vec<lstm::StepCache>),
}

/// The values of one layer that the backward pass needs.
pub struct TapeEntry<'a> {
    inputs: Rc<[MatmulOperand]>,
    cache: LayerCache<'a>,
    /// The mask that each output was multiplied by.
    masks: Vec<Option<Tensor>>,
}

pub struct Model<'a> {
    loader: &'a DataLoader<'a>,
    group: &'a Group<'a>,
    /// The hidden layers, then the output layer.
    layers: Vec<Layer>,
    /// For a layer in which some members are padded, 1 for each real unit.
    real_units: Vec<Option<Tensor>>,
}

impl<'a> Model<'a> {
    /// Also returns the initial parameters.
    pub fn new(loader: &'a DataLoader<'a>, group: &'a Group<'a>) -> (Self, Vec<(ParameterRole, Tensor)>) {
        let (network, mut initializer) =
            (group.first(), Initializer { loader, group, parameters: Vec::new() });
        let depth = network.hidden_units.len();
        let sides = [Dimension::Features]
            .into_iter()
            .chain((0..depth).map(Dimension::Hidden))
            .chain([Dimension::Outputs]);
        let layers = sides.tuple_windows().enumerate().map(|(layer, (from, to))| match to {
            Dimension::Outputs => {
                Layer::Dense(Dense::new(&mut initializer, layer, [from, to], Activation::Linear))
            }
            _ if network.is_recurrent() => Layer::Lstm(Lstm::new(&mut initializer, layer, from)),
            _ => Layer::Dense(Dense::new(&mut initializer, layer, [from, to], network.activation_at(layer))),
        });
        let real_units = (0..depth).map(|layer| {
            let (width, sizes) =
                (group.max_width(layer), group.members.iter().map(|member| member.hidden_units[layer]));
            let flags =
                sizes.flat_map(|units| (0..width).map(move |unit| f32::from(unit < units))).collect_vec();
            flags
                .contains(&0.0)
                .then(|| loader.trainer.create_tensor(flags, [1, group.members.len(), width, 1]))
        });
        (
            Self { loader, group, layers: layers.collect(), real_units: real_units.collect() },
            initializer.parameters,
        )
    }

    /// Returns `[set, member, outputs, rows]`. Dropout applies only if `training` gives the epoch and the batch
    /// index. `after_layer` is called after each hidden layer.
    pub fn forward(
        &self,
        batch: &Batch,
        pass: PassContext,
        training: Option<[usize; 2]>,
        mut after_layer: impl FnMut(usize),
    ) -> (Tensor, Vec<TapeEntry<'_>>) {
        let (mut inputs, mut tape) = (batch.inputs.clone(), Vec::new());
        for (index, layer) in self.layers.iter().enumerate() {
            let (mut outputs, cache) = match layer {
                Layer::Dense(dense) => {
                    let output = dense.forward(&inputs[0], pass);
                    (vec![output.clone()], LayerCache::Dense(dense, output))
                }
                Layer::Lstm(lstm) => {
                    let (outputs, steps) = lstm.forward(&inputs, pass);
                    (outputs, LayerCache::Lstm(lstm, steps))
                }
            };
            match self.layers.get(index + 1) {
                Some(Layer::Lstm(_)) => {}
                Some(Layer::Dense(_)) => drop(outputs.drain(..outputs.len() - 1)),
                None => {
                    tape.push(TapeEntry { inputs, cache, masks: vec![None] });
                    return (outputs.remove(0), tape);
                }
            }
            after_layer(index);
            let masks = (0..outputs.len())
                .map(|time| self.build_mask(index, time, batch.row_count, training))
                .collect_vec();
            let next = outputs
                .into_iter()
                .zip(&masks)
                .map(|(output, mask)| MatmulOperand::new(apply_mask(output, mask)))
                .collect();
            tape.push(TapeEntry { inputs: std::mem::replace(&mut inputs, next), cache, masks });
        }
        unreachable!("a model ends in its output layer")
    }

    /// Backpropagates `output_gradient` to the parameters. The features need no gradient.
    pub fn backward(&self, tape: Vec<TapeEntry>, output_gradient: Tensor, pass: PassContext) -> Gradients {
        let (mut gradients, mut layer_gradients) =
            (Gradients(vec![None; pass.parameters.len()]), vec![output_gradient]);
        for (index, TapeEntry { inputs, cache, masks }) in tape.into_iter().enumerate().rev() {
            let mut upstream = layer_gradients
                .into_iter()
                .zip(&masks)
                .map(|(gradient, mask)| apply_mask(gradient, mask))
                .collect_vec();
            layer_gradients = match cache {
                LayerCache::Dense(dense, output) => {
                    let pre_activation_gradient = dense.backward(upstream.remove(0), output, pass);
                    dense.affine.accumulate_gradients(
                        &inputs[0],
                        &pre_activation_gradient,
                        pass,
                        &mut gradients,
                    );
                    Vec::from_iter(
                        (index > 0)
                            .then(|| dense.affine.compute_input_gradient(&pre_activation_gradient, pass)),
                    )
                }
                LayerCache::Lstm(lstm, steps) => {
                    lstm.backward((&inputs, steps), upstream, index > 0, pass, &mut gradients)
                }
            };
        }
        gradients
    }

    /// Returns the unpadded weights of `member` on `set`.
    pub fn extract_weights(&self, values: &ParameterValues, set: usize, member: usize) -> NetworkWeights {
        let (loader, network) = (self.loader, self.group.members[member]);
        let feature_count = loader.get_feature_count(&loader.sets[set]);
        let sizes = [&[feature_count], &network.hidden_units[..], &[loader.output_count()]].concat();
        let extract = |index, shape| values.extract_matrix(index, [set, member], shape);
        let layers =
            self.layers.iter().zip(sizes.array_windows()).map(|(layer, &[input_count, unit_count])| {
                match layer {
                    Layer::Dense(dense) => LayerWeights::Dense {
                        affine: dense.affine.extract_weights(&extract, unit_count, input_count),
                        activation: dense.activation,
                    },
                    Layer::Lstm(lstm) => {
                        LayerWeights::Lstm(Box::new(lstm.extract_weights(&extract, unit_count, input_count)))
                    }
                }
            });
        NetworkWeights {
            feature_count,
            step_count: network.sequence_length(),
            is_classifier: loader.job.class_count.is_some(),
            layers: layers.collect(),
        }
    }

    fn build_mask(
        &self,
        layer: usize,
        time: usize,
        rows: usize,
        training: Option<[usize; 2]>,
    ) -> Option<Tensor> {
        let (sets, members, width) = (self.loader.sets, &self.group.members, self.group.max_width(layer));
        let Some([epoch, batch]) =
            training.filter(|_| members.iter().any(|member| member.dropout_at(layer) > 0.0))
        else {
            return self.real_units[layer].clone();
        };
        let mut values = vec![0.0; sets.len() * members.len() * width * rows];
        for ((set, member), mask) in
            sets.iter().cartesian_product(members).zip(values.chunks_mut(width * rows))
        {
            let real = &mut mask[..member.hidden_units[layer] * rows];
            fill_dropout_mask(real, rows, member.dropout_at(layer), set.seed, [epoch, batch, layer, time]);
        }
        Some(self.loader.trainer.create_tensor(values, [sets.len(), members.len(), width, rows]))
    }
}

fn apply_mask(values: Tensor, mask: &Option<Tensor>) -> Tensor {
    mask.iter().fold(values, |values, mask| values * mask.clone())
}
