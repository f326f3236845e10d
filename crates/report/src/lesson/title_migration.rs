//! Migrates the title prefixes by which format-1 lessons select cards to card ids.
//!
//! The patterns record the titles of past releases, so they do not change when a card is retitled.

use itertools::Itertools;

use super::CardSelector;
use crate::CardId;

/// Limits the backtracking in [`match_pattern`].
const MAX_PREFIX_CHARS: usize = 160;

const METRIC_LABELS: &[&str] = &[
    "RMSE",
    "MAE",
    "MASE",
    "MAPE",
    "sMAPE",
    "QLIKE",
    "R²",
    "Direction",
    "Accuracy",
    "Sensitivity",
    "Specificity",
    "Precision",
    "F1",
    "Kappa",
    "ROC AUC",
    "PR AUC",
    "Brier score",
    "Log loss",
];

/// The labels of tunable parameters in format-1 titles, with the labels that replace them.
const RENAMED_PARAMETERS: &[(&str, &str)] = &[
    ("box-cox power", "box-cox parameter"),
    ("commonest to next, above", "frequency ratio above"),
    ("cost of a split", "cost complexity"),
    ("equally full bins", "equal-frequency bins"),
    ("features tried at a split", "features sampled per split"),
    ("least gain of a split", "minimum loss reduction"),
    ("least rows in a leaf", "minimum leaf size"),
    ("least rows to split a node", "minimum node size"),
    ("most rows for each of the rarest class", "maximum ratio to the rarest class"),
    ("share at each end", "proportion in each tail"),
    ("share of the rows for each tree", "proportion of rows per tree"),
    ("steps", "sequence length"),
];

