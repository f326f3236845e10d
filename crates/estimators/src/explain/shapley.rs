//! Interventional Shapley values, in which an absent feature takes its values from training rows.

use holdout_dataset::Fold;
use holdout_features::FeatureType;
use holdout_protocol::explain::{ExplainQuery, FeatureGroup, Shapley, ShapleyValues, format_row_name};
use holdout_spec::{Diagnostic, ModelParams, StepKind};
use holdout_stats::{Moments, compute_mean};
use itertools::Itertools;

use super::additive::is_shift;
use super::attribution::{Attribution, Attributions, BACKGROUND_SIZE};
use super::coalitions::Coalitions;
use super::context::Explainer;
use super::perturbation::{PerturbationPredictor, PerturbedRows, ValueSource};

const MIN_BACKGROUND_SIZE: usize = 10;
const MAX_ROWS: usize = 200;
const MIN_ROWS: usize = 30;
const MAX_DRAWS: usize = 1000;
/// Up to this many players, all coalitions cost at most twice as much as one sampled permutation.
const MAX_ENUMERATED_PLAYERS: usize = 4;

impl Explainer<'_> {
    pub(super) fn compute_shapley(&self) -> Result<Shapley, Diagnostic> {
        let (groups, budget) = (self.list_groups(), self.request.budget);
        let (mut folds, mut basis) = self.sample_folds((budget / 400).clamp(2 * MIN_ROWS, MAX_ROWS));
        let attributions = match self.compute_additive_attributions(&folds, &groups)? {
            Some(attributions) => attributions,
            None if self.is_affine() => self.attribute_against_means(&folds, &groups)?,
            None => {
                let affordable_count = budget / (2 * groups.len() * 3 * MIN_BACKGROUND_SIZE);
                (folds, basis) = self.sample_folds(affordable_count.clamp(MIN_ROWS, MAX_ROWS));
                self.attribute_against_rows(&folds, &groups, basis.rows)?
            }
        };
        let label_row = |(row, Attribution { base, prediction, values }): (usize, Attribution)| {
            let get_value = |group: &FeatureGroup| match group.features[..] {
                [only] => self.decode_value(only, self.dataset.features[only][row]),
                _ => None,
            };
            let name = format_row_name(&self.dataset.metadata, row);
            ShapleyValues { name, base, prediction, values, data: groups.iter().map(get_value).collect() }
        };
        let Attributions { rows, background_size: background, is_exact, is_log_odds } = attributions;
        let rows = folds.iter().flat_map(|fold| fold.assess.iter()).zip(rows).map(label_row).collect();
        Ok(Shapley { basis, class: self.get_class_name(), is_log_odds, is_exact, background, groups, rows })
    }

    /// Whether the prediction is an affine function of the features, although the recipe may mix them.
    fn is_affine(&self) -> bool {
        use StepKind::{Corr, ImputeMean, Normalize, Nzv, Pca, Rm, Select, Zv};
        let Some(member) = self.get_single_member() else { return false };
        let is_affine = |step: &StepKind| {
            matches!(step, ImputeMean | Normalize | Pca { .. } | Zv | Nzv { .. } | Corr { .. } | Rm | Select)
        };
        matches!(member.workflow.model, ModelParams::Linear(_))
            && is_shift(member.workflow.transform)
            && member.workflow.recipe.iter().all(|step| is_affine(&step.action))
            && self
                .dataset
                .feature_types
                .iter()
                .all(|feature_type| !matches!(feature_type, FeatureType::Category(_)))
    }

    /// For an affine model, the training means are an exact background, and one permutation suffices.
    fn attribute_against_means(
        &self,
        folds: &[Fold],
        groups: &[FeatureGroup],
    ) -> Result<Attributions, Diagnostic> {
        let coalitions = Coalitions::sample_permutations(groups.len(), 1, &mut self.create_rng("orders"));
        let get_background = |fold: &Fold| {
            let columns = self.dataset.features.iter().map(|column| fold.train.select_values(column));
            vec![columns.map(|values| ValueSource::Constant(Moments::from_values(&values).mean)).collect()]
        };
        let rows = self.evaluate_coalitions(folds, groups, &coalitions, 1, &get_background)?;
        Ok(Attributions { rows, background_size: folds[0].train.len(), is_exact: true, is_log_odds: false })
    }

    fn attribute_against_rows(
        &self,
        folds: &[Fold],
        groups: &[FeatureGroup],
        row_count: usize,
    ) -> Result<Attributions, Diagnostic> {
        let player_count = groups.len();
        let min_training_size = folds.iter().map(|fold| fold.train.len()).min().unwrap_or(1);
        // A single row gets a third of the budget, so that stepping through rows stays quick.
        let budget = self.request.budget
            / if let ExplainQuery::Breakdown(_) = self.request.query { 3 } else { row_count };
        let is_exact = player_count <= MAX_ENUMERATED_PLAYERS
            || (player_count < 20 && budget >> player_count >= BACKGROUND_SIZE.min(min_training_size));
        let affordable_draws = if is_exact { budget >> player_count } else { budget / (2 * player_count) };
        let background_size =
            affordable_draws.clamp(MIN_BACKGROUND_SIZE, BACKGROUND_SIZE).min(min_training_size);
        let (coalitions, draw_count) = if is_exact {
            (Coalitions::All(player_count), background_size)
        } else {
            let draw_count = background_size * (affordable_draws.min(MAX_DRAWS) / background_size).max(1);
            (
                Coalitions::sample_permutations(player_count, draw_count, &mut self.create_rng("orders")),
                draw_count,
            )
        };
        let get_background = |fold: &Fold| {
            let indices = self.sample_indices(fold.train.len(), background_size).into_iter();
            indices
                .map(|index| vec![ValueSource::Row(fold.train.get_row(index)); self.dataset.names.len()])
                .collect()
        };
        let rows = self.evaluate_coalitions(folds, groups, &coalitions, draw_count, &get_background)?;
        Ok(Attributions { rows, background_size, is_exact, is_log_odds: false })
    }

    /// The draws cycle through the rows that `get_background` returns for a fold.
    fn evaluate_coalitions(
        &self,
        folds: &[Fold],
        groups: &[FeatureGroup],
        coalitions: &Coalitions,
        draw_count: usize,
        get_background: &dyn Fn(&Fold) -> Vec<Vec<ValueSource>>,
    ) -> Result<Vec<Attribution>, Diagnostic> {
        let (draw_size, group_indices) = (coalitions.count_per_draw(), self.map_features_to_groups(groups));
        let row_size = draw_count * draw_size;
        let row_count: usize = folds.iter().map(|fold| fold.assess.len()).sum();
        let (mut predictor, mut attributions) =
            (PerturbationPredictor::new(self, row_count * row_size)?, Vec::new());
        for fold in folds {
            let background = get_background(fold);
            let get_base_row = |index: usize| fold.assess.get_row(index / row_size);
            let get_source = |index: usize, feature: usize| {
                let draw = index / draw_size % draw_count;
                match coalitions.has_player(draw, index % draw_size, group_indices[feature]) {
                    true => ValueSource::Row(get_base_row(index)),
                    false => background[draw % background.len()][feature],
                }
            };
            let rows = PerturbedRows {
                count: fold.assess.len() * row_size,
                get_base_row: &get_base_row,
                get_source: &get_source,
            };
            for predictions in self.select_explained_output(predictor.predict(fold, &rows)?).chunks(row_size)
            {
                let mut values = vec![0.0; groups.len()];
                for (draw, predictions) in predictions.chunks(draw_size).enumerate() {
                    coalitions.add_contributions(draw, predictions, &mut values);
                }
                values.iter_mut().for_each(|value| *value /= draw_count as f64);
                let base = compute_mean(&predictions.iter().copied().step_by(draw_size).collect_vec());
                attributions.push(Attribution {
                    base,
                    prediction: predictions[coalitions.get_full_index()],
                    values,
                });
            }
        }
        Ok(attributions)
    }
}
