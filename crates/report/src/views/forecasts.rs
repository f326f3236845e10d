use holdout_spec::ModelResults;
use itertools::Itertools;

use super::{MAX_LINES, ViewContext};
use crate::numbers::Format;
use crate::traces::Stroke;
use crate::{Card, CardId, Cell, Content, DataTable, Heading};

/// The table shows the latest rows only; the results hold all.
const MAX_ROWS: usize = 2000;

pub fn build_cards(context: &ViewContext) -> Vec<Card> {
    if context.results.rank_models().is_empty() {
        return vec![Card::empty("No model has been tested.")];
    }
    let period_context = context.with_selected_period();
    [build_forecast_card(&period_context, 3, 400).with_full_width(), build_table_card(&period_context)]
        .map(|card| period_context.label_period(card))
        .into()
}

/// Plots the baselines and the best `model_count` other models.
pub fn build_forecast_card(context: &ViewContext, model_count: usize, height: usize) -> Card {
    let (results, times) = (context.results, context.collect_test_times());
    let (models, note) = context.select_top_models(model_count);
    let mut builder = context.create_brushable_chart(&results.target.label);
    builder.add_series("Actual", &times, &results.test.actual, Stroke::solid(context.theme.foreground, 2.6));
    for (name, model) in models {
        builder.add_series(name, &times, &model.predictions, context.get_stroke(name));
    }
    builder.height = height;
    builder.into_card(
        CardId::ForecastAndActual,
        "Forecast and actual",
        format!("Forecasts for the test set.{note}"),
    )
}

pub fn build_cumulative_error_card(context: &ViewContext, height: usize) -> Card {
    let (results, times) = (context.results, context.collect_test_times());
    let mut builder = context.create_brushable_chart("Sum of squared errors");
    let (models, note) = context.select_top_models(MAX_LINES);
    for (name, model) in models {
        let squares = results
            .test
            .actual
            .iter()
            .zip(&model.predictions)
            .map(|(actual, predicted)| (actual - predicted).powi(2));
        builder.add_series(name, &times, &compute_cumulative_sum(squares), context.get_stroke(name));
    }
    builder.height = height;
    builder.into_card(
        CardId::CumulativeError,
        "Cumulative squared error",
        format!("Lower is better.{note} Drag to select a period."),
    )
}

pub fn compute_cumulative_sum(values: impl Iterator<Item = f64>) -> Vec<f64> {
    let add = |sum: &mut f64, value| {
        *sum += value;
        Some(*sum)
    };
    values.scan(0.0, add).collect()
}

fn build_table_card(context: &ViewContext) -> Card {
    let results = context.results;
    let skipped = results.rows.test.saturating_sub(MAX_ROWS);
    let format = Format::from_values(results.test.actual.iter().copied(), 4);
    let numbers = |values: &[f64]| {
        values[skipped..]
            .iter()
            .map(|&value| Cell::number(Some(value), |number| format.format_value(number)))
            .collect_vec()
    };
    let dates = results.test.time[skipped..].iter().map(|date| Cell::date(date.0, results.target.frequency));
    let mut columns = vec![
        (Heading::text("Period"), dates.collect()),
        (Heading::number("Actual"), numbers(&results.test.actual)),
    ];
    let column = |(name, model): (&str, &ModelResults)| (Heading::number(name), numbers(&model.predictions));
    columns.extend(results.rank_models().into_iter().map(column));
    let title = if skipped > 0 { "Latest test-set forecasts" } else { "All test-set forecasts" };
    Card::new(CardId::TestForecasts, title, "", Content::Table(DataTable::from_columns(columns)))
        .with_full_width()
}
