use holdout_spec::text::{format_list, format_unknown_name, pluralize};
use holdout_spec::{Data, DatasetSpec, Derivation, Diagnostic, JsonPath, Target};
use holdout_table::{
    Assumption, Calendar, Column, ColumnKind, Frequency, Gaps, Series, Table, Timestamp, Values,
};

use super::derive::apply_derivations;
use super::events::EventColumn;
use super::quantity::Quantity;
use super::row_filter::{DerivedTable, filter_rows};
use super::tabular::find_column;
use super::unfinished::drop_unfinished_period;
use crate::read_error::convert_read_error;

/// The numeric columns, one row for each period, after `derive` and the date range filter.
pub struct TimeSeriesTable {
    pub times: Vec<Timestamp>,
    /// The periods after `times`, up to the longest forecast.
    future_times: Vec<Timestamp>,
    pub frequency: Frequency,
    pub calendar: Calendar,
    /// Whether `gaps` is `drop`, which makes all rows consecutive.
    drops_gaps: bool,
    pub columns: Vec<NumericColumn>,
    /// The name of the column that `times` came from.
    pub time: String,
    /// The names of the `columns` that were read as booleans.
    pub flags: Vec<String>,
    /// The columns that hold no numbers.
    pub non_numeric_columns: Vec<Column>,
    pub events: Vec<EventColumn>,
    pub notes: Vec<String>,
    pub assumptions: Vec<Assumption>,
}

pub struct NumericColumn {
    pub name: String,
    pub values: Vec<f64>,
    /// The number of leading rows that differencing has made missing.
    pub start: usize,
    pub fred_code: Option<u8>,
    pub quantity: Quantity,
}

/// How many periods are forecast beyond the last value.
fn count_steps(target: &Target) -> usize {
    target.largest_horizon().max(target.ahead.unwrap_or(0))
}

/// The rows that pass the filter, as one row for each period.
pub fn create_series(table: &Table, data: &Data) -> Result<Series, Diagnostic> {
    data.drop.iter().try_for_each(|name| find_column(table, name, "data.drop").map(drop))?;
    let DerivedTable { table, notes, .. } = filter_rows(table, data)?;
    let mut series = if data.time == Data::ROW_NUMBERS {
        Series::from_undated(&table)
    } else {
        find_column(&table, &data.time, "data.time")?;
        Series::new(&table, &data.time, &data.periods)
            .map_err(|error| convert_read_error(error, "data.periods", "data.time"))?
    };
    series.notes.splice(..0, notes);
    Ok(series)
}

impl TimeSeriesTable {
    pub fn new(table: &Table, framing: &DatasetSpec) -> Result<Self, Diagnostic> {
        let mut sheet = Self::from_table(table, &framing.data, &framing.derive, Some(&framing.target))?;
        sheet.add_event_columns(framing)?;
        sheet.prepare_known_columns(table, framing, count_steps(&framing.target))?;
        Ok(sheet)
    }

    /// With a `target`, an unfinished last period is left out, and the periods that are forecast have dates.
    pub fn from_table(
        table: &Table,
        data: &Data,
        derivations: &[Derivation],
        target: Option<&Target>,
    ) -> Result<Self, Diagnostic> {
        let mut series = create_series(table, data)?;
        if let Some(target) = target {
            drop_unfinished_period(&mut series, data, derivations, &target.column);
        }
        Self::from_series(series, data, derivations, target.map_or(0, count_steps))
    }

