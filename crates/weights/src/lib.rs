//! The pinned weights of pretrained models: their manifest, conversion to int8, download and cache.
//!
//! The hub publishes one f32 safetensors file. Holdout runs on its int8 form, which is a list of *shards*. Each shard
//! is a safetensors file that depends on one byte range of the hub's file, so it is downloaded, converted, verified
//! and stored independently of the others.

mod chronos;
#[cfg(feature = "convert")]
mod convert;
#[cfg(feature = "download")]
mod download;
mod error;
#[cfg(feature = "files")]
mod files;
mod manifest;
#[cfg(all(test, feature = "download"))]
mod tests;

pub use chronos::CHRONOS_2;
#[cfg(feature = "download")]
pub use download::HubSettings;
pub use error::WeightsError;
#[cfg(feature = "files")]
pub use files::{PATH_VARIABLE, find_test_weights};
pub use manifest::{HUB_FILE_NAME, HUB_URL, Manifest, Shard, TensorSpec, format_megabytes};
