//! The losses, residuals and trees of a boosted fit at selected rounds.

use holdout_dataset::Rows;
use holdout_features::FeatureMatrix;
use holdout_models::tree::{BoostingFit, Ensemble};
use holdout_spec::{BoostingHistory, BoostingRound};
use itertools::Itertools;

use super::shared::iter_geometric_counts;
use super::summary::TreeSummaryBuilder;
use crate::contract::FitReport;
use crate::views::{TrainingView, ValidationSplit};

/// The rows on which a learning curve is measured, and those whose residuals are plotted.
const MAX_SCORED_ROWS: usize = 2000;
const MAX_PLOTTED_ROWS: usize = 200;
/// With fewer test rows, their curve would be noise.
const MIN_TEST_ROWS: usize = 10;
/// Each of this many first rounds is recorded, and then every 12% more.
const DENSE_ROUND_COUNT: usize = 30;
const MAX_DRAWN_LEAVES: usize = 8;

/// Returns the predictions of `rows` of `features` after each of the ascending `rounds`.
fn predict_rounds(
    ensemble: &Ensemble,
    features: &FeatureMatrix,
    rows: &Rows,
    rounds: &[usize],
) -> Vec<Vec<f64>> {
    let columns = features.get_columns().into_iter().map(|column| rows.select_values(column)).collect_vec();
    let tree_counts = rounds.iter().map(|round| round * ensemble.base.len()).collect_vec();
    let mut stages = Vec::new();
    let columns = columns.iter().map(|column| &**column).collect_vec();
    ensemble.predict_in_stages(&columns, rows.len(), &tree_counts, |_, outputs| stages.push(outputs));
    stages
}

pub fn build_history(
    fit: &BoostingFit,
    kept: usize,
    split: Option<&ValidationSplit>,
    training: &TrainingView,
) -> BoostingHistory {
    let (ensemble, width) = (&fit.ensemble, fit.ensemble.base.len());
    let round_count = ensemble.trees.len() / width;
    let rounds = (0..round_count.min(DENSE_ROUND_COUNT)).chain(iter_geometric_counts(round_count, 1.12));
    let rounds = rounds.chain([kept]).sorted().dedup().collect_vec();
    let fitted_rows: Rows = match split {
        Some(split) => split.training.iter().map(|&index| index as usize).collect(),
        None => (0..training.target().len()).into(),
    };
    let scored_rows = fitted_rows.sample_evenly(MAX_SCORED_ROWS);
    let actual = scored_rows.select_values(training.target());
    let plotted_rows = Rows::from(0..scored_rows.len()).sample_evenly(MAX_PLOTTED_ROWS);
    let summaries = TreeSummaryBuilder::new(training.features());
    let describe_round = |(&number, outputs): (&usize, Vec<f64>)| {
        let compute_residual = |row: usize| match training.class_count() {
            Some(class_count) => 1.0 - outputs[row * class_count + actual[row] as usize],
            None => actual[row] - outputs[row],
        };
        BoostingRound {
            number,
            train: ensemble.link.compute_loss(&outputs, &actual),
            held: fit.validation_losses.get(number).copied(),
            test: None,
            residuals: plotted_rows.iter().map(compute_residual).collect(),
            tree: number
                .checked_sub(1)
                .map(|round| summaries.summarise(&ensemble.trees[round * width], MAX_DRAWN_LEAVES)),
        }
    };
    let stages = predict_rounds(ensemble, training.features(), &scored_rows, &rounds);
    BoostingHistory {
        kept,
        held_rows: split.map_or(0, |split| split.validation.len()),
        actual: plotted_rows.select_values(&actual).into_owned(),
        steps: rounds.iter().zip(stages).map(describe_round).collect(),
    }
}

/// Predicts `test_features` at each round of `history`, to be scored once the actual values may be read.
pub fn defer_test_losses(
    ensemble: &Ensemble,
    history: &BoostingHistory,
    test_features: &FeatureMatrix,
    report: &mut FitReport,
) {
    if test_features.len() < MIN_TEST_ROWS {
        return;
    }
    let rows = Rows::from(0..test_features.len()).sample_evenly(MAX_SCORED_ROWS);
    let rounds = history.steps.iter().map(|step| step.number).collect_vec();
    let (stages, link) = (predict_rounds(ensemble, test_features, &rows, &rounds), ensemble.link);
    report.deferred = Some(Box::new(move |evaluation, diagnostics| {
        let actual = rows.select_values(&evaluation.actual);
        let histories = diagnostics.trees.iter_mut().flat_map(|trees| &mut trees.boosting);
        for (step, outputs) in histories.flat_map(|history| &mut history.steps).zip(stages) {
            step.test = Some(link.compute_loss(&outputs, &actual));
        }
    }));
}
