use std::collections::BTreeMap;

use holdout_table::{DAY, Frequency, ReadOptions, TimeOptions, Timestamp};
use serde::{Deserialize, Serialize};

use crate::one_or_many::deserialize_one_or_many;
use crate::{
    Event, ExperimentJson, FutureValue, Levels, Metric, ModelSpec, Resampling, Selection, Split, Transform,
};

/// A validated experiment. [`crate::ExperimentJson::validate`] builds one.
#[derive(Clone, Debug)]
pub struct Experiment {
    pub title: String,
    pub seed: u64,
    pub dataset: DatasetSpec,
    pub split: Split,
    pub resampling: Option<Resampling>,
    pub models: Vec<ModelSpec>,
    /// The first metric selects the best candidate.
    pub metrics: Vec<Metric>,
    pub compare: Compare,
    pub select: SelectionRule,
    pub threshold: f64,
    pub hide_test: bool,
    /// `compare.common_rows`: external forecasts are compared on the rows that all of them have, however few.
    pub uses_common_rows: bool,
    /// As it was written. Some defaults can be resolved only once the target's type is known.
    pub document: ExperimentJson,
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum SelectionRule {
    #[default]
    Best,
    OneStdErr,
}

/// The part of an experiment that turns a table into features and a target.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct DatasetSpec {
    pub data: Data,
    pub derive: Vec<Derivation>,
    pub target: Target,
    pub features: Option<Vec<Feature>>,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Data {
    pub source: String,
    #[serde(default)]
    pub read: ReadOptions,
    /// A formula that is true for the rows of the file to keep.
    pub filter: Option<String>,
    /// Empty for tabular data.
    #[serde(default)]
    pub time: String,
    #[serde(default)]
    pub periods: TimeOptions,
    pub from: Option<Date>,
    pub to: Option<Date>,
    pub drop: Vec<String>,
    #[serde(default)]
    pub ids: Vec<String>,
    /// Columns that stay features although they look like a row ID or a copy of the target.
    #[serde(default)]
    pub keep: Vec<String>,
}

impl Data {
    /// The value of `time` for rows that have no dates and are in sequence.
    pub const ROW_NUMBERS: &str = "(row number)";

    pub fn is_series(&self) -> bool {
        !self.time.is_empty()
    }
}

/// A date that is written as ISO text, or as `row 12` where the rows have no dates.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
#[serde(try_from = "String", into = "String")]
pub struct Date(pub Timestamp, pub(crate) bool);

impl Date {
    pub fn new(timestamp: Timestamp, frequency: Frequency) -> Self {
        Self(timestamp, frequency == Frequency::Numbered)
    }

    /// The timestamp as an inclusive upper bound: a date covers its entire day.
    pub fn as_end(self, frequency: Frequency) -> Timestamp {
        let is_day = self.0.0 % DAY == 0 && frequency != Frequency::Numbered;
        if is_day { Timestamp(self.0.0 + 86_399) } else { self.0 }
    }
}

impl TryFrom<String> for Date {
    type Error = String;

