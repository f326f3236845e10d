use crate::{Moments, compute_student_cdf, dot};

#[derive(Clone, Copy, Debug, PartialEq)]
pub struct DieboldMariano {
    pub statistic: f64,
    /// The lower-tail p-value under the null hypothesis of equal expected losses.
    pub p_less: f64,
    pub p_greater: f64,
    /// Whether the unweighted variance estimate was not positive, so that Bartlett weights were applied to the
    /// autocovariances.
    pub bartlett: bool,
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Untestable {
    /// The difference in loss is the same at every row.
    NoVariation,
    /// The row count does not exceed the horizon.
    TooFewRows,
}

/// Diebold and Mariano (1995) on the loss `differences` of forecasts `horizon` steps ahead, with the
/// small-sample correction and Student's t of Harvey, Leybourne and Newbold (1997).
pub fn run_diebold_mariano_test(differences: &[f64], horizon: usize) -> Result<DieboldMariano, Untestable> {
    if differences.len() <= horizon {
        return Err(Untestable::TooFewRows);
    }
    let moments = Moments::from_values(differences);
    if moments.sum_of_squares == 0.0 {
        return Err(Untestable::NoVariation);
    }
    let (n, h) = (differences.len() as f64, horizon as f64);
    let centred: Vec<f64> = differences.iter().map(|difference| difference - moments.mean).collect();
    let variance = |weight: &dyn Fn(f64) -> f64| {
        let lagged = (1..horizon)
            .map(|lag| weight(lag as f64) * dot(&centred[lag..], &centred[..centred.len() - lag]));
        (moments.sum_of_squares + 2.0 * lagged.sum::<f64>()) / (n * n)
    };
    let unweighted = variance(&|_| 1.0);
    let bartlett = unweighted <= 0.0;
    let variance = if bartlett { variance(&|lag| 1.0 - lag / h) } else { unweighted };
    let statistic = moments.mean / variance.sqrt() * ((n + 1.0 - 2.0 * h + h * (h - 1.0) / n) / n).sqrt();
    let tail = |value| compute_student_cdf(value, differences.len() - 1).ok_or(Untestable::NoVariation);
    Ok(DieboldMariano { statistic, p_less: tail(statistic)?, p_greater: tail(-statistic)?, bartlett })
}

/// The test of Clark and West (2007), for a `larger` model that nests the `smaller` one. The larger model's squared
/// errors are adjusted for the noise of estimating its extra parameters. The p-value is `p_greater`.
pub fn run_clark_west_test(
    actual: &[f64],
    smaller: &[f64],
    larger: &[f64],
    horizon: usize,
) -> Result<DieboldMariano, Untestable> {
    // (y − s)² − (y − l)² + (s − l)²
    let adjusted = actual.iter().zip(smaller).zip(larger).map(|((y, s), l)| 2.0 * (y - s) * (l - s));
    run_diebold_mariano_test(&adjusted.collect::<Vec<_>>(), horizon)
}
