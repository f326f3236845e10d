//! Content hashes.

use serde::Serialize;

use crate::encoder::encode;

/// Hashes the MessagePack encoding of `value`.
pub fn hash_value(value: &impl Serialize) -> u64 {
    hash_bytes(&encode(value))
}

pub fn hash_bytes(bytes: &[u8]) -> u64 {
    xxhash_rust::xxh3::xxh3_64(bytes)
}
