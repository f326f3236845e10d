//! Infers the role of each column of an imported file.

use holdout_dataset::is_counter;
use holdout_table::names::{Measure, NameWords};
use holdout_table::{Column, ColumnKind, Table};
use itertools::Itertools;

/// Words in a column name that suggest the forecast target, strongest first.
const TARGET_KEYWORDS: [&[&str]; 3] = [
    &["sales", "revenue", "demand", "target", "y", "sold", "orders", "passengers", "visitors"],
    &["close", "value", "total", "count", "amount", "units", "quantity"],
    &["price", "rate", "index"],
];
const LABEL_KEYWORDS: [&str; 10] =
    ["id", "code", "year", "quarter", "month", "week", "day", "weekday", "hour", "flag"];
/// With more columns than this, those that extend past the target are treated as other series published earlier.
pub const MAX_KNOWN_COVARIATES: usize = 12;

const MIN_PLAN_LENGTH: usize = 3;

/// Counts the rows up to the last non-missing value.
pub fn count_rows_to_last_value(values: &[f64]) -> usize {
    values.iter().rposition(|value| !value.is_nan()).map_or(0, |last| last + 1)
}

/// Lists the columns that can be forecast.
pub fn list_numeric_columns(table: &Table) -> impl Iterator<Item = (&str, &[f64])> {
    let numbers =
        table.columns.iter().filter_map(|column| Some((column.name.as_str(), column.as_numbers()?)));
    numbers.filter(|(_, values)| count_rows_to_last_value(values) > 0)
}

fn is_row_number(values: &[f64]) -> bool {
    matches!(values, [0.0 | 1.0, ..]) && is_counter(values)
}

/// Whether a table without dates is one series: a column of numbers, with at most a label for each row.
pub fn is_one_series(table: &Table) -> bool {
    let is_label = |column: &&Column| match column.as_text() {
        Some((levels, codes)) => levels.len() == codes.len(),
        None => table.columns.len() > 1 && column.as_numbers().is_some_and(is_row_number),
    };
    let rest = table.columns.iter().filter(|column| !is_label(column));
    rest.exactly_one().is_ok_and(|column| column.kind() == ColumnKind::Number)
}

/// Returns the most likely forecast target. A tie goes to the first column.
pub fn infer_target_column(table: &Table) -> Option<&str> {
    let longest = list_numeric_columns(table).map(|(_, values)| count_rows_to_last_value(values)).max()?;
    let has_plan = |values: &[f64]| {
        count_rows_to_last_value(values) == longest
            && values.iter().map(|value| value.to_bits()).unique().nth(3).is_none()
    };
    let looks_planned = list_numeric_columns(table).count() <= MAX_KNOWN_COVARIATES
        && list_numeric_columns(table).any(|(_, values)| has_plan(values));
    let is_narrow = list_numeric_columns(table).count() <= MAX_KNOWN_COVARIATES;
    let has_actual = list_numeric_columns(table).any(|(name, _)| NameWords::new(name).mentions_actual());
    let score = |(name, values): &(&str, &[f64])| {
        let name_words = NameWords::new(name);
        // "Target" also names the column that is to be predicted.
        let is_plan = name_words.mentions_plan() && (has_actual || name_words.as_slice() != ["target"]);
        // A series that is merely published later lacks one or two values, and a discontinued one lacks many.
        let precedes_plan = is_narrow
            && (MIN_PLAN_LENGTH..=count_rows_to_last_value(values))
                .contains(&(longest - count_rows_to_last_value(values)));
        let name = name.to_lowercase();
        let words = name.split(|letter: char| !letter.is_alphanumeric()).collect_vec();
        let keyword_rank =
            TARGET_KEYWORDS.iter().position(|group| words.iter().any(|word| group.contains(word)));
        let present = || values.iter().filter(|value| !value.is_nan());
        let distinct = present().map(|value| value.to_bits()).unique().take(3).count();
        let ends_early = count_rows_to_last_value(values) < longest;
        let points = [
            (true, keyword_rank.map_or(0, |group| 8 - 2 * group as i32)),
            (keyword_rank.is_none() && name_words.infer_measure() == Some(Measure::Amount), 5),
            (name_words.mentions_actual(), 9),
            (is_plan, -12),
            (name_words.is_surcharge(), -6),
            // Rows at the end that plan a promotion or a price leave the target empty.
            (ends_early, if looks_planned || precedes_plan || keyword_rank.is_some() { 7 } else { -2 }),
            (2 * present().count() < longest, -12),
            (distinct < 3, -16),
            (distinct < 2, -16),
            (
                is_row_number(values)
                    || name_words.is_identifier()
                    || (words.len() < 3 && words.last().is_some_and(|word| LABEL_KEYWORDS.contains(word))),
                -24,
            ),
        ];
        points.iter().filter(|rule| rule.0).map(|rule| rule.1).sum::<i32>()
    };
    list_numeric_columns(table).min_by_key(|column| -score(column)).map(|(name, _)| name)
}
