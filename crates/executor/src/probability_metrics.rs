//! Computes the metrics that need a sort, so that the scheduler's thread does not have to.

use holdout_dataset::{DatasetMetadata, Rows};
use holdout_evaluation::{FoldMetrics, ProbabilityMetrics, create_class_predictions};
use holdout_protocol::{FitJob, FitOutcome};

/// The scheduler scores a fold with fewer rows in negligible time.
const MIN_ROW_COUNT: usize = 1000;

/// Sets `fold_metrics` and `training_metrics` of `outcome`.
pub fn add_probability_metrics(metadata: &DatasetMetadata, job: &FitJob, outcome: &mut FitOutcome) {
    // A shard's predictions are partial sums.
    let Some(classes) = metadata.classes.as_ref().filter(|_| job.shard.count == 1) else { return };
    let score_folds = |folds: &mut dyn Iterator<Item = &Rows>, predictions: &[f64]| -> FoldMetrics {
        let mut end = 0;
        let score_fold = |rows: &Rows| {
            let range = end..end + rows.len() * metadata.outputs_per_row();
            end = range.end;
            // The rows of a prediction grid have no target.
            let is_scored = rows.len() >= MIN_ROW_COUNT && rows.span().end <= metadata.target.len();
            let predicted = predictions.get(range.clone()).filter(|_| is_scored)?;
            let actual = rows.select_values(&metadata.target);
            Some((range, ProbabilityMetrics::compute(create_class_predictions(classes, &actual, predicted))))
        };
        folds.filter_map(score_fold).collect()
    };
    outcome.training_metrics =
        score_folds(&mut job.folds.iter().take(1).map(|fold| &fold.train), &outcome.diagnostics.fitted);
    outcome.fold_metrics = (outcome.predictions.iter())
        .map(|predictions| {
            let predictions = predictions.as_deref().unwrap_or_default();
            score_folds(&mut job.folds.iter().map(|fold| &fold.assess), predictions)
        })
        .collect();
}
