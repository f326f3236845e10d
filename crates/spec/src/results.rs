use holdout_table::{Assumption, Frequency};
use indexmap::IndexMap;
use serde::{Deserialize, Serialize};
use serde_json::{Map, Value};

use crate::{
    Backtest, Classes, Compare, Comparisons, Date, Dimension, ForecastPoint, FutureForecast, InSample,
    InSampleRows, Levels, Metric, ModelInputs, ModelKind, Partition, PenaltyPath, Prediction, PredictionGrid,
    SelectionRule, SignificanceTests, TrainingHistory, Volatility,
};

/// The results of a run. While it is in progress, unfinished models have no test scores.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Results {
    pub version: u32,
    pub title: String,
    pub target: TargetInfo,
    pub metrics: Vec<Metric>,
    pub compare: Compare,
    pub rows: RowCounts,
    pub test: TestRows,
    #[serde(default)]
    #[serde(rename = "judging")]
    pub evaluation: EvaluationInfo,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    #[serde(rename = "seen")]
    pub in_sample: Option<InSample<InSampleRows>>,
    /// With the target values of the rows that are plotted on it.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    #[serde(rename = "canvas")]
    pub prediction_grid: Option<(PredictionGrid, Vec<f64>)>,
    pub models: IndexMap<String, ModelResults>,
    /// The model with the best resampled score.
    pub chosen: Option<String>,
    pub comparisons: Comparisons,
    /// Absent until the run has ended, and for a single model unless `compare.times` is set.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    #[serde(rename = "evidence")]
    pub significance: Option<SignificanceTests>,
    /// The scores and tests of the test rows from `compare.from` to `compare.to` alone.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub period: Option<Box<Results>>,
    /// Beyond the last row, by the chosen model.
    #[serde(default)]
    pub forecast: Vec<ForecastPoint>,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    #[serde(rename = "outlook")]
    pub future_forecast: Option<FutureForecast>,
    /// With a list of horizons, each one's results. The tests and scores above are then those of the shortest.
    #[serde(default, skip_serializing_if = "IndexMap::is_empty")]
    pub horizons: IndexMap<String, Results>,
    pub notes: Vec<String>,
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub assumptions: Vec<Assumption>,
    pub run: RunInfo,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct TargetInfo {
    pub label: String,
    pub horizon: usize,
    pub frequency: Frequency,
    /// False if training targets were allowed to overlap the assessment rows.
    pub purged: bool,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub classes: Option<Classes>,
    #[serde(default, skip_serializing_if = "Levels::is_empty")]
    pub levels: Levels,
}

/// How the scores were computed.
#[derive(Clone, Copy, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct EvaluationInfo {
    /// The rows are tabular, not periods of a time series.
    pub is_table: bool,
    pub threshold: f64,
    pub select: SelectionRule,
    /// The results contain no information from the test rows.
    pub hides_test: bool,
    /// A series was resampled at random.
    pub leaks: bool,
    /// The ratio of a resample's validation rows to its training rows.
    #[serde(rename = "assessed_share")]
    pub assessment_ratio: f64,
    #[serde(default)]
    pub seed: u64,
    /// The test rows are a sub-period that was selected post hoc.
    #[serde(default)]
    #[serde(rename = "after_the_fact")]
    pub is_post_hoc: bool,
}

