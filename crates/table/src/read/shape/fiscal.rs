//! Dates the months and quarters of a year that may not start in January.

use itertools::Itertools;

use crate::{
    Assumption, Column, FiscalYear, Frequency, Table, Timestamp, Values,
    read::{
        ReadContext,
        assumptions::create_assumption,
        cell::{
            column_names::suggests_fiscal_year,
            date::get_period_start,
            vocabulary::{parse_month, parse_part_of_year},
            year_label::{YearLabel, YearStyle},
        },
    },
};

/// A year written as 2020/21 most often runs from April to March.
const DEFAULT_START_MONTH: i64 = 4;

/// How a table writes its years and their parts.
pub(super) struct YearLayout<'a> {
    pub style: YearStyle,
    /// The name of the column of years.
    pub name: &'a str,
    pub granularity: Frequency,
    /// The number of the month or quarter with which the table starts each year.
    pub first_part: i64,
    /// Whether the parts are names of months, and so cannot be counted from the start of the fiscal year.
    pub has_month_names: bool,
}

pub(super) struct FiscalCalendar {
    granularity: Frequency,
    start_month: i64,
    /// Added to a label to give the calendar year in which it starts.
    year_shift: i64,
    /// Whether part 1 is the first of the fiscal year, rather than of the calendar year.
    are_parts_ordinal: bool,
    pub assumption: Option<Assumption>,
}

fn get_month_count(granularity: Frequency) -> i64 {
    if granularity == Frequency::Quarterly { 3 } else { 1 }
}

impl FiscalCalendar {
    /// `example_year` is a label to name in the assumption.
    pub fn infer(layout: &YearLayout, example_year: i64, context: &ReadContext) -> Self {
        let &YearLayout { style, granularity: grain, first_part, .. } = layout;
        let is_fiscal_label = style == YearStyle::Fiscal || suggests_fiscal_year(layout.name);
        let shown_start = (first_part > 1).then(|| (first_part - 1) * get_month_count(grain) + 1);
        let stated_start = context.options.fiscal_start.map(|month| i64::from(month.clamp(1, 12)));
        let mut calendar = Self {
            granularity: grain,
            start_month: 1,
            year_shift: 0,
            are_parts_ordinal: false,
            assumption: None,
        };
        if grain == Frequency::Weekly || context.options.fiscal_year == Some(FiscalYear::Calendar) {
            return calendar;
        }
        calendar.start_month = stated_start.or(shown_start).unwrap_or(if style == YearStyle::Split {
            DEFAULT_START_MONTH
        } else {
            1
        });
        calendar.are_parts_ordinal = shown_start.is_none() && !layout.has_month_names;
        let names_end = style != YearStyle::Split
            && calendar.start_month > 1
            && context.options.fiscal_year.map_or(is_fiscal_label, |year| year == FiscalYear::End);
        calendar.year_shift = -i64::from(names_end);
        if calendar.start_month == 1 && !is_fiscal_label {
            return calendar;
        }

        let label = match style {
            YearStyle::Plain => example_year.to_string(),
            YearStyle::Fiscal => format!("FY{example_year}"),
            YearStyle::Split => format!("{example_year}/{:02}", (example_year + 1) % 100),
        };
        let format_month = |index| {
            calendar
                .get_month(example_year, index)
                .map(|month| Frequency::Monthly.format_label(month))
                .unwrap_or_default()
        };
        let text = format!("The fiscal year {label} runs from {} to {}", format_month(0), format_month(11));
        let change_start = |label, month: u8| {
            Assumption::new(&text).with_change(label, &["data", "read", "fiscal_start"], month)
        };
        calendar.assumption = Some(match (style, shown_start.or(stated_start)) {
            (YearStyle::Split, None) => change_start("Start it in July", 7),
            (YearStyle::Split, Some(_)) => {
                create_assumption(&text, "Use calendar years", "fiscal_year", "calendar")
            }
            _ if calendar.start_month == 1 => change_start("Start it in April", 4),
            _ if names_end => {
                create_assumption(&text, &format!("Start it in {example_year}"), "fiscal_year", "start")
            }
            _ => create_assumption(&text, &format!("End it in {example_year}"), "fiscal_year", "end"),
        });
        calendar
    }

