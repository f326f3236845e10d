//! The weights of a trained network, as plain serialisable data.

use holdout_spec::{Activation, Attention};
use serde::{Deserialize, Serialize};

/// Numbers that are serialised as one byte block, for transfer between workers.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Floats(#[serde(with = "holdout_table::raw")] pub Vec<f32>);

/// A trained network, independent of the device and the job that trained it.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct NetworkWeights {
    pub(crate) feature_count: usize,
    /// The number of input rows per example: the sequence length of an LSTM, and otherwise 1.
    pub(crate) step_count: usize,
    /// Whether a softmax converts the outputs to class probabilities.
    pub(crate) is_classifier: bool,
    /// The hidden layers, then the output layer.
    pub(crate) layers: Vec<LayerWeights>,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub(crate) enum LayerWeights {
    Dense { affine: AffineWeights, activation: Activation },
    Lstm(Box<LstmWeights>),
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub(crate) struct AffineWeights {
    /// `[units, inputs]`, row-major.
    pub weights: Floats,
    pub biases: Floats,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub(crate) struct LstmWeights {
    /// In PyTorch's order: input, forget, candidate, output.
    pub gates: [GateWeights; 4],
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub(crate) struct GateWeights {
    /// Its biases are the sum of PyTorch's two.
    pub affine: AffineWeights,
    /// `[units, units]`, row-major.
    pub recurrent: Floats,
}

/// A trained SAINT or AutoInt network, which `holdout-attention` runs.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct AttentionWeights {
    pub structure: AttentionStructure,
    /// Each flattened parameter tensor, in the order of the fields of the burn module.
    pub parameters: Vec<Floats>,
}

/// What defines a SAINT or AutoInt network besides its parameters.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct AttentionStructure {
    pub attention: Attention,
    pub hidden_units: usize,
    /// The number of levels of each feature, or 0 for a numeric one.
    pub level_counts: Vec<usize>,
    pub class_count: Option<usize>,
    /// The scaled features of the training rows that SAINT attends to, row-major.
    pub context: Floats,
}

#[cfg(feature = "cpu")]
impl LstmWeights {
    pub fn unit_count(&self) -> usize {
        self.gates[0].affine.biases.0.len()
    }
}
