//! Requests about a tested model: explanations of its predictions, and predictions of new rows. They are not part
//! of a run. A worker fits the chosen candidate as the run did, and keeps that fit for later requests.

pub(crate) mod explanation;

use holdout_dataset::{DatasetMetadata, Fold};
use holdout_spec::{Diagnostic, Metric, Results};
use holdout_study::{ExperimentPlan, estimate_fold_cost, estimate_origin_cost};
use holdout_table::ReadOptions;
use itertools::Itertools;
use serde::{Deserialize, Serialize};

use crate::ensemble::{EnsembleSpec, select_final_fold};

pub use self::explanation::*;

/// The time budget of a request in seconds of one worker, once for fitting and once for predicting.
const TIME_BUDGET_SECONDS: f64 = 2.5;
const MAX_FITS: usize = 250;

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub enum ExplainQuery {
    Importance,
    /// Partial dependence on the named feature, or on the most important few.
    Dependence(Option<String>),
    /// The Shapley values of a sample of the held-out rows.
    Shapley,
    /// The Shapley values of this dataset row.
    Breakdown(usize),
    /// The terms that a lasso selected in each refit.
    Selection,
    /// The columns that a new row needs.
    Inputs,
    Predict {
        rows: NewRows,
        /// Whether to train on the test rows too.
        from_all_rows: bool,
        /// The read options that were inferred from the training file. They are the defaults for `rows`.
        inferred_options: Box<ReadOptions>,
    },
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub enum NewRows {
    File(#[serde(with = "serde_bytes")] Vec<u8>),
    /// One row, as columns' names and their cells.
    Typed(Vec<(String, String)>),
}

#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct ExplainRequest {
    pub model: EnsembleSpec,
    pub folds: Vec<Fold>,
    /// The number of perturbed rows that can be predicted within the time budget.
    pub budget: usize,
    pub metric: Metric,
    /// The class whose probability is explained.
    pub class: usize,
    pub basis: SampleInfo,
    pub query: ExplainQuery,
}

impl ExplainRequest {
    pub fn new(
        study: &ExperimentPlan,
        results: &Results,
        model: &str,
        class: Option<usize>,
        query: ExplainQuery,
    ) -> Result<Self, Diagnostic> {
        let (experiment, metadata) = (&study.experiment, &study.metadata);
        let spec = EnsembleSpec::new(study, results, model)?;
        let members = &spec.members;
        let is_about_new_rows = matches!(query, ExplainQuery::Inputs | ExplainQuery::Predict { .. });
        if is_about_new_rows && !metadata.is_tabular() {
            return Err(Diagnostic::from_message(
                "Only models of data that is not a time series can predict new rows. A time series model \
                 forecasts beyond the last row instead.",
            ));
        }
        if !is_about_new_rows
            && (metadata.features.is_empty() || !members.iter().any(|member| member.reads_features))
        {
            return Err(Diagnostic::from_message(format!(
                "{model} does not use features, so its predictions cannot be explained by them."
            )));
        }

        let all = if is_about_new_rows { &study.folds.test[..] } else { get_held_out_folds(study) };
        let Some(first) = all.first() else {
            return Err(Diagnostic::from_message(
                "The test set is hidden, and there are no validation results to use instead.",
            ));
        };
        let workflows = || members.iter().map(|member| std::slice::from_ref(&member.workflow));
        let fit_cost: f64 = workflows()
            .map(|workflow| estimate_fold_cost(workflow, first.train.len(), &metadata.features))
            .sum();
        let max_fits = ((TIME_BUDGET_SECONDS / fit_cost) as usize).clamp(1, MAX_FITS);
        let stride = all.len().div_ceil(max_fits);
        let folds = match query {
            ExplainQuery::Breakdown(row) => {
                let containing_fold =
                    all.iter().find(|fold| fold.assess.iter().any(|assessed_row| assessed_row == row));
                vec![
                    containing_fold
                        .ok_or_else(|| Diagnostic::from_message("This is not one of the held-out rows."))?
                        .clone(),
                ]
            }
            ExplainQuery::Predict { from_all_rows, .. } => vec![select_final_fold(study, from_all_rows)],
            // An earlier test fit was trained on none of the later rows, so it can replace the later fits.
            ExplainQuery::Importance | ExplainQuery::Dependence(_) | ExplainQuery::Shapley
                if !experiment.hide_test =>
            {
                let merged = |run: &[Fold]| {
                    run[0].with_assess(run.iter().flat_map(|fold| fold.assess.iter()).collect())
                };
                all.chunks(stride).map(merged).collect()
            }
            _ => all.iter().step_by(stride).cloned().collect_vec(),
        };
        let origin_cost: f64 =
            workflows().map(|workflow| estimate_origin_cost(&workflow[0].model, first.train.len(), 1)).sum();
        let row_cost = origin_cost
            + fit_cost / (20 * first.train.len()) as f64
            + (metadata.features.len() + metadata.outputs_per_row()) as f64 * 4e-8;
        Ok(Self {
            budget: ((TIME_BUDGET_SECONDS / row_cost) as usize).clamp(5000, 300_000),
            metric: experiment.metrics[0],
            class: metadata.classes.as_ref().map_or(0, |classes| {
                class
                    .filter(|&class| class < metadata.outputs_per_row() && metadata.outputs_per_row() > 1)
                    .unwrap_or(classes.event)
            }),
            basis: SampleInfo {
                is_test: !experiment.hide_test,
                rows: 0,
                total_rows: all.iter().map(|fold| fold.assess.len()).sum(),
                fits: folds.len(),
                total_fits: all.len(),
            },
            model: spec,
            folds,
            query,
        })
    }
}

/// Returns the test folds, or the resamples while the test set is hidden.
fn get_held_out_folds(study: &ExperimentPlan) -> &[Fold] {
    if study.experiment.hide_test { &study.folds.resamples } else { &study.folds.test }
}

/// Lists the dataset rows whose predictions can be broken down.
pub fn list_held_out_rows(study: &ExperimentPlan) -> Vec<usize> {
    get_held_out_folds(study).iter().flat_map(|fold| fold.assess.iter()).sorted_unstable().dedup().collect()
}

/// Formats `row` as the results do: its number in tabular data, or the date of its target.
pub fn format_row_name(metadata: &DatasetMetadata, row: usize) -> String {
    if metadata.is_tabular() {
        metadata.format_row_label(row)
    } else {
        metadata.frequency.format_label(metadata.times()[row])
    }
}
