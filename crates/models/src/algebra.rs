//! Matrix operations shared by the models. All are single-threaded, because parallelism is across tasks.

use faer::linalg::matmul::matmul;
use faer::linalg::matmul::triangular::{self, BlockStructure};
use faer::{Accum, Mat, MatRef, Par, Side};

use crate::FitError;
use crate::inner_products::compute_inner_products;

/// Returns whether to multiply the columns in place. faer packs them first, which is faster only with wide SIMD
/// vectors.
fn is_unpacked_faster(matrix: MatRef<f64>) -> bool {
    cfg!(target_arch = "wasm32") && matrix.row_stride() == 1
}

/// `scale` × `left` × `right`
pub fn multiply_matrices(left: MatRef<f64>, right: MatRef<f64>, scale: f64) -> Mat<f64> {
    if is_unpacked_faster(left.transpose()) && is_unpacked_faster(right) {
        return compute_inner_products(left.transpose(), right, scale, false);
    }
    let mut result = Mat::zeros(left.nrows(), right.ncols());
    matmul(&mut result, Accum::Replace, left, right, scale, Par::Seq);
    result
}

/// The lower triangle of `scale` × `matrix`ᵀ × `matrix`.
pub fn compute_lower_gram(matrix: MatRef<f64>, scale: f64) -> Mat<f64> {
    if is_unpacked_faster(matrix) {
        return compute_inner_products(matrix, matrix, scale, true);
    }
    let mut gram = Mat::zeros(matrix.ncols(), matrix.ncols());
    let (lower, full) = (BlockStructure::TriangularLower, BlockStructure::Rectangular);
    triangular::matmul(
        &mut gram,
        lower,
        Accum::Replace,
        matrix.transpose(),
        full,
        matrix,
        full,
        scale,
        Par::Seq,
    );
    gram
}

pub fn as_column(values: &[f64]) -> MatRef<'_, f64> {
    MatRef::from_column_major_slice(values, values.len(), 1)
}

/// Returns the eigenvalues of a symmetric matrix that exceed rounding error, in descending order, and their
/// eigenvectors.
pub fn compute_eigenpairs(lower: MatRef<f64>) -> Result<(Vec<f64>, Mat<f64>), FitError> {
    let eigen = lower.self_adjoint_eigen(Side::Lower).map_err(|_| FitError::Numerical)?;
    let mut values: Vec<f64> = eigen.S().column_vector().iter().rev().copied().collect();
    let noise = values.first().map_or(0.0, |largest| largest * 1e-13);
    values.retain(|&value| value > noise);
    let vectors = eigen.U().reverse_cols().subcols(0, values.len()).to_owned();
    Ok((values, vectors))
}

/// `target` += `scale` × `source`
#[inline]
pub fn add_scaled(target: &mut [f64], scale: f64, source: &[f64]) {
    target.iter_mut().zip(source).for_each(|(target, source)| *target += scale * source);
}

/// `target` += `columns` × `weights`. `columns` is column-major, and is processed four columns at a time.
#[inline(never)]
pub fn add_weighted_columns(target: &mut [f64], weights: &[f64], columns: &[f64]) {
    let (rows, (weight_chunks, rest)) = (target.len(), weights.as_chunks::<4>());
    for (weights, column_chunk) in weight_chunks.iter().zip(columns.chunks(4 * rows)) {
        let [a, b, c, d] = std::array::from_fn(|index| &column_chunk[index * rows..][..rows]);
        for (target, a, b, c, d) in itertools::izip!(&mut *target, a, b, c, d) {
            *target += (weights[0] * a + weights[1] * b) + (weights[2] * c + weights[3] * d);
        }
    }
    let columns = columns[4 * weight_chunks.len() * rows..].chunks(rows);
    rest.iter().zip(columns).for_each(|(&weight, column)| add_scaled(target, weight, column));
}

/// Converts `scores` in place to probabilities that sum to 1.
pub(crate) fn apply_softmax(scores: &mut [f64]) {
    let max_score = scores.iter().copied().fold(f64::MIN, f64::max);
    scores
        .iter_mut()
        .for_each(|score| *score = if *score == max_score { 1.0 } else { (*score - max_score).exp() });
    let sum: f64 = scores.iter().sum();
    scores.iter_mut().for_each(|score| *score /= sum);
}
