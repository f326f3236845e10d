//! Helpers shared by the classifiers that model each class's feature distribution.

use crate::FitError;
use crate::algebra::apply_softmax;

/// The training rows of one class.
pub struct ClassRows {
    pub class: usize,
    pub rows: Vec<usize>,
    /// The class's fraction of the training rows.
    pub prior: f64,
}

impl ClassRows {
    /// Returns this class's values of `column`.
    pub fn select_values(&self, column: &[f64]) -> Vec<f64> {
        self.rows.iter().map(|&row| column[row]).collect()
    }
}

/// Groups the rows by their class index in `target`. Classes without rows are omitted.
pub fn group_by_class(target: &[usize], class_count: usize) -> Result<Vec<ClassRows>, FitError> {
    let mut rows_by_class = vec![Vec::new(); class_count];
    target.iter().enumerate().for_each(|(row, &class)| rows_by_class[class].push(row));
    let groups: Vec<ClassRows> = rows_by_class
        .into_iter()
        .enumerate()
        .filter(|(_, rows)| !rows.is_empty())
        .map(|(class, rows)| ClassRows { class, prior: rows.len() as f64 / target.len() as f64, rows })
        .collect();
    if groups.len() < 2 { Err(FitError::OneClass) } else { Ok(groups) }
}

/// Returns row-major class probabilities from each class's index and its unnormalised log posterior for every row.
/// A class that is not in `log_posteriors` has probability 0.
pub fn normalize_posteriors(
    log_posteriors: impl Iterator<Item = (usize, Vec<f64>)>,
    row_count: usize,
    class_count: usize,
) -> Vec<f64> {
    let mut probabilities = vec![f64::NEG_INFINITY; row_count * class_count];
    for (class, scores) in log_posteriors {
        probabilities.chunks_mut(class_count).zip(scores).for_each(|(row, score)| row[class] = score);
    }
    probabilities.chunks_mut(class_count).for_each(apply_softmax);
    probabilities
}
