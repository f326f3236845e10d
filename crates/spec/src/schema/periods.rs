//! The options that turn rows into periods. `docs/calendars.md` gives the rules behind their defaults.

use super::{Choice, Field, FieldType, choice, inferred_field};

pub(super) const FREQUENCIES: &[Choice] = &[
    choice("5_minutes", "Every 5 minutes"),
    choice("10_minutes", "Every 10 minutes"),
    choice("15_minutes", "Every 15 minutes"),
    choice("30_minutes", "Every 30 minutes"),
    choice("hourly", "Hourly"),
    choice("daily", "Daily"),
    choice("business_daily", "Business days"),
    choice("weekly", "Weekly"),
    choice("2_weeks", "Every two weeks"),
    choice("semi_monthly", "Twice a month"),
    choice("4_weeks", "Every four weeks"),
    choice("retail_445", "Periods of 4, 4 and 5 weeks"),
    choice("monthly", "Monthly"),
    choice("quarterly", "Quarterly"),
    choice("6_months", "Half-yearly"),
    choice("yearly", "Yearly"),
    choice("irregular", "One period per row"),
];

const COMBINE: FieldType = FieldType::Choice(&[
    choice("mean", "The mean"),
    choice("sum", "The sum"),
    choice("first", "The first value"),
    choice("last", "The last value"),
    choice("min", "The minimum"),
    choice("max", "The maximum"),
]);

const KEEP: FieldType = FieldType::Choice(&[choice("keep", "Keep")]);

const GAPS: &[Choice] = &[
    choice("keep", "Leave them empty"),
    choice("previous", "Fill with the previous value"),
    choice("zero", "Fill with zero"),
    choice("drop", "Drop those periods"),
];

pub static PERIOD_OPTIONS: &[Field] = &[
    inferred_field("frequency", "Frequency", FieldType::Choice(FREQUENCIES))
        .help("Choosing a lower frequency than the file's aggregates the rows."),
    Field::new("aggregate", "Aggregate with", COMBINE)
        .optional("the mean; for a transaction log, the sum of amounts"),
    Field::new("gaps", "Gaps", FieldType::Choice(GAPS))
        .help("How to handle missing periods and empty cells. None of these methods uses a later value.")
        .optional("left empty; for a transaction log, sums are 0"),
    Field::new("repeats", "For duplicate dates, use", COMBINE)
        .help(
            "Exact duplicates of a row are removed automatically, unless the rows are aggregated or form a transaction log.",
        )
        .optional("ask"),
    Field::new("combine", "Aggregation by column", FieldType::ByColumn(&COMBINE))
        .help("For example, take the sum of sales but the mean of prices.")
        .optional("none")
        .advanced(),
    Field::new("year_start", "First month of an aggregated year", FieldType::integer(1.0, 12.0))
        .help("Used for fiscal years and quarters. For example, 4 is April.")
        .optional("January")
        .advanced(),
    Field::new("closed_periods", "Closed days and hours", KEEP)
        .help("Weekdays and times of day that never have a row. If they are kept, they count as missing periods.")
        .optional("skipped")
        .advanced(),
    Field::new("trailing_zeros", "Placeholder zeros at the end", KEEP).optional("dropped").advanced(),
    Field::new("last_period", "Incomplete last period", KEEP).optional("dropped").advanced(),
];
