//! The significance tests and bootstraps that follow a run. They are one task, built from the results alone.

mod intervals;
mod nesting;
mod period;
mod series;

use holdout_spec::{Alternative, Comparisons, ModelConfidenceSet, Results, SignificanceTests};
use holdout_stats::{Clusters, compute_model_confidence_set, select_block_length};
use holdout_study::ExperimentPlan;
use itertools::Itertools;
use serde::{Deserialize, Serialize};

use self::intervals::add_intervals;
use self::intervals::create_bootstrap;
use self::nesting::mark_nested;
use self::period::{compute_comparisons, slice_test_rows};
use self::series::{run_clark_west_tests, run_direction_tests};
use crate::compare::{ModelLosses, PairwiseTest, apply_holm_adjustment};

pub use self::period::{find_period_rows, recompute_comparisons, rescore_test_set};

/// With fewer rows or groups than this, bootstrap intervals are far too narrow.
const MIN_BOOTSTRAP_SIZE: usize = 10;

/// Holds the test rows of a run and each model's predictions of them.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct SignificanceRequest(Results);

/// Copies what the tests need from `study` into `results`, and runs the inexpensive tests.
pub fn prepare_significance_tests(results: &mut Results, study: &ExperimentPlan) {
    let ExperimentPlan { metadata, folds, .. } = study;
    results.evaluation.seed = study.experiment.seed;
    if !metadata.is_tabular() && metadata.classes.is_none() {
        let latest = folds.test_rows.iter().map(|row| metadata.latest()[row]);
        results.test.latest = latest.map(|value| value.is_finite().then_some(value)).collect();
    }
    if let Some(groups) = metadata.labels.get("split.group").filter(|_| !results.evaluation.hides_test) {
        let codes = folds.test_rows.select_values(&groups.codes);
        let distinct = codes.iter().sorted().dedup().collect_vec();
        results.test.group =
            codes.iter().map(|code| distinct.partition_point(|&other| other < code) as u32).collect();
    }
    mark_nested(results, study);
    compute_comparisons(results);
    if results.period.is_none() && results.compare.from.or(results.compare.to).is_some() {
        results.notes.push(
            "The chosen period covers none or all of the test set, so it is not evaluated separately.".into(),
        );
    }
}

/// Adds the significance tests that the results of a finished run lack. They are skipped for a single model unless
/// `compare.times` is set. `execute` runs a request.
pub async fn add_significance_tests(
    results: &mut Results,
    execute: impl AsyncFn(SignificanceRequest) -> Option<SignificanceTests>,
) {
    if results.models.len() == 1 && results.compare.times.is_none() {
        return;
    }
    for results in results.horizons.values_mut() {
        add_missing_tests(results, &execute).await;
    }
    add_missing_tests(results, &execute).await;
}

/// Adds the significance tests to `results` and to `results.period`, where they are missing.
pub async fn add_missing_tests(
    results: &mut Results,
    execute: &impl AsyncFn(SignificanceRequest) -> Option<SignificanceTests>,
) {
    let add = async |results: &mut Results| {
        if results.significance.is_none()
            && !results.evaluation.hides_test
            && !results.rank_models().is_empty()
        {
            results.significance =
                execute(SignificanceRequest(slice_test_rows(results, 0..results.rows.test))).await;
        }
    };
    add(results).await;
    if let Some(period) = &mut results.period {
        add(period).await;
    }
}

impl SignificanceRequest {
    pub fn run_tests(&self) -> SignificanceTests {
        let (results, models) = (&self.0, self.0.rank_models());
        let pairwise_test = PairwiseTest::new(results, &results.compare);
        let to_losses = |&(name, model)| (name, ModelLosses::new(results, model, results.compare.loss));
        let model_losses = models.iter().map(to_losses).collect_vec();
        let mut evidence = SignificanceTests {
            pairs: test_all_pairs(
                &pairwise_test,
                &model_losses[..model_losses.len().min(SignificanceTests::MAX_PAIRED_MODELS)],
                results.compare.alternative,
            ),
            ..SignificanceTests::default()
        };
        let clusters =
            results.evaluation.is_table.then(|| Clusters::new(results.rows.test, &results.test.group));
        let clusters = clusters.map(|clusters| clusters.merge_clusters(results.evaluation.seed));
        evidence.best_set = compute_confidence_set(results, &pairwise_test, &model_losses, clusters.as_ref());
        match clusters {
            Some(clusters) if clusters.sizes().len() < MIN_BOOTSTRAP_SIZE => {}
            Some(clusters) => add_intervals(&mut evidence, results, &models, &clusters),
            None => {
                evidence.clark_west = run_clark_west_tests(results, &pairwise_test, &models);
                evidence.pesaran_timmermann = run_direction_tests(results, &models);
            }
        }
        evidence
    }
}

fn test_all_pairs(
    pairwise_test: &PairwiseTest,
    models: &[(&str, ModelLosses)],
    alternative: Alternative,
) -> Comparisons {
    let ordered = (0..models.len()).cartesian_product(0..models.len()).filter(|(a, b)| a != b);
    let mut tests =
        ordered.map(|(a, b)| (a, b, pairwise_test.compare_models(&models[a].1, &models[b].1))).collect_vec();
    // A two-sided test is the same both ways round, so each half of the matrix is the whole family.
    let (upper, lower): (Vec<_>, Vec<_>) =
        tests.iter_mut().partition(|test| alternative != Alternative::TwoSided || test.0 < test.1);
    for half in [upper, lower] {
        apply_holm_adjustment(half.into_iter().filter_map(|test| test.2.dm.as_mut()));
    }
    let mut pairs = Comparisons::new();
    for (a, b, test) in tests {
        pairs.entry(models[a].0.to_owned()).or_default().insert(models[b].0.to_owned(), test);
    }
    pairs
}

fn compute_confidence_set(
    results: &Results,
    pairwise_test: &PairwiseTest,
    models: &[(&str, ModelLosses)],
    clusters: Option<&Clusters>,
) -> Option<ModelConfidenceSet> {
    let models = models
        .iter()
        .filter(|entry| entry.1.losses.iter().all(|loss| (loss * loss).is_finite()))
        .collect_vec();
    let losses = |(_, model_losses): &&(&str, ModelLosses)| {
        let duplicate = models
            .iter()
            .map(|entry| &entry.1)
            .find(|other| pairwise_test.have_same_predictions(other.model, model_losses.model));
        let losses = &duplicate.unwrap_or(model_losses).losses;
        clusters.map_or_else(|| losses.clone(), |clusters| clusters.pool_values(losses))
    };
    let losses = models.iter().map(losses).collect_vec();
    let rows = losses.get(1).map(Vec::len).filter(|&rows| rows >= MIN_BOOTSTRAP_SIZE)?;
    let block = match clusters {
        Some(_) => 1,
        None => results.compare.block.unwrap_or_else(|| select_block_length(&losses, results.target.horizon)),
    };
    if rows < 3 * block {
        return None;
    }
    let p_values =
        compute_model_confidence_set(&losses, create_bootstrap(results, block), results.target.horizon);
    let p_values = models.iter().map(|entry| entry.0.to_owned()).zip(p_values);
    let models =
        p_values.clone().filter(|entry| entry.1 >= results.compare.level).map(|entry| entry.0).collect();
    Some(ModelConfidenceSet { models, p_values: p_values.collect(), block })
}
