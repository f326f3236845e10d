//! Tells a series from a log of transactions, and both from a table of records that happen to have a date.

use itertools::Itertools;

use super::{
    calendar::Calendar,
    compute_fraction,
    measure::{SAMPLE_SIZE, infer_measure, sample_values},
    steps::list_steps,
    timeline::Timeline,
};
use crate::{
    Column, Frequency, Table,
    explore::compute_correlation,
    names::{Measure, NameWords},
};

const RECORD_DATE_WORDS: &str = "signup sign signed join joined birth birthdate dob born hire hired registered registration \
     enrolled enrolment enrollment admission admitted submitted submission recorded first last since";
const ATTRIBUTE_WORDS: &str =
    "churn churned attrition survived default defaulted outcome diagnosis age gender sex tenure";

/// What one row of a dated table stands for.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum RowKind {
    Period,
    /// An order, a receipt or a payment. The rows of a period are combined.
    Transaction,
    /// A customer, a respondent or another case. The table is no series.
    Record,
}

impl RowKind {
    /// The kind of the rows of `table`, which the column `time` dates. `None` if that column holds no dates.
    pub fn infer(table: &Table, time: &str) -> Option<Self> {
        Some(Self::from_timeline(table, time, &Timeline::new(table, time).ok()?))
    }

    pub(super) fn from_timeline(table: &Table, time: &str, timeline: &Timeline) -> Self {
        let features = RowFeatures::new(table, time, timeline);
        let has_amount = features.has_measure(Measure::Amount);
        let has_record_date =
            features.time_name.contains_any(RECORD_DATE_WORDS) && features.count_text_columns() > 0;
        let is_order_log = has_amount && features.has_transaction_name() && !has_record_date;
        if timeline.frequency.has_calendar() && !timeline.has_many_repeats() {
            return match is_order_log {
                true if features.has_skipped_days() => Self::Transaction,
                false if has_record_date || features.has_row_per_subject() => Self::Record,
                _ => Self::Period,
            };
        }
        let is_scattered = timeline.has_many_repeats() || features.has_random_steps();
        if is_order_log {
            Self::Transaction
        } else if has_record_date || features.has_row_per_subject() || features.has_attributes() {
            Self::Record
        } else if has_amount && is_scattered {
            Self::Transaction
        } else if timeline.is_panel() {
            Self::Period
        } else if is_scattered && features.has_only_events() {
            Self::Transaction
        } else if is_scattered && features.has_answers() {
            Self::Record
        } else if features.has_transaction_name()
            && features.columns.len() <= 6
            && features.has_measure(Measure::Rate)
        {
            Self::Transaction
        } else if features.columns.len() >= 3 && features.count_text_columns() > usize::from(!is_scattered) {
            Self::Record
        } else if timeline.frequency == Frequency::Irregular && features.has_events_within_days() {
            Self::Transaction
        } else {
            Self::Period
        }
    }
}

struct RowFeatures<'a> {
    timeline: &'a Timeline,
    time_name: NameWords,
    /// All but the time column.
    columns: Vec<(&'a Column, NameWords)>,
}

impl<'a> RowFeatures<'a> {
    fn new(table: &'a Table, time: &str, timeline: &'a Timeline) -> Self {
        let others = table.columns.iter().filter(|column| column.name != time);
        let columns = others.map(|column| (column, NameWords::new(&column.name))).collect();
        Self { timeline, time_name: NameWords::new(time), columns }
    }

    fn count_text_columns(&self) -> usize {
        self.columns.iter().filter(|(column, _)| column.as_text().is_some()).count()
    }

    fn has_measure(&self, measure: Measure) -> bool {
        self.columns.iter().any(|(column, _)| {
            column.as_numbers().is_some() && infer_measure(column, self.timeline) == Some(measure)
        })
    }

