use statrs::distribution::{ChiSquared, ContinuousCDF};

use crate::numeric::{compute_autocorrelations, compute_magnitude, divide_values, drop_missing, is_constant};

#[derive(Clone, Debug, PartialEq)]
pub struct Autocorrelation {
    /// At lags 1, 2, 3…
    pub values: Vec<f64>,
    /// White noise stays within this distance of zero at 95% of the lags.
    pub bound: f64,
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub struct LjungBox {
    pub statistic: f64,
    pub degrees_of_freedom: usize,
    pub p_value: f64,
}

/// Returns the autocorrelations up to `lags`, or as many as the length allows. None if `residuals` are constant.
pub fn compute_autocorrelation(residuals: &[f64], lags: usize) -> Option<Autocorrelation> {
    let scaled = divide_values(residuals, compute_magnitude(residuals));
    let known = drop_missing(&scaled);
    (!is_constant(&known)).then(|| Autocorrelation {
        values: compute_autocorrelations(&scaled, lags.min(known.len() - 1)),
        bound: 1.96 / (known.len() as f64).sqrt(),
    })
}

/// Ljung and Box's (1978) test that the residuals are white noise, for a model with `estimated` ARMA terms.
/// None if there is nothing to test.
pub fn run_ljung_box_test(residuals: &[f64], lags: usize, estimated: usize) -> Option<LjungBox> {
    let correlations = compute_autocorrelation(residuals, lags)?.values;
    let n = drop_missing(residuals).len() as f64;
    let statistic = n
        * (n + 2.0)
        * correlations.iter().zip(1..).map(|(r, lag)| r * r / (n - f64::from(lag))).sum::<f64>();
    let degrees_of_freedom = correlations.len().checked_sub(estimated)?;
    let p_value = ChiSquared::new(degrees_of_freedom as f64).ok()?.sf(statistic);
    Some(LjungBox { statistic, degrees_of_freedom, p_value })
}
