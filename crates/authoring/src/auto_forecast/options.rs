//! What the user has set in a quick forecast.

use holdout_spec::{Data, Date, Derivation, Event, ExperimentJson, FutureValue, JsonPath, TargetMeasure};
use holdout_table::{Combine, ExperimentEdit, Frequency, ReadOptions, TimeOptions};
use serde::{Deserialize, Serialize};
use serde_json::json;

use super::AutoForecastPlan;
use crate::table_spec::TableSpec;

/// The value of [`AutoForecastOptions::country`] that turns public holidays off.
pub const NO_COUNTRY: &str = "none";

/// The options that the user has set. The others are inferred.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(default)]
pub struct AutoForecastOptions {
    pub read: ReadOptions,
    pub periods: TimeOptions,
    pub time: Option<String>,
    pub column: Option<String>,
    pub horizon: Option<usize>,
    /// 1 is no season.
    pub season: Option<usize>,
    pub holidays: Vec<String>,
    /// The country or region whose public holidays are used, or [`NO_COUNTRY`].
    #[serde(skip_serializing_if = "Option::is_none")]
    pub country: Option<String>,
    /// The country of the browser that first opened the file. It applies if `country` is not set.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub proposed_country: Option<String>,
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub events: Vec<Event>,
    /// The scenario. Of two entries for one column and period, the later applies.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub future: Vec<FutureValue>,
    /// As in [`holdout_spec::Levels`].
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub levels: Vec<f64>,
    pub ignored: Vec<Date>,
    /// Whether one-off outliers stay in the fit.
    #[serde(skip_serializing_if = "std::ops::Not::not")]
    pub keeps_outliers: bool,
    /// Whether the forecast is combined with Chronos-2's.
    #[serde(skip_serializing_if = "std::ops::Not::not")]
    pub pretrained: bool,
    pub from: Option<Date>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub measure: Option<TargetMeasure>,
    /// These four are set in the Data step.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub to: Option<Date>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub filter: Option<String>,
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub drop: Vec<String>,
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub derive: Vec<Derivation>,
}

impl AutoForecastOptions {
    /// The options of the reader and of the periods, where an experiment has them.
    pub fn to_options(&self) -> ExperimentJson {
        ExperimentJson(json!({"data": {"read": self.read, "periods": self.periods}, "models": [{}]}))
    }

    /// Applies the alternative of an assumption.
    pub fn apply_edits(&mut self, edits: &[ExperimentEdit]) {
        let mut options = self.to_options();
        options.apply_edits(edits);
        self.country = options.get_text("country").map(str::to_owned).or(self.country.take());
        self.keeps_outliers |= options.0["models"][0]["ignore_outliers"] == false;
        self.set_read(&options);
        self.set_periods(TimeOptions::deserialize(&options.0["data"]["periods"]).unwrap_or_default());
    }

    fn set_read(&mut self, document: &ExperimentJson) {
        self.read = document
            .get(&JsonPath::from_dotted("data.read"))
            .and_then(|read| ReadOptions::deserialize(read).ok())
            .unwrap_or_default();
    }

    /// Selects the target `column`, and resets the options that describe the previous one.
    pub fn set_column(&mut self, column: String) {
        self.clear_future_values(&column);
        (self.ignored, self.from, self.measure) = Default::default();
        self.column = Some(column);
    }

    /// The default options with these holidays and events, which do not depend on the file's columns.
    pub fn keep_holidays(&self) -> Self {
        let Self { country, proposed_country, holidays, events, pretrained, .. } = self.clone();
        Self { country, proposed_country, holidays, events, pretrained, ..Self::default() }
    }

    /// Another frequency resets what counts or names periods.
    pub fn set_periods(&mut self, periods: TimeOptions) {
        if periods.frequency != self.periods.frequency {
            (self.horizon, self.season, self.from, self.ignored, self.future) = Default::default();
        }
        self.periods = periods;
    }

    /// Combines the rows of each period of `frequency` by `method`, in the forecast `plan`. `None` leaves them as they are.
    pub fn set_aggregation(
        &mut self,
        plan: &AutoForecastPlan,
        frequency: Frequency,
        method: Option<Combine>,
    ) {
        let mut periods = TimeOptions { aggregate: None, ..self.periods.clone() };
        periods.frequency =
            Some(frequency).filter(|&frequency| method.is_some() && frequency != plan.default_frequency);
        periods.combine.remove(&plan.column);
        match method {
            // The other columns of a log keep their own methods.
            Some(method) if plan.is_log => drop(periods.combine.insert(plan.column.clone(), method)),
            _ => periods.aggregate = method,
        }
        self.set_periods(periods);
    }

    /// Takes over all that is valid in the Data step of the study `document`.
    pub fn adopt_data_step(&mut self, document: &ExperimentJson) {
        let TableSpec { data, derive, .. } = TableSpec::from_document(0, document, false);
        let Data { time, periods, filter, from, to, drop, .. } = data;
        self.set_read(document);
        self.set_periods(periods);
        self.time = Some(time).filter(|time| !time.is_empty()).or(self.time.take());
        self.column.take_if(|column| drop.contains(column));
        (self.filter, self.from, self.to, self.drop) = (filter, from, to, drop);
        let target = document.get_text("target.column");
        (self.ignored, self.derive) = Default::default();
        for derivation in derive {
            match derivation {
                Derivation::Ignore { from, time } if Some(from.as_str()) == target => self.ignored.push(time),
                other => self.derive.push(other),
            }
        }
    }
}
