//! A network's parameters and its training history.

use serde::{Deserialize, Serialize};

use crate::one_or_many::deserialize_one_or_many;
use crate::{Attention, FeatureAttention};

/// Dense layers, or with `steps` LSTM layers, or with `attention` attention layers, under one linear output layer.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Network {
    #[serde(alias = "units", deserialize_with = "deserialize_one_or_many")]
    pub hidden_units: Vec<usize>,
    #[serde(default, deserialize_with = "deserialize_one_or_many")]
    pub activation: Vec<Activation>,
    #[serde(deserialize_with = "deserialize_one_or_many")]
    pub dropout: Vec<f64>,
    pub steps: Option<usize>,
    #[serde(flatten)]
    pub attention: Option<Attention>,
    pub penalty: f64,
    pub learn_rate: f64,
    pub epochs: usize,
    pub batch_size: Option<usize>,
    pub optimizer: Optimizer,
    pub momentum: f64,
    pub loss: TrainingLoss,
    pub validation: Option<f64>,
    pub stop_iter: Option<usize>,
    pub bag: usize,
    pub standardize: bool,
    pub standardize_target: bool,
}

/// The value for `layer`. The last of `values` is repeated for deeper layers.
fn get_layer_value<T: Copy>(values: &[T], layer: usize) -> Option<T> {
    values.get(layer).or(values.last()).copied()
}

impl Network {
    pub fn dropout_at(&self, layer: usize) -> f64 {
        get_layer_value(&self.dropout, layer).unwrap_or(0.0)
    }

    pub fn activation_at(&self, layer: usize) -> Activation {
        get_layer_value(&self.activation, layer).unwrap_or(Activation::Tanh)
    }

    pub fn is_recurrent(&self) -> bool {
        self.steps.is_some()
    }

    /// The number of feature rows in one input.
    pub fn sequence_length(&self) -> usize {
        self.steps.unwrap_or(1)
    }

    /// The fraction of the training rows that is held out to monitor the validation loss.
    pub fn validation_fraction(&self) -> f64 {
        self.validation.filter(|&fraction| fraction > 0.0).or(self.stop_iter.map(|_| 0.1)).unwrap_or(0.0)
    }

    /// The rows in one training step, given `row_count` training rows.
    pub fn resolve_batch_size(&self, row_count: usize) -> usize {
        // With only a few steps in an epoch, early stopping would end an attention network before it has converged.
        let default_size = if self.attention.is_some() { (row_count / 20).clamp(32, 128) } else { row_count };
        self.batch_size.unwrap_or(default_size).min(row_count)
    }

    /// The number of hidden pre-activations for one row. An LSTM unit has four per step. Attention layers count
    /// those of one token.
    pub fn count_pre_activations(&self) -> usize {
        let token_size =
            self.attention.map_or(0, |attention| attention.attention_layers * attention.output_size());
        let unit_count = self.hidden_units.iter().sum::<usize>() + token_size;
        unit_count.saturating_mul(self.steps.map_or(1, |steps| 4 * steps))
    }

    /// Estimates the seconds of one training step of SAINT or AutoInt on a CPU. It is 0 for the other networks.
    pub fn estimate_attention_step_seconds(&self, feature_count: usize, batch_size: usize) -> f64 {
        let Some(attention) = self.attention else { return 0.0 };
        let [score_count, token_value_count] = attention.count_row_values(feature_count);
        // A layer of SAINT has layer norms, feed-forward layers and attention across rows besides.
        let complexity = if attention.is_saint() { 3.0 } else { 1.0 };
        let token_value_seconds = complexity * (5e-8 + attention.embedding_size as f64 * 1e-9);
        let hidden_input_size =
            attention.embedding_size * if attention.is_saint() { 1 } else { feature_count };
        let row_seconds = score_count * 4e-8
            + token_value_count * token_value_seconds
            + hidden_input_size as f64 * self.hidden_units.iter().sum::<usize>() as f64 * 2e-10;
        (batch_size + attention.context_rows.unwrap_or(0)) as f64 * row_seconds
            + complexity * attention.attention_layers as f64 * 1e-3
    }

