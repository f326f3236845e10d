//! Features as small integer codes: the rank of a value's bin, or the index of a level. Code 0 is missing.

use std::cmp::{Ordering, Reverse};

use itertools::Itertools;
use rand::rngs::Xoshiro256PlusPlus;
use rand::{RngExt, SeedableRng};

use super::Feature;

/// The bins of a longer column are computed from a sample of this size.
const MAX_SORTED_VALUES: usize = 60_000;

/// The resolution of the binning.
#[derive(Clone, Copy)]
pub struct BinningParams {
    pub max_bins: usize,
    pub min_rows_per_bin: usize,
    pub max_levels: usize,
    /// In a category with more than [`MAX_UNPOOLED_LEVELS`] levels, the levels with fewer rows share one code.
    pub min_rows_per_level: usize,
}

pub const MAX_UNPOOLED_LEVELS: usize = 4;

pub struct BinnedFeature {
    pub row_codes: Vec<u16>,
    /// Every code is below this.
    pub code_count: usize,
    pub mapping: BinMapping,
}

pub enum BinMapping {
    /// The minimum and maximum value of each code from 1 on.
    Bins(Vec<(f64, f64)>),
    /// The level of each code from 1 on. The code after them is for the rare ones, which always go right.
    Levels(Vec<u32>),
}

impl BinnedFeature {
    pub fn new(feature: &Feature, binning: BinningParams) -> Self {
        if feature.is_category {
            Self::from_levels(feature.values, binning)
        } else {
            Self::from_numbers(feature.values, binning)
        }
    }

    pub fn is_category(&self) -> bool {
        matches!(self.mapping, BinMapping::Levels(_))
    }

    pub fn has_variation(&self) -> bool {
        !self.row_codes.iter().all_equal()
    }

    fn from_numbers(values: &[f64], binning: BinningParams) -> Self {
        let bins = compute_bins(&sample_sorted_values(values), binning);
        let edges = bins.windows(2).map(|pair| find_midpoint(pair[0].1, pair[1].0)).collect_vec();
        let code = |&value: &f64| match value.is_nan() {
            true => 0,
            false => 1 + edges.partition_point(|&edge| edge < value) as u16,
        };
        Self {
            row_codes: values.iter().map(code).collect(),
            code_count: bins.len() + 1,
            mapping: BinMapping::Bins(bins),
        }
    }

    fn from_levels(values: &[f64], binning: BinningParams) -> Self {
        let mut level_counts = Vec::new();
        for level in values.iter().filter(|value| !value.is_nan()).map(|&value| value as usize) {
            level_counts.resize(level_counts.len().max(level + 1), 0);
            level_counts[level] += 1;
        }
        let mut levels = level_counts.iter().positions(|&rows| rows > 0).collect_vec();
        if levels.len() > MAX_UNPOOLED_LEVELS {
            levels.retain(|&level| level_counts[level] >= binning.min_rows_per_level);
            levels.sort_by_key(|&level| Reverse(level_counts[level]));
            levels.truncate(binning.max_levels);
            levels.sort_unstable();
        }
        let mut codes = vec![levels.len() as u16 + 1; level_counts.len()];
        levels.iter().zip(1..).for_each(|(&level, code)| codes[level] = code);
        Self {
            row_codes: values
                .iter()
                .map(|&value| if value.is_nan() { 0 } else { codes[value as usize] })
                .collect(),
            code_count: levels.len() + 2,
            mapping: BinMapping::Levels(levels.into_iter().map(|level| level as u32).collect()),
        }
    }
}

/// Returns the threshold midway between the values of code `below` and code `above`.
pub fn compute_threshold(bins: &[(f64, f64)], below: usize, above: usize) -> f64 {
    if below == 0 {
        return f64::MIN;
    }
    let edge = |code: usize| find_midpoint(bins[code - 1].1, bins[code].0);
    match above {
        0 => f64::MAX,
        // A row outside the sample may lie beyond its bin's values, but never beyond its edge.
        _ => find_midpoint(bins[below - 1].1, bins[above - 1].0).max(edge(below)).min(edge(above - 1)),
    }
}

/// Returns a midpoint that is at least `low` and less than `high`.
fn find_midpoint(low: f64, high: f64) -> f64 {
    Some(low.midpoint(high)).filter(|&middle| middle < high).unwrap_or(low)
}

/// Returns the sorted non-missing values, or a sample of them. A sample includes the extremes, so that a rare 1
/// among zeros gets a bin.
fn sample_sorted_values(values: &[f64]) -> Vec<f64> {
    let stride = values.len().div_ceil(MAX_SORTED_VALUES);
    let mut sample = Vec::new();
    if stride <= 1 {
        sample.extend(values);
    } else {
        // A fixed stride could alias with a weekly period.
        let mut generator = Xoshiro256PlusPlus::seed_from_u64(0);
        sample.extend(
            values.chunks(stride).map(|chunk| chunk[generator.random_range(0..chunk.len() as u32) as usize]),
        );
        sample.extend([f64::min, f64::max].map(|pick| values.iter().copied().fold(f64::NAN, pick)));
    }
    sample.retain(|value| !value.is_nan());
    sample.sort_unstable_by(|a, b| a.partial_cmp(b).unwrap_or(Ordering::Equal));
    sample
}

/// Returns equal-frequency bins. A value that alone has a bin's worth of rows gets a separate bin.
fn compute_bins(sorted: &[f64], binning: BinningParams) -> Vec<(f64, f64)> {
    let runs = sorted.chunk_by(|a, b| a == b).map(|run| (run[0], run.len())).collect_vec();
    let (has_excess_values, mean_bin_size) =
        (runs.len() > binning.max_bins, sorted.len().div_ceil(binning.max_bins));
    let is_heavy = |rows: usize| has_excess_values && rows >= mean_bin_size.max(binning.min_rows_per_bin);
    let heavy = runs.iter().map(|run| run.1).filter(|&rows| is_heavy(rows));
    let mut bins_left = binning.max_bins.saturating_sub(heavy.clone().count());
    let mut rows_left = sorted.len() - heavy.sum::<usize>();
    let (mut bins, mut filled, mut target_size): (Vec<(f64, f64)>, _, _) = (Vec::new(), 0, 0);
    for (value, rows) in runs {
        if (filled >= target_size || is_heavy(rows)) && bins.len() < binning.max_bins {
            bins.push((value, value));
            let bin_size = if has_excess_values { rows_left.div_ceil(bins_left.max(1)) } else { 1 };
            (filled, target_size) =
                (0, if is_heavy(rows) { 0 } else { bin_size.max(binning.min_rows_per_bin) });
            bins_left = bins_left.saturating_sub(usize::from(!is_heavy(rows)));
        }
        bins.last_mut().into_iter().for_each(|bin| bin.1 = value);
        filled += rows;
        rows_left -= if is_heavy(rows) { 0 } else { rows };
    }
    bins
}
