//! Diagnostics of a series and of a model's residuals. Indices are zero-based.

mod anomalies;
mod decomposition;
mod period;
mod residuals;

pub use anomalies::{
    LevelShift, Outlier, find_incomplete_last_period, find_level_shifts, find_outliers,
    is_last_period_unfinished,
};
pub use decomposition::{Decomposition, Seasonal, decompose_series};
pub use period::{has_seasonality, infer_period};
pub use residuals::{Autocorrelation, LjungBox, compute_autocorrelation, run_ljung_box_test};

use crate::imputation::impute_seasonally;
use crate::numeric::{
    compute_magnitude, compute_variance, divide_values, drop_missing, is_all_positive, remove_trend,
    subtract_values,
};
use crate::periods::find_significant_periods;
use crate::season::decompose_mstl;

/// Robust STL takes four times as long. Longer series are decomposed without it, and only this many of their latest
/// values are searched for anomalies.
const MAX_ROBUST_LENGTH: usize = 10_000;

/// A series prepared for diagnostics: scaled, imputed, and log-transformed if its amplitude grows with its level.
struct PreparedSeries {
    values: Vec<f64>,
    /// The periods with significant seasonality.
    periods: Vec<usize>,
    unit: f64,
    is_log_transformed: bool,
}

impl PreparedSeries {
    fn new(series: &[f64], periods: &[usize]) -> Self {
        let unit = compute_magnitude(&drop_missing(series));
        let mut values = impute_seasonally(&divide_values(series, unit), periods);
        let periods = find_significant_periods(&values, periods);
        let is_log_transformed = is_all_positive(&values)
            && has_proportional_amplitude(&values, periods.last().copied().unwrap_or(1).max(6));
        if is_log_transformed {
            values.iter_mut().for_each(|value| *value = value.ln());
        }
        Self { values, periods, unit, is_log_transformed }
    }

    /// The trend and the seasons, if there are any.
    fn compute_components(&self) -> Option<(Vec<f64>, Vec<Vec<f64>>)> {
        decompose_mstl(&self.values, &self.periods, self.values.len() <= MAX_ROBUST_LENGTH)
    }

    fn remove_seasons(&self) -> Vec<f64> {
        let seasons = self.compute_components().unwrap_or_default().1;
        seasons.iter().fold(self.values.clone(), |rest, season| subtract_values(&rest, season))
    }

    /// Converts `value` to the original units of the series.
    fn to_original_units(&self, value: f64) -> f64 {
        self.unit * if self.is_log_transformed { value.exp() } else { value }
    }
}

/// Returns whether the amplitude within windows of `span` values varies less as a fraction of the level than in
/// absolute terms.
fn has_proportional_amplitude(values: &[f64], span: usize) -> bool {
    let (mut absolute, mut relative) = (Vec::new(), Vec::new());
    for window in values.rchunks_exact(span) {
        let amplitude: f64 = remove_trend(window).iter().map(|value| value.abs()).sum();
        if amplitude > 1e-12 {
            absolute.push(amplitude.ln());
            relative.push((amplitude / window.iter().sum::<f64>()).ln());
        }
    }
    compute_variance(&relative) < 0.9 * compute_variance(&absolute)
}
