//! Turns standard deviations into quantiles.

use statrs::distribution::{ContinuousCDF, StudentsT};

use crate::numeric::compute_root_mean_square;
use crate::path::ForecastPath;

/// A point forecast and its quantiles.
#[derive(Clone, Debug, PartialEq)]
pub struct Estimate {
    pub value: f64,
    /// One for each requested probability.
    pub quantiles: Vec<f64>,
}

#[derive(Clone, Debug, PartialEq)]
pub struct Forecast {
    pub steps: Vec<Estimate>,
    /// The sum over all the steps: of `means` if there are any, and else of the steps' values.
    pub total: Estimate,
    /// The mean of each step, if the steps' values are medians.
    pub means: Option<Vec<f64>>,
}

impl Estimate {
    /// Iterates over the value and then the quantiles.
    pub fn iter_mut(&mut self) -> impl Iterator<Item = &mut f64> {
        std::iter::once(&mut self.value).chain(&mut self.quantiles)
    }
}

/// The quantiles of a forecast error in standard deviations, for a model fitted to `observation_count` values.
pub(crate) struct ErrorQuantiles {
    student_quantiles: Vec<f64>,
    observation_count: usize,
}

impl ErrorQuantiles {
    pub fn new(probabilities: &[f64], observation_count: usize) -> Self {
        let errors = StudentsT::new(0.0, 1.0, observation_count.max(2) as f64 - 1.0)
            .expect("the degrees of freedom are positive");
        let student_quantiles =
            probabilities.iter().map(|&probability| errors.inverse_cdf(probability)).collect();
        Self { student_quantiles, observation_count }
    }

    /// Returns the quantiles around `value` of the step with the zero-based index `step`.
    pub fn estimate_step(&self, value: f64, deviation: f64, step: usize) -> Estimate {
        // The models treat their parameters as known. This adds the variance that an estimated drift would
        // contribute.
        let scale = deviation * (1.0 + step as f64 / self.observation_count as f64).sqrt();
        Estimate {
            value,
            quantiles: self.student_quantiles.iter().map(|quantile| value + quantile * scale).collect(),
        }
    }

    /// Returns the quantiles around `value` of a total over `step_count` steps.
    pub fn estimate_total(&self, value: f64, deviation: f64, step_count: usize) -> Estimate {
        // An error in a parameter does not average out over the steps, so the total needs twice the allowance.
        self.estimate_step(value, deviation, 2 * (step_count - 1))
    }
}

/// Returns the factor for the deviations of `Method::Auto`. Recent `residuals` get more weight than old ones, and
/// model selection overfits a short series. `docs/forecasting-methods.md` gives the evidence for the constants.
pub(crate) fn compute_calibration_factor(residuals: &[f64], observation_count: usize) -> f64 {
    let decay = (-6.0 / residuals.len() as f64).exp2();
    let (squares, weight) = residuals.iter().fold((0.0, 0.0), |(squares, weight), residual| {
        (decay * squares + residual * residual, decay * weight + 1.0)
    });
    let recent = (squares / weight).sqrt() / compute_root_mean_square(residuals);
    let recency = if recent.is_finite() { recent.max(0.5).sqrt() } else { 1.0 };
    recency * (0.96 + 3.0 / observation_count.max(10) as f64)
}

impl Forecast {
    /// Builds symmetric quantiles around `path`, whose values are first raised to `floor`.
    pub(crate) fn from_path(path: &ForecastPath, errors: &ErrorQuantiles, floor: f64) -> Self {
        let steps: Vec<Estimate> = (0..path.future.len())
            .map(|step| errors.estimate_step(path.future[step].max(floor), path.deviations[step], step))
            .collect();
        let sum = steps.iter().map(|step| step.value).sum();
        Self { total: errors.estimate_total(sum, path.total_deviation, steps.len()), steps, means: None }
    }

    /// Iterates over all the values, quantiles and means.
    pub(crate) fn iter_mut(&mut self) -> impl Iterator<Item = &mut f64> {
        let estimates = self.steps.iter_mut().chain([&mut self.total]);
        estimates.flat_map(Estimate::iter_mut).chain(self.means.iter_mut().flatten())
    }

    pub fn get_mean(&self, step: usize) -> f64 {
        self.means.as_ref().map_or(self.steps[step].value, |means| means[step])
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn intervals_follow_the_recent_residuals_and_widen_for_a_short_series() {
        let growing: Vec<f64> = (1..=75).map(f64::from).collect();
        let shrinking: Vec<f64> = growing.iter().rev().copied().collect();
        assert!((compute_calibration_factor(&[2.0; 75], 75) - 1.0).abs() < 1e-12);
        assert!(
            compute_calibration_factor(&growing, 75) > 1.1
                && compute_calibration_factor(&shrinking, 75) < 0.9
        );
        assert_eq!(
            [compute_calibration_factor(&[0.0; 15], 15), compute_calibration_factor(&[], 15)],
            [1.16; 2]
        );
    }
}
