//! The forecast beyond the last row.

use holdout_spec::text::{capitalize, pluralize};
use holdout_spec::{Anomaly, ForecastPoint, ModelKind, Prediction, Results, TargetMeasure};
use holdout_table::{CURRENCIES, Frequency};
use itertools::Itertools;

use super::headline::summarise_forecast;
use super::history::extract_history;
use super::prediction_table::PredictionColumns;
use super::{ViewContext, decomposition};
use crate::colour::COLOURS;
use crate::figure::FigureBuilder;
use crate::labels::truncate_label;
use crate::numbers::{Format, attach_unit};
use crate::time_labels::format_step_label;
use crate::traces::Stroke;
use crate::{Card, CardId, Cell, Content, DataTable, Heading};

pub fn build_cards(context: &ViewContext) -> Vec<Card> {
    let Some((summary, chart)) = summarise_forecast(context.results).zip(build_chart_card(context)) else {
        return vec![Card::empty(match context.results.is_complete() {
            true => "There is no forecast beyond the last row. The notes explain why.",
            false => "The forecast beyond the last row will appear once every model has been tested.",
        })];
    };
    let caption = format!("{} {}", summary.detail, chart.caption);
    let mut cards =
        vec![Card { title: summary.headline, caption, ..chart }, build_table_card(context.results)];
    cards.extend(decomposition::build_method_card(context.results));
    cards.extend(
        decomposition::build_component_cards(context)
            .into_iter()
            .chain(decomposition::build_residual_cards(context)),
    );
    cards
}

/// Returns the index of the first period to plot, so that the history gives context without dwarfing the forecast.
fn find_first_plotted_index(period_count: usize, step_count: usize, frequency: Frequency) -> usize {
    period_count.saturating_sub(match frequency {
        _ if frequency.is_subdaily() => (5 * step_count).max(168),
        Frequency::Daily | Frequency::BusinessDaily => (4 * step_count).max(91),
        _ => (12 * step_count).max(60),
    })
}

pub(crate) fn plot_forecast(context: &ViewContext) -> Option<FigureBuilder> {
    let (results, future) = (context.results, context.results.future_forecast.as_ref()?);
    let (times, values) = extract_history(future);
    let first = find_first_plotted_index(times.len(), results.forecast.len(), results.target.frequency);
    let mut builder = context.create_time_chart(&truncate_label(&results.target.label));
    builder.add_series(
        "Actual",
        &times[first..],
        &values[first..],
        Stroke::solid(context.theme.foreground, 1.6),
    );
    let origin = ForecastPoint {
        time: *future.history.time.last()?,
        prediction: Prediction::from_ascending([*values.last()?; 5]),
    };
    builder.set_y_unit(future.unit.as_deref());
    if future.base.is_some() {
        builder.forecast_name = "Scenario";
    }
    builder.add_fan_chart(Some(origin), &results.forecast, context.theme.accent, true);
    if let Some(base) = &future.base {
        let times = results.forecast.iter().map(|point| point.time.0).collect_vec();
        let stroke = Stroke { colour: COLOURS[4], width: 2.0, is_dashed: true };
        builder.add_line(
            "Base forecast",
            |step| results.target.frequency.format_iso(times[step]),
            &base.values,
            stroke,
        );
    }
    let marks =
        future.diagnostics.iter().flat_map(|diagnostics| &diagnostics.findings).filter_map(|anomaly| {
            let (Anomaly::Incomplete { time, .. }
            | Anomaly::Outlier { time, .. }
            | Anomaly::LevelShift { time, .. }) = anomaly;
            Some((time.0, values[times.binary_search(&time.0).ok().filter(|&index| index >= first)?]))
        });
    if let marks @ [_, ..] = &marks.collect_vec()[..] {
        builder.add_ring_markers("Unusual value", marks, COLOURS[2]);
    }
    builder.height = 340;
    Some(builder)
}

pub fn build_chart_card(context: &ViewContext) -> Option<Card> {
    let (results, future, builder) =
        (context.results, context.results.future_forecast.as_ref()?, plot_forecast(context)?);
    let periods = future.history.time.len();
    let first = find_first_plotted_index(periods, results.forecast.len(), results.target.frequency);
    let mut caption = Vec::new();
    if results.models.values().filter(|model| model.model != ModelKind::Auto).count()
        > results.compare.baselines.len()
    {
        caption.push(format!("The forecast comes from {}, refitted to the latest rows.", future.model));
    }
    if future.diagnostics.is_none() && results.models.get(&future.model)?.total.is_none() {
        caption.push("The prediction intervals are based on the model's errors on the test set.".into());
    }
    if first > 0 {
        caption.push(format!(
            "The last {} are shown.",
            pluralize(periods - first, results.target.frequency.unit())
        ));
    }
    Some(
        Card::new(CardId::Forecast, "", caption.join(" "), Content::Figure(builder.build()))
            .with_full_width(),
    )
}

