//! The input and the output of a forecast.

use std::collections::HashMap;

use serde::{Deserialize, Serialize};

use crate::quantiles::Quantiles;

/// The model reads at most this many of a history's latest values.
pub const MAX_CONTEXT_LENGTH: usize = 8192;

/// A target or a covariate. NaN is missing.
#[derive(Clone, Debug, Default, Serialize, Deserialize)]
pub struct Variate {
    /// Oldest first.
    pub history: Vec<f64>,
    /// The values after the history, as far as they are known in advance.
    pub future: Vec<f64>,
}

/// Series that are forecast together, each with the others' help. Their histories have the same length.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Group {
    pub variates: Vec<Variate>,
    pub step_count: usize,
}

/// Indexed by variate, and then by step.
pub type GroupForecast = Vec<Vec<Quantiles>>;

/// Target encoding: replaces each category by the mean of `targets` in its periods, shrunk towards the overall mean
/// by one pseudo-observation. `codes` identify the categories, and may be longer than `targets`. NaN is a category.
pub fn encode_categories(codes: &[f64], targets: &[f64]) -> Vec<f64> {
    let mut sums = HashMap::<u64, (f64, f64)>::new();
    let (mut total, mut total_count) = (0.0, 0.0_f64);
    for (code, target) in codes.iter().zip(targets).filter(|(_, target)| !target.is_nan()) {
        let (sum, count) = sums.entry(code.to_bits()).or_default();
        (*sum, *count) = (*sum + target, *count + 1.0);
        (total, total_count) = (total + target, total_count + 1.0);
    }
    let mean = total / total_count.max(1.0);
    let encode =
        |code: &f64| sums.get(&code.to_bits()).map_or(mean, |(sum, count)| (mean + sum) / (1.0 + count));
    codes.iter().map(encode).collect()
}
