//! The forecast beyond the last row, and its backtest.

use std::collections::BTreeMap;

use indexmap::IndexMap;
use serde::{Deserialize, Serialize};

use crate::Date;

/// The maximum number of periods that a forecast extends beyond the last row.
pub const MAX_FORECAST_STEPS: usize = 10_000;

/// A forecast value and its intervals.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Prediction {
    pub value: f64,
    /// Present if `value` is the median of a forecast that was transformed back, and so differs from its mean.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub mean: Option<f64>,
    pub lower80: f64,
    pub upper80: f64,
    pub lower95: f64,
    pub upper95: f64,
    /// The quantiles of the other [`crate::Levels`], by name.
    #[serde(flatten)]
    pub quantiles: IndexMap<String, f64>,
}

impl Prediction {
    pub fn from_ascending([lower95, lower80, value, upper80, upper95]: [f64; 5]) -> Self {
        Self { value, lower80, upper80, lower95, upper95, ..Self::default() }
    }

    pub fn to_ascending(&self) -> [f64; 5] {
        [self.lower95, self.lower80, self.value, self.upper80, self.upper95]
    }

    pub fn get_mean(&self) -> f64 {
        self.mean.unwrap_or(self.value)
    }

    /// Returns the quantile `name`, such as `lower80` or `q0.1`.
    pub fn get_quantile(&self, name: &str) -> Option<f64> {
        match name {
            "lower80" => Some(self.lower80),
            "upper80" => Some(self.upper80),
            "lower95" => Some(self.lower95),
            "upper95" => Some(self.upper95),
            _ => self.quantiles.get(name).copied(),
        }
    }
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct ForecastPoint {
    pub time: Date,
    #[serde(flatten)]
    pub prediction: Prediction,
}

/// The metadata of the forecast beyond the last row.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct FutureForecast {
    /// The name of the model that made it.
    pub model: String,
    /// The sum of the means of all its steps, from series models.
    pub total: Option<Prediction>,
    pub history: History,
    /// From a series model.
    pub diagnostics: Option<SeriesDiagnostics>,
    /// `None` in stored results that do not record it.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub measure: Option<TargetMeasure>,
    /// The currency, percent sign or unit of the target.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub unit: Option<String>,
    /// The unit of each regressor that has one.
    #[serde(default, skip_serializing_if = "BTreeMap::is_empty")]
    pub covariate_units: BTreeMap<String, String>,
    /// Present if the forecast is that of a scenario.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub base: Option<BaseForecast>,
}

/// The forecast without a scenario's future values.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct BaseForecast {
    /// One for each step.
    pub values: Vec<f64>,
    pub total: Option<f64>,
    /// The regressors whose future values the scenario sets.
    pub columns: Vec<String>,
}

/// Whether the values of several periods can be added up.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum TargetMeasure {
    /// A flow, such as sales, whose total is meaningful.
    Amount,
    /// A price, a temperature, a percentage or a running total.
    Level,
}

/// The target's latest periods, up to its last known value.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct History {
    pub time: Vec<Date>,
    pub value: Vec<Option<f64>>,
}

impl History {
    pub const MAX_PERIODS: usize = 20_000;
}

/// Diagnostics of a series model's final fit. Its vectors are aligned with `History`.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct SeriesDiagnostics {
    /// The models that are averaged, such as `ETS(M,Ad,M)`; one entry for a single model.
    pub members: Vec<String>,
    /// The coefficient of each regressor.
    pub effects: Vec<Effect>,
    /// Each regressor that went unused, and the reason.
    pub unused: Vec<(String, String)>,
    pub trend: Vec<f64>,
    pub seasons: Vec<Season>,
    /// Whether the seasons are factors around 1, rather than amounts around 0.
    pub multiplicative: bool,
    pub residuals: Vec<Option<f64>>,
    pub residual_checks: Option<ResidualChecks>,
    pub findings: Vec<Anomaly>,
    /// The periods that the fit treated as missing because they are outliers.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub ignored: Vec<Date>,
    /// Every regressor that the model was given.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub regressors: Vec<RegressorInfo>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum RegressorKind {
    /// A column of the file, or a calendar term.
    Covariate,
    /// One of a country's holidays.
    PublicHoliday,
    /// An event or a holiday that the user named.
    Event,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct RegressorInfo {
    pub name: String,
    pub kind: RegressorKind,
    /// Whether all its past values are 0 or 1.
    pub is_flag: bool,
    /// Its value at each step of the forecast.
    pub future: Vec<f64>,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Effect {
    pub name: String,
    pub estimate: f64,
    pub std_error: f64,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Season {
    pub period: usize,
    pub values: Vec<f64>,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct ResidualChecks {
    /// At lags 1, 2, 3…
    pub autocorrelation: Vec<f64>,
    /// The autocorrelation of white noise is within this distance of zero at 95% of the lags.
    pub bound: f64,
    /// The p-value of the Ljung-Box test over those lags.
    pub ljung_box: f64,
}

/// An irregularity in the history that the user should review.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
#[serde(tag = "kind", rename_all = "snake_case")]
pub enum Anomaly {
    Incomplete { time: Date, value: f64, expected: f64 },
    Outlier { time: Date, value: f64, expected: f64 },
    LevelShift { time: Date, change: f64 },
}

/// A model's accuracy from the test origins, at every step up to the horizon.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Backtest {
    pub origins: usize,
    pub overall: BacktestMetrics,
    /// One, two, three… periods ahead. None where no value is known.
    pub steps: Vec<Option<BacktestMetrics>>,
    /// Some of the forecasts, which do not overlap.
    pub paths: Vec<Vec<ForecastPoint>>,
}

#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
pub struct BacktestMetrics {
    pub count: usize,
    pub mae: f64,
    /// The mean absolute value of the actual values.
    pub level: f64,
    /// The number of actual values inside the 80% and the 95% intervals. None for a model without intervals.
    #[serde(rename = "held")]
    pub coverage_counts: Option<[usize; 2]>,
    /// The mean pinball loss over all the reported quantiles and the median. None for a model without intervals.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub pinball: Option<f64>,
}
