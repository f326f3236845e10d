use holdout_codec::hash_bytes;
use holdout_protocol::explore::{
    Coordinate, Correlogram, ExploreQuery, ExploreResult, Overview, Profile, ScatterPlot, TimeSeriesPlot,
    downsample_indices,
};
use holdout_series::diagnostics::compute_autocorrelation;
use holdout_spec::Diagnostic;
use holdout_table::explore::{
    compute_class_means, compute_correlation, compute_correlations, compute_histogram, summarize_column,
};
use holdout_table::{Column, ColumnKind, Frequency, Timestamp, Values};
use itertools::Itertools;

use super::prepared_table::PreparedTable;

/// A larger matrix cannot be read.
const MAX_CORRELATED_COLUMNS: usize = 20;
/// The page takes 0.1 ms to draw one point.
const MAX_SCATTER_POINTS: usize = 2000;

pub(super) fn run_query(prepared: &PreparedTable, query: &ExploreQuery) -> Result<ExploreResult, Diagnostic> {
    let table = &prepared.table;
    let column = |name: &str| holdout_features::find_column(table, name, "");
    Ok(match query {
        ExploreQuery::Overview => ExploreResult::Overview(Overview {
            rows: table.row_count(),
            columns: table.columns.iter().map(|column| build_profile(column, 24)).collect(),
            frequency: prepared.periods.as_ref().map(|periods| periods.0),
            notes: prepared.notes.clone(),
        }),
        ExploreQuery::Cells { rows, columns } => {
            let rows = rows.start..rows.end.min(table.row_count());
            let columns = columns.start..columns.end.min(table.columns.len());
            let row = |row| columns.clone().map(|column| table.columns[column].format_cell(row)).collect();
            ExploreResult::Cells { cells: rows.clone().map(row).collect(), rows, columns }
        }
        ExploreQuery::Distribution(name) => ExploreResult::Distribution(build_profile(column(name)?, 60)),
        ExploreQuery::OverTime(name) => {
            ExploreResult::OverTime(build_time_series_plot(prepared, name, require_numbers(column(name)?)?))
        }
        ExploreQuery::Scatter(x, y) => ExploreResult::Scatter(build_scatter_plot(column(x)?, column(y)?)),
        ExploreQuery::Correlations(name) => {
            let centre = require_numbers(column(name)?)?;
            let closeness = |other: &Column| match other.name == *name {
                true => Some(2.0),
                false => Some(compute_correlation(centre, other.as_numbers()?).map_or(-1.0, f64::abs)),
            };
            let ranked = table.columns.iter().filter_map(|other| Some((closeness(other)?, other)));
            let ranked = ranked.sorted_by(|one, other| other.0.total_cmp(&one.0)).map(|pair| pair.1);
            ExploreResult::Correlations {
                column_count: ranked.len(),
                shown: compute_correlations(ranked.take(MAX_CORRELATED_COLUMNS)),
            }
        }
        ExploreQuery::ClassMeans(class) => ExploreResult::ClassMeans {
            class: class.clone(),
            means: compute_class_means(table, class)
                .map_err(|error| Diagnostic::from_message(error.message))?,
        },
    })
}

fn require_numbers(column: &Column) -> Result<&[f64], Diagnostic> {
    column
        .as_numbers()
        .ok_or_else(|| Diagnostic::from_message(format!("\"{}\" is not numeric.", column.name)))
}

fn build_profile(column: &Column, bin_count: usize) -> Profile {
    let numbers = column.as_numbers().filter(|_| column.kind() == ColumnKind::Number);
    let histogram = numbers.and_then(|numbers| compute_histogram(numbers, bin_count));
    Profile { name: column.name.clone(), summary: summarize_column(column), histogram }
}

fn build_time_series_plot(prepared: &PreparedTable, name: &str, values: &[f64]) -> TimeSeriesPlot {
    let periods = prepared.periods.as_ref();
    let frequency = periods.map_or(Frequency::Numbered, |periods| periods.0);
    let time = |&row: &usize| periods.map_or(Timestamp(row as i64 + 1), |periods| periods.1[row]);
    // Enough lags to show a season more than once.
    let lags = match frequency {
        Frequency::Weekly => 110,
        _ if frequency.is_subdaily() => 72,
        _ => 36,
    };
    let changes = values.windows(2).map(|pair| pair[1] - pair[0]).collect_vec();
    let correlograms = [values, &changes].map(|values| {
        let enough = values.iter().filter(|value| value.is_finite()).count() > 2;
        let acf = enough.then(|| compute_autocorrelation(values, lags.min(values.len() / 2)))??;
        Some(Correlogram { values: acf.values, bound: acf.bound })
    });
    let kept = downsample_indices(values);
    let (times, values) = (kept.iter().map(time).collect(), kept.iter().map(|&row| values[row]).collect());
    TimeSeriesPlot { name: name.to_owned(), frequency, times, values, correlograms }
}

fn build_scatter_plot(x: &Column, y: &Column) -> ScatterPlot {
    let complete_rows =
        (0..x.values.len()).filter(|&row| !x.is_missing(row) && !y.is_missing(row)).collect_vec();
    // Taking every nth row could alias with a season; sampling by a hash of the row index cannot.
    let hashed = complete_rows.iter().map(|&row| (hash_bytes(&(row as u64).to_le_bytes()), row));
    let sample = hashed.k_smallest(MAX_SCATTER_POINTS).map(|(_, row)| row).sorted_unstable().collect_vec();
    let coordinate = |column: &Column| {
        let (values, levels) = match column.take_rows(&sample).values {
            Values::Number(numbers) => (numbers, Vec::new()),
            Values::Boolean(flags) => (flags, vec!["false".into(), "true".into()]),
            Values::Date(dates) => (dates.iter().flatten().map(|date| date.0 as f64).collect(), Vec::new()),
            Values::Text { levels, codes } => (codes.into_iter().map(f64::from).collect(), levels),
        };
        Coordinate { name: column.name.clone(), kind: column.kind(), values, levels }
    };
    let correlation = x.as_numbers().zip(y.as_numbers()).and_then(|(x, y)| compute_correlation(x, y));
    ScatterPlot { axes: [x, y].map(coordinate), pairs: complete_rows.len(), correlation }
}
