//! Writes MessagePack with named fields.

use serde::Serialize;

pub fn encode(value: &impl Serialize) -> Vec<u8> {
    rmp_serde::to_vec_named(value).expect("plain data can be written to memory")
}
