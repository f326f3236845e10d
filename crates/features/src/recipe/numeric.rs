//! Fitted transforms of one numeric feature: powers, bases and bins; and variance and correlation filters.

use std::sync::Arc;

use holdout_stats::{Moments, compute_quantile, dot, to_sorted};
use itertools::Itertools;
use serde::{Deserialize, Serialize};

/// As in R's recipes, the power is searched in this range, and only for a feature with `MIN_DISTINCT_VALUES`.
const POWER_RANGE: (f64, f64) = (-5.0, 5.0);
const MIN_DISTINCT_VALUES: usize = 5;

pub fn apply_box_cox(value: f64, power: f64) -> f64 {
    apply_power_to_log(value.ln(), power, true)
}

pub fn apply_yeo_johnson(value: f64, power: f64) -> f64 {
    apply_power_to_log(compute_signed_log(value), power, false)
}

fn compute_signed_log(value: f64) -> f64 {
    value.abs().ln_1p().copysign(value)
}

/// Box-Cox or Yeo-Johnson from the value's logarithm, so that a search computes the logarithm only once.
fn apply_power_to_log(log: f64, power: f64, is_box_cox: bool) -> f64 {
    let power = if is_box_cox || log >= 0.0 { power } else { power - 2.0 };
    if power.abs() < 1e-3 { log } else { ((power * log).exp() - 1.0) / power }
}

/// The power that maximises the normal likelihood, by golden-section search. `None` if the values are unsuitable or
/// the optimum is at a bound.
pub fn estimate_power(values: &[f64], is_box_cox: bool) -> Option<f64> {
    let sorted_values = to_sorted(values);
    let distinct =
        sorted_values.iter().dedup_with_count().map(|(count, &value)| (count as f64, value)).collect_vec();
    if distinct.len() < MIN_DISTINCT_VALUES || (is_box_cox && sorted_values[0] <= 0.0) {
        return None;
    }
    let rows = sorted_values.len() as f64;
    let log = if is_box_cox { f64::ln } else { compute_signed_log };
    let logs = distinct.iter().map(|&(count, value)| (count, log(value))).collect_vec();
    let mean_log = logs.iter().map(|(count, log)| count * log).sum::<f64>() / rows;
    // Box-Cox is scale-invariant, and values near 1 keep their precision under any power.
    let (shift, jacobian) = if is_box_cox { (mean_log, 0.0) } else { (0.0, mean_log) };
    let cost = |power: f64| {
        let transformed = logs
            .iter()
            .map(|&(count, log)| (count, apply_power_to_log(log - shift, power, is_box_cox)))
            .collect_vec();
        let mean = transformed.iter().map(|(count, value)| count * value).sum::<f64>() / rows;
        let cost = 0.5
            * transformed.iter().map(|(count, value)| count * (value - mean).powi(2)).sum::<f64>().ln()
            - power * jacobian;
        if cost.is_finite() { cost } else { f64::INFINITY }
    };
    let (mut low, mut high) = POWER_RANGE;
    let mut best = low + 0.381_966 * (high - low);
    let mut min_cost = cost(best);
    while high - low > 1e-5 {
        let trial = best + 0.381_966 * if high - best > best - low { high - best } else { low - best };
        let (trial_cost, mut bound) = (cost(trial), trial);
        if trial_cost < min_cost {
            (bound, best, min_cost) = (best, trial, trial_cost);
        }
        if bound < best { low = bound } else { high = bound }
    }
    (best - POWER_RANGE.0 > 1e-3 && POWER_RANGE.1 - best > 1e-3).then_some(best)
}

/// A basis expansion of one numeric feature.
#[derive(Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Basis {
    /// The shift and the two norms of each step of the three-term recurrence that R's `poly` uses.
    Orthogonal { first: f64, steps: Vec<[f64; 3]> },
    /// The natural cubic spline of Hastie, Tibshirani and Friedman (2009, section 5.2.1), with these knots.
    Natural(Vec<f64>),
}

