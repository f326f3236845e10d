//! Intermittent counts. The probability of a nonzero count and its size are smoothed separately (Teunter, Syntetos
//! and Babai, 2011), so the forecast decays when the counts stop, unlike Croston's.

use serde::{Deserialize, Serialize};

use crate::error::Error;
use crate::numeric::{compute_autocorrelations, compute_mean, compute_root_mean_square, subtract_values};
use crate::path::ModelRun;

const RATES: [f64; 5] = [0.01, 0.03, 0.1, 0.2, 0.3];
/// The mean interval between nonzero counts above which a series is intermittent (Syntetos, Boylan and Croston,
/// 2005).
const MIN_MEAN_INTERVAL: f64 = 1.32;

/// Returns whether zeros are frequent and scattered. One long run of zeros is a level, which the standard models
/// fit better.
pub fn is_intermittent(y: &[f64]) -> bool {
    let occurs = compute_occurrences(y);
    y.iter().all(|&value| value >= 0.0)
        && compute_mean(&occurs) * MIN_MEAN_INTERVAL < 1.0
        && compute_autocorrelations(&occurs, 1)[0] < 0.6
}

fn compute_occurrences(y: &[f64]) -> Vec<f64> {
    y.iter().map(|&value| f64::from(value > 0.0)).collect()
}

fn collect_nonzero_sizes(y: &[f64]) -> Vec<f64> {
    y.iter().copied().filter(|&value| value > 0.0).collect()
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Intermittent {
    probability_rate: f64,
    size_rate: f64,
    initial_probability: f64,
    initial_size: f64,
    sigma: f64,
}

impl Intermittent {
    pub fn fit(y: &[f64]) -> Result<Self, Error> {
        if y.iter().any(|&value| value < 0.0) {
            return Err(Error::NegativeCount);
        }
        let (initial_probability, initial_size) =
            (compute_mean(&compute_occurrences(y)), compute_mean(&collect_nonzero_sizes(y)));
        let scored = |probability_rate, size_rate| {
            let model = Self { probability_rate, size_rate, initial_probability, initial_size, sigma: 0.0 };
            Self { sigma: compute_root_mean_square(&subtract_values(y, &model.smooth_counts(y).0)), ..model }
        };
        let grid = RATES.iter().flat_map(|&probability| RATES.map(|size| scored(probability, size)));
        grid.min_by(|a, b| a.sigma.total_cmp(&b.sigma)).ok_or_else(|| Error::Unstable("TSB".into()))
    }

    /// Returns the one-step forecasts, and the final probability and size.
    fn smooth_counts(&self, y: &[f64]) -> (Vec<f64>, f64, f64) {
        let (mut probability, mut size) = (self.initial_probability, self.initial_size);
        let mut fitted = Vec::with_capacity(y.len());
        for &value in y {
            fitted.push(probability * size);
            probability += self.probability_rate * (f64::from(value > 0.0) - probability);
            if value > 0.0 {
                size += self.size_rate * (value - size);
            }
        }
        (fitted, probability, size)
    }

    pub fn run_forecast(&self, y: &[f64], horizon: usize) -> ModelRun {
        let (fitted, probability, size) = self.smooth_counts(y);
        ModelRun::new(fitted, vec![probability * size; horizon], self.sigma, |_| {
            self.probability_rate.max(self.size_rate)
        })
    }

    /// Returns an empirical quantile of the next value: zero, or one of the latest sizes. A normal approximation
    /// would fit badly.
    pub fn compute_quantile(&self, y: &[f64], probability: f64) -> f64 {
        let (_, nonzero_probability, _) = self.smooth_counts(y);
        let mut sizes = collect_nonzero_sizes(y);
        sizes.drain(..sizes.len().saturating_sub((2.0 / self.size_rate).max(40.0) as usize));
        sizes.sort_by(f64::total_cmp);
        let among_sizes = 1.0 - (1.0 - probability) / nonzero_probability;
        if among_sizes <= 0.0 || sizes.is_empty() {
            return 0.0;
        }
        sizes[((among_sizes * sizes.len() as f64) as usize).min(sizes.len() - 1)]
    }
}
