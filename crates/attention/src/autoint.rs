//! The interacting layers of AutoInt (Song et al., 2019, arXiv:1810.11921).

use burn::module::Module;
use burn::nn::Linear;
use burn::tensor::Tensor;
use burn::tensor::activation::relu;
use holdout_spec::Attention;

use crate::attention::AttentionHeads;
use crate::parameters::Initializer;
use crate::pass::ForwardPass;

#[derive(Module, Debug)]
struct InteractingLayer {
    attention: AttentionHeads,
    residual: Linear,
}

#[derive(Module, Debug)]
pub struct AutoInt {
    layers: Vec<InteractingLayer>,
}

impl AutoInt {
    pub fn new(settings: &Attention, initializer: &mut Initializer) -> Self {
        let create_layer = |index: usize| {
            let input_size = if index == 0 { settings.embedding_size } else { settings.output_size() };
            InteractingLayer {
                // The paper does not scale the inner products.
                attention: AttentionHeads::new(input_size, settings, 1.0, initializer),
                residual: initializer.create_projection(input_size, settings.output_size()),
            }
        };
        Self { layers: (0..settings.attention_layers).map(create_layer).collect() }
    }

    /// Returns the concatenated final tokens of each row.
    pub fn forward(&self, mut tokens: Tensor<3>, pass: &mut ForwardPass) -> Tensor<2> {
        for layer in &self.layers {
            let (outputs, weights) = layer.attention.forward(tokens.clone(), tokens.clone());
            pass.record_attention(weights);
            tokens = pass.apply_dropout(relu(outputs + layer.residual.forward(tokens)));
        }
        tokens.flatten(1, 2)
    }
}
