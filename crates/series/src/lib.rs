//! Automatic forecasts of one series. Inputs are slices, with NaN for a missing value.
//!
//! A [`Method`] is a specification, [`Method::fit`] fits it, and the [`FittedSeries`] that it returns forecasts.
//!
//! ```
//! use holdout_series::Method;
//!
//! let sales = [20.0, 31.0, 25.0, 14.0, 23.0, 35.0, 27.0, 16.0, 25.0, 38.0, f64::NAN, 19.0];
//! let forecast = Method::Auto.fit(&sales, &[4], &[])?.forecast(4, &[], &[0.1, 0.9])?;
//! assert!(forecast.steps[1].value > forecast.steps[3].value);
//! # Ok::<(), holdout_series::Error>(())
//! ```

mod arima;
mod auto;
mod box_cox;
mod combination;
pub mod diagnostics;
mod easter;
mod error;
mod ets;
mod fitted;
mod garch;
mod imputation;
mod intermittent;
mod interval;
mod least_squares;
mod limits;
mod method;
mod model;
mod numeric;
mod path;
mod periods;
mod random_walk;
mod regression;
mod season;
mod stages;
mod theta;

pub use arima::Order;
pub use easter::compute_easter_offset;
pub use error::Error;
pub use ets::{Component, Form, Trend};
pub use fitted::FittedSeries;
pub use garch::{ConditionalVariances, FittedGarch, Garch};
pub use intermittent::is_intermittent;
pub use interval::{Estimate, Forecast};
pub use limits::MAX_HORIZON;
pub use method::Method;
pub use numeric::subtract_values;
pub use regression::{Effect, Regressor, RegressorKind, UnusedReason};
