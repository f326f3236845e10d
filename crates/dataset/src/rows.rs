use std::borrow::Cow;
use std::ops::Range;
use std::sync::Arc;

use itertools::Either;
use serde::{Deserialize, Serialize};

/// Row indices of a dataset, in ascending order. A bootstrap sample lists a row as often as it was drawn.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(untagged)]
pub enum Rows {
    Listed(Arc<RowList>),
    /// Contiguous rows, which can be read without a copy.
    Span(Range<usize>),
}

#[derive(Debug, PartialEq, Serialize, Deserialize)]
pub struct RowList(#[serde(with = "holdout_table::raw")] Vec<u32>);

impl Rows {
    pub fn len(&self) -> usize {
        match self {
            Self::Span(span) => span.len(),
            Self::Listed(listed) => listed.0.len(),
        }
    }

    pub fn is_empty(&self) -> bool {
        self.len() == 0
    }

    pub fn get_row(&self, position: usize) -> usize {
        match self {
            Self::Span(span) => span.start + position,
            Self::Listed(listed) => listed.0[position] as usize,
        }
    }

    /// Returns the position of `row` among these rows.
    pub fn find_position(&self, row: usize) -> Option<usize> {
        match self {
            Self::Span(span) => span.contains(&row).then(|| row - span.start),
            Self::Listed(listed) => listed.0.binary_search(&(row as u32)).ok(),
        }
    }

    /// The range from the first row to the last.
    pub fn span(&self) -> Range<usize> {
        match self {
            Self::Span(span) => span.clone(),
            Self::Listed(_) if self.is_empty() => 0..0,
            Self::Listed(_) => self.get_row(0)..self.get_row(self.len() - 1) + 1,
        }
    }

    pub fn iter(&self) -> impl DoubleEndedIterator<Item = usize> + ExactSizeIterator + Clone {
        match self {
            Self::Span(span) => Either::Left(span.clone()),
            Self::Listed(listed) => Either::Right(listed.0.iter().map(|&row| row as usize)),
        }
    }

    /// Selects these rows from `values`.
    pub fn select_values<'a, T: Copy>(&self, values: &'a [T]) -> Cow<'a, [T]> {
        match self {
            Self::Span(span) => Cow::Borrowed(&values[span.clone()]),
            Self::Listed(listed) => listed.0.iter().map(|&row| values[row as usize]).collect(),
        }
    }

    /// Returns the rows for which `predicate` is false, and those for which it is true.
    pub fn partition(&self, predicate: impl Fn(usize) -> bool) -> (Self, Self) {
        // The page splits the rows and is compiled for size, where only an indexed loop is fast.
        let (listed, start) = match self {
            Self::Listed(listed) => (&listed.0[..], 0),
            Self::Span(span) => (&[][..], span.start),
        };
        let (mut sides, mut counts) = ([vec![0; self.len()], vec![0; self.len()]], [0; 2]);
        for index in 0..sides[0].len() {
            let row = if index < listed.len() { listed[index] } else { (start + index) as u32 };
            let side = usize::from(predicate(row as usize));
            sides[side][counts[side]] = row;
            counts[side] += 1;
        }
        let side = |index: usize| Self::Listed(Arc::new(RowList(sides[index][..counts[index]].to_vec())));
        (side(0), side(1))
    }

    /// Returns at most `max_count` evenly spaced rows.
    pub fn sample_evenly(&self, max_count: usize) -> Self {
        self.iter().step_by(self.len().div_ceil(max_count).max(1)).collect()
    }
}

impl From<Range<usize>> for Rows {
    fn from(span: Range<usize>) -> Self {
        Self::Span(span)
    }
}

impl FromIterator<usize> for Rows {
    fn from_iter<I: IntoIterator<Item = usize>>(rows: I) -> Self {
        Self::Listed(Arc::new(RowList(rows.into_iter().map(|row| row as u32).collect())))
    }
}
