//! The quantiles that a forecast reports.

use itertools::Itertools;
use serde::{Deserialize, Serialize};

use crate::Prediction;
use crate::one_or_many::deserialize_one_or_many;

/// The central intervals that every forecast has, in percent.
const STANDARD_LEVELS: [f64; 2] = [80.0, 95.0];

/// The levels that are requested beside the 80% and 95% intervals. A number from 1 up is the coverage of a central
/// interval in percent, and a number below 1 is the probability of a single quantile.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Levels(#[serde(deserialize_with = "deserialize_one_or_many")] pub Vec<f64>);

/// A central interval or a single quantile.
#[derive(Clone, Debug, PartialEq)]
pub struct Level {
    /// Such as `50% interval` or `0.1 quantile`.
    pub label: String,
    /// The name and the probability of each quantile: `lower50` and `upper50`, or `q0.1` alone.
    pub quantiles: Vec<(String, f64)>,
}

impl Level {
    fn new(level: f64) -> Self {
        if level < 1.0 {
            return Self {
                label: format!("{level} quantile"),
                quantiles: vec![(format!("q{level}"), level)],
            };
        }
        let quantiles = vec![
            (format!("lower{level}"), (100.0 - level) / 200.0),
            (format!("upper{level}"), (100.0 + level) / 200.0),
        ];
        Self { label: format!("{level}% interval"), quantiles }
    }
}

impl Levels {
    pub const MAX_COUNT: usize = 100;

    /// Parses one level, which may end in a percent sign.
    pub fn parse_level(text: &str) -> Result<f64, String> {
        let (text, number) = (text.trim(), text.trim().trim_end_matches('%'));
        let min_level = if number == text { 0.0001 } else { 1.0 };
        number.parse().ok().filter(|level| (min_level..=99.99).contains(level)).ok_or_else(|| {
            format!("\"{text}\" is not a valid level. Enter a percentage from 1 to 99.99, or a probability of at least 0.0001 and less than 1.")
        })
    }

    pub fn is_empty(&self) -> bool {
        self.0.is_empty()
    }

    /// Lists the 80% and 95% intervals, and then the other levels in the order of the request.
    pub fn list_levels(&self) -> Vec<Level> {
        let levels = STANDARD_LEVELS.iter().chain(&self.0).unique_by(|level| level.to_bits());
        levels.copied().map(Level::new).collect()
    }

    /// Lists the distinct probabilities of all the levels, in ascending order.
    pub fn list_probabilities(&self) -> Vec<f64> {
        let quantiles = self.list_levels().into_iter().flat_map(|level| level.quantiles);
        quantiles.map(|(_, probability)| probability).sorted_by(f64::total_cmp).dedup().collect()
    }

    /// Names `quantiles`, which are aligned with [`Self::list_probabilities`]. `mean` is kept if it differs from
    /// `value`.
    pub fn build_prediction(&self, value: f64, mean: f64, quantiles: &[f64]) -> Prediction {
        let probabilities = self.list_probabilities();
        let named = self.list_levels().into_iter().flat_map(|level| level.quantiles);
        let mut named = named.map(|(name, probability)| {
            (name, quantiles[probabilities.partition_point(|&other| other < probability)])
        });
        let [lower80, upper80, lower95, upper95] =
            std::array::from_fn(|_| named.next().expect("the standard levels come first").1);
        let mean = (mean != value).then_some(mean);
        Prediction { value, mean, lower80, upper80, lower95, upper95, quantiles: named.collect() }
    }
}

#[cfg(test)]
mod tests {
    use serde_json::json;

    use super::*;

    #[test]
    fn percentages_are_intervals_and_fractions_are_quantiles() {
        let levels = Levels(vec![50.0, 0.1, 80.0, 99.5, 50.0]);
        let probabilities = levels.list_probabilities();
        assert_eq!(probabilities, [0.0025, 0.025, 0.1, 0.25, 0.75, 0.9, 0.975, 0.9975]);
        assert_eq!(
            json!(levels.build_prediction(0.5, 0.5, &probabilities)),
            json!({"value": 0.5, "lower80": 0.1, "upper80": 0.9, "lower95": 0.025, "upper95": 0.975,
                "lower50": 0.25, "upper50": 0.75, "q0.1": 0.1, "lower99.5": 0.0025, "upper99.5": 0.9975})
        );
    }
}
