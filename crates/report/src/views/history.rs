//! The observed values that precede a forecast.

use holdout_spec::FutureForecast;
use holdout_table::Timestamp;
use holdout_table::names::NameWords;

/// The history's dates and values, with NaN for a missing one.
pub fn extract_history(future: &FutureForecast) -> (Vec<Timestamp>, Vec<f64>) {
    let history = &future.history;
    history.time.iter().zip(&history.value).map(|(time, value)| (time.0, value.unwrap_or(f64::NAN))).unzip()
}

/// Whether a percentage of the target `label` has a meaning. It has none for temperatures, percentages and negative values.
pub fn has_ratio_scale(label: &str, future: &FutureForecast) -> bool {
    !NameWords::new(label).contains_any("temp temperature temperatur tmax tmin tavg celsius fahrenheit")
        && !future.unit.as_ref().is_some_and(|unit| unit.contains(['°', '%']))
        && future.history.value.iter().flatten().all(|&value| value >= 0.0)
}
