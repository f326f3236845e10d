use crate::limits::MAX_HORIZON;

/// The reason that a fit or a forecast failed. The messages are shown to the user.
#[derive(Clone, Debug, PartialEq, thiserror::Error)]
pub enum Error {
    #[error("{method} needs at least {needed} values, but the series has {found}.")]
    TooShort { method: &'static str, needed: usize, found: usize },
    #[error("{0} requires positive values, but the series contains a zero or a negative value.")]
    NotPositive(&'static str),
    #[error("The method for intermittent counts cannot be used with negative values.")]
    NegativeCount,
    #[error("Value {0} of the series is infinite.")]
    Infinite(usize),
    #[error("{0} needs a seasonal period between 2 and 24, and at least two full seasonal cycles of data.")]
    NoSeason(&'static str),
    #[error("{0}")]
    Setting(&'static str),
    #[error("{0} did not produce a usable forecast for this series. Try another method.")]
    Unstable(String),
    #[error("The horizon must be from 1 to {MAX_HORIZON} periods after the last known value.")]
    Horizon,
    #[error("The column “{name}” has {found} values, but the series has {needed}.")]
    RegressorLength { name: String, needed: usize, found: usize },
    #[error("The forecast uses the column “{0}”, which was not provided.")]
    RegressorAbsent(String),
    #[error("The forecast uses the column “{name}”, which has no value for period {step} ahead.")]
    RegressorUnknown { name: String, step: usize },
    #[error(
        "A forecast from a later origin needs the history that the model was fitted to, followed by the newer values."
    )]
    NotLater,
}

pub(crate) fn require_length(method: &'static str, needed: usize, found: usize) -> Result<(), Error> {
    if found < needed { Err(Error::TooShort { method, needed, found }) } else { Ok(()) }
}
