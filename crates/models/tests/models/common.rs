/// Column j is j·sin(0.37·i·j + j) + cos(0.11·i), counting from 1.
pub fn generate_features(rows: std::ops::RangeInclusive<u32>, count: u32) -> Vec<Vec<f64>> {
    let column = |j: f64| {
        rows.clone().map(f64::from).map(|i| j * (i * j * 0.37 + j).sin() + (i * 0.11).cos()).collect()
    };
    (1..=count).map(f64::from).map(column).collect()
}

/// Returns a class index from 0 to 2 per row, which depends on columns 0 and 2 of `x` and on noise.
pub fn generate_classes(x: &[Vec<f64>]) -> Vec<usize> {
    let scores =
        (0..x[0].len()).map(|row| x[0][row] + 0.5 * x[2][row] + 2.0 * (2.9 * (row + 1) as f64).sin());
    scores.map(|score| usize::from(score > -1.0) + usize::from(score > 1.5)).collect()
}

pub fn as_slices(columns: &[Vec<f64>]) -> Vec<&[f64]> {
    columns.iter().map(Vec::as_slice).collect()
}

#[track_caller]
pub fn assert_close(actual: &[f64], expected: &[f64], tolerance: f64) {
    let is_close = actual.iter().zip(expected).all(|(a, b)| (a - b).abs() < tolerance);
    assert!(is_close && actual.len() == expected.len(), "{actual:?} is not {expected:?}");
}
