//! Adds Chronos-2 to a quick forecast.

use holdout_spec::{Chronos, ExperimentJson, JsonPath};

/// The backtest has as many origins as Chronos-2 forecasts in about this many seconds of one worker.
const BACKTEST_SECONDS: f64 = 7.0;
const MIN_ORIGINS: usize = 4;

/// The size of the forecasts that the backtest makes.
pub struct BacktestWorkload {
    pub origin_count: usize,
    pub history_length: usize,
    pub horizon: usize,
    /// The target and its covariates.
    pub series_count: usize,
    pub season: usize,
}

/// Puts the combination with Chronos-2 before the automatic forecast, which stays for comparison. All models are then
/// tested from fewer origins, spread over the same period.
pub fn add_pretrained_model(document: &mut ExperimentJson, workload: &BacktestWorkload) {
    if let Some(models) = document.0["models"].as_array_mut() {
        let mut combined = models[0].clone();
        combined["name"] = "Automatic forecast with Chronos-2".into();
        combined["pretrained"] = true.into();
        models.insert(0, combined);
    }
    if let step @ 2.. = compute_origin_step(workload) {
        document.set(&JsonPath::from_dotted("split.step"), Some(step.into()));
    }
}

/// The step has no factor in common with the season, so that the origins fall in different phases of it.
fn compute_origin_step(workload: &BacktestWorkload) -> usize {
    let BacktestWorkload { origin_count, history_length, horizon, series_count, season } = *workload;
    let seconds = series_count as f64 * Chronos::estimate_seconds(history_length as f64, horizon as f64);
    let min_step = origin_count.div_ceil(((BACKTEST_SECONDS / seconds) as usize).max(MIN_ORIGINS));
    let is_coprime = |step: &usize| {
        (2..=*step).all(|factor| !(step.is_multiple_of(factor) && season.is_multiple_of(factor)))
    };
    (min_step..).find(is_coprime).unwrap_or(min_step)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn only_a_long_series_is_tested_from_fewer_origins() {
        let monthly = BacktestWorkload {
            origin_count: 24,
            history_length: 144,
            horizon: 12,
            series_count: 1,
            season: 12,
        };
        assert_eq!(compute_origin_step(&monthly), 1);
        let hourly = BacktestWorkload {
            origin_count: 168,
            history_length: 5000,
            horizon: 48,
            series_count: 1,
            season: 24,
        };
        assert_eq!(compute_origin_step(&hourly), 23);
        assert_eq!(compute_origin_step(&BacktestWorkload { series_count: 5, ..hourly }), 43);
    }
}
