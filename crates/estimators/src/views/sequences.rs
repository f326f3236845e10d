//! The rows that a sequence model reads for a forecast: those of the last few periods, ending at its origin.

use std::collections::HashMap;

pub struct SequenceIndex<'a> {
    origins: &'a [usize],
    length: usize,
    rows_by_period: HashMap<usize, usize>,
}

impl<'a> SequenceIndex<'a> {
    /// `origins` holds the period of each row.
    pub fn new(origins: &'a [usize], length: usize) -> Self {
        let rows = origins.iter().enumerate().rev().filter(|_| length > 1);
        Self { origins, length, rows_by_period: rows.map(|(row, &period)| (period, row)).collect() }
    }

    fn find_lagged_row(&self, row: usize, lag: usize) -> Option<usize> {
        match lag {
            0 => Some(row),
            _ => self.rows_by_period.get(&self.origins[row].checked_sub(lag)?).copied(),
        }
    }

    /// False for the first rows of the data, whose sequences are padded.
    pub fn is_complete(&self, row: usize) -> bool {
        self.find_lagged_row(row, self.length - 1).is_some()
    }

    /// Iterates over the sequence that ends at `row`, oldest first. Row 0 pads the periods before the data.
    pub fn iter_rows(&self, row: usize) -> impl Iterator<Item = usize> {
        (0..self.length).rev().map(move |lag| self.find_lagged_row(row, lag).unwrap_or(0))
    }
}
