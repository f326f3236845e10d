use crate::{compute_normal_cdf, run_diebold_mariano_test};

#[derive(Clone, Copy, Debug, PartialEq)]
pub struct PesaranTimmermann {
    /// The fraction of rows whose direction is predicted correctly.
    pub hit_rate: f64,
    /// The expected hit rate if the predictions were randomly permuted.
    pub chance_rate: f64,
    pub statistic: f64,
    /// The upper-tail p-value under the null hypothesis that predictions and outcomes are independent.
    pub p_value: f64,
}

/// The test of Pesaran and Timmermann (1992). Each of `rows` is (actual is up, predicted is up). `None` if either
/// is constant. For `horizon` > 1 consecutive rows overlap, so their covariance is tested with the variance of
/// [`run_diebold_mariano_test`].
pub fn run_pesaran_timmermann_test(rows: &[(bool, bool)], horizon: usize) -> Option<PesaranTimmermann> {
    let n = rows.len() as f64;
    let fraction =
        |predicate: fn(&(bool, bool)) -> bool| rows.iter().filter(|row| predicate(row)).count() as f64 / n;
    let (actual_up, predicted_up, hit_rate) =
        (fraction(|row| row.0), fraction(|row| row.1), fraction(|row| row.0 == row.1));
    let variance_product = Some(actual_up * (1.0 - actual_up) * predicted_up * (1.0 - predicted_up))
        .filter(|&product| product > 0.0)?;
    let chance_rate = actual_up * predicted_up + (1.0 - actual_up) * (1.0 - predicted_up);
    let (statistic, p_value) = if horizon == 1 {
        // Equals the paper's difference of two variances, without its 1/n² term.
        let statistic = (hit_rate - chance_rate) / (4.0 * variance_product / n).sqrt();
        (statistic, compute_normal_cdf(-statistic))
    } else {
        let products: Vec<f64> = rows
            .iter()
            .map(|row| (f64::from(row.0) - actual_up) * (f64::from(row.1) - predicted_up))
            .collect();
        run_diebold_mariano_test(&products, horizon).map(|test| (test.statistic, test.p_greater)).ok()?
    };
    Some(PesaranTimmermann { hit_rate, chance_rate, statistic, p_value })
}
