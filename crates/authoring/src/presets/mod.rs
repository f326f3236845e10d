//! One-click presets for targets and feature sets. Each writes only what the forms can also write.

mod features;
mod targets;

use holdout_spec::{ExperimentJson, JsonPath};
use holdout_table::{Frequency, Table};

pub use self::features::FeatureSet;
pub use self::targets::TargetPreset;

/// The properties of a time series that the presets depend on.
#[derive(Clone, Copy)]
pub struct SeriesInfo<'a> {
    pub table: &'a Table,
    pub frequency: Frequency,
    pub periods: usize,
}

/// What the target's column holds.
#[derive(Clone, Copy, PartialEq)]
pub(crate) enum ValueKind {
    Levels,
    /// Returns that were derived, so that 0.01 is known to be 1%.
    Fractions,
    /// Changes in a unit of their own.
    Changes,
}

impl SeriesInfo<'_> {
    /// Returns a short, a medium and a long window length: for trading days, a week, a month and a quarter.
    fn get_window_lengths(&self) -> [usize; 3] {
        let default_lengths: [usize; 3] = match self.frequency {
            Frequency::Hourly => [6, 24, 168],
            Frequency::Daily => [7, 30, 90],
            Frequency::Weekly => [4, 13, 26],
            Frequency::Monthly => [3, 6, 12],
            Frequency::Quarterly => [2, 4, 8],
            Frequency::Yearly => [2, 3, 5],
            _ => [5, 21, 63],
        };
        default_lengths.map(|length| length.min(self.periods / 8).max(2))
    }

    fn infer_value_kind(&self, document: &ExperimentJson, column: &str) -> ValueKind {
        let steps = document.get_items(&JsonPath::from_dotted("derive")).iter().rev();
        let mut column_steps = steps.filter(|step| {
            step["transform"] == "fred_codes"
                || (step["transform"] != "ignore"
                    && step["name"].as_str().or(step["from"].as_str()) == Some(column))
        });
        let values = self.table.get_column(column).and_then(|column| column.as_numbers()).unwrap_or_default();
        match column_steps.next().and_then(|step| step["transform"].as_str()) {
            Some("pct_change" | "log_diff") => ValueKind::Fractions,
            Some("diff" | "fred_codes") => ValueKind::Changes,
            // A price can dip below zero, but not often.
            None if 10 * values.iter().filter(|&&value| value < 0.0).count() > values.len() => {
                ValueKind::Changes
            }
            _ => ValueKind::Levels,
        }
    }
}
