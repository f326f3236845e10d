//! The encoder, on tensors of `[series, token, feature]`.

use burn::tensor::Tensor;
use burn::tensor::activation::{relu, softmax};

use crate::checkpoint::Checkpoint;
use crate::linear::{Backend, Linear};
use crate::patches::{BatchShape, PATCH_FEATURE_COUNT};

const HEAD_SIZE: usize = 64;
const NORM_EPSILON: f32 = 1e-6;
const ROTARY_BASE: f64 = 10_000.0;

pub struct Network {
    pub backend: Backend,
    input_block: ResidualBlock,
    /// The token between the history and the future.
    separator: Tensor<3>,
    blocks: Vec<EncoderBlock>,
    final_norm: RmsNorm,
    output_block: ResidualBlock,
}

struct ResidualBlock {
    hidden: Linear,
    output: Linear,
    residual: Linear,
}

struct RmsNorm(Tensor<3>);

struct Attention {
    norm: RmsNorm,
    query: Linear,
    key: Linear,
    value: Linear,
    output: Linear,
}

struct EncoderBlock {
    time_attention: Attention,
    group_attention: Attention,
    norm: RmsNorm,
    hidden: Linear,
    output: Linear,
}

/// Rotary position embeddings (Su et al., 2021), which pair the two halves of each head.
struct Rotation {
    cosines: Tensor<3>,
    /// Negated in the first half of each head.
    sines: Tensor<3>,
}

impl Network {
    /// The number and the width of the layers are those of `checkpoint`.
    pub fn load(checkpoint: &Checkpoint, backend: Backend) -> Result<Self, String> {
        let load_linear =
            |prefix: &str, name: &str| Linear::load(checkpoint, &format!("{prefix}.{name}"), &backend);
        let create_row = |values: &[f32]| backend.create_tensor(values.to_vec(), [1, 1, values.len()]);
        let load_norm = |name: &str| {
            Ok::<_, String>(RmsNorm(create_row(
                &checkpoint.get_tensor(&format!("{name}.weight"))?.to_values(),
            )))
        };
        let load_residual_block = |prefix: &str| {
            Ok::<_, String>(ResidualBlock {
                hidden: load_linear(prefix, "hidden_layer")?,
                output: load_linear(prefix, "output_layer")?,
                residual: load_linear(prefix, "residual_layer")?,
            })
        };
        let load_attention = |prefix: &str| {
            Ok::<_, String>(Attention {
                norm: load_norm(&format!("{prefix}.layer_norm"))?,
                query: load_linear(prefix, "self_attention.q")?,
                key: load_linear(prefix, "self_attention.k")?,
                value: load_linear(prefix, "self_attention.v")?,
                output: load_linear(prefix, "self_attention.o")?,
            })
        };
        let load_block = |prefix: String| {
            Ok::<_, String>(EncoderBlock {
                time_attention: load_attention(&format!("{prefix}.0"))?,
                group_attention: load_attention(&format!("{prefix}.1"))?,
                norm: load_norm(&format!("{prefix}.2.layer_norm"))?,
                hidden: load_linear(&prefix, "2.mlp.wi")?,
                output: load_linear(&prefix, "2.mlp.wo")?,
            })
        };
        let block_prefixes = (0..)
            .map(|index| format!("encoder.block.{index}.layer"))
            .take_while(|prefix| checkpoint.find_tensor(&format!("{prefix}.0.layer_norm.weight")).is_some());
        // Row 0 is the padding token, which is never used.
        let embeddings = checkpoint.get_tensor("shared.weight")?.to_values();
        Ok(Self {
            input_block: load_residual_block("input_patch_embedding")?,
            separator: create_row(&embeddings[embeddings.len() / 2..]),
            blocks: block_prefixes.map(load_block).collect::<Result<_, _>>()?,
            final_norm: load_norm("encoder.final_layer_norm")?,
            output_block: load_residual_block("output_patch_embedding")?,
            backend,
        })
    }

    /// Returns `[series, future patch, level × step]`. `key_biases` has a value for each series and token.
    pub fn forward(&self, shape: BatchShape, patches: Vec<f32>, key_biases: Vec<f32>) -> Tensor<3> {
        let BatchShape { series_count, group_size, history_patch_count, future_patch_count } = shape;
        let (token_count, width) = (shape.count_tokens(), self.separator.dims()[2]);
        let patches =
            self.backend.create_tensor(patches, [series_count, token_count - 1, PATCH_FEATURE_COUNT]);
        let embedded = self.input_block.forward(patches);
        let parts = vec![
            embedded.clone().narrow(1, 0, history_patch_count),
            self.separator.clone().expand([series_count, 1, width]),
            embedded.narrow(1, history_patch_count, future_patch_count),
        ];
        let mut tokens = Tensor::cat(parts, 1);
        let mut key_biases = self.backend.create_tensor(key_biases, [series_count, token_count, 1]);
        let rotation = Rotation::new(token_count, width, &self.backend);
        for (index, block) in self.blocks.iter().enumerate() {
            tokens = tokens.clone() + block.time_attention.attend_along_time(tokens, &key_biases, &rotation);
            // From here on, nothing passes from the history's tokens to the future's.
            if index + 1 == self.blocks.len() {
                [tokens, key_biases] = [tokens, key_biases]
                    .map(|tensor| tensor.narrow(1, history_patch_count + 1, future_patch_count));
            }
            tokens =
                tokens.clone() + block.group_attention.attend_across_group(tokens, &key_biases, group_size);
            tokens =
                tokens.clone() + block.output.forward(relu(block.hidden.forward(block.norm.forward(tokens))));
        }
        self.output_block.forward(self.final_norm.forward(tokens))
    }
}

