//! Converts the hub's f32 tensors to int8 shards, and verifies shards against the manifest.

use sha2::{Digest, Sha256};

use crate::{HUB_FILE_NAME, Manifest, TensorSpec, WeightsError};

impl Manifest {
    /// Converts `source`, the shard's `hub_range` of the hub's file, and verifies the result.
    pub fn convert_shard(&self, shard_index: usize, source: &[u8]) -> Result<Vec<u8>, WeightsError> {
        let shard = &self.shards[shard_index];
        self.check_size(HUB_FILE_NAME, source.len() as u64, shard.hub_range.end - shard.hub_range.start)?;
        let output = quantize_tensors(&(self.list_tensors)(shard_index), source);
        self.check_digest(HUB_FILE_NAME, &Sha256::digest(&output), shard.sha256)?;
        Ok(output)
    }

    /// Checks the size and the SHA-256 hash of a shard's `bytes`.
    pub fn verify_shard(&self, shard_index: usize, bytes: &[u8]) -> Result<(), WeightsError> {
        let (shard, file_name) = (&self.shards[shard_index], self.get_shard_name(shard_index));
        self.check_size(&file_name, bytes.len() as u64, shard.size)?;
        self.check_digest(&file_name, &Sha256::digest(bytes), shard.sha256)
    }

    pub fn check_size(&self, file_name: &str, size: u64, expected_size: u64) -> Result<(), WeightsError> {
        if size == expected_size {
            return Ok(());
        }
        let cause = format!("it has {size} bytes instead of {expected_size}");
        Err(WeightsError::Damaged { model: self.name, file_name: file_name.into(), cause })
    }

    pub(crate) fn check_digest(
        &self,
        file_name: &str,
        digest: &[u8],
        expected: &str,
    ) -> Result<(), WeightsError> {
        if format_hex(digest) == expected {
            return Ok(());
        }
        let cause = "its SHA-256 hash does not match".into();
        Err(WeightsError::Damaged { model: self.name, file_name: file_name.into(), cause })
    }
}

pub(crate) fn format_hex(bytes: &[u8]) -> String {
    bytes.iter().map(|byte| format!("{byte:02x}")).collect()
}

/// Returns a safetensors file of `tensors`, whose little-endian f32 values are concatenated in `source`.
///
/// The header is formatted here because the pinned hashes depend on its key order and padding.
pub(crate) fn quantize_tensors(tensors: &[TensorSpec], mut source: &[u8]) -> Vec<u8> {
    let (mut entries, mut data) = (Vec::new(), Vec::new());
    let mut add_tensor = |name: &str, data_type: &str, shape: &[usize], bytes: &[u8]| {
        let shape = Vec::from_iter(shape.iter().map(usize::to_string)).join(",");
        let (start, end) = (data.len(), data.len() + bytes.len());
        entries.push(format!(
            r#""{name}":{{"dtype":"{data_type}","shape":[{shape}],"data_offsets":[{start},{end}]}}"#
        ));
        data.extend_from_slice(bytes);
    };
    for TensorSpec { name, shape, is_quantized } in tensors {
        let bytes;
        (bytes, source) = source.split_at(size_of::<f32>() * shape.iter().product::<usize>());
        if *is_quantized {
            let (mut values, mut scales) = (Vec::with_capacity(bytes.len() / size_of::<f32>()), Vec::new());
            for row in bytes.as_chunks().0.chunks(shape[1]) {
                scales.extend(quantize_row(row, &mut values).to_le_bytes());
            }
            add_tensor(name, "I8", shape, &values);
            add_tensor(&format!("{name}.scale"), "F32", &shape[..1], &scales);
        } else {
            add_tensor(name, "F32", shape, bytes);
        }
    }
    let mut header = format!("{{{}}}", entries.join(",")).into_bytes();
    header.resize(header.len().next_multiple_of(8), b' ');
    [&(header.len() as u64).to_le_bytes()[..], &header, &data].concat()
}

/// Appends `row / scale`, rounded half to even, to `output`. Returns the scale, `max |row| / 127`.
#[inline(never)]
fn quantize_row(row: &[[u8; 4]], output: &mut Vec<u8>) -> f32 {
    let values = row.iter().map(|bytes| f32::from_le_bytes(*bytes));
    let scale = values.clone().fold(0.0, |maximum: f32, value| maximum.max(value.abs())) / 127.0;
    // In a row of zeros the quotient is NaN, which casts to 0.
    output.extend(values.map(|value| ((value / scale).round_ties_even() as i8).cast_unsigned()));
    scale
}
