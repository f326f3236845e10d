use std::collections::BTreeMap;

use serde::{Deserialize, Serialize};

use crate::{ColumnKind, Frequency};

/// An override for each setting that the reader infers. Line numbers start at 1.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub struct ReadOptions {
    /// The file to read from a zip.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub file: Option<String>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub sheet: Option<String>,
    /// A label such as `windows-1252`.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub encoding: Option<String>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub separator: Option<Separator>,
    /// Which of several tables, one below another, to read, from 1.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub table: Option<usize>,
    /// The line that holds the names, or 0 for none.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub header_line: Option<usize>,
    /// How many rows, from that line on, are joined into the names.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub header_rows: Option<usize>,
    /// The first line of data.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub first_line: Option<usize>,
    /// The last line of data.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub last_line: Option<usize>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub long_rows: Option<LongRows>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub decimal: Option<Decimal>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub date_order: Option<DateOrder>,
    /// The latest year that two digits can stand for.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub last_year: Option<i16>,
    /// More marks for a missing value, such as `-99`.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub missing: Vec<String>,
    #[serde(skip_serializing_if = "BTreeMap::is_empty")]
    pub types: BTreeMap<String, ColumnKind>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub shape: Option<Shape>,
    /// The columns that name the series, in long form or with dates across the top.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub series: Vec<String>,
    /// Which of several stacked frequencies to read.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub stacked: Option<Frequency>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub merged_cells: Option<MergedCells>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub formulas: Option<Formulas>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub percent_cells: Option<PercentCells>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub debits: Option<Debits>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub bounds: Option<Bounds>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub durations: Option<DurationUnit>,
    /// Numbers such as -999 that lie far outside their column.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub missing_codes: Option<SuspectCells>,
    /// Dates that lie far from all the others in the time column.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub outlying_dates: Option<SuspectCells>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub time_zone: Option<TimeZone>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub fiscal_year: Option<FiscalYear>,
    /// The month, from 1, in which a fiscal year starts.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub fiscal_start: Option<u8>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub spellings: Option<Spellings>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Separator {
    Tab,
    Semicolon,
    Bar,
    Comma,
    /// Any run of spaces.
    Space,
    /// One column.
    None,
}

/// What to do with a row that has more cells than the table has columns.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum LongRows {
    Skip,
    /// The extra cells become columns.
    Keep,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Decimal {
    Point,
    Comma,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum DateOrder {
    DayFirst,
    MonthFirst,
    YearFirst,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Shape {
    /// The rows and columns are not reshaped.
    Plain,
    /// Dates across the top, and a series in each row.
    Across,
    /// Years one way, and months or quarters the other.
    Grid,
    /// A date, a series' name and a value in each row.
    Long,
}

/// Which rows get a date or label that is merged over several rows.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum MergedCells {
    EveryRow,
    FirstRow,
}

/// How to read a formula that was saved without its result.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Formulas {
    Compute,
    /// Use the placeholder that the file stores: 0 or an empty cell.
    Stored,
}

/// The scale of a workbook cell that is formatted as a percentage.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum PercentCells {
    /// 3% is 3, as in a CSV file.
    Percent,
    /// 3% is 0.03.
    Fraction,
}

/// The sign of an amount marked as a debit. A credit has the opposite sign.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Debits {
    Negative,
    Positive,
    /// Amounts keep their written sign.
    Unsigned,
}

/// How to read a censored value such as `3+` or `<1`.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Bounds {
    Value,
    Missing,
}

/// The unit in which a duration such as `0:04:46` is read.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum DurationUnit {
    Seconds,
    Minutes,
    Hours,
}

/// What to do with cells that a rule identifies as not being real observations.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum SuspectCells {
    Drop,
    Keep,
}

/// What to do with levels of a text column that differ only in case or spaces.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Spellings {
    Merge,
    Keep,
}

/// The clock on which timestamps with an offset or a zone name are read.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum TimeZone {
    /// The local clock, inferred where the file mixes zones or writes local midnight in UTC.
    Local,
    /// The digits as written, ignoring every offset.
    Written,
    Utc,
}

/// Which calendar year the label of a fiscal year names.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum FiscalYear {
    /// The year in which it starts.
    Start,
    /// The year in which it ends.
    End,
    /// The labels are calendar years.
    Calendar,
}
