use serde::{Deserialize, Serialize};

use crate::{
    ArimaForm, Boost, Capabilities, Chronos, DecisionTree, EtsForm, Forest, Garch, Knn, Linear,
    ModelDescriptor, ModelInputs, ModelKind, NaiveBayes, Network, RemainderModel, Step, Transform,
};

/// The parameters of a model, with none left to tune.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(tag = "model", rename_all = "snake_case")]
pub enum ModelParams {
    Naive,
    Mean,
    Ar {
        order: usize,
    },
    Garch(Garch),
    Linear(Linear),
    Logistic(Linear),
    Lda,
    Qda,
    NaiveBayes(NaiveBayes),
    Knn(Knn),
    Tree(DecisionTree),
    Forest(Forest),
    Boost(Boost),
    Mlp(Network),
    Lstm(Network),
    Saint(Network),
    Autoint(Network),
    Chronos(Chronos),
    /// Its members are in the [`crate::ModelSpec`].
    Combination,
    /// External forecasts, read from a column.
    Supplied {
        column: String,
    },
    #[serde(untagged)]
    Series(SeriesModel),
}

/// A model that reads the target's series, and forecasts every step with its intervals.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
pub struct SeriesModel {
    #[serde(flatten)]
    pub method: SeriesMethod,
    pub box_cox: Option<f64>,
}

#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
#[serde(tag = "model", rename_all = "snake_case")]
pub enum SeriesMethod {
    Auto {
        ignore_outliers: bool,
        #[serde(default, skip_serializing_if = "std::ops::Not::not")]
        pretrained: bool,
    },
    SeasonalNaive,
    Drift,
    Theta,
    Ets(EtsForm),
    Arima(ArimaForm),
    Stl {
        rest: RemainderModel,
    },
    Intermittent,
}

impl ModelParams {
    pub fn kind(&self) -> ModelKind {
        match self {
            Self::Naive => ModelKind::Naive,
            Self::Mean => ModelKind::Mean,
            Self::Ar { .. } => ModelKind::Ar,
            Self::Garch(_) => ModelKind::Garch,
            Self::Linear(_) => ModelKind::Linear,
            Self::Logistic(_) => ModelKind::Logistic,
            Self::Lda => ModelKind::Lda,
            Self::Qda => ModelKind::Qda,
            Self::NaiveBayes(_) => ModelKind::NaiveBayes,
            Self::Knn(_) => ModelKind::Knn,
            Self::Tree(_) => ModelKind::Tree,
            Self::Forest(_) => ModelKind::Forest,
            Self::Boost(_) => ModelKind::Boost,
            Self::Mlp(_) => ModelKind::Mlp,
            Self::Lstm(_) => ModelKind::Lstm,
            Self::Saint(_) => ModelKind::Saint,
            Self::Autoint(_) => ModelKind::Autoint,
            Self::Chronos(_) => ModelKind::Chronos,
            Self::Combination => ModelKind::Combination,
            Self::Supplied { .. } => ModelKind::Supplied,
            Self::Series(series) => match series.method {
                SeriesMethod::Auto { .. } => ModelKind::Auto,
                SeriesMethod::SeasonalNaive => ModelKind::SeasonalNaive,
                SeriesMethod::Drift => ModelKind::Drift,
                SeriesMethod::Theta => ModelKind::Theta,
                SeriesMethod::Ets(_) => ModelKind::Ets,
                SeriesMethod::Arima(_) => ModelKind::Arima,
                SeriesMethod::Stl { .. } => ModelKind::Stl,
                SeriesMethod::Intermittent => ModelKind::Intermittent,
            },
        }
    }

    pub fn descriptor(&self) -> &'static ModelDescriptor {
        self.kind().descriptor()
    }

    pub fn capabilities(&self) -> &'static Capabilities {
        self.kind().capabilities()
    }

    /// How many of the target's latest values it reads as inputs.
    pub fn count_target_lags(&self) -> usize {
        match *self {
            Self::Ar { order } => order,
            _ => usize::from(self.capabilities().inputs == ModelInputs::TargetLags),
        }
    }

    /// Whether it needs Chronos-2's weights.
    pub fn is_pretrained(&self) -> bool {
        matches!(
            self,
            Self::Chronos(_)
                | Self::Series(SeriesModel { method: SeriesMethod::Auto { pretrained: true, .. }, .. })
        )
    }

    /// Estimates one worker's seconds for one prediction from a fit on `row_count` rows.
    pub fn estimate_prediction_seconds(&self, row_count: f64, horizon: f64) -> f64 {
        let pretrained_series_count =
            usize::from(self.is_pretrained()) + self.iter_covariate_columns().count();
        (self.descriptor().cost.prediction_seconds)(row_count, horizon)
            + pretrained_series_count as f64 * Chronos::estimate_seconds(row_count, horizon)
    }

    /// Iterates over the columns that it reads as they are, without features.
    pub fn iter_covariate_columns(&self) -> impl Iterator<Item = &String> {
        let chronos = if let Self::Chronos(chronos) = self { Some(chronos) } else { None };
        chronos
            .into_iter()
            .flat_map(|chronos| chronos.past_covariates.iter().chain(&chronos.known_covariates))
    }

    pub fn as_network(&self) -> Option<&Network> {
        match self {
            Self::Mlp(network) | Self::Lstm(network) | Self::Saint(network) | Self::Autoint(network) => {
                Some(network)
            }
            _ => None,
        }
    }
}

/// A recipe and a model, ready to be fitted.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Workflow {
    pub recipe: Vec<Step>,
    #[serde(default)]
    pub transform: Transform,
    #[serde(flatten)]
    pub model: ModelParams,
}

impl Workflow {
    /// Returns the runtime that serves all of `workflows`.
    pub fn get_runtime<'a>(workflows: impl IntoIterator<Item = &'a Self>) -> crate::Runtime {
        let runtimes = workflows.into_iter().map(|workflow| match workflow.model.is_pretrained() {
            true => crate::Runtime::Pretrained,
            false => workflow.model.capabilities().runtime,
        });
        runtimes.max().unwrap_or_default()
    }

    /// How many of the target's latest values the model or the inverse of its transform needs at each origin.
    pub fn count_target_lags(&self) -> usize {
        self.model.count_target_lags().max(self.transform.is_difference().into())
    }
}
