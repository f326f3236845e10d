//! Typed columns of equal length.

use std::fmt;

use itertools::Itertools;
use serde::{Deserialize, Serialize};

use crate::names::parse_flag;
use crate::{MISSING_CODE, ReadError, Timestamp, packed, raw};

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Table {
    pub columns: Vec<Column>,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Column {
    pub name: String,
    pub values: Values,
    /// The transformation, 1 to 7, that a FRED-MD or FRED-QD file gives for this series.
    pub fred_code: Option<u8>,
    /// The currency, percent sign or unit that the file writes with these numbers.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub unit: Option<String>,
}

#[derive(Clone, Debug, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Values {
    /// NaN is missing.
    Number(#[serde(with = "packed::numbers")] Vec<f64>),
    /// 0, 1 or NaN.
    Boolean(#[serde(with = "packed::numbers")] Vec<f64>),
    Date(#[serde(with = "raw::dates")] Vec<Option<Timestamp>>),
    /// `levels` is sorted. A code is a position in it, or `MISSING_CODE`.
    Text {
        #[serde(with = "packed::levels")]
        levels: Vec<String>,
        #[serde(with = "packed::codes")]
        codes: Vec<u32>,
    },
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum ColumnKind {
    Number,
    Text,
    Date,
    Boolean,
}

impl Table {
    pub fn row_count(&self) -> usize {
        self.columns.first().map_or(0, |column| column.values.len())
    }

    pub fn get_column(&self, name: &str) -> Option<&Column> {
        self.columns.iter().find(|column| column.name == name)
    }

    pub(crate) fn require_column(&self, name: &str) -> Result<&Column, ReadError> {
        self.get_column(name).ok_or_else(|| ReadError::from_unknown_column(name))
    }

    /// Returns a table of `rows`, in that order. An index past the end gives an empty row.
    pub fn take_rows(&self, rows: &[usize]) -> Table {
        Table { columns: self.columns.iter().map(|column| column.take_rows(rows)).collect() }
    }
}

impl Column {
    pub fn new(name: impl Into<String>, values: Values) -> Self {
        Self { name: name.into(), values, fred_code: None, unit: None }
    }

    pub fn kind(&self) -> ColumnKind {
        match self.values {
            Values::Number(_) => ColumnKind::Number,
            Values::Boolean(_) => ColumnKind::Boolean,
            Values::Date(_) => ColumnKind::Date,
            Values::Text { .. } => ColumnKind::Text,
        }
    }

    /// NaN is missing; booleans give 0 and 1.
    pub fn as_numbers(&self) -> Option<&[f64]> {
        match &self.values {
            Values::Number(numbers) | Values::Boolean(numbers) => Some(numbers),
            _ => None,
        }
    }

    /// Whether it holds text, true and false, or only 0 and 1.
    pub fn is_categorical(&self) -> bool {
        let is_binary =
            |values: &[f64]| values.iter().all(|&value| value == 0.0 || value == 1.0 || value.is_nan());
        self.as_text().is_some() || self.as_numbers().is_some_and(is_binary)
    }

    /// As 1 and 0, if it holds only words for yes and no. Where a flag is only ever set, by 1, x or yes, a blank is 0.
    pub fn to_flag(&self) -> Option<Vec<f64>> {
        let flags: Vec<f64> = match &self.values {
            Values::Text { levels, codes } => {
                let flags: Vec<f64> =
                    levels.iter().map(|level| parse_flag(level).map(f64::from)).collect::<Option<_>>()?;
                codes.iter().map(|&code| flags.get(code as usize).copied().unwrap_or(f64::NAN)).collect()
            }
            _ => self.as_numbers().filter(|_| self.is_categorical())?.to_vec(),
        };
        match (flags.contains(&1.0), flags.contains(&0.0)) {
            (false, false) => None,
            (true, false) => Some(flags.iter().map(|&flag| f64::from(flag == 1.0)).collect()),
            _ => Some(flags),
        }
    }

    pub fn as_dates(&self) -> Option<&[Option<Timestamp>]> {
        match &self.values {
            Values::Date(dates) => Some(dates),
            _ => None,
        }
    }

    /// The sorted levels of a text column, and each row's code.
    pub fn as_text(&self) -> Option<(&[String], &[u32])> {
        match &self.values {
            Values::Text { levels, codes } => Some((levels, codes)),
            _ => None,
        }
    }

    /// Returns the display text of the cell in `row`, or `None` if it is missing.
    pub fn format_cell(&self, row: usize) -> Option<String> {
        self.values.get_key(row)?;
        Some(match &self.values {
            Values::Number(numbers) => match numbers[row] {
                number if number == 0.0 || (1e-7..1e16).contains(&number.abs()) => number.to_string(),
                number => format!("{number:e}"),
            },
            Values::Boolean(flags) => (flags[row] != 0.0).to_string(),
            Values::Date(dates) => dates[row]?.to_string(),
            Values::Text { levels, codes } => levels[codes[row] as usize].clone(),
        })
    }

    pub fn is_missing(&self, row: usize) -> bool {
        self.values.get_key(row).is_none()
    }

    pub fn count_missing(&self) -> usize {
        match &self.values {
            Values::Number(numbers) | Values::Boolean(numbers) => {
                numbers.iter().filter(|number| number.is_nan()).count()
            }
            Values::Date(dates) => dates.iter().filter(|date| date.is_none()).count(),
            Values::Text { codes, .. } => codes.iter().filter(|&&code| code == MISSING_CODE).count(),
        }
    }

    /// Returns a column of `rows`, in that order. An index past the end gives a missing cell. Unused text levels
    /// are dropped.
    pub fn take_rows(&self, rows: &[usize]) -> Column {
        fn gather<T: Copy>(values: &[T], rows: &[usize], missing: T) -> Vec<T> {
            rows.iter().map(|&row| values.get(row).copied().unwrap_or(missing)).collect()
        }
        let values = match &self.values {
            Values::Number(numbers) => Values::Number(gather(numbers, rows, f64::NAN)),
            Values::Boolean(flags) => Values::Boolean(gather(flags, rows, f64::NAN)),
            Values::Date(dates) => Values::Date(gather(dates, rows, None)),
            Values::Text { levels, codes } => Values::from_codes(
                |code| Some(levels[code].as_str()),
                levels.len(),
                gather(codes, rows, MISSING_CODE),
            ),
        };
        self.with_values(values)
    }

    pub(crate) fn with_values(&self, values: Values) -> Column {
        Column { name: self.name.clone(), values, fred_code: self.fred_code, unit: self.unit.clone() }
    }
}

impl Values {
    /// A text column from its cells.
    pub fn from_text<'a>(cells: impl IntoIterator<Item = Option<&'a str>>) -> Values {
        let mut seen = indexmap::IndexSet::new();
        let code = |cell: Option<&'a str>| cell.map_or(MISSING_CODE, |cell| seen.insert_full(cell).0 as u32);
        let codes = cells.into_iter().map(code).collect();
        Values::from_codes(|code| Some(seen[code]), seen.len(), codes)
    }

    /// A text column from codes below `count`, whose texts may be unsorted, repeated, unused or missing.
    pub(crate) fn from_codes<'a>(
        text: impl Fn(usize) -> Option<&'a str>,
        count: usize,
        mut codes: Vec<u32>,
    ) -> Values {
        let mut used = vec![false; count];
        codes.iter().filter(|&&code| code != MISSING_CODE).for_each(|&code| used[code as usize] = true);
        let texts = (0..count).filter(|&code| used[code]).filter_map(|code| Some((text(code)?, code)));
        let mut levels: Vec<String> = Vec::new();
        let mut renumbered = vec![MISSING_CODE; count];
        for (text, code) in texts.sorted_unstable() {
            if levels.last().is_none_or(|last| last != text) {
                levels.push(text.to_owned());
            }
            renumbered[code] = levels.len() as u32 - 1;
        }
        for code in &mut codes {
            *code = renumbered.get(*code as usize).copied().unwrap_or(MISSING_CODE);
        }
        Values::Text { levels, codes }
    }

    pub fn len(&self) -> usize {
        match self {
            Values::Number(numbers) | Values::Boolean(numbers) => numbers.len(),
            Values::Date(dates) => dates.len(),
            Values::Text { codes, .. } => codes.len(),
        }
    }

    pub fn is_empty(&self) -> bool {
        self.len() == 0
    }

    /// A number that equal cells of this column share, or `None` for a missing cell.
    pub(crate) fn get_key(&self, row: usize) -> Option<u64> {
        match self {
            Values::Number(numbers) | Values::Boolean(numbers) => {
                // Adding zero turns -0 into 0.
                numbers.get(row).filter(|number| !number.is_nan()).map(|number| (number + 0.0).to_bits())
            }
            Values::Date(dates) => dates.get(row)?.map(|date| date.0 as u64),
            Values::Text { codes, .. } => {
                codes.get(row).filter(|&&code| code != MISSING_CODE).map(|&code| code.into())
            }
        }
    }
}

/// Missing cells are equal, though NaN is not.
impl PartialEq for Values {
    fn eq(&self, other: &Self) -> bool {
        let is_same_type = match (self, other) {
            (Values::Text { levels, .. }, Values::Text { levels: others, .. }) => levels == others,
            _ => std::mem::discriminant(self) == std::mem::discriminant(other),
        };
        is_same_type
            && self.len() == other.len()
            && (0..self.len()).all(|row| self.get_key(row) == other.get_key(row))
    }
}

impl fmt::Display for ColumnKind {
    fn fmt(&self, formatter: &mut fmt::Formatter) -> fmt::Result {
        formatter.pad(match self {
            ColumnKind::Number => "number",
            ColumnKind::Text => "text",
            ColumnKind::Date => "date",
            ColumnKind::Boolean => "boolean",
        })
    }
}
