//! Infers each column's type, and its number or date format, from all of its cells.

mod code_lists;
mod column_hint;
mod column_ref;
mod date_order;
mod dates;
mod durations;
mod identifiers;
mod ledger_column;
mod missing_codes;
mod numbers;
pub(crate) mod numeric_dates;
pub(crate) mod outlying_dates;
mod qualified_numbers;
mod sampling;
mod scan;
mod spellings;
mod text;
mod time_zones;

use itertools::{Itertools, izip};

use super::{
    ReadContext,
    assumptions::create_type_assumption,
    cell::{
        duration::WrittenDuration,
        number::find_unit_in_name,
        time_of_day::TimeOfDay,
        vocabulary::is_missing,
        year_label::{YearLabel, YearStyle},
    },
    layout::{Body, deduplicate_names},
};
use crate::{
    Column, ColumnKind, Decimal, Frequency, ReadError, Values,
    text::{format_list, quote_text},
};
use column_hint::ColumnHint;
use column_ref::ColumnRef;
use dates::DateColumn;
use numbers::NumberColumn;
use numeric_dates::NumericDates;
use scan::{ScannedColumn, TextDictionary};

pub(crate) struct TypedColumn {
    pub column: Column,
    /// For dates, the length of the period that each row names; `Irregular` where it has none. If all
    /// dates have the same length, only that one.
    pub granularities: Vec<Frequency>,
    /// For dates that are years, how they are written.
    pub year_style: YearStyle,
    /// The index of its cells in the `Body`.
    pub body_column: usize,
}