    /// The weights and biases of each layer, the output last, as PyTorch counts them.
    pub fn count_parameters(&self, feature_count: usize, output_count: usize) -> Vec<u64> {
        let sizes = || self.hidden_units.iter().map(|&units| units as u64);
        let hidden = [feature_count as u64].into_iter().chain(sizes()).zip(sizes()).map(|(inputs, units)| {
            if self.is_recurrent() { 4 * units * (inputs + units + 2) } else { units * (inputs + 1) }
        });
        hidden.chain(sizes().next_back().map(|inputs| output_count as u64 * (inputs + 1))).collect()
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Activation {
    Relu,
    Tanh,
    Sigmoid,
    Elu,
    Linear,
}

impl Activation {
    /// A unit is saturated where its derivative is below this fraction of the maximum derivative.
    pub const SATURATION_THRESHOLD: f64 = 0.05;

    /// The value and the derivative at `input`.
    pub fn evaluate(self, input: f64) -> (f64, f64) {
        let sigmoid = || 1.0 / (1.0 + (-input).exp());
        match self {
            Self::Relu if input <= 0.0 => (0.0, 0.0),
            Self::Elu if input <= 0.0 => (input.exp_m1(), input.exp()),
            Self::Relu | Self::Elu | Self::Linear => (input, 1.0),
            Self::Tanh => (input.tanh(), 1.0 - input.tanh().powi(2)),
            Self::Sigmoid => (sigmoid(), sigmoid() * (1.0 - sigmoid())),
        }
    }

    pub fn is_saturated(self, input: f64) -> bool {
        self.evaluate(input).1 < Self::SATURATION_THRESHOLD * if self == Self::Sigmoid { 0.25 } else { 1.0 }
    }

    pub fn label(self) -> &'static str {
        match self {
            Self::Relu => "ReLU",
            Self::Tanh => "tanh",
            Self::Sigmoid => "sigmoid",
            Self::Elu => "ELU",
            Self::Linear => "linear",
        }
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Optimizer {
    Adam,
    Sgd,
}

/// For a target of numbers. Classes always train by cross-entropy.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum TrainingLoss {
    Mse,
    Mae,
}

/// The training history of a network's first test fit, possibly unfinished. For a bag, that of the first member.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(default)]
pub struct TrainingHistory {
    /// Means over each epoch's batches, as they were trained on.
    pub train: Curves,
    /// After each epoch. Empty without a validation set.
    pub validation: Curves,
    /// With early stopping, the epoch whose weights were kept.
    pub best_epoch: Option<usize>,
    /// The number of input features, after the recipe.
    pub features: usize,
    pub layers: Vec<Saturation>,
    /// For SAINT and AutoInt, once training has finished.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub attention: Option<FeatureAttention>,
}

/// One value for each epoch.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Curves {
    pub loss: Vec<f64>,
    /// MAE if the loss is MSE, MSE if it is MAE, and accuracy for classification.
    pub metric: Vec<f64>,
}

impl Curves {
    /// Appends an epoch's loss and second metric, unless they are absent or not finite.
    pub fn append_metrics(&mut self, metrics: Option<&[f64; 2]>) {
        if let Some([loss, metric]) = metrics.filter(|metrics| metrics.iter().all(|value| value.is_finite()))
        {
            self.loss.push(*loss);
            self.metric.push(*metric);
        }
    }
}

/// The distribution of a trained layer's pre-activations, over its units and the training rows.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Saturation {
    /// 0-based.
    pub layer: usize,
    pub activation: Activation,
    pub saturated: f64,
    /// Proportions in equal bins from −`HISTOGRAM_LIMIT` to `HISTOGRAM_LIMIT`. The outer bins include all values
    /// beyond.
    pub histogram: Vec<f64>,
}

impl Saturation {
    pub const HISTOGRAM_LIMIT: f64 = 6.0;
    const BIN_COUNT: usize = 24;

    pub fn from_pre_activations(layer: usize, activation: Activation, pre_activations: &[f64]) -> Self {
        let mut counts = [0_usize; Self::BIN_COUNT];
        for sum in pre_activations {
            let bin = (sum / Self::HISTOGRAM_LIMIT + 1.0) / 2.0 * Self::BIN_COUNT as f64;
            counts[(bin as usize).min(Self::BIN_COUNT - 1)] += 1;
        }
        let to_fraction = |count: usize| count as f64 / pre_activations.len().max(1) as f64;
        let saturated =
            to_fraction(pre_activations.iter().filter(|&&sum| activation.is_saturated(sum)).count());
        Self { layer, activation, saturated, histogram: counts.map(to_fraction).to_vec() }
    }
}
