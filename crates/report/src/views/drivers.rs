//! "What drives it": seasonal patterns, regressors and the trend, in the units of the file.

use std::collections::BTreeMap;

use holdout_spec::text::pluralize;
use holdout_spec::{
    Effect, FutureForecast, RegressorInfo, RegressorKind, Results, Season, SeriesDiagnostics, TargetMeasure,
};
use holdout_table::{CURRENCIES, DAY, Frequency, Timestamp};
use itertools::Itertools;

use super::decomposition::format_season_name;
use super::history::has_ratio_scale;
use crate::numbers::{attach_unit, format_difference, format_percent, format_trimmed};
use crate::time_labels::Duration;
use crate::{Cell, DataTable, Heading};

/// A seasonal effect or a trend below this fraction of the level is not listed.
const MIN_RELATIVE_EFFECT: f64 = 0.005;

/// One row of "What drives it".
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Driver {
    pub name: String,
    /// Such as `+£200 a day`.
    pub effect: String,
    /// The effect as a percentage of the current level, or empty.
    pub relative_effect: String,
    /// Its values over the forecast, such as `6 days` or `£9.49`.
    pub future: String,
    /// Whether a scenario can set its future values.
    pub is_editable: bool,
}

/// The final fit of a series model, with what is needed to state its effects.
struct DriverContext<'a> {
    results: &'a Results,
    future: &'a FutureForecast,
    diagnostics: &'a SeriesDiagnostics,
    frequency: Frequency,
}

impl<'a> DriverContext<'a> {
    fn new(results: &'a Results) -> Option<Self> {
        let future = results.future_forecast.as_ref()?;
        Some(Self {
            results,
            future,
            diagnostics: future.diagnostics.as_ref()?,
            frequency: results.target.frequency,
        })
    }

    fn format_size(&self, difference: f64) -> String {
        format_difference(difference.abs(), self.future.unit.as_deref())
    }

    fn format_change(&self, difference: f64) -> String {
        format!("{}{}", get_sign(difference), self.format_size(difference))
    }

    /// Empty where a percentage has no meaning.
    fn format_relative_change(&self, difference: f64, level: f64) -> String {
        // An additive estimate may exceed the level that it is subtracted from.
        let difference = difference.max(-level);
        match has_ratio_scale(&self.results.target.label, self.future) && level > 0.0 {
            true => format!("{}{}", get_sign(difference), format_percent(difference.abs() / level)),
            false => String::new(),
        }
    }

    /// ` a day` for an amount, and empty for a level.
    fn format_period_suffix(&self) -> String {
        match (self.future.measure, self.frequency.unit()) {
            (Some(TargetMeasure::Amount), "hour") => " an hour".into(),
            (Some(TargetMeasure::Amount), unit) => format!(" a {unit}"),
            _ => String::new(),
        }
    }

