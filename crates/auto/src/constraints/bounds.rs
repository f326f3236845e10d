//! The range that a forecast and its quantiles stay in.

use holdout_series::Forecast;
use itertools::Itertools;

/// A history that has not fallen in this many values is taken never to fall.
const MIN_RUNNING_TOTAL_LENGTH: usize = 24;
/// A history that has reached 1 or 100 this many times, and has never passed it, is a proportion.
const MIN_CEILING_COUNT: usize = 3;

pub fn is_running_total(history: &[f64]) -> bool {
    let present = || history.iter().filter(|value| !value.is_nan());
    present().is_sorted() && present().count() >= MIN_RUNNING_TOTAL_LENGTH && !present().all_equal()
}

pub struct Bounds {
    floor: f64,
    ceiling: f64,
    is_running_total: bool,
}

impl Bounds {
    /// A bound applies only while `history` has respected it.
    pub fn from_history(history: &[f64], is_percentage: bool) -> Self {
        let (lowest, highest) =
            history.iter().fold((f64::INFINITY, f64::NEG_INFINITY), |(lowest, highest), &value| {
                (lowest.min(value), highest.max(value))
            });
        let is_saturated = || {
            // Counts of 0 and 1 are no proportion.
            (highest == 100.0 || highest == 1.0 && history.iter().any(|value| value.fract() > 0.0))
                && history.iter().filter(|&&value| value == highest).count() >= MIN_CEILING_COUNT
        };
        let ceiling = match highest {
            _ if lowest < 0.0 => f64::INFINITY,
            ..=100.0 if is_percentage => 100.0,
            _ if is_saturated() => highest,
            _ => f64::INFINITY,
        };
        let is_running_total = is_running_total(history);
        let floor = if is_running_total {
            highest
        } else if lowest >= 0.0 {
            0.0
        } else {
            f64::NEG_INFINITY
        };
        Self { floor, ceiling, is_running_total }
    }

    /// Clamps every step. The steps for which `is_closed` holds become 0. The total follows.
    pub fn apply(&self, forecast: &mut Forecast, is_closed: impl Fn(usize) -> bool) {
        let sum_means =
            |forecast: &Forecast| (0..forecast.steps.len()).map(|step| forecast.get_mean(step)).sum::<f64>();
        let (sum_before, mut open_count) = (sum_means(forecast), 0.0);
        let mut floors = vec![self.floor; 2 + forecast.total.quantiles.len()];
        for (step, estimate) in forecast.steps.iter_mut().enumerate() {
            let (mean, is_closed) = (forecast.means.as_mut().map(|means| &mut means[step]), is_closed(step));
            open_count += f64::from(!is_closed);
            for (number, floor) in estimate.iter_mut().chain(mean).zip(&mut floors) {
                *number = if is_closed { 0.0 } else { number.max(*floor).min(self.ceiling) };
                if self.is_running_total {
                    *floor = *number;
                }
            }
        }
        let sum = sum_means(forecast);
        let range =
            [self.floor, self.ceiling].map(|bound| if open_count > 0.0 { bound * open_count } else { 0.0 });
        for quantile in &mut forecast.total.quantiles {
            *quantile = (*quantile + (sum - sum_before)).max(range[0]).min(range[1]);
        }
        forecast.total.value = sum;
    }
}
