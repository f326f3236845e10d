//! Forecasts a running total as the sum of its increments.

use holdout_series::{Estimate, Forecast};

/// The error of a sum of k increments is taken to grow as k to this power: between independent errors and a constant
/// one.
const ERROR_GROWTH: f64 = 0.7;

/// Returns each value minus the one before it. The first is missing.
pub fn compute_increments(totals: &[f64]) -> Vec<f64> {
    std::iter::once(f64::NAN).chain(totals.windows(2).map(|pair| pair[1] - pair[0])).collect()
}

/// Adds a forecast of `increments` to the last known value of `history`.
pub fn accumulate_forecast(increments: &Forecast, history: &[f64]) -> Forecast {
    let missing_count = history.iter().rev().take_while(|value| value.is_nan()).count();
    let (step_count, total) = (increments.steps.len() as f64, &increments.total);
    let mut value =
        history[history.len() - 1 - missing_count] + missing_count as f64 * total.value / step_count;
    let accumulate = |step: usize| {
        value += increments.get_mean(step);
        let fraction = ((missing_count + step + 1) as f64 / step_count).powf(ERROR_GROWTH);
        Estimate {
            value,
            quantiles: total
                .quantiles
                .iter()
                .map(|quantile| value + fraction * (quantile - total.value))
                .collect(),
        }
    };
    let steps: Vec<Estimate> = (0..increments.steps.len()).map(accumulate).collect();
    let quantiles = (0..total.quantiles.len())
        .map(|index| steps.iter().map(|step| step.quantiles[index]).sum())
        .collect();
    Forecast {
        total: Estimate { value: steps.iter().map(|step| step.value).sum(), quantiles },
        steps,
        means: None,
    }
}
