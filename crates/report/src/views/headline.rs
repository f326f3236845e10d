//! The headline of a forecast: the total of an amount, or the last step of a level.

use holdout_spec::text::pluralize;
use holdout_spec::{FutureForecast, Prediction, Results, TargetMeasure};
use holdout_table::{DAY, Frequency};
use itertools::Itertools;

use crate::ResultSummary;
use crate::numbers::{Format, attach_unit, format_percent, format_short, format_trimmed};
use crate::time_labels::{Duration, format_time_phrase};

const WEEK: i64 = 7 * DAY;
/// Daily and weekly data is compared with 52 weeks earlier, which keeps the weekdays aligned.
const YEAR: i64 = 52 * WEEK;
/// A smaller relative change is reported as none.
const MIN_RELATIVE_CHANGE: f64 = 0.005;

/// The number that a forecast is summarised by.
pub struct KeyFigure<'a> {
    pub prediction: &'a Prediction,
    /// The index of its step. `None` for the total of all steps.
    pub step_index: Option<usize>,
}

impl<'a> KeyFigure<'a> {
    pub fn from_results(results: &'a Results) -> Option<Self> {
        let (future, steps) = (results.future_forecast.as_ref()?, &results.forecast);
        if let (Some(TargetMeasure::Amount), Some(total), 2..) = (future.measure, &future.total, steps.len())
        {
            return Some(Self { prediction: total, step_index: None });
        }
        // A closed day or hour is forecast as 0, so the last open period of the final week stands for the level.
        let end = steps.last()?.time.0.0;
        let has_closures = results.target.frequency.fixed_seconds().is_some();
        let last_open = steps
            .iter()
            .rposition(|step| has_closures && step.prediction.value != 0.0 && end - step.time.0.0 < WEEK);
        let step_index = last_open.unwrap_or(steps.len() - 1);
        Some(Self { prediction: &steps[step_index].prediction, step_index: Some(step_index) })
    }

    /// Rounds `value` to the precision that the 80% interval supports, and attaches `unit`.
    pub fn format_value(&self, value: f64, unit: Option<&str>) -> String {
        let width = self.prediction.upper80 - self.prediction.lower80;
        if width <= 1e-9 * self.prediction.value.abs() {
            return attach_unit(format_short(value), unit);
        }
        let precision = 10_f64.powf((width / 8.0).log10().floor());
        let rounded = (value / precision).round() * precision;
        attach_unit(Format::from_values([1.5 * precision], 1).format_value(rounded), unit)
    }
}

pub fn summarise_forecast(results: &Results) -> Option<ResultSummary> {
    let (figure, future) = (KeyFigure::from_results(results)?, results.future_forecast.as_ref()?);
    let (label, prediction, unit) = (&results.target.label, figure.prediction, future.unit.as_deref());
    let format_value = |value| figure.format_value(value, unit);
    let [value, low, high] = [prediction.value, prediction.lower80, prediction.upper80].map(format_value);
    let (headline, comparison) = match figure.step_index {
        None => (
            format!(
                "{label} over the next {}: about {value}",
                Duration::from_forecast(results).format_noun()
            ),
            compare_total(results, future, &figure),
        ),
        Some(index) => {
            let when = format_time_phrase(results.target.frequency, results.forecast[index].time.0);
            (format!("{label} should be about {value} {when}"), describe_latest_value(future))
        }
    };
    let interval = match (low == high, future.history.value.iter().flatten().all_equal()) {
        (false, _) => format!("80% prediction interval {low} to {high}."),
        (true, true) => "The series has never changed, so there is no prediction interval.".into(),
        (true, false) if format_value(prediction.lower95) != format_value(prediction.upper95) => {
            let [low, high] = [prediction.lower95, prediction.upper95].map(format_value);
            format!("95% prediction interval {low} to {high}.")
        }
        (true, false) => "The series is so regular that there is no prediction interval.".into(),
    };
    let base = future.base.as_ref().and_then(|base| match figure.step_index {
        Some(index) => base.values.get(index).copied(),
        None => base.total,
    });
    let scenario = base.map(|base| match format_value(base) {
        text if text == value => "Your scenario makes almost no difference.".to_owned(),
        text => format!("Without your scenario, the forecast is about {text}."),
    });
    Some(ResultSummary {
        headline,
        detail: [Some(interval), comparison, scenario].into_iter().flatten().join(" "),
    })
}

