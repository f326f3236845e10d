//! Turns a log of transactions into a series.

use itertools::Itertools;

use super::{
    aggregation::create_coarse_calendar,
    calendar::Calendar,
    combine::{combine_groups, fill_missing, group_by_period},
    compute_fraction,
    measure::infer_measure,
    options::{Combine, Gaps, TimeOptions},
    series::Series,
    timeline::Timeline,
    timestamp::{DAY, WEEK},
};
use crate::{
    Assumption, Column, Frequency, ReadError, Table, Timestamp, Values,
    names::{Measure, NameWords},
    text::{format_list, pluralize},
};

/// A step is fine enough if at least this fraction of its periods have a transaction.
const MIN_COVERAGE: f64 = 0.5;
/// A coarser step has to leave this many periods.
const MIN_PERIOD_COUNT: i64 = 8;
/// The usual number of transactions in a span comes from this many other weeks.
const REFERENCE_WEEK_COUNT: usize = 8;
/// The column that counts the rows of a log without numbers.
const COUNT_COLUMN: &str = "Count";

impl Series {
    /// Combines the rows of each period. Amounts are summed, and are 0 in a period without a row.
    pub(super) fn from_log(
        table: &Table,
        time: &str,
        timeline: &Timeline,
        options: &TimeOptions,
    ) -> Result<Self, ReadError> {
        let default = match has_period_dates(timeline) {
            true => Calendar::infer(&list_distinct(&timeline.times), timeline.frequency),
            false => choose_calendar(&timeline.times, options.repeats.is_some()),
        };
        let default_frequency = default.frequency();
        let requested = options.frequency.filter(|&frequency| frequency != default_frequency);
        let has_period_dates = has_period_dates(timeline) && requested.is_none();
        let mut calendar = requested.map_or(default, |frequency| {
            infer_open_periods(&timeline.times, create_coarse_calendar(frequency, options))
        });
        if options.closed_periods.is_some() {
            calendar.clear_closed_periods();
        }
        let groups = group_by_period(&timeline.rows, &timeline.times, &calendar);
        let columns = table.columns.iter().filter(|column| column.name != time).collect_vec();
        let methods = columns.iter().map(|column| choose_method(column, timeline, options)).collect_vec();
        let combined =
            columns.iter().zip(&methods).map(|(column, &method)| combine_groups(column, &groups, method));
        let times = groups.iter().map(|&(period, _)| calendar.get_date(period)).collect();
        let mut series = Self::from_parts(Table { columns: combined.collect() }, times, calendar);

        (series.default_frequency, series.is_log) = (default_frequency, true);
        let is_measure =
            |column: &Column| column.as_numbers().is_some() && !NameWords::new(&column.name).is_identifier();
        let measures = columns.iter().zip(&methods).filter(|(column, _)| is_measure(column));
        series.aggregations = measures.map(|(column, &method)| (column.name.clone(), method)).collect();
        if series.aggregations.is_empty() && table.get_column(COUNT_COLUMN).is_none() {
            let counts = groups.iter().map(|(_, rows)| rows.len() as f64).collect();
            series.table.columns.push(Column::new(COUNT_COLUMN, Values::Number(counts)));
            series.aggregations.push((COUNT_COLUMN.to_owned(), Combine::Sum));
        }
        series.describe_aggregation(timeline.rows.len(), options);
        if matches!(options.gaps, None | Some(Gaps::Zero)) && !(has_period_dates && timeline.is_panel()) {
            series.fill_sums_with_zero()?;
        }
        if !has_period_dates {
            let partial_ends = find_partial_ends(&timeline.times, &series.calendar);
            series.drop_partial_ends(partial_ends, options)?;
        }
        Ok(series)
    }

    fn describe_aggregation(&mut self, row_count: usize, options: &TimeOptions) {
        let unit = self.frequency().unit();
        let list_names = |method: Combine| {
            format_list(self.aggregations.iter().filter(|(_, used)| *used == method).map(|(name, _)| name))
        };
        let methods = self.aggregations.iter().map(|&(_, method)| method).unique_by(|method| method.name());
        let parts =
            methods.map(|method| format!("the {} of {}", method.name(), list_names(method))).join("; ");
        let note = format!("Combined {} by {unit}, taking {parts}.", pluralize(row_count, "row"));
        let (summed, averaged) = (list_names(Combine::Sum), list_names(Combine::Mean));
        self.notes.push(note);
        if options.aggregate.or(options.repeats).is_some() || !options.combine.is_empty() {
            return;
        }
        let assumption =
            match (summed.is_empty(), averaged.is_empty()) {
                (true, true) => return,
                (true, false) => Assumption::new(format!("{averaged} averaged by {unit}"))
                    .with_period_option("Sum instead", "aggregate", "sum"),
                (false, has_no_means) => {
                    let means = if has_no_means { String::new() } else { format!("; {averaged} averaged") };
                    Assumption::new(format!("{summed} summed by {unit}{means}")).with_period_option(
                        "Average instead",
                        "aggregate",
                        "mean",
                    )
                }
            };
        self.assumptions.push(assumption);
    }

    fn fill_sums_with_zero(&mut self) -> Result<(), ReadError> {
        let summed = self
            .aggregations
            .iter()
            .filter(|(_, method)| *method == Combine::Sum)
            .map(|(name, _)| name.clone())
            .collect_vec();
        if summed.is_empty() {
            return Ok(());
        }
        let absent = self.list_absent_periods()?;
        self.insert_empty_rows(&absent);
        let columns = self.table.columns.iter_mut().filter(|column| summed.contains(&column.name));
        columns.for_each(|column| fill_missing(column, Gaps::Zero));
        if !absent.is_empty() {
            let verb = if absent.len() == 1 { "counts" } else { "count" };
            let text =
                format!("{} with no rows {verb} as 0", pluralize(absent.len(), self.frequency().unit()));
            self.assumptions.push(Assumption::new(text).with_period_option(
                "Treat as missing",
                "gaps",
                "keep",
            ));
        }
        Ok(())
    }
}

