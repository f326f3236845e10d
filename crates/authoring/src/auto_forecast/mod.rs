//! The quick forecast: an ordinary experiment, generated from a file and a few options.

mod calendar;
mod columns;
mod derived;
mod options;
mod pretrained;
mod scenario;

use holdout_evaluation::list_comparison_notes;
use holdout_spec::text::{format_list, format_thousands, format_unknown_name, pluralize};
use holdout_spec::{Data, Date, Diagnostic, ExperimentJson, JsonPath, MAX_FORECAST_STEPS, Results};
use holdout_table::names::NameWords;
use holdout_table::{
    Assumption, Combine, Frequency, ParsedTable, ReadOptions, RowKind, Series, Table, TimeOptions,
};
use itertools::Itertools;
use serde::{Deserialize, Serialize};
use serde_json::json;

use self::columns::{count_rows_to_last_value, is_one_series, list_numeric_columns};
use self::derived::is_derived;
use self::pretrained::{BacktestWorkload, add_pretrained_model};

pub use self::columns::MAX_KNOWN_COVARIATES;
pub(crate) use self::columns::infer_target_column;
pub use self::options::{AutoForecastOptions, NO_COUNTRY};

/// Limit on the backtest horizon, because the cost grows with its square.
const MAX_BACKTEST_HORIZON: usize = 400;
const MAX_REFITS: usize = 4;

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct AutoForecastRequest {
    pub table: u64,
    pub source: String,
    pub time: String,
    pub options: AutoForecastOptions,
}

/// The generated experiment, and the options that were inferred for it.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct AutoForecastPlan {
    pub document: ExperimentJson,
    pub column: String,
    /// The columns that could be forecast.
    pub columns: Vec<String>,
    pub frequency: Frequency,
    /// The frequency without any option.
    pub default_frequency: Frequency,
    /// Whether the file's rows are transactions.
    pub is_log: bool,
    /// How the column's rows are aggregated, if they are.
    pub aggregation: Option<Combine>,
    /// The shortest seasonal period of the calendar, or 1.
    pub calendar_season: usize,
    pub horizon: usize,
    /// The code of the country whose public holidays are used.
    pub country: Option<String>,
    /// What the plan assumed, beside what the experiment does.
    pub assumptions: Vec<Assumption>,
    /// Which columns went unused, and why.
    pub notes: Vec<String>,
}

impl AutoForecastPlan {
    /// Returns `results` if they contain a forecast, and otherwise the reason why they do not.
    pub fn validate_results(&self, mut results: Results) -> Result<Results, Diagnostic> {
        if results.forecast.is_empty() {
            let reason = results.notes.iter().find(|note| note.contains("could not be fitted"));
            let reason = reason.or(results.notes.last()).cloned().unwrap_or_default();
            return Err(Diagnostic::from_message(format!(
                "\"{}\" cannot be forecast. {reason}",
                self.column
            )));
        }
        // The quick forecast shows no significance tests, so their notes are dropped.
        let comparison_notes = list_comparison_notes(&results.comparisons);
        results.notes.retain(|note| !comparison_notes.contains(note));
        results.assumptions.extend(self.assumptions.iter().cloned());
        Ok(results)
    }
}

/// Returns a file's name without its directory, or an example's name.
pub fn get_source_title(source: &str) -> &str {
    match crate::DirectUrl::from_share_url(source) {
        Some(direct_url) => direct_url.file_name.unwrap_or(direct_url.service_name),
        None => source.rsplit(['/', '\\', ':']).next().unwrap_or(source),
    }
}

/// Whether a file can be forecast without asking which column is to be predicted.
pub fn is_series(reading: &ParsedTable) -> bool {
    let has_numbers =
        || list_numeric_columns(&reading.table).any(|(name, _)| Some(name) != reading.time.as_deref());
    match &reading.time {
        Some(time) => match RowKind::infer(&reading.table, time) {
            Some(RowKind::Transaction) => true,
            Some(RowKind::Record) => false,
            _ => has_numbers(),
        },
        None => is_one_series(&reading.table),
    }
}

