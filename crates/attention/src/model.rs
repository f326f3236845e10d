//! A whole network: the embedding, the attention layers and the output layer.

use burn::module::Module;
use burn::nn::Linear;
use burn::tensor::activation::relu;
use burn::tensor::{Device, Tensor, TensorData};
use holdout_neural::{AttentionStructure, Floats};
use itertools::Itertools;

use crate::autoint::AutoInt;
use crate::embedding::FeatureEmbedding;
use crate::parameters::{Initializer, list_parameters, replace_parameters};
use crate::pass::ForwardPass;
use crate::saint::Saint;

#[derive(Module, Debug)]
enum Encoder {
    Saint(Saint),
    AutoInt(AutoInt),
}

/// Model files store the parameters in the order of the fields of this module and of its parts.
#[derive(Module, Debug)]
pub struct Model {
    embedding: FeatureEmbedding,
    encoder: Encoder,
    /// It reads SAINT's class token, or AutoInt's embedded features.
    hidden: Option<Linear>,
    output: Linear,
    #[module(skip)]
    context: Vec<f32>,
}

impl Model {
    pub fn new(structure: &AttentionStructure, seed: u64, device: &Device) -> Self {
        let AttentionStructure { attention, hidden_units, level_counts, class_count, context } = structure;
        let (initializer, hidden_units) = (&mut Initializer::new(device, seed), *hidden_units);
        let (feature_count, size) = (level_counts.len(), attention.embedding_size);
        let embedding = FeatureEmbedding::new(level_counts, size, attention.is_saint(), initializer);
        let (encoder, hidden_input_size, output_input_size) = if attention.is_saint() {
            let saint =
                Saint::new(attention, feature_count + 1, context.0.len() / feature_count, initializer);
            (Encoder::Saint(saint), size, if hidden_units > 0 { hidden_units } else { size })
        } else {
            let encoder = Encoder::AutoInt(AutoInt::new(attention, initializer));
            (encoder, feature_count * size, feature_count * attention.output_size() + hidden_units)
        };
        Self {
            embedding,
            encoder,
            hidden: (hidden_units > 0).then(|| initializer.create_linear(hidden_input_size, hidden_units)),
            output: initializer.create_linear(output_input_size, class_count.unwrap_or(1)),
            context: context.0.clone(),
        }
    }

    /// Returns an error if `parameters` do not have the lengths of this model's.
    #[cfg_attr(not(feature = "cpu"), expect(dead_code, reason = "saved models predict on the CPU"))]
    pub fn load_parameters(self, parameters: &[Floats], device: &Device) -> Result<Self, String> {
        let expected_lengths = list_parameters(&self).iter().map(|tensor| tensor.dims()[0]).collect_vec();
        if !parameters.iter().map(|values| values.0.len()).eq(expected_lengths) {
            return Err("its saved weights do not match its layers".into());
        }
        let create_tensor =
            |values: &Floats| Tensor::from_data(TensorData::new(values.0.clone(), [values.0.len()]), device);
        Ok(replace_parameters(self, parameters.iter().map(create_tensor).collect()))
    }

    pub fn feature_count(&self) -> usize {
        self.embedding.feature_count()
    }

    /// Maps the row-major `values` to `[rows, outputs]`: a number, or the logit of each class.
    pub fn forward(&self, values: &[f32], pass: &mut ForwardPass) -> Tensor<2> {
        let embedded = self.embedding.forward(&[&self.context, values].concat());
        let apply_hidden = |inputs: Tensor<2>, pass: &mut ForwardPass| {
            Some(pass.apply_dropout(relu(self.hidden.as_ref()?.forward(inputs))))
        };
        let features = match &self.encoder {
            Encoder::Saint(saint) => {
                let class_tokens = saint.forward(embedded, pass);
                apply_hidden(class_tokens.clone(), pass).unwrap_or(class_tokens)
            }
            Encoder::AutoInt(autoint) => {
                let interactions = autoint.forward(embedded.clone(), pass);
                match apply_hidden(embedded.flatten(1, 2), pass) {
                    Some(hidden) => Tensor::cat(vec![interactions, hidden], 1),
                    None => interactions,
                }
            }
        };
        self.output.forward(features)
    }
}
