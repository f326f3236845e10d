use crate::imputation::interpolate_missing;
use crate::numeric::{
    compute_autocorrelations, compute_differences, compute_magnitude, divide_values, drop_missing,
    remove_trend,
};
use crate::periods::find_significant_periods;

const MAX_PERIOD: usize = 400;
const MAX_HISTORY_LENGTH: usize = 5000;
const COMMON_SHORT_PERIODS: [usize; 3] = [4, 7, 12];
const COMMON_LONG_PERIODS: [usize; 5] = [24, 48, 52, 168, 365];

/// The seasonal period of a series without dates, or None if it shows none.
pub fn infer_period(series: &[f64]) -> Option<usize> {
    let series = &series[series.len().saturating_sub(MAX_HISTORY_LENGTH)..];
    let y = interpolate_missing(&divide_values(series, compute_magnitude(&drop_missing(series))));
    // Differences reveal a sharp season under a non-stationary level; detrended levels reveal a smooth season under
    // noise.
    let views = [compute_differences(&y, 1), remove_trend(&y)];
    let correlated = |&period: &usize| {
        views.iter().any(|values| {
            compute_autocorrelations(values, period)[period - 1] > 3.0 / (y.len() as f64).sqrt().max(6.0)
        })
    };
    let peaks = views.iter().filter_map(|values| find_autocorrelation_peak(values));
    peaks.chain([12, 7]).find_map(|peak| {
        // A long, smooth season peaks only roughly at its period.
        let peak = COMMON_LONG_PERIODS
            .into_iter()
            .filter(|common| common.abs_diff(peak) * 12 <= *common)
            .min_by_key(|common| common.abs_diff(peak))
            .unwrap_or(peak);
        // A peak may be at a multiple or a divisor of the period. The longest period that is significant is
        // selected.
        let related =
            COMMON_SHORT_PERIODS.into_iter().filter(|common| peak % common == 0 || common % peak == 0);
        find_significant_periods(&y, &related.chain([peak]).collect::<Vec<_>>()).pop().filter(correlated)
    })
}

/// The highest peak of the autocorrelations, or the shortest divisor of its lag that is nearly as high.
fn find_autocorrelation_peak(values: &[f64]) -> Option<usize> {
    let max_lag = MAX_PERIOD.min(values.len() * 2 / 5);
    let correlations = compute_autocorrelations(values, max_lag + 1);
    let correlation_at = |lag: usize| correlations[lag - 1];
    let after_first_dip = (1..=max_lag)
        .find(|&lag| correlation_at(lag) < 0.0 || correlation_at(lag + 1) > correlation_at(lag) + 0.05)?
        + 1;
    let peaks = (after_first_dip..=max_lag).filter(|&lag| {
        correlation_at(lag) > correlation_at(lag - 1) && correlation_at(lag) >= correlation_at(lag + 1)
    });
    let highest = peaks.max_by(|&a, &b| correlation_at(a).total_cmp(&correlation_at(b)))?;
    let period = (after_first_dip..=highest)
        .find(|&lag| highest % lag == 0 && correlation_at(lag) >= 0.8 * correlation_at(highest))?;
    (correlation_at(period) > (3.0 / (values.len() as f64).sqrt()).clamp(0.2, 0.5)).then_some(period)
}

/// Whether the latest values of `series`, which may have gaps, clearly repeat at one of `periods`.
pub fn has_seasonality(series: &[f64], periods: &[usize]) -> bool {
    let latest = &series[series.len().saturating_sub(crate::stages::MAX_TRAINING_LENGTH)..];
    !crate::periods::find_significant_periods(&crate::imputation::interpolate_missing(latest), periods)
        .is_empty()
}
