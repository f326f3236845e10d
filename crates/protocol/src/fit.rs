//! The request that fits candidates on folds, and its response.

use holdout_dataset::{DatasetRequest, FitWarnings, Fold};
use holdout_evaluation::{FoldMetrics, ForecastPath};
use holdout_spec::{
    Coefficient, Device, JsonPath, PenaltyPath, SeriesDiagnostics, TrainingHistory, Volatility, Workflow,
};

use indexmap::IndexMap;
use serde::{Deserialize, Serialize};

use crate::fit_error::FitError;
use crate::forest::{ForestShard, OutOfBagSums};

/// Fits some candidates of one model on some neighbouring folds.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct FitRequest {
    pub dataset: DatasetRequest,
    pub recipe_path: JsonPath,
    pub job: FitJob,
}

/// Together with the dataset's content, everything that a fit's outcome depends on.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct FitJob {
    pub seed: u64,
    pub workflows: Vec<Workflow>,
    pub folds: Vec<Fold>,
    /// Whether to collect diagnostics of the fit on the first fold.
    pub collect_diagnostics: bool,
    pub shard: ForestShard,
    /// Whether early stopping purges the rows before those that it holds out.
    pub is_purged: bool,
    /// A series model returns a forecast path from each row whose index is a multiple of this.
    pub path_stride: Option<usize>,
    pub device: Device,
}

#[derive(Clone, Debug, Default, Serialize, Deserialize)]
pub struct FitOutcome {
    /// For each workflow, its predictions of all the folds' rows in turn, or why it failed.
    #[serde(with = "raw_predictions")]
    pub predictions: Vec<Result<Vec<f64>, FitError>>,
    /// One for each row that `path_stride` selects.
    pub paths: Vec<ForecastPath>,
    pub diagnostics: FitDiagnostics,
    pub warnings: FitWarnings,
    /// For each workflow, the metrics of its large folds. Empty for regression, and for a shard of a forest.
    pub fold_metrics: Vec<FoldMetrics>,
    /// The same for `diagnostics.fitted`.
    pub training_metrics: FoldMetrics,
    /// The GPU was requested, and training fell back to the CPU.
    pub fell_back: bool,
}

mod raw_predictions {
    use serde::{Deserialize, Deserializer, Serialize, Serializer};

    use super::FitError;

    type Predictions = Result<Vec<f64>, FitError>;

    #[derive(Serialize, Deserialize)]
    struct Raw(#[serde(with = "holdout_table::raw")] Vec<f64>);

    pub fn serialize<S: Serializer>(all: &[Predictions], serializer: S) -> Result<S::Ok, S::Error> {
        Vec::from_iter(all.iter().map(|predictions| predictions.clone().map(Raw))).serialize(serializer)
    }

    pub fn deserialize<'de, D: Deserializer<'de>>(deserializer: D) -> Result<Vec<Predictions>, D::Error> {
        let all = Vec::<Result<Raw, FitError>>::deserialize(deserializer)?;
        Ok(all.into_iter().map(|predictions| predictions.map(|raw| raw.0)).collect())
    }
}

impl FitOutcome {
    pub fn from_error(job: &FitJob, error: FitError) -> Self {
        Self { predictions: vec![Err(error); job.workflows.len()], ..Self::default() }
    }

    pub fn estimate_size(&self) -> usize {
        let predictions: usize =
            self.predictions.iter().flatten().map(|predictions| predictions.len() + 4).sum();
        let paths: usize = self.paths.iter().map(|path| path.steps.len() + path.total.len() + 6).sum();
        let diagnostics = self.diagnostics.series.as_ref().map_or(0, |series| 6 * series.trend.len());
        32 + predictions
            + paths
            + diagnostics
            + 10 * self.fold_metrics.iter().map(Vec::len).sum::<usize>()
            + self.diagnostics.volatility.as_ref().map_or(0, |volatility| 5 * volatility.time.len())
            + self.diagnostics.fitted.len()
            + self.diagnostics.out_of_bag.sums.len()
            + self.diagnostics.trees.as_ref().map_or(0, |trees| trees.estimate_size())
            + 2 * self.diagnostics.ensemble_range.len()
            + 16 * self.diagnostics.coefficients.len()
    }
}

#[derive(Clone, Debug, Default, Serialize, Deserialize)]
pub struct FitDiagnostics {
    /// The predictions of the training rows.
    #[serde(with = "holdout_table::raw")]
    pub fitted: Vec<f64>,
    pub path: Option<PenaltyPath>,
    /// Importances are unnormalised gains, and there are no out-of-bag scores yet.
    pub trees: Option<Box<holdout_spec::TreeResults>>,
    pub out_of_bag: OutOfBagSums,
    pub coefficients: IndexMap<String, Coefficient>,
    pub training_history: Option<Box<TrainingHistory>>,
    /// For a bag of networks, the range of the members' predictions for the rows of all the folds.
    pub ensemble_range: Vec<[f64; 2]>,
    /// Of a series model's fit on all the rows.
    pub series: Option<SeriesDiagnostics>,
    pub volatility: Option<Volatility>,
}
