//! The parameters that SAINT and AutoInt add to a [`crate::Network`], and their attention between features.

use serde::{Deserialize, Serialize};

/// AutoInt's attention layers, or with `context_rows` SAINT's.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
pub struct Attention {
    pub embedding_size: usize,
    pub heads: usize,
    pub attention_layers: usize,
    /// The maximum number of training rows that each row attends to.
    pub context_rows: Option<usize>,
}

impl Attention {
    /// Predictions are made in batches that are padded to this size. The rounding of a matrix product depends on its
    /// shape, and a prediction must not depend on how many rows are predicted with it.
    pub const PREDICTION_BATCH_SIZE: usize = 64;

    pub fn is_saint(&self) -> bool {
        self.context_rows.is_some()
    }

    /// Rounded up, so that any number of heads suits any embedding size.
    pub fn head_size(&self) -> usize {
        self.embedding_size.div_ceil(self.heads)
    }

    /// The size of the concatenated heads.
    pub fn output_size(&self) -> usize {
        self.heads * self.head_size()
    }

    /// Counts one row's attention scores between features and its tokens' values, over all layers.
    pub fn count_row_values(&self, feature_count: usize) -> [f64; 2] {
        let token_count = (feature_count + usize::from(self.is_saint())) as f64;
        [self.heads as f64 * token_count * token_count, self.output_size() as f64 * token_count]
            .map(|count| count * self.attention_layers as f64)
    }

    /// Estimates how many values a training step on `batch_size` rows keeps for its gradients.
    pub fn estimate_step_values(&self, feature_count: usize, batch_size: usize) -> f64 {
        let ([score_count, token_value_count], context_count) =
            (self.count_row_values(feature_count), self.context_rows.unwrap_or(0) as f64);
        let context_score_count = context_count * (self.heads * self.attention_layers) as f64;
        (batch_size as f64 + context_count)
            * (4.0 * (score_count + context_score_count) + 20.0 * token_value_count)
    }
}

/// A trained network's attention between features, averaged over its heads and a sample of its training rows.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct FeatureAttention {
    /// The names after the recipe.
    pub features: Vec<String>,
    /// Whether SAINT's class token precedes the features in `layers`.
    pub has_class_token: bool,
    /// The weights by layer, query and key. Those of a query add up to 1.
    pub layers: Vec<Vec<Vec<f64>>>,
}
