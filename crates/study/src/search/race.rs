//! Racing: candidates that are clearly behind the leader are fitted no further (Kuhn, 2014).

use holdout_stats::{compute_mean, compute_student_quantile};
use itertools::Itertools;

const MAX_ROUNDS: usize = 30;
/// Pooled folds have few rows each, so a round needs several of them to be informative.
const MAX_POOLED_ROUNDS: usize = 10;

/// Assigns the resamples to rounds in round-robin order, so that every round spans the whole series.
pub fn assign_rounds(resample_count: usize, is_pooled: bool) -> Vec<Vec<usize>> {
    let count = resample_count.min(if is_pooled { MAX_POOLED_ROUNDS } else { MAX_ROUNDS });
    (0..count).map(|first| (first..resample_count).step_by(count).collect()).collect()
}

/// Returns, for each candidate, whether its `losses` by round are worse than the leader's by a one-sided test at
/// level `alpha`. The variance is the residual of a two-way ANOVA on candidates and rounds.
pub fn find_eliminated(losses: &[Vec<f64>], alpha: f64) -> Vec<bool> {
    let round_count = losses.first().map_or(0, Vec::len);
    let degrees_of_freedom = losses.len().saturating_sub(1) * round_count.saturating_sub(1);
    // Past this the quantile no longer moves, and is slow to find.
    let Some(quantile) = compute_student_quantile(1.0 - alpha, degrees_of_freedom.min(1000)) else {
        return vec![false; losses.len()];
    };
    let candidate_means = losses.iter().map(|row| compute_mean(row)).collect_vec();
    let round_means = (0..round_count)
        .map(|round| compute_mean(&losses.iter().map(|row| row[round]).collect_vec()))
        .collect_vec();
    let overall = compute_mean(&candidate_means);
    let residuals = losses.iter().zip(&candidate_means).flat_map(|(row, candidate_mean)| {
        row.iter()
            .zip(&round_means)
            .map(move |(loss, round_mean)| (loss - candidate_mean - round_mean + overall).powi(2))
    });
    let margin = quantile * (2.0 * residuals.sum::<f64>() / (degrees_of_freedom * round_count) as f64).sqrt();
    let leader = candidate_means.iter().copied().fold(f64::INFINITY, f64::min);
    candidate_means.iter().map(|candidate_mean| candidate_mean - leader > margin.max(0.0)).collect()
}
