//! The predictive distribution of one step.

use serde::{Deserialize, Serialize};

/// The probabilities of the quantiles that the model predicts.
pub const LEVELS: [f64; 21] = [
    0.01, 0.05, 0.1, 0.15, 0.2, 0.25, 0.3, 0.35, 0.4, 0.45, 0.5, 0.55, 0.6, 0.65, 0.7, 0.75, 0.8, 0.85, 0.9,
    0.95, 0.99,
];

/// One value for each of [`LEVELS`]. The model does not guarantee that they ascend.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
pub struct Quantiles(pub [f64; LEVELS.len()]);

impl Quantiles {
    /// Removes any crossing of the quantiles (Chernozhukov et al., 2010).
    pub fn to_sorted(mut self) -> Self {
        self.0.sort_by(f64::total_cmp);
        self
    }

    /// Interpolates linearly between [`LEVELS`]. Beyond them it extrapolates in the log-odds, so the tails are
    /// exponential.
    pub fn interpolate(&self, probability: f64) -> f64 {
        let is_tail = !(LEVELS[0]..=LEVELS[LEVELS.len() - 1]).contains(&probability);
        let to_axis = |level: f64| if is_tail { (level / (1.0 - level)).ln() } else { level };
        let upper = LEVELS.partition_point(|&level| level < probability).clamp(1, LEVELS.len() - 1);
        let [start, end] = [upper - 1, upper].map(|index| to_axis(LEVELS[index]));
        let fraction = (to_axis(probability) - start) / (end - start);
        self.0[upper - 1] * (1.0 - fraction) + self.0[upper] * fraction
    }

    pub fn compute_mean(&self) -> f64 {
        self.0.iter().zip(compute_masses(&LEVELS)).map(|(quantile, mass)| quantile * mass).sum()
    }
}

/// Returns the probability that each of the ascending `levels` stands for, by the trapezoidal rule.
pub(crate) fn compute_masses(levels: &[f64]) -> Vec<f64> {
    let edges = [&[0.0], levels, &[1.0]].concat();
    let widths = edges.array_windows().map(|[before, _, after]| after - before);
    let total: f64 = widths.clone().sum();
    widths.map(|width| width / total).collect()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn interpolation_reproduces_a_logistic_distribution_beyond_its_levels() {
        let inverse_cdf = |probability: f64| 3.0 + 2.0 * (probability / (1.0 - probability)).ln();
        let quantiles = Quantiles(LEVELS.map(inverse_cdf));
        for probability in [0.0005, 0.1, 0.5, 0.999] {
            assert!((quantiles.interpolate(probability) - inverse_cdf(probability)).abs() < 1e-9);
        }
        assert!((Quantiles(LEVELS).interpolate(0.025) - 0.025).abs() < 1e-12);
        assert!((quantiles.compute_mean() - 3.0).abs() < 1e-9);
    }
}