/// Returns the title patterns of the view named `view`, in the order of its cards. `#` matches a metric's label, and
/// `*` any text. `@` matches the text that distinguishes cards with the same id.
fn list_title_patterns(view: &str) -> &'static [(CardId, &'static str)] {
    match view {
        "overview" => &[
            (CardId::Scores, "Scores"),
            (CardId::ForecastAndActual, "Forecast and actual"),
            (CardId::CumulativeError, "Cumulative squared error"),
            (CardId::RmseBars, "Root mean squared error"),
            (CardId::MaeBars, "Mean absolute error"),
            (CardId::DirectionalAccuracy, "Directional accuracy"),
            (CardId::Roc, "ROC curves"),
            (CardId::ObservedAndPredicted, "Observed against predicted"),
            (CardId::ScoreBars, "#"),
        ],
        "forecasts" => &[
            (CardId::ForecastAndActual, "Forecast and actual"),
            (CardId::TestForecasts, "Every test forecast"),
            (CardId::TestForecasts, "The latest test forecasts"),
        ],
        "outlook" => &[
            (CardId::Forecast, "* should * about *"),
            (CardId::Forecast, "* over the next *"),
            (CardId::ForecastTable, "The numbers"),
            (CardId::ModelForecasts, "What each model expects *"),
            (CardId::Method, "How it was made"),
            (CardId::Trend, "Trend"),
            (CardId::Seasonality, "The @ season"),
            (CardId::Residuals, "Residuals"),
            (CardId::ResidualAutocorrelation, "Autocorrelation of the residuals"),
            (CardId::ResidualAutocorrelation, "Do the misses follow each other?"),
        ],
        "horizons" => &[
            (CardId::Reliability, "Can you trust it?"),
            (CardId::Backtest, "The backtest"),
            (CardId::BacktestScores, "Backtest scores"),
            (CardId::ErrorByHorizon, "Error by horizon"),
            (CardId::CoverageByHorizon, "Coverage by horizon"),
            (CardId::CoverageByHorizon, "The ranges' record"),
            (CardId::ScoresByHorizon, "Scores by horizon"),
            (CardId::HorizonTable, "On the test rows"),
        ],
        "volatility" => &[
            (CardId::Volatility, "Shocks do not move the variance"),
            (CardId::Volatility, "A shock to the variance never fades"),
            (CardId::Volatility, "Most of a shock to the variance is gone after one *"),
            (CardId::Volatility, "Half of a shock to the variance is gone after about *"),
            (CardId::VolatilityParameters, "The parameters of *"),
        ],
        "confusion" => &[
            (CardId::ConfusionMatrix, "At a cut-off of *"),
            (CardId::ConfusionMatrix, "Confusion matrix of the majority class"),
            (CardId::PinnedConfusionMatrix, "Pinned at *"),
            (CardId::Scores, "Scores"),
            (CardId::Roc, "ROC curves"),
            (CardId::CellRows, "*: actual *, predicted *"),
        ],
        "probabilities" => &[
            (CardId::ProbabilityHistogram, "Predicted probabilities, by actual class"),
            (CardId::PrecisionRecall, "Precision and recall"),
            (CardId::Calibration, "Calibration"),
        ],
        "predictions" => &[
            (CardId::ObservedAndPredicted, "Observed against predicted"),
            (CardId::Residuals, "Residuals"),
            (CardId::ResidualHistogram, "The spread of the residuals"),
            (CardId::LargestResiduals, "The largest misses"),
        ],
        "fit" => &[
            (CardId::FittedValues, "Where * predicts each class"),
            (CardId::FittedValues, "What * predicts"),
        ],
        "folds" => &[
            (CardId::FoldDifferences, "The # of *, less that of each other model"),
            (CardId::FoldScores, "Each fold's score"),
            (CardId::FoldTable, "The numbers"),
        ],
        "tests" => &[
            (CardId::PairwiseTests, "Every pair"),
            (CardId::SelectedPair, "* against *"),
            (CardId::LossDifferential, "The loss differential"),
            (CardId::CumulativeLossDifferential, "Its running sum"),
            (CardId::IntervalChart, "How sure the # is"),
            (CardId::ConfidenceSet, "The best set"),
            (CardId::BaselineTests, "Diebold-Mariano tests against the baselines"),
            (CardId::BaselineTests, "Paired t-tests against the baselines"),
            (CardId::RelativeErrors, "Relative errors"),
            (CardId::ScoreIntervals, "Test scores, with * intervals"),
            (CardId::DifferenceIntervals, "Differences, with * intervals"),
            (CardId::ClarkWestTests, "Clark-West tests of nested models"),
            (CardId::DirectionTests, "Pesaran-Timmermann tests: @"),
            (CardId::CumulativeLossAgainstBaseline, "The running sums against @"),
        ],
        "tuning" => &[
            (CardId::SelectedCandidate, "Chosen: *"),
            (CardId::SelectedCandidate, "Best so far: *"),
            (CardId::ScoreByParameter, "# by @"),
            (CardId::ScoreHeatMap, "# by both"),
            (CardId::TopCandidates, "The best candidates"),
            (CardId::Flexibility, "Training and validation, by flexibility"),
            (CardId::ObservedAndPredicted, "Observed against predicted"),
            (CardId::AllCandidates, "All candidates"),
        ],
        "search" => &[
            (CardId::SearchSummary, "* of * finished the race"),
            (CardId::SearchSummary, "Still in the race: *"),
            (CardId::SearchSummary, "No iteration has improved on the start's *"),
            (CardId::SearchSummary, "Iteration * brought the *"),
            (CardId::RaceScores, "When each candidate fell"),
            (CardId::RaceSize, "The field"),
            (CardId::AllCandidates, "All candidates"),
            (CardId::SurrogateMean, "Before iteration *: the expected #"),
            (CardId::SurrogateUncertainty, "How uncertain that is"),
            (CardId::ExpectedImprovement, "The expected improvement"),
            (CardId::ScoreByIteration, "# by iteration"),
            (CardId::ParameterByIteration, "@ by iteration"),
        ],
        "training" => &[
            (CardId::LossCurves, "Loss curves"),
            (CardId::MetricCurves, "A second metric"),
            (CardId::Saturation, "Layer @: * of its * are saturated"),
            (CardId::EnsembleRange, "The spread of the bag"),
            (CardId::TrainingAndTestScores, "# on seen and unseen rows"),
        ],
        "trees" => &[
            (CardId::Tree, "* is a single leaf"),
            (CardId::Tree, "* has * leaves, and asks first about *"),
            (CardId::OutOfBagCurve, "Out of bag, its # is *"),
            (CardId::OutOfBagScores, "Out of bag beside the other scores"),
            (CardId::BoostingResiduals, "Before any tree, the training *"),
            (CardId::BoostingResiduals, "After *, the training *"),
            (CardId::LearningCurve, "Learning curve"),
            (CardId::BoostedTree, "What * adds"),
            (CardId::SplitGain, "* gains the most from *"),
        ],
        "coefficients" => &[
            (CardId::VolatilityParameters, "The parameters of *"),
            (CardId::CoefficientTable, "* uses * of *"),
            (CardId::CoefficientPlot, "The largest coefficients"),
            (CardId::CoefficientPath, "The lasso's path"),
            (CardId::CoefficientComparison, "The models side by side"),
        ],
        "importance" => &[
            (CardId::Importance, "* relies most on *"),
            (CardId::Importance, "No feature clearly helps *"),
            (CardId::ImportanceTable, "Permutation importance"),
        ],
        "dependence" => &[
            (CardId::Dependence, "* stays at about *"),
            (CardId::Dependence, "* rises with @, from *"),
            (CardId::Dependence, "* falls as @ rises, from *"),
            (CardId::Dependence, "* goes from * where @ is *"),
            (CardId::DependenceTable, "Partial dependence"),
        ],
        "shapley" => &[
            (CardId::ShapleySummary, "* moves the predictions of *"),
            (CardId::ShapleySummary, "No feature moves the predictions of *"),
            (CardId::ShapleyTable, "Shapley values in summary"),
            (CardId::Breakdown, "For *, * predicts *"),
            (CardId::BreakdownTable, "Shapley values of *"),
        ],
        "selection" => &[
            (CardId::SelectionTimeline, "* kept * of *"),
            (CardId::SelectionCount, "How many features each refit kept"),
            (CardId::SelectionTable, "Features that were kept"),
        ],
        "predict" => {
            &[(CardId::Notes, "Notes on these rows"), (CardId::NewPredictions, "* predicts * for *")]
        }
        "notes" => &[
            (CardId::Assumptions, "Assumptions"),
            (CardId::Notes, "What was dropped, filled in, purged or failed"),
        ],
        "target" => &[
            (CardId::Target, "The classes of *"),
            (CardId::Target, "What is predicted"),
            (CardId::Target, "What is forecast"),
        ],
        "split" => &[
            (CardId::FoldPlot, "What each fit sees"),
            (CardId::FoldSizes, "The parts"),
            (CardId::FoldRows, "Validation window *"),
            (CardId::FoldRows, "Test fit *"),
        ],
        "recipe" => &[
            (CardId::RecipeSteps, "What each step does"),
            (CardId::RecipeEstimates, "What the step learned"),
            (CardId::RecipeOutput, "The table after step *"),
            (CardId::RecipeOutput, "The table that the models get"),
        ],
        "candidates" => &[(CardId::CandidateGrid, "*: *")],
        "false_winners" => &[(CardId::SimulatedStudy, "Study *"), (CardId::FalsePositiveRate, "With *")],
        "training_step" => &[
            (CardId::ForwardPass, "1. Forward"),
            (CardId::StepFit, "2. Loss: *"),
            (CardId::WeightUpdate, "3. Gradient and 4. Update"),
            (CardId::StepLoss, "The loss after *"),
        ],
        _ => &[],
    }
}

