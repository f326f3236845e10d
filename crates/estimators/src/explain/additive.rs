//! Exact Shapley values from the slopes or the trees of a fit, without perturbed rows.

use holdout_dataset::{FitWarnings, Fold, Rows};
use holdout_features::FeatureMatrix;
use holdout_models::linear::LinearFit;
use holdout_models::tree::Link;
use holdout_protocol::explain::FeatureGroup;
use holdout_spec::{Diagnostic, Transform};
use holdout_stats::{compute_mean, dot};
use itertools::Itertools;

use super::attribution::{Attribution, Attributions, BACKGROUND_SIZE};
use super::context::Explainer;
use super::tree_shap::TreeShap;
use crate::adapters::tree::TreeModel;
use crate::fitted_model::FittedModel;
use crate::workflow::FittedWorkflow;

/// A fit whose score is a sum of terms.
enum AdditiveModel<'a> {
    Linear(&'a LinearFit),
    Trees(&'a TreeModel),
}

/// Whether inverting `transform` only adds a constant, which preserves a sum of attributions.
pub fn is_shift(transform: Transform) -> bool {
    matches!(transform, Transform::None | Transform::Diff)
}

/// Returns the model's terms, and whether they sum to log odds.
fn find_additive_model(model: &FittedModel) -> Option<(AdditiveModel<'_>, bool)> {
    match model {
        FittedModel::Linear(model) => Some((AdditiveModel::Linear(&model.0), false)),
        FittedModel::Logistic(model) => Some((AdditiveModel::Linear(model.get_event_log_odds()?), true)),
        FittedModel::Trees(model) if model.link != Link::Softmax => {
            Some((AdditiveModel::Trees(model), model.link == Link::Logistic))
        }
        _ => None,
    }
}

impl Explainer<'_> {
    /// Returns `None` if the model is not additive, or if its recipe makes one feature from several.
    pub(super) fn compute_additive_attributions(
        &self,
        folds: &[Fold],
        groups: &[FeatureGroup],
    ) -> Result<Option<Attributions>, Diagnostic> {
        if self.get_single_member().is_none_or(|member| !is_shift(member.workflow.transform)) {
            return Ok(None);
        }
        let group_indices = self.map_features_to_groups(groups);
        let mut result =
            Attributions { rows: Vec::new(), background_size: 0, is_exact: true, is_log_odds: false };
        for (fold_index, fold) in folds.iter().enumerate() {
            let ensemble = self.fit_model(fold)?;
            let workflow = &ensemble.members[0];
            let Some((model, is_log_odds)) = find_additive_model(&workflow.model) else { return Ok(None) };
            let explained = self.transform_rows(workflow, &fold.assess)?;
            let players: Option<Vec<usize>> =
                explained.features.iter().map(|feature| Some(group_indices[feature.source?])).collect();
            let Some(players) = players else { return Ok(None) };
            let background_rows = match model {
                AdditiveModel::Linear(_) => fold.train.clone(),
                AdditiveModel::Trees(_) => {
                    let indices = self.sample_indices(fold.train.len(), BACKGROUND_SIZE);
                    indices.into_iter().map(|index| fold.train.get_row(index)).collect()
                }
            };
            let background = self.transform_rows(workflow, &background_rows)?;
            let attributions = match model {
                AdditiveModel::Linear(fit) => {
                    attribute_slopes(fit, &explained, &background, &players, groups.len())
                }
                AdditiveModel::Trees(model) => {
                    // Boosted trees give the log odds of the second class.
                    let (output, sign) = match is_log_odds {
                        true => (0, if self.request.class == 1 { 1.0 } else { -1.0 }),
                        false => (self.request.class, 1.0),
                    };
                    TreeShap::new(&explained, &background, &players, groups.len())
                        .attribute_model(model, output, sign)
                }
            };
            for (row, Attribution { base, prediction, values }) in fold.assess.iter().zip(attributions) {
                let invert =
                    |value| workflow.spec.transform.invert(value, self.dataset.get_latest_target(row));
                result.rows.push(Attribution { base: invert(base), prediction: invert(prediction), values });
            }
            if fold_index == 0 {
                (result.background_size, result.is_log_odds) = (background.len(), is_log_odds);
            }
            (self.report_progress)((fold_index + 1) as f64 / folds.len() as f64);
        }
        Ok(Some(result))
    }

    fn transform_rows(
        &self,
        workflow: &FittedWorkflow,
        rows: &Rows,
    ) -> Result<FeatureMatrix<'_>, Diagnostic> {
        let mut matrix = FeatureMatrix::new(self.dataset, rows);
        workflow.recipe.transform(&mut matrix, &mut FitWarnings::new())?;
        Ok(matrix)
    }
}

/// A term's value is its slope times its distance from the background mean (Štrumbelj and Kononenko, 2014).
fn attribute_slopes(
    fit: &LinearFit,
    explained: &FeatureMatrix,
    background: &FeatureMatrix,
    players: &[usize],
    player_count: usize,
) -> Vec<Attribution> {
    let means = background.get_columns().into_iter().map(compute_mean).collect_vec();
    let (base, columns) = (fit.intercept + dot(&fit.slopes, &means), explained.get_columns());
    let attribute_row = |(row, prediction): (usize, f64)| {
        let mut values = vec![0.0; player_count];
        for (term, &player) in players.iter().enumerate() {
            values[player] += fit.slopes[term] * (columns[term][row] - means[term]);
        }
        Attribution { base, prediction, values }
    };
    fit.predict(&columns, explained.len()).into_iter().enumerate().map(attribute_row).collect()
}