    /// `step_count` is how many periods past the last one need a date.
    pub fn from_series(
        series: Series,
        data: &Data,
        derivations: &[Derivation],
        step_count: usize,
    ) -> Result<Self, Diagnostic> {
        let (later, frequency) = (series.list_next_times(step_count), series.frequency());
        let Series { table: ordered, mut times, calendar, mut notes, assumptions, aggregations, .. } = series;

        let last = data.to.map(|to| to.as_end(frequency));
        let end = last.map_or(times.len(), |last| times.partition_point(|&time| time <= last));
        let start = data.from.map_or(0, |from| times.partition_point(|&time| time < from.0));
        if start >= end {
            let span = times
                .first()
                .zip(times.last())
                .map(|(first, last)| format!(" It runs from {first} to {last}."));
            let path = JsonPath::from_dotted(if end == 0 { "data.to" } else { "data.from" });
            return Err(path.to_diagnostic(format!(
                "No row of the data lies between these dates.{}",
                span.unwrap_or_default()
            )));
        }

        let later = [&times[end..], &later].concat();
        if end - start < times.len() {
            notes.push(format!(
                "Left out {} outside the chosen dates.",
                pluralize(times.len() - (end - start), frequency.unit())
            ));
        }
        if !data.drop.is_empty() {
            notes.push(format!(
                "Left out {}: {}.",
                pluralize(data.drop.len(), "column"),
                format_list(&data.drop)
            ));
        }
        times.truncate(end);
        let mut sheet = Self {
            times,
            future_times: later,
            time: data.time.clone(),
            frequency,
            calendar,
            drops_gaps: data.periods.gaps == Some(Gaps::Drop),
            assumptions,
            flags: Vec::new(),
            events: Vec::new(),
            columns: Vec::new(),
            non_numeric_columns: Vec::new(),
            notes,
        };
        for column in ordered.columns.iter().filter(|column| !data.drop.contains(&column.name)) {
            let (name, fred_code) = (column.name.clone(), column.fred_code);
            sheet.flags.extend((column.kind() == ColumnKind::Boolean).then(|| name.clone()));
            match column.as_numbers() {
                Some(values) => sheet.columns.push(NumericColumn {
                    name,
                    values: values[..end].to_vec(),
                    start: 0,
                    fred_code,
                    quantity: Quantity::from_column(column, &aggregations),
                }),
                None => sheet.non_numeric_columns.push(column.take_rows(&Vec::from_iter(0..end))),
            }
        }
        apply_derivations(&mut sheet, derivations, start, &data.drop)?;
        sheet.times = sheet.times[start..end].to_vec();
        sheet
            .non_numeric_columns
            .iter_mut()
            .for_each(|column| *column = column.take_rows(&Vec::from_iter(start..end)));
        for column in &mut sheet.columns {
            column.values.drain(..start);
            column.start = column.start.saturating_sub(start);
        }
        Ok(sheet)
    }

    /// Prepends `period_count` empty periods, as the origins of the forecasts of the first rows.
    pub fn prepend_empty_periods(&mut self, period_count: usize) {
        let first = self.times[0];
        let earlier: Vec<Timestamp> = match self.frequency {
            Frequency::Irregular => vec![first; period_count],
            _ => self.calendar.iter_open_dates(first, -1).take(period_count).collect(),
        };
        self.times.splice(..0, earlier.into_iter().rev());
        for column in &mut self.columns {
            column.values.splice(..0, vec![f64::NAN; period_count]);
            column.start += period_count;
        }
    }

    /// The dates, the numbers and then the other columns.
    pub fn to_table(&self) -> Table {
        let dates = Column::new(&self.time, Values::Date(self.times.iter().copied().map(Some).collect()));
        let dates = (self.frequency != Frequency::Numbered).then_some(dates);
        Table { columns: dates.into_iter().chain(self.to_values_table().columns).collect() }
    }

    /// The numbers and then the other columns.
    pub fn to_values_table(&self) -> Table {
        let numbers = self.columns.iter().map(|column| {
            let is_flag = self.flags.contains(&column.name)
                && column.values.iter().all(|&value| value == 0.0 || value == 1.0 || value.is_nan());
            Column::new(
                &column.name,
                if is_flag { Values::Boolean } else { Values::Number }(column.values.clone()),
            )
        });
        Table { columns: numbers.chain(self.non_numeric_columns.iter().cloned()).collect() }
    }

    /// Whether a season of `length` rows is a day, a week or a year, whose positions come from the dates.
    pub fn is_calendar_season(&self, length: f64) -> bool {
        !self.drops_gaps
            && self.calendar.list_seasons().iter().flatten().any(|&season| season as f64 == length)
    }

    /// The number of periods from the first row to `row`, as a season of `length` rows counts them.
    pub fn locate_in_season(&self, row: usize, length: f64) -> i64 {
        match self.calendar.has_closed_periods() && self.is_calendar_season(length) {
            true => {
                self.calendar.get_open_index(self.get_time(row))
                    - self.calendar.get_open_index(self.get_time(0))
            }
            false => row as i64,
        }
    }

    /// `path` is the field that names the column.
    pub fn find_column(&self, name: &str, path: &JsonPath) -> Result<&NumericColumn, Diagnostic> {
        self.columns
            .iter()
            .find(|column| column.name == name)
            .ok_or_else(|| self.create_missing_column_error(name, path))
    }

    pub fn create_missing_column_error(&self, name: &str, path: &JsonPath) -> Diagnostic {
        path.to_diagnostic(if self.non_numeric_columns.iter().any(|other| other.name == name) {
            format!("\"{name}\" is not numeric.")
        } else {
            format_unknown_name(
                "numeric column",
                name,
                self.columns.iter().map(|column| column.name.as_str()),
            )
        })
    }

    /// Counts the periods that have a timestamp, past and future.
    pub(super) fn count_periods(&self) -> usize {
        self.times.len() + self.future_times.len()
    }

    /// The timestamp of `period`, which may lie beyond the last row.
    pub fn get_time(&self, period: usize) -> Timestamp {
        self.times.get(period).copied().unwrap_or_else(|| self.future_times[period - self.times.len()])
    }

    pub fn format_row_label(&self, row: usize) -> String {
        self.frequency.format_label(self.get_time(row))
    }
}
