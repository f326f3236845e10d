//! The output of running a model on a history: fitted values, forecasts and their uncertainty.

use crate::numeric::dot;

/// A model's fitted values and forecasts.
#[derive(Default)]
pub struct ForecastPath {
    /// The one-step forecast of each past value, or NaN. Guaranteed to be filled only if `future` is empty.
    pub fitted: Vec<f64>,
    pub future: Vec<f64>,
    /// The standard deviation of each future value, and of their total.
    pub deviations: Vec<f64>,
    pub total_deviation: f64,
}

/// A [`ForecastPath`] whose future errors are still decomposed, so that they can be rescaled per step. The error at
/// step h is `scales[h]` × Σ `responses[h − i]` × `shocks[i]` × a standard normal variate for step i.
#[derive(Default)]
pub struct ModelRun {
    pub fitted: Vec<f64>,
    pub future: Vec<f64>,
    pub responses: Vec<f64>,
    pub shocks: Vec<f64>,
    pub scales: Vec<f64>,
}

impl ModelRun {
    /// A run whose shocks all have the standard deviation `sigma`.
    pub fn new(fitted: Vec<f64>, future: Vec<f64>, sigma: f64, response: impl Fn(usize) -> f64) -> Self {
        let horizon = future.len();
        let responses = (0..horizon).map(|lag| if lag == 0 { 1.0 } else { response(lag) }).collect();
        Self { fitted, future, responses, shocks: vec![sigma; horizon], scales: vec![1.0; horizon] }
    }

    /// The first `skipped_steps` steps are missing values before the origin, so they are dropped and excluded from
    /// the total.
    pub fn into_path(mut self, skipped_steps: usize) -> ForecastPath {
        let horizon = self.future.len();
        let squared = |values: &[f64]| values.iter().map(|value| value * value).collect::<Vec<_>>();
        let (mut backwards, shocks) = (squared(&self.responses), squared(&self.shocks));
        backwards.reverse();
        let deviations = (skipped_steps..horizon)
            .map(|h| self.scales[h].abs() * dot(&backwards[horizon - 1 - h..], &shocks).sqrt())
            .collect();
        self.scales[..skipped_steps].fill(0.0);
        let total: f64 =
            (0..horizon).map(|i| shocks[i] * dot(&self.scales[i..], &self.responses).powi(2)).sum();
        ForecastPath {
            fitted: self.fitted,
            future: self.future.split_off(skipped_steps),
            deviations,
            total_deviation: total.sqrt(),
        }
    }
}

impl ForecastPath {
    pub fn is_finite(&self) -> bool {
        self.future.iter().chain(&self.deviations).all(|v| v.is_finite()) && self.total_deviation.is_finite()
    }
}
