//! The column roles of a typical data row in this file.

use itertools::Itertools;

use crate::read::{
    cell::{CellKind, is_period, starts_with_digit},
    grid::{Grid, Row},
};

#[derive(Clone, Copy, PartialEq)]
enum ColumnRole {
    Unused,
    Text,
    Values,
}

pub(super) struct RowProfile {
    roles: Vec<ColumnRole>,
    /// The index of the time column.
    pub time_column: Option<usize>,
}

/// How a row's cells compare with the profile.
#[derive(Default)]
pub(super) struct CellCounts {
    /// Numbers and dates in value columns.
    pub matches: usize,
    /// Text cells in value columns.
    pub mismatches: usize,
    /// Non-missing cells in text columns.
    pub labels: usize,
}

impl RowProfile {
    pub fn infer(grid: &Grid, rows: &[usize]) -> Self {
        // Sample the first rows and evenly spaced later ones, fewer if the rows are wide.
        let width = rows.get(rows.len() / 2).map_or(1, |&row| grid.get_row(row).len());
        let half = (10_000 / width.max(1)).clamp(20, 150).min(rows.len());
        let sample = rows[..half].iter().chain(rows[half..].iter().step_by(rows.len() / half.max(1) + 1));
        let sample = sample
            .map(|&row| (grid.get_row(row), grid.get_row(row).cells().map(CellKind::classify).collect_vec()))
            .collect_vec();
        let rows_with_values = |min_count: usize| {
            let has_enough =
                |classes: &[CellKind]| classes.iter().filter(|class| class.is_value()).count() >= min_count;
            sample.iter().filter(|(_, classes)| has_enough(classes)).collect_vec()
        };
        // Prefer rows with two values to numbered footnotes. A few isolated numbers do not make a text table
        // numeric.
        let (any, several) = (rows_with_values(1), rows_with_values(2));
        let wide = sample.iter().filter(|(row, _)| row.iter_non_empty().nth(1).is_some()).collect_vec();
        let data = if several.len() >= 2 && several.len() * 6 >= any.len() {
            several
        } else if !any.is_empty() && any.len() * 5 >= wide.len() {
            any
        } else if wide.len() * 2 >= sample.len() {
            wide
        } else {
            sample.iter().collect()
        };

        let width = data.iter().map(|(_, classes)| classes.len()).max().unwrap_or(0);
        let classes =
            |column: usize| data.iter().filter_map(move |(_, classes)| classes.get(column).copied());
        let role = |column| {
            let values = classes(column).filter(|class| class.is_value()).count();
            match classes(column).filter(|&class| class == CellKind::Text).count() {
                0 if classes(column).all(|class| class == CellKind::Blank) => ColumnRole::Unused,
                text_count if text_count > values => ColumnRole::Text,
                _ => ColumnRole::Values,
            }
        };
        let roles = (0..width).map(role).collect_vec();
        let first = roles.iter().position(|&role| role != ColumnRole::Unused);
        let is_time_column = |&column: &usize| {
            let is_dated = Some(column) == first || classes(column).contains(&CellKind::Date);
            is_dated
                && data.iter().filter(|(row, _)| is_period(row.get_cell(column))).count() * 2 > data.len()
        };
        Self { time_column: (0..width).find(is_time_column), roles }
    }

    /// The columns that hold data.
    pub fn iter_used_columns(&self) -> impl Iterator<Item = usize> + Clone {
        self.roles.iter().positions(|&role| role != ColumnRole::Unused)
    }

    pub fn count_value_columns(&self) -> usize {
        self.roles.iter().filter(|&&role| role == ColumnRole::Values).count()
    }

    pub fn count_cells(&self, row: Row) -> CellCounts {
        let mut counts = CellCounts::default();
        for (role, cell) in self.roles.iter().zip(row.cells()) {
            match (role, CellKind::classify(cell)) {
                (ColumnRole::Values, CellKind::Number | CellKind::Date) => counts.matches += 1,
                (ColumnRole::Values, CellKind::Text) => counts.mismatches += 1,
                (ColumnRole::Text, CellKind::Text | CellKind::Number | CellKind::Date) => counts.labels += 1,
                _ => {}
            }
        }
        counts
    }

    /// Whether `row` has text in the time column. A cell that starts with a digit counts as a mistyped date.
    pub fn has_text_in_time_column(&self, row: Row) -> bool {
        self.time_column
            .map(|key| row.get_cell(key))
            .is_some_and(|cell| !starts_with_digit(cell) && CellKind::classify(cell) == CellKind::Text)
    }

    pub fn is_data_row(&self, row: Row) -> bool {
        if self.count_value_columns() == 0 {
            return row.iter_non_empty().count() * 2 > self.iter_used_columns().count();
        }
        let CellCounts { matches: good, mismatches: bad, labels } = self.count_cells(row);
        match self.time_column.map(|key| row.get_cell(key)) {
            Some(key) if is_period(key) => true,
            Some(_) if self.has_text_in_time_column(row) => good > bad && labels > 0,
            Some(key) if CellKind::classify(key) == CellKind::Text => good >= bad,
            _ => good > bad,
        }
    }

    /// Whether `row`, below the names, continues the header (with units, say) rather than being a data row without
    /// numbers.
    pub fn is_header_continuation(&self, row: Row) -> bool {
        let CellCounts { matches: good, mismatches: bad, labels } = self.count_cells(row);
        let (value_count, text_count) =
            (self.count_value_columns(), self.iter_used_columns().count() - self.count_value_columns());
        self.has_text_in_time_column(row)
            || row.iter_non_empty().all(|cell| cell.chars().all(|c| matches!(c, '-' | '–' | '—' | ':' | '=')))
            || (good == 0 && bad > 0 && (labels * 2 <= text_count || (bad == value_count && value_count > 1)))
    }
}
