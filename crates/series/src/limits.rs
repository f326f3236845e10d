/// The maximum number of periods between the last known value and the end of a forecast.
pub const MAX_HORIZON: usize = 10_000;
/// The longest seasonal period that ETS, ARIMA and Theta model directly. Longer seasons are removed by STL.
pub const MAX_PERIOD: usize = 24;
