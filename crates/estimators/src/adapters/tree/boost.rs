//! Gradient boosting. Candidates with fewer rounds are prefixes of one fit.

use holdout_models::tree::{Booster, BoostingFit, BoostingParams, EarlyStopping};
use holdout_protocol::FitError;
use holdout_spec::{Boost, ModelParams, TreeResults};
use itertools::Itertools;

use super::boost_history::{build_history, defer_test_losses};
use super::model::TreeModel;
use super::shared::{fit_shared_groups, get_target, report_trees};
use crate::contract::{BatchResult, Estimator, FitReport, select_params};
use crate::fitted_model::FittedModel;
use crate::predictions::Predictions;
use crate::views::{FoldView, TrainingView, ValidationSplit};

const VALIDATION_FRACTION: f64 = 0.1;

pub struct BoostEstimator;

impl Estimator for BoostEstimator {
    fn fit_batch(
        &mut self,
        candidates: &[&ModelParams],
        training: &TrainingView,
        _: &mut FitReport,
    ) -> BatchResult<FittedModel> {
        let booster = Booster::new(&training.list_native_features(), get_target(training));
        let fit = |params: &Boost| {
            let (fit, _) = run_boosting(&booster, params, training)?;
            let mut model = TreeModel::new(fit.ensemble.base.clone(), 1.0, fit.ensemble.link);
            fit.ensemble.trees[..count_kept_trees(&fit, params)]
                .iter()
                .try_for_each(|tree| model.push_tree(tree))?;
            Ok(FittedModel::Trees(model))
        };
        Ok(select_params!(candidates, ModelParams::Boost).into_iter().map(fit).collect())
    }

    fn fit_predict_fold(
        &mut self,
        candidates: &[&ModelParams],
        fold: &FoldView,
        report: &mut FitReport,
    ) -> BatchResult<Predictions> {
        let FoldView { training, input } = fold;
        let booster = Booster::new(&training.list_native_features(), get_target(training));
        Ok(fit_shared_groups(candidates, |covering, members| {
            let covering = select_params!(covering, ModelParams::Boost)[0];
            let (fit, split) = run_boosting(&booster, covering, training)?;
            let members = select_params!(members, ModelParams::Boost);
            let tree_counts = members.iter().map(|params| count_kept_trees(&fit, params)).collect_vec();
            let stages = tree_counts.iter().copied().sorted().dedup().collect_vec();
            let mut outputs = vec![Vec::new(); members.len()];
            fit.ensemble.predict_in_stages(
                &input.features.get_columns(),
                input.row_count,
                &stages,
                |stage, values| {
                    let indices = tree_counts.iter().positions(|&count| count == stages[stage]);
                    indices.for_each(|index| outputs[index].clone_from(&values));
                },
            );
            if training.collects_diagnostics {
                write_report(fit, covering, split.as_ref(), fold, report);
            }
            Ok(outputs
                .into_iter()
                .map(|values| Predictions::from_row_major(values, training.output_count()))
                .collect())
        }))
    }
}

fn count_kept_trees(fit: &BoostingFit, params: &Boost) -> usize {
    fit.count_kept_rounds(params.trees, params.stop_iter) * fit.ensemble.base.len()
}

/// Returns the fit, and its validation split if it stops early.
fn run_boosting(
    booster: &Booster,
    params: &Boost,
    training: &TrainingView,
) -> Result<(BoostingFit, Option<ValidationSplit>), FitError> {
    let boosting = BoostingParams {
        rounds: params.trees,
        learn_rate: params.learn_rate,
        depth: params.tree_depth.unwrap_or(usize::MAX),
        leaves: params.leaves,
        min_leaf: params.min_n,
        min_gain: params.loss_reduction,
        mtry: params.mtry,
        sample_size: params.sample_size,
        seed: training.derive_seed(),
    };
    let split =
        params.stop_iter.map(|_| training.split_validation(training.features().rows(), VALIDATION_FRACTION));
    if split.as_ref().is_some_and(|split| split.training.len() < 2) {
        return Err(FitError::TooFewRowsForEarlyStopping);
    }
    let stopping = split.as_ref().zip(params.stop_iter).map(|(split, patience)| EarlyStopping {
        training_rows: &split.training,
        validation_rows: &split.validation,
        patience,
    });
    Ok((booster.fit(&boosting, stopping).map_err(FitError::from_solver)?, split))
}

fn write_report(
    mut fit: BoostingFit,
    params: &Boost,
    split: Option<&ValidationSplit>,
    fold: &FoldView,
    report: &mut FitReport,
) {
    let training = &fold.training;
    let history = build_history(&fit, fit.count_kept_rounds(params.trees, params.stop_iter), split, training);
    defer_test_losses(&fit.ensemble, &history, &fold.input.features, report);
    let has_splits = fit.ensemble.trees.iter().any(|tree| tree.nodes.len() > 1);

    fit.ensemble.trees.truncate(count_kept_trees(&fit, params));
    let mut gains = vec![0.0; training.features().features.len()];
    fit.ensemble.trees.iter().for_each(|tree| tree.add_gains(&mut gains));
    // The final scores are the fitted values only if every row was fitted on and every round is kept.
    let fitted_values = if split.is_some() || training.data.before_downsampling.is_some() {
        let all_rows = training.data.get_all_rows();
        fit.ensemble.predict(&all_rows.get_columns(), all_rows.len())
    } else {
        fit.ensemble.link.apply(&fit.scores, fit.ensemble.base.len())
    };
    report.fitted_values = Some(Predictions::from_row_major(fitted_values, training.output_count()));
    report_trees(
        report,
        training,
        gains,
        has_splits,
        TreeResults { boosting: Some(history), ..TreeResults::default() },
    );
}
