//! The model contract, an adapter for each model family, and explanations.

mod adapters;
mod contract;
mod driver;
mod ensemble;
mod explain;
mod fitted_model;
mod host;
mod pipeline;
mod predictions;
mod pretrained;
mod views;
mod workflow;

pub use driver::fit_candidates;
pub use ensemble::EnsembleCache;
pub use explain::Explainer;
pub use host::{Host, NoopHost};
pub use pipeline::Pipeline;
pub use pretrained::load_pretrained_model;
