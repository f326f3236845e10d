//! The rows that a model predicts.

use holdout_dataset::{FitWarnings, Rows};
use holdout_features::{Dataset, FeatureMatrix, FittedRecipe};
use holdout_protocol::FitError;
use holdout_spec::Diagnostic;
use itertools::Itertools;

use super::{SequenceIndex, SeriesView};

pub struct PredictionView<'a> {
    pub row_count: usize,
    /// Without `sequences`, one row for each prediction.
    pub features: FeatureMatrix<'a>,
    /// For a sequence model, the rows of `features` that each prediction reads, oldest first.
    pub sequences: Option<Vec<u32>>,
    /// A multi-step model returns a path from each row whose index in the dataset is a multiple of this.
    pub path_stride: Option<usize>,
    /// The dataset rows that are predicted. `None` for new tabular rows.
    source: Option<(&'a Dataset, Rows)>,
}

impl<'a> PredictionView<'a> {
    /// For `sequence_length > 1`, `dataset` must include its skipped periods.
    pub fn from_dataset(
        dataset: &'a Dataset,
        rows: &Rows,
        sequence_length: usize,
        uses_features: bool,
    ) -> Self {
        let (feature_rows, sequences) = if sequence_length > 1 {
            let index = SequenceIndex::new(&dataset.origins, sequence_length);
            let iter_rows = || rows.iter().flat_map(|row| index.iter_rows(row));
            let feature_rows: Rows = iter_rows().sorted_unstable().dedup().collect();
            let positions =
                iter_rows().filter_map(|row| Some(feature_rows.find_position(row)? as u32)).collect();
            (feature_rows, Some(positions))
        } else {
            (rows.clone(), None)
        };
        let features = match uses_features {
            true => FeatureMatrix::new(dataset, &feature_rows),
            false => FeatureMatrix::without_features(&feature_rows),
        };
        Self {
            row_count: rows.len(),
            features,
            sequences,
            path_stride: None,
            source: Some((dataset, rows.clone())),
        }
    }

    /// `features` holds `sequence_length` consecutive rows for each prediction. `source` gives the origin of each.
    pub fn from_features(
        features: FeatureMatrix<'a>,
        sequence_length: usize,
        source: Option<(&'a Dataset, Rows)>,
    ) -> Self {
        let sequences = (sequence_length > 1).then(|| (0..features.len() as u32).collect());
        Self { row_count: features.len() / sequence_length, features, sequences, path_stride: None, source }
    }

    pub fn apply_recipe(
        mut self,
        recipe: &FittedRecipe,
        warnings: &mut FitWarnings,
    ) -> Result<Self, Diagnostic> {
        recipe.transform(&mut self.features, warnings)?;
        Ok(self)
    }

    pub fn get_series(&self) -> Result<SeriesView<'a>, FitError> {
        let (dataset, rows) = self.get_source()?;
        SeriesView::new(dataset, rows, None).ok_or(FitError::NeedsDatasetRows)
    }

    pub fn is_path_requested(&self, index: usize) -> bool {
        let row = self.source.as_ref().map(|(_, rows)| rows.get_row(index));
        self.path_stride.zip(row).is_some_and(|(stride, row)| row % stride == 0)
    }

    /// Returns the target's latest known value at the origin of row `index`, or NaN for tabular data.
    pub fn get_latest_target(&self, index: usize) -> f64 {
        self.source
            .as_ref()
            .map_or(f64::NAN, |(dataset, rows)| dataset.get_latest_target(rows.get_row(index)))
    }

    /// Returns each row's value in a column of external forecasts. NaN is missing.
    pub fn get_external_forecasts(&self, column: &str) -> Result<Vec<f64>, FitError> {
        let (dataset, rows) = self.get_source()?;
        let forecasts = dataset.external_forecasts.get_column(column);
        Ok(rows.iter().map(|row| forecasts.get(row).copied().unwrap_or(f64::NAN)).collect())
    }

    /// Formats row `index` as the date of its target, or as its number in tabular data.
    pub fn format_row_name(&self, index: usize) -> Result<String, FitError> {
        let (dataset, rows) = self.get_source()?;
        let (metadata, row) = (&dataset.metadata, rows.get_row(index));
        Ok(match dataset.origins.get(row) {
            Some(origin) => metadata.frequency.format_label(metadata.calendar()[origin + metadata.horizon]),
            None => metadata.format_row_label(row),
        })
    }

    fn get_source(&self) -> Result<(&'a Dataset, &Rows), FitError> {
        self.source.as_ref().map(|(dataset, rows)| (*dataset, rows)).ok_or(FitError::NeedsDatasetRows)
    }
}
