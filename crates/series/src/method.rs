//! The forecasting methods, and how each fits a model to a series without missing values.

use crate::arima::{Arima, Order};
use crate::auto;
use crate::error::Error;
use crate::ets::{Ets, Form};
use crate::intermittent::Intermittent;
use crate::model::Model;
use crate::numeric::is_all_positive;
use crate::periods::{filter_usable_periods, find_significant_periods, is_correlated_at};
use crate::random_walk::RandomWalk;
use crate::season::Season;
use crate::stages::{find_short_period, fit_adjusted, fit_recent, fit_transformed, fit_with_one_season};
use crate::theta::Theta;

/// The specification of a forecasting method.
#[derive(Clone, Debug, Default, PartialEq)]
pub enum Method {
    /// The default combination, or a method suited to a constant, very short or intermittent series.
    #[default]
    Auto,
    /// As `Auto`, but a season that has been seen only once in full is used without a test.
    AutoSeasonal,
    Naive,
    /// Repeats the last season; of several periods, the one at which the history repeats best.
    SeasonalNaive,
    Drift,
    Theta,
    /// Exponential smoothing; the form is chosen by AICc unless given.
    Ets {
        form: Option<Form>,
    },
    /// Seasonal ARIMA; the order is searched for unless given.
    Arima {
        order: Option<Order>,
    },
    /// Removes the seasons by STL, and forecasts the remainder with another method.
    Stl {
        rest: Box<Method>,
    },
    Intermittent,
    /// Another method on a power of the series; `lambda` 0 is the logarithm.
    BoxCox {
        lambda: f64,
        inner: Box<Method>,
    },
}

impl Method {
    pub const ETS: Self = Self::Ets { form: None };
    pub const ARIMA: Self = Self::Arima { order: None };

    /// Returns false for the baselines and for intermittent counts, whose definitions exclude regressors.
    pub(crate) fn takes_regressors(&self) -> bool {
        !matches!(self, Self::Naive | Self::SeasonalNaive | Self::Drift | Self::Intermittent)
    }

    pub(crate) fn fit_model(&self, y: &[f64], periods: &[usize]) -> Result<Model, Error> {
        match self {
            Self::Auto | Self::AutoSeasonal => auto::fit_auto(y, periods, *self == Self::AutoSeasonal),
            Self::Naive => RandomWalk::fit_naive(y, 1).map(Model::Walk),
            Self::SeasonalNaive => RandomWalk::fit_seasonal(y, periods).map(Model::Walk),
            Self::Drift => RandomWalk::fit_drift(y).map(Model::Walk),
            Self::Theta => fit_with_one_season(y, periods, &fit_theta),
            Self::Ets { form: None } => fit_with_one_season(y, periods, &|y, period| {
                Ok(Model::Ets(Ets::select_models(y, period, 1)?.remove(0)))
            }),
            Self::Ets { form: Some(form) } => {
                fit_recent(y, &|y| Ets::fit(y, find_short_period(y, periods), *form).map(Model::Ets))
            }
            Self::Arima { order: None } => {
                fit_with_one_season(y, periods, &|y, period| Arima::select_model(y, period).map(Model::Arima))
            }
            Self::Arima { order: Some(order) } => {
                fit_recent(y, &|y| Arima::fit(y, find_short_period(y, periods), *order).map(Model::Arima))
            }
            Self::Stl { rest } => {
                fit_adjusted(y, Season::fit_stl(y, &filter_usable_periods(periods, y.len())), &|y| {
                    rest.fit_model(y, &[])
                })
            }
            Self::Intermittent => Intermittent::fit(y).map(Model::Intermittent),
            Self::BoxCox { lambda, inner } => fit_transformed(y, *lambda, &|y| inner.fit_model(y, periods)),
        }
    }
}

/// Fits Theta, after classical seasonal adjustment if the season is significant at the 5% level.
fn fit_theta(y: &[f64], period: usize) -> Result<Model, Error> {
    let seasonal =
        period > 1 && (is_correlated_at(y, period) || find_significant_periods(y, &[period]) == [period]);
    let season = seasonal.then(|| Season::fit_classical(y, period, is_all_positive(y)));
    fit_adjusted(y, season, &|y| Theta::fit(y).map(Model::Theta))
}
