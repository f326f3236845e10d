//! The fold loop of every model: it fits the recipe, calls the estimator, inverts the target's transform and
//! checks the predictions. No fit is kept.

use std::cell::Cell;

use holdout_dataset::{FitWarnings, Fold};
use holdout_features::{Coverage, Dataset, PcaCache};
use holdout_protocol::{FitDiagnostics, FitError, FitOutcome, FitRequest};
use holdout_spec::{Diagnostic, Transform};
use holdout_study::group_by_recipe;
use indexmap::IndexMap;
use itertools::Itertools;

use crate::adapters::create_estimator;
use crate::contract::{BatchResult, FitReport};
use crate::host::{DynHost, Host};
use crate::predictions::Predictions;
use crate::views::{
    EvaluationView, FitSettings, FoldView, MAX_SEQUENCE_ROWS, SeriesView, WorkflowInput, get_sequence_length,
};

/// Fits the candidates of `request` on each of its folds. Predictions are on the target's original scale.
///
/// A failed fit is an entry of the outcome. An error means that the recipe does not suit the data.
pub async fn fit_candidates(
    request: &FitRequest,
    dataset: &Dataset,
    pca_cache: &PcaCache,
    host: &impl Host,
) -> Result<FitOutcome, Diagnostic> {
    let job = &request.job;
    let mut driver = Driver {
        request,
        dataset,
        pca_cache,
        folds: match dataset.metadata.is_tabular() && !job.collect_diagnostics {
            true => merge_equal_training_sets(&job.folds),
            false => job.folds.clone(),
        },
        outcome: FitOutcome {
            predictions: vec![Ok(Vec::new()); job.workflows.len()],
            ..FitOutcome::default()
        },
    };
    for recipe_group in group_by_recipe(&job.workflows) {
        let mut groups = IndexMap::<usize, Vec<usize>>::new();
        for index in recipe_group {
            groups.entry(get_sequence_length(&job.workflows[index].model)).or_default().push(index);
        }
        for workflow_indices in groups.values() {
            driver.fit_group(workflow_indices, host).await?;
        }
    }
    Ok(driver.outcome)
}

/// Consecutive folds with the same training rows need one fit, which predicts their assessment rows in turn.
fn merge_equal_training_sets(folds: &[Fold]) -> Vec<Fold> {
    let merge = |folds: &[Fold]| match folds {
        [fold] => fold.clone(),
        _ => folds[0].with_assess(folds.iter().flat_map(|fold| fold.assess.iter()).collect()),
    };
    folds.chunk_by(|first, second| first.train == second.train).map(merge).collect()
}

struct Driver<'a> {
    request: &'a FitRequest,
    dataset: &'a Dataset,
    pca_cache: &'a PcaCache,
    folds: Vec<Fold>,
    outcome: FitOutcome,
}