impl ResidualBlock {
    fn forward(&self, input: Tensor<3>) -> Tensor<3> {
        self.output.forward(relu(self.hidden.forward(input.clone()))) + self.residual.forward(input)
    }
}

impl RmsNorm {
    fn forward(&self, input: Tensor<3>) -> Tensor<3> {
        let mean_square = (input.clone() * input.clone()).mean_dim(2);
        input * mean_square.add_scalar(NORM_EPSILON).sqrt().recip() * self.0.clone()
    }
}

impl Attention {
    fn attend_along_time(&self, tokens: Tensor<3>, key_biases: &Tensor<3>, rotation: &Rotation) -> Tensor<3> {
        let input = self.norm.forward(tokens);
        let [queries, keys] =
            [&self.query, &self.key].map(|layer| rotation.apply(layer.forward(input.clone())));
        self.output.forward(attend([queries, keys, self.value.forward(input), key_biases.clone()]))
    }

    fn attend_across_group(&self, tokens: Tensor<3>, key_biases: &Tensor<3>, group_size: usize) -> Tensor<3> {
        let input = self.norm.forward(tokens);
        let values = self.value.forward(input.clone());
        if group_size == 1 {
            // A token attends only to itself, whatever its query and key.
            return self.output.forward(values);
        }
        let [queries, keys] = [&self.query, &self.key].map(|layer| layer.forward(input.clone()));
        let by_token =
            [queries, keys, values, key_biases.clone()].map(|tensor| transpose_groups(tensor, group_size));
        self.output.forward(transpose_groups(attend(by_token), input.dims()[1]))
    }
}

/// Maps `[groups × size, length, width]` to `[groups × length, size, width]`.
fn transpose_groups(tensor: Tensor<3>, size: usize) -> Tensor<3> {
    let [row_count, length, width] = tensor.dims();
    let groups = tensor.reshape([row_count / size, size, length, width]);
    groups.swap_dims(1, 2).reshape([row_count / size * length, size, width])
}

/// Multi-head attention along axis 1. As in T5, the scores are not scaled.
fn attend([queries, keys, values, key_biases]: [Tensor<3>; 4]) -> Tensor<3> {
    let [batch_size, length, width] = queries.dims();
    let [queries, keys, values] = [queries, keys, values]
        .map(|tensor| tensor.reshape([batch_size, length, width / HEAD_SIZE, HEAD_SIZE]).swap_dims(1, 2));
    let scores = queries.matmul(keys.transpose()) + key_biases.reshape([batch_size, 1, 1, length]);
    softmax(scores, 3).matmul(values).swap_dims(1, 2).reshape([batch_size, length, width])
}

impl Rotation {
    fn new(token_count: usize, width: usize, backend: &Backend) -> Self {
        const HALF: usize = HEAD_SIZE / 2;
        let frequencies: [f64; HALF] =
            std::array::from_fn(|index| ROTARY_BASE.powf(-(index as f64) / HALF as f64));
        let create_table = |evaluate: fn(f64) -> f64| {
            let create_row = |position: usize| {
                let half = |sign: f64| {
                    frequencies.map(|frequency| evaluate(sign * position as f64 * frequency) as f32)
                };
                [half(-1.0), half(1.0)].as_flattened().repeat(width / HEAD_SIZE)
            };
            backend.create_tensor((0..token_count).flat_map(create_row).collect(), [1, token_count, width])
        };
        Self { cosines: create_table(f64::cos), sines: create_table(f64::sin) }
    }

    fn apply(&self, input: Tensor<3>) -> Tensor<3> {
        let shape = input.dims();
        let heads = input.clone().reshape([shape.iter().product::<usize>() / HEAD_SIZE, HEAD_SIZE]);
        let halves = [HEAD_SIZE / 2, 0].map(|start| heads.clone().narrow(1, start, HEAD_SIZE / 2));
        input * self.cosines.clone() + Tensor::cat(halves.into(), 1).reshape(shape) * self.sines.clone()
    }
}
