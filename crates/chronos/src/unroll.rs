//! Extends a forecast beyond the longest that one pass gives. Each of nine paths takes a decile of the forecast so
//! far as its history, and their forecasts are pooled. Continuing only the median would understate the uncertainty.

use itertools::Itertools;

use crate::group::{Group, GroupForecast};
use crate::quantiles::{LEVELS, Quantiles, compute_masses};

pub const PATH_LEVELS: [f64; 9] = [0.1, 0.2, 0.3, 0.4, 0.5, 0.6, 0.7, 0.8, 0.9];

/// Moves the steps of `forecast` to the history of `group`. An unknown value becomes its quantile at `level`.
pub fn advance_path(group: &Group, forecast: &GroupForecast, level: f64) -> Group {
    let mut path = Group { step_count: group.step_count - forecast[0].len(), ..group.clone() };
    for (variate, steps) in path.variates.iter_mut().zip(forecast) {
        let mut known = variate.future.drain(..steps.len().min(variate.future.len()));
        let select_value = |quantiles: &Quantiles| {
            known.next().filter(|value| !value.is_nan()).unwrap_or_else(|| quantiles.interpolate(level))
        };
        variate.history.extend(steps.iter().map(select_value));
    }
    path
}

/// Returns the quantiles of the mixture of `paths`, which has one forecast for each of [`PATH_LEVELS`].
pub fn pool_paths(paths: &[GroupForecast]) -> GroupForecast {
    let masses = compute_masses(&PATH_LEVELS).into_iter().cartesian_product(compute_masses(&LEVELS));
    let masses = masses.map(|(path_mass, level_mass)| path_mass * level_mass).collect_vec();
    let pool_step = |variate: usize, step: usize| {
        let samples = paths.iter().flat_map(|path| path[variate][step].0).zip(masses.iter().copied());
        let mut cdf = samples.sorted_by(|a, b| a.0.total_cmp(&b.0)).collect_vec();
        (1..cdf.len()).for_each(|index| cdf[index].1 += cdf[index - 1].1);
        Quantiles(LEVELS.map(|level| {
            let upper = cdf.partition_point(|point| point.1 < level).clamp(1, cdf.len() - 1);
            let ((low, start), (high, end)) = (cdf[upper - 1], cdf[upper]);
            low + (high - low) * ((level - start) / (end - start)).max(0.0)
        }))
    };
    let pool_variate = |variate: usize| (0..paths[0][0].len()).map(|step| pool_step(variate, step)).collect();
    (0..paths[0].len()).map(pool_variate).collect()
}
