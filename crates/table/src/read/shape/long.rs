//! Long form: a date, a series' name and a value in each row.

use std::hash::BuildHasher;

use foldhash::{HashSet, fast::RandomState, quality::FixedState};
use indexmap::IndexSet;
use itertools::Itertools;

use crate::{
    Column, ReadError, Shape, Table, Timestamp, Values,
    read::{
        ReadContext,
        cell::column_names::{suggests_identifier, suggests_transaction_text},
        extract_dates,
        grid::check_size,
        layout::deduplicate_names,
    },
    text::{format_list, quote_text},
};

/// The minimum fraction of all pairs of a date and a series that have a row.
const MIN_DENSITY: f64 = 0.4;

/// Rows put into groups, which are numbered as they first appear.
struct Groups {
    row_groups: Vec<usize>,
    first_rows: Vec<usize>,
}

impl Groups {
    fn from_columns(columns: &[&Column], row_count: usize) -> Self {
        let mut seen = IndexSet::<u64, RandomState>::default();
        let mut first_rows = Vec::new();
        let group = |(row, hash)| {
            let (group, is_new) = seen.insert_full(hash);
            first_rows.extend(is_new.then_some(row));
            group
        };
        let row_groups = hash_rows(columns, row_count).into_iter().enumerate().map(group).collect();
        Self { row_groups, first_rows }
    }

    fn len(&self) -> usize {
        self.first_rows.len()
    }

    /// Whether `column` is constant within each group.
    fn is_constant_within(&self, column: &Column) -> bool {
        self.row_groups
            .iter()
            .enumerate()
            .all(|(row, &group)| column.values.get_key(row) == column.values.get_key(self.first_rows[group]))
    }
}

/// Returns a hash of each row's cells in `columns`. `toggle_column_hash` removes a column's contribution again.
fn hash_rows(columns: &[&Column], row_count: usize) -> Vec<u64> {
    let mut hashes = vec![0; row_count];
    columns.iter().for_each(|column| toggle_column_hash(&mut hashes, column));
    hashes
}

fn toggle_column_hash(hashes: &mut [u64], column: &Column) {
    let state = FixedState::with_seed(FixedState::default().hash_one(&column.name));
    hashes.iter_mut().enumerate().for_each(|(row, hash)| *hash ^= state.hash_one(column.values.get_key(row)));
}

fn are_unique(hashes: &[u64]) -> bool {
    let mut seen = HashSet::default();
    hashes.iter().all(|hash| seen.insert(hash))
}

/// Returns a minimal subset of `labels`, preferring earlier columns, that together with `time` identifies every
/// row.
fn find_key_columns<'a>(time: &Column, mut labels: Vec<&'a Column>) -> Option<Vec<&'a Column>> {
    let mut hashes = hash_rows(&labels, time.values.len());
    toggle_column_hash(&mut hashes, time);
    // Rows without a date never count as duplicates.
    (0..hashes.len()).filter(|&row| time.is_missing(row)).for_each(|row| hashes[row] ^= row as u64);
    if !are_unique(&hashes) {
        return None;
    }
    for index in (0..labels.len()).rev() {
        toggle_column_hash(&mut hashes, labels[index]);
        if are_unique(&hashes) {
            labels.remove(index);
        } else {
            toggle_column_hash(&mut hashes, labels[index]);
        }
    }
    Some(labels).filter(|labels| !labels.is_empty())
}