    fn find_regressor(&self, name: &str) -> Option<&'a RegressorInfo> {
        self.diagnostics.regressors.iter().find(|regressor| regressor.name == name)
    }

    fn get_covariate_unit(&self, name: &str) -> Option<&'a str> {
        self.future.covariate_units.get(name).map(String::as_str)
    }

    /// What the effect of the regressor `name` refers to: ` a day` for a flag, and otherwise ` per £1`.
    fn format_effect_suffix(&self, name: &str) -> String {
        match (self.find_regressor(name), self.get_covariate_unit(name)) {
            (Some(regressor), _) if regressor.is_flag || regressor.kind != RegressorKind::Covariate => {
                self.format_period_suffix()
            }
            (_, Some("%")) => " per point".into(),
            (_, Some(unit)) if unit.ends_with(CURRENCIES) => format!(" per {unit}1"),
            (_, unit) => format!(" per {}", unit.unwrap_or("unit")),
        }
    }

    fn format_step_count(&self, count: usize) -> String {
        if count == 0 { "none".into() } else { pluralize(count, self.frequency.unit()) }
    }

    /// A driver that adds `effect` to the `level` of each period in which it applies.
    fn build_periodic_driver(&self, name: String, effect: f64, level: f64) -> Driver {
        Driver {
            name,
            effect: self.format_change(effect) + &self.format_period_suffix(),
            relative_effect: self.format_relative_change(effect, level),
            ..Driver::default()
        }
    }

    /// The highest and the lowest weekday, hour or month of the latest cycle of `season`, against its average.
    fn list_seasonal_drivers(&self, season: &Season) -> Vec<Driver> {
        let pattern = match (format_season_name(season.period, self.frequency).as_str(), self.frequency) {
            ("daily", _) => Some("%H:00"),
            ("weekly", _) => Some("%A"),
            ("yearly", Frequency::Quarterly) => Some("Q%q"),
            ("yearly", _) => Some("%B"),
            _ => None,
        };
        let format_label = |time: Timestamp| Some(time.to_civil().strftime(pattern?).to_string());
        let Some(&level) = self.diagnostics.trend.last() else { return Vec::new() };
        let scale = if self.diagnostics.multiplicative { level } else { 1.0 };
        let cycle =
            self.future.history.time.iter().zip(&season.values).rev().take(season.period).collect_vec();
        let average = cycle.iter().map(|(_, value)| **value).sum::<f64>() / cycle.len() as f64;
        // A season without calendar names has one group for each position.
        let mut groups = BTreeMap::<_, (f64, f64)>::new();
        for (position, (date, value)) in cycle.into_iter().enumerate() {
            let (sum, count) = groups.entry(format_label(date.0).ok_or(position)).or_default();
            (*sum, *count) = (*sum + scale * (value - average), *count + 1.0);
        }
        let effects = groups.into_iter().map(|(label, (sum, count))| (label, sum / count));
        let Some((low, high)) = effects.minmax_by(|a, b| a.1.total_cmp(&b.1)).into_option() else {
            return Vec::new();
        };
        let extremes = [("peak", high), ("trough", low)].into_iter();
        let extremes = extremes.filter(|(_, (_, effect))| effect.abs() > MIN_RELATIVE_EFFECT * level.abs());
        let to_driver = |(extreme, (label, effect)): (&str, (Result<String, usize>, f64))| {
            let Ok(name) = label else {
                return self.build_periodic_driver(format!("Seasonal {extreme}"), effect, level);
            };
            let steps =
                self.results.forecast.iter().filter(|step| format_label(step.time.0).as_ref() == Some(&name));
            let upper_bounds = steps.map(|step| step.prediction.upper95).collect_vec();
            let future = self.format_step_count(upper_bounds.len());
            if !upper_bounds.is_empty() && upper_bounds.iter().all(|&bound| bound == 0.0) {
                return Driver { name, effect: "closed".into(), future, ..Driver::default() };
            }
            Driver { future, ..self.build_periodic_driver(name, effect, level) }
        };
        extremes.map(to_driver).collect()
    }

    /// The change of the trend over the last year, or over a shorter span if the history is shorter.
    fn build_trend_driver(&self) -> Option<Driver> {
        let (trend, times) = (&self.diagnostics.trend, &self.future.history.time);
        let (last, end) = (trend.len().checked_sub(1)?, times.last()?.0.0);
        let spans = [(364 * DAY, "a year"), (28 * DAY, "4 weeks"), (7 * DAY, "a week")];
        // Weeks do not measure months, and nothing measures undated rows.
        let span_count = match self.frequency.fixed_seconds() {
            Some(_) => spans.len(),
            None => usize::from(self.frequency.has_calendar()),
        };
        let dated = spans.into_iter().take(span_count).find_map(|(span, name)| {
            let index = times.partition_point(|date| date.0.0 <= end - span).checked_sub(1)?;
            let lag = last.checked_sub(index)?;
            (end - times[index].0.0 < span + span / 8).then(|| (lag, name.to_owned()))
        });
        let (lag, span) =
            dated.unwrap_or_else(|| (last.min(12), pluralize(last.min(12), self.frequency.unit())));
        // Both ends are averaged, because the trend of daily data follows short fluctuations.
        let window = (lag / 12).clamp(1, last + 1 - lag);
        let average_before = |end: usize| trend[end + 1 - window..=end].iter().sum::<f64>() / window as f64;
        let (earlier, latest) = (average_before(last - lag), average_before(last));
        let change = latest - earlier;
        let is_flat = change.abs() <= MIN_RELATIVE_EFFECT * earlier.abs();
        Some(Driver {
            name: "Trend".into(),
            effect: if is_flat { "flat".into() } else { format!("{} in {span}", self.format_change(change)) },
            relative_effect: if is_flat {
                String::new()
            } else {
                self.format_relative_change(change, earlier)
            },
            ..Driver::default()
        })
    }

    /// `None` for a public holiday that the model does not use.
    fn build_regressor_driver(&self, regressor: &RegressorInfo) -> Option<Driver> {
        let RegressorInfo { name, kind, is_flag, future: values } = regressor;
        let is_editable = *kind != RegressorKind::PublicHoliday;
        let effect = match self.diagnostics.effects.iter().find(|effect| effect.name == *name) {
            Some(effect) => self.format_change(effect.estimate) + &self.format_effect_suffix(name),
            None => is_editable.then(|| "not used".to_owned())?,
        };
        let format_value = |value: f64| attach_unit(format_trimmed(value, 4), self.get_covariate_unit(name));
        let future = match values.iter().copied().minmax_by(f64::total_cmp).into_option() {
            _ if *is_flag || *kind != RegressorKind::Covariate => {
                self.format_step_count(values.iter().filter(|&&value| value != 0.0).count())
            }
            Some((low, high)) if low < high => format!("{} to {}", format_value(low), format_value(high)),
            bounds => bounds.map(|(value, _)| format_value(value)).unwrap_or_default(),
        };
        Some(Driver { name: name.clone(), effect, future, is_editable, ..Driver::default() })
    }
}

