//! Partitions a run into requests and assembles their responses into results, without I/O.

mod batch;
mod cache;
mod future_forecast;
mod horizon;
mod model;
mod notes;
mod partition;
mod scheduler;
mod selection;
mod tabular_results;
mod tree_results;
mod trials;
mod tuner;

pub use cache::Cache;
pub use horizon::TaskId;
pub use scheduler::Scheduler;
