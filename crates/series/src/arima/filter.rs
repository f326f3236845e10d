//! The exact Kalman filter of a stationary ARMA process, by the Chandrasekhar recursions (Morf, Sidhu and
//! Kailath, 1974). They update two vectors where the plain filter updates a matrix.

use super::polynomial::compute_autocovariances;
use crate::numeric::GeometricMean;

pub struct Arma {
    pub ar: Vec<f64>,
    pub ma: Vec<f64>,
}

impl Arma {
    /// Filters `values` − `mean`, and calls `visit` with each index, one-step error and its relative variance.
    /// Returns the forecasts of the next `horizon` values, minus `mean`.
    pub fn run_filter(
        &self,
        values: &[f64],
        mean: f64,
        horizon: usize,
        mut visit: impl FnMut(usize, f64, f64),
    ) -> Vec<f64> {
        let size = (self.ar.len() - 1).max(self.ma.len());
        let terms: Vec<(usize, f64)> =
            self.ar.iter().copied().enumerate().skip(1).filter(|(_, c)| *c != 0.0).collect();
        let extend = |buffer: &mut [f64], index: usize| {
            buffer[index] = -terms.iter().map(|(lag, c)| c * buffer[index - lag]).sum::<f64>();
        };
        let mut gain = compute_autocovariances(&self.ar, &self.ma, size);
        let mut variance = gain.remove(0);
        // The state holds the next `size` forecasts. It and the gain's change slide along their buffers.
        let mut state = vec![0.0; values.len() + size + horizon];
        let mut change = gain.clone();
        change.resize(values.len() + size, 0.0);
        for (t, value) in values.iter().enumerate() {
            let error = value - mean - state[t];
            visit(t, error, variance);
            extend(&mut state, t + size);
            extend(&mut change, t + size);
            let (scaled_error, reflection) = (error / variance, change[t] / variance);
            let ahead = t + 1..t + 1 + size;
            state[ahead.clone()]
                .iter_mut()
                .zip(&gain)
                .for_each(|(state, gain)| *state += gain * scaled_error);
            // Skips the update once the gain has converged; it would only produce slow subnormal numbers.
            if reflection.abs() > 1e-14 {
                for (gain, change) in gain.iter_mut().zip(&mut change[ahead]) {
                    (*gain, *change) = (*gain - reflection * *change, *change - reflection * *gain);
                }
                variance *= 1.0 - reflection * reflection;
            }
        }
        (values.len() + size..state.len()).for_each(|index| extend(&mut state, index));
        state[values.len()..][..horizon].to_vec()
    }

    /// Writes the standardised one-step errors to `errors`, and returns the weight that turns their sum of squares
    /// into the concentrated likelihood.
    pub fn whiten_values(&self, values: &[f64], mean: f64, errors: &mut [f64]) -> f64 {
        let mut variances = GeometricMean::new();
        self.run_filter(values, mean, 0, |t, error, variance| {
            errors[t] = error / variance.sqrt();
            variances.push(variance);
        });
        variances.compute_mean(values.len()).sqrt()
    }
}
