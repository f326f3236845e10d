//! The requests that an executor runs, and their responses.

mod ensemble;
pub mod explain;
pub mod explore;
mod files;
mod final_model;
mod fit;
mod fit_error;
mod forest;
mod message;
mod request;
mod task;
mod weights;

pub use ensemble::{EnsembleNode, EnsembleSpec, Member};
pub use files::{BundleRequest, ReadRequest, WarmUpRequest, WorkbookRequest, check_source_size};
pub use final_model::{FinalModel, FinalizeRequest, PredictRequest};
pub use fit::{FitDiagnostics, FitJob, FitOutcome, FitRequest};
pub use fit_error::FitError;
pub use forest::{ForestShard, OutOfBagSums};
pub use message::{FromWorker, ToWorker};
pub use request::{AnyRequest, Request};
pub use task::{Task, TaskOutcome};
pub use weights::{ShardDownload, ShardSource};
