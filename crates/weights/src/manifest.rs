use std::ops::Range;

pub const HUB_URL: &str = "https://huggingface.co";
pub const HUB_FILE_NAME: &str = "model.safetensors";

/// Pins the files of one pretrained model.
#[derive(Debug)]
pub struct Manifest {
    pub name: &'static str,
    /// The name of the model's directory, in a site's `models/` and in the cache.
    pub directory_name: &'static str,
    /// The model's repository on the hub.
    pub repository: &'static str,
    pub publisher: &'static str,
    pub licence: &'static str,
    pub licence_url: &'static str,
    /// The size in bytes of the hub's f32 file.
    pub hub_size: u64,
    pub hub_sha256: &'static str,
    /// In the order of their ranges in the hub's file.
    pub shards: &'static [Shard],
    /// Lists the tensors in the `hub_range` of the shard with this index.
    pub list_tensors: fn(usize) -> Vec<TensorSpec>,
}

/// One file of the int8 form.
#[derive(Debug)]
pub struct Shard {
    /// The bytes of the hub's file that it is converted from.
    pub hub_range: Range<u64>,
    pub size: u64,
    pub sha256: &'static str,
}

impl Shard {
    pub const fn new(hub_range: Range<u64>, size: u64, sha256: &'static str) -> Self {
        Self { hub_range, size, sha256 }
    }
}

/// An f32 tensor of the hub's file.
#[derive(Debug)]
pub struct TensorSpec {
    pub name: String,
    pub shape: Vec<usize>,
    /// Whether it is the `[out, in]` weight of a linear layer, which is stored as int8.
    pub is_quantized: bool,
}

impl Manifest {
    /// Returns the total size in bytes of the shards.
    pub fn get_int8_size(&self) -> u64 {
        self.shards.iter().map(|shard| shard.size).sum()
    }

    pub fn get_shard_name(&self, shard_index: usize) -> String {
        format!("int8-{:02}-of-{:02}.safetensors", shard_index + 1, self.shards.len())
    }

    /// Returns the URL of the f32 file on the hub at `endpoint`, such as [`HUB_URL`].
    pub fn get_hub_file_url(&self, endpoint: &str) -> String {
        format!("{}/{}/resolve/main/{HUB_FILE_NAME}", endpoint.trim_end_matches('/'), self.repository)
    }
}

/// Formats `byte_count` in whole megabytes of 10⁶ bytes, as in "120 MB".
pub fn format_megabytes(byte_count: u64) -> String {
    format!("{} MB", (byte_count + 500_000) / 1_000_000)
}
