//! What a predictor returns.

use holdout_evaluation::ForecastPath;
use holdout_protocol::FitError;
use holdout_spec::{Classes, Transform};
use ndarray::{Array2, Axis};

pub const ROW_AXIS: Axis = Axis(0);
pub const OUTPUT_AXIS: Axis = Axis(1);

/// Keeps a bound finite when one member of a bag overflows and their mean does not.
const MAX_BOUND: f64 = 1e300;

#[derive(Clone, Debug)]
pub struct Predictions {
    /// `[row, output]`: one point prediction, or a probability for each class.
    pub values: Array2<f64>,
    /// Multi-step forecasts, from the origins for which the view requests a path.
    pub paths: Vec<ForecastPath>,
    /// `[row, bound]`: the lowest and highest prediction among the members of a bag.
    pub member_range: Option<Array2<f64>>,
}

impl Predictions {
    pub fn from_points(points: Vec<f64>) -> Self {
        Self::from_row_major(points, 1)
    }

    pub fn from_row_major(values: Vec<f64>, output_count: usize) -> Self {
        let values = Array2::from_shape_vec((values.len() / output_count, output_count), values)
            .expect("every row has output_count values");
        Self { values, paths: Vec::new(), member_range: None }
    }

    pub fn to_row_major(&self) -> Vec<f64> {
        self.values.iter().copied().collect()
    }

    /// Keeps only the probability of the event if there are two `classes`, as the results do.
    pub fn select_event(mut self, classes: Option<&Classes>) -> Self {
        if let Some(classes) = classes.filter(|_| self.values.ncols() == 2) {
            self.values = self.values.select(OUTPUT_AXIS, &[classes.event]);
        }
        self
    }

    /// Converts to the target's original scale. `get_latest` gives the latest known target of each row.
    pub fn invert_transform(mut self, transform: Transform, get_latest: impl Fn(usize) -> f64) -> Self {
        if transform == Transform::None {
            return self;
        }
        for ((row, _), value) in self.values.indexed_iter_mut() {
            *value = transform.invert(*value, get_latest(row));
        }
        for ((row, _), bound) in self.member_range.iter_mut().flat_map(|range| range.indexed_iter_mut()) {
            *bound = transform.invert(*bound, get_latest(row)).min(MAX_BOUND);
        }
        self
    }

    /// Converts a predictor's output to the form of the results, and checks that it is finite on both scales.
    pub fn finalise(
        self,
        classes: Option<&Classes>,
        transform: Transform,
        get_latest: impl Fn(usize) -> f64,
    ) -> Result<Self, FitError> {
        let predictions = self.check_finite()?.select_event(classes);
        match transform {
            Transform::None => Ok(predictions),
            _ => predictions.invert_transform(transform, get_latest).check_finite(),
        }
    }

    pub fn check_finite(self) -> Result<Self, FitError> {
        if self.values.iter().all(|value| value.is_finite()) { Ok(self) } else { Err(FitError::NonFinite) }
    }
}

/// Returns the weighted mean of `(target, weight)` pairs, or the weighted proportion of each of `class_count` classes.
pub fn average_targets(targets: impl Iterator<Item = (f64, f64)>, class_count: Option<usize>) -> Vec<f64> {
    let (mut sums, mut total_weight) = (vec![0.0; class_count.unwrap_or(1)], 0.0);
    for (target, weight) in targets {
        match class_count {
            Some(_) => sums[target as usize] += weight,
            None => sums[0] += weight * target,
        }
        total_weight += weight;
    }
    sums.iter_mut().for_each(|sum| *sum /= total_weight);
    sums
}
