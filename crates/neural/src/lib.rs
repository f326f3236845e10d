//! Neural networks, defined once and trained many at a time, on the CPU or on WebGPU.
//!
//! Tensors are `[set, member, units, rows]`. A set is one training set, such as a rolling window or a bootstrap
//! sample; every network of a [`TrainingJob`] is trained on every set. A member is one of the networks that are
//! similar enough to share their tensors.

#![cfg(any(feature = "cpu", feature = "gpu"))]

#[macro_use]
mod values;

mod activation;
mod batch;
#[cfg(feature = "cpu")]
mod cpu;
mod device;
mod evaluator;
#[cfg(feature = "gpu")]
mod gpu;
mod group;
#[cfg(feature = "cpu")]
mod inference;
mod job;
mod layers;
mod loss;
mod lstm;
mod model;
mod operand;
mod optimizer;
mod parameters;
mod progress;
mod rng;
mod train;
mod weights;

pub use device::{Trainer, read_tensor};
pub use group::Group;
pub use job::{EpochCallback, Examples, Inputs, TrainingJob, TrainingOutcome, TrainingSet};
pub use loss::Loss;
pub use progress::Progress;
pub use rng::{create_initializer, fill_dropout_mask, order_training_examples, shuffle_indices};
pub use train::ATTENTION_UNAVAILABLE_MESSAGE;
pub use weights::{AttentionStructure, AttentionWeights, Floats, NetworkWeights};

type Tensor = burn::tensor::Tensor<4>;

#[cfg(all(test, feature = "cpu"))]
mod tests;
