//! Outliers, level shifts and incomplete periods in the history of a forecast.

use holdout_spec::{Anomaly, Date, Results};
use holdout_table::DAY;

use crate::numbers::{attach_unit, format_difference, format_short};
use crate::time_labels::format_time_phrase;

/// An anomaly is recent within one horizon of the end, or within this many periods if that is more.
const MIN_RECENT_PERIODS: usize = 6;
/// A level shift affects the forecast for longer than an outlier does.
const LEVEL_SHIFT_FACTOR: usize = 3;
const MAX_RECENT_SECONDS: i64 = 366 * DAY;
/// At most this many anomalies are shown on the first screen.
const MAX_RECENT_COUNT: usize = 2;

/// An action that the user can take on an anomaly.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum SuggestedAction {
    Ignore(Date),
    StartFrom(Date),
}

#[derive(Clone, Debug, PartialEq)]
pub struct AnomalyDescription {
    pub text: String,
    pub action: SuggestedAction,
    /// Whether it is near enough to the end of the history to belong on the first screen.
    pub is_recent: bool,
}

pub fn describe_anomalies(results: &Results) -> Vec<AnomalyDescription> {
    let Some(future) = &results.future_forecast else { return Vec::new() };
    let (frequency, times) = (results.target.frequency, &future.history.time);
    let format_value = |value| attach_unit(format_short(value), future.unit.as_deref());
    let is_within = |time: Date, factor: usize| {
        let age = times.len() - times.partition_point(|date| date.0 <= time.0);
        let seconds = times.last().map_or(0, |last| last.0.0 - time.0.0);
        age < factor * results.forecast.len().max(MIN_RECENT_PERIODS) && seconds <= MAX_RECENT_SECONDS
    };
    let mut recent_count = 0;
    let describe = |anomaly: &Anomaly| {
        let (text, action, is_recent) = match *anomaly {
            Anomaly::Incomplete { time, value, expected } => {
                let (unit, date) = (frequency.unit(), frequency.format_label(time.0));
                let [value, expected] = [value, expected].map(format_value);
                let text = format!(
                    "The last {unit}, {date}, may be incomplete: its value is {value}, but about {expected} was expected."
                );
                (text, SuggestedAction::Ignore(time), true)
            }
            Anomaly::Outlier { time, value, expected } => {
                let [value, expected] = [value, expected].map(format_value);
                let when = format_time_phrase(frequency, time.0);
                let text =
                    format!("The value {when} is unusual: it is {value}, but about {expected} was expected.");
                (text, SuggestedAction::Ignore(time), is_within(time, 1))
            }
            Anomaly::LevelShift { time, change } => {
                let verb = if change < 0.0 { "fell" } else { "rose" };
                let (size, when) = (
                    format_difference(change.abs(), future.unit.as_deref()),
                    format_time_phrase(frequency, time.0),
                );
                let text = format!("The level {verb} by about {size} {when}, and stayed at the new level.");
                (text, SuggestedAction::StartFrom(time), is_within(time, LEVEL_SHIFT_FACTOR))
            }
        };
        recent_count += usize::from(is_recent);
        AnomalyDescription { text, action, is_recent: is_recent && recent_count <= MAX_RECENT_COUNT }
    };
    future.diagnostics.iter().flat_map(|diagnostics| &diagnostics.findings).map(describe).collect()
}
