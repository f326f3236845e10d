use faer::Mat;
use holdout_stats::Moments;
use serde::{Deserialize, Serialize};

use crate::Columns;

/// Centres one column and divides it by a scale.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
pub struct Scaling {
    pub mean: f64,
    /// The reciprocal of the scale. It is 0 for a constant column, which therefore has no effect on later steps.
    pub factor: f64,
}

impl Scaling {
    pub fn fit(values: &[f64], compute_scale: impl Fn(&Moments) -> f64) -> Self {
        let moments = Moments::from_values(values);
        Self::from_moments(&moments, compute_scale(&moments))
    }

    pub(crate) fn from_moments(moments: &Moments, scale: f64) -> Self {
        Self { mean: moments.mean, factor: if moments.sum_of_squares > 0.0 { 1.0 / scale } else { 0.0 } }
    }

    /// Scales `value`. A missing value becomes 0, the scaled mean.
    #[inline]
    pub fn apply(self, value: f64) -> f64 {
        if value.is_nan() { 0.0 } else { (value - self.mean) * self.factor }
    }

    pub fn invert(self, value: f64) -> f64 {
        if self.factor == 0.0 { self.mean } else { value / self.factor + self.mean }
    }
}

pub(crate) fn build_scaled_matrix(columns: &Columns, scalings: &[Scaling], rows: usize) -> Mat<f64> {
    let mut matrix = Mat::zeros(rows, columns.len());
    for (index, (column, scaling)) in columns.iter().zip(scalings).enumerate() {
        matrix
            .col_as_slice_mut(index)
            .iter_mut()
            .zip(*column)
            .for_each(|(cell, &value)| *cell = scaling.apply(value));
    }
    matrix
}
