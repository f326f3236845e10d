//! Runs one request.

mod bundle;
mod dispatch;
mod executor;
mod explore;
mod probability_metrics;
mod warm_up;
mod workbook;

pub use dispatch::Execute;
pub use executor::TaskExecutor;
