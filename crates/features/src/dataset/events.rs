//! Holidays and the user's events as columns: 1 on their days, or the number of their days in a longer period.

use std::ops::RangeInclusive;

use holdout_spec::schema::HOLIDAYS;
use holdout_spec::{DatasetSpec, DateRange, Diagnostic, Feature, JsonPath, RegressorKind, find_country};
use holdout_table::{DAY, Frequency, Timestamp};
use itertools::Itertools;

use super::holiday::get_holiday_date;
use super::public_holidays::{HOLIDAY_YEARS, load_public_holidays};
use super::time_series_table::{NumericColumn, TimeSeriesTable};

/// One holiday or event, in every period up to the end of the forecast.
pub struct EventColumn {
    /// The index of its entry in the experiment's `features`.
    pub feature_index: usize,
    pub kind: RegressorKind,
    pub column: NumericColumn,
}

/// The extent of each period: its days, or its one timestamp if periods are shorter than a day or irregular.
pub struct PeriodSpans {
    /// The number of seconds in one unit of `spans`.
    unit: i64,
    spans: Vec<RangeInclusive<i64>>,
}

impl PeriodSpans {
    pub fn new(sheet: &TimeSeriesTable) -> Self {
        let times = (0..sheet.count_periods()).map(|period| sheet.get_time(period));
        if sheet.frequency.is_subdaily() || !sheet.frequency.has_calendar() {
            return Self { unit: 1, spans: times.map(|time| time.0..=time.0).collect() };
        }
        let find_bound = |time: Timestamp, direction: i64| {
            let is_within =
                |offset: &i64| sheet.calendar.contains(time, Timestamp(time.0 + direction * offset * DAY));
            time.days() + direction * (1..=366).take_while(is_within).count() as i64
        };
        Self { unit: DAY, spans: times.map(|time| find_bound(time, -1)..=find_bound(time, 1)).collect() }
    }

    /// Returns, for each period, how much of it `ranges` cover: a number of days, or 0 or 1 for a timestamp.
    pub fn count_overlaps(&self, ranges: &[DateRange]) -> Vec<f64> {
        let bounds =
            ranges.iter().map(|range| [range.start, range.end].map(|time| time.0.div_euclid(self.unit)));
        let disjoint = bounds.sorted().coalesce(|first, second| match second[0] <= first[1] {
            true => Ok([first[0], first[1].max(second[1])]),
            false => Err((first, second)),
        });
        let disjoint = disjoint.collect_vec();
        let count_overlap = |span: &RangeInclusive<i64>| {
            let (first, last) = (*span.start(), *span.end());
            let later = &disjoint[disjoint.partition_point(|&[_, end]| end < first)..];
            let overlapping = later.iter().take_while(|&&[start, _]| start <= last);
            overlapping.map(|&[start, end]| end.min(last) - start.max(first) + 1).sum::<i64>() as f64
        };
        self.spans.iter().map(count_overlap).collect()
    }
}

impl TimeSeriesTable {
    /// Computes the columns of the `holiday` and `event` features.
    pub(super) fn add_event_columns(&mut self, framing: &DatasetSpec) -> Result<(), Diagnostic> {
        let features = framing.features.iter().flatten().enumerate();
        let features =
            features.filter(|(_, feature)| matches!(feature, Feature::Holiday { .. } | Feature::Event(_)));
        if features.clone().count() == 0 {
            return Ok(());
        }
        let spans = PeriodSpans::new(self);
        for (index, feature) in features.clone() {
            let path = JsonPath::from_dotted("features").index(index);
            let named_dates = match feature {
                Feature::Event(event) => {
                    self.check_ranges(&event.dates, &path)?;
                    vec![(event.name.clone(), event.dates.clone())]
                }
                _ if self.frequency == Frequency::Numbered => {
                    return Err(path.to_diagnostic("Holidays need dates, and these rows have none."));
                }
                Feature::Holiday { holidays, .. } => self.list_named_holidays(holidays),
                _ => Vec::new(),
            };
            for (name, dates) in named_dates {
                self.push_event_column(index, RegressorKind::Event, name, spans.count_overlaps(&dates));
            }
        }
        // These come last, so that they yield their names to the user's columns and events.
        for (index, feature) in features {
            if let Feature::Holiday { country: Some(country), .. } = feature {
                self.add_public_holidays(index, country, &spans)?;
            }
        }
        Ok(())
    }

    /// Checks that `ranges`, of the feature at `path`, are dates if the rows have dates, and else row numbers.
    pub(super) fn check_ranges(&self, ranges: &[DateRange], path: &JsonPath) -> Result<(), Diagnostic> {
        let is_numbered = self.frequency == Frequency::Numbered;
        if ranges.iter().all(|range| range.is_numbered == is_numbered) {
            return Ok(());
        }
        Err(path.key("dates").to_diagnostic(match is_numbered {
            true => "These rows have no dates. Give row numbers, such as \"row 12..row 14\".",
            false => "These rows have dates. Give dates, such as 2026-11-27.",
        }))
    }

    fn get_year_range(&self) -> RangeInclusive<i16> {
        let get_year = |period| self.get_time(period).to_civil().year();
        get_year(0)..=get_year(self.count_periods() - 1)
    }

    /// Returns the label and the dates of the schema's holidays `names`.
    fn list_named_holidays(&self, names: &[String]) -> Vec<(String, Vec<DateRange>)> {
        // A week can lie in two years.
        let (first_year, last_year) = self.get_year_range().into_inner();
        let list_dates = |name| {
            let dates =
                (first_year - 1..=last_year + 1).filter_map(|year| get_holiday_date(name, year.into()));
            dates.map(|date| DateRange::from_day(date.days())).collect()
        };
        let chosen = HOLIDAYS.iter().filter(|choice| names.iter().any(|name| name == choice.name));
        chosen.map(|choice| (choice.label.to_owned(), list_dates(choice.name))).collect()
    }

    /// Adds the holidays of `country` that fall in any period.
    fn add_public_holidays(
        &mut self,
        feature_index: usize,
        country: &str,
        spans: &PeriodSpans,
    ) -> Result<(), Diagnostic> {
        let path = JsonPath::from_dotted("features").index(feature_index).key("country");
        let country = find_country(country).map_err(|message| path.to_diagnostic(message))?;
        let (first_year, last_year) = self.get_year_range().into_inner();
        if !HOLIDAY_YEARS.contains(&first_year) || !HOLIDAY_YEARS.contains(&last_year) {
            let (first, last) = HOLIDAY_YEARS.into_inner();
            self.notes.push(format!("Public holidays are available only from {first} to {last}."));
        }
        for (name, dates) in load_public_holidays(country) {
            let values = spans.count_overlaps(&dates);
            if values.iter().all(|&count| count == 0.0) {
                continue;
            }
            // The country's version of a named holiday also has its observed days.
            self.events.retain(|event| event.feature_index != feature_index || event.column.name != name);
            let mut columns = self.columns.iter().chain(self.events.iter().map(|event| &event.column));
            let is_taken = columns.any(|column| column.name == name);
            let name = if is_taken { format!("{name} ({})", country.code) } else { name };
            self.push_event_column(feature_index, RegressorKind::PublicHoliday, name, values);
        }
        Ok(())
    }

    fn push_event_column(
        &mut self,
        feature_index: usize,
        kind: RegressorKind,
        name: String,
        values: Vec<f64>,
    ) {
        let column = NumericColumn { name, values, start: 0, fred_code: None, quantity: Default::default() };
        self.events.push(EventColumn { feature_index, kind, column });
    }
}
