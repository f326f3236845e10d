/// Returns the half-width of a split conformal interval (Lei and others, 2018): the ⌈(n + 1) × level⌉-th smallest
/// of the n absolute `errors`. It covers a new exchangeable error with probability at least `level`. `None` if
/// there are too few errors for `level`.
pub fn compute_conformal_half_width(errors: &[f64], level: f64) -> Option<f64> {
    let absolute_errors = crate::to_sorted(&errors.iter().map(|error| error.abs()).collect::<Vec<_>>());
    // The epsilon stops floating-point error from rounding 0.95 × 20 up to 20.
    let rank = ((absolute_errors.len() + 1) as f64 * level - 1e-9).ceil() as usize;
    absolute_errors.get(rank.checked_sub(1)?).copied()
}
