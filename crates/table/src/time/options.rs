use std::collections::BTreeMap;

use serde::{Deserialize, Serialize};

use crate::Frequency;

/// What to do about gaps and repeated dates, and the frequency to aggregate to.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub struct TimeOptions {
    #[serde(skip_serializing_if = "Option::is_none")]
    pub gaps: Option<Gaps>,
    /// How rows that share a period become one. Without it, only exact copies and the rows of a log do.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub repeats: Option<Combine>,
    /// Overrides the guess. A coarser one aggregates.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub frequency: Option<Frequency>,
    /// How rows are aggregated. The default is the mean, or in a log the sum of each amount.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub aggregate: Option<Combine>,
    /// Columns that are combined in another way than `repeats` or `aggregate` says.
    #[serde(skip_serializing_if = "BTreeMap::is_empty")]
    pub combine: BTreeMap<String, Combine>,
    /// The month, from 1, in which aggregated years and quarters start.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub year_start: Option<u8>,
    /// Weekdays and times of day that never have a row.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub closed_periods: Option<Retention>,
    /// Zeros at the end that stand for periods yet to come.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub trailing_zeros: Option<Retention>,
    /// A last period that is not over.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub last_period: Option<Retention>,
}

/// Keeps periods that are left out by default.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Retention {
    Keep,
}

/// None of these uses a later value.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Gaps {
    /// An absent period is an empty row.
    #[default]
    Keep,
    /// An empty cell takes the latest value before it.
    Previous,
    /// An empty number is 0.
    Zero,
    /// Empty periods are left out, so that their neighbours count as consecutive.
    Drop,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Combine {
    Mean,
    Sum,
    First,
    Last,
    Min,
    Max,
}

impl Combine {
    pub const NAMES: [&str; 6] = ["mean", "sum", "first", "last", "min", "max"];

    pub fn name(self) -> &'static str {
        Self::NAMES[self as usize]
    }

    /// The phrase before "by day", such as `summed`.
    pub fn label(self) -> &'static str {
        ["averaged", "summed", "first value", "last value", "minimum", "maximum"][self as usize]
    }
}
