//! Bootstrap resampling of statistics that are functions of column sums.

use rand::{RngExt, SeedableRng};
use rand_pcg::Pcg64Mcg;

use crate::{Moments, compute_mean, compute_quantile, dot, to_sorted};

/// Maximum number of draws per resample, which keeps its cost independent of the row count.
const MAX_DRAWS: usize = 1000;

/// How rows are resampled.
#[derive(Clone, Copy, Debug)]
pub struct Bootstrap {
    pub resample_count: usize,
    /// Number of consecutive rows per draw. Blocks are circular: they wrap from the last row to the first.
    pub block_length: usize,
    pub seed: u64,
}

impl Bootstrap {
    /// For each resample, the sum of each of the equally long `columns` (Politis and Romano, 1992).
    pub fn resample_sums(self, columns: &[Vec<f64>]) -> Vec<Vec<f64>> {
        let (row_count, column_count) = (columns[0].len(), columns.len());
        let compute_block_sums = |length: usize| {
            let mut sums = vec![0.0; row_count * column_count];
            for (column_index, column) in columns.iter().enumerate() {
                let mut sum: f64 = column[..length].iter().sum();
                for start in 0..row_count {
                    sums[start * column_count + column_index] = sum;
                    sum = sum - column[start] + column[(start + length) % row_count];
                }
            }
            sums
        };
        let (full_block_sums, remainder) =
            (compute_block_sums(self.block_length), row_count % self.block_length);
        let partial_block_sums = (remainder > 0).then(|| compute_block_sums(remainder));
        let mut generator = Pcg64Mcg::seed_from_u64(self.seed);
        let resample = |_| {
            let mut sums = vec![0.0; column_count];
            for blocks in std::iter::repeat_n(&full_block_sums, row_count / self.block_length)
                .chain(&partial_block_sums)
            {
                let start = generator.random_range(0..row_count as u32) as usize;
                sums.iter_mut()
                    .zip(&blocks[start * column_count..][..column_count])
                    .for_each(|(sum, block_sum)| *sum += block_sum);
            }
            sums
        };
        (0..self.resample_count).map(resample).collect()
    }
}

/// Returns the block length for comparing `losses` of forecasts `horizon` steps ahead: the optimum for an AR(1)
/// process with the lag-1 autocorrelation of the loss differences (Politis and White, 2004), and at least
/// `horizon`.
pub fn select_block_length(losses: &[Vec<f64>], horizon: usize) -> usize {
    let row_count = losses[0].len();
    let autocorrelation = |[a, b]: &[Vec<f64>; 2]| {
        let differences: Vec<f64> = a.iter().zip(b).map(|(a, b)| a - b).collect();
        let moments = Moments::from_values(&differences);
        let centred: Vec<f64> = differences.iter().map(|difference| difference - moments.mean).collect();
        (moments.sum_of_squares > 0.0)
            .then(|| dot(&centred[1..], &centred[..row_count - 1]) / moments.sum_of_squares)
    };
    let autocorrelations: Vec<f64> = losses.array_windows().filter_map(autocorrelation).collect();
    let rho =
        if autocorrelations.is_empty() { 0.0 } else { compute_mean(&autocorrelations).clamp(0.0, 0.99) };
    let best = (6.0 * row_count as f64 * (rho / (1.0 - rho * rho)).powi(2)).cbrt();
    (best.round() as usize).min(row_count / 4).max(horizon).max(row_count.div_ceil(MAX_DRAWS))
}

/// Returns the percentile interval of `resampled` that excludes the fraction `level` of the values.
pub fn compute_percentile_interval(resampled: &[f64], level: f64) -> Option<[f64; 2]> {
    let sorted = to_sorted(resampled);
    Some([compute_quantile(&sorted, level / 2.0)?, compute_quantile(&sorted, 1.0 - level / 2.0)?])
}

/// A partition of a table's rows into mutually independent clusters.
pub struct Clusters {
    row_clusters: Vec<u32>,
    sizes: Vec<f64>,
}

impl Clusters {
    /// `groups` holds each row's group index, contiguous from 0. If it is empty, each row is a cluster.
    pub fn new(row_count: usize, groups: &[u32]) -> Self {
        let row_clusters = if groups.is_empty() { (0..row_count as u32).collect() } else { groups.to_vec() };
        let mut sizes = vec![0.0; row_clusters.iter().max().map_or(0, |&last| last as usize + 1)];
        row_clusters.iter().for_each(|&cluster| sizes[cluster as usize] += 1.0);
        Self { row_clusters, sizes }
    }

    /// Randomly merges the clusters into `MAX_DRAWS` larger ones if there are more. The merged clusters are still
    /// independent, and the total has the same variance.
    pub fn merge_clusters(self, seed: u64) -> Self {
        if self.sizes.len() <= MAX_DRAWS {
            return self;
        }
        let mut merged_indices: Vec<u32> =
            (0..self.sizes.len()).map(|cluster| (cluster % MAX_DRAWS) as u32).collect();
        rand::seq::SliceRandom::shuffle(&mut merged_indices[..], &mut Pcg64Mcg::seed_from_u64(!seed));
        let row_clusters: Vec<u32> =
            self.row_clusters.iter().map(|&cluster| merged_indices[cluster as usize]).collect();
        Self::new(row_clusters.len(), &row_clusters)
    }

    pub fn sizes(&self) -> &[f64] {
        &self.sizes
    }

    /// Returns the sum of the per-row `values` in each cluster.
    pub fn sum_by_cluster(&self, values: impl IntoIterator<Item = f64>) -> Vec<f64> {
        let mut totals = vec![0.0; self.sizes.len()];
        self.row_clusters.iter().zip(values).for_each(|(&cluster, value)| totals[cluster as usize] += value);
        totals
    }

    /// Returns one value per cluster. Their mean equals the mean of `values`, and their standard error is the
    /// cluster-robust one.
    pub fn pool_values(&self, values: &[f64]) -> Vec<f64> {
        let (mean, scale) = (compute_mean(values), self.sizes.len() as f64 / values.len() as f64);
        self.sum_by_cluster(values.iter().map(|value| value - mean))
            .iter()
            .map(|total| mean + scale * total)
            .collect()
    }
}
