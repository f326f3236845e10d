//! The code of the Web Workers. `src/bin` has their entry points.

mod connection;
#[cfg(feature = "cpu")]
mod cpu;
#[cfg(feature = "extended")]
mod download;
#[cfg(feature = "gpu")]
mod gpu;

pub use connection::{PageConnection, send_message, send_training_progress};
#[cfg(feature = "cpu")]
pub use cpu::start_cpu_worker;
#[cfg(feature = "gpu")]
pub use gpu::start_gpu_worker;
