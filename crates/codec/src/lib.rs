//! MessagePack encoding and content hashes.

mod decoder;
mod encoder;
mod hash;

pub use decoder::{DecodeError, decode};
pub use encoder::encode;
pub use hash::{hash_bytes, hash_value};
