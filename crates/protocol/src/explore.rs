//! The Data step's queries about a table, and their results. A result is small whatever the size of the table.

use std::ops::Range;

use holdout_authoring::TableSpec;
use holdout_table::explore::{ClassMeans, Correlations, Histogram, Summary};
use holdout_table::{ColumnKind, Frequency, Timestamp};
use itertools::Itertools;
use serde::{Deserialize, Serialize};

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct ExploreRequest {
    pub table_spec: TableSpec,
    pub query: ExploreQuery,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub enum ExploreQuery {
    Overview,
    Cells {
        rows: Range<usize>,
        columns: Range<usize>,
    },
    Distribution(String),
    OverTime(String),
    Scatter(String, String),
    /// Centred on this column, if there are too many columns to show.
    Correlations(String),
    ClassMeans(String),
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub enum ExploreResult {
    Overview(Overview),
    /// Row by row. A missing cell is None.
    Cells {
        rows: Range<usize>,
        columns: Range<usize>,
        cells: Vec<Vec<Option<String>>>,
    },
    Distribution(Profile),
    OverTime(TimeSeriesPlot),
    Scatter(ScatterPlot),
    Correlations {
        shown: Correlations,
        column_count: usize,
    },
    ClassMeans {
        class: String,
        means: ClassMeans,
    },
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Overview {
    pub rows: usize,
    pub columns: Vec<Profile>,
    /// Set if each row is a period.
    pub frequency: Option<Frequency>,
    /// How the filter, missing periods, duplicates and aggregation were handled.
    pub notes: Vec<String>,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Profile {
    pub name: String,
    pub summary: Summary,
    pub histogram: Option<Histogram>,
}

/// One column over time, or over the rows of tabular data.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct TimeSeriesPlot {
    pub name: String,
    pub frequency: Frequency,
    /// Downsampled for drawing.
    pub times: Vec<Timestamp>,
    pub values: Vec<f64>,
    /// Of the values and of their first differences. `None` where those are constant.
    pub correlograms: [Option<Correlogram>; 2],
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Correlogram {
    /// At lags 1, 2, 3…
    pub values: Vec<f64>,
    /// White noise stays within this distance of zero at 95% of the lags.
    pub bound: f64,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct ScatterPlot {
    pub axes: [Coordinate; 2],
    /// The number of rows that have both values. Only a sample of them is drawn.
    pub pairs: usize,
    /// Computed over all those rows, if both columns are numeric.
    pub correlation: Option<f64>,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Coordinate {
    pub name: String,
    pub kind: ColumnKind,
    /// Numbers, timestamps in seconds, or indices into `levels`.
    pub values: Vec<f64>,
    pub levels: Vec<String>,
}

/// More points than this only slow the drawing down.
pub const MAX_PLOT_POINTS: usize = 5000;

/// Returns the indices to draw: all of them, or the minimum and maximum of each bucket, which gives the same
/// picture.
pub fn downsample_indices(values: &[f64]) -> Vec<usize> {
    let bucket_size =
        if values.len() <= MAX_PLOT_POINTS { 1 } else { values.len().div_ceil(MAX_PLOT_POINTS / 2) };
    let extremes = (0..values.len()).step_by(bucket_size).flat_map(|start| {
        let present = (start..values.len().min(start + bucket_size)).filter(|&index| !values[index].is_nan());
        let (low, high) = present
            .minmax_by(|&a, &b| values[a].total_cmp(&values[b]))
            .into_option()
            .unwrap_or((start, start));
        [low.min(high), low.max(high)]
    });
    extremes.dedup().collect()
}