    /// The month at `index`, from 0, in the year labelled `year`.
    fn get_month(&self, year: i64, index: i64) -> Option<Timestamp> {
        let months = self.start_month - 1 + index;
        Timestamp::from_ymd(year + self.year_shift + months / 12, months % 12 + 1, 1)
    }

    /// The first day of the month, quarter or week numbered `part` in the year labelled `year`.
    pub fn get_period_start(&self, year: i64, part: i64) -> Option<Timestamp> {
        let calendar_start = get_period_start(year, self.granularity, part)?;
        if self.start_month == 1 {
            return Some(calendar_start);
        }
        let months = (part - 1) * get_month_count(self.granularity);
        self.get_month(
            year,
            if self.are_parts_ordinal { months } else { (months + 1 - self.start_month).rem_euclid(12) },
        )
    }
}

/// The part with which each year starts, from the order of the `(year, part)` pairs in a table's rows.
pub(super) fn find_first_part(periods: impl Iterator<Item = (i64, i64)>, granularity: Frequency) -> i64 {
    let part_count = 12 / get_month_count(granularity);
    let periods = periods.dedup().unique().collect_vec();
    let get_next = |part: i64| part % part_count + 1;
    let steps = || periods.iter().copied().tuple_windows::<(_, _)>();
    // Rows may run from the oldest or from the newest.
    let get_later_part = |((_, one), (_, other)): ((i64, i64), (i64, i64))| {
        (get_next(one) == other).then_some(other).or((get_next(other) == one).then_some(one))
    };
    let within_years = || steps().filter(|(one, other)| one.0 == other.0);
    let is_in_sequence = within_years().filter_map(get_later_part).count() * 10 >= within_years().count() * 9;
    if !is_in_sequence || !within_years().any(|step| get_later_part(step) == Some(1)) {
        return 1;
    }
    let starts = steps().filter(|(one, other)| one.0 != other.0).filter_map(get_later_part).collect_vec();
    match starts[..] {
        [] if periods.iter().map(|period| period.0).all_equal() && get_next(periods[0].1) == periods[1].1 => {
            periods[0].1
        }
        _ => starts.into_iter().all_equal_value().unwrap_or(1),
    }
}

/// Splits `Q1 2020/21` or `FY21 Apr` into the year and the part of it.
fn parse_fiscal_period(cell: &str) -> Option<(YearLabel, (Frequency, i64))> {
    let parse = |year: &str, part: &str| YearLabel::parse(year).zip(parse_part_of_year(part));
    let with_part_first = cell.split_once([' ', '-']).and_then(|(part, year)| parse(year, part));
    let period = with_part_first
        .or_else(|| cell.rsplit_once([' ', '-']).and_then(|(year, part)| parse(year, part)))?;
    (period.0.style != YearStyle::Plain).then_some(period)
}

/// The dates of a text column of fiscal quarters or months, and the assumption that they rest on.
fn convert_fiscal_periods(column: &Column, context: &ReadContext) -> Option<(Values, Option<Assumption>)> {
    let (levels, codes) = column.as_text().filter(|_| !context.options.types.contains_key(&column.name))?;
    let periods: Vec<_> = levels.iter().map(|level| parse_fiscal_period(level)).collect::<Option<_>>()?;
    let granularity = periods.iter().map(|&(_, (grain, _))| grain).all_equal_value().ok()?;
    let rows =
        codes.iter().map(|&code| periods.get(code as usize).map(|(label, (_, part))| (label.year, *part)));
    let layout = YearLayout {
        style: periods[0].0.style,
        name: &column.name,
        granularity,
        first_part: find_first_part(rows.clone().flatten(), granularity),
        has_month_names: levels[0].split([' ', '-']).any(|word| parse_month(word).is_some()),
    };
    let calendar = FiscalCalendar::infer(&layout, periods[0].0.year, context);
    let dates =
        rows.map(|period| period.and_then(|(year, part)| calendar.get_period_start(year, part))).collect();
    Some((Values::Date(dates), calendar.assumption))
}

/// Converts the first column of fiscal periods in `table` to dates, and returns its name.
pub(super) fn convert_fiscal_column(table: &mut Table, context: &mut ReadContext) -> Option<String> {
    table.columns.iter_mut().find_map(|column| {
        let (dates, assumption) = convert_fiscal_periods(column, context)?;
        column.values = dates;
        context.parsed.assumptions.extend(assumption);
        Some(column.name.clone())
    })
}
