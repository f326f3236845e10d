//! SAINT and AutoInt: networks for tables that attend across features, on burn's modules, autodiff and optimizers.
//!
//! Jobs, batches, early stopping and random numbers are those of `holdout-neural`. Tokens are `[rows, tokens,
//! embedding]`. Nothing here reads a tensor synchronously, as that panics on a GPU in wasm.

#![cfg(any(feature = "cpu", feature = "gpu"))]

mod attention;
mod autoint;
mod embedding;
mod inference;
mod loss;
mod model;
mod parameters;
mod pass;
mod saint;
mod train;

#[cfg(feature = "cpu")]
pub use inference::predict;
pub use train::train;

#[cfg(all(test, feature = "cpu"))]
mod tests;
