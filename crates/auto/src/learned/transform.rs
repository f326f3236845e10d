//! The variance-stabilising transform of the learned members.

use serde::{Deserialize, Serialize};

use super::filter::FilteredSeries;
use crate::cycles::Cycles;
use crate::numeric::{MIN_SCALE, compute_present_mean, estimate_scale, subtract_values};

/// The lowest training value after the shift, over the mean.
const MIN_SHIFTED_VALUE: f64 = 0.1;
/// The deviance by which the square root has to beat the identity, and the logarithm the square root.
const POWER_PENALTY: f64 = 0.015;
/// Within a day, the logarithm gives the errors of quiet hours far more weight than they have in the original units.
const SUBDAILY_LOG_PENALTY: f64 = 0.03;

/// A shifted Box-Cox transform, standardised to a variance of 1 on the training values.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
pub struct Transform {
    lambda: f64,
    /// The mean absolute training value.
    unit: f64,
    /// Added to the values over `unit`, so that zeros have a logarithm.
    shift: f64,
    centre: f64,
    scale: f64,
}

impl Transform {
    /// Chooses the identity, the square root or the logarithm by the Laplace likelihood of one-step errors.
    pub fn fit(values: &[f64], cycles: Cycles) -> Self {
        let largest = values.iter().fold(0.0, |largest, value| value.abs().max(largest));
        let unit = largest * compute_present_mean(values.iter().map(|value| value.abs() / largest));
        let lowest = values.iter().copied().fold(f64::INFINITY, f64::min) / unit;
        let create = |lambda: f64| {
            let shift = if lambda == 1.0 { 0.0 } else { (MIN_SHIFTED_VALUE - lowest).max(0.0) };
            let raw = Self { lambda, unit, shift, centre: 0.0, scale: 1.0 };
            let transformed = raw.apply_to_all(values);
            let centre = compute_present_mean(transformed.iter().copied());
            let variance = compute_present_mean(transformed.iter().map(|value| (value - centre).powi(2)));
            Self { centre, scale: variance.sqrt().max(MIN_SCALE), ..raw }
        };
        if lowest < 0.0 {
            return create(1.0);
        }
        let compute_deviance = |transform: &Self| {
            let transformed = transform.apply_to_all(values);
            let errors =
                subtract_values(&transformed, &FilteredSeries::new(&transformed, cycles.long).predicted);
            let limit = 5.0 * estimate_scale(&errors);
            let size = compute_present_mean(errors.iter().map(|error| error.abs().clamp(0.0, limit)));
            let log_slope =
                compute_present_mean(transformed.iter().map(|&z| transform.compute_slope(z).ln()));
            let is_subdaily_log = cycles.is_subdaily() && transform.lambda == 0.0;
            let penalty = 2.0 * POWER_PENALTY * (1.0 - transform.lambda)
                + SUBDAILY_LOG_PENALTY * f64::from(is_subdaily_log);
            size.max(MIN_SCALE).ln() + log_slope + penalty
        };
        // The likelihood of a point mass at 0 would grow with the slope of the logarithm there.
        let has_many_zeros = 20 * values.iter().filter(|&&value| value == 0.0).count() > values.len();
        let powers = [1.0, 0.5].into_iter().chain((!has_many_zeros).then_some(0.0));
        let scored = powers.map(create).map(|transform| (compute_deviance(&transform), transform));
        scored
            .reduce(|best, next| if next.0 < best.0 { next } else { best })
            .map_or_else(|| create(1.0), |best| best.1)
    }

    pub fn get_unit(&self) -> f64 {
        self.unit
    }

    pub fn apply(&self, value: f64) -> f64 {
        let shifted = value / self.unit + self.shift;
        let power = match self.lambda {
            1.0 => shifted,
            _ if shifted.is_nan() => shifted,
            // A value after the training window may lie below the transform's domain.
            0.0 => shifted.max(0.01).ln(),
            _ => shifted.max(0.0).sqrt(),
        };
        (power - self.centre) / self.scale
    }

    pub fn apply_to_all(&self, values: &[f64]) -> Vec<f64> {
        values.iter().map(|&value| self.apply(value)).collect()
    }

    pub fn invert(&self, transformed: f64) -> f64 {
        let power = transformed * self.scale + self.centre;
        let shifted = match self.lambda {
            1.0 => power,
            _ if power.is_nan() => power,
            0.0 => power.min(30.0).exp(),
            _ => power.max(0.0).powi(2),
        };
        (shifted - self.shift) * self.unit
    }

    pub fn invert_all(&self, values: &[f64]) -> Vec<f64> {
        values.iter().map(|&value| self.invert(value)).collect()
    }

    /// Returns the derivative of [`Self::invert`], over `unit`.
    pub fn compute_slope(&self, transformed: f64) -> f64 {
        let power = transformed * self.scale + self.centre;
        self.scale
            * match self.lambda {
                1.0 => 1.0,
                0.0 => power.exp(),
                _ => 2.0 * power.clamp(0.05, f64::MAX),
            }
    }
}
