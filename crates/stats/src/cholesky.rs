use crate::dot;

/// The factorisation L Lᵀ of a symmetric matrix. A rank-deficient column is skipped, and its coefficient in a
/// solution is 0.
#[derive(Default)]
pub struct Cholesky {
    /// The rows of L up to the diagonal. The diagonal entry of a skipped column is infinite.
    rows: Vec<Vec<f64>>,
}

impl Cholesky {
    /// Factorises the matrix whose lower triangle has the rows `lower`.
    pub fn new(lower: impl IntoIterator<Item = Vec<f64>>) -> Self {
        let mut factor = Self::default();
        lower.into_iter().for_each(|row| factor.push_row(row, 1e-10));
        factor
    }

    /// Appends the next `row` of the lower triangle. Its column is skipped unless the pivot exceeds `tolerance`
    /// times the diagonal entry.
    pub fn push_row(&mut self, row: Vec<f64>, tolerance: f64) {
        let (mut row, last) = (self.solve_lower(row), self.rows.len());
        let pivot = row[last] - dot(&row[..last], &row[..last]);
        row[last] = if pivot > tolerance * row[last] { pivot.sqrt() } else { f64::INFINITY };
        self.rows.push(row);
    }

    pub fn is_redundant(&self, column: usize) -> bool {
        self.rows[column][column].is_infinite()
    }

    pub fn compute_half_log_determinant(&self) -> f64 {
        self.rows.iter().enumerate().map(|(index, row)| row[index].ln()).sum()
    }

    pub fn compute_inverse_diagonal(&self, column: usize) -> f64 {
        let root = self.solve_lower((0..self.rows.len()).map(|index| f64::from(index == column)).collect());
        dot(&root, &root)
    }

    /// Returns L⁻¹ `right` by forward substitution. Its squared norm is rightᵀ M⁻¹ right.
    pub fn solve_lower(&self, mut right: Vec<f64>) -> Vec<f64> {
        for (index, row) in self.rows.iter().enumerate() {
            right[index] = (right[index] - dot(&row[..index], &right[..index])) / row[index];
        }
        right
    }

    pub fn solve(&self, right: &[f64]) -> Vec<f64> {
        let mut solution = self.solve_lower(right.to_vec());
        for (index, row) in self.rows.iter().enumerate().rev() {
            let solved = solution[index] / row[index];
            solution[index] = solved;
            solution[..index].iter_mut().zip(row).for_each(|(value, factor)| *value -= factor * solved);
        }
        solution
    }
}
