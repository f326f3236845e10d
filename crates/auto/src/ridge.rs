//! The normal equations of weighted ridge regression.

use std::ops::Range;

use holdout_stats::{Cholesky, dot};

#[derive(Clone)]
pub struct NormalEquations {
    /// The lower triangle of XᵀWX.
    gram: Vec<Vec<f64>>,
    /// XᵀWy
    moments: Vec<f64>,
}

impl NormalEquations {
    pub fn new(columns: &[Vec<f64>], target: &[f64], weights: &[f64], rows: Range<usize>) -> Self {
        let (mut gram, mut moments, mut weighted) = (Vec::new(), Vec::new(), Vec::new());
        for (index, column) in columns.iter().enumerate() {
            weighted.clear();
            weighted.extend(
                column[rows.clone()].iter().zip(&weights[rows.clone()]).map(|(x, weight)| x * weight),
            );
            gram.push(columns[..=index].iter().map(|other| dot(&weighted, &other[rows.clone()])).collect());
            moments.push(dot(&weighted, &target[rows.clone()]));
        }
        Self { gram, moments }
    }

    /// Returns the equations of the rows of both.
    pub fn merge(mut self, other: &Self) -> Self {
        let sums = self.gram.iter_mut().flatten().chain(&mut self.moments);
        sums.zip(other.gram.iter().flatten().chain(&other.moments)).for_each(|(sum, term)| *sum += term);
        self
    }

    /// Factorises the Gram matrix with `penalties` added to its diagonal.
    pub fn factorise(&self, penalties: &[f64]) -> Cholesky {
        Cholesky::new(self.gram.iter().zip(penalties).enumerate().map(|(index, (row, penalty))| {
            let mut row = row.clone();
            row[index] += penalty;
            row
        }))
    }

    pub fn solve(&self, penalties: &[f64]) -> Vec<f64> {
        self.factorise(penalties).solve(&self.moments)
    }
}

/// Returns the linear combination of `columns`, each of which has `row_count` values.
pub fn combine_columns(columns: &[Vec<f64>], coefficients: &[f64], row_count: usize) -> Vec<f64> {
    let mut sums = vec![0.0; row_count];
    for (column, coefficient) in columns.iter().zip(coefficients) {
        sums.iter_mut().zip(column).for_each(|(sum, value)| *sum += coefficient * value);
    }
    sums
}
