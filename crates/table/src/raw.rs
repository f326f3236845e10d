//! Serialises long columns as one run of bytes, which a binary format copies at once.

use std::borrow::Cow;

use bytemuck::Pod;
use serde::{Deserializer, Serializer, de::Error};

pub fn serialize<T: Pod, S: Serializer>(values: &[T], serializer: S) -> Result<S::Ok, S::Error> {
    serializer.serialize_bytes(bytemuck::cast_slice(values))
}

pub fn deserialize<'de, T: Pod, D: Deserializer<'de>>(deserializer: D) -> Result<Vec<T>, D::Error> {
    let bytes: Cow<[u8]> = serde_bytes::deserialize(deserializer)?;
    if !bytes.len().is_multiple_of(size_of::<T>()) {
        return Err(D::Error::custom("a column's bytes are truncated"));
    }
    Ok(bytemuck::pod_collect_to_vec(&bytes))
}

pub mod dates {
    use super::{Deserializer, Serializer};
    use crate::Timestamp;

    const MISSING: i64 = i64::MIN;

    pub fn serialize<S: Serializer>(dates: &[Option<Timestamp>], serializer: S) -> Result<S::Ok, S::Error> {
        let seconds: Vec<i64> = dates.iter().map(|date| date.map_or(MISSING, |date| date.0)).collect();
        super::serialize(&seconds, serializer)
    }

    pub fn deserialize<'de, D: Deserializer<'de>>(
        deserializer: D,
    ) -> Result<Vec<Option<Timestamp>>, D::Error> {
        let seconds: Vec<i64> = super::deserialize(deserializer)?;
        Ok(seconds.into_iter().map(|second| (second != MISSING).then_some(Timestamp(second))).collect())
    }
}
