//! The metric that ranks candidates.

use holdout_spec::{Estimate, Metric};
use indexmap::IndexMap;

/// Returns the metric that [`find_best`] ranks by.
pub fn select_ranking_metric<'a>(
    metric: Metric,
    scores: impl Iterator<Item = &'a IndexMap<Metric, Estimate>> + Clone,
) -> Option<Metric> {
    [metric, Metric::Rmse, Metric::Brier]
        .into_iter()
        .find(|metric| scores.clone().any(|estimates| estimates.contains_key(metric)))
}
