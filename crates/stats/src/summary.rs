use statrs::distribution::{ContinuousCDF, Normal, StudentsT};

const LANES: usize = 8;

/// Sums in a fixed number of lanes, which the compiler can turn into SIMD without reordering anything.
#[inline]
fn sum_in_lanes(a: &[f64], b: &[f64], term: impl Fn(f64, f64) -> f64) -> f64 {
    let ((a_blocks, a_rest), (b_blocks, b_rest)) = (a.as_chunks::<LANES>(), b.as_chunks::<LANES>());
    let mut lanes = [0.0; LANES];
    for (a, b) in a_blocks.iter().zip(b_blocks) {
        for lane in 0..LANES {
            lanes[lane] += term(a[lane], b[lane]);
        }
    }
    lanes.iter().sum::<f64>() + a_rest.iter().zip(b_rest).map(|(&a, &b)| term(a, b)).sum::<f64>()
}

pub fn sum(values: &[f64]) -> f64 {
    sum_in_lanes(values, values, |value, _| value)
}

pub fn sum_absolute(values: &[f64]) -> f64 {
    sum_in_lanes(values, values, |value, _| value.abs())
}

pub fn dot(a: &[f64], b: &[f64]) -> f64 {
    sum_in_lanes(a, b, |a, b| a * b)
}

pub fn compute_mean(values: &[f64]) -> f64 {
    sum(values) / values.len() as f64
}

#[inline(never)]
pub fn has_missing(values: &[f64]) -> bool {
    // The inner fold has no early exit, so each chunk is vectorised.
    values.chunks(256).any(|chunk| chunk.iter().fold(false, |found, value| found | value.is_nan()))
}

/// The count, mean and sum of squared deviations of the values that are not NaN.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Moments {
    pub count: usize,
    /// 0 if there are no values.
    pub mean: f64,
    /// The sum of squared deviations from the mean. Exactly 0 for values that differ by rounding alone.
    pub sum_of_squares: f64,
}

impl Moments {
    pub fn from_values(values: &[f64]) -> Self {
        let mean = compute_mean(values);
        if mean.is_nan() {
            return Self::from_finite_values(values);
        }
        Self::new(
            values.len(),
            mean,
            sum_in_lanes(values, values, |value, _| (value - mean) * (value - mean)),
        )
    }

    #[inline(never)]
    fn from_finite_values(values: &[f64]) -> Self {
        fn sum_finite(values: &[f64], term: impl Fn(f64) -> f64) -> f64 {
            sum_in_lanes(values, values, |value, _| if value.is_finite() { term(value) } else { 0.0 })
        }
        let count = sum_finite(values, |_| 1.0);
        let mean = sum_finite(values, |value| value) / count.max(1.0);
        Self::new(count as usize, mean, sum_finite(values, |value| (value - mean) * (value - mean)))
    }

    fn new(count: usize, mean: f64, sum_of_squares: f64) -> Self {
        let rounding = count as f64 * (1e-13 * mean).powi(2);
        Self { count, mean, sum_of_squares: if sum_of_squares > rounding { sum_of_squares } else { 0.0 } }
    }

    /// Returns the sample standard deviation (divisor n − 1), or 0 for fewer than two values.
    pub fn compute_std_dev(&self) -> f64 {
        (self.sum_of_squares / (self.count.max(2) - 1) as f64).sqrt()
    }

    /// Returns the population standard deviation (divisor n).
    pub fn compute_population_std_dev(&self) -> f64 {
        (self.sum_of_squares / self.count.max(1) as f64).sqrt()
    }
}

/// Returns the median of the `values` that are not NaN.
pub fn compute_median(values: &[f64]) -> Option<f64> {
    let mut present: Vec<f64> = values.iter().copied().filter(|value| !value.is_nan()).collect();
    let count = present.len();
    if count == 0 {
        return None;
    }
    let (lower, &mut middle, _) = present.select_nth_unstable_by(count / 2, f64::total_cmp);
    Some(if count % 2 == 1 {
        middle
    } else {
        lower.iter().copied().fold(f64::MIN, f64::max).midpoint(middle)
    })
}

/// Returns the `values` that are not NaN, in ascending order.
pub fn to_sorted(values: &[f64]) -> Vec<f64> {
    let mut present: Vec<f64> =
        values.iter().filter(|value| !value.is_nan()).map(|value| value + 0.0).collect();
    present.sort_unstable_by(f64::total_cmp);
    present
}

/// Returns the quantile of `sorted` at `probability`, by R's default method (type 7).
pub fn compute_quantile(sorted: &[f64], probability: f64) -> Option<f64> {
    let position = probability * sorted.len().checked_sub(1)? as f64;
    let (below, above) = (sorted[position as usize], sorted[position.ceil() as usize]);
    Some(below + position.fract() * (above - below))
}

pub fn compute_normal_cdf(value: f64) -> f64 {
    Normal::standard().cdf(value)
}

/// Returns the standard error of the mean of `values`.
pub fn compute_standard_error(values: &[f64]) -> Option<f64> {
    let moments = Moments::from_values(values);
    (moments.count > 1)
        .then(|| moments.compute_std_dev() / (moments.count as f64).sqrt())
        .filter(|error| error.is_finite())
}

pub fn compute_student_cdf(value: f64, degrees_of_freedom: usize) -> Option<f64> {
    let distribution = StudentsT::new(0.0, 1.0, degrees_of_freedom as f64).ok()?;
    value.is_finite().then(|| distribution.cdf(value))
}

pub fn compute_student_quantile(probability: f64, degrees_of_freedom: usize) -> Option<f64> {
    Some(StudentsT::new(0.0, 1.0, degrees_of_freedom as f64).ok()?.inverse_cdf(probability))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn missing_values_are_skipped() {
        let values = [4.0, f64::NAN, 1.0, 10.0, 3.0];
        assert_eq!(Moments::from_values(&values), Moments { count: 4, mean: 4.5, sum_of_squares: 45.0 });
        assert_eq!(compute_median(&values), Some(3.5));
        assert_eq!(compute_median(&[f64::NAN]), None);
    }

    #[test]
    fn a_constant_that_sums_inexactly_has_zero_variance() {
        assert_eq!(Moments::from_values(&[0.1; 357]).compute_std_dev(), 0.0);
    }
}
