use serde::{Deserialize, Serialize};
use serde_json::Value;

use crate::JsonPath;

/// The maximum number of candidates in one model's search.
pub const MAX_CANDIDATES: usize = 5000;

/// The parameters for which a larger value makes a model less flexible.
const REGULARIZING_PARAMETERS: [&str; 8] =
    ["penalty", "mixture", "neighbors", "dropout", "share", "min_n", "cost_complexity", "loss_reduction"];

/// One tuned parameter.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Dimension {
    /// Its path, relative to the model's item.
    #[serde(skip)]
    pub path: JsonPath,
    pub name: String,
    pub label: String,
    pub domain: Domain,
    /// Its range was written to end at [`Self::FEATURES`].
    #[serde(skip)]
    pub ends_at_features: bool,
}

impl Dimension {
    /// As the upper bound of an integer range, it denotes the number of features.
    pub const FEATURES: &str = "features";

    pub fn resolve_feature_range(&mut self, feature_count: usize) {
        if let (true, Domain::Range { low, high, .. }) = (self.ends_at_features, &mut self.domain) {
            *high = low.max(feature_count as f64);
        }
    }

    /// A score that increases with the flexibility that `value` gives the model.
    pub fn score_flexibility(&self, value: &Value) -> f64 {
        let size = value.as_f64().or_else(|| Some(value.as_array()?.iter().filter_map(Value::as_f64).sum()));
        let pools_levels = self.label.starts_with(crate::schema::RARER_THAN);
        let is_regularizing = REGULARIZING_PARAMETERS.iter().any(|prefix| self.name.starts_with(prefix));
        size.unwrap_or(0.0) * if is_regularizing || pools_levels { -1.0 } else { 1.0 }
    }
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Domain {
    Range {
        low: f64,
        high: f64,
        log: bool,
        #[serde(rename = "whole")]
        is_integer: bool,
    },
    Values(Vec<Value>),
}

impl Domain {
    /// The inverse of [`Self::value_at`], for a range.
    pub fn to_fraction(&self, value: f64) -> f64 {
        match *self {
            Self::Range { low, high, .. } if low == high => 0.5,
            Self::Range { low, high, log: true, .. } => (value / low).ln() / (high / low).ln(),
            Self::Range { low, high, .. } => (value - low) / (high - low),
            Self::Values(_) => f64::NAN,
        }
    }

    /// The position of `value` in the domain, from 0 to 1. None if the domain does not contain it.
    pub fn find_fraction(&self, value: &Value) -> Option<f64> {
        match self {
            Self::Values(values) => {
                let is_match =
                    |other: &Value| other == value || other.is_number() && other.as_f64() == value.as_f64();
                values.iter().position(is_match).map(|index| (index as f64 + 0.5) / values.len() as f64)
            }
            &Self::Range { low, high, .. } => value
                .as_f64()
                .filter(|number| (low..=high).contains(number))
                .map(|number| self.to_fraction(number)),
        }
    }

    /// The position of the domain's value that is nearest to `fraction`.
    pub fn snap_fraction(&self, fraction: f64) -> f64 {
        let fraction = fraction.clamp(0.0, 1.0);
        match self {
            Self::Values(values) => {
                (fraction_to_index(fraction, values.len()) as f64 + 0.5) / values.len() as f64
            }
            Self::Range { is_integer: false, low, high, .. } if low < high => fraction,
            &Self::Range { low, high, log, .. } => {
                self.to_fraction(interpolate(low, high, log, fraction).round())
            }
        }
    }

    /// The value at `fraction` (from 0 to 1) of the domain.
    pub fn value_at(&self, fraction: f64) -> Value {
        match *self {
            Self::Values(ref values) => values[fraction_to_index(fraction, values.len())].clone(),
            Self::Range { low, high, log, is_integer } => {
                let value = round_float_noise(interpolate(low, high, log, fraction)).clamp(low, high);
                if is_integer { (value.round() as i64).into() } else { value.into() }
            }
        }
    }
}

fn fraction_to_index(fraction: f64, count: usize) -> usize {
    ((fraction * count as f64) as usize).min(count - 1)
}

fn interpolate(low: f64, high: f64, log: bool, fraction: f64) -> f64 {
    if log { low * (high / low).powf(fraction) } else { low + (high - low) * fraction }
}

/// Rounds to 12 significant digits, which turns 0.00020000000000000004 into 0.0002.
pub fn round_float_noise(value: f64) -> f64 {
    format!("{value:.11e}").parse().unwrap_or(value)
}
