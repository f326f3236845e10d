//! Power transformations (Box and Cox, 1964). Transformed back, a forecast is the median, not the mean.

use serde::{Deserialize, Serialize};

use crate::error::Error;
use crate::interval::{ErrorQuantiles, Estimate, Forecast};
use crate::path::{ForecastPath, ModelRun};

#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
pub struct BoxCox {
    lambda: f64,
}

impl BoxCox {
    pub fn new(y: &[f64], lambda: f64) -> Result<Self, Error> {
        if !(0.0..=1.0).contains(&lambda) {
            return Err(Error::Setting("The Box-Cox parameter must be between 0 and 1."));
        }
        let allowed = y.iter().all(|&value| value > 0.0 || (value == 0.0 && lambda > 0.0));
        if allowed { Ok(Self { lambda }) } else { Err(Error::NotPositive("A Box-Cox transformation")) }
    }

    /// Applies the power. It omits the usual shift by one, so that positive values stay positive.
    pub fn apply(&self, y: &[f64]) -> Vec<f64> {
        // A later value may be negative, although none was at fit time.
        let power = |value: f64| value.clamp(0.0, f64::INFINITY).powf(self.lambda);
        y.iter().map(|&value| if self.lambda == 0.0 { value.ln() } else { power(value) }).collect()
    }

    fn invert(&self, value: f64) -> f64 {
        if self.lambda == 0.0 { value.exp() } else { value.clamp(0.0, f64::INFINITY).powf(1.0 / self.lambda) }
    }

    pub fn invert_run(&self, run: &mut ModelRun) {
        run.fitted.iter_mut().chain(&mut run.future).for_each(|value| *value = self.invert(*value));
        for (scale, value) in run.scales.iter_mut().zip(&run.future) {
            *scale *= self.compute_inverse_slope(*value);
        }
    }

    /// Returns the derivative of the inverse transformation where it gives `value`.
    fn compute_inverse_slope(&self, value: f64) -> f64 {
        if self.lambda == 0.0 { value } else { value.powf(1.0 - self.lambda) / self.lambda }
    }

    /// Returns the mean, on the original scale, of a normal variate on the transformed scale. The trapezoidal rule
    /// converges exponentially for such an integral, and needs no expansion that fails near zero.
    fn compute_mean(&self, centre: f64, deviation: f64) -> f64 {
        let median = self.invert(centre);
        let (mut bias, mut total_weight) = (0.0, 0.0);
        for score in (-12..=12).map(|index| f64::from(index) / 2.0) {
            let weight = (-score * score / 2.0).exp();
            bias += weight * (self.invert(centre + score * deviation) - median);
            total_weight += weight;
        }
        median + bias / total_weight
    }

    /// Transforms `path` back into medians, quantiles and means, and adds the regressors' `effects`. No mean is
    /// below `floor`. `total_deviation` is on the original scale.
    pub(crate) fn invert_forecast(
        &self,
        path: &ForecastPath,
        total_deviation: f64,
        effects: &[f64],
        errors: &ErrorQuantiles,
        floor: f64,
    ) -> Forecast {
        let (mut steps, mut means, mut median_sum, mut mean_sum) = (Vec::new(), Vec::new(), 0.0, 0.0);
        for (step, effect) in effects.iter().enumerate() {
            let (centre, deviation) = (path.future[step], path.deviations[step]);
            let mut estimate = errors.estimate_step(centre, deviation, step);
            estimate.iter_mut().for_each(|number| *number = self.invert(*number) + effect);
            let mean = self.compute_mean(centre, deviation);
            steps.push(estimate);
            means.push((mean + effect).max(floor));
            median_sum += self.invert(centre);
            mean_sum += mean;
        }
        // The total is taken to be normal on the transformed scale too, and is scaled to the sum of the means.
        let centre = self.apply(&[median_sum])[0];
        let deviation = total_deviation / self.compute_inverse_slope(median_sum);
        let scale = mean_sum / self.compute_mean(centre, deviation);
        let value: f64 = means.iter().sum();
        let total = if scale.is_finite() && deviation.is_finite() {
            let quantiles = errors.estimate_total(centre, deviation, steps.len()).quantiles.into_iter();
            let quantiles = quantiles.map(|quantile| scale * self.invert(quantile) + value - mean_sum);
            Estimate { value, quantiles: quantiles.collect() }
        } else {
            // Every median is zero, where the inverse has no slope. The steps' quantiles bound the total's.
            let sum_quantiles = |index: usize| steps.iter().map(|step| step.quantiles[index]).sum();
            Estimate { value, quantiles: (0..steps[0].quantiles.len()).map(sum_quantiles).collect() }
        };
        Forecast { steps, total, means: Some(means) }
    }

    pub fn format_name(&self, inner: &str) -> String {
        match self.lambda {
            0.0 => format!("{inner} on logs"),
            0.5 => format!("{inner} on square roots"),
            lambda => format!("{inner} on Box-Cox({lambda})"),
        }
    }
}
