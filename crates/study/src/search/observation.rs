use holdout_spec::{CandidateResults, Metric};
use itertools::Itertools;
use serde::{Deserialize, Serialize};
use serde_json::Value;

/// A candidate that has been evaluated.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Observation {
    pub point: Vec<Value>,
    /// None if it failed.
    pub loss: Option<f64>,
}

impl Observation {
    /// Converts `candidates`, and returns the metric that guides the search: `first`, or squared error if no
    /// candidate has that.
    pub fn from_candidates<'a>(
        first: Metric,
        candidates: impl Iterator<Item = &'a CandidateResults> + Clone,
    ) -> (Metric, Vec<Self>) {
        let metric = crate::ranking::select_ranking_metric(
            first,
            candidates.clone().map(|candidate| &candidate.metrics),
        )
        .unwrap_or(first);
        let to_observation = |candidate: &CandidateResults| Self {
            point: candidate.point.clone(),
            loss: candidate.metrics.get(&metric).map(|estimate| metric.as_loss(estimate.mean)),
        };
        (metric, candidates.map(to_observation).collect())
    }

    /// Returns the indices of the observations that have a loss, best first. Ties keep their order.
    pub fn rank_by_loss(observations: &[Self]) -> Vec<usize> {
        let losses = observations
            .iter()
            .enumerate()
            .filter_map(|(index, observation)| Some((index, observation.loss?)));
        losses.sorted_by(|a, b| a.1.total_cmp(&b.1)).map(|(index, _)| index).collect()
    }
}