impl AutoForecastRequest {
    pub fn new(table: u64, source: &str, reading: &ParsedTable, options: AutoForecastOptions) -> Self {
        let time = options.time.clone().or(reading.time.clone()).unwrap_or(Data::ROW_NUMBERS.into());
        Self { table, source: source.into(), time, options }
    }

    /// The part of the experiment that turns the file into periods. `from` is applied later.
    pub fn to_data(&self) -> Data {
        let AutoForecastOptions { read, periods, filter, to, drop, .. } = self.options.clone();
        let (source, time) = (self.source.clone(), self.time.clone());
        Data { source, read, filter, time, periods, from: None, to, drop, ids: Vec::new(), keep: Vec::new() }
    }

    /// The column to forecast in `table`, which has one row for each period.
    pub fn choose_column(&self, table: &Table) -> Result<String, Diagnostic> {
        let column = self.options.column.as_deref().or_else(|| infer_target_column(table));
        column
            .map(str::to_owned)
            .ok_or_else(|| Diagnostic::from_message("The file has no numeric column to forecast."))
    }

    /// `series` is the task's table as the experiment will have it.
    pub fn build_plan(&self, series: &Series, column: &str) -> Result<AutoForecastPlan, Diagnostic> {
        let Self { options: choices, .. } = self;
        let (table, frequency) = (&series.table, series.frequency());
        let is_measure =
            |name: &str| !series.is_log || name == column || !NameWords::new(name).is_identifier();
        let columns = list_numeric_columns(table)
            .map(|(name, _)| name.to_owned())
            .filter(|name| is_measure(name))
            .collect_vec();
        let unknown = || {
            Diagnostic::from_message(format_unknown_name(
                "numeric column",
                column,
                columns.iter().map(String::as_str),
            ))
        };
        let mut values =
            list_numeric_columns(table).find(|entry| entry.0 == column).ok_or_else(unknown)?.1.to_vec();
        for (value, &time) in values.iter_mut().zip(&series.times) {
            if choices.from.is_some_and(|from| time < from.0)
                || choices.ignored.iter().any(|date| date.0 == time)
            {
                *value = f64::NAN;
            }
        }
        let (start, end) =
            (values.iter().position(|value| !value.is_nan()).unwrap_or(0), count_rows_to_last_value(&values));

        let others = table.columns.iter().filter(|other| other.name != column && is_measure(&other.name));
        let others = others.filter_map(|other| {
            Some((other.name.as_str(), other.to_flag().or(other.as_numbers().map(<[f64]>::to_vec))?))
        });
        let others = others.filter(|(_, values)| count_rows_to_last_value(values) > 0).collect_vec();
        let count_known_periods =
            |name: &str, other: &[f64]| match count_rows_to_last_value(other).saturating_sub(end) {
                1.. if others.len() < MAX_KNOWN_COVARIATES && is_derived(name, &others, &values[..end]) => 0,
                lead => lead,
            };
        // Each with the number of periods by which it goes on past the target.
        let others =
            others.iter().map(|(name, other)| (*name, count_known_periods(name, other))).collect_vec();
        let planned = others
            .iter()
            .map(|&(_, lead)| lead)
            .max()
            .filter(|_| others.len() < MAX_KNOWN_COVARIATES)
            .unwrap_or(0);
        let calendar_season =
            series.calendar.list_seasons().map(|seasons| seasons.first().copied().unwrap_or(1));
        let (default_horizon, origins) = get_default_sizes(frequency, calendar_season);
        let default_horizon = if planned > 1 {
            planned.min(MAX_FORECAST_STEPS)
        } else {
            default_horizon.min((end - start) / 2).max(1)
        };
        let horizon = choices.horizon.unwrap_or(default_horizon);
        if !(1..=MAX_FORECAST_STEPS).contains(&horizon) {
            return Err(Diagnostic::from_message(format!(
                "The horizon must be between 1 and {}.",
                format_thousands(MAX_FORECAST_STEPS)
            )));
        }
        // A single extra value indicates a series that is published earlier, not planned future values.
        let is_known = |&&(name, lead): &&(&str, usize)| {
            lead.min(planned) >= horizon.min(2) || choices.future.iter().any(|entry| entry.column == name)
        };
        let known = others.iter().filter(is_known).map(|&(name, _)| name).collect_vec();

        choices.check_future_columns(column, &others.iter().map(|&(name, _)| name).collect_vec())?;
        let country = choices.resolve_country(frequency)?;

        let season = choices.season.or(calendar_season);
        let backtest = BacktestSize::new(&values[start..end], horizon, season.unwrap_or(1), origins);
        let backtest = backtest.ok_or_else(|| create_too_short_error(column, &values))?;

        let mut features = vec![json!({"kind": "lag", "columns": [column], "lags": [1]})];
        features.extend((!known.is_empty()).then(|| json!({"kind": "known", "columns": known})));
        features.extend(choices.build_calendar_features(country));
        let mut models = vec![
            json!({"name": "Automatic forecast", "model": "auto"}),
            json!({"name": "Naive", "model": "naive"}),
        ];
        if choices.keeps_outliers {
            models[0]["ignore_outliers"] = false.into();
        }
        if season.is_none_or(|season| season > 1 && season < backtest.history) {
            models.push(json!({"name": "Seasonal naive", "model": "seasonal_naive"}));
        }
        models.push(json!({"name": "Drift", "model": "drift"}));
        models.push(json!({"name": "Mean", "model": "mean"}));
        let is_positive = values.iter().all(|value| value.is_nan() || *value > 0.0);
        let ignored =
            choices.ignored.iter().map(|time| json!({"transform": "ignore", "from": column, "time": time}));
        let mut document = ExperimentJson(json!({
            "title": get_source_title(&self.source),
            "data": {"source": self.source, "time": self.time},
            "derive": choices.derive.iter().map(|derivation| json!(derivation)).chain(ignored).collect_vec(),
            "target": {"column": column, "horizon": backtest.horizon},
            // Left out, the features are the latest value of whichever column is the target.
            "features": (features.len() > 1).then_some(features),
            "split": {"kind": "time", "test": backtest.origins, "refit": "expanding", "every": backtest.origins.div_ceil(MAX_REFITS)},
            "models": models,
            "metrics": if is_positive { json!(["mae", "mase", "mape", "smape"]) } else { json!(["mae", "rmse"]) },
            "compare": {"loss": "absolute"},
        }));
        let optional = [
            ("data.read", choices.read != ReadOptions::default(), json!(choices.read)),
            ("data.periods", choices.periods != TimeOptions::default(), json!(choices.periods)),
            ("data.from", start > 0, json!(Date::new(series.times[start], frequency))),
            ("data.to", choices.to.is_some(), json!(choices.to)),
            ("data.filter", choices.filter.is_some(), json!(choices.filter)),
            ("data.drop", !choices.drop.is_empty(), json!(choices.drop)),
            ("target.ahead", horizon > backtest.horizon, json!(horizon)),
            ("target.levels", !choices.levels.is_empty(), json!(choices.levels)),
            ("target.measure", choices.measure.is_some(), json!(choices.measure)),
            ("target.seasons", choices.season.is_some(), json!([choices.season])),
        ];
        for (keys, _, value) in optional.into_iter().filter(|entry| entry.1) {
            document.set(&JsonPath::from_dotted(keys), Some(value));
        }

        if choices.pretrained {
            let workload = BacktestWorkload {
                origin_count: backtest.origins,
                history_length: end - start,
                horizon: backtest.horizon,
                series_count: 1 + known.len(),
                season: season.unwrap_or(1),
            };
            add_pretrained_model(&mut document, &workload);
        }

        let unused = others.iter().map(|entry| entry.0).filter(|name| !known.contains(name)).collect_vec();
        let text_columns = table
            .columns
            .iter()
            .filter(|other| !series.is_log && other.as_text().is_some() && other.to_flag().is_none());
        let text_columns = text_columns.map(|other| other.name.as_str()).collect_vec();
        let advice = "A column can help only if its values are known in advance. To use one, add rows with its future \
         values and leave the column to forecast empty";
        let note = |names: &[&str], reason: &str| {
            (!names.is_empty()).then(|| format!("Not used: {}. {reason}.", format_list(names)))
        };
        let numeric_note = match others.len() {
            ..MAX_KNOWN_COVARIATES => note(&unused, advice),
            many => note(
                &[&pluralize(many, "other series")],
                "When a file has this many series, each is forecast from its own past",
            ),
        };
        let notes = numeric_note.into_iter().chain(note(&text_columns, "Only numeric columns can be used"));
        Ok(AutoForecastPlan {
            document,
            column: column.into(),
            notes: notes.collect(),
            country: country.map(|country| country.code.to_owned()),
            assumptions: country.and_then(|country| choices.describe_proposal(country)).into_iter().collect(),
            default_frequency: series.default_frequency,
            is_log: series.is_log,
            aggregation: series
                .aggregations
                .iter()
                .find(|(name, _)| name == column)
                .map(|&(_, method)| method),
            calendar_season: calendar_season.unwrap_or(1),
            columns,
            frequency,
            horizon,
        })
    }
}

