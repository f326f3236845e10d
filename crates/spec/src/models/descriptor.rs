//! What the rest of Holdout needs to know about a kind of model, apart from how to fit it.

use serde::{Deserialize, Serialize};

use super::{BatchingPolicy, CostModel, ModelKind};
use crate::schema::VariantSchema;

/// Everything about a kind of model that validation, forms, the scheduler and reports depend on.
#[derive(Debug)]
pub struct ModelDescriptor {
    /// Its name in JSON, its label, its help and its fields.
    pub schema: VariantSchema,
    /// Its entries in the page's menu of models.
    pub presets: &'static [ModelPreset],
    pub capabilities: Capabilities,
    pub cost: CostModel,
    pub batching: BatchingPolicy,
}

#[derive(Clone, Copy, Debug)]
pub struct ModelPreset {
    pub label: &'static str,
    /// A JSON object with the fields that differ from their defaults.
    pub fields: &'static str,
}

/// It has no `Default`, so that a new model has to state every property.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Capabilities {
    pub inputs: ModelInputs,
    /// If false, it needs rows in time order. Every model accepts a time series.
    pub supports_tabular: bool,
    pub supports_regression: bool,
    pub supports_classification: bool,
    /// If false, it can run when every row is a test row.
    pub needs_training_rows: bool,
    /// Whether its predictions can follow a trend beyond the range of the training targets.
    pub can_extrapolate: bool,
    pub forecast_mode: ForecastMode,
    pub role: Role,
    pub nesting: Nesting,
    pub runtime: Runtime,
}

/// The code and the weights that fitting a model or predicting with it needs. Each variant includes those before it.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Runtime {
    /// The workers that the page always loads.
    #[default]
    Core,
    /// The extended workers, which the page loads on demand.
    Extended,
    /// The extended workers and Chronos-2's weights.
    Pretrained,
}

/// What a model predicts from.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum ModelInputs {
    /// Nothing: a fit predicts the same for every row.
    None,
    /// The target's latest values. `ModelParams::count_target_lags` gives their number.
    TargetLags,
    /// The history of the target's column, up to the forecast origin.
    TargetHistory,
    /// Rows of features, after a recipe. Such a model has the field `recipe`.
    Features(FeatureEncoding),
    /// A column of the file that holds the predictions.
    Column,
    /// The predictions of other models.
    Members,
}

/// How the features are prepared for a model, after its recipe.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum FeatureEncoding {
    /// A numeric matrix: categories become dummy variables, and missing values are imputed.
    Numeric,
    /// Categories and missing values are passed as they are.
    Native,
}

/// Which steps up to the horizon one fit forecasts.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum ForecastMode {
    /// Only the horizon that it was trained for.
    Direct,
    /// Every step, with the same value.
    Flat,
    /// Every step, each with its prediction intervals.
    MultiStep,
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Role {
    /// It is tested against the baselines.
    Contender,
    /// A baseline, unless the experiment sets `compare.baselines`. `rule` completes "It did worse than simply …".
    Baseline { rule: Option<&'static str> },
}

/// How to find the models that are special cases of this one, for the Clark-West test. Of two linear models, the
/// one whose terms are a proper subset of the other's is nested in it.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Nesting {
    /// Only as `compare.nested` declares.
    None,
    /// Its only term is an intercept.
    Intercept,
    /// Its only term is the target's latest value.
    LatestValue,
    /// Its terms are an intercept and consecutive lags of the target.
    TargetLags,
    /// Its terms are the names of its coefficients.
    Coefficients,
    /// Every model of this kind is a special case of it.
    Extends(ModelKind),
}

impl Capabilities {
    pub fn uses_features(&self) -> bool {
        matches!(self.inputs, ModelInputs::Features(_))
    }

    pub fn is_multi_step(&self) -> bool {
        self.forecast_mode == ForecastMode::MultiStep
    }

    /// Whether purging removes training rows from it. A multi-step model reads the history up to each origin.
    pub fn is_affected_by_purging(&self) -> bool {
        self.needs_training_rows && !self.is_multi_step()
    }

    /// Whether a target with a trend has to be differenced for it.
    pub fn needs_differencing(&self) -> bool {
        self.uses_features() && self.supports_regression && !self.can_extrapolate
    }

    pub fn is_default_baseline(&self) -> bool {
        matches!(self.role, Role::Baseline { .. })
    }
}
