//! The parts of the results that are specific to classification and to tabular data.

use std::sync::Arc;

use holdout_dataset::{DatasetMetadata, Rows};
use holdout_spec::{EvaluationInfo, InSample, InSampleRows, ModelResults, Results};
use holdout_study::ExperimentPlan;

use crate::model::ModelScheduler;

/// More points than this would hide the fit that they are drawn on.
const MAX_PLOTTED_ROWS: usize = 1500;

/// Whether the results keep the training and resampled rows. The views of a numeric series do not need them.
pub fn keeps_in_sample_rows(metadata: &DatasetMetadata) -> bool {
    metadata.is_tabular() || metadata.classes.is_some()
}

pub fn collect_in_sample_rows(study: &ExperimentPlan) -> Option<InSample<InSampleRows>> {
    let ExperimentPlan { metadata, folds, .. } = study;
    let collect_rows = |parts: &mut dyn Iterator<Item = &Rows>| {
        let mut in_sample = InSampleRows::default();
        for rows in parts {
            in_sample.row.extend_from_slice(&list_row_numbers(rows, metadata));
            in_sample.actual.extend_from_slice(&rows.select_values(&metadata.target));
        }
        Arc::new(in_sample)
    };
    keeps_in_sample_rows(metadata).then(|| InSample {
        train: collect_rows(&mut folds.test[..1].iter().map(|fold| &fold.train)),
        resampled: collect_rows(&mut folds.resamples.iter().map(|fold| &fold.assess)),
    })
}

/// Returns the 1-based numbers of `rows` in the file.
fn list_row_numbers(rows: &Rows, metadata: &DatasetMetadata) -> Vec<usize> {
    let mut numbers = rows.select_values(&metadata.periods).into_owned();
    for number in &mut numbers {
        *number += 1;
    }
    numbers
}

pub fn build_evaluation_info(study: &ExperimentPlan) -> EvaluationInfo {
    let experiment = &study.experiment;
    EvaluationInfo {
        is_table: study.metadata.is_tabular(),
        threshold: experiment.threshold,
        select: experiment.select,
        hides_test: experiment.hide_test,
        leaks: study.has_leaky_resampling(),
        assessment_ratio: study
            .folds
            .resamples
            .first()
            .map_or(0.0, |fold| fold.assess.len() as f64 / fold.train.len() as f64),
        ..EvaluationInfo::default()
    }
}

pub fn add_in_sample_results(results: &mut Results, study: &ExperimentPlan, models: &[ModelScheduler]) {
    let ExperimentPlan { metadata, folds, .. } = study;
    if results.in_sample.is_none() {
        return;
    }
    results.test.row = list_row_numbers(&folds.test_rows, metadata);
    for (model_results, run) in results.models.values_mut().zip(models) {
        model_results.in_sample = Some(run.in_sample.clone());
        let drawn = run.forecast.as_ref().filter(|batch| metadata.is_tabular() && batch.is_complete());
        model_results.grid_predictions =
            drawn.and_then(|batch| batch.collect_predictions(0).ok()).unwrap_or_default().values;
    }
    results.prediction_grid = metadata.prediction_grid().cloned().map(|mut grid| {
        let drawn = folds.test[0].train.sample_evenly(MAX_PLOTTED_ROWS);
        grid.axes.iter_mut().for_each(|axis| axis.values = drawn.select_values(&axis.values).into_owned());
        (grid, drawn.select_values(&metadata.target).into_owned())
    });
    if results.evaluation.hides_test {
        (results.test.row, results.test.actual) = Default::default();
        for ModelResults { test, predictions, probabilities, confusion, ensemble_range: spread, .. } in
            results.models.values_mut()
        {
            (*test, *predictions, *probabilities, *confusion, *spread) = Default::default();
        }
    }
}
