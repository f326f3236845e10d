//! SAINT (Somepalli et al., 2021, arXiv:2106.01342), without its contrastive pretraining.
//!
//! In the paper a row attends to the other rows of its batch. Here it attends only to the context rows, which precede
//! every batch, so its output does not depend on the rest of the batch.

use burn::module::Module;
use burn::nn::{LayerNorm, LayerNormConfig, Linear};
use burn::tensor::Tensor;
use burn::tensor::activation::relu;
use holdout_spec::Attention;

use crate::attention::AttentionHeads;
use crate::parameters::Initializer;
use crate::pass::ForwardPass;

/// The width of a feed-forward layer, as a multiple of the embedding size.
const FEED_FORWARD_RATIO: usize = 2;

/// A pre-norm transformer block.
#[derive(Module, Debug)]
struct Block {
    attention_norm: LayerNorm,
    attention: AttentionHeads,
    projection: Linear,
    feed_forward_norm: LayerNorm,
    expansion: Linear,
    contraction: Linear,
    /// If false, it attends across the features of each row.
    attends_across_rows: bool,
}

impl Block {
    fn new(
        settings: &Attention,
        token_count: usize,
        attends_across_rows: bool,
        initializer: &mut Initializer,
    ) -> Self {
        let size = settings.embedding_size;
        let input_size = if attends_across_rows { token_count * size } else { size };
        let scale = 1.0 / (settings.head_size() as f64).sqrt();
        Self {
            attention_norm: LayerNormConfig::new(size).init(initializer.device),
            attention: AttentionHeads::new(input_size, settings, scale, initializer),
            projection: initializer.create_linear(settings.output_size(), input_size),
            feed_forward_norm: LayerNormConfig::new(size).init(initializer.device),
            expansion: initializer.create_linear(size, FEED_FORWARD_RATIO * size),
            contraction: initializer.create_linear(FEED_FORWARD_RATIO * size, size),
            attends_across_rows,
        }
    }

    fn apply_attention(&self, tokens: Tensor<3>, context_count: usize, pass: &mut ForwardPass) -> Tensor<3> {
        let shape @ [row_count, token_count, size] = tokens.dims();
        let normalized = self.attention_norm.forward(tokens.clone());
        let outputs = if self.attends_across_rows {
            let rows = normalized.reshape([1, row_count, token_count * size]);
            self.attention.forward(rows.clone(), rows.narrow(1, 0, context_count)).0
        } else {
            let (outputs, weights) = self.attention.forward(normalized.clone(), normalized);
            pass.record_attention(weights);
            outputs
        };
        tokens + pass.apply_dropout(self.projection.forward(outputs).reshape(shape))
    }

    fn apply_feed_forward(&self, tokens: Tensor<3>, pass: &mut ForwardPass) -> Tensor<3> {
        let hidden = relu(self.expansion.forward(self.feed_forward_norm.forward(tokens.clone())));
        tokens + pass.apply_dropout(self.contraction.forward(hidden))
    }
}

#[derive(Module, Debug)]
pub struct Saint {
    blocks: Vec<Block>,
    context_count: usize,
}

impl Saint {
    /// `token_count` includes the class token. With a `context_count` of 0 there is no attention across rows.
    pub fn new(
        settings: &Attention,
        token_count: usize,
        context_count: usize,
        initializer: &mut Initializer,
    ) -> Self {
        let mut blocks = Vec::new();
        for _ in 0..settings.attention_layers {
            blocks.push(Block::new(settings, token_count, false, initializer));
            if context_count > 0 {
                blocks.push(Block::new(settings, token_count, true, initializer));
            }
        }
        Self { blocks, context_count }
    }

    /// `embedded` starts with the context rows. Returns the final class token of each of the other rows.
    pub fn forward(&self, embedded: Tensor<3>, pass: &mut ForwardPass) -> Tensor<2> {
        let row_count = embedded.dims()[0] - self.context_count;
        let mut tokens = relu(embedded);
        for (index, block) in self.blocks.iter().enumerate() {
            tokens = block.apply_attention(tokens, self.context_count, pass);
            // The last feed-forward layer needs only the tokens that are returned.
            if index + 1 == self.blocks.len() {
                tokens = tokens.narrow(0, self.context_count, row_count).narrow(1, 0, 1);
            }
            tokens = block.apply_feed_forward(tokens, pass);
        }
        tokens.flatten(1, 2)
    }
}
