//! Helpers for fast loops over rows.

/// Adding this to an `f64` leaves the nearest integer in the low bits of the mantissa.
pub const ROUNDING_CONSTANT: f64 = (3_u64 << 51) as f64;

/// Calls `visit` on each row index, in chunks, because a browser switches to optimised WebAssembly only between
/// function calls.
pub fn for_each_row(row_count: usize, mut visit: impl FnMut(usize)) {
    #[inline(never)]
    fn visit_chunk(rows: std::ops::Range<usize>, visit: &mut impl FnMut(usize)) {
        rows.for_each(visit);
    }
    (0..row_count)
        .step_by(4096)
        .for_each(|start| visit_chunk(start..row_count.min(start + 4096), &mut visit));
}
