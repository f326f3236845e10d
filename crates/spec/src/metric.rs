use serde::{Deserialize, Serialize};

use crate::schema::METRICS;

/// In the order of `schema::METRICS`.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Metric {
    Rmse,
    Mae,
    Mase,
    /// In percent, as is `Smape`.
    Mape,
    Smape,
    /// Of a target that is a standard deviation.
    Qlike,
    R2,
    DirectionalAccuracy,
    Accuracy,
    Sensitivity,
    Specificity,
    Precision,
    F1,
    Kappa,
    RocAuc,
    PrAuc,
    Brier,
    LogLoss,
}

impl Metric {
    pub const REGRESSION: [Self; 8] = [
        Self::Rmse,
        Self::Mae,
        Self::Mase,
        Self::Mape,
        Self::Smape,
        Self::Qlike,
        Self::R2,
        Self::DirectionalAccuracy,
    ];
    /// The metrics that count predicted classes, and so depend on the threshold.
    pub const THRESHOLD_DEPENDENT: [Self; 6] =
        [Self::Accuracy, Self::Sensitivity, Self::Specificity, Self::Precision, Self::F1, Self::Kappa];

    pub fn name(self) -> &'static str {
        METRICS[self as usize].name
    }

    pub fn label(self) -> String {
        METRICS[self as usize].label.to_owned()
    }

    /// Whether smaller is better.
    pub fn is_error(self) -> bool {
        matches!(
            self,
            Self::Rmse
                | Self::Mae
                | Self::Mase
                | Self::Mape
                | Self::Smape
                | Self::Qlike
                | Self::Brier
                | Self::LogLoss
        )
    }

    /// The value, negated if necessary so that smaller is better.
    pub fn as_loss(self, value: f64) -> f64 {
        if self.is_error() { value } else { -value }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_schema_lists_the_metrics_in_enum_order() {
        for choice in METRICS {
            assert_eq!(serde_json::from_value::<Metric>(choice.name.into()).unwrap().name(), choice.name);
        }
    }
}