/// Plots the change from one season earlier, or from the previous period. It is a percentage if all values are
/// positive.
pub fn build_growth_card(context: &ViewContext) -> Option<Card> {
    let (results, frequency) = (context.results, context.results.target.frequency);
    let (times, past) = extract_history(results.future_forecast.as_ref()?);
    let (lag, earlier) = match frequency {
        Frequency::Hourly if past.len() > 48 && times[24].0 - times[0].0 == holdout_table::DAY => {
            (24, "a day")
        }
        Frequency::Daily if past.len() > 14 => (7, "a week"),
        Frequency::Weekly if past.len() > 104 => (52, "a year"),
        Frequency::Monthly if past.len() > 24 => (12, "a year"),
        Frequency::Quarterly if past.len() > 8 => (4, "a year"),
        _ => (1, ""),
    };
    let earlier =
        if lag == 1 { format!("the {} before", frequency.unit()) } else { format!("{earlier} earlier") };
    let all =
        past.iter().copied().chain(results.forecast.iter().map(|point| point.prediction.value)).collect_vec();
    let is_relative = !all.iter().any(|&value| value <= 0.0);
    let change = |index: usize| {
        if is_relative {
            100.0 * (all[index] / all[index - lag] - 1.0)
        } else {
            all[index] - all[index - lag]
        }
    };
    let first = find_first_plotted_index(past.len(), results.forecast.len(), frequency).max(lag);
    let times = times.into_iter().chain(results.forecast.iter().map(|point| point.time.0)).collect_vec();
    let mut builder = context
        .create_time_chart(&format!("{} from {earlier}", if is_relative { "% change" } else { "Change" }));
    let segments = [
        ("Actual", first..past.len(), context.theme.foreground, 1.6),
        ("Forecast", past.len() - 1..all.len(), context.theme.accent, 2.4),
    ];
    for (name, periods, colour, width) in segments {
        builder.add_series(
            name,
            &times[periods.clone()],
            &periods.map(change).collect_vec(),
            Stroke::solid(colour, width),
        );
    }
    builder.y = builder.y.zero_line(true).zero_line_color(context.theme.muted);
    builder.height = 380;
    let caption = if is_relative {
        "Values above zero mean that the series is growing. The thick line is the forecast."
    } else {
        "The series has zero or negative values, so its changes are shown as amounts rather than percentages."
    };
    Some(
        Card::new(
            CardId::Growth,
            format!("Growth compared with {earlier}"),
            caption,
            Content::Figure(builder.build()),
        )
        .with_full_width(),
    )
}

pub fn build_table_card(results: &Results) -> Card {
    Card::new(CardId::ForecastTable, "Forecast values", "", Content::Table(build_table(results)))
}

/// One row for each step, and the total unless the target is a level.
pub fn build_table(results: &Results) -> DataTable {
    let (frequency, future) = (results.target.frequency, results.future_forecast.as_ref());
    let predictions = || results.forecast.iter().map(|point| &point.prediction);
    let unit = future.and_then(|future| future.unit.as_deref());
    // Sums of money from 100 up are written without cents.
    let is_whole = unit.is_some_and(|unit| unit.ends_with(CURRENCIES))
        && predictions().any(|prediction| prediction.value.abs() >= 100.0);
    let format = Format::from_values(
        predictions().flat_map(|prediction| [prediction.value, prediction.upper80]),
        if is_whole { 3 } else { 4 },
    );
    let format_value = |value| attach_unit(format.format_value(value), unit);
    let columns = PredictionColumns::new(&results.target.levels, predictions());
    let steps = results.forecast.iter().map(|ForecastPoint { time, prediction }| {
        let date = Cell { text: format_step_label(frequency, time.0), ..Cell::date(time.0, frequency) };
        columns.build_row(date, prediction, &format_value)
    });
    let total = future
        .filter(|future| future.measure != Some(TargetMeasure::Level) && results.forecast.len() > 1)
        .and_then(|future| Some(columns.build_total_row(future.total.as_ref()?, &format_value)));
    let headings = columns.build_headings(Heading::text(capitalize(frequency.unit())));
    let mut table = DataTable { headings, rows: steps.chain(total).collect() };
    if let Some(base) = future.and_then(|future| future.base.as_ref()) {
        table.headings[1].label = "Scenario".into();
        table.headings.insert(2, Heading::number("Base"));
        for (row, value) in
            table.rows.iter_mut().zip(base.values.iter().copied().map(Some).chain([base.total]))
        {
            let is_total = row[0].is_strong;
            row.insert(2, Cell::number(value, format_value).with_emphasis(is_total));
        }
    }
    table
}
