//! Numeric helpers shared by several methods.

/// Series are scaled to about 1 before a fit, so a variance below this is rounding error.
pub const TINY_VARIANCE: f64 = 1e-24;

pub fn compute_mean(values: &[f64]) -> f64 {
    values.iter().sum::<f64>() / values.len().max(1) as f64
}

pub fn compute_variance(values: &[f64]) -> f64 {
    let centre = compute_mean(values);
    values.iter().map(|value| (value - centre).powi(2)).sum::<f64>() / values.len().max(1) as f64
}

/// The dot product over the common length of `a` and `b`.
pub fn dot(a: &[f64], b: &[f64]) -> f64 {
    let len = a.len().min(b.len());
    holdout_stats::dot(&a[..len], &b[..len])
}

pub fn subtract_values(a: &[f64], b: &[f64]) -> Vec<f64> {
    a.iter().zip(b).map(|(a, b)| a - b).collect()
}

pub fn drop_missing(values: &[f64]) -> Vec<f64> {
    values.iter().copied().filter(|value| value.is_finite()).collect()
}

/// The root mean square of the values that are present.
pub fn compute_root_mean_square(values: &[f64]) -> f64 {
    let values = drop_missing(values);
    (dot(&values, &values) / values.len().max(1) as f64).sqrt()
}

/// Returns the minimum and the maximum of the non-missing values.
pub fn find_range(values: &[f64]) -> (f64, f64) {
    values.iter().fold((f64::INFINITY, f64::NEG_INFINITY), |(low, high), &v| (low.min(v), high.max(v)))
}

/// Returns the largest power of two that is at most the largest absolute value. Dividing by it is exact, and keeps
/// squares from overflowing.
pub fn compute_magnitude(values: &[f64]) -> f64 {
    const EXPONENT: u64 = 0x7ff << 52;
    let (low, high) = find_range(values);
    let largest = high.max(-low);
    if largest.is_normal() { f64::from_bits(largest.to_bits() & EXPONENT) } else { 1.0 }
}

pub fn divide_values(values: &[f64], divisor: f64) -> Vec<f64> {
    values.iter().map(|value| value / divisor).collect()
}

pub fn compute_median(values: &[f64]) -> f64 {
    use statrs::statistics::{Data, OrderStatistics};
    Data::new(values.to_vec()).median()
}

pub fn is_all_positive(values: &[f64]) -> bool {
    values.iter().all(|&value| value > 0.0)
}

pub fn is_constant(values: &[f64]) -> bool {
    compute_variance(values) < TINY_VARIANCE
}

pub fn compute_differences(values: &[f64], lag: usize) -> Vec<f64> {
    subtract_values(&values[lag.min(values.len())..], values)
}

/// The intercept and slope of the least-squares line through the values at times 0, 1, 2…
pub fn fit_line(values: &[f64]) -> (f64, f64) {
    let n = values.len() as f64;
    let (middle, centre) = ((n - 1.0) / 2.0, compute_mean(values));
    let moment: f64 = values.iter().enumerate().map(|(t, v)| (t as f64 - middle) * (v - centre)).sum();
    let slope = if n > 1.0 { 12.0 * moment / (n * (n * n - 1.0)) } else { 0.0 };
    (centre - slope * middle, slope)
}

/// Returns `values` minus their least-squares line.
pub fn remove_trend(values: &[f64]) -> Vec<f64> {
    let (intercept, slope) = fit_line(values);
    values.iter().enumerate().map(|(t, value)| value - intercept - slope * t as f64).collect()
}

/// Autocorrelations at lags 1 to `lags`; a missing value adds nothing. All zero for a constant.
pub fn compute_autocorrelations(values: &[f64], lags: usize) -> Vec<f64> {
    let centre = compute_mean(&drop_missing(values));
    let centred: Vec<f64> = values.iter().map(|v| if v.is_finite() { v - centre } else { 0.0 }).collect();
    let total = dot(&centred, &centred);
    let varies = total > TINY_VARIANCE * values.len() as f64;
    let correlation_at = |lag: usize| dot(&centred[lag.min(centred.len())..], &centred) / total;
    (1..=lags).map(|lag| if varies { correlation_at(lag) } else { 0.0 }).collect()
}

/// The corrected Akaike criterion of a Gaussian model, up to a constant. `count` includes the variance.
pub fn compute_aicc(squares: f64, n: usize, count: usize) -> f64 {
    let (n, count) = (n as f64, count as f64);
    n * (squares / n).max(TINY_VARIANCE).ln() + 2.0 * count * n / (n - count - 1.0).max(0.5)
}

/// A geometric mean that takes a logarithm only when its product is about to leave the range of `f64`.
pub struct GeometricMean {
    product: f64,
    logarithm: f64,
}

impl GeometricMean {
    pub fn new() -> Self {
        Self { product: 1.0, logarithm: 0.0 }
    }

    pub fn push(&mut self, factor: f64) {
        self.product *= factor;
        if self.product < 1e-150 || self.product > 1e150 {
            self.logarithm += self.product.ln();
            self.product = 1.0;
        }
    }

    pub fn compute_mean(&self, count: usize) -> f64 {
        ((self.logarithm + self.product.ln()) / count as f64).exp()
    }
}
