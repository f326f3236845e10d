//! Summary statistics and histograms of a single column.

use std::cmp::Reverse;

use holdout_stats::{Moments, compute_quantile};
use itertools::Itertools;
use serde::{Deserialize, Serialize};

use super::{iter_finite, keep_finite};
use crate::{Column, ColumnKind, Timestamp};

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Summary {
    pub kind: ColumnKind,
    pub rows: usize,
    pub missing: usize,
    pub distinct: usize,
    /// For numbers.
    pub numbers: Option<NumberSummary>,
    /// For dates: the earliest and the latest.
    pub span: Option<(Timestamp, Timestamp)>,
    /// For text and booleans: up to twenty values with their counts, the commonest first.
    pub commonest: Vec<(String, usize)>,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct NumberSummary {
    pub mean: f64,
    /// `None` for a single value.
    pub sd: Option<f64>,
    pub min: f64,
    pub lower_quartile: f64,
    pub median: f64,
    pub upper_quartile: f64,
    pub max: f64,
}

/// Bin `i` counts the values from `start + i × width` up to the next edge; the last bin includes its end.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Histogram {
    pub start: f64,
    pub width: f64,
    pub counts: Vec<usize>,
}

pub fn summarize_column(column: &Column) -> Summary {
    let (kind, rows) = (column.kind(), column.values.len());
    let (mut numbers, mut commonest) = (None, Vec::new());
    let distinct;
    if let Some(values) = column.as_numbers().filter(|_| kind == ColumnKind::Number) {
        let sorted = iter_finite(values).sorted_unstable_by(f64::total_cmp).collect_vec();
        distinct = sorted.iter().dedup().count();
        numbers = NumberSummary::from_sorted(&sorted);
    } else {
        let cells = (0..rows)
            .filter_map(|row| Some((column.values.get_key(row)?, row)))
            .sorted_unstable_by_key(|cell| cell.0);
        let counts = cells.dedup_by_with_count(|one, other| one.0 == other.0).collect_vec();
        distinct = counts.len();
        if kind != ColumnKind::Date {
            let top = counts.into_iter().k_smallest_by_key(20, |&(count, (key, _))| (Reverse(count), key));
            commonest = top.filter_map(|(count, (_, row))| Some((column.format_cell(row)?, count))).collect();
        }
    }
    let span = column.as_dates().and_then(|dates| dates.iter().flatten().copied().minmax().into_option());
    Summary { kind, rows, missing: column.count_missing(), distinct, numbers, span, commonest }
}

impl NumberSummary {
    fn from_sorted(sorted: &[f64]) -> Option<Self> {
        let (&min, &max) = (sorted.first()?, sorted.last()?);
        let moments = Moments::from_values(sorted);
        let (mean, sd) = (moments.mean, (moments.count > 1).then(|| moments.compute_std_dev()));
        let [lower_quartile, median, upper_quartile] =
            [0.25, 0.5, 0.75].map(|probability| compute_quantile(sorted, probability).unwrap_or(min));
        Some(Self { mean, sd, min, lower_quartile, median, upper_quartile, max })
    }
}

/// Returns a histogram of at most about `max_bins` bins of a round width. Integers in a small range get one bin
/// each. `None` if `numbers` has no finite value.
pub fn compute_histogram(numbers: &[f64], max_bins: usize) -> Option<Histogram> {
    let (min, max) = iter_finite(numbers).minmax().into_option()?;
    let min_width = keep_finite((max - min) / max_bins.clamp(1, 1000) as f64)?;
    let are_integers = iter_finite(numbers).all(|number| number.fract() == 0.0);
    let (start, width) = if min_width < f64::MIN_POSITIVE || (are_integers && min_width <= 1.0) {
        (min - 0.5, 1.0)
    } else {
        let scale = libm::pow(10.0, libm::log10(min_width).floor());
        let width = [1.0, 2.0, 5.0]
            .map(|step| step * scale)
            .into_iter()
            .find(|&width| width >= min_width)
            .unwrap_or(10.0 * scale);
        ((min / width).floor() * width, width)
    };
    // The margin keeps 0.3 in the bin that starts there, though 0.3 / 0.1 is just under 3.
    const MARGIN: f64 = 1e-9;
    let count = (((max - start) / width - MARGIN).ceil() as usize).clamp(1, 2000);
    let mut counts = vec![0; count];
    iter_finite(numbers)
        .for_each(|number| counts[(((number - start) / width + MARGIN) as usize).min(count - 1)] += 1);
    Some(Histogram { start, width, counts })
}