fn get_sign(difference: f64) -> &'static str {
    if difference < 0.0 { "−" } else { "+" }
}

/// Lists the drivers, those that matter over the forecast first.
pub fn list_drivers(results: &Results) -> Vec<Driver> {
    let Some(context) = DriverContext::new(results) else { return Vec::new() };
    let mut seasonal =
        context.diagnostics.seasons.iter().flat_map(|season| context.list_seasonal_drivers(season));
    let (current, dormant): (Vec<_>, Vec<_>) = context.diagnostics.regressors.iter().partition(|regressor| {
        regressor.kind != RegressorKind::PublicHoliday || regressor.future.iter().any(|&value| value != 0.0)
    });
    let mut drivers = Vec::from_iter(seasonal.next());
    drivers.extend(current.into_iter().filter_map(|regressor| context.build_regressor_driver(regressor)));
    drivers.extend(context.build_trend_driver());
    drivers.extend(seasonal);
    drivers.extend(dormant.into_iter().filter_map(|regressor| context.build_regressor_driver(regressor)));
    drivers
}

/// `Next 4 weeks`
pub fn format_future_heading(results: &Results) -> String {
    format!("Next {}", Duration::from_forecast(results).format_noun())
}

pub fn build_driver_table(results: &Results) -> DataTable {
    let to_row = |driver: Driver| {
        let effect = match driver.relative_effect.as_str() {
            "" => driver.effect,
            relative => format!("{} ({relative})", driver.effect),
        };
        [driver.name, effect, driver.future].map(Cell::text).to_vec()
    };
    DataTable {
        headings: vec![
            Heading::text("Driver"),
            Heading::number("Effect"),
            Heading::number(format_future_heading(results)),
        ],
        rows: list_drivers(results).into_iter().map(to_row).collect(),
    }
}

/// Describes each regressor's effect with two standard errors: `Promotion adds about £199 a day (± £4).`
pub fn describe_effects(results: &Results) -> Vec<String> {
    let Some(context) = DriverContext::new(results) else { return Vec::new() };
    let describe = |Effect { name, estimate, std_error, .. }: &Effect| {
        let verb = if *estimate < 0.0 { "subtracts" } else { "adds" };
        let (size, suffix) = (context.format_size(*estimate), context.format_effect_suffix(name));
        let margin = (*std_error > 0.0).then(|| format!(" (± {})", context.format_size(2.0 * std_error)));
        format!("{name} {verb} about {size}{suffix}{}.", margin.unwrap_or_default())
    };
    context.diagnostics.effects.iter().map(describe).collect()
}

/// Says why each unused regressor was left out.
pub fn describe_unused_regressors(results: &Results) -> Vec<String> {
    let unused = DriverContext::new(results).into_iter().flat_map(|context| &context.diagnostics.unused);
    unused.map(|(name, reason)| format!("Not used: {name}, because {reason}.")).collect()
}
