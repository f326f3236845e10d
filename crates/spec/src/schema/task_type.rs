//! Which parts of the schema apply to time series or tabular data, and to regression or classification.

use serde_json::Value;

use crate::{Capabilities, ModelKind};

/// The kind of prediction task.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct TaskType {
    pub is_series: bool,
    /// None until the data has been read.
    pub has_classes: Option<bool>,
}

/// Pairs of a union's noun and some of its variants, or of `key` and some paths. Models are not listed: their
/// `Capabilities` decide.
type Parts = &'static [(&'static str, &'static [&'static str])];

const FOR_SERIES: Parts = &[
    (
        "key",
        &[
            "data.periods",
            "data.from",
            "data.to",
            "target.horizon",
            "target.aggregate",
            "target.seasons",
            "target.ahead",
            "target.levels",
            "target.measure",
            "resampling.leak",
            "compare.from",
            "compare.to",
            "compare.nested",
            "compare.block",
        ],
    ),
    ("transformation", &["pct_change", "diff", "log_diff", "fred_codes", "ignore"]),
    (
        "feature",
        &[
            "lag",
            "rolling",
            "change",
            "calendar",
            "fourier",
            "indicator",
            "known",
            "holiday",
            "event",
            "future",
        ],
    ),
    ("split", &["time"]),
    ("resampling", &["rolling", "time_folds"]),
    ("metric", &["mase", "qlike", "directional_accuracy"]),
];

const FOR_TABLES: Parts = &[
    ("key", &["data.ids", "target.over", "hide_test", "resampling.strata"]),
    ("feature", &["columns"]),
    ("split", &["random", "group", "column"]),
    ("resampling", &["validation", "group_vfold", "loo", "bootstrap", "nested", "column"]),
];

const FOR_NUMBERS: Parts = &[
    ("metric", &["rmse", "mae", "mase", "mape", "smape", "qlike", "r2", "directional_accuracy"]),
    ("key", &["target.multiply", "target.transform"]),
];

const FOR_CLASSES: Parts = &[
    ("key", &["target.event", "threshold"]),
    ("step", &["downsample"]),
    (
        "metric",
        &[
            "accuracy",
            "sensitivity",
            "specificity",
            "precision",
            "f1",
            "kappa",
            "roc_auc",
            "pr_auc",
            "brier",
            "log_loss",
        ],
    ),
];

impl TaskType {
    /// The task type that the experiment's JSON declares.
    pub fn from_json(root: &Value) -> Self {
        Self {
            is_series: root["data"]["time"].as_str().is_some_and(|name| !name.is_empty()),
            has_classes: root["target"]["as"].as_str().map(|kind| kind != "number"),
        }
    }

    /// Why the `noun` called `name` is incompatible with this task type, as the predicate of a sentence.
    pub fn incompatibility_reason(self, noun: &str, name: &str) -> Option<&'static str> {
        let is_listed = |parts: Parts| {
            parts.iter().any(|(listed_noun, names)| *listed_noun == noun && names.contains(&name))
        };
        let kind = ModelKind::from_name(name).filter(|_| noun == "model");
        let lacks =
            |capability: fn(&Capabilities) -> bool| kind.is_some_and(|kind| !capability(kind.capabilities()));
        match self.has_classes {
            _ if !self.is_series && (is_listed(FOR_SERIES) || lacks(|model| model.supports_tabular)) => {
                Some("requires a time series, but the data has no date column")
            }
            _ if self.is_series && is_listed(FOR_TABLES) => Some(
                "cannot be used with a time series, whose rows must stay in time order to prevent leakage from the future",
            ),
            Some(true) if is_listed(FOR_NUMBERS) || lacks(|model| model.supports_classification) => {
                Some("requires a numeric target, but this target has classes")
            }
            Some(false) if is_listed(FOR_CLASSES) || lacks(|model| model.supports_regression) => {
                Some("requires a target with classes, but this target is numeric")
            }
            _ => None,
        }
    }

    pub fn allows(self, noun: &str, name: &str) -> bool {
        self.incompatibility_reason(noun, name).is_none()
    }

    pub fn allows_model(self, kind: ModelKind) -> bool {
        self.allows("model", kind.name())
    }

    /// The metrics and models of an experiment that sets none.
    pub fn list_defaults(self) -> [(&'static str, Value); 2] {
        use ModelKind::{Linear, Logistic, Mean, Naive};
        let (metrics, models) = match (self.has_classes, self.is_series) {
            (Some(true), true) => (["accuracy", "roc_auc", "log_loss"], [Mean, Logistic]),
            (Some(true), false) => (["roc_auc", "accuracy", "log_loss"], [Mean, Logistic]),
            (_, true) => (["rmse", "mae", "directional_accuracy"], [Naive, Linear]),
            (_, false) => (["rmse", "mae", "r2"], [Mean, Linear]),
        };
        let models = models.map(|model| serde_json::json!({"model": model.name()}));
        [("metrics", metrics.to_vec().into()), ("models", models.to_vec().into())]
    }
}
