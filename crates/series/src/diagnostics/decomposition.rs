use super::PreparedSeries;
use crate::numeric::{drop_missing, fit_line, subtract_values};

/// The components of a series, each as long as the series.
#[derive(Clone, Debug)]
pub struct Decomposition {
    pub trend: Vec<f64>,
    /// Empty if the series shows no season.
    pub seasons: Vec<Seasonal>,
    /// NaN where the series is missing.
    pub remainder: Vec<f64>,
    /// Whether the seasons and the remainder are factors around 1, rather than amounts around 0.
    pub multiplicative: bool,
}

#[derive(Clone, Debug)]
pub struct Seasonal {
    pub period: usize,
    pub values: Vec<f64>,
}

/// Trend and seasons by robust MSTL; with no season, a local line. None for fewer than four values.
pub fn decompose_series(series: &[f64], periods: &[usize]) -> Option<Decomposition> {
    if drop_missing(series).len() < 4 {
        return None;
    }
    let prepared = PreparedSeries::new(series, periods);
    let (trend, seasons) =
        prepared.compute_components().unwrap_or_else(|| (smooth_local_linear(&prepared.values), Vec::new()));
    let rest = seasons
        .iter()
        .fold(subtract_values(&prepared.values, &trend), |rest, season| subtract_values(&rest, season));
    let part = |value: &f64| if prepared.is_log_transformed { value.exp() } else { value * prepared.unit };
    let seasonal =
        |(&period, terms): (&usize, &Vec<f64>)| Seasonal { period, values: terms.iter().map(part).collect() };
    Some(Decomposition {
        trend: trend.iter().map(|&value| prepared.to_original_units(value)).collect(),
        seasons: prepared.periods.iter().zip(&seasons).map(seasonal).collect(),
        remainder: rest
            .iter()
            .zip(series)
            .map(|(rest, value)| if value.is_finite() { part(rest) } else { f64::NAN })
            .collect(),
        multiplicative: prepared.is_log_transformed,
    })
}

/// Smooths `values` twice by local linear regression.
fn smooth_local_linear(values: &[f64]) -> Vec<f64> {
    let n = values.len();
    let span = (2 * (n / 20).clamp(2, 100) + 1).min(n);
    let smooth = |values: &[f64]| -> Vec<f64> {
        let fit_at = |t: usize| {
            let from = t.saturating_sub(span / 2).min(n - span);
            let (intercept, slope) = fit_line(&values[from..from + span]);
            intercept + slope * (t - from) as f64
        };
        (0..n).map(fit_at).collect()
    };
    smooth(&smooth(values))
}
