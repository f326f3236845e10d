//! Partial dependence (Friedman, 2001), with individual conditional expectations (Goldstein and others, 2015).

use std::cmp::Reverse;

use holdout_features::FeatureType;
use holdout_protocol::explain::{Curves, Dependence};
use holdout_spec::Diagnostic;
use holdout_spec::text::format_unknown_name;
use holdout_stats::{Moments, compute_mean, to_sorted};
use holdout_table::ColumnKind;
use itertools::Itertools;

use super::context::Explainer;
use super::perturbation::{PerturbationPredictor, PerturbedRows, ValueSource};

const GRID_SIZE: usize = 25;
const MAX_FEATURES: usize = 4;
/// More features are evaluated than are shown, as only some lags of an important series may matter.
const MAX_EVALUATED_FEATURES: usize = 12;
const MAX_INDIVIDUAL_CURVES: usize = 40;

impl Explainer<'_> {
    /// Computes the curves of the feature `name`, or else of the features with the largest effects.
    pub(super) fn compute_dependence(&self, name: Option<&str>) -> Result<Dependence, Diagnostic> {
        let features = self.select_features(name)?;
        let grids = features.iter().map(|&feature| self.build_grid(feature)).collect_vec();
        let points = features.iter().zip(&grids);
        let points =
            points.flat_map(|(&feature, grid)| grid.iter().map(move |&value| (feature, value))).collect_vec();
        if points.is_empty() {
            return Err(Diagnostic::from_message("This feature has no values in the training set."));
        }
        let (folds, basis) = self.sample_folds(
            (self.request.budget / (MAX_FEATURES * GRID_SIZE).max(points.len())).clamp(50, 500),
        );
        let (mut predictor, mut predictions) =
            (PerturbationPredictor::new(self, basis.rows * points.len())?, Vec::new());
        for fold in &folds {
            let get_base_row = |index: usize| fold.assess.get_row(index / points.len());
            let get_source = |index: usize, feature: usize| match points[index % points.len()] {
                (varied, value) if varied == feature => ValueSource::Constant(value),
                _ => ValueSource::Row(get_base_row(index)),
            };
            let rows = PerturbedRows {
                count: fold.assess.len() * points.len(),
                get_base_row: &get_base_row,
                get_source: &get_source,
            };
            predictions.extend(self.select_explained_output(predictor.predict(fold, &rows)?));
        }

        let (rows, mut end) = (predictions.chunks(points.len()).collect_vec(), 0);
        let plotted_rows = self.sample_indices(rows.len(), MAX_INDIVIDUAL_CURVES);
        let build_curves = |(&feature, grid): (&usize, &Vec<f64>)| {
            let span = end..end + grid.len();
            end = span.end;
            Curves {
                name: self.dataset.names[feature].to_string(),
                kind: match self.dataset.feature_types[feature] {
                    FeatureType::Number => ColumnKind::Number,
                    FeatureType::Date => ColumnKind::Date,
                    FeatureType::Category(_) => ColumnKind::Text,
                },
                grid: grid.iter().filter_map(|&value| self.decode_value(feature, value)).collect(),
                individual: plotted_rows.iter().map(|&row| rows[row][span.clone()].to_vec()).collect(),
                mean: span
                    .map(|point| compute_mean(&rows.iter().map(|row| row[point]).collect_vec()))
                    .collect(),
            }
        };
        let mut features =
            features.iter().zip(&grids).filter(|(_, grid)| !grid.is_empty()).map(build_curves).collect_vec();
        let compute_effect = |curves: &Curves| Moments::from_values(&curves.mean).compute_std_dev();
        features.sort_by(|first, second| compute_effect(second).total_cmp(&compute_effect(first)));
        features.truncate(MAX_FEATURES);
        Ok(Dependence { basis, class: self.get_class_name(), features })
    }

    fn select_features(&self, name: Option<&str>) -> Result<Vec<usize>, Diagnostic> {
        let names = || self.dataset.names.iter().map(|name| &**name);
        Ok(match name {
            Some(name) => {
                let index = names().position(|feature| feature == name);
                vec![
                    index.ok_or_else(|| {
                        Diagnostic::from_message(format_unknown_name("feature", name, names()))
                    })?,
                ]
            }
            None if names().len() <= MAX_FEATURES => (0..names().len()).collect(),
            None => {
                let ranked = Explainer { report_progress: &|_| {}, ..*self }.compute_importance()?.groups;
                let features =
                    ranked.into_iter().take(MAX_FEATURES).flat_map(|importance| importance.group.features);
                features.take(MAX_EVALUATED_FEATURES).collect()
            }
        })
    }

    /// Uses only values of training rows, so that the recipe accepts them all.
    fn build_grid(&self, feature: usize) -> Vec<f64> {
        let values = to_sorted(&self.request.folds[0].train.select_values(&self.dataset.features[feature]));
        let distinct = values.iter().copied().dedup_with_count().collect_vec();
        if distinct.len() <= GRID_SIZE
            || matches!(self.dataset.feature_types[feature], FeatureType::Category(_))
        {
            let most_frequent =
                distinct.into_iter().sorted_by_key(|&(count, _)| Reverse(count)).take(GRID_SIZE);
            return most_frequent.map(|(_, value)| value).sorted_by(f64::total_cmp).collect();
        }
        // The median of each of `GRID_SIZE` quantile bins, which leaves out the far tails.
        (0..GRID_SIZE).map(|bin| values[(2 * bin + 1) * values.len() / (2 * GRID_SIZE)]).dedup().collect()
    }
}
