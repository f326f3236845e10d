//! Permutation importance (Breiman, 2001): the increase in held-out loss when a feature is shuffled.

use holdout_evaluation::Scorer;
use holdout_protocol::explain::{FeatureGroup, Importance, PermutationImportance};
use holdout_spec::{Diagnostic, Metric};
use holdout_stats::compute_mean;
use itertools::Itertools;
use rand::seq::SliceRandom;

use super::context::Explainer;
use super::perturbation::{PerturbationPredictor, PerturbedRows, ValueSource};

const MIN_SHUFFLES: usize = 5;
const MAX_SHUFFLES: usize = 20;

impl Explainer<'_> {
    pub(super) fn compute_importance(&self) -> Result<Importance, Diagnostic> {
        let (groups, metadata, budget) = (self.list_groups(), &self.dataset.metadata, self.request.budget);
        let (folds, basis) = self.sample_folds((budget / (groups.len() * MIN_SHUFFLES)).clamp(100, 5000));
        if basis.rows < 2 {
            return Err(Diagnostic::from_message(
                "Permutation importance needs more than one held-out row. Hold out more rows.",
            ));
        }
        let shuffle_count = (budget / (groups.len() * basis.rows)).clamp(MIN_SHUFFLES, MAX_SHUFFLES);
        // All groups use the same permutations, which reduces the variance of their ranking.
        let mut generator = self.create_rng("shuffles");
        let mut permutations =
            vec![folds.iter().flat_map(|fold| fold.assess.iter()).collect_vec(); shuffle_count];
        permutations.iter_mut().for_each(|permutation| permutation.shuffle(&mut generator));

        // There is a copy of the rows for each group and shuffle, and a last one that is unchanged.
        let copy_count = groups.len() * shuffle_count + 1;
        let mut predictor = PerturbationPredictor::new(self, copy_count * basis.rows)?;
        let group_indices = self.map_features_to_groups(&groups);
        let (mut predictions, mut start) = (vec![Vec::new(); copy_count], 0);
        for fold in &folds {
            let row_count = fold.assess.len();
            let get_base_row = |index: usize| fold.assess.get_row(index % row_count);
            let get_source = |index: usize, feature: usize| {
                let (group, shuffle) = (index / row_count / shuffle_count, index / row_count % shuffle_count);
                ValueSource::Row(match group == group_indices[feature] {
                    true => permutations[shuffle][start + index % row_count],
                    false => get_base_row(index),
                })
            };
            let rows = PerturbedRows {
                count: copy_count * row_count,
                get_base_row: &get_base_row,
                get_source: &get_source,
            };
            let fold_predictions = predictor.predict(fold, &rows)?;
            for (copy, values) in
                predictions.iter_mut().zip(fold_predictions.chunks(row_count * metadata.outputs_per_row()))
            {
                copy.extend_from_slice(values);
            }
            start += row_count;
        }

        let scorer = Scorer::from_metadata(metadata, &[self.request.metric], &folds, |fold| &fold.assess)
            .with_threshold(self.request.model.threshold);
        let scores = scorer.compute_scores(&predictions[copy_count - 1]);
        let (metric, score) = [self.request.metric, Metric::Rmse, Metric::Brier]
            .into_iter()
            .find_map(|metric| Some((metric, *scores.get(&metric)?)))
            .ok_or_else(|| Diagnostic::from_message("The model's errors are too large to score."))?;
        let compute_loss_increase = |copy: &Vec<f64>| {
            Some(metric.as_loss(*scorer.compute_scores(copy).get(&metric)?) - metric.as_loss(score))
        };
        let summarise_group = |(group, copies): (FeatureGroup, &[Vec<f64>])| {
            let shuffles = copies.iter().filter_map(compute_loss_increase).collect_vec();
            let importance = if shuffles.is_empty() { 0.0 } else { compute_mean(&shuffles) };
            PermutationImportance { group, importance, shuffles }
        };
        let groups = groups.into_iter().zip(predictions.chunks(shuffle_count)).map(summarise_group);
        let groups =
            groups.sorted_by(|first, second| second.importance.total_cmp(&first.importance)).collect();
        Ok(Importance { basis, metric, score, groups })
    }
}
