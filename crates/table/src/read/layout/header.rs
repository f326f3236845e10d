//! Takes the columns' names from the rows above the data.

use std::collections::HashSet;

use itertools::Itertools;
use unicode_normalization::UnicodeNormalization;

use super::{bounds::is_comment, profile::RowProfile};
use crate::read::{
    cell::{
        CellKind, is_period,
        vocabulary::{has_date_word, is_time_name},
    },
    grid::{Grid, Row},
};

#[derive(Default)]
pub(super) struct Header {
    /// The rows that gave the names.
    pub rows: Vec<usize>,
    pub names: Vec<String>,
}

impl Header {
    /// Joins `rows` into column names. In all but the last row, a name also applies to the blank cells to its
    /// right, like a merged cell.
    pub fn from_rows(grid: &Grid, rows: &[usize]) -> Self {
        let mut names =
            vec![String::new(); rows.iter().map(|&row| grid.get_row(row).len()).max().unwrap_or(0)];
        for (index, &row) in rows.iter().enumerate() {
            let mut group = "";
            for (column, name) in names.iter_mut().enumerate() {
                let cell = grid.get_row(row).get_cell(column);
                let is_covered = cell.is_empty()
                    && rows[index + 1..]
                        .iter()
                        .any(|&below| !grid.get_row(below).get_cell(column).is_empty());
                group = if is_covered { group } else { cell };
                *name = name.split_whitespace().chain(group.split_whitespace()).join(" ");
            }
        }
        if let Some(name) = names.first_mut().filter(|name| name.starts_with("# ")) {
            name.drain(..2);
        }
        Self { rows: rows.to_vec(), names }
    }

    /// Infers the header from the rows `above` the data: the first row with unique names, or else as many rows
    /// joined as make them unique. `joined_row_count` overrides the number of rows.
    pub fn infer(
        grid: &Grid,
        above: &[usize],
        profile: &RowProfile,
        joined_row_count: Option<usize>,
    ) -> Self {
        let block = find_header_block(grid, above, profile);
        let candidates = Candidate::list_candidates(grid, block, profile);
        let (Some(first), Some(last)) = (candidates.first(), candidates.last()) else {
            return Self::default();
        };
        let chosen = Candidate::choose_best(&candidates, profile).unwrap_or(first);
        let single_row_header = || Self::from_rows(grid, &block[chosen.index..=chosen.index]);
        let mut header = match joined_row_count {
            Some(count) => {
                let top = chosen.index.min(block.len().saturating_sub(count));
                Self::from_rows(grid, &block[top..top.saturating_add(count.max(1)).min(block.len())])
            }
            None if chosen.has_unique_names => single_row_header(),
            None => {
                // Group names are in the rows above, separated by blank cells.
                let has_names =
                    |&index: &usize| iter_name_cells(grid.get_row(block[index]), profile).next().is_some();
                let top = (0..first.index).rev().take_while(has_names).last().unwrap_or(first.index);
                let has_unique_names = |header: &Self| {
                    profile.iter_used_columns().map(|column| header.names.get(column)).all_unique()
                };
                (first.index..=last.index)
                    .map(|end| Self::from_rows(grid, &block[top..=end]))
                    .find(has_unique_names)
                    .unwrap_or_else(single_row_header)
            }
        };
        header.name_time_column(grid, block, profile);
        header
    }

    /// Names the time column. In a multi-row header, its cells are row labels such as "Title" and "Unit".
    fn name_time_column(&mut self, grid: &Grid, block: &[usize], profile: &RowProfile) {
        let Some(time_column) = profile.time_column.filter(|&key| key < self.names.len()) else { return };
        let labels = block
            .iter()
            .skip_while(|&&row| row < self.rows[0])
            .map(|&row| grid.get_row(row).get_cell(time_column));
        let labels = labels.filter(|label| CellKind::classify(label) == CellKind::Text).collect_vec();
        let is_kept = is_time_name(&self.names[time_column]) || has_date_word(&self.names[time_column]);
        if labels.len() > 1
            && (!is_kept || self.rows.len() > 1)
            && profile.iter_used_columns().next() == Some(time_column)
        {
            self.names[time_column] =
                labels.into_iter().rfind(|label| is_time_name(label)).unwrap_or("date").to_owned();
        }
    }
}

/// A row above the data with enough non-empty cells to be the header.
struct Candidate<'a> {
    index: usize,
    row: Row<'a>,
    /// How many fewer names it has than the row with the most.
    missing_count: usize,
    has_unique_names: bool,
    /// Whether it is one of the last three rows above the data.
    is_near: bool,
}

impl<'a> Candidate<'a> {
    fn list_candidates(grid: &'a Grid, block: &[usize], profile: &RowProfile) -> Vec<Self> {
        let max_name_count =
            block.iter().map(|&row| iter_name_cells(grid.get_row(row), profile).count()).max().unwrap_or(0);
        let candidate = |(index, &row): (usize, &usize)| {
            let row = grid.get_row(row);
            let (missing_count, has_unique_names) = (
                max_name_count - iter_name_cells(row, profile).count(),
                iter_name_cells(row, profile).all_unique(),
            );
            (missing_count * 2 < max_name_count).then_some(Self {
                index,
                row,
                missing_count,
                has_unique_names,
                is_near: index + 3 >= block.len(),
            })
        };
        block.iter().enumerate().filter_map(candidate).collect()
    }

