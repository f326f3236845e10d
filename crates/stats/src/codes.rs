//! Frequencies of category codes.

/// How often each code occurs, up to the highest that does.
pub fn count_codes(codes: &[f64]) -> Vec<usize> {
    let mut counts = Vec::new();
    for code in codes.iter().filter(|code| !code.is_nan()).map(|&code| code as usize) {
        if code >= counts.len() {
            counts.resize(code + 1, 0);
        }
        counts[code] += 1;
    }
    counts
}

/// The commonest code; of several, the first.
pub fn find_mode(codes: &[f64]) -> Option<f64> {
    let counts = count_codes(codes);
    (0..counts.len()).min_by_key(|&code| std::cmp::Reverse(counts[code])).map(|code| code as f64)
}