fn describe_latest_value(future: &FutureForecast) -> Option<String> {
    let latest = future.history.value.last().copied().flatten().filter(|&value| value != 0.0)?;
    let text = format_trimmed(latest, 4);
    Some(format!("The latest value is {}.", attach_unit(text, future.unit.as_deref())))
}

/// `That is 4% more than in the same weeks a year earlier (£13,700).`
fn compare_total(results: &Results, future: &FutureForecast, figure: &KeyFigure) -> Option<String> {
    let (earlier, period) = find_earlier_total(results, future)?;
    let change = figure.prediction.value - earlier;
    let format_value = |value| figure.format_value(value, future.unit.as_deref());
    let is_relative = earlier > 0.0 && figure.prediction.value >= 0.0;
    let size = if is_relative { format_percent(change.abs() / earlier) } else { format_value(change.abs()) };
    let relation = match change {
        _ if change.abs() <= MIN_RELATIVE_CHANGE * earlier.abs() => "about the same as".into(),
        ..0.0 => format!("{size} less than"),
        _ => format!("{size} more than"),
    };
    Some(format!("That is {relation} in {period} ({}).", format_value(earlier)))
}

/// Returns the total of the latest complete period of the history that matches the forecast in length and, where the
/// history is long enough, in season. The text names that period.
fn find_earlier_total(results: &Results, future: &FutureForecast) -> Option<(f64, String)> {
    let (frequency, history, steps) = (results.target.frequency, &future.history, &results.forecast);
    let (duration, length) = (Duration::from_forecast(results), history.value.len());
    let sum_periods = |start: usize, end: usize| -> Option<f64> {
        history.value.get(start..end).filter(|values| !values.is_empty())?.iter().copied().sum()
    };
    let previous = format!("the previous {}", duration.format_noun());
    let describe_shift = |cycle_count: usize, cycle: &str| {
        let shift = if cycle_count == 1 { format!("a {cycle}") } else { pluralize(cycle_count, cycle) };
        format!("the same {}{} {shift} earlier", duration.unit, if duration.count == 1 { "" } else { "s" })
    };
    let seasonal = match frequency.fixed_seconds() {
        Some(step) => {
            let (first, last) = (steps.first()?.time.0.0, steps.last()?.time.0.0);
            let (history_start, history_end) = (history.time.first()?.0.0, history.time.last()?.0.0);
            let cycles = [(YEAR, "year"), (WEEK, "week"), (DAY, "day")];
            let is_suitable = |cycle: i64| {
                cycle > step && cycle % step == 0 && (cycle < YEAR || step >= DAY || last - first >= WEEK)
            };
            cycles.into_iter().filter(|&(cycle, _)| is_suitable(cycle)).find_map(|(cycle, name)| {
                let cycle_count = (last - history_end + cycle - 1) / cycle;
                let shift = cycle_count * cycle;
                let find_index = |time: i64| history.time.partition_point(|date| date.0.0 < time);
                let (start, end) = (find_index(first - shift), find_index(last - shift + 1));
                let total = sum_periods(start, end).filter(|_| first - shift >= history_start)?;
                let is_previous = end == length;
                Some((
                    total,
                    if is_previous { previous.clone() } else { describe_shift(cycle_count as usize, name) },
                ))
            })
        }
        None => frequency.periods_per_year().filter(|_| frequency != Frequency::Yearly).and_then(|season| {
            let year_count = steps.len().div_ceil(season as usize);
            let start = length.checked_sub(year_count * season as usize)?;
            let is_previous = start + steps.len() == length;
            let total = sum_periods(start, start + steps.len())?;
            Some((total, if is_previous { previous.clone() } else { describe_shift(year_count, "year") }))
        }),
    };
    seasonal.or_else(|| Some((sum_periods(length.checked_sub(steps.len())?, length)?, previous)))
}