#[derive(Clone, Copy, Default)]
struct PatternMatch<'a> {
    /// The number of bytes that matched outside the wildcards `*` and `@`.
    literal_length: usize,
    /// The text that `@` matched.
    filter: &'a str,
}

/// Returns the most literal way in which `prefix` can start a title of the form `pattern`.
fn match_pattern<'a>(pattern: &str, prefix: &'a str) -> Option<PatternMatch<'a>> {
    let (literal, rest) = pattern.split_at(pattern.find(['#', '*', '@']).unwrap_or(pattern.len()));
    if literal.starts_with(prefix) {
        return Some(PatternMatch { literal_length: prefix.len(), filter: "" });
    }
    let (prefix, (wildcard, rest)) = (prefix.strip_prefix(literal)?, rest.split_at_checked(1)?);
    let matches = if wildcard == "#" {
        METRIC_LABELS.iter().filter_map(|label| match_pattern(&[label, rest].concat(), prefix)).collect_vec()
    } else {
        let match_rest = |end: usize| {
            let (text, remainder) = prefix.split_at_checked(end)?;
            let found = match_pattern(rest, remainder)?;
            Some(if wildcard == "@" { PatternMatch { filter: text, ..found } } else { found })
        };
        (1..=prefix.len()).filter_map(match_rest).collect()
    };
    let best = matches.into_iter().max_by_key(|found| found.literal_length)?;
    Some(PatternMatch { literal_length: literal.len() + best.literal_length, ..best })
}

