//! Multi-head attention (Vaswani et al., 2017).

use burn::module::Module;
use burn::nn::Linear;
use burn::tensor::Tensor;
use burn::tensor::activation::softmax;
use holdout_spec::Attention;

use crate::parameters::Initializer;

/// Unlike burn's `MultiHeadAttention` it has no output projection, its input and output sizes may differ, and the
/// scaling of its scores is optional. AutoInt and SAINT's attention across rows need that.
#[derive(Module, Debug)]
pub struct AttentionHeads {
    query: Linear,
    key: Linear,
    value: Linear,
    head_count: usize,
    /// Multiplies the inner products.
    scale: f64,
}

impl AttentionHeads {
    pub fn new(input_size: usize, settings: &Attention, scale: f64, initializer: &mut Initializer) -> Self {
        let [query, key, value] =
            std::array::from_fn(|_| initializer.create_projection(input_size, settings.output_size()));
        Self { query, key, value, head_count: settings.heads, scale }
    }

    /// Both inputs are `[batch, length, input]`. Returns the concatenated heads for each query, and the attention
    /// weights as `[batch, heads, queries, keys]`.
    pub fn forward(&self, queries: Tensor<3>, keys: Tensor<3>) -> (Tensor<3>, Tensor<4>) {
        let split_heads = |values: Tensor<3>| {
            let [batch_size, length, size] = values.dims();
            values.reshape([batch_size, length, self.head_count, size / self.head_count]).swap_dims(1, 2)
        };
        let queries = self.query.forward(queries) * self.scale;
        let shape = queries.dims();
        let scores = split_heads(queries).matmul(split_heads(self.key.forward(keys.clone())).transpose());
        let weights = softmax(scores, 3);
        let outputs = weights.clone().matmul(split_heads(self.value.forward(keys)));
        (outputs.swap_dims(1, 2).reshape(shape), weights)
    }
}
