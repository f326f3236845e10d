//! Tells a column of durations from one of times of day, and converts it to numbers.

use itertools::Itertools;

use super::{ColumnHint, ColumnRef, scan::TextDictionary};
use crate::{
    DurationUnit, Values,
    read::{
        ReadContext,
        assumptions::create_type_assumption,
        cell::{
            column_names::{suggests_duration, suggests_hours, suggests_minutes, suggests_time_of_day},
            duration::{DurationForm, WrittenDuration},
            vocabulary::is_time_name,
        },
    },
};

/// Unordered values that start below the first of these hours, and stay below the second, are not times of day.
const NIGHT_END_HOUR: f64 = 4.0;
const NOON_HOUR: f64 = 12.0;

/// The duration of each distinct text, if the column holds durations.
pub(super) fn detect_durations(
    dictionary: &TextDictionary,
    hint: &ColumnHint,
) -> Option<Vec<Option<WrittenDuration>>> {
    let durations = dictionary.try_parse_all(WrittenDuration::parse)?;
    if !dictionary.is_majority(|code| durations[code].is_some() || dictionary.texts[code] == "0") {
        return None;
    }
    let parsed = durations.iter().flatten();
    let has_form = |form| parsed.clone().any(|duration| duration.form == form);
    // With one unit throughout, as in "45 min" or "100 m", the cells are ordinary numbers with a unit.
    if parsed.clone().all(|duration| duration.form == DurationForm::OneUnit) {
        let units =
            dictionary.iter_present().map(|(_, text)| text.trim_matches(|c: char| !c.is_alphabetic()));
        let has_several_units = !units.filter(|unit| !unit.is_empty()).all_equal();
        return (has_several_units && (suggests_duration(hint.name) || is_time_name(hint.name)))
            .then_some(durations);
    }
    let get_clock_hours = |duration: &WrittenDuration| {
        duration.seconds / if duration.form == DurationForm::TwoFields { 60.0 } else { 3600.0 }
    };
    let hours = parsed.clone().map(get_clock_hours);
    let exceeds_day = hours.clone().any(|hours| !(0.0..25.0).contains(&hours));
    let rise_count = hours.clone().tuple_windows().filter(|(one, next)| one < next).count();
    let step_count = hours.clone().count() - 1;
    let is_ordered = rise_count.max(step_count - rise_count) * 10 >= step_count * 9;
    let is_duration = if hint.requested_kind.is_some() || suggests_duration(hint.name) {
        true
    } else if suggests_time_of_day(hint.name) || (is_time_name(hint.name) && is_ordered) {
        false
    } else {
        exceeds_day
            || has_form(DurationForm::SeveralUnits)
            || ((suggests_hours(hint.name) || suggests_minutes(hint.name)) && !is_ordered)
            || (has_form(DurationForm::TwoFields)
                && has_form(DurationForm::ThreeFields)
                && !is_time_name(hint.name))
            || (!is_ordered
                && hours.clone().any(|hours| hours < NIGHT_END_HOUR)
                && hours.clone().all(|hours| hours < NOON_HOUR))
    };
    is_duration.then_some(durations)
}

pub(super) fn convert_durations(
    durations: &[Option<WrittenDuration>],
    dictionary: &TextDictionary,
    column: ColumnRef,
    context: &mut ReadContext,
) -> Values {
    let named_unit = match (suggests_hours(column.name), suggests_minutes(column.name)) {
        (true, _) => DurationUnit::Hours,
        (false, true) => DurationUnit::Minutes,
        (false, false) => DurationUnit::Seconds,
    };
    let (unit_name, unit_seconds) = match context.options.durations.unwrap_or(named_unit) {
        DurationUnit::Seconds => ("seconds", 1.0),
        DurationUnit::Minutes => ("minutes", 60.0),
        DurationUnit::Hours => ("hours", 3600.0),
    };
    let has_form = |form| durations.iter().flatten().any(|duration| duration.form == form);
    let starts_with_hours = named_unit == DurationUnit::Hours && !has_form(DurationForm::ThreeFields);
    let convert = |(duration, text): (&Option<WrittenDuration>, &&str)| match duration {
        Some(WrittenDuration { seconds, form: DurationForm::TwoFields }) if starts_with_hours => {
            Some(seconds * 60.0 / unit_seconds)
        }
        Some(duration) => Some(duration.seconds / unit_seconds),
        None => (*text == "0").then_some(0.0),
    };
    let values = durations.iter().zip(&dictionary.texts).map(convert).collect_vec();
    let layout = match (has_form(DurationForm::TwoFields), starts_with_hours) {
        (false, _) => "",
        (true, true) => " (h:mm)",
        (true, false) => " (m:ss)",
    };
    let text = format!("{} contains durations{layout}, which are read in {unit_name}", column.name);
    context.add_assumption(create_type_assumption(text, "Keep it as text", column.name, "text"));
    Values::Number(
        column
            .expand_to_rows(dictionary, &values, "a duration", context)
            .map(|value| value.unwrap_or(f64::NAN))
            .collect(),
    )
}
