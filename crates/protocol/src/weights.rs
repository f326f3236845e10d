//! The message that makes an extended CPU worker download Chronos-2's weights.

use serde::{Deserialize, Serialize};

#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct ShardDownload {
    /// In ascending order.
    pub shard_indices: Vec<usize>,
    pub source: ShardSource,
}

/// A file that the user has chosen has a `blob:` URL.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub enum ShardSource {
    /// The URL of the hub's f32 file.
    HubFile(String),
    /// The URL of each int8 shard, by its index.
    Shards(Vec<String>),
}
