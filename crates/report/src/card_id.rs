//! The stable identifiers of cards.

macro_rules! declare_card_ids {
    ($($variant:ident = $name:literal,)*) => {
        /// Identifies a card within its view, whatever its title. Cards that repeat for each model, class or
        /// parameter share an id.
        #[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
        pub enum CardId {
            $($variant,)*
        }

        impl CardId {
            pub const ALL: &[Self] = &[$(Self::$variant,)*];

            /// The id's name in lesson files. Stored lessons depend on it.
            pub fn name(self) -> &'static str {
                match self {
                    $(Self::$variant => $name,)*
                }
            }
        }
    };
}

declare_card_ids! {
    Activation = "activation",
    AllCandidates = "all_candidates",
    Assumptions = "assumptions",
    Attention = "attention",
    Autocorrelation = "autocorrelation",
    Backtest = "backtest",
    BacktestScores = "backtest_scores",
    BaselineTests = "baseline_tests",
    BoostedTree = "boosted_tree",
    BoostingResiduals = "boosting_residuals",
    Breakdown = "breakdown",
    BreakdownTable = "breakdown_table",
    Calibration = "calibration",
    CandidateGrid = "candidate_grid",
    CellRows = "cell_rows",
    ClarkWestTests = "clark_west_tests",
    ClassMeans = "class_means",
    CoefficientComparison = "coefficient_comparison",
    CoefficientPath = "coefficient_path",
    CoefficientPlot = "coefficient_plot",
    CoefficientTable = "coefficient_table",
    ColumnSummary = "column_summary",
    Columns = "columns",
    ConfidenceSet = "confidence_set",
    ConfusionMatrix = "confusion_matrix",
    Correlations = "correlations",
    CoverageByHorizon = "coverage_by_horizon",
    CumulativeError = "cumulative_error",
    CumulativeLossAgainstBaseline = "cumulative_loss_against_baseline",
    CumulativeLossDifferential = "cumulative_loss_differential",
    Dependence = "dependence",
    DependenceTable = "dependence_table",
    Design = "design",
    DifferenceIntervals = "difference_intervals",
    DirectionTests = "direction_tests",
    DirectionalAccuracy = "directional_accuracy",
    Distribution = "distribution",
    EnsembleRange = "ensemble_range",
    ErrorByHorizon = "error_by_horizon",
    ExpectedImprovement = "expected_improvement",
    FalsePositiveRate = "false_positive_rate",
    Features = "features",
    FittedValues = "fitted_values",
    Flexibility = "flexibility",
    FoldDifferences = "fold_differences",
    FoldPlot = "fold_plot",
    FoldRows = "fold_rows",
    FoldScores = "fold_scores",
    FoldSizes = "fold_sizes",
    FoldTable = "fold_table",
    Forecast = "forecast",
    ForecastAndActual = "forecast_and_actual",
    ForecastTable = "forecast_table",
    ForwardPass = "forward_pass",
    Growth = "growth",
    HorizonTable = "horizon_table",
    Importance = "importance",
    ImportanceTable = "importance_table",
    IntervalChart = "interval_chart",
    LargestResiduals = "largest_residuals",
    LayerShapes = "layer_shapes",
    LearningCurve = "learning_curve",
    LossCurves = "loss_curves",
    LossDifferential = "loss_differential",
    MaeBars = "mae_bars",
    Method = "method",
    MetricCurves = "metric_curves",
    ModelForecasts = "model_forecasts",
    NetworkDiagram = "network_diagram",
    NewPredictions = "new_predictions",
    Notes = "notes",
    Notice = "notice",
    ObservedAndPredicted = "observed_and_predicted",
    OutOfBagCurve = "out_of_bag_curve",
    OutOfBagScores = "out_of_bag_scores",
    PairwiseTests = "pairwise_tests",
    ParameterByIteration = "parameter_by_iteration",
    PinnedConfusionMatrix = "pinned_confusion_matrix",
    PrecisionRecall = "precision_recall",
    ProbabilityHistogram = "probability_histogram",
    RaceScores = "race_scores",
    RaceSize = "race_size",
    RecipeEstimates = "recipe_estimates",
    RecipeOutput = "recipe_output",
    RecipeSteps = "recipe_steps",
    RelativeErrors = "relative_errors",
    Reliability = "reliability",
    ResidualAutocorrelation = "residual_autocorrelation",
    ResidualHistogram = "residual_histogram",
    Residuals = "residuals",
    RmseBars = "rmse_bars",
    Roc = "roc",
    RunHistory = "run_history",
    Saturation = "saturation",
    Scatter = "scatter",
    ScoreBars = "score_bars",
    ScoreByIteration = "score_by_iteration",
    ScoreByParameter = "score_by_parameter",
    ScoreHeatMap = "score_heat_map",
    ScoreIntervals = "score_intervals",
    Scores = "scores",
    ScoresByHorizon = "scores_by_horizon",
    SearchSummary = "search_summary",
    Seasonality = "seasonality",
    SelectedCandidate = "selected_candidate",
    SelectedPair = "selected_pair",
    SelectionCount = "selection_count",
    SelectionTable = "selection_table",
    SelectionTimeline = "selection_timeline",
    Series = "series",
    ShapleySummary = "shapley_summary",
    ShapleyTable = "shapley_table",
    SimulatedStudy = "simulated_study",
    SplitGain = "split_gain",
    StepFit = "step_fit",
    StepLoss = "step_loss",
    SurrogateMean = "surrogate_mean",
    SurrogateUncertainty = "surrogate_uncertainty",
    Target = "target",
    TestForecasts = "test_forecasts",
    TopCandidates = "top_candidates",
    TrainingAndTestChart = "training_and_test_chart",
    TrainingAndTestScores = "training_and_test_scores",
    Tree = "tree",
    Trend = "trend",
    UnreadCells = "unread_cells",
    Volatility = "volatility",
    VolatilityParameters = "volatility_parameters",
    WeightUpdate = "weight_update",
    Workload = "workload",
}

impl CardId {
    pub fn from_name(name: &str) -> Option<Self> {
        Self::ALL.iter().copied().find(|id| id.name() == name)
    }
}

#[test]
fn every_card_id_has_a_unique_name() {
    for &id in CardId::ALL {
        assert_eq!(CardId::from_name(id.name()), Some(id));
    }
}