/// Whether the dates already name periods: a row for each store and hour, or rows dated by their month.
fn has_period_dates(timeline: &Timeline) -> bool {
    let is_coarse = timeline.frequency.has_calendar() && timeline.frequency > Frequency::BusinessDaily;
    timeline.is_panel() || (is_coarse && timeline.has_many_repeats())
}

fn list_distinct(times: &[Timestamp]) -> Vec<Timestamp> {
    times.iter().copied().dedup().collect()
}

/// The dates of the periods of `calendar` that hold some of the sorted `times`.
fn list_periods(times: &[Timestamp], calendar: &Calendar) -> Vec<Timestamp> {
    let step = calendar.frequency().fixed_seconds().filter(|&step| DAY % step == 0).unwrap_or(DAY);
    let coarsened = times.iter().map(|time| Timestamp(time.0 - time.0.rem_euclid(step))).dedup();
    coarsened.map(|time| calendar.get_date(calendar.get_period(time))).dedup().collect()
}

fn infer_open_periods(times: &[Timestamp], mut calendar: Calendar) -> Calendar {
    if calendar.frequency() <= Frequency::BusinessDaily {
        calendar.infer_open_slots(&list_periods(times, &calendar));
    }
    calendar
}

/// Days; hours for a log of a few days; weeks or months for a sparse one, unless `is_daily_required`.
fn choose_calendar(times: &[Timestamp], is_daily_required: bool) -> Calendar {
    let span = times[times.len() - 1].0 - times[0].0;
    if span < MIN_PERIOD_COUNT * DAY && !is_daily_required && times.iter().any(|time| time.time_of_day() != 0)
    {
        return infer_open_periods(times, Calendar::from_frequency(Frequency::Hourly));
    }
    let mut calendar = Calendar::from_frequency(Frequency::Daily);
    let days = list_periods(times, &calendar);
    if Frequency::infer(&days) == Frequency::BusinessDaily {
        let business = Calendar::infer(&days, Frequency::BusinessDaily);
        // A quiet weekday is not a closed one.
        if business.compute_coverage(&days) >= MIN_COVERAGE
            && compute_fraction(&days, |&day| !business.is_open(day)) <= 0.01
        {
            calendar = business;
        }
    }
    for coarser in [Frequency::Weekly, Frequency::Monthly].into_iter().filter(|_| !is_daily_required) {
        let is_long_enough = coarser.mean_seconds().is_some_and(|step| span >= MIN_PERIOD_COUNT * step);
        if is_long_enough && calendar.compute_coverage(&list_periods(&days, &calendar)) < MIN_COVERAGE {
            calendar = Calendar::from_frequency(coarser);
        }
    }
    calendar
}

fn choose_method(column: &Column, timeline: &Timeline, options: &TimeOptions) -> Combine {
    let name = NameWords::new(&column.name);
    let latest = if timeline.rows.first() > timeline.rows.last() { Combine::First } else { Combine::Last };
    let infer_method = || match infer_measure(column, timeline) {
        _ if name.infer_measure().is_none()
            && (name.is_identifier() || crate::is_time_name(&column.name)) =>
        {
            latest
        }
        Some(Measure::Rate) => Combine::Mean,
        Some(Measure::Level) => latest,
        Some(Measure::Amount) | None => Combine::Sum,
    };
    options
        .combine
        .get(&column.name)
        .copied()
        .or(options.aggregate)
        .or(options.repeats)
        .unwrap_or_else(infer_method)
}

/// Whether the log misses transactions before its first one in that period, and after its last one. The same span in
/// other weeks says how many to expect, which allows for opening hours and closed days.
fn find_partial_ends(times: &[Timestamp], calendar: &Calendar) -> [bool; 2] {
    let count_between = |from: i64, to: i64| {
        times.partition_point(|time| time.0 < to).saturating_sub(times.partition_point(|time| time.0 < from))
            as f64
    };
    let (first, last) = (times[0].0, times[times.len() - 1].0);
    let is_partial = |edge: i64, direction: i64| {
        let period = calendar.get_period(Timestamp(edge));
        let (start, end) = (calendar.get_date(period).0, calendar.get_date(period + 1).0);
        let (from, to) = if direction > 0 { (start, edge) } else { (edge + 1, end) };
        let shift = if last - first >= 2 * WEEK { WEEK } else { DAY };
        let offsets =
            (1..).map(|index| direction * index * shift).skip_while(|offset| offset.abs() < to - from);
        let offsets =
            offsets.take(REFERENCE_WEEK_COUNT).filter(|offset| first <= from + offset && to + offset <= last);
        let counts = offsets.map(|offset| count_between(from + offset, to + offset)).collect_vec();
        let expected = counts.iter().sum::<f64>() / counts.len().max(1) as f64;
        let fraction = expected / (expected + count_between(start, end));
        // A Poisson count with mean 5 is 0 once in 150 times. A long period is doubted on less evidence.
        (expected >= 5.0 && fraction >= 0.02) || (fraction > 0.25 && (expected >= 3.0 || end - start > DAY))
    };
    [is_partial(first, 1), is_partial(last, -1)]
}
