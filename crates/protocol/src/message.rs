//! The MessagePack messages between the page and its workers.

use std::borrow::Cow;

use holdout_codec::{DecodeError, decode, encode};
use holdout_dataset::DatasetRequest;
use holdout_spec::{Diagnostic, TrainingHistory};
use holdout_table::{Column, Table};
use serde::{Deserialize, Serialize};

use crate::request::AnyRequest;
use crate::weights::ShardDownload;

/// A table is sent in chunks of about this many values, so that neither side holds two copies or blocks for long.
const CHUNK_SIZE: usize = 500_000;

#[derive(Debug, Serialize, Deserialize)]
pub enum ToWorker {
    /// The file's total size in bytes, and one chunk of it. The reply is `Ready`.
    File(usize, #[serde(with = "serde_bytes")] Vec<u8>),
    /// A chunk of a table, which the page forwards unchanged from the worker that read it. The reply is `Ready`.
    Columns(Vec<Column>),
    /// All chunks have been sent. Later tasks refer to the table by this key.
    Load(u64),
    /// The next tasks will need this dataset. There is no reply.
    PrefetchDataset(Box<DatasetRequest>),
    /// The reply is `Response` or `Error`.
    Request(AnyRequest),
    /// To the GPU worker: an encoded training job. The page only forwards it.
    Train(#[serde(with = "serde_bytes")] Vec<u8>),
    /// To the extended GPU worker: encoded groups of series for Chronos-2. The page only forwards them.
    Forecast(#[serde(with = "serde_bytes")] Vec<u8>),
    /// To a CPU worker: the GPU's result for its `Train` or `Forecast`, or `None` if it must use the CPU.
    Trained(#[serde(with = "serde_bytes")] Option<Vec<u8>>),
    /// To an extended CPU worker. It replies with each `Shard`, and then with an empty `Response` or with `Error`.
    Download(Box<ShardDownload>),
    /// The next of Chronos-2's shards, after `NeedsWeights`. It is sent as a bare `ArrayBuffer`, which saves copies.
    Shard(#[serde(with = "serde_bytes")] Vec<u8>),
}

#[derive(Debug, Serialize, Deserialize)]
pub enum FromWorker<'a> {
    Ready,
    /// A chunk of the table that was read. The response then follows without the columns.
    Columns(Cow<'a, [Column]>),
    /// The completed fraction of the task.
    Progress(f64),
    /// The training history of a network so far.
    TrainingProgress(Box<TrainingHistory>),
    /// The response to a request, for [`crate::Request::decode_response`].
    Response(#[serde(with = "serde_bytes")] Vec<u8>),
    /// The request failed. The worker is still usable.
    Error(Diagnostic),
    /// From a CPU worker: an encoded training job for the GPU.
    Train(#[serde(with = "serde_bytes")] Vec<u8>),
    /// From an extended CPU worker: encoded groups of series for Chronos-2 on the GPU.
    Forecast(#[serde(with = "serde_bytes")] Vec<u8>),
    /// From the GPU worker: the encoded result of `Train` or `Forecast`.
    Trained(#[serde(with = "serde_bytes")] Vec<u8>),
    /// The page replies with every one of Chronos-2's shards, in order.
    NeedsWeights,
    /// The index and the bytes of a shard that has been downloaded and verified.
    Shard(usize, #[serde(with = "serde_bytes")] Vec<u8>),
    /// The worker cannot continue and must be replaced.
    Fatal(String),
}

impl ToWorker {
    pub fn split_file(file: &[u8]) -> impl Iterator<Item = Self> {
        file.chunks(CHUNK_SIZE * size_of::<f64>()).map(|chunk| Self::File(file.len(), chunk.to_vec()))
    }

    // A generic function is compiled with its caller's optimisation level. Here that is for size; in the worker
    // crate it would not be.
    #[inline(never)]
    pub fn decode(bytes: &[u8]) -> Result<Self, DecodeError> {
        decode(bytes)
    }
}

impl<'a> FromWorker<'a> {
    /// The bytes with which an encoded `Columns` message starts: a map of one entry, and its key.
    pub const COLUMNS_PREFIX: &'static [u8] = b"\x81\xa7Columns";

    #[inline(never)]
    pub fn encode(&self) -> Vec<u8> {
        encode(self)
    }

    pub fn from_result(result: Result<Vec<u8>, Diagnostic>) -> Self {
        result.map_or_else(Self::Error, Self::Response)
    }

    pub fn split_table(table: &'a Table) -> impl Iterator<Item = Self> {
        table
            .columns
            .chunks((CHUNK_SIZE / table.row_count().max(1)).max(1))
            .map(|columns| Self::Columns(columns.into()))
    }
}

#[cfg(test)]
mod tests {
    use holdout_table::Values;

    use super::*;

    #[test]
    fn a_chunked_table_round_trips() {
        for (rows, chunk_count) in [(3, 1), (200_000, 2), (600_000, 3)] {
            let column = |name| Column::new(name, Values::Number((0..rows).map(f64::from).collect()));
            let table = Table { columns: ["x", "y", "z"].map(column).into() };
            assert!(
                FromWorker::split_table(&table)
                    .all(|chunk| chunk.encode().starts_with(FromWorker::COLUMNS_PREFIX))
            );
            let received =
                FromWorker::split_table(&table).map(|chunk| match ToWorker::decode(&chunk.encode()) {
                    Ok(ToWorker::Columns(columns)) => columns,
                    other => panic!("{other:?}"),
                });
            let received: Vec<_> = received.collect();
            assert_eq!((received.len(), received.concat()), (chunk_count, table.columns));
        }
    }
}