/// Returns the current label of the parameter whose former label starts with `filter`, or else `filter`.
fn migrate_filter(id: CardId, filter: &str) -> String {
    let names_parameter = matches!(id, CardId::ScoreByParameter | CardId::ParameterByIteration);
    let prefix = filter.to_lowercase();
    let renamed =
        RENAMED_PARAMETERS.iter().filter(|(former, _)| names_parameter && former.starts_with(&prefix));
    renamed.exactly_one().map_or(filter, |&(_, current)| current).to_owned()
}

/// Returns the selectors of the cards of `view` whose titles could start with `prefix`. A wildcard matches any prefix,
/// so only the patterns with the longest literal match count.
pub(super) fn migrate_title_prefix(view: &str, prefix: &str) -> Vec<CardSelector> {
    // A selected period was appended to a title after a middle dot.
    let prefix: String = prefix.split(" ·").next().unwrap_or(prefix).chars().take(MAX_PREFIX_CHARS).collect();
    let matches = list_title_patterns(view)
        .iter()
        .filter_map(|&(id, pattern)| Some((id, match_pattern(pattern, &prefix)?)));
    matches
        .max_set_by_key(|(_, found)| found.literal_length)
        .into_iter()
        .map(|(id, found)| CardSelector { id: Some(id), filter: migrate_filter(id, found.filter) })
        .unique()
        .collect()
}

#[test]
fn title_prefixes_migrate_to_card_ids() {
    let cases = [
        ("overview", "Scores", "scores"),
        ("overview", "Scores · Jan 2022", "scores"),
        ("overview", "Cumulative", "cumulative_error"),
        ("overview", "ROC", "roc score_bars"),
        ("overview", "No such card", ""),
        ("outlook", "Do the misses", "residual_autocorrelation"),
        ("outlook", "Sales should be about 12", "forecast"),
        ("horizons", "The ranges' record", "coverage_by_horizon"),
        ("confusion", "At a cut-off of 0.5", "confusion_matrix"),
        ("tests", "Lasso against AR(1)", "selected_pair"),
        ("tests", "The running sums against AR(1)", "cumulative_loss_against_baseline/AR(1)"),
        ("tuning", "RMSE by", "score_by_parameter score_heat_map"),
        ("tuning", "MAE by learning", "score_by_parameter/learning"),
        ("tuning", "RMSE by cost of", "score_by_parameter/cost complexity"),
        ("search", "Least rows in a leaf by", "parameter_by_iteration/minimum leaf size"),
        ("tuning", "MAE by both", "score_heat_map"),
        ("search", "MAE by", "score_by_iteration"),
        ("search", "Penalty by", "parameter_by_iteration/Penalty"),
        ("search", "Before", "surrogate_mean"),
        ("training", "ROC AUC", "training_and_test_scores"),
        ("trees", "Learning curve", "learning_curve"),
        ("trees", "Forêt", "tree split_gain"),
        ("trees", "Forêt has 12 leaves", "tree"),
        ("coefficients", "Lasso uses", "coefficient_table"),
        ("split", "The parts", "fold_sizes"),
    ];
    for (view, prefix, expected) in cases {
        assert_eq!(migrate_title_prefix(view, prefix).iter().join(" "), expected, "{view}/{prefix}");
    }
}
