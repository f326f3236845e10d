use holdout_spec::{ExperimentJson, JsonPath};
use holdout_table::Frequency;
use itertools::Itertools;
use serde_json::{Value, json};

use super::{SeriesInfo, ValueKind};

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum FeatureSet {
    Lags,
    Har,
    Momentum,
    Calendar,
    Fourier,
}

impl FeatureSet {
    pub const ALL: [Self; 5] = [Self::Lags, Self::Har, Self::Momentum, Self::Calendar, Self::Fourier];

    /// Returns the label and the description.
    pub fn get_label_and_description(self) -> (&'static str, &'static str) {
        match self {
            Self::Lags => ("Lags", "The target's most recent values."),
            Self::Har => ("HAR", "Summaries of the target over a short, a medium and a long window."),
            Self::Momentum => {
                ("Momentum", "The change in the target over a short, a medium and a long window.")
            }
            Self::Calendar => ("Calendar", "The hour, weekday, month or quarter being forecast."),
            Self::Fourier => ("Fourier", "Sine and cosine waves that describe a smooth seasonal pattern."),
        }
    }

    /// Builds the entry of `features`. `None` if the set does not apply to the series.
    fn build_item(self, document: &ExperimentJson, series: SeriesInfo) -> Option<Value> {
        let (column, window_lengths) = (document.get_text("target.column")?, series.get_window_lengths());
        let windows = window_lengths.into_iter().dedup().collect_vec();
        let rolling =
            |stat: &str| json!({"kind": "rolling", "columns": [column], "stat": stat, "windows": windows});
        Some(match (self, series.frequency) {
            (Self::Lags, _) => {
                json!({"kind": "lag", "columns": [column], "lags": (1..=window_lengths[0]).collect_vec()})
            }
            (Self::Har, _) if document.get_text("target.aggregate") == Some("sd") => {
                let mut item = rolling("sd");
                item["multiply"] =
                    document.get(&JsonPath::from_dotted("target.multiply")).cloned().unwrap_or(json!(1));
                item
            }
            (Self::Har, _) => rolling("mean"),
            (Self::Momentum, _) if series.infer_value_kind(document, column) == ValueKind::Levels => {
                json!({"kind": "change", "columns": [column], "windows": windows})
            }
            (Self::Momentum, _) => rolling("sum"),
            (_, Frequency::Yearly | Frequency::Numbered) => return None,
            (Self::Calendar, frequency) => {
                let parts: &[&str] = match frequency {
                    _ if frequency.is_subdaily() => &["hour", "weekday"],
                    Frequency::Quarterly => &["quarter"],
                    _ if frequency.has_calendar() && frequency >= Frequency::Weekly => &["month"],
                    _ if series.periods < 500 => &["weekday"],
                    _ => &["weekday", "month"],
                };
                json!({"kind": "calendar", "parts": parts})
            }
            (Self::Fourier, Frequency::Hourly) => json!({"kind": "fourier", "period": 24, "order": 3}),
            (Self::Fourier, Frequency::Quarterly) => json!({"kind": "fourier", "order": 1}),
            (Self::Fourier, _) => json!({"kind": "fourier", "order": 3}),
        })
    }

    /// Returns the document's features with this set added. `None` if it does not apply or would add nothing.
    pub fn add_to_features(self, document: &ExperimentJson, series: SeriesInfo) -> Option<Value> {
        let (mut item, path) = (self.build_item(document, series)?, JsonPath::from_dotted("features"));
        let column = document.get_text("target.column")?;
        let mut items = match document.get(&path) {
            None if self != Self::Lags => vec![json!({"kind": "lag", "columns": [column], "lags": [1]})],
            _ => document.get_items(&path).to_vec(),
        };
        // Feature names must be unique, so existing features are not added again.
        let with_defaults = ExperimentJson(json!({"features": items})).with_defaults();
        let same = |key: &str, other: &Value| other[key] == item[key];
        let similar_items = with_defaults.get_items(&path).iter().filter(|other| {
            let columns = serde_json::from_value::<holdout_spec::Selection>(other["columns"].clone());
            same("kind", other)
                && same("stat", other)
                && columns.ok().is_none_or(|selection| selection.contains(column))
        });
        let similar_items = similar_items.collect_vec();
        match ["lags", "windows", "parts"].into_iter().find(|key| item[*key].is_array()) {
            None if !similar_items.is_empty() => return None,
            None => {}
            Some(key) => {
                let is_existing = |value: &Value| {
                    similar_items
                        .iter()
                        .any(|similar| similar[key].as_array().is_some_and(|all| all.contains(value)))
                };
                let new_values = item[key].as_array_mut()?;
                new_values.retain(|value| !is_existing(value));
                new_values.first()?;
            }
        }
        items.push(item);
        Some(items.into())
    }
}
