//! Infers the role of each column in a file of forecasts.

use holdout_dataset::{is_counter, is_row_id};
use holdout_table::names::NameWords;
use holdout_table::{Column, ColumnKind, ParsedTable};
use itertools::Itertools;

const ACTUAL_WORDS: &str =
    "actual actuals observed observation realized realised truth true outturn outcome obs";
/// Whole names of the actual values. Their words also occur in the names of forecasts, such as `y_lasso`.
const ACTUAL_NAMES: [&str; 7] = ["y", "y test", "ytest", "ytrue", "y val", "y valid", "label"];
const FORECAST_WORDS: &str = "forecast forecasts forecasted fc fcst pred preds predicted prediction predictions hat yhat ypred \
    fitted projected projection expected estimate nowcast prob proba probability model lag lagged previous prior last ago arima sarima ets \
    theta prophet holt garch lasso ridge ols logit xgboost xgb lightgbm lstm ensemble";
/// Sources of forecasts. Such a column may also hold the actual values, so it is never chosen without a question.
const FORECASTER_WORDS: &str = "staff survey consensus market analyst expert judgment judgement budget plan";
/// Whole names of columns that label a row.
const LABEL_NAMES: [&str; 5] = ["year", "quarter", "month", "week", "fold"];
const BASELINE_WORDS: &str = "baseline benchmark naive snaive rw walk";
/// Marks an interval's bound or an error, which is no forecast.
const AUXILIARY_WORDS: &str = "lower upper lwr upr lo hi residual residuals resid error errors";
const HORIZON_NAMES: [&str; 8] =
    ["horizon", "forecast horizon", "h", "lead", "lead time", "step", "steps", "steps ahead"];

fn get_normalized_name(column: &Column) -> String {
    NameWords::new(&column.name).as_slice().join(" ")
}

/// Whether a word of the name of `column` is in `vocabulary`. Digits separate words, as in `y_hat2`.
fn has_word(column: &Column, vocabulary: &str) -> bool {
    NameWords::new(&column.name.replace(char::is_numeric, " ")).contains_any(vocabulary)
}

pub(super) fn is_named_baseline(column: &Column) -> bool {
    has_word(column, BASELINE_WORDS)
}

fn is_named_forecast(column: &Column) -> bool {
    has_word(column, FORECAST_WORDS) || is_named_baseline(column)
}

pub(super) fn is_named_actual(column: &Column) -> bool {
    (has_word(column, ACTUAL_WORDS) || ACTUAL_NAMES.contains(&&*get_normalized_name(column)))
        && !is_named_forecast(column)
}

/// Whether the reader made a column for each value of a horizon column. A comparison needs those rows as they are, so
/// the file has to be read again with the shape `plain`.
pub fn is_pivoted_by_horizon(reading: &ParsedTable) -> bool {
    let is_horizon_name =
        |name: &String| HORIZON_NAMES.contains(&&*NameWords::new(name).as_slice().join(" "));
    matches!(&reading.inferred_options.series[..], [name] if is_horizon_name(name))
}

/// Finds the column that says how many periods ahead each forecast was made, and its distinct values.
pub(super) fn find_horizon_column(reading: &ParsedTable) -> Option<(&Column, Vec<usize>)> {
    reading.table.columns.iter().find_map(|column| {
        let numbers =
            column.as_numbers().filter(|_| HORIZON_NAMES.contains(&&*get_normalized_name(column)))?;
        let horizons = numbers.iter().filter(|number| !number.is_nan());
        let horizons =
            horizons.map(|&number| (number >= 0.0 && number.fract() == 0.0).then_some(number as usize));
        Some((column, horizons.collect::<Option<Vec<_>>>()?.into_iter().sorted_unstable().dedup().collect()))
    })
}

/// Lists the columns that may hold the actual values or a forecast.
pub fn list_forecast_columns(reading: &ParsedTable) -> Vec<&Column> {
    let horizon_name = find_horizon_column(reading).map(|(column, _)| &column.name);
    let is_label = |column: &Column| {
        [reading.time.as_ref(), horizon_name].contains(&Some(&column.name))
            || LABEL_NAMES.contains(&&*get_normalized_name(column))
            || is_row_id(column)
            || column.as_numbers().is_some_and(|numbers| numbers.len() > 2 && is_counter(numbers))
    };
    let is_eligible = |column: &&Column| match column.as_text() {
        Some((levels, _)) => levels.len() == 2,
        None => column.kind() != ColumnKind::Date && column.count_missing() < reading.table.row_count(),
    };
    let columns = reading.table.columns.iter().filter(|column| !has_word(column, AUXILIARY_WORDS));
    columns.filter(|column| !is_label(column) || is_named_actual(column)).filter(is_eligible).collect()
}

/// Returns the only one of `columns` that is named as the actual values. If none is, returns the only one that is
/// not named as a forecast, provided that it varies.
pub(super) fn find_actual_column<'a>(columns: &[&'a Column]) -> Option<&'a Column> {
    let columns = columns.iter().copied();
    if columns.clone().any(is_named_actual) {
        return columns.filter(|column| is_named_actual(column)).exactly_one().ok();
    }
    let is_constant = |numbers: &[f64]| numbers.iter().filter(|number| !number.is_nan()).all_equal();
    let unnamed = columns.filter(|column| !is_named_forecast(column)).exactly_one().ok();
    unnamed
        .filter(|column| !has_word(column, FORECASTER_WORDS) && !column.as_numbers().is_some_and(is_constant))
}
