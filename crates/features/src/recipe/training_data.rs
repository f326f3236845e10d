use std::borrow::Cow;

use holdout_dataset::Rows;

use super::matrix::FeatureMatrix;

/// The rows that a fitted recipe has to accept.
#[derive(Clone, Copy, PartialEq)]
pub enum Coverage {
    /// Those of its dataset, so that a feature without missing values needs no imputation.
    DatasetRows,
    /// Also rows with missing values in any feature, and with unknown levels.
    AnyRows,
}

/// The training rows: the only rows that steps and models may fit on, and the only ones with a visible target.
pub struct TrainingData<'a> {
    pub matrix: FeatureMatrix<'a>,
    pub target: Cow<'a, [f64]>,
    pub seed: u64,
    /// All the training rows, if downsampling has removed some from `matrix`.
    pub before_downsampling: Option<FeatureMatrix<'a>>,
    pub(super) coverage: Coverage,
}

impl<'a> TrainingData<'a> {
    pub fn new(mut matrix: FeatureMatrix<'a>, target: Cow<'a, [f64]>, seed: u64, coverage: Coverage) -> Self {
        if coverage == Coverage::AnyRows {
            for feature in &mut matrix.features {
                feature.feature_type = feature.feature_type.to_training_levels(&feature.values);
            }
        }
        Self { matrix, target, seed, before_downsampling: None, coverage }
    }

    /// Every row that the fold trains on.
    pub fn get_all_rows(&self) -> &FeatureMatrix<'a> {
        self.before_downsampling.as_ref().unwrap_or(&self.matrix)
    }

    /// The index of each row of `matrix` within [`Self::get_all_rows`].
    pub fn list_kept_indices(&self) -> Vec<usize> {
        let mut all = self.get_all_rows().rows.iter().enumerate();
        self.matrix.rows.iter().filter_map(|row| Some(all.find(|entry| entry.1 == row)?.0)).collect()
    }

    /// Keeps only the rows at `positions`.
    pub fn retain_rows(&mut self, positions: &Rows) {
        self.before_downsampling.get_or_insert_with(|| self.matrix.clone());
        self.matrix.rows = positions.iter().map(|position| self.matrix.rows.get_row(position)).collect();
        for feature in &mut self.matrix.features {
            feature.values = positions.select_values(&feature.values).into_owned().into();
        }
        self.target = positions.select_values(&self.target).into_owned().into();
    }
}
