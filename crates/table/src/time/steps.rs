//! The differences between consecutive timestamps.

use itertools::Itertools;

use super::timestamp::Timestamp;

/// Of more steps than this, evenly spaced runs of neighbours stand for all.
const MAX_SAMPLED_STEPS: usize = 50_000;

/// The seconds between neighbours among the sorted `times`, sorted.
pub(super) fn list_steps(times: &[Timestamp]) -> Vec<i64> {
    const RUN_LENGTH: usize = 1000;
    let runs = times.chunks(if times.len() > MAX_SAMPLED_STEPS { RUN_LENGTH } else { times.len().max(1) });
    let sampled = runs.step_by(times.len().div_ceil(MAX_SAMPLED_STEPS).max(1));
    sampled.flat_map(|run| run.windows(2).map(|pair| pair[1].0 - pair[0].0)).sorted_unstable().collect()
}
