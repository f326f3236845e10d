use holdout_stats::{Moments, dot};
use serde::{Deserialize, Serialize};

use crate::algebra::{compute_eigenpairs, compute_lower_gram, multiply_matrices};
use crate::scaling::build_scaled_matrix;
use crate::{Columns, FitError, Scaling};

/// The leading principal components of standardized columns.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Components {
    scalings: Vec<Scaling>,
    loadings: Vec<Vec<f64>>,
    /// The fraction of the total variance that the components explain.
    pub explained_variance_ratio: f64,
}

impl Components {
    /// Fits `count` components, or fewer if the rank of `columns` is lower.
    pub fn fit(columns: &Columns, rows: usize, count: usize) -> Result<Self, FitError> {
        let scalings: Vec<Scaling> =
            columns.iter().map(|column| Scaling::fit(column, Moments::compute_std_dev)).collect();
        let scaled = build_scaled_matrix(columns, &scalings, rows);
        let is_wide = columns.len() > rows;
        let gram = compute_lower_gram(if is_wide { scaled.transpose() } else { scaled.as_ref() }, 1.0);
        let total: f64 = gram.diagonal().column_vector().sum();
        let (values, vectors) = compute_eigenpairs(gram.as_ref())?;
        let count = count.min(values.len());
        let leading = vectors.subcols(0, count);
        let directions =
            if is_wide { multiply_matrices(scaled.transpose(), leading, 1.0) } else { leading.to_owned() };
        Ok(Self {
            scalings,
            loadings: (0..count).map(|index| normalize_direction(directions.col_as_slice(index))).collect(),
            explained_variance_ratio: if count == 0 {
                0.0
            } else {
                values[..count].iter().sum::<f64>() / total
            },
        })
    }

    /// One column of scores for each component.
    pub fn compute_scores(&self, columns: &Columns, rows: usize) -> Vec<Vec<f64>> {
        let loadings = faer::Mat::from_fn(columns.len(), self.component_count(), |row, component| {
            self.loadings[component][row]
        });
        let scores = multiply_matrices(
            build_scaled_matrix(columns, &self.scalings, rows).as_ref(),
            loadings.as_ref(),
            1.0,
        );
        (0..self.component_count()).map(|index| scores.col_as_slice(index).to_vec()).collect()
    }

    pub fn component_count(&self) -> usize {
        self.loadings.len()
    }
}

/// Normalises `direction` to unit length with its largest loading positive, since an eigenvector's sign is
/// arbitrary.
fn normalize_direction(direction: &[f64]) -> Vec<f64> {
    let largest =
        direction.iter().fold(
            0.0_f64,
            |largest, &loading| if loading.abs() > largest.abs() + 1e-9 { loading } else { largest },
        );
    let scale = largest.signum() / dot(direction, direction).sqrt();
    direction.iter().map(|loading| loading * scale).collect()
}
