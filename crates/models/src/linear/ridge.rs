//! Ridge in closed form. All penalties share one Gram matrix: of the features, or of the rows if they are fewer.

use faer::linalg::solvers::Solve;
use faer::{Mat, Side};

use super::{Regression, Solution, SolverWarning};
use crate::FitError;
use crate::algebra::{as_column, compute_eigenpairs, compute_lower_gram, multiply_matrices};

/// One eigendecomposition, which serves every penalty, costs about this many Cholesky factorizations.
const FACTORIZATIONS_PER_EIGENDECOMPOSITION: usize = 20;

pub(super) fn solve_ridge(regression: &Regression, penalties: &[f64]) -> Result<Vec<Solution>, FitError> {
    if penalties.is_empty() {
        return Ok(Vec::new());
    }
    let (features, target) = (regression.features.as_ref(), as_column(&regression.target));
    let per_row = 1.0 / regression.row_count();
    let is_wide = features.ncols() > features.nrows();
    let gram = compute_lower_gram(if is_wide { features.transpose() } else { features }, per_row);
    let right =
        if is_wide { target.to_owned() } else { multiply_matrices(features.transpose(), target, per_row) };

    let solved = match solve_by_cholesky(&gram, &right, penalties) {
        Some(solved) => solved,
        None => solve_by_eigendecomposition(&gram, &right, penalties)?,
    };
    let slopes =
        if is_wide { multiply_matrices(features.transpose(), solved.as_ref(), per_row) } else { solved };
    let solution = |(index, &penalty): (usize, &f64)| Solution {
        slopes: slopes.col_as_slice(index).to_vec(),
        errors: None,
        warning: (penalty == 0.0).then_some(SolverWarning::Underdetermined),
    };
    Ok(penalties.iter().enumerate().map(solution).collect())
}

fn solve_by_cholesky(gram: &Mat<f64>, right: &Mat<f64>, penalties: &[f64]) -> Option<Mat<f64>> {
    let negligible = 1e-10 * gram.diagonal().column_vector().sum();
    if penalties.len() > FACTORIZATIONS_PER_EIGENDECOMPOSITION
        || penalties.iter().any(|&penalty| penalty <= negligible)
    {
        return None;
    }
    let mut solved = Mat::zeros(gram.nrows(), penalties.len());
    let mut shifted = gram.clone();
    for (index, penalty) in penalties.iter().enumerate() {
        (0..gram.nrows()).for_each(|row| shifted[(row, row)] = gram[(row, row)] + penalty);
        solved.col_mut(index).copy_from(shifted.llt(Side::Lower).ok()?.solve(right).col(0));
    }
    Some(solved)
}

fn solve_by_eigendecomposition(
    gram: &Mat<f64>,
    right: &Mat<f64>,
    penalties: &[f64],
) -> Result<Mat<f64>, FitError> {
    let (values, vectors) = compute_eigenpairs(gram.as_ref())?;
    let rotated = multiply_matrices(vectors.transpose(), right.as_ref(), 1.0);
    let shrunk = Mat::from_fn(values.len(), penalties.len(), |row, penalty_index| {
        rotated[(row, 0)] / (values[row] + penalties[penalty_index])
    });
    Ok(multiply_matrices(vectors.as_ref(), shrunk.as_ref(), 1.0))
}