#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
pub struct RowCounts {
    pub usable: usize,
    pub train: usize,
    pub test: usize,
    pub resamples: usize,
}

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct TestRows {
    pub time: Vec<Date>,
    /// 1-based row numbers.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub row: Vec<usize>,
    /// For classification, indices into the class names.
    pub actual: Vec<f64>,
    /// The directional accuracy that forecasting the training mean gets.
    pub direction_of_mean: Option<f64>,
    /// The target's latest known value at each origin, which is the reference for directions.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub latest: Vec<Option<f64>>,
    /// If entire groups were held out, each row's 0-based group index.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub group: Vec<u32>,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct ModelResults {
    pub model: ModelKind,
    /// Whether Chronos-2 makes or contributes to its predictions.
    #[serde(default, skip_serializing_if = "std::ops::Not::not")]
    pub is_pretrained: bool,
    pub status: Status,
    pub params: Map<String, Value>,
    pub tuned: Vec<Dimension>,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub search: Option<crate::SearchResults>,
    pub candidates: Vec<CandidateResults>,
    /// The index of the selected candidate.
    pub best: Option<usize>,
    pub resampled: IndexMap<Metric, Estimate>,
    pub test: IndexMap<Metric, f64>,
    pub train: IndexMap<Metric, f64>,
    /// The models that are special cases of this one.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub nests: Vec<String>,
    /// For classes, the event's probability.
    pub predictions: Vec<f64>,
    /// With more than two classes, the probability of each, in row-major order.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub probabilities: Vec<f64>,
    /// Counts of the test rows, by actual and then by predicted class.
    #[serde(default, skip_serializing_if = "IndexMap::is_empty")]
    pub confusion: IndexMap<String, IndexMap<String, usize>>,
    /// The score on each resample, unless they are pooled.
    #[serde(default, skip_serializing_if = "IndexMap::is_empty")]
    pub folds: IndexMap<Metric, Vec<Option<f64>>>,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    #[serde(rename = "seen")]
    pub in_sample: Option<InSample<Vec<f64>>>,
    /// Its predictions at the points of `Results::prediction_grid`.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    #[serde(rename = "surface")]
    pub grid_predictions: Vec<f64>,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub path: Option<PenaltyPath>,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub trees: Option<crate::TreeResults>,
    /// Of a model that forecasts every step up to the horizon.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub backtest: Option<Backtest>,
    /// Beyond the last row.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub forecast: Vec<ForecastPoint>,
    /// The sum over that forecast, if it has every step.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub total: Option<Prediction>,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub volatility: Option<Volatility>,
    #[serde(default, skip_serializing_if = "IndexMap::is_empty")]
    pub coefficients: IndexMap<String, Coefficient>,
    /// The training loss at each epoch of the first test fit, on the standardized target.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub loss_curve: Vec<f64>,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    #[serde(rename = "learning")]
    pub training_history: Option<TrainingHistory>,
    /// For each test row, the lowest and the highest prediction in a bag of networks.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    #[serde(rename = "spread")]
    pub ensemble_range: Vec<[f64; 2]>,
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Status {
    #[default]
    Resampling,
    Testing,
    Done,
    Failed,
}

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct CandidateResults {
    pub params: Map<String, Value>,
    /// Its value for each of the model's `tuned` parameters.
    pub point: Vec<Value>,
    /// Empty if the candidate failed.
    pub metrics: IndexMap<Metric, Estimate>,
    /// For tabular data, its scores on the training rows.
    #[serde(default, skip_serializing_if = "IndexMap::is_empty")]
    pub train: IndexMap<Metric, f64>,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    #[serde(rename = "course")]
    pub search_history: Option<crate::SearchHistory>,
}

#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
pub struct Estimate {
    pub mean: f64,
    pub std_err: Option<f64>,
    pub n: usize,
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Coefficient {
    pub estimate: f64,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub std_error: Option<f64>,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub statistic: Option<f64>,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub p_value: Option<f64>,
    /// The 95% interval.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub interval: Option<[f64; 2]>,
    /// The feature's standard deviation in the training rows. None for an intercept.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    #[serde(rename = "spread")]
    pub feature_std_dev: Option<f64>,
}

#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
pub struct RunInfo {
    /// The device that trained the networks. `gpu` only if it trained them all.
    pub device: Device,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub reason: Option<DeviceReason>,
}

/// Why that device was selected.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum DeviceReason {
    Chosen,
    #[serde(rename = "little_work")]
    BelowGpuThreshold,
    #[serde(rename = "much_work")]
    AboveGpuThreshold,
    NoGpu,
    GpuLost,
}

impl RunInfo {
    /// Such as `the CPU, because it was chosen`.
    pub fn format_device(self) -> String {
        let because = self.reason.map_or("", |reason| match reason {
            DeviceReason::Chosen => ", because it was selected",
            DeviceReason::BelowGpuThreshold => ", because the job is too small to benefit from a GPU",
            DeviceReason::AboveGpuThreshold => ", because the job is large enough to benefit from it",
            DeviceReason::NoGpu => ", because no GPU was available",
            DeviceReason::GpuLost => ", because the GPU became unavailable during the run",
        });
        format!("the {}{because}", if self.device == Device::Gpu { "GPU" } else { "CPU" })
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Device {
    Cpu,
    Gpu,
}

impl ModelResults {
    /// The results of a model that has not been fitted yet.
    pub fn new(model: ModelKind) -> Self {
        Self {
            model,
            is_pretrained: false,
            status: Status::default(),
            params: Map::new(),
            tuned: Vec::new(),
            search: None,
            candidates: Vec::new(),
            best: None,
            resampled: IndexMap::new(),
            test: IndexMap::new(),
            train: IndexMap::new(),
            nests: Vec::new(),
            predictions: Vec::new(),
            probabilities: Vec::new(),
            confusion: IndexMap::new(),
            folds: IndexMap::new(),
            in_sample: None,
            grid_predictions: Vec::new(),
            path: None,
            trees: None,
            backtest: None,
            forecast: Vec::new(),
            total: None,
            volatility: None,
            coefficients: IndexMap::new(),
            loss_curve: Vec::new(),
            training_history: None,
            ensemble_range: Vec::new(),
        }
    }

    pub fn set_training_history(&mut self, history: Option<TrainingHistory>) {
        self.loss_curve = history.as_ref().map(|history| history.train.loss.clone()).unwrap_or_default();
        self.training_history = history;
    }

    /// Whether it is the majority-class baseline, which ignores the study's threshold.
    pub fn ignores_threshold(&self) -> bool {
        self.model.capabilities().inputs == ModelInputs::None
    }

    /// Returns the classification threshold of this model, given the study's `threshold`.
    pub fn resolve_threshold(&self, threshold: f64) -> f64 {
        if self.ignores_threshold() { 0.5 } else { threshold }
    }
}

impl Results {
    /// Results without test rows, models or notes.
    pub fn new(
        title: &str,
        target: TargetInfo,
        metrics: &[Metric],
        compare: &Compare,
        rows: RowCounts,
        run: RunInfo,
    ) -> Self {
        Self {
            version: crate::FORMAT_VERSION,
            title: title.into(),
            target,
            metrics: metrics.into(),
            compare: compare.clone(),
            rows,
            run,
            test: TestRows::default(),
            evaluation: EvaluationInfo::default(),
            in_sample: None,
            prediction_grid: None,
            models: IndexMap::new(),
            chosen: None,
            comparisons: Comparisons::new(),
            significance: None,
            period: None,
            forecast: Vec::new(),
            future_forecast: None,
            horizons: IndexMap::new(),
            notes: Vec::new(),
            assumptions: Vec::new(),
        }
    }

    /// The models that have been tested, best first by the first metric.
    pub fn rank_models(&self) -> Vec<(&str, &ModelResults)> {
        let metric = self.metrics[0];
        let loss = |model: &ModelResults| {
            self.get_score(model, metric).map_or(f64::INFINITY, |score| metric.as_loss(score))
        };
        let done = self.models.iter().filter(|(_, model)| model.status == Status::Done);
        let mut ranked: Vec<_> = done.map(|(name, model)| (name.as_str(), model)).collect();
        ranked.sort_by(|a, b| loss(a.1).total_cmp(&loss(b.1)));
        ranked
    }

    /// The test score, or the resampled score while the test results are hidden.
    pub fn get_score(&self, model: &ModelResults, metric: Metric) -> Option<f64> {
        if self.evaluation.hides_test {
            Some(model.resampled.get(&metric)?.mean)
        } else {
            model.test.get(&metric).copied()
        }
    }

    /// The row numbers, the targets and `model`'s predictions of one partition.
    pub fn get_partition<'a>(
        &'a self,
        model: &'a ModelResults,
        partition: Partition,
    ) -> Option<(&'a [usize], &'a [f64], &'a [f64])> {
        let in_sample = self.in_sample.as_ref().zip(model.in_sample.as_ref());
        let (rows, actual, predicted) = match (partition, in_sample) {
            (Partition::Test, _) if model.probabilities.is_empty() => {
                (&self.test.row, &self.test.actual, &model.predictions)
            }
            (Partition::Test, _) => (&self.test.row, &self.test.actual, &model.probabilities),
            (Partition::Train, Some((rows, predictions))) => {
                (&rows.train.row, &rows.train.actual, &*predictions.train)
            }
            (Partition::Resampled, Some((rows, predictions))) => {
                (&rows.resampled.row, &rows.resampled.actual, &*predictions.resampled)
            }
            (_, None) => return None,
        };
        (!predicted.is_empty()).then_some((rows, actual, predicted))
    }

    /// Without the predictions of training and resampled rows, which are most of its size.
    pub fn without_in_sample_predictions(&self) -> Self {
        let mut stripped = Self { in_sample: None, ..self.clone() };
        stripped.models.values_mut().for_each(|model| model.in_sample = None);
        stripped.horizons.values_mut().for_each(|results| *results = results.without_in_sample_predictions());
        stripped
    }

    pub fn is_baseline(&self, name: &str) -> bool {
        self.compare.baselines.iter().any(|baseline| baseline == name)
    }

    pub fn is_complete(&self) -> bool {
        self.models.values().all(|model| matches!(model.status, Status::Done | Status::Failed))
    }
}
