//! The search methods that generate a model's candidates, and their results.

use serde::{Deserialize, Serialize};

use crate::{Dimension, Domain};

#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
#[serde(tag = "kind", rename_all = "snake_case")]
pub enum Search {
    Regular { levels: usize },
    Random { size: usize },
    SpaceFilling { size: usize },
    Race { size: Option<usize>, levels: Option<usize>, burn_in: usize, alpha: f64 },
    Bayes { initial: Option<usize>, iter: usize, no_improve: usize },
    Anneal { initial: Option<usize>, iter: usize, no_improve: Option<usize>, restart: usize },
}

impl Search {
    /// Every combination of listed values, or a space-filling grid of `size` candidates if there is a range.
    pub fn default_grid(dimensions: &[Dimension], size: usize) -> Self {
        if dimensions.iter().all(|dimension| matches!(dimension.domain, Domain::Values(_))) {
            Self::Regular { levels: 1 }
        } else {
            Self::SpaceFilling { size }
        }
    }

    pub fn label(self) -> &'static str {
        let json = serde_json::to_value(self).unwrap_or_default();
        crate::schema::SEARCHES.resolve_variant(&json).map_or("", |variant| variant.label)
    }

    /// Whether all its candidates are known beforehand and are fitted on every resample.
    pub fn is_grid(self) -> bool {
        matches!(self, Self::Regular { .. } | Self::Random { .. } | Self::SpaceFilling { .. })
    }

    /// The maximum number of candidates that it adds sequentially to the initial ones.
    pub fn max_iterations(self) -> usize {
        match self {
            Self::Bayes { iter, .. } | Self::Anneal { iter, .. } => iter,
            _ => 0,
        }
    }
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct SearchResults {
    pub method: Search,
    /// The number of (candidate, resample) fits.
    pub fits: usize,
    /// None while it is running, and if it was cancelled.
    #[serde(rename = "ending")]
    pub stop_reason: Option<StopReason>,
    /// Whether the final candidate is the one that `keep` names.
    #[serde(default)]
    #[serde(rename = "by_hand")]
    pub is_manual: bool,
    /// In a series of numbers, some resampled rows: the target, and the final candidate's forecast.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub held_out: Vec<(f64, f64)>,
}

#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum StopReason {
    Complete,
    NoImprovement,
    /// There was no candidate left to try.
    Exhausted,
    /// The next candidate could not be computed.
    #[serde(rename = "broken")]
    Failed,
}

/// A candidate's history in a race or a sequential search.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(default)]
pub struct SearchHistory {
    /// 0 for the initial candidates.
    pub iteration: usize,
    /// The kernel parameters of the Gaussian process that proposed it.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub kernel: Vec<f64>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub r#move: Option<AnnealingMove>,
    /// After each round of a race: the resamples so far, and its score on them.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    #[serde(rename = "standings")]
    pub race_scores: Vec<(usize, f64)>,
    /// The number of resamples after which it was eliminated from the race.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub dropped_after: Option<usize>,
}

/// The decision of simulated annealing about a candidate.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum AnnealingMove {
    Best,
    Better,
    /// Accepted although it was no better.
    Accepted,
    Discarded,
    /// The search returned to the best candidate.
    Restart,
}
