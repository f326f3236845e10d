//! The columns that hold external forecasts.

use std::cmp::Reverse;

use holdout_dataset::DatasetRequest;
use holdout_spec::text::{format_list, pluralize};
use holdout_spec::{Diagnostic, JsonPath};
use holdout_table::Assumption;
use itertools::Itertools;

/// A comparison that keeps a smaller fraction of its rows is a different comparison.
const MIN_RETAINED_FRACTION: f64 = 0.8;
const COMMON_ROWS_KEYS: &[&str] = &["compare", "common_rows"];

/// Each such column's name and its values.
#[derive(Clone, Default)]
pub struct ForecastColumns(Vec<(String, Vec<f64>)>);

impl ForecastColumns {
    /// `find` returns a column's values, or an error at the given path.
    pub fn new(
        spec: &DatasetRequest,
        find: impl Fn(&str, &JsonPath) -> Result<Vec<f64>, Diagnostic>,
    ) -> Result<Self, Diagnostic> {
        let column = |(name, path): &(String, JsonPath)| {
            if *name == spec.framing.target.column {
                return Err(path.to_diagnostic(format!(
                    "\"{name}\" contains the actual values, so it cannot be used as a forecast."
                )));
            }
            Ok((name.clone(), find(name, path)?))
        };
        spec.supplied.columns.iter().map(column).collect::<Result<_, _>>().map(Self)
    }

    /// If every row is tested, removes the `rows` that lack a forecast, and returns the assumption that this makes.
    /// A row's forecasts are at `row + offset`, for each of `offsets`.
    ///
    /// A forecast that would cost too many of the rows that the two longest share removes none, and fails instead.
    pub fn retain_complete_rows(
        &self,
        spec: &DatasetRequest,
        rows: &mut Vec<usize>,
        offsets: &[usize],
        notes: &mut Vec<String>,
    ) -> Result<Option<Assumption>, Diagnostic> {
        if !spec.supplied.tests_all {
            return Ok(None);
        }
        let has_forecast =
            |values: &[f64], row: usize| offsets.iter().all(|offset| !values[row + offset].is_nan());
        let count_forecasts =
            |values: &[f64], rows: &[usize]| rows.iter().filter(|&&row| has_forecast(values, row)).count();
        let longest_first = self
            .0
            .iter()
            .zip(&spec.supplied.columns)
            .sorted_by_cached_key(|((_, values), _)| Reverse(count_forecasts(values, rows)));
        let (initial_count, mut min_count, mut short_forecasts) = (rows.len(), 0.0, Vec::new());
        for (rank, ((name, values), (_, path))) in longest_first.enumerate() {
            let (previous_count, count) = (rows.len(), count_forecasts(values, rows));
            if (count as f64) < min_count {
                short_forecasts.push((name, values));
                continue;
            }
            if count == 0 {
                return Err(path.to_diagnostic(format!(
                    "\"{name}\" has no forecast in any row that has both the actual value and the other forecasts."
                )));
            }
            rows.retain(|&row| has_forecast(values, row));
            if count < previous_count {
                notes.push(format!(
                    "{name} has no forecast in {}. Such rows are left out for every model.",
                    pluralize(previous_count - count, "row")
                ));
            }
            if rank == 1 && !spec.supplied.uses_common_rows {
                min_count = MIN_RETAINED_FRACTION * count as f64;
            }
        }
        if short_forecasts.is_empty() {
            let is_much_shorter = (rows.len() as f64) < MIN_RETAINED_FRACTION * initial_count as f64;
            return Ok(is_much_shorter.then(|| describe_common_rows(spec, rows.len(), initial_count)));
        }
        let is_common = |&&row: &&usize| short_forecasts.iter().all(|(_, values)| has_forecast(values, row));
        let common_count = rows.iter().filter(is_common).count();
        let describe_forecast = |(name, values): &(&String, &Vec<f64>)| {
            format!("{name} ({} of {})", count_forecasts(values, rows), pluralize(rows.len(), "row"))
        };
        let assumption = Assumption::new(format!(
            "Left out because too many forecasts are missing: {}",
            format_list(short_forecasts.iter().map(describe_forecast))
        ));
        Ok(Some(match common_count {
            0 => assumption,
            _ => assumption.with_change(
                &format!("Compare all on {}", pluralize(common_count, "common row")),
                COMMON_ROWS_KEYS,
                true,
            ),
        }))
    }

    /// The values at `row + offset` for each of `rows`, times `multiply`. NaN is missing.
    pub fn select_rows(&self, rows: &[usize], offset: usize, multiply: f64) -> Self {
        let select = |values: &[f64]| {
            rows.iter()
                .map(|row| values.get(row + offset).map_or(f64::NAN, |value| value * multiply))
                .collect()
        };
        Self(self.0.iter().map(|(name, values)| (name.clone(), select(values))).collect())
    }

    /// Whether some column has a value in this row.
    pub fn has_value_at(&self, row: usize) -> bool {
        self.0.iter().any(|(_, values)| values.get(row).is_some_and(|value| !value.is_nan()))
    }

    pub fn get_column(&self, column: &str) -> &[f64] {
        self.0.iter().find(|entry| entry.0 == column).map_or(&[], |entry| &entry.1)
    }
}

fn describe_common_rows(spec: &DatasetRequest, common_count: usize, row_count: usize) -> Assumption {
    let assumption = Assumption::new(format!(
        "Only the rows that have every forecast are compared: {common_count} of {row_count}"
    ));
    match spec.supplied.uses_common_rows && spec.supplied.columns.len() > 2 {
        true => assumption.with_change("Leave out incomplete forecasts", COMMON_ROWS_KEYS, false),
        false => assumption,
    }
}