impl Driver<'_> {
    /// Fits the workflows at `indices`, which share their views.
    async fn fit_group(&mut self, indices: &[usize], host: &dyn DynHost) -> Result<(), Diagnostic> {
        let Self { request, dataset, pca_cache, ref folds, ref mut outcome } = *self;
        let job = &request.job;
        let (workflow, classes) = (&job.workflows[indices[0]], dataset.metadata.classes.as_ref());
        let max_row_count = folds.iter().map(|fold| fold.train.len() + fold.assess.len()).max().unwrap_or(0);
        if max_row_count.saturating_mul(get_sequence_length(&workflow.model)) > MAX_SEQUENCE_ROWS {
            indices.iter().for_each(|&index| outcome.predictions[index] = Err(FitError::TooManySequenceRows));
            return Ok(());
        }

        let (mut warnings, mut recipe_error) = (FitWarnings::new(), None);
        let input = WorkflowInput::new(workflow, dataset, &mut warnings);
        let settings =
            FitSettings { seed: job.seed, is_purged: job.is_purged, device: job.device, shard: job.shard };
        let mut build_view = |fold_index: usize, fold: &Fold| {
            let context = (&request.recipe_path, pca_cache);
            let (mut training, recipe) =
                input.fit_recipe(fold, context, settings, Coverage::DatasetRows, &mut warnings)?;
            training.collects_diagnostics = job.collect_diagnostics && fold_index == 0;
            let mut assessment = input.select_rows(&fold.assess).apply_recipe(&recipe, &mut warnings)?;
            assessment.path_stride = job.path_stride;
            Ok::<_, Diagnostic>(FoldView { training, input: assessment })
        };
        let have_all_failed = Cell::new(false);
        let mut views =
            folds.iter().enumerate().take_while(|_| !have_all_failed.get()).map_while(|(index, fold)| {
                build_view(index, fold).map_err(|diagnostic| recipe_error = Some(diagnostic)).ok()
            });

        let mut record = |fold_index: usize, results: BatchResult<Predictions>| {
            let get_latest = |index| dataset.get_latest_target(folds[fold_index].assess.get_row(index));
            let results = results.unwrap_or_else(|error| vec![Err(error); indices.len()]);
            for (&index, result) in indices.iter().zip_eq(results) {
                let result = result
                    .and_then(|predictions| predictions.finalise(classes, workflow.transform, get_latest));
                append_predictions(outcome, index, result);
            }
            have_all_failed.set(indices.iter().all(|&index| outcome.predictions[index].is_err()));
        };
        let candidates = indices.iter().map(|&index| &job.workflows[index].model).collect_vec();
        let (mut estimator, mut report) = (create_estimator(&workflow.model), FitReport::default());
        estimator.fit_predict(&candidates, &mut views, host, &mut report, &mut record).await;
        if let Some(diagnostic) = recipe_error {
            return Err(diagnostic);
        }

        for (warning, names) in warnings.into_iter().chain(std::mem::take(&mut report.warnings)) {
            outcome.warnings.entry(warning).or_default().extend(names);
        }
        outcome.fell_back |= report.fell_back;
        if job.collect_diagnostics {
            let ensemble_range = std::mem::take(&mut outcome.diagnostics.ensemble_range);
            let diagnostics = finish_diagnostics(report, &input, dataset, &folds[0], workflow.transform);
            outcome.diagnostics = FitDiagnostics { ensemble_range, ..diagnostics };
        }
        Ok(())
    }
}

/// Appends one fold's `result` to the predictions of workflow `index`. The first error is final.
fn append_predictions(outcome: &mut FitOutcome, index: usize, result: Result<Predictions, FitError>) {
    let has_one_workflow = outcome.predictions.len() == 1;
    match (&mut outcome.predictions[index], result) {
        (Err(_), _) => {}
        (slot, Err(error)) => *slot = Err(error),
        (Ok(values), Ok(predictions)) => {
            values.extend(&predictions.values);
            outcome.paths.extend(predictions.paths);
            if let Some(range) = predictions.member_range.filter(|_| has_one_workflow) {
                outcome
                    .diagnostics
                    .ensemble_range
                    .extend(range.outer_iter().map(|bounds| [bounds[0], bounds[1]]));
            }
        }
    }
}

/// Runs the deferred diagnostics of the fit on `fold`, and converts in-sample predictions to the original scale.
fn finish_diagnostics(
    report: FitReport,
    input: &WorkflowInput,
    dataset: &Dataset,
    fold: &Fold,
    transform: Transform,
) -> FitDiagnostics {
    let FitReport { mut diagnostics, fitted_values, deferred, .. } = report;
    if let Some(add_diagnostics) = deferred {
        let actual = input.transform_targets(&fold.assess).into_owned();
        add_diagnostics(
            &EvaluationView { actual, series: SeriesView::from_all_periods(dataset) },
            &mut diagnostics,
        );
    }
    let get_latest = |index| dataset.get_latest_target(fold.train.get_row(index));
    if let Some(fitted_values) = fitted_values {
        let fitted_values = fitted_values.select_event(dataset.metadata.classes.as_ref());
        diagnostics.fitted = fitted_values.invert_transform(transform, get_latest).to_row_major();
    }
    if transform != Transform::None {
        // A (sum, count) pair for each training row, repeated for each stage.
        let pairs = diagnostics.out_of_bag.sums.as_chunks_mut::<2>().0.iter_mut();
        for ([sum, count], index) in
            pairs.zip((0..fold.train.len()).cycle()).filter(|(pair, _)| pair[1] > 0.0)
        {
            *sum = *count * transform.invert(*sum / *count, get_latest(index));
        }
    }
    diagnostics
}
