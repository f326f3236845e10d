//! Least squares by QR. As in R's `lm`, a feature that is collinear with earlier ones is dropped.

use faer::Mat;
use faer::linalg::triangular_inverse::invert_upper_triangular;
use holdout_stats::dot;

use super::{Regression, Solution, SolverWarning, StandardErrors};
use crate::algebra::{add_scaled, as_column, multiply_matrices};

/// A feature is collinear if its component orthogonal to the earlier features is less than this fraction of its
/// norm.
const TOLERANCE: f64 = 1e-7;

pub(super) fn solve_least_squares(regression: &Regression) -> Solution {
    let Regression { features, target, scalings, .. } = regression;
    let count = features.ncols();
    // The R factor of [features, target] has the same least-squares solution as the data, and no more rows than
    // columns.
    let reduced = faer::concat![[features.as_ref(), as_column(target)]].qr().thin_R().to_owned();

    let mut basis: Vec<Vec<f64>> = Vec::new();
    let mut kept = Vec::new();
    let mut collinear = Vec::new();
    let mut triangle = Mat::<f64>::zeros(count, count);
    for feature in (0..count).filter(|&feature| scalings[feature].factor > 0.0) {
        let original = reduced.col_as_slice(feature);
        let (mut coordinates, orthogonal) = project_onto_basis(original, &basis);
        let length = dot(&orthogonal, &orthogonal).sqrt();
        if length <= TOLERANCE * dot(original, original).sqrt() {
            collinear.push(feature);
            continue;
        }
        coordinates.push(length);
        triangle.col_as_slice_mut(kept.len())[..coordinates.len()].copy_from_slice(&coordinates);
        basis.push(orthogonal.iter().map(|value| value / length).collect());
        kept.push(feature);
    }

    let rank = kept.len();
    let (explained, residual) = project_onto_basis(reduced.col_as_slice(count), &basis);
    let mut inverse = Mat::zeros(rank, rank);
    invert_upper_triangular(inverse.as_mut(), triangle.submatrix(0, 0, rank, rank), faer::Par::Seq);
    let estimates = multiply_matrices(inverse.as_ref(), as_column(&explained), 1.0);
    let mut slopes = vec![0.0; count];
    kept.iter().enumerate().for_each(|(position, &feature)| slopes[feature] = estimates[(position, 0)]);

    let degrees_of_freedom = target.len().saturating_sub(rank + 1);
    let errors = (degrees_of_freedom > 0).then(|| {
        let sigma = (dot(&residual, &residual) / degrees_of_freedom as f64).sqrt();
        let means: Vec<f64> =
            kept.iter().map(|&feature| scalings[feature].mean * scalings[feature].factor).collect();
        let leverage = multiply_matrices(inverse.transpose(), as_column(&means), 1.0).squared_norm_l2();
        let mut slopes = vec![None; count];
        for (position, &feature) in kept.iter().enumerate() {
            slopes[feature] = Some(sigma * inverse.row(position).norm_l2());
        }
        StandardErrors {
            intercept: sigma * (1.0 / regression.row_count() + leverage).sqrt(),
            slopes,
            degrees_of_freedom,
        }
    });
    Solution {
        slopes,
        errors,
        warning: (!collinear.is_empty()).then_some(SolverWarning::Collinear(collinear)),
    }
}

/// Returns the coordinates of `vector` in the orthonormal `basis`, and its orthogonal remainder. Gram-Schmidt runs
/// twice, which keeps the remainder orthogonal to working precision.
fn project_onto_basis(vector: &[f64], basis: &[Vec<f64>]) -> (Vec<f64>, Vec<f64>) {
    let mut coordinates = vec![0.0; basis.len()];
    let mut rest = vector.to_vec();
    for _ in 0..2 {
        for (coordinate, direction) in coordinates.iter_mut().zip(basis) {
            let projection = dot(&rest, direction);
            add_scaled(&mut rest, -projection, direction);
            *coordinate += projection;
        }
    }
    (coordinates, rest)
}