/// A column whose type is known, but whose format may depend on the other columns.
enum PendingColumn<'a> {
    UnformattedNumbers(Vec<f64>, Option<Decimal>),
    Numbers(TextDictionary<'a>, NumberColumn<'a>),
    /// With each row's time of day, where the scan split it from the date.
    Dates(TextDictionary<'a>, DateColumn, Vec<TimeOfDay>),
    NumericDates(NumericDates),
    Durations(TextDictionary<'a>, Vec<Option<WrittenDuration>>),
    CodeLists(TextDictionary<'a>),
    Identifiers,
    Booleans(TextDictionary<'a>),
    Text(TextDictionary<'a>),
}

pub(super) fn infer_column_types(
    body: &Body,
    context: &mut ReadContext,
) -> Result<Vec<TypedColumn>, ReadError> {
    let options = context.options;
    let used = list_used_columns(body);
    if used.is_empty() {
        return Err(ReadError::new("The file has no rows of data."));
    }
    let names = resolve_column_names(body, &used, context);
    if let Some(name) = options.types.keys().find(|name| !names.contains(name)) {
        return Err(ReadError::from_unknown_column(name));
    }
    let column_refs =
        used.iter().zip(&names).map(|(&column, name)| ColumnRef { body, column, name }).collect_vec();
    let hints = column_refs
        .iter()
        .enumerate()
        .map(|(index, column_ref)| ColumnHint::new(column_ref.name, index == 0, context))
        .collect_vec();
    let scanned = scan::scan_columns(body, &used, &hints, context);
    let pending_columns = izip!(scanned, &hints, &column_refs)
        .map(|(scanned, hint, &column)| classify_column(scanned, hint, column, context))
        .collect_vec();

    let mut decimal_marks = pending_columns.iter().filter_map(|pending| match pending {
        PendingColumn::UnformattedNumbers(_, decimal_mark) => *decimal_mark,
        PendingColumn::Numbers(_, numbers) => numbers.inferred_decimal,
        _ => None,
    });
    let decimal = decimal_marks.all_equal_value().ok();
    context.parsed.inferred_options.decimal = decimal;
    let mut orders = pending_columns.iter().filter_map(|pending| {
        if let PendingColumn::Dates(_, dates, _) = pending { dates.inferred_order } else { None }
    });
    let order = orders.all_equal_value().ok();

    let mut typed = Vec::new();
    for (pending, column_ref) in pending_columns.into_iter().zip(column_refs) {
        let (mut granularities, mut year_style) = (Vec::new(), YearStyle::Plain);
        let unit = match &pending {
            PendingColumn::Numbers(_, numbers) if !numbers.unit.is_empty() => Some(numbers.unit.to_owned()),
            PendingColumn::Numbers(..) | PendingColumn::UnformattedNumbers(..) => {
                let is_transposed = !body.column_lines.is_empty();
                let currency = context.currencies.get(&column_ref.column).filter(|_| !is_transposed);
                currency.cloned().or_else(|| find_unit_in_name(column_ref.name).map(String::from))
            }
            _ => None,
        };
        let values = match pending {
            PendingColumn::UnformattedNumbers(numbers, _) => Values::Number(numbers),
            PendingColumn::Numbers(dictionary, numbers) => {
                numbers.into_values(&dictionary, decimal, column_ref, context)?
            }
            PendingColumn::Dates(dictionary, dates, clocks) => {
                let distinct_granularities =
                    (0..dictionary.texts.len()).map(|code| dates.get_granularity(code)).collect_vec();
                granularities = match distinct_granularities
                    .iter()
                    .filter(|&&granularity| granularity != Frequency::Irregular)
                    .all_equal_value()
                {
                    Ok(&granularity) => vec![granularity],
                    Err(_) => {
                        dictionary.codes.iter().map(|&code| distinct_granularities[code as usize]).collect()
                    }
                };
                let label = dictionary.iter_present().next().and_then(|(_, text)| YearLabel::parse(text));
                year_style = label.map_or(year_style, |label| label.style);
                dates.into_values(&dictionary, &clocks, order, column_ref, context)?
            }
            PendingColumn::NumericDates(dates) => {
                granularities = vec![dates.granularity];
                dates.into_values(column_ref.name, context)
            }
            PendingColumn::Durations(dictionary, durations) => {
                durations::convert_durations(&durations, &dictionary, column_ref, context)
            }
            PendingColumn::CodeLists(dictionary) => {
                let text = format!("{} contains lists of codes, not decimal numbers", column_ref.name);
                context.add_assumption(create_type_assumption(
                    text,
                    "Read it as numbers",
                    column_ref.name,
                    "number",
                ));
                text::convert_text(dictionary, column_ref, context)
            }
            PendingColumn::Identifiers => identifiers::read_identifiers(column_ref, &options.missing),
            PendingColumn::Booleans(dictionary) => text::convert_booleans(&dictionary, column_ref, context),
            PendingColumn::Text(dictionary) => text::convert_text(dictionary, column_ref, context),
        };
        let fred_code = body.fred_codes.get(column_ref.column).copied().flatten();
        let column = Column { name: column_ref.name.to_owned(), values, fred_code, unit };
        typed.push(TypedColumn { column, granularities, year_style, body_column: column_ref.column });
    }
    missing_codes::blank_missing_codes(&mut typed, context);
    ledger_column::apply_ledger_columns(&mut typed, context);
    Ok(typed)
}

/// Returns every column of `body` as text, with the names that [`infer_column_types`] gives them.
pub(super) fn collect_cell_texts(body: &Body, context: &mut ReadContext) -> Vec<Column> {
    let used = list_used_columns(body);
    let names = if used.is_empty() { Vec::new() } else { resolve_column_names(body, &used, context) };
    let create_column = |(name, column): (String, usize)| {
        let cells =
            (0..body.rows.len()).map(|row| Some(body.get_cell(row, column)).filter(|cell| !cell.is_empty()));
        Column::new(name, Values::from_text(cells))
    };
    names.into_iter().zip(used).map(create_column).collect()
}

/// Lists the indices of the columns that have a name or a value.
fn list_used_columns(body: &Body) -> Vec<usize> {
    let is_used = |&column: &usize| {
        !body.names[column].is_empty()
            || (0..body.rows.len()).any(|row| !is_missing(body.get_cell(row, column)))
    };
    (0..body.names.len()).filter(is_used).collect()
}

fn resolve_column_names(body: &Body, used: &[usize], context: &mut ReadContext) -> Vec<String> {
    let mut given = used.iter().map(|&column| body.names[column].clone()).collect_vec();
    let is_dated =
        || (0..body.rows.len().min(20)).all(|row| super::cell::is_period(body.get_cell(row, used[0])));
    if given[0].is_empty() && !given.iter().any(|name| name == "date") && is_dated() {
        given[0] = "date".to_owned();
    }
    let names = deduplicate_names(&given);
    let repeats =
        given.iter().filter(|name| !name.is_empty()).duplicates().map(|name| quote_text(name)).collect_vec();
    if !repeats.is_empty() {
        context.add_note(format!("Numbered the columns that share a name: {}.", format_list(repeats)));
    }
    names
}

fn classify_column<'a>(
    scanned: ScannedColumn<'a>,
    hint: &ColumnHint,
    column: ColumnRef<'a>,
    context: &ReadContext,
) -> PendingColumn<'a> {
    let dictionary = match scanned {
        ScannedColumn::Numbers { numbers, has_decimal_point: proves_point } => {
            let present = numbers.iter().map(|&number| (!number.is_nan()).then_some(number));
            return match hint.allows_numeric_dates().then(|| NumericDates::detect(present, hint)).flatten() {
                Some(dates) => PendingColumn::NumericDates(dates),
                None => PendingColumn::UnformattedNumbers(numbers, proves_point.then_some(Decimal::Point)),
            };
        }
        ScannedColumn::Timestamps(dictionary, clocks) => match DateColumn::detect(&dictionary, hint) {
            Some(dates) => return PendingColumn::Dates(dictionary, dates, clocks),
            None => TextDictionary::scan_column(column.body, column.column, &context.options.missing),
        },
        ScannedColumn::Identifiers => return PendingColumn::Identifiers,
        ScannedColumn::Dictionary(dictionary) => dictionary,
    };
    let may_be = |kind| hint.requested_kind.is_none_or(|requested_kind| requested_kind == kind);
    if hint.requested_kind.is_none() && code_lists::are_code_lists(&dictionary, context) {
        PendingColumn::CodeLists(dictionary)
    } else if may_be(ColumnKind::Date)
        && let Some(dates) = DateColumn::detect(&dictionary, hint)
    {
        PendingColumn::Dates(dictionary, dates, Vec::new())
    } else if may_be(ColumnKind::Number)
        && let Some(durations) = durations::detect_durations(&dictionary, hint)
    {
        PendingColumn::Durations(dictionary, durations)
    } else if may_be(ColumnKind::Number)
        && let Some(numbers) = NumberColumn::detect(&dictionary, hint, context.options)
    {
        PendingColumn::Numbers(dictionary, numbers)
    } else if may_be(ColumnKind::Boolean)
        && (hint.requested_kind.is_some() || text::are_booleans(&dictionary))
    {
        PendingColumn::Booleans(dictionary)
    } else {
        PendingColumn::Text(dictionary)
    }
}
