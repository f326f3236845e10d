//! Joins date components that are in separate columns.

use itertools::Itertools;

use super::{
    count_distinct_dates,
    fiscal::{FiscalCalendar, YearLayout, find_first_part},
};
use crate::{
    Assumption, Column, Frequency, Table, Timestamp, Values,
    read::{
        ReadContext,
        cell::{
            column_names::{suggests_fiscal_year, suggests_time_of_day},
            duration::WrittenDuration,
            time_of_day::TimeOfDay,
            vocabulary::{is_time_name, parse_date_part_name, parse_month, parse_part_of_year},
            year_label::{YearLabel, YearStyle},
        },
        extract_dates,
        layout::deduplicate_names,
    },
    text::{pluralize, quote_text},
    time::timestamp::HOUR,
};

/// A table in which one date column replaces the component columns.
pub(super) struct JoinedTable {
    pub table: Table,
    pub time: String,
    pub notes: Vec<String>,
    pub assumption: Option<Assumption>,
}

impl JoinedTable {
    fn new(mut table: Table, parts: &[String], name: &str, dates: Vec<Option<Timestamp>>) -> Self {
        table.columns.retain(|column| !parts.contains(&column.name));
        let names =
            table.columns.iter().map(|column| column.name.clone()).chain([name.to_owned()]).collect_vec();
        let time = deduplicate_names(&names).pop().unwrap_or_default();
        table.columns.insert(0, Column::new(&time, Values::Date(dates)));
        let parts = parts.iter().map(|part| quote_text(part)).join(", ");
        Self {
            table,
            notes: vec![format!("Joined {parts} into {}.", quote_text(&time))],
            time,
            assumption: None,
        }
    }

    /// Whether at least 90% of the dates are distinct. Otherwise the components are features of tabular data, and
    /// are not joined.
    pub fn has_distinct_dates(&self) -> bool {
        self.table.columns[0].as_dates().map_or(0, count_distinct_dates) * 10 >= self.table.row_count() * 9
    }
}

/// Returns each cell of `column` as an integer. `None` unless at least 80% of the non-missing cells are integers.
fn parse_integers(column: &Column, parse_cell: impl Fn(&str) -> Option<i64>) -> Option<Vec<Option<i64>>> {
    let integers = match &column.values {
        Values::Number(numbers) => numbers
            .iter()
            .map(|&number| (number.fract() == 0.0 && number.abs() < 1e4).then_some(number as i64))
            .collect_vec(),
        Values::Text { levels, codes } => {
            let levels = levels
                .iter()
                .map(|level| level.parse::<u16>().ok().map(i64::from).or_else(|| parse_cell(level)))
                .collect_vec();
            codes.iter().map(|&code| *levels.get(code as usize)?).collect()
        }
        Values::Date(dates) => {
            dates.iter().map(|date| date.map(|date| date.to_civil().year().into())).collect()
        }
        Values::Boolean(_) => return None,
    };
    let parsed_count = integers.iter().flatten().count();
    (parsed_count > 0 && parsed_count * 5 >= (integers.len() - column.count_missing()) * 4)
        .then_some(integers)
}

fn find_part_column(table: &Table, part: Frequency) -> Option<(&Column, Vec<Option<i64>>)> {
    let column = table.columns.iter().find(|column| parse_date_part_name(&column.name) == Some(part))?;
    let parse_part = |cell: &str| match part {
        Frequency::Yearly => YearLabel::parse(cell).map(|label| label.year),
        _ => parse_part_of_year(cell).map(|(_, number)| number),
    };
    Some((column, parse_integers(column, parse_part)?))
}