/// Returns the default horizon, and the number of backtest origins for a series that is long enough.
fn get_default_sizes(frequency: Frequency, season: Option<usize>) -> (usize, usize) {
    match frequency {
        Frequency::Hourly if season == Some(24) => (48, 168),
        _ if frequency.is_subdaily() => (season.unwrap_or(60).min(MAX_FORECAST_STEPS), 168),
        Frequency::Daily => (28, 112),
        Frequency::BusinessDaily => (4 * season.unwrap_or(5), 120),
        Frequency::Weekly => (13, 52),
        Frequency::Quarterly => (8, 16),
        Frequency::Yearly => (5, 10),
        Frequency::Months(_) => (6, 12),
        _ => (12, 24),
    }
}

/// The size of the backtest. It depends on which values are present, never on the values themselves.
struct BacktestSize {
    horizon: usize,
    origins: usize,
    /// The periods up to the first origin.
    history: usize,
}

impl BacktestSize {
    fn new(values: &[f64], horizon: usize, season: usize, max_origins: usize) -> Option<Self> {
        // The first fit keeps half of the series, and two seasons if that leaves anything to test on.
        let seasons = if values.len() > 2 * season + 2 { 2 * season } else { 0 };
        let min_history = (values.len() / 2).max(seasons);
        let max_horizon = horizon.min(2 * (values.len() - min_history) / 3).clamp(1, MAX_BACKTEST_HORIZON);
        (1..=max_horizon).rev().find_map(|horizon| {
            let is_usable = |&origin: &usize| !values[origin].is_nan() && !values[origin + horizon].is_nan();
            let usable = (0..values.len().saturating_sub(horizon)).filter(is_usable).collect_vec();
            // Two training rows have to be known at the first origin.
            let earliest = (usable.get(1)? + horizon).max(min_history - 1);
            let origins =
                usable.iter().rev().take_while(|&&origin| origin >= earliest).take(max_origins).count();
            (origins > 0).then(|| Self { horizon, origins, history: usable[usable.len() - origins] + 1 })
        })
    }
}

fn create_too_short_error(column: &str, values: &[f64]) -> Diagnostic {
    Diagnostic::from_message(match values.iter().filter(|value| !value.is_nan()).count() {
        value_count @ ..4 => format!(
            "\"{column}\" has {}. At least 4 are needed to make and test a forecast.",
            pluralize(value_count, "value")
        ),
        _ => format!("\"{column}\" has too many missing values to test a forecast."),
    })
}
