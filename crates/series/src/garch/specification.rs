//! The orders and the error distribution of a GARCH model.

#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Garch {
    /// The number of lagged squared innovations in the variance equation.
    pub p: usize,
    /// The number of lagged variances in the variance equation.
    pub q: usize,
    /// Student's t errors of unit variance, in place of normal ones.
    pub is_student: bool,
}
