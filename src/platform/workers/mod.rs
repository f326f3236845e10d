//! The page's side of the Web Workers. It sends requests, and computes nothing itself.

mod backend;
mod gpu;
mod pool;
mod progress;
mod run;
mod semaphore;
mod worker;

pub use backend::WorkerBackend;
pub use pool::{WorkerPool, get_default_worker_count};
