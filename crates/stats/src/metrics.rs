use crate::Moments;

fn compute_mean_loss(actual: &[f64], predicted: &[f64], loss: impl Fn(f64) -> f64) -> Option<f64> {
    let total: f64 = actual.iter().zip(predicted).map(|(actual, predicted)| loss(actual - predicted)).sum();
    Some(total / actual.len() as f64).filter(|mean| mean.is_finite())
}

pub fn compute_rmse(actual: &[f64], predicted: &[f64]) -> Option<f64> {
    compute_mean_loss(actual, predicted, |error| error * error).map(f64::sqrt)
}

pub fn compute_mae(actual: &[f64], predicted: &[f64]) -> Option<f64> {
    compute_mean_loss(actual, predicted, f64::abs)
}

/// Returns the mean absolute error in percent of `base(|actual|, |predicted|)`. `None` if an actual value is 0.
fn compute_percentage_error(
    actual: &[f64],
    predicted: &[f64],
    base: impl Fn(f64, f64) -> f64,
) -> Option<f64> {
    let total: f64 =
        actual.iter().zip(predicted).map(|(&y, &f)| (y - f).abs() / base(y.abs(), f.abs())).sum();
    Some(100.0 * total / actual.len() as f64).filter(|mean| mean.is_finite() && !actual.contains(&0.0))
}

pub fn compute_mape(actual: &[f64], predicted: &[f64]) -> Option<f64> {
    compute_percentage_error(actual, predicted, |actual, _| actual)
}

pub fn compute_smape(actual: &[f64], predicted: &[f64]) -> Option<f64> {
    compute_percentage_error(actual, predicted, f64::midpoint)
}

/// Patton's (2011) QLIKE of two standard deviations: r − ln r − 1, for the ratio r of the actual to the predicted
/// variance. Not defined unless both are above zero.
pub fn compute_qlike_loss(actual: f64, predicted: f64) -> Option<f64> {
    let ratio = (actual / predicted).powi(2);
    Some(ratio - ratio.ln() - 1.0).filter(|loss| actual > 0.0 && predicted > 0.0 && loss.is_finite())
}

pub fn compute_qlike(actual: &[f64], predicted: &[f64]) -> Option<f64> {
    let total: Option<f64> = actual.iter().zip(predicted).map(|(&y, &f)| compute_qlike_loss(y, f)).sum();
    Some(total? / actual.len() as f64).filter(|mean| mean.is_finite())
}

/// Returns the denominator of MASE (Hyndman and Koehler, 2006): the mean absolute change of `history` at lag
/// `period`, skipping missing values.
pub fn compute_mase_scale(history: &[f64], period: usize) -> Option<f64> {
    let changes = history.iter().zip(history.iter().skip(period)).map(|(old, new)| (new - old).abs());
    Some(Moments::from_values(&changes.collect::<Vec<_>>()).mean).filter(|&error| error > 0.0)
}

/// 1 − SSE/SST. Not defined where the actual values are all the same.
pub fn compute_r_squared(actual: &[f64], predicted: &[f64]) -> Option<f64> {
    let variance = Moments::from_values(actual).sum_of_squares / actual.len() as f64;
    compute_mean_loss(actual, predicted, |error| error * error)
        .filter(|_| variance > 0.0)
        .map(|mse| 1.0 - mse / variance)
        .filter(|r_squared| r_squared.is_finite())
}

/// Returns the fraction of rows where `predicted` and `actual` lie on the same side of `latest`, the last known
/// value. `None` if `predicted` always equals `latest`, which predicts no direction.
pub fn compute_directional_accuracy(actual: &[f64], predicted: &[f64], latest: &[f64]) -> Option<f64> {
    let rows = || actual.iter().zip(predicted).zip(latest).filter(|(_, latest)| !latest.is_nan());
    let hits = rows()
        .filter(|((actual, predicted), latest)| actual.partial_cmp(latest) == predicted.partial_cmp(latest));
    rows()
        .any(|((_, predicted), latest)| predicted != latest)
        .then(|| hits.count() as f64 / rows().count() as f64)
}

#[cfg(test)]
mod tests {
    use super::*;

    const ACTUAL: [f64; 4] = [3.0, -0.5, 2.0, 7.0];
    const PREDICTED: [f64; 4] = [2.5, 0.0, 2.0, 8.0];

    #[test]
    fn errors_match_scikit_learn() {
        assert!((compute_rmse(&ACTUAL, &PREDICTED).unwrap() - 0.6123724356957945).abs() < 1e-15);
        assert_eq!(compute_mae(&ACTUAL, &PREDICTED), Some(0.5));
        assert!((compute_r_squared(&ACTUAL, &PREDICTED).unwrap() - 0.9486081370449679).abs() < 1e-15);
    }

    #[test]
    fn mape_matches_scikit_learn_and_percentage_errors_are_undefined_at_zero() {
        assert!((compute_mape(&ACTUAL, &PREDICTED).unwrap() - 32.73809523809524).abs() < 1e-12);
        assert_eq!(compute_smape(&[3.0, 1.0], &[1.0, 1.0]), Some(50.0));
        assert_eq!(
            [compute_mape, compute_smape].map(|metric| metric(&[1.0, 0.0], &[1.0, 2.0])),
            [None, None]
        );
    }

    #[test]
    fn mase_scale_skips_missing_values_and_is_undefined_for_a_constant() {
        assert_eq!(compute_mase_scale(&[1.0, 5.0, 2.0, f64::NAN, 5.0], 2), Some(2.0));
        assert_eq!(compute_mase_scale(&[4.0, 4.0], 1), None);
    }

    #[test]
    fn r_squared_needs_actual_values_that_vary() {
        assert_eq!(compute_r_squared(&[2.0], &[1.0]), None);
    }

    #[test]
    fn directional_accuracy_is_relative_to_the_latest_value_and_undefined_for_a_random_walk() {
        let latest = [2.8, 1.0, f64::NAN, 2.0];
        assert_eq!(compute_directional_accuracy(&ACTUAL, &PREDICTED, &latest), Some(2.0 / 3.0));
        assert_eq!(compute_directional_accuracy(&ACTUAL, &latest, &latest), None);
    }
}
