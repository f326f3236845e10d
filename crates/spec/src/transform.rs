use serde::{Deserialize, Serialize};

/// The transform of the target that a model is trained on. Predictions are inverted before they are scored.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Transform {
    #[default]
    None,
    Diff,
    Log,
    LogDiff,
    Sqrt,
}

impl Transform {
    /// `latest` is the target's latest known value.
    pub fn apply(self, value: f64, latest: f64) -> f64 {
        match self {
            Self::None => value,
            Self::Diff => value - latest,
            Self::Log => value.ln(),
            Self::LogDiff => value.ln() - latest.ln(),
            Self::Sqrt => value.sqrt(),
        }
    }

    pub fn invert(self, value: f64, latest: f64) -> f64 {
        match self {
            Self::None => value,
            Self::Diff => value + latest,
            Self::Log => value.exp(),
            Self::LogDiff => value.exp() * latest,
            Self::Sqrt => value.max(0.0).powi(2),
        }
    }

    pub fn is_difference(self) -> bool {
        matches!(self, Self::Diff | Self::LogDiff)
    }

    /// The noun for messages, as in "the logarithm of sales".
    pub fn noun(self) -> &'static str {
        match self {
            Self::None => "value",
            Self::Diff => "difference",
            Self::Log => "logarithm",
            Self::LogDiff => "log difference",
            Self::Sqrt => "square root",
        }
    }
}
