//! Pairwise significance tests between models. They refit nothing, so the page can change the alternative, loss and
//! period.

use holdout_spec::{
    Alternative, Compare, Comparison, Comparisons, Loss, Metric, ModelResults, Partition, RelativeErrors,
    Results, Status, TestResult,
};
use holdout_stats::{
    Clusters, Moments, Untestable, adjust_holm, compute_qlike_loss, run_diebold_mariano_test,
};
use itertools::Itertools;

use crate::score::create_class_predictions;

pub(crate) type NamedModel<'a> = (&'a str, &'a ModelResults);

/// Tests every finished model against each baseline.
pub fn compare_with_baselines(results: &Results, settings: &Compare) -> Comparisons {
    let finished = || results.models.iter().filter(|(_, model)| model.status == Status::Done);
    let mut comparisons = Comparisons::new();
    if results.evaluation.hides_test {
        return comparisons;
    }
    for (baseline, baseline_model) in
        settings.baselines.iter().filter_map(|name| finished().find(|(model_name, _)| *model_name == name))
    {
        let (pairwise_test, baseline_losses) =
            (PairwiseTest::new(results, settings), ModelLosses::new(results, baseline_model, settings.loss));
        let test = |model| {
            pairwise_test.compare_models(&ModelLosses::new(results, model, settings.loss), &baseline_losses)
        };
        let mut column = finished()
            .filter(|entry| entry.0 != baseline)
            .map(|(name, model)| (name, test(model)))
            .collect_vec();
        apply_holm_adjustment(column.iter_mut().filter_map(|(_, comparison)| comparison.dm.as_mut()));
        for (name, comparison) in column {
            comparisons.entry(name.clone()).or_default().insert(baseline.clone(), comparison);
        }
    }
    comparisons
}

/// Returns the loss of `model` on each test row. For classification, the absolute loss is 1 for a misclassified
/// row.
pub fn compute_losses(results: &Results, model: &ModelResults, loss: Loss) -> Vec<f64> {
    let Some((_, actual, predicted)) = results.get_partition(model, Partition::Test) else {
        return Vec::new();
    };
    let threshold = model.resolve_threshold(results.evaluation.threshold);
    let row_loss = |row: usize| match (
        results.target.classes.as_ref().map(|classes| create_class_predictions(classes, actual, predicted)),
        loss,
    ) {
        (_, Loss::Qlike) => compute_qlike_loss(actual[row], predicted[row]).unwrap_or(f64::NAN),
        (None, Loss::Squared) => (actual[row] - predicted[row]).powi(2),
        (None, Loss::Absolute) => (actual[row] - predicted[row]).abs(),
        (Some(scored), Loss::Squared) => scored.compute_squared_error(row),
        (Some(scored), Loss::Absolute) => {
            f64::from(scored.predict_class(row, threshold) != actual[row] as usize)
        }
    };
    (0..actual.len()).map(row_loss).collect()
}

/// Applies Holm's adjustment to one family of tests.
pub(crate) fn apply_holm_adjustment<'a>(tests: impl Iterator<Item = &'a mut TestResult>) {
    let tests = tests.collect_vec();
    let adjusted = adjust_holm(&tests.iter().map(|test| test.p_value).collect_vec());
    tests.into_iter().zip(adjusted).for_each(|(test, adjusted)| test.p_adjusted = adjusted);
}

/// A model with its loss on each test row.
pub(crate) struct ModelLosses<'a> {
    pub model: &'a ModelResults,
    pub losses: Vec<f64>,
}

impl<'a> ModelLosses<'a> {
    pub fn new(results: &Results, model: &'a ModelResults, loss: Loss) -> Self {
        Self { model, losses: compute_losses(results, model, loss) }
    }
}

pub(crate) struct PairwiseTest {
    alternative: Alternative,
    loss: Loss,
    horizon: usize,
    target_std_dev: f64,
    /// Rows of the same group are not independent, so their losses are pooled.
    groups: Option<Clusters>,
}

impl PairwiseTest {
    pub fn new(results: &Results, settings: &Compare) -> Self {
        let test = &results.test;
        Self {
            alternative: settings.alternative,
            loss: settings.loss,
            horizon: results.target.horizon,
            target_std_dev: Moments::from_values(&test.actual).compute_population_std_dev(),
            groups: (!test.group.is_empty()).then(|| Clusters::new(test.group.len(), &test.group)),
        }
    }

    /// Whether the predictions are equal up to rounding error, which a significance test must not be applied to.
    pub fn have_same_predictions(&self, a: &ModelResults, b: &ModelResults) -> bool {
        let mut pairs =
            a.predictions.iter().zip(&b.predictions).chain(a.probabilities.iter().zip(&b.probabilities));
        pairs.all(|(a, b)| (a - b).abs() <= 1e-9 * self.target_std_dev + 1e-13 * a.abs())
    }

    /// Runs the Diebold-Mariano test. For tabular data the horizon is 1, which makes it the paired t-test.
    pub fn compare_models(&self, candidate: &ModelLosses, baseline: &ModelLosses) -> Comparison {
        let relative = compute_relative_errors(candidate.model, baseline.model);
        let untested = |warning: &str| Comparison { dm: None, relative, warning: Some(warning.to_owned()) };
        if self.have_same_predictions(candidate.model, baseline.model) {
            return untested("The two models give identical forecasts, so there is nothing to test.");
        }
        let differences = candidate.losses.iter().zip(&baseline.losses).map(|(a, b)| a - b).collect_vec();
        if differences.iter().any(|difference| difference.is_nan()) && self.loss == Loss::Qlike {
            return untested("QLIKE requires all actual values and forecasts to be positive.");
        }
        let pooled = self.groups.as_ref().map(|groups| groups.pool_values(&differences));
        match run_diebold_mariano_test(pooled.as_ref().unwrap_or(&differences), self.horizon) {
            Err(Untestable::NoVariation) => {
                untested("The difference in loss is constant, so there is nothing to test.")
            }
            Err(Untestable::TooFewRows) if pooled.is_some() => {
                untested("The test needs more than one group in the test set.")
            }
            Err(Untestable::TooFewRows) => {
                untested("The test needs more test rows than there are periods in the horizon.")
            }
            Ok(test) => {
                let p_value = match self.alternative {
                    Alternative::Less => test.p_less,
                    Alternative::Greater => test.p_greater,
                    Alternative::TwoSided => 2.0 * test.p_less.min(test.p_greater),
                };
                let warning = "The variance estimate was not positive, so the test uses Bartlett weights.";
                let warning = test.bartlett.then(|| warning.to_owned());
                Comparison { dm: Some(TestResult::new(test.statistic, p_value)), relative, warning }
            }
        }
    }
}

/// The R² is that of Campbell and Thompson (2008).
fn compute_relative_errors(model: &ModelResults, baseline: &ModelResults) -> Option<RelativeErrors> {
    let ratio = |metric: Metric| Some(model.test.get(&metric)? / baseline.test.get(&metric)?);
    let (rmse, mae) = (ratio(Metric::Rmse)?, ratio(Metric::Mae)?);
    Some(RelativeErrors { rmse, mae, r2: 1.0 - rmse * rmse })
        .filter(|errors| errors.r2.is_finite() && errors.mae.is_finite())
}
