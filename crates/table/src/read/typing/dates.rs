//! Decides whether a column holds dates, and converts it.

use itertools::Itertools;

use super::{
    ColumnHint, ColumnRef,
    date_order::{DEFAULT_LAST_YEAR, infer_date_order, infer_last_year, to_timestamps},
    numeric_dates::NumericDates,
    scan::TextDictionary,
    time_zones::apply_time_zone,
};
use crate::{
    DateOrder, Frequency, ReadError, Timestamp, Values,
    read::{
        ReadContext,
        assumptions::create_type_assumption,
        cell::{
            column_names::{suggests_identifier, suggests_weeks},
            date::WrittenDate,
            number::{self, WrittenNumber},
            time_of_day::TimeOfDay,
            vocabulary::parse_date_part_name,
            year_label::parse_split_year,
        },
    },
    text::quote_text,
};

pub(super) struct DateColumn {
    /// For each distinct text.
    dates: Dates,
    /// The order of day and month, if this column's cells determine it.
    pub inferred_order: Option<DateOrder>,
}

enum Dates {
    Written(Vec<Option<WrittenDate>>),
    /// Such as 202405 for the fifth week of 2024.
    YearWeeks(Vec<Option<WrittenDate>>),
    Numbered(NumericDates),
}

impl DateColumn {
    /// `None` if the column is not one of dates, unless it is stated to be.
    pub fn detect(dictionary: &TextDictionary, hint: &ColumnHint) -> Option<Self> {
        // 2010-11 is November, unless every cell spans two years.
        let spans_years = dictionary.iter_present().nth(2).is_some()
            && dictionary.iter_present().all(|(_, text)| parse_split_year(text).is_some());
        if !spans_years && let Some(dates) = parse_year_weeks(dictionary, hint) {
            return Some(Self { dates: Dates::YearWeeks(dates), inferred_order: None });
        }
        // A program may write the year 2024 as 2024.0.
        let written = dictionary.try_parse_all(|text| {
            WrittenDate::parse(if spans_years { &text[..4] } else { text.strip_suffix(".0").unwrap_or(text) })
        });
        let is_plausible = |dates: &Vec<Option<WrittenDate>>| {
            // Years among quarters and months are dates like them.
            let non_numeric_count = dictionary.count_cells(|code| {
                dates[code].is_some() && number::parse_unformatted(dictionary.texts[code]).is_none()
            });
            let are_numbers = non_numeric_count * 10 < dictionary.count_cells(|_| true);
            dictionary.is_majority(|code| dates[code].is_some())
                && (!are_numbers || are_numeric_dates(dictionary, dates, hint))
        };
        if let Some(dates) = written.clone().filter(is_plausible) {
            let inferred_order = infer_date_order(&dates, dictionary);
            // A constant date, such as the day of the download, does not justify asking for the date order.
            let is_constant = dictionary.iter_present().count() == 1
                && dictionary.count_cells(|_| true) > 1
                && hint.requested_kind.is_none();
            let is_ambiguous =
                inferred_order.is_none() && dates.iter().flatten().any(WrittenDate::is_unordered);
            return (!is_constant || !is_ambiguous)
                .then_some(Self { inferred_order, dates: Dates::Written(dates) });
        }
        detect_numeric_dates(dictionary, hint).map(|dates| Self { dates, inferred_order: None }).or_else(
            || {
                let dates = hint
                    .requested_kind
                    .map(|_| written.unwrap_or_else(|| vec![None; dictionary.texts.len()]))?;
                Some(Self {
                    inferred_order: infer_date_order(&dates, dictionary),
                    dates: Dates::Written(dates),
                })
            },
        )
    }

    pub fn get_granularity(&self, code: usize) -> Frequency {
        match &self.dates {
            Dates::Written(dates) | Dates::YearWeeks(dates) => dates[code].map(|date| date.granularity),
            Dates::Numbered(dates) => dates.timestamps[code].map(|_| dates.granularity),
        }
        .unwrap_or(Frequency::Irregular)
    }

    /// `file_order` is the order that the other columns agree on. `clocks` is each row's time of day, or empty
    /// if the times are part of `words`.
    pub fn into_values(
        self,
        dictionary: &TextDictionary,
        clocks: &[TimeOfDay],
        file_order: Option<DateOrder>,
        column: ColumnRef,
        context: &mut ReadContext,
    ) -> Result<Values, ReadError> {
        let dates = match self.dates {
            Dates::Written(dates) => dates,
            Dates::YearWeeks(dates) => {
                let text = format!(
                    "{} contains years and ISO week numbers, and each week is dated by its Monday",
                    column.name
                );
                context.add_assumption(create_type_assumption(text, "Keep it as text", column.name, "text"));
                dates
            }
            Dates::Numbered(dates) => {
                let timestamps =
                    column.expand_to_rows(dictionary, &dates.timestamps, "a date", context).collect();
                return Ok(NumericDates { timestamps, ..dates }.into_values(column.name, context));
            }
        };
        let order = context.options.date_order.or(self.inferred_order).or(file_order);
        let distinct = resolve_dates(&dates, order, dictionary, column, context)?;
        let mut timestamps = column.expand_to_rows(dictionary, &distinct, "a date", context).collect_vec();
        for (timestamp, clock) in timestamps.iter_mut().zip(clocks) {
            *timestamp = timestamp.map(|day| Timestamp(day.0 + i64::from(clock.seconds)));
        }
        let get_offset = |row: usize| match clocks.get(row) {
            Some(clock) => clock.offset_minutes,
            None => dates[dictionary.codes[row] as usize]?.time_of_day.offset_minutes,
        };
        apply_time_zone(&mut timestamps, get_offset, column.name, context);
        Ok(Values::Date(timestamps))
    }
}

