//! Significance tests that apply only to time series forecasts.

use holdout_spec::{DirectionKind, DirectionTest, ModelResults, Results, TestResult};
use holdout_stats::{run_clark_west_test, run_pesaran_timmermann_test};
use indexmap::IndexMap;
use itertools::{Itertools, izip};

use crate::compare::{NamedModel, PairwiseTest, apply_holm_adjustment};

pub fn run_clark_west_tests(
    results: &Results,
    pairwise_test: &PairwiseTest,
    models: &[NamedModel],
) -> IndexMap<String, IndexMap<String, TestResult>> {
    let test_model = |&(name, larger): &NamedModel| {
        let test = |name: &String| {
            let smaller = results
                .models
                .get(name)
                .filter(|model| !pairwise_test.have_same_predictions(model, larger))?;
            let test = run_clark_west_test(
                &results.test.actual,
                &smaller.predictions,
                &larger.predictions,
                results.target.horizon,
            );
            test.map(|result| (name.clone(), TestResult::new(result.statistic, result.p_greater))).ok()
        };
        (name.to_owned(), larger.nests.iter().filter_map(test).collect::<IndexMap<_, _>>())
    };
    let mut tests: IndexMap<_, _> =
        models.iter().map(test_model).filter(|entry| !entry.1.is_empty()).collect();
    apply_holm_adjustment(tests.values_mut().flat_map(IndexMap::values_mut));
    tests
}

pub fn run_direction_tests(
    results: &Results,
    models: &[NamedModel],
) -> IndexMap<DirectionKind, IndexMap<String, DirectionTest>> {
    let above_zero =
        results.test.actual.iter().filter(|&&actual| actual > 0.0).count() as f64 / results.rows.test as f64;
    let kinds: &[DirectionKind] = match &results.target.classes {
        // Testing the sign is meaningful only for a target that is often on each side of zero, such as a return.
        None if (0.2..=0.8).contains(&above_zero) => &[DirectionKind::Change, DirectionKind::Sign],
        None => &[DirectionKind::Change],
        Some(classes) if classes.names.len() == 2 => &[DirectionKind::Class],
        Some(_) => &[],
    };
    let test_kind = |&kind: &DirectionKind| {
        let test = |&(name, model): &NamedModel| {
            let result =
                run_pesaran_timmermann_test(&list_directions(results, model, kind), results.target.horizon)?;
            let test = TestResult::new(result.statistic, result.p_value);
            Some((
                name.to_owned(),
                DirectionTest { hits: result.hit_rate, by_chance: result.chance_rate, test },
            ))
        };
        let mut tests: IndexMap<_, _> = models.iter().filter_map(test).collect();
        apply_holm_adjustment(tests.values_mut().map(|direction| &mut direction.test));
        (kind, tests)
    };
    kinds.iter().map(test_kind).filter(|entry| !entry.1.is_empty()).collect()
}

/// Returns, for each test row, whether the actual and the predicted direction are up.
fn list_directions(results: &Results, model: &ModelResults, kind: DirectionKind) -> Vec<(bool, bool)> {
    let rows = results.test.actual.iter().zip(&model.predictions);
    match (kind, &results.target.classes) {
        (_, Some(classes)) => {
            let threshold = model.resolve_threshold(results.evaluation.threshold);
            rows.map(|(&actual, &probability)| (actual as usize == classes.event, probability >= threshold))
                .collect()
        }
        (DirectionKind::Change, _) => izip!(rows, &results.test.latest)
            .filter_map(|((actual, forecast), latest)| {
                latest.as_ref().map(|previous| (actual > previous, forecast > previous))
            })
            .collect(),
        _ => rows.map(|(&actual, &forecast)| (actual > 0.0, forecast > 0.0)).collect_vec(),
    }
}
