//! The automatic forecast of one series. `docs/forecasting-methods.md` gives the design and its evidence.
//!
//! Dated series with a weekly or finer step get the learned members, and the others the classical combination of
//! `holdout_series`. Closed periods and bounds apply to both.

mod adjustment;
mod blend;
mod constraints;
mod cycles;
mod dates;
mod forecaster;
mod learned;
mod numeric;
mod ridge;
mod running_total;
mod series;
mod summary;

pub use adjustment::POOLED_HOLIDAYS;
pub use forecaster::{AutoForecaster, AutoSettings};
pub use series::{ForecastRequest, Series};
pub use summary::FitSummary;
