//! The state of one forward pass.

use burn::tensor::{Tensor, TensorData};
use holdout_neural::fill_dropout_mask;

pub struct Dropout {
    pub rate: f64,
    pub seed: u64,
    pub epoch: usize,
    pub batch_index: usize,
}

/// The default is an inference pass.
#[derive(Default)]
pub struct ForwardPass {
    dropout: Option<Dropout>,
    mask_count: usize,
    /// If present, it receives each layer's attention between features, as `[rows, heads, queries, keys]`.
    pub attention: Option<Vec<Tensor<4>>>,
}

impl ForwardPass {
    pub fn with_dropout(dropout: Dropout) -> Self {
        Self { dropout: (dropout.rate > 0.0).then_some(dropout), ..Self::default() }
    }

    pub fn with_attention() -> Self {
        Self { attention: Some(Vec::new()), ..Self::default() }
    }

    /// The mask is drawn on the host, so that it is the same on every device.
    pub fn apply_dropout<const D: usize>(&mut self, values: Tensor<D>) -> Tensor<D> {
        let Some(Dropout { rate, seed, epoch, batch_index }) = self.dropout else { return values };
        let (shape, device) = (values.dims(), values.device());
        let length = shape.iter().product();
        let mut mask = vec![0.0; length];
        fill_dropout_mask(&mut mask, length, rate, seed, [epoch, batch_index, self.mask_count, 0]);
        self.mask_count += 1;
        values * Tensor::from_data(TensorData::new(mask, shape), &device)
    }

    pub fn record_attention(&mut self, weights: Tensor<4>) {
        if let Some(layers) = &mut self.attention {
            layers.push(weights);
        }
    }
}
