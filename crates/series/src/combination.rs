//! Pools the forecasts of several models.

use crate::numeric::{compute_mean, compute_variance};
use crate::path::ForecastPath;

/// Returns the mean of the paths. As in a mixture, the variance between `members` is added to their forecast
/// variance, to account for model uncertainty.
pub fn pool_paths(members: &[ForecastPath], trimmed: bool) -> Option<ForecastPath> {
    let first = members.first()?;
    let collect_values = |get_value: &dyn Fn(&ForecastPath) -> f64| {
        let mut values: Vec<f64> = members.iter().map(get_value).filter(|value| value.is_finite()).collect();
        if trimmed && values.len() > 2 {
            values.sort_by(f64::total_cmp);
            values.pop();
            values.remove(0);
        }
        values
    };
    let centre = |get_value: &dyn Fn(&ForecastPath) -> f64| {
        Some(collect_values(get_value))
            .filter(|values| !values.is_empty())
            .map_or(f64::NAN, |values| compute_mean(&values))
    };
    let deviation = |value: &dyn Fn(&ForecastPath) -> f64,
                     member_deviation: &dyn Fn(&ForecastPath) -> f64| {
        (centre(member_deviation).powi(2) + compute_variance(&collect_values(value))).sqrt()
    };
    let steps = 0..first.future.len();
    // Fitted values are needed only for residuals, which are requested with a horizon of 0.
    let past = if steps.is_empty() { first.fitted.len() } else { 0 };
    Some(ForecastPath {
        fitted: (0..past).map(|t| centre(&|path| path.fitted[t])).collect(),
        future: steps.clone().map(|h| centre(&|path| path.future[h])).collect(),
        deviations: steps.map(|h| deviation(&|path| path.future[h], &|path| path.deviations[h])).collect(),
        total_deviation: deviation(&|path| path.future.iter().sum(), &|path| path.total_deviation),
    })
}
