//! Predicts held-out rows in which some features are replaced.

use std::borrow::Cow;
use std::ops::Range;

use holdout_dataset::{Fold, Rows};
use holdout_features::{Dataset, FeatureMatrix};
use holdout_spec::Diagnostic;
use holdout_spec::text::{format_thousands, pluralize};
use itertools::Itertools;

use super::context::Explainer;
use crate::ensemble::compute_chunk_size;
use crate::predictions::{Predictions, ROW_AXIS};
use crate::views::{PredictionView, SequenceIndex, get_sequence_length};
use crate::workflow::FittedWorkflow;

/// The limit on perturbed rows times features in one request: about half a minute's work.
const MAX_VALUES: f64 = 6e8;

/// Where a perturbed row takes a feature from.
#[derive(Clone, Copy)]
pub enum ValueSource {
    Row(usize),
    Constant(f64),
}

pub struct PerturbedRows<'a> {
    pub count: usize,
    /// Maps a perturbed row to the held-out row that gives it its date and the target's history.
    pub get_base_row: &'a dyn Fn(usize) -> usize,
    /// Maps a perturbed row and a feature to the source of its value.
    pub get_source: &'a dyn Fn(usize, usize) -> ValueSource,
}

pub struct PerturbationPredictor<'a> {
    explainer: &'a Explainer<'a>,
    /// Includes the skipped periods if a member reads sequences.
    dataset: Cow<'a, Dataset>,
    /// The longest sequence that a member reads.
    max_length: usize,
    /// The `max_length` rows of the sequence that ends at each usable row. Empty if no member reads sequences.
    sequences: Vec<usize>,
    completed_count: usize,
    total_count: usize,
}

impl<'a> PerturbationPredictor<'a> {
    /// Fails if predicting `total_count` rows would take too long.
    pub fn new(explainer: &'a Explainer<'a>, total_count: usize) -> Result<Self, Diagnostic> {
        let members = explainer.request.model.members.iter();
        let max_length = members.map(|member| get_sequence_length(&member.workflow.model)).max().unwrap_or(1);
        let feature_count = explainer.dataset.names.len();
        if total_count as f64 * (feature_count * max_length) as f64 > MAX_VALUES {
            return Err(Diagnostic::from_message(format!(
                "With {}, this needs {} predictions, which would take too long. Use fewer features.",
                pluralize(feature_count, "feature"),
                format_thousands(total_count)
            )));
        }
        let (mut dataset, mut sequences) = (Cow::Borrowed(explainer.dataset), Vec::new());
        if max_length > 1 {
            dataset = explainer.dataset.with_skipped_periods();
            let index = SequenceIndex::new(&dataset.origins, max_length);
            sequences.extend((0..dataset.metadata.target.len()).flat_map(|row| index.iter_rows(row)));
        }
        Ok(Self { explainer, dataset, max_length, sequences, completed_count: 0, total_count })
    }

    /// Returns the row-major predictions of `rows` by the fit on `fold`.
    pub fn predict(&mut self, fold: &Fold, rows: &PerturbedRows) -> Result<Vec<f64>, Diagnostic> {
        let (ensemble, mut predictions) = (self.explainer.fit_model(fold)?, Vec::new());
        let output_count = self.dataset.metadata.outputs_per_row();
        let chunk_size = compute_chunk_size(self.dataset.names.len(), output_count, self.max_length);
        for start in (0..rows.count).step_by(chunk_size) {
            let chunk = start..rows.count.min(start + chunk_size);
            predictions.extend(ensemble.predict(|member| match member.uses_features() {
                true => member.predict(self.build_view(rows, chunk.clone(), member.sequence_length())),
                false => self.predict_base_rows(member, fold, chunk.clone().map(rows.get_base_row)),
            })?);
            self.completed_count += chunk.len();
            (self.explainer.report_progress)(self.completed_count as f64 / self.total_count as f64);
        }
        Ok(predictions)
    }

    /// Returns the rows of the sequence of `length` that ends at `row`.
    fn get_sequence<'s>(&'s self, row: &'s usize, length: usize) -> &'s [usize] {
        match length {
            1 => std::slice::from_ref(row),
            _ => &self.sequences[(row + 1) * self.max_length - length..][..length],
        }
    }

    fn build_view(&self, rows: &PerturbedRows, chunk: Range<usize>, length: usize) -> PredictionView<'_> {
        let dataset = &*self.dataset;
        let base_rows = chunk.clone().map(rows.get_base_row).collect_vec();
        let feature_rows: Rows =
            base_rows.iter().flat_map(|row| self.get_sequence(row, length)).copied().collect();
        let mut features = FeatureMatrix::without_features(&feature_rows).with_labels(&dataset.metadata);
        for (feature, column) in dataset.features.iter().enumerate() {
            let mut values = Vec::with_capacity(feature_rows.len());
            for index in chunk.clone() {
                match (rows.get_source)(index, feature) {
                    ValueSource::Row(row) => {
                        values.extend(self.get_sequence(&row, length).iter().map(|&row| column[row]))
                    }
                    ValueSource::Constant(value) => values.extend(std::iter::repeat_n(value, length)),
                }
            }
            features.push_feature(&dataset.names[feature], &dataset.feature_types[feature], values.into());
        }
        PredictionView::from_features(features, length, Some((dataset, base_rows.into_iter().collect())))
    }

    /// A model without features predicts a perturbed row as it predicts its base row.
    fn predict_base_rows(
        &self,
        member: &FittedWorkflow,
        fold: &Fold,
        base_rows: impl Iterator<Item = usize>,
    ) -> Result<Predictions, Diagnostic> {
        let predictions = member.predict_rows(self.explainer.dataset, &fold.assess, None)?;
        let indices = base_rows.filter_map(|row| fold.assess.find_position(row)).collect_vec();
        Ok(Predictions { values: predictions.values.select(ROW_AXIS, &indices), ..predictions })
    }
}
