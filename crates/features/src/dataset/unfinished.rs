//! A last period that was not over when the file was saved.

use holdout_series::diagnostics::is_last_period_unfinished;
use holdout_spec::{Data, Derivation};
use holdout_table::names::{Measure, NameWords};
use holdout_table::{Assumption, Frequency, Series, Values};

use super::season_slots::SeasonSlots;

/// Sets the last value of the source column of `target` to missing if its period was incomplete.
pub fn drop_unfinished_period(series: &mut Series, data: &Data, derivations: &[Derivation], target: &str) {
    let name = find_source_column(derivations, target);
    let Some(row) = find_unfinished_row(series, name).filter(|_| data.periods.last_period.is_none()) else {
        return;
    };
    let is_last_row = row + 1 == series.times.len();
    for column in &mut series.table.columns {
        // The other amounts of that period are incomplete too.
        let is_partial =
            column.name == name || (is_last_row && is_cumulative(&column.name) && !column.is_categorical());
        if let (true, Values::Number(values)) = (is_partial, &mut column.values) {
            values[row] = f64::NAN;
        }
    }
    series.assumptions.push(Assumption::incomplete_period(series.frequency(), series.times[row]));
}

fn find_source_column<'a>(derivations: &'a [Derivation], target: &'a str) -> &'a str {
    derivations.iter().rev().fold(target, |name, derivation| match derivation {
        Derivation::PctChange(derived)
        | Derivation::Diff(derived)
        | Derivation::Log(derived)
        | Derivation::LogDiff(derived)
            if derived.name.as_deref() == Some(name) =>
        {
            &derived.from
        }
        _ => name,
    })
}

/// Whether the column `name` may grow through a period. A price or a balance does not.
fn is_cumulative(name: &str) -> bool {
    NameWords::new(name).infer_measure().is_none_or(|measure| measure == Measure::Amount)
}

fn find_unfinished_row(series: &Series, name: &str) -> Option<usize> {
    let (calendar, frequency) = (&series.calendar, series.frequency());
    let is_amount = NameWords::new(name).infer_measure() == Some(Measure::Amount);
    // A recession can reduce a yearly total by a third, so a yearly series must be named as an amount.
    let may_be_unfinished = if frequency == Frequency::Yearly { is_amount } else { is_cumulative(name) };
    let step = frequency.mean_seconds().filter(|_| !frequency.is_subdaily() && may_be_unfinished)?;
    let values = series.table.get_column(name)?.as_numbers()?;
    let row = values.iter().rposition(|value| !value.is_nan())?;
    // A file that dates its periods by their ends gives the day on which it was saved.
    let time = series.times[row];
    let is_dated_early = 4 * (calendar.get_date(calendar.get_period(time)).0 - time.0) > step
        && is_amount
        && values[row] < 0.9 * values[row.saturating_sub(1)];
    let slots = SeasonSlots::new(calendar, &series.times[..=row]);
    let seasons = calendar.list_seasons().unwrap_or_default();
    (is_dated_early || is_last_period_unfinished(&slots.scatter(&values[..=row]), &seasons)).then_some(row)
}