    /// Whether the rows are numbered events with nothing to add up, such as tickets.
    fn has_only_events(&self) -> bool {
        self.columns.len() <= 2
            && self.columns.iter().any(|(_, name)| name.is_transaction_name())
            && self.columns.iter().all(|(column, name)| column.as_numbers().is_none() || name.is_identifier())
    }

    /// Whether a column is a question, or several hold scores from 0 to 10.
    fn has_answers(&self) -> bool {
        let is_scale = |(column, _): &&(&Column, NameWords)| {
            let values = sample_values(column, self.timeline);
            values.iter().all(|value| value.fract() == 0.0 && (0.0..=10.0).contains(value))
                && values.iter().any(|&value| value >= 4.0)
        };
        self.columns.iter().any(|(column, _)| column.name.ends_with('?'))
            || self.columns.iter().filter(is_scale).count() >= 2
    }

    fn has_transaction_name(&self) -> bool {
        let is_reference = |(column, name): &(&Column, NameWords)| {
            name.is_transaction_name() && (column.as_text().is_some() || name.infer_measure().is_none())
        };
        self.time_name.mentions_transaction() || self.columns.iter().any(is_reference)
    }

    /// Whether a column such as `customer_id` has a different value in every row. A count of users is no such column.
    fn has_row_per_subject(&self) -> bool {
        let is_unique = |column: &Column| {
            let rows = 0..column.values.len().min(SAMPLE_SIZE);
            rows.len() >= 10 && rows.map(|row| column.values.get_key(row)).all_unique()
        };
        let mut subjects = self.columns.iter().filter(|(_, name)| name.is_subject_name());
        subjects
            .any(|(column, name)| (name.is_identifier() || column.as_text().is_some()) && is_unique(column))
    }

    /// Whether the columns describe people, or are the questions of a survey.
    fn has_attributes(&self) -> bool {
        let is_question = |(column, name): &&(&Column, NameWords)| {
            let is_numbered =
                |word: &String| word.strip_prefix('q').is_some_and(|number| number.parse::<u8>().is_ok());
            column.name.ends_with('?') || name.as_slice().first().is_some_and(is_numbered)
        };
        let is_attribute = |(_, name): &(&Column, NameWords)| {
            name.as_slice().len() <= 2 && name.contains_any(ATTRIBUTE_WORDS)
        };
        self.columns.iter().filter(is_question).count() >= 2
            || (self.columns.len() >= 3 && !self.timeline.is_panel() && self.columns.iter().any(is_attribute))
    }

    fn has_skipped_days(&self) -> bool {
        let Timeline { times, frequency, .. } = self.timeline;
        *frequency <= Frequency::BusinessDaily
            && Calendar::infer(times, *frequency).compute_coverage(times) < 0.9
    }

    /// Whether the steps vary as those between random arrivals do: 65% of them differ from the median by over half of it.
    fn has_random_steps(&self) -> bool {
        let steps = list_steps(&self.timeline.times);
        let median = steps.get(steps.len() / 2).copied().unwrap_or(0);
        steps.len() >= 10 && compute_fraction(&steps, |step| 2 * (step - median).abs() > median) > 0.35
    }

    /// Whether days have several rows at random times, with positive values that are not correlated with each
    /// other. The readings of a sensor are.
    fn has_events_within_days(&self) -> bool {
        let times = &self.timeline.times;
        let day_count = times.iter().map(|time| time.days()).dedup().count();
        let is_event_size = |(column, name): &(&Column, NameWords)| {
            let values = sample_values(column, self.timeline);
            if values.is_empty() || name.is_identifier() || infer_measure(column, self.timeline).is_some() {
                return false;
            }
            let is_independent =
                compute_correlation(&values[1..], &values[..values.len() - 1]).is_some_and(|r| r < 0.3);
            is_independent && compute_fraction(&values, |&value| value < 0.0) < 0.1
        };
        day_count >= 8
            && times.len() >= 2 * day_count
            && times.iter().any(|time| time.time_of_day() != 0)
            && self.has_random_steps()
            && self.columns.iter().any(is_event_size)
    }
}