impl Basis {
    pub fn fit_polynomial(values: &[f64], degree: usize) -> Self {
        let values = to_sorted(values);
        let first = 1.0 / (values.len() as f64).sqrt();
        let (mut before, mut latest, mut back) = (vec![0.0; values.len()], vec![first; values.len()], 0.0);
        let mut steps = Vec::new();
        for _ in 0..degree.min(values.iter().dedup().count().saturating_sub(1)) {
            let shift = values.iter().zip(&latest).map(|(x, p)| x * p * p).sum::<f64>();
            let next = itertools::izip!(&values, &latest, &before)
                .map(|(x, p, q)| (x - shift) * p - back * q)
                .collect_vec();
            let length = dot(&next, &next).sqrt();
            // The values are too close together for one more power.
            if !length.is_normal() {
                break;
            }
            steps.push([shift, back, length]);
            (before, latest, back) = (latest, next.iter().map(|value| value / length).collect(), length);
        }
        Self::Orthogonal { first, steps }
    }

    pub fn fit_spline(values: &[f64], degrees_of_freedom: usize) -> Self {
        let values = to_sorted(values);
        Self::Natural(
            (0..=degrees_of_freedom)
                .filter_map(|knot| compute_quantile(&values, knot as f64 / degrees_of_freedom as f64))
                .dedup()
                .collect(),
        )
    }

    pub fn count_terms(&self) -> usize {
        match self {
            Self::Orthogonal { steps, .. } => steps.len(),
            Self::Natural(knots) => knots.len().saturating_sub(1),
        }
    }

    pub fn format_suffix(&self, index: usize) -> String {
        format!("{}_{}", if let Self::Natural(_) = self { "ns" } else { "poly" }, index + 1)
    }

    pub fn evaluate(&self, index: usize, value: f64) -> f64 {
        match self {
            Self::Orthogonal { first, steps } => {
                let step = |(before, latest): (f64, f64), [shift, back, length]: &[f64; 3]| {
                    (latest, ((value - shift) * latest - back * before) / length)
                };
                steps[..=index].iter().fold((0.0, *first), step).1
            }
            Self::Natural(knots) => {
                let last = knots.len() - 1;
                let scaled = |position: f64| (position - knots[0]) / (knots[last] - knots[0]);
                let cube = |knot: usize| (scaled(value) - scaled(knots[knot])).max(0.0).powi(3);
                let divided = |knot: usize| (cube(knot) - cube(last)) / (1.0 - scaled(knots[knot]));
                if index == 0 { scaled(value) } else { divided(index - 1) - divided(last - 1) }
            }
        }
    }
}

/// The upper ends of all bins but the last, and the bins' names.
pub fn compute_bins(values: &[f64], count: usize, given: &[f64]) -> (Vec<f64>, Arc<[String]>) {
    let values = to_sorted(values);
    let quantiles = (1..count).filter_map(|bin| compute_quantile(&values, bin as f64 / count as f64));
    let breaks = if given.is_empty() {
        quantiles.dedup().collect_vec()
    } else {
        to_sorted(given).into_iter().dedup().collect()
    };
    let names = breaks.iter().map(|&end| format!("up to {}", round_significant(end)));
    let last = breaks.last().map_or("all".into(), |&end| format!("over {}", round_significant(end)));
    let names = names.chain([last]).collect();
    (breaks, names)
}

/// Rounds to five significant digits.
pub fn round_significant(value: f64) -> f64 {
    format!("{value:.4e}").parse().unwrap_or(value)
}

/// The criterion of R's `step_nzv`.
pub fn is_nearly_constant(values: &[f64], freq_cut: f64, unique_cut: f64) -> bool {
    let counts = to_sorted(values).into_iter().dedup_with_count().map(|(count, _)| count).collect_vec();
    let Some((first_count, second_count)) = counts.iter().k_largest(2).collect_tuple() else { return true };
    *first_count as f64 / *second_count as f64 > freq_cut
        && 100.0 * counts.len() as f64 / values.len() as f64 <= unique_cut
}

/// As R's `step_corr`: of each pair above `threshold`, returns the column with the larger mean correlation.
pub fn find_correlated_columns(columns: &[&[f64]], threshold: f64) -> Vec<usize> {
    let varying =
        columns.iter().positions(|column| Moments::from_values(column).sum_of_squares > 0.0).collect_vec();
    let (mut sums, mut correlated_pairs) = (vec![0.0; columns.len()], Vec::new());
    for [&a, &b] in varying.iter().array_combinations() {
        let size = holdout_table::explore::compute_correlation(columns[a], columns[b]).map_or(0.0, f64::abs);
        (sums[a], sums[b]) = (sums[a] + size, sums[b] + size);
        correlated_pairs.extend((size > threshold).then_some((a, b)));
    }
    correlated_pairs
        .into_iter()
        .map(|(a, b)| if sums[b] > sums[a] { b } else { a })
        .sorted()
        .dedup()
        .collect()
}
