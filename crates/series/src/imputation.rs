//! Imputes missing values, using only the given history.

use crate::numeric::{drop_missing, find_range};
use crate::periods::find_significant_periods;
use crate::season::Season;

/// Interpolates missing values linearly, with the nearest value at either end. Returns zeros if all values are
/// missing.
pub fn interpolate_missing(values: &[f64]) -> Vec<f64> {
    let mut filled = values.to_vec();
    let mut previous: Option<usize> = None;
    for (t, &value) in values.iter().enumerate().filter(|(_, value)| value.is_finite()) {
        match previous {
            None => filled[..t].fill(value),
            Some(from) => (from + 1..t).for_each(|index| {
                filled[index] =
                    values[from] + (value - values[from]) * ((index - from) as f64 / (t - from) as f64);
            }),
        }
        previous = Some(t);
    }
    filled[previous.unwrap_or(0)..].fill(previous.map_or(0.0, |last| values[last]));
    filled
}

/// Interpolates the seasonally adjusted series, so that a missing December is filled as a December.
pub fn impute_seasonally(y: &[f64], periods: &[usize]) -> Vec<f64> {
    let mut filled = interpolate_missing(y);
    if [0, y.len()].contains(&drop_missing(y).len()) {
        return filled;
    }
    let (periods, (low, high)) = (find_significant_periods(&filled, periods), find_range(y));
    // Each iteration reduces the bias that the previously imputed values cause in the seasons.
    for _ in 0..4 {
        let (mut rest, mut incomplete, mut seasons) = (filled.clone(), y.to_vec(), Vec::new());
        for &period in &periods {
            let season = Season::fit_classical(&rest, period, low > 0.0);
            (rest, incomplete) = (season.remove_from(&rest), season.remove_from(&incomplete));
            seasons.push(season);
        }
        for (t, adjusted) in
            interpolate_missing(&incomplete).into_iter().enumerate().filter(|&(t, _)| !y[t].is_finite())
        {
            filled[t] =
                seasons.iter().fold(adjusted, |value, season| season.apply_term(t, value)).min(high).max(low);
        }
    }
    filled
}