/// Reads 202405 as a week if the column's name says so, or if too many of the values cannot be months.
fn parse_year_weeks(dictionary: &TextDictionary, hint: &ColumnHint) -> Option<Vec<Option<WrittenDate>>> {
    let parsed = dictionary
        .try_parse_all(|text| WrittenDate::parse_year_week(text.strip_suffix(".0").unwrap_or(text)))?;
    if !dictionary.is_majority(|code| parsed[code].is_some()) {
        return None;
    }
    let weeks = parsed.iter().flatten().map(|&(_, week)| week).collect_vec();
    // Month 13 is a yearly average in some statistics, and 201920, 202021 are academic years.
    let exceeds_months = weeks.iter().filter(|&&week| week > 13).count() * 10 > weeks.len();
    let repeats_years =
        dictionary.iter_present().filter_map(|(_, text)| text.get(..4)).unique().count() * 2 <= weeks.len();
    let is_consecutive =
        weeks.windows(2).filter(|pair| pair[0].abs_diff(pair[1]) == 1).count() * 2 > weeks.len();
    // A run of order numbers would go on past 53.
    let are_all_weeks = dictionary
        .iter_present()
        .all(|(code, text)| parsed[code].is_some() || number::parse_unformatted(text).is_none());
    let dates_rows = hint.is_time_name
        || hint.has_date_word
        || (hint.is_first && is_consecutive && !suggests_identifier(hint.name));
    let are_weeks = (suggests_weeks(hint.name) && are_all_weeks)
        || (exceeds_months
            && repeats_years
            && are_all_weeks
            && dates_rows
            && parse_date_part_name(hint.name) != Some(Frequency::Monthly));
    are_weeks.then(|| parsed.into_iter().map(|parsed| Some(parsed?.0)).collect())
}

/// Whether numbers like 2024 and 202401 are dates here, rather than amounts or a feature such as a year of birth.
fn are_numeric_dates(dictionary: &TextDictionary, dates: &[Option<WrittenDate>], hint: &ColumnHint) -> bool {
    let numbers = dictionary
        .iter_present()
        .filter(|&(code, _)| dates[code].is_some())
        .filter_map(|(_, text)| number::parse_unformatted(text));
    let steps = numbers.tuple_windows().map(|(one, next)| next - one).collect_vec();
    let are_all_dates = dictionary
        .iter_present()
        .all(|(code, text)| dates[code].is_some() || number::parse_unformatted(text).is_none());
    let are_consecutive =
        steps.len() >= 2 && steps.iter().filter(|step| step.abs() == 1.0).count() * 2 > steps.len();
    let is_ordered = steps.len() >= 2 && steps.iter().map(|step| step.signum()).all_equal();
    if hint.requested_kind.is_some() {
        true
    } else if dates.iter().flatten().all(|date| date.granularity == Frequency::Yearly) {
        let is_unique = dictionary.count_cells(|_| true) <= dictionary.iter_present().count() * 11 / 10;
        is_unique
            && (hint.is_first || is_ordered || are_consecutive)
            && (hint.is_time_name
                || (are_all_dates && (hint.has_date_word || (hint.is_first && are_consecutive))))
    } else {
        hint.is_time_name
            || hint.has_date_word
            || (hint.is_first && are_all_dates && (is_ordered || are_consecutive))
    }
}

fn detect_numeric_dates(dictionary: &TextDictionary, hint: &ColumnHint) -> Option<Dates> {
    if !hint.allows_numeric_dates() {
        return None;
    }
    let value = |number: WrittenNumber| {
        number.get_value(number.infer_decimal_mark().unwrap_or(crate::Decimal::Point))
    };
    let numbers = dictionary.try_parse_all(|text| {
        WrittenNumber::parse(text).filter(|number| number.unit.is_empty()).and_then(value)
    })?;
    if !dictionary.is_majority(|code| numbers[code].is_some()) {
        return None;
    }
    NumericDates::detect(numbers.into_iter(), hint).map(Dates::Numbered)
}

fn resolve_dates(
    dates: &[Option<WrittenDate>],
    order: Option<DateOrder>,
    dictionary: &TextDictionary,
    column: ColumnRef,
    context: &mut ReadContext,
) -> Result<Vec<Option<Timestamp>>, ReadError> {
    let both = |date: &WrittenDate| {
        [DateOrder::DayFirst, DateOrder::MonthFirst].map(|order| date.to_timestamp(order, DEFAULT_LAST_YEAR))
    };
    let ambiguous = dates
        .iter()
        .map(|date| date.as_ref().map(both))
        .find_position(|both| both.is_some_and(|[one, other]| one != other));
    if let (None, Some((code, Some(candidates)))) = (order, ambiguous) {
        let candidates =
            candidates.into_iter().flatten().map(|date| Frequency::Daily.format_label(date)).join(" or ");
        let message = format!(
            "{} could be {candidates}. Choose whether the day or the month comes first.",
            column.describe_cell(dictionary, code)
        );
        return Err(ReadError::with_choices(message, "date_order", &["day_first", "month_first"]));
    }
    let order = order.unwrap_or(DateOrder::DayFirst);
    if dates.iter().flatten().any(WrittenDate::is_unordered) {
        context.parsed.inferred_options.date_order = Some(order);
        context.add_summary_part(["day before month", "month before day", "year first"][order as usize]);
    }
    let last = infer_last_year(dates, order).map(|guess| context.options.last_year.map_or(guess, i64::from));
    if let Some(last) = last {
        context.parsed.inferred_options.last_year = last.try_into().ok();
        context.add_note(format!(
            "{} has two-digit years, which are read as {last} or earlier.",
            quote_text(column.name)
        ));
    }
    Ok(to_timestamps(dates, order, last.unwrap_or(DEFAULT_LAST_YEAR)))
}