/// A year with its month, quarter or week, and perhaps the day and the hour.
pub(super) fn join_calendar(
    table: &Table,
    year_styles: &[YearStyle],
    context: &ReadContext,
) -> Option<JoinedTable> {
    let first = || {
        table
            .columns
            .first()
            .filter(|column| extract_dates(column).is_some())
            .and_then(|column| Some((column, parse_integers(column, |_| None)?)))
    };
    let (year, mut years) = find_part_column(table, Frequency::Yearly).or_else(first)?;
    // A sheet may give the year only where it changes.
    for row in 1..years.len() {
        years[row] = if year.is_missing(row) { years[row - 1] } else { years[row] };
    }
    let by_content = || {
        table.columns.iter().find_map(|column| {
            let first = column
                .as_text()?
                .0
                .iter()
                .find(|level| parse_month(level).is_some() || is_time_name(&column.name))?;
            let granularity = parse_part_of_year(first)?.0;
            Some((
                granularity,
                (
                    column,
                    parse_integers(column, |cell| {
                        parse_part_of_year(cell).filter(|part| part.0 == granularity).map(|part| part.1)
                    })?,
                ),
            ))
        })
    };
    let style = match year.as_text() {
        Some((levels, _)) => levels
            .iter()
            .find_map(|level| YearLabel::parse(level))
            .map_or(YearStyle::Plain, |label| label.style),
        None => year_styles[table.columns.iter().position(|column| column.name == year.name)?],
    };
    // Periods 1 to 12 of a fiscal year are its months.
    let fiscal_periods = || {
        let column = table.columns.iter().find(|column| {
            ["period", "periode"].iter().any(|name| column.name.to_lowercase().ends_with(name))
        })?;
        let numbers =
            parse_integers(column, |cell| cell.trim_start_matches(char::is_alphabetic).trim().parse().ok())?;
        let is_fiscal = style != YearStyle::Plain || suggests_fiscal_year(&year.name);
        (is_fiscal && numbers.iter().flatten().max() == Some(&12))
            .then_some((Frequency::Monthly, (column, numbers)))
    };
    let granularities = [Frequency::Monthly, Frequency::Quarterly, Frequency::Weekly];
    let (granularity, (part, numbers)) = granularities
        .into_iter()
        .find_map(|granularity| Some((granularity, find_part_column(table, granularity)?)))
        .or_else(by_content)
        .or_else(fiscal_periods)?;
    let day = find_part_column(table, Frequency::Daily).filter(|_| granularity == Frequency::Monthly);
    let hour = find_part_column(table, Frequency::Hourly).filter(|_| day.is_some());
    let periods = years.iter().zip(&numbers).filter_map(|(&year, &number)| year.zip(number));
    let layout = YearLayout {
        style,
        name: &year.name,
        granularity,
        first_part: find_first_part(periods, granularity),
        has_month_names: part
            .as_text()
            .is_some_and(|(levels, _)| levels.iter().any(|level| parse_month(level).is_some())),
    };
    let calendar = FiscalCalendar::infer(&layout, *years.iter().flatten().next()?, context);
    let date = |row: usize| {
        let (year, number) = (years[row].filter(|year| (1000..=2200).contains(year))?, numbers[row]?);
        let Some((_, days)) = &day else { return calendar.get_period_start(year, number) };
        let start = calendar.get_period_start(year, number)?.to_civil();
        let hour =
            hour.as_ref().map_or(Some(0), |(_, hours)| hours[row].filter(|hour| (0..=24).contains(hour)))?;
        Some(Timestamp(
            Timestamp::from_ymd(start.year().into(), start.month().into(), days[row]?)?.0 + hour * HOUR,
        ))
    };
    let dates = (0..table.row_count()).map(date).collect_vec();
    let dated = dates.iter().positions(Option::is_some).collect_vec();
    if dated.len() * 4 < dates.len() * 3 {
        return None;
    }
    let parts =
        [year, part].into_iter().chain(day.iter().chain(&hour).map(|(column, _)| *column)).collect_vec();
    let undated = dates.iter().position(Option::is_none);
    let names = parts.iter().map(|part| part.name.clone()).collect_vec();
    let mut joined = JoinedTable {
        assumption: calendar.assumption,
        ..JoinedTable::new(table.clone(), &names, "date", dates)
    };
    if let Some(row) = undated {
        // Such as the year's average, filed as month 13.
        let example = quote_text(&parts.iter().filter_map(|part| part.format_cell(row)).join(" "));
        joined.notes.push(format!(
            "Left out {} whose parts do not form a valid date, such as {example}.",
            pluralize(table.row_count() - dated.len(), "row")
        ));
        joined.table = joined.table.take_rows(&dated);
    }
    Some(joined)
}

/// The dates of `time`, if they have no time of day.
fn get_days<'a>(table: &'a Table, time: &str) -> Option<&'a [Option<Timestamp>]> {
    table
        .get_column(time)?
        .as_dates()
        .filter(|dates| dates.iter().flatten().all(|date| date.time_of_day() == 0))
}

/// A date that repeats, and a column with the hour.
pub(super) fn join_hour(table: &Table, time: &str) -> Option<JoinedTable> {
    let (column, hours) = find_part_column(table, Frequency::Hourly)?;
    let days = get_days(table, time).filter(|days| count_distinct_dates(days) * 2 <= days.len())?;
    let add_hour = |(day, hour): (&Option<Timestamp>, Option<i64>)| {
        let hour = hour.filter(|hour| (0..=24).contains(hour))?;
        Some(day.map(|day| Timestamp(day.0 + hour * HOUR)))
    };
    let joined = days.iter().zip(hours).map(add_hour).collect::<Option<_>>()?;
    Some(JoinedTable::new(table.clone(), &[time.to_owned(), column.name.clone()], time, joined))
}

/// A date that repeats, and a column with the time of day. If they join, the result takes the columns of `table`.
pub(super) fn join_time_of_day(table: &mut Table, time: &str) -> Option<JoinedTable> {
    let days = get_days(table, time)?;
    // A workbook may format times of day as durations.
    let parse_seconds = |level: &String| match TimeOfDay::parse(level) {
        Some(clock) => Some(i64::from(clock.seconds)),
        None => WrittenDuration::parse(level)
            .filter(|_| level.ends_with('s'))
            .map(|duration| duration.seconds as i64),
    };
    let (clock, seconds, codes) = table.columns.iter().find_map(|column| {
        let (levels, codes) = column.as_text()?;
        let seconds: Vec<i64> = levels.iter().map(parse_seconds).collect::<Option<_>>()?;
        (column.count_missing() * 10 <= codes.len()).then_some((column, seconds, codes))
    })?;
    let add_time = |(day, &code): (&Option<Timestamp>, &u32)| {
        Some(Timestamp((*day)?.0 + seconds.get(code as usize).unwrap_or(&0)))
    };
    let joined = days.iter().zip(codes).map(add_time).collect_vec();
    let day_count = count_distinct_dates(days);
    let is_named = is_time_name(&clock.name) || suggests_time_of_day(&clock.name);
    let is_clock =
        if is_named { day_count < count_distinct_dates(&joined) } else { day_count * 2 <= days.len() };
    let parts = [time.to_owned(), clock.name.clone()];
    is_clock.then(|| JoinedTable::new(std::mem::take(table), &parts, time, joined))
}