    fn try_from(text: String) -> Result<Self, String> {
        let date = match text.strip_prefix("row ") {
            Some(row) => row.parse::<u32>().ok().map(|row| Self(Timestamp(row.into()), true)),
            None => text.parse().ok().map(|timestamp| Self(timestamp, false)),
        };
        date.ok_or_else(|| format!("\"{text}\" is not a date"))
    }
}

impl From<Date> for String {
    fn from(date: Date) -> Self {
        if date.1 { Frequency::Numbered.format_label(date.0) } else { date.0.to_string() }
    }
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(tag = "transform", rename_all = "snake_case")]
pub enum Derivation {
    PctChange(Derived),
    Diff(Derived),
    Log(Derived),
    LogDiff(Derived),
    FredCodes { r#override: BTreeMap<String, u8> },
    Ignore { from: String, time: Date },
    Formula { name: String, formula: String },
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Derived {
    pub from: String,
    pub name: Option<String>,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Target {
    pub column: String,
    /// In ascending order.
    #[serde(rename = "horizon", deserialize_with = "deserialize_one_or_many")]
    pub horizons: Vec<usize>,
    pub aggregate: Aggregate,
    pub multiply: f64,
    /// The default for models that use features and set no `transform`.
    #[serde(default)]
    pub transform: Transform,
    #[serde(default, deserialize_with = "deserialize_one_or_many")]
    pub seasons: Vec<usize>,
    pub ahead: Option<usize>,
    #[serde(default, skip_serializing_if = "Levels::is_empty")]
    pub levels: Levels,
    pub label: Option<String>,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub measure: Option<crate::TargetMeasure>,
    pub r#as: Option<TargetKind>,
    pub event: Option<String>,
    #[serde(default)]
    pub over: Vec<String>,
}

#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum TargetKind {
    Number,
    Classes,
    Sign,
}

impl Target {
    pub fn label(&self) -> &str {
        self.label.as_deref().unwrap_or(&self.column)
    }

    pub fn largest_horizon(&self) -> usize {
        self.horizons.last().copied().unwrap_or(1)
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Aggregate {
    Last,
    Sum,
    Mean,
    Sd,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(tag = "kind", rename_all = "snake_case")]
pub enum Feature {
    Columns {
        columns: Selection,
    },
    Lag {
        columns: Selection,
        #[serde(deserialize_with = "deserialize_one_or_many")]
        lags: Vec<usize>,
    },
    Rolling {
        columns: Selection,
        stat: Aggregate,
        #[serde(deserialize_with = "deserialize_one_or_many")]
        windows: Vec<usize>,
        lag: usize,
        multiply: f64,
    },
    Change {
        columns: Selection,
        #[serde(deserialize_with = "deserialize_one_or_many")]
        windows: Vec<usize>,
    },
    Calendar {
        parts: Vec<CalendarPart>,
    },
    Fourier {
        period: Option<f64>,
        order: usize,
    },
    Indicator {
        name: Option<String>,
        time: Date,
    },
    Known {
        columns: Vec<String>,
    },
    Holiday {
        #[serde(default)]
        holidays: Vec<String>,
        #[serde(default, skip_serializing_if = "Option::is_none")]
        country: Option<String>,
    },
    Event(Event),
    Future(FutureValue),
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum CalendarPart {
    Hour,
    Weekday,
    Month,
    Quarter,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Compare {
    #[serde(default)]
    pub baselines: Vec<String>,
    pub alternative: Alternative,
    pub loss: Loss,
    #[serde(default = "default_level")]
    pub level: f64,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub from: Option<Date>,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub to: Option<Date>,
    /// Models that the user declares to contain the baselines as special cases.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub nested: Vec<String>,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub times: Option<usize>,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub block: Option<usize>,
}

fn default_level() -> f64 {
    0.05
}

impl Compare {
    /// The number of bootstrap resamples.
    pub fn bootstrap_count(&self) -> usize {
        self.times.unwrap_or(1000)
    }
}

/// The alternative hypothesis about a model's loss relative to the baseline's.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Alternative {
    Less,
    Greater,
    TwoSided,
}

#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Loss {
    Squared,
    Absolute,
    Qlike,
}

impl Loss {
    pub fn name(self, has_classes: bool) -> &'static str {
        match (self, has_classes) {
            (Self::Squared, false) => "squared error",
            (Self::Absolute, false) => "absolute error",
            (Self::Squared, true) => "Brier score",
            (Self::Absolute, true) => "error rate",
            (Self::Qlike, _) => "QLIKE",
        }
    }
}

impl DatasetSpec {
    /// Whether the feature at `index` has the window of an earlier one at another lag. Its name then includes the
    /// lag.
    pub fn is_repeated_window(&self, index: usize) -> bool {
        let features = self.features.as_deref().unwrap_or_default();
        let Some(Feature::Rolling { stat, windows, lag, .. }) = features.get(index) else { return false };
        features[..index].iter().any(|earlier| {
            matches!(earlier, Feature::Rolling { stat: same, windows: some, lag: other, .. }
                if same == stat && other != lag && some.iter().any(|window| windows.contains(window)))
        })
    }
}