    fn choose_best<'c>(candidates: &'c [Self], profile: &RowProfile) -> Option<&'c Self> {
        let column_count = profile.iter_used_columns().count();
        let best = match profile.time_column {
            // A name such as "Date" in the time column identifies the header row, whatever metadata precedes it.
            Some(time_column) => candidates
                .iter()
                .rfind(|candidate| candidate.is_near && is_time_name(candidate.row.get_cell(time_column))),
            // In a narrow table, titles and metadata have as many cells as the header.
            None => {
                let are_pairs = column_count == 2
                    && candidates.len() > 2
                    && candidates.iter().flat_map(|candidate| candidate.row.iter_non_empty()).all_unique();
                let has_value = |candidate: &Self| {
                    candidate.row.cells().skip(1).any(|cell| CellKind::classify(cell).is_value())
                };
                let ends_properties =
                    |last: &Self| column_count == 2 && has_value(&candidates[0]) && !has_value(last);
                candidates.last().filter(|last| column_count == 1 || are_pairs || ends_properties(last))
            }
        };
        let unique = candidates.iter().filter(|candidate| candidate.has_unique_names);
        let is_property =
            |candidate: &Self| candidate.row.get_cell(0).ends_with(':') || is_comment(candidate.row);
        // A row of units may have one more cell than the header.
        let is_complete = |candidate: &Self| {
            candidate.missing_count == 0
                || (candidate.missing_count == 1 && candidate.is_near && column_count > 4)
        };
        best.or_else(|| {
            unique
                .clone()
                .filter(|candidate| !is_property(candidate))
                .min_by_key(|candidate| !is_complete(candidate))
        })
        .or(unique.clone().next_back())
    }
}

/// Yields the cells of `row` that could be column names. The time column needs no name.
fn iter_name_cells<'a>(row: Row<'a>, profile: &RowProfile) -> impl Iterator<Item = &'a str> {
    let is_named = move |&column: &usize| {
        Some(column) != profile.time_column || profile.iter_used_columns().nth(1).is_none()
    };
    let is_name = |cell: &&str| !cell.trim_matches(['-', '–', '—', ':', '=']).is_empty();
    // A title stands alone in the first column.
    let is_title = profile.iter_used_columns().nth(1).is_some() && row.cells().skip(1).all(str::is_empty);
    let columns = profile.iter_used_columns().filter(is_named).filter(move |_| !is_title);
    columns.map(move |column| row.get_cell(column)).filter(is_name)
}

/// Returns the end of `above`, starting after the last blank line that precedes a possible header row.
fn find_header_block<'a>(grid: &Grid, above: &'a [usize], profile: &RowProfile) -> &'a [usize] {
    let above = &above[above.len().saturating_sub(60)..];
    let could_name = |row: Row| {
        let (name_count, column_count) =
            (iter_name_cells(row, profile).count(), profile.iter_used_columns().count());
        name_count > 0
            && (name_count + 1) * 2 > column_count
            && !row.get_cell(0).starts_with("```")
            && !row.get_cell(0).starts_with("sep=")
    };
    // A row of codes may stand between the names and the data, after a blank line.
    let has_words = |row: Row| {
        iter_name_cells(row, profile).any(|cell| CellKind::classify(cell) == CellKind::Text)
            || profile.time_column.is_some_and(|key| is_time_name(row.get_cell(key)))
    };
    let mut rows = above.iter().map(|&row| grid.get_row(row));
    let text_row_index = rows.clone().rposition(|row| could_name(row) && has_words(row));
    let Some(header_index) = text_row_index.or_else(|| rows.rposition(could_name)) else { return &[] };
    &above[above[..=header_index].iter().rposition(|&row| grid.is_after_blank(row)).unwrap_or(0)..]
}

/// Whether the first data-like row, `rows[start]`, is in fact the header: the table is all text, or the names are
/// numbers.
pub(super) fn is_header_mistaken_for_data(
    grid: &Grid,
    rows: &[usize],
    start: usize,
    profile: &RowProfile,
) -> bool {
    let Some(row) = rows.get(start).map(|&row| grid.get_row(row)) else { return false };
    if profile.count_value_columns() == 0 {
        return true;
    }
    let numbers = row.cells().filter_map(|cell| cell.parse::<u32>().ok()).collect_vec();
    let is_consecutive = numbers.len() >= 3
        && numbers[0] <= 1
        && numbers.windows(2).all(|pair| pair[0].checked_add(1) == Some(pair[1]));
    let is_atypical = match profile.time_column {
        Some(key) => !is_period(row.get_cell(key)),
        None => {
            profile.count_cells(row).mismatches > 0
                || (is_consecutive && (numbers[0] == 0 || numbers.len() < row.len()))
        }
    };
    is_atypical && find_header_block(grid, &rows[..start], profile).is_empty()
}

/// Gives blank names the column's number, and repeated ones a suffix.
pub(crate) fn deduplicate_names(names: &[String]) -> Vec<String> {
    let names = names.iter().map(|name| name.nfc().collect::<String>()).collect_vec();
    let given: HashSet<&String> = names.iter().collect();
    let mut uses = std::collections::HashMap::new();
    let distinct = |(column, name): (usize, &String)| {
        let stem = if name.is_empty() { format!("column_{}", column + 1) } else { name.clone() };
        let uses = uses.entry(stem.clone()).or_insert(usize::from(name.is_empty() && given.contains(&stem)));
        loop {
            *uses += 1;
            let candidate = if *uses == 1 { stem.clone() } else { format!("{stem}_{uses}") };
            if *uses == 1 || !given.contains(&candidate) {
                return candidate;
            }
        }
    };
    names.iter().enumerate().map(distinct).collect()
}
