//! Rescores finished results with other comparison settings, or on a range of their test rows.

use std::ops::Range;

use holdout_spec::{Classes, Compare, Metric, ModelResults, Partition, Results, RowCounts, TestRows};

use crate::compare::compare_with_baselines;
use crate::score::Scorer;

/// Replaces `results.compare` with `settings`, and drops the significance tests that the change invalidates.
pub fn recompute_comparisons(results: &mut Results, settings: Compare) {
    let old = std::mem::replace(&mut results.compare, settings);
    if results.compare != (Compare { from: results.compare.from, to: results.compare.to, ..old }) {
        results.significance = None;
    }
    compute_comparisons(results);
}

/// Computes the comparisons with the baselines and the results of the selected period.
pub fn compute_comparisons(results: &mut Results) {
    results.comparisons = compare_with_baselines(results, &results.compare);
    results.period =
        find_period_rows(results, &results.compare).map(|rows| Box::new(score_period(results, rows)));
}

/// Returns the test rows between `settings.from` and `settings.to`. `None` if that selects no rows or all rows.
pub fn find_period_rows(results: &Results, settings: &Compare) -> Option<Range<usize>> {
    let times = &results.test.time;
    let last = settings.to.map(|to| to.as_end(results.target.frequency));
    let start = settings.from.map_or(0, |from| times.partition_point(|time| time.0 < from.0));
    let end = last.map_or(times.len(), |last| times.partition_point(|time| time.0 <= last));
    Some(start..end).filter(|rows| (1..times.len()).contains(&rows.len()))
}

/// Sets the classification threshold of `results`, and recomputes each model's `test` scores at it.
pub fn rescore_test_set(results: &mut Results, threshold: f64) {
    results.evaluation.threshold = threshold;
    if results.target.classes.is_some() {
        score_test_rows(results);
    }
}

/// Recomputes each model's `test` scores from its predictions. The scale of MASE comes from the previous scores.
fn score_test_rows(results: &mut Results) {
    let get_naive_error =
        |model: &ModelResults| Some(model.test.get(&Metric::Mae)? / model.test.get(&Metric::Mase)?);
    let naive_error = results.models.values().filter_map(get_naive_error).find(|error| error.is_finite());
    let compute_scores = |model: &ModelResults| {
        let scorer = Scorer::from_test_rows(results, naive_error)
            .with_threshold(model.resolve_threshold(results.evaluation.threshold));
        let partition = results.get_partition(model, Partition::Test);
        partition.map(|(_, _, predicted)| scorer.compute_scores(predicted)).unwrap_or_default()
    };
    let scores: Vec<_> = results.models.values().map(compute_scores).collect();
    results.models.values_mut().zip(scores).for_each(|(model, scores)| model.test = scores);
}

fn score_period(results: &Results, rows: Range<usize>) -> Results {
    let mut period = slice_test_rows(results, rows);
    period.evaluation.is_post_hoc = true;
    score_test_rows(&mut period);
    period.comparisons = compare_with_baselines(&period, &period.compare);
    period
}

/// Restricts the test rows and predictions of `results` to `rows`. The scores remain those of all the rows.
pub fn slice_test_rows(results: &Results, rows: Range<usize>) -> Results {
    fn slice_rows<T: Clone>(values: &[T], rows: &Range<usize>, width: usize) -> Vec<T> {
        values.get(rows.start * width..rows.end * width).unwrap_or_default().to_vec()
    }
    let width = Classes::outputs_per_row(results.target.classes.as_ref());
    let model = |(name, source): (&String, &ModelResults)| {
        let model = ModelResults {
            is_pretrained: source.is_pretrained,
            status: source.status,
            test: source.test.clone(),
            nests: source.nests.clone(),
            predictions: slice_rows(&source.predictions, &rows, 1),
            probabilities: slice_rows(&source.probabilities, &rows, width),
            ..ModelResults::new(source.model)
        };
        (name.clone(), model)
    };
    let test = &results.test;
    let counts = RowCounts { test: rows.len(), resamples: 0, ..results.rows };
    Results {
        test: TestRows {
            time: slice_rows(&test.time, &rows, 1),
            actual: slice_rows(&test.actual, &rows, 1),
            latest: slice_rows(&test.latest, &rows, 1),
            group: slice_rows(&test.group, &rows, 1),
            ..TestRows::default()
        },
        evaluation: results.evaluation,
        models: results.models.iter().map(model).collect(),
        ..Results::new(
            &results.title,
            results.target.clone(),
            &results.metrics,
            &results.compare,
            counts,
            results.run,
        )
    }
}
