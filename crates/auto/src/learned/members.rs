//! The learned members, and their combination.

use itertools::Itertools;
use serde::{Deserialize, Serialize};

use super::features::{Query, Signals};
use super::linear::LinearMember;
use super::sampling::{Sampler, build_columns};
use super::trees::{LINEAR_SHARE, TreeMember};

/// The weights of the two corrected forecasts. The base forecast has the remainder.
const LINEAR_WEIGHT: f64 = 0.4;
const TREE_WEIGHT: f64 = 0.45;
/// The number of queries whose features are held at once.
const BATCH_SIZE: usize = 4096;

pub const MEMBER_NAMES: [&str; 3] = [
    "Smoothed level and seasonal profiles",
    "Robust ridge regression on lags and profiles",
    "Boosted trees on lags and the calendar",
];

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Members {
    linear: LinearMember,
    trees: TreeMember,
}

/// A forecast of the adjusted series.
#[derive(Clone, Copy, Debug)]
pub struct PointForecast {
    pub value: f64,
    /// The larger of the two members' distances from the base forecast.
    pub disagreement: f64,
}

impl Members {
    pub fn fit(signals: &Signals, sampler: &Sampler) -> Option<Self> {
        let linear = LinearMember::fit(signals, sampler)?;
        Some(Self { trees: TreeMember::fit(signals, sampler, &linear)?, linear })
    }

    /// With a `fold`, uses the fits that left it out.
    pub fn predict(&self, signals: &Signals, queries: &[Query], fold: Option<usize>) -> Vec<PointForecast> {
        let predict_batch = |queries: &[Query]| {
            let mut linear_forecasts = Vec::new();
            let columns = build_columns(queries.iter(), |&query, row| {
                linear_forecasts.push(TreeMember::write_features(signals, &self.linear, query, fold, row));
            });
            let combine = |((base, linear), trees): ((f64, f64), f64)| {
                let trees = LINEAR_SHARE * linear + trees;
                PointForecast {
                    value: base + LINEAR_WEIGHT * linear + TREE_WEIGHT * trees,
                    disagreement: linear.abs().max(trees.abs()),
                }
            };
            linear_forecasts.into_iter().zip(self.trees.predict(&columns, fold)).map(combine).collect_vec()
        };
        queries.chunks(BATCH_SIZE).flat_map(predict_batch).collect()
    }
}