/// Pivots `table` to one column per series, if long form is detected or requested.
pub(super) fn pivot_to_wide(
    table: &Table,
    time: &str,
    context: &mut ReadContext,
) -> Result<Option<Table>, ReadError> {
    let is_transposed = context.parsed.inferred_options.shape == Some(Shape::Across);
    let is_requested = context.options.shape == Some(Shape::Long) || !context.options.series.is_empty();
    let time = table.require_column(time)?;
    let Some(dates) = extract_dates(time).filter(|_| !is_transposed) else { return Ok(None) };
    if dates.iter().tuple_windows().all(|(one, next)| one < next) {
        return Ok(None);
    }
    let row_count = table.row_count();
    let period_count = super::count_distinct_dates(&dates) + usize::from(dates.contains(&None));
    if period_count == row_count || (!is_requested && period_count < 3) {
        return Ok(None);
    }
    let others = table.columns.iter().filter(|column| column.name != time.name).collect_vec();
    let max_series_count = if is_requested {
        row_count
    } else {
        (row_count as f64 / MIN_DENSITY / period_count as f64) as usize
    };
    let Some(labels) = select_label_columns(table, time, &others, max_series_count, context)? else {
        return Ok(None);
    };
    let (periods, series) =
        (Groups::from_columns(&[time], row_count), Groups::from_columns(&labels, row_count));
    let (constant, rest): (Vec<&Column>, Vec<&Column>) = others.iter().partition(|column| {
        // A column of numbers that some series lack, such as the credits of a statement, is a value of its own.
        let is_partial = column.as_numbers().is_some() && (1..row_count).contains(&column.count_missing());
        series.is_constant_within(column) && (!is_partial || suggests_identifier(&column.name))
    });
    let is_attribute = |column: &&Column| {
        column.as_numbers().is_some()
            && column.count_missing() < row_count
            && !suggests_identifier(&column.name)
            && labels.iter().all(|label| label.name != column.name)
    };
    let (uniform, attributes): (Vec<_>, Vec<_>) =
        constant.into_iter().filter(is_attribute).partition(|column| periods.is_constant_within(column));
    let (mut shared, varying): (Vec<_>, Vec<_>) = rest.into_iter().partition(|column| {
        (column.as_numbers().is_some() || !is_flag(column)) && periods.is_constant_within(column)
    });
    shared.extend(uniform);
    let (values, annotations): (Vec<_>, Vec<_>) =
        varying.into_iter().partition(|column| column.as_numbers().is_some());

    // Numeric labels, such as shop numbers, are accepted only if nearly every series has every date.
    let min_density = if labels.iter().any(|label| label.as_text().is_none()) { 0.9 } else { MIN_DENSITY };
    let is_panel = row_count as f64 >= min_density * periods.len() as f64 * series.len() as f64
        && are_series_continuous(&dates, &series, &labels);
    if values.is_empty() || (!is_requested && !is_panel) {
        return Ok(None);
    }
    let named_by = labels.iter().map(|label| quote_text(&label.name)).join(" and ");
    if !is_requested && (values.len() > 1 || !annotations.iter().all(|column| is_flag(column))) {
        context.add_note(format!(
            "Each date has a row for each {named_by}. To get one series for each, set the table layout to long format."
        ));
        return Ok(None);
    }
    let width = series.len().saturating_mul(values.len() + attributes.len());
    check_size(periods.len(), width, width.saturating_mul(periods.len()))?;

    let mut sources = vec![vec![usize::MAX; periods.len()]; series.len()];
    (0..row_count).for_each(|row| sources[series.row_groups[row]][periods.row_groups[row]] = row);
    let mut columns =
        vec![time.with_values(Values::Date(periods.first_rows.iter().map(|&row| dates[row]).collect()))];
    for (value, (&first, rows)) in
        values.iter().chain(&attributes).cartesian_product(series.first_rows.iter().zip(&sources))
    {
        let prefix = (values.len() > 1 || value.name != values[0].name || labels[0].as_text().is_none())
            .then(|| value.name.clone());
        let name =
            prefix.into_iter().chain(labels.iter().filter_map(|label| label.format_cell(first))).join(" ");
        columns.push(Column { name, ..value.take_rows(rows) });
    }
    columns.extend(shared.iter().map(|column| column.take_rows(&periods.first_rows)));
    let names = deduplicate_names(&columns.iter().map(|column| column.name.clone()).collect_vec());
    columns.iter_mut().zip(names).for_each(|(column, name)| column.name = name);

    let is_used = |column: &Column| {
        labels.iter().chain(&values).chain(&attributes).chain(&shared).any(|used| used.name == column.name)
    };
    let unused =
        others.iter().filter(|column| !is_used(column)).map(|column| quote_text(&column.name)).collect_vec();
    if !unused.is_empty() {
        context.add_note(format!(
            "Left out the columns that only describe the series: {}.",
            format_list(unused)
        ));
    }
    context.add_summary_part(format!("one series for each {named_by}"));
    context.parsed.inferred_options.shape.get_or_insert(Shape::Long);
    context.parsed.inferred_options.series = labels.iter().map(|label| label.name.clone()).collect();
    Ok(Some(Table { columns }))
}

/// Whether the series have a row on most dates between their first and their last. The categories of a log do not.
fn are_series_continuous(dates: &[Option<Timestamp>], series: &Groups, labels: &[&Column]) -> bool {
    let distinct = dates.iter().flatten().sorted_unstable().dedup().collect_vec();
    let ranks = dates
        .iter()
        .zip(&series.row_groups)
        .filter_map(|(date, &group)| Some((group, distinct.binary_search(&date.as_ref()?).ok()?)));
    let spans = ranks.into_grouping_map().minmax().into_values().filter_map(|ranks| ranks.into_option());
    let expected_count: usize = spans.map(|(first, last)| last - first + 1).sum();
    let min_fraction =
        if labels.iter().any(|label| suggests_transaction_text(&label.name)) { 0.9 } else { 0.65 };
    dates.len() as f64 >= min_fraction * expected_count as f64
}

/// The columns that name the series, of which there can be up to `max_series_count`.
fn select_label_columns<'a>(
    table: &'a Table,
    time: &Column,
    others: &[&'a Column],
    max_series_count: usize,
    context: &ReadContext,
) -> Result<Option<Vec<&'a Column>>, ReadError> {
    if !context.options.series.is_empty() {
        let stated: Vec<_> =
            context.options.series.iter().map(|name| table.require_column(name)).try_collect()?;
        let message = "The columns given as `series` do not distinguish the rows that share a date.";
        return find_key_columns(time, stated.clone())
            .map(|_| Some(stated))
            .ok_or_else(|| ReadError::new(message));
    }
    let is_label =
        |column: &&Column| column.as_text().is_some_and(|(levels, _)| levels.len() <= max_series_count);
    let text_columns = others.iter().copied().filter(is_label).collect_vec();
    let is_integer_code = |column: &&Column| {
        column.as_numbers().is_some_and(|numbers| {
            numbers.iter().all(|number| number.fract() == 0.0)
                && numbers.iter().map(|number| number.to_bits()).unique().nth(max_series_count).is_none()
        })
    };
    // The last column of numbers is the value.
    let numbers = others.iter().copied().filter(|column| column.as_numbers().is_some()).collect_vec();
    let codes = numbers.iter().copied().take(numbers.len().saturating_sub(1).min(3)).filter(is_integer_code);
    let with_codes = text_columns.iter().copied().chain(codes).collect_vec();
    let candidates = [text_columns, with_codes].into_iter().dedup_by(|one, other| one.len() == other.len());
    Ok(candidates.filter(|labels| !labels.is_empty()).find_map(|labels| find_key_columns(time, labels)))
}

/// Whether `column` annotates individual values, such as with "provisional".
fn is_flag(column: &Column) -> bool {
    let name = column.name.to_lowercase();
    column.count_missing() * 2 > column.values.len()
        || ["status", "flag", "note", "symbol"].iter().any(|word| name.contains(word))
}
