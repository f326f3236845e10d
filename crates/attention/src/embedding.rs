//! Maps each feature of a row to a token.

use burn::module::{Module, Param};
use burn::nn::Embedding;
use burn::tensor::{Tensor, TensorData};
use holdout_neural::Inputs;

use crate::parameters::Initializer;

/// Returns the number of levels of each feature, or 0 for a numeric one. Inputs without features count as one
/// numeric feature, which is always 0.
pub fn list_level_counts(inputs: &Inputs) -> Vec<usize> {
    if inputs.level_counts.is_empty() { vec![0] } else { inputs.level_counts.clone() }
}

/// Returns the values of `rows`, row-major.
pub fn gather_rows(inputs: &Inputs, rows: impl IntoIterator<Item = u32>) -> Vec<f32> {
    let rows = rows.into_iter();
    let Some(row_count) = inputs.values.0.len().checked_div(inputs.feature_count) else {
        return rows.map(|_| 0.0).collect();
    };
    rows.flat_map(|row| inputs.values.0[row as usize..].iter().step_by(row_count)).copied().collect()
}

/// A token is the feature's bias plus the embedding of its level, or plus its value times a vector.
///
/// The embeddings of levels and of missing values start at zero. So one that training never saw adds nothing to the
/// bias, which for a numeric feature is the token of its mean.
#[derive(Module, Debug)]
pub struct FeatureEmbedding {
    /// `[tokens, embedding]`. The class token, if any, is the first and has only its bias.
    bias: Param<Tensor<2>>,
    /// For each feature, its vector or its levels' embeddings, and then the embedding of a missing value.
    table: Embedding,
    #[module(skip)]
    level_counts: Vec<usize>,
}

impl FeatureEmbedding {
    pub fn new(
        level_counts: &[usize],
        size: usize,
        has_class_token: bool,
        initializer: &mut Initializer,
    ) -> Self {
        let bias =
            initializer.draw_parameter([level_counts.len() + usize::from(has_class_token), size], size);
        let mut table = Vec::new();
        for &level_count in level_counts {
            if level_count == 0 {
                table.extend(initializer.draw_values(size, size));
            }
            table.resize(table.len() + (level_count + 1) * size, 0.0);
        }
        let shape = [table.len() / size, size];
        let table = Embedding { weight: initializer.create_parameter(table, shape) };
        Self { bias, table, level_counts: level_counts.to_vec() }
    }

    pub fn feature_count(&self) -> usize {
        self.level_counts.len()
    }

    /// `values` is row-major. A missing value is NaN, and an unknown level counts as one.
    pub fn forward(&self, values: &[f32]) -> Tensor<3> {
        let bias = self.bias.val();
        let (row_count, token_count) = (values.len() / self.feature_count(), bias.dims()[0]);
        let mut indices = vec![0_i32; row_count * token_count];
        let mut scales = vec![0.0_f32; row_count * token_count];
        for (row_index, row) in values.chunks(self.feature_count()).enumerate() {
            let (first_token, mut offset) = ((row_index + 1) * token_count - row.len(), 0);
            for (token, (&value, &level_count)) in (first_token..).zip(row.iter().zip(&self.level_counts)) {
                let missing_index = level_count.max(1);
                let (index, scale) = match level_count {
                    _ if value.is_nan() => (missing_index, 1.0),
                    0 => (0, value),
                    _ => ((value as usize).min(missing_index), 1.0),
                };
                (indices[token], scales[token]) = ((offset + index) as i32, scale);
                offset += missing_index + 1;
            }
        }
        let device = bias.device();
        let indices = Tensor::from_data(TensorData::new(indices, [row_count, token_count]), &device);
        let scales = Tensor::<3>::from_data(TensorData::new(scales, [row_count, token_count, 1]), &device);
        self.table.forward(indices) * scales + bias.unsqueeze::<3>()
    }
}
