//! Averages the automatic forecast with that of a pretrained model. `docs/pretrained.md` gives the evidence for the
//! weights.

use holdout_series::{Forecast, is_intermittent};
use itertools::Itertools;

use crate::series::Series;

const LEARNED_SERIES_WEIGHT: f64 = 0.6;
const MAX_CLASSICAL_SERIES_WEIGHT: f64 = 0.4;
/// The weight is 0 up to the first number of values, and rises linearly to its maximum at the second.
const MONTHLY_LENGTH_RANGE: [f64; 2] = [24.0, 60.0];
/// The same for quarterly, yearly and undated series.
const COARSE_LENGTH_RANGE: [f64; 2] = [80.0, 240.0];
const MAX_MONTHLY_STEP_SECONDS: i64 = 35 * 86_400;

/// Returns the weight of the pretrained model in a forecast of `series` from the slot `origin`.
pub fn compute_pretrained_weight(series: &Series, origin: usize, has_learned_members: bool) -> f64 {
    if has_learned_members {
        return LEARNED_SERIES_WEIGHT;
    }
    let present = series.values[..=origin].iter().copied().filter(|value| !value.is_nan()).collect_vec();
    // The pretrained model's median of intermittent demand is 0, while the forecast is its mean rate.
    if is_intermittent(&present) || present.iter().all_equal() {
        return 0.0;
    }
    let is_monthly_or_finer =
        series.timestamps.is_some_and(|times| times[1] - times[0] <= MAX_MONTHLY_STEP_SECONDS);
    let [min_length, max_length] =
        if is_monthly_or_finer { MONTHLY_LENGTH_RANGE } else { COARSE_LENGTH_RANGE };
    MAX_CLASSICAL_SERIES_WEIGHT
        * ((present.len() as f64 - min_length) / (max_length - min_length)).clamp(0.0, 1.0)
}

/// Moves each value and quantile of `forecast` towards that of `other`, by `weight`. The total's interval keeps its
/// width, since `other` says nothing of how the errors of its steps are correlated.
pub fn blend_forecasts(forecast: &mut Forecast, other: &Forecast, weight: f64) {
    let sum_means =
        |forecast: &Forecast| (0..other.steps.len()).map(|step| forecast.get_mean(step)).sum::<f64>();
    let previous_sum = sum_means(forecast);
    for (step, (estimate, target)) in forecast.steps.iter_mut().zip(&other.steps).enumerate() {
        let targets =
            [target.value].into_iter().chain(target.quantiles.iter().copied()).chain([other.get_mean(step)]);
        let mean = forecast.means.as_mut().map(|means| &mut means[step]);
        for (number, target) in estimate.iter_mut().chain(mean).zip(targets) {
            *number += weight * (target - *number);
        }
    }
    let shift = sum_means(forecast) - previous_sum;
    forecast.total.iter_mut().for_each(|number| *number += shift);
}

#[cfg(test)]
mod tests {
    use holdout_series::Estimate;

    use super::*;

    fn create_forecast(value: f64, half_width: f64, mean: f64) -> Forecast {
        let estimate =
            |value: f64| Estimate { value, quantiles: vec![value - half_width, value + half_width] };
        Forecast { steps: vec![estimate(value); 2], total: estimate(2.0 * mean), means: Some(vec![mean; 2]) }
    }

    #[test]
    fn quantiles_are_averaged_and_the_total_is_the_sum_of_the_means() {
        let mut forecast = create_forecast(10.0, 2.0, 11.0);
        blend_forecasts(&mut forecast, &create_forecast(14.0, 6.0, 19.0), 0.25);
        assert_eq!(forecast.steps, create_forecast(11.0, 3.0, 13.0).steps);
        assert_eq!(forecast.total, Estimate { value: 26.0, quantiles: vec![24.0, 28.0] });
    }

    #[test]
    fn the_pretrained_model_has_no_weight_in_a_short_quarterly_or_an_intermittent_series() {
        let get_weight = |pattern: [f64; 4], step_days: i64| {
            let (values, times) = (pattern.repeat(18), [0, step_days * 86_400]);
            compute_pretrained_weight(
                &Series { values: &values, timestamps: Some(&times), ..Series::default() },
                71,
                false,
            )
        };
        assert_eq!(get_weight([3.0, 5.0, 4.0, 6.0], 31), MAX_CLASSICAL_SERIES_WEIGHT);
        assert_eq!(get_weight([3.0, 5.0, 4.0, 6.0], 91), 0.0);
        assert_eq!(get_weight([0.0, 0.0, 2.0, 0.0], 31), 0.0);
    }
}
