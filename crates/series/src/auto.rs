//! The default forecast. `docs/forecasting-methods.md` gives the evidence for its design.

use crate::arima::{Arima, Order};
use crate::ets::Ets;
use crate::intermittent::{Intermittent, is_intermittent};
use crate::model::Model;
use crate::numeric::{is_all_positive, is_constant};
use crate::periods::{filter_usable_periods, find_significant_periods};
use crate::random_walk::RandomWalk;
use crate::season::Season;
use crate::stages::{
    FitFunction, FitResult, combine_models, find_short_period, fit_adjusted, fit_recent, fit_transformed,
    needs_stl, select_periods,
};
use crate::theta::Theta;

pub fn fit_auto(y: &[f64], periods: &[usize], assumes_season: bool) -> FitResult {
    if y.len() < 4 || is_constant(y) {
        return RandomWalk::fit_naive(y, 1).map(Model::Walk);
    }
    if is_intermittent(y) && find_significant_periods(y, periods).is_empty() {
        return Intermittent::fit(y).map(Model::Intermittent);
    }
    let longest = periods.iter().copied().max().unwrap_or(1);
    if let Some(season) =
        Season::fit_partial_second_cycle(y, longest, assumes_season).filter(|_| periods.len() == 1)
    {
        return fit_adjusted(y, Some(season), &|y| fit_single_season(y, 1));
    }
    let periods = select_periods(y, periods);
    if needs_stl(&periods) {
        fit_multiple_seasons(y, &periods)
    } else {
        fit_recent(y, &|y| fit_single_season(y, find_short_period(y, &periods)))
    }
}

/// Combines members with different errors: two select their own form, and the others have a fixed one.
fn fit_single_season(y: &[f64], period: usize) -> FitResult {
    let is_significant = || find_significant_periods(y, &[period]) == [period];
    let shrunk =
        || (period > 1).then(|| Season::fit_shrunk(y, period, is_all_positive(y), is_significant)).flatten();
    let fixed = Order { regular: [1, 1, 1], seasonal: [0; 3], constant: true };
    let members = [
        fit_top_ets_forms(y, period),
        fit_on_square_roots(y, &|y| Arima::select_model(y, period).map(Model::Arima)),
        fit_adjusted(y, shrunk(), &|y| Arima::fit(y, 1, fixed).map(Model::Arima)),
        fit_adjusted(y, shrunk(), &fit_median_drift),
        fit_on_square_roots(y, &|y| {
            fit_adjusted(y, Season::fit_stl(y, &filter_usable_periods(&[period], y.len())), &fit_median_drift)
        }),
        RandomWalk::fit_naive(y, period).map(Model::Walk),
    ];
    combine_models(members, true)
}

/// STL is slower than the members, so they share one decomposition.
fn fit_multiple_seasons(y: &[f64], periods: &[usize]) -> FitResult {
    let members = |y: &[f64]| {
        combine_models(
            [
                fit_top_ets_forms(y, 1),
                Arima::select_model(y, 1).map(Model::Arima),
                Theta::fit(y).map(Model::Theta),
            ],
            false,
        )
    };
    fit_on_square_roots(y, &|y| fit_adjusted(y, Season::fit_stl(y, periods), &|y| fit_recent(y, &members)))
}

/// Averages the three ETS forms with the lowest AICc, which is more accurate than the best one alone because AICc
/// is noisy.
fn fit_top_ets_forms(y: &[f64], period: usize) -> FitResult {
    combine_models(Ets::select_models(y, period, 3)?.into_iter().map(|model| Ok(Model::Ets(model))), false)
}

fn fit_median_drift(y: &[f64]) -> FitResult {
    Theta::with_median_drift(y).map(Model::Theta)
}

/// Fits on square roots, unless a value is negative.
fn fit_on_square_roots(y: &[f64], fit_inner: FitFunction) -> FitResult {
    fit_transformed(y, 0.5, fit_inner).or_else(|_| fit_inner(y))
}
