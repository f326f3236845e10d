//! Correlations between columns, and column means by class.

use holdout_stats::Moments;
use itertools::Itertools;
use serde::{Deserialize, Serialize};

use super::keep_finite;
use crate::{Column, ReadError, Table, text::quote_text};

pub const MAX_CLASSES: usize = 50;

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Correlations {
    pub names: Vec<String>,
    /// `None` where a column is constant, or a pair has fewer than two complete rows.
    pub values: Vec<Vec<Option<f64>>>,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct ClassMeans {
    pub classes: Vec<String>,
    pub sizes: Vec<usize>,
    /// Sorted by descending `spread`.
    pub columns: Vec<ColumnMeans>,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct ColumnMeans {
    pub name: String,
    /// The mean of each class, in the column's original units.
    pub means: Vec<Option<f64>>,
    /// The same, in standard deviations from the column's mean, so that columns can share a chart.
    pub standardized: Vec<Option<f64>>,
    /// The range of `standardized`: its maximum minus its minimum.
    pub spread: f64,
}

/// Returns the Pearson correlation over the rows where both `xs` and `ys` are finite.
pub fn compute_correlation(xs: &[f64], ys: &[f64]) -> Option<f64> {
    let pairs = xs.iter().zip(ys).filter(|(x, y)| x.is_finite() && y.is_finite());
    // Shifting by the first pair keeps the sums small, so a single pass is numerically accurate.
    let (x0, y0) = pairs.clone().next()?;
    let [mut n, mut sx, mut sy, mut sxx, mut syy, mut sxy] = [0.0; 6];
    for (x, y) in pairs.map(|(x, y)| (x - x0, y - y0)) {
        [n, sx, sy, sxx, syy, sxy] = [n + 1.0, sx + x, sy + y, sxx + x * x, syy + y * y, sxy + x * y];
    }
    let denominator = (sxx - sx * sx / n).sqrt() * (syy - sy * sy / n).sqrt();
    keep_finite((sxy - sx * sy / n) / denominator).map(|r| r.clamp(-1.0, 1.0))
}

/// Returns the correlation matrix of the numeric `columns`. The cost is quadratic in their count.
pub fn compute_correlations<'a>(columns: impl IntoIterator<Item = &'a Column>) -> Correlations {
    let numeric = columns.into_iter().filter_map(|column| Some((column.name.clone(), column.as_numbers()?)));
    let (names, columns): (Vec<_>, Vec<_>) = numeric.unzip();
    let mut values = vec![vec![None; names.len()]; names.len()];
    for (one, other) in (0..names.len()).flat_map(|one| (0..=one).map(move |other| (one, other))) {
        let r = compute_correlation(columns[one], columns[other]);
        (values[one][other], values[other][one]) = (r, r);
    }
    Correlations { names, values }
}

/// The mean of every other column of numbers within each value of `class`.
pub fn compute_class_means(table: &Table, class: &str) -> Result<ClassMeans, ReadError> {
    let class = table.require_column(class)?;
    let keys = (0..table.row_count()).map(|row| class.values.get_key(row)).collect_vec();
    let mut first_rows = keys
        .iter()
        .positions(Option::is_some)
        .unique_by(|&row| keys[row])
        .take(MAX_CLASSES + 1)
        .collect_vec();
    if first_rows.len() > MAX_CLASSES {
        let name = quote_text(&class.name);
        return Err(ReadError::new(format!(
            "{name} has more than {MAX_CLASSES} distinct values, which is too many to treat as classes."
        )));
    }
    match class.as_numbers() {
        Some(numbers) => first_rows.sort_by(|&one, &other| numbers[one].total_cmp(&numbers[other])),
        None => first_rows.sort_by_key(|&row| class.format_cell(row)),
    }
    let members = first_rows
        .iter()
        .map(|&first| keys.iter().positions(|&key| key == keys[first]).collect_vec())
        .collect_vec();
    let describe = |column: &Column| {
        let numbers = column.as_numbers().filter(|_| column.name != class.name)?;
        let overall = Moments::from_values(numbers);
        let (mean, sd) = (overall.mean, overall.compute_std_dev());
        let class_mean = |rows: &Vec<usize>| {
            let moments = Moments::from_values(&rows.iter().map(|&row| numbers[row]).collect_vec());
            (moments.count > 0).then_some(moments.mean)
        };
        let means = members.iter().map(class_mean).collect_vec();
        let standardized =
            means.iter().map(|&class_mean| keep_finite((class_mean? - mean) / sd)).collect_vec();
        let spread =
            standardized.iter().flatten().minmax().into_option().map_or(0.0, |(low, high)| high - low);
        Some(ColumnMeans { name: column.name.clone(), means, standardized, spread })
    };
    let columns =
        table.columns.iter().filter_map(describe).sorted_by(|one, other| other.spread.total_cmp(&one.spread));
    let classes = first_rows.iter().filter_map(|&row| class.format_cell(row)).collect();
    Ok(ClassMeans { classes, sizes: members.iter().map(Vec::len).collect(), columns: columns.collect() })
}
