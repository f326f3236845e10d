//! Forecasts that were made elsewhere, and come as columns of the file.

mod columns;

use holdout_spec::text::format_unknown_name;
use holdout_spec::{Data, Diagnostic, ExperimentJson, JsonPath};
use holdout_table::{Column, ParsedTable};
use itertools::Itertools;
use serde_json::json;

use self::columns::{find_actual_column, find_horizon_column, is_named_actual, is_named_baseline};
use crate::auto_forecast::get_source_title;

pub use self::columns::{is_pivoted_by_horizon, list_forecast_columns};

const MAX_FORECASTS: usize = 200;
const REQUIREMENT: &str =
    "To compare forecasts, a file needs a column of actual values and a numeric column for each forecast.";

/// The user's answers about a file of forecasts. Each is inferred if it is `None`.
#[derive(Clone, Debug, Default)]
pub struct ComparisonOptions {
    /// The name of the column of actual values.
    pub actual: Option<String>,
    pub horizon: Option<usize>,
}

impl ComparisonOptions {
    /// The path of a diagnostic that asks for `actual`.
    pub const ACTUAL_PATH: &str = "target.column";
    /// The path of a diagnostic that asks for `horizon`.
    pub const HORIZON_PATH: &str = "target.horizon";

    /// Records `choice`, which is one of the choices of the diagnostic at `path`.
    pub fn record_answer(&mut self, path: &JsonPath, choice: &str) {
        match *path == JsonPath::from_dotted(Self::HORIZON_PATH) {
            true => self.horizon = choice.parse().ok(),
            false => self.actual = Some(choice.to_owned()),
        }
    }
}

fn resolve_actual_column<'a>(columns: &[&'a Column], name: Option<&str>) -> Result<&'a Column, Diagnostic> {
    let (path, names) = (
        JsonPath::from_dotted(ComparisonOptions::ACTUAL_PATH),
        columns.iter().map(|column| column.name.as_str()),
    );
    match (name, columns) {
        (Some(name), _) => {
            let column = columns.iter().copied().find(|column| column.name == name);
            column.ok_or_else(|| path.to_diagnostic(format_unknown_name("column of values", name, names)))
        }
        (None, []) => Err(Diagnostic::from_message(REQUIREMENT)),
        (None, [only]) => Ok(only),
        (None, _) => find_actual_column(columns).ok_or_else(|| Diagnostic {
            choices: names.map(str::to_owned).collect(),
            ..path.to_diagnostic(
                "Which column contains the actual values? The other columns are compared as forecasts of it.",
            )
        }),
    }
}

/// Returns the horizon and, if the file has forecasts of the same date at several horizons, the filter for its rows.
fn resolve_horizon(
    reading: &ParsedTable,
    requested: Option<usize>,
) -> Result<(usize, Option<String>), Diagnostic> {
    let time_column = reading.time.as_ref().and_then(|name| reading.table.get_column(name));
    let has_distinct_dates =
        time_column.and_then(Column::as_dates).map(|dates| dates.iter().flatten().all_unique());
    let Some((column, horizons)) = find_horizon_column(reading) else {
        return Ok((requested.unwrap_or(1), None));
    };
    match (&horizons[..], requested) {
        // A nowcast has a horizon of 0, and its errors overlap no more than those of one period ahead.
        (&[only], None) => Ok((only.max(1), None)),
        _ if horizons.len() < 2
            || has_distinct_dates.unwrap_or(2 * horizons.len() > reading.table.row_count()) =>
        {
            Ok((requested.unwrap_or(1), None))
        }
        (_, Some(horizon)) if horizons.contains(&horizon) => {
            Ok((horizon.max(1), Some(format!("`{}` = {horizon}", column.name))))
        }
        _ => Err(Diagnostic {
            choices: horizons.iter().map(usize::to_string).collect(),
            ..JsonPath::from_dotted(ComparisonOptions::HORIZON_PATH).to_diagnostic(format!(
                "The column \"{}\" has several horizons. At which horizon should the forecasts be compared?",
                column.name
            ))
        }),
    }
}

/// Creates an experiment that scores every other numeric column as a forecast of the actual values.
///
/// # Errors
///
/// The diagnostic has choices if the file does not settle one of `options`.
pub fn create_comparison_experiment(
    source: &str,
    reading: &ParsedTable,
    options: &ComparisonOptions,
) -> Result<ExperimentJson, Diagnostic> {
    let columns = list_forecast_columns(reading);
    let actual = resolve_actual_column(&columns, options.actual.as_deref())?;
    // Another release of the actual values, such as `actual_revised`, is no forecast.
    let is_forecast = |column: &&&Column| {
        column.name != actual.name
            && column.as_numbers().is_some()
            && !(is_named_actual(actual) && is_named_actual(column))
    };
    let forecasts = columns.iter().filter(is_forecast).collect_vec();
    if forecasts.is_empty() {
        return Err(Diagnostic::from_message(format!(
            "{REQUIREMENT} This one has only \"{}\".",
            actual.name
        )));
    }
    if forecasts.len() > MAX_FORECASTS {
        return Err(Diagnostic::from_message(format!(
            "The file has {} forecasts, but the limit is {MAX_FORECASTS}. Remove some columns.",
            forecasts.len()
        )));
    }
    let are_probabilities = forecasts
        .iter()
        .flat_map(|column| column.as_numbers())
        .flatten()
        .all(|value| value.is_nan() || (0.0..=1.0).contains(value));
    let has_classes = actual.as_text().is_some() || (actual.is_categorical() && are_probabilities);
    let time = reading.time.as_deref().unwrap_or(Data::ROW_NUMBERS);
    let baseline = forecasts.iter().find(|column| is_named_baseline(column));
    let (horizon, filter) = resolve_horizon(reading, options.horizon)?;
    let mut document = json!({
        "title": get_source_title(source),
        "data": {"source": source},
        "target": {"column": actual.name},
        "split": {"kind": "all"},
        "models": forecasts.iter().map(|column| json!({"name": column.name, "model": "supplied", "column": column.name})).collect_vec(),
        "compare": {"baselines": baseline.iter().map(|column| &column.name).collect_vec()},
    });
    if !has_classes {
        (document["data"]["time"], document["target"]["horizon"]) = (time.into(), horizon.into());
    }
    if let Some(filter) = filter {
        document["data"]["filter"] = filter.into();
    }
    Ok(ExperimentJson(document))
}
