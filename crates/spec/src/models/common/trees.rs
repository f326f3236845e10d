//! What the tree-based models share.

use crate::models::FitSize;
use crate::schema::{Field, FieldType, ROWS};

pub const DEPTH: Field = Field::new("tree_depth", "Maximum depth", FieldType::integer(1.0, 1000.0))
    .tuning(r#"{"range": [1, 15]}"#);

pub const MIN_SPLIT_SIZE: Field =
    Field::new("min_n", "Minimum node size", ROWS).tuning(r#"{"range": [2, 40]}"#);

pub const MTRY: Field = Field::new("mtry", "Features sampled per split", FieldType::integer(1.0, 1e6))
    .tuning(r#"{"range": [1, "features"]}"#);

/// The features are binned once for all candidates.
pub fn estimate_binning_seconds(size: FitSize) -> f64 {
    size.charge_once(1e-5 + size.rows * size.columns * 4e-8)
}

/// The mean depth of a tree that is grown until its nodes have fewer than `min_node_size` rows.
pub fn estimate_depth(size: FitSize, min_node_size: usize) -> f64 {
    1.3 * (2.0 * size.rows / min_node_size as f64).log2().max(1.0)
}
