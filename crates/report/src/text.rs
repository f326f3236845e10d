//! Results for a terminal.

use holdout_spec::Results;
use itertools::Itertools;

use crate::numbers::format_short;
use crate::views::{self, ViewContext};
use crate::{Card, Content, DataTable, Theme, quick, summarise_results};

/// Replaces control characters in `text` with spaces, so that a terminal does not interpret them.
pub fn strip_control_chars(text: &str) -> String {
    text.replace(char::is_control, " ")
}

pub fn format_results(results: &Results) -> String {
    let context = ViewContext::new(results, Theme::LIGHT);
    let mut parts = vec![format_headline(results), format_score_table(&context)];
    let tables =
        [views::backtest::build_horizon_table(results), views::tuning::build_selection_table(&context)];
    parts.extend(tables.iter().filter(|table| !table.rows.is_empty()).map(format_table));
    let garch_tables = results.models.iter().map(|(name, model)| views::volatility::build_table(name, model));
    parts.extend(garch_tables.filter(|table| !table.rows.is_empty()).map(|table| format_table(&table)));
    parts.extend(format_test_tables(&context));
    if let Some(period) = &results.period {
        let context = context.with_selected_period();
        parts.extend([format_headline(period), format_score_table(&context)]);
        parts.extend(format_test_tables(&context));
    }
    parts.extend(format_future_forecast(results));
    parts.extend(
        Some(views::future_forecast::build_table(&context))
            .filter(|table| table.rows.len() > 1)
            .as_ref()
            .map(format_table),
    );
    parts.join("\n\n") + "\n"
}

fn format_headline(results: &Results) -> String {
    let summary = summarise_results(results);
    strip_control_chars(&format!("{}.", summary.headline)) + "\n" + &strip_control_chars(&summary.detail)
}

fn format_score_table(context: &ViewContext) -> String {
    let card = views::overview::build_score_card(context);
    [strip_control_chars(&card.title), strip_control_chars(&card.caption), format_table(&card.to_table())]
        .join("\n")
}

/// Formats each significance test table under its title.
fn format_test_tables(context: &ViewContext) -> Vec<String> {
    let titled = |card: Card| match &card.content {
        Content::Table(data_table) => {
            Some(strip_control_chars(&card.title) + "\n" + &format_table(data_table))
        }
        _ => None,
    };
    views::significance::build_terminal_cards(context)
        .map(|card| context.label_period(card))
        .filter_map(titled)
        .collect()
}

/// Formats the forecast summary and the forecast table.
fn format_future_forecast(results: &Results) -> Vec<String> {
    let Some(summary) = quick::summarise_forecast(results) else { return Vec::new() };
    vec![
        strip_control_chars(&format!("{}. {}", summary.headline, summary.detail)),
        format_table(&views::forecast::build_table(results)),
    ]
}

/// The quick forecast, as the page shows it.
pub fn format_quick_forecast(results: &Results) -> String {
    let format_lines = |lines: Vec<String>| lines.iter().map(|line| strip_control_chars(line)).join("\n");
    let verdict =
        quick::describe_backtest(results).into_iter().flatten().chain(describe_pinball_loss(results));
    let drivers = Some(views::drivers::build_driver_table(results)).filter(|table| !table.rows.is_empty());
    let paragraphs = [
        format_lines(verdict.collect()),
        drivers.as_ref().map(format_table).unwrap_or_default(),
        format_lines(views::drivers::describe_unused_regressors(results)),
        format_lines(quick::describe_anomalies(results).into_iter().map(|anomaly| anomaly.text).collect()),
    ];
    let paragraphs = paragraphs.into_iter().filter(|paragraph| !paragraph.is_empty());
    format_future_forecast(results).into_iter().chain(paragraphs).join("\n\n") + "\n"
}

fn describe_pinball_loss(results: &Results) -> Option<String> {
    let model = results.models.get(&results.future_forecast.as_ref()?.model)?;
    let loss = format_short(model.backtest.as_ref()?.overall.pinball?);
    Some(format!("The mean pinball loss of its quantiles in the backtest is {loss}."))
}

/// Formats the titles, captions, tables and sentences of `cards`, without figures or trees.
pub fn format_cards(cards: &[Card]) -> String {
    let text = |card: &Card| {
        let body = match &card.content {
            Content::Figure(_) | Content::Tree(_) => String::new(),
            Content::Table(data_table) => format_table(data_table),
            Content::Sentences(sentences) => {
                sentences.iter().map(|sentence| strip_control_chars(sentence)).join("\n")
            }
        };
        [strip_control_chars(&card.title), strip_control_chars(&card.caption), body]
            .iter()
            .filter(|part| !part.is_empty())
            .join("\n")
    };
    cards.iter().map(text).join("\n\n") + "\n"
}

fn format_table(data_table: &DataTable) -> String {
    let headings =
        data_table.headings.iter().map(|heading| strip_control_chars(&heading.label)).collect_vec();
    let rows = data_table
        .rows
        .iter()
        .map(|row| row.iter().map(|cell| strip_control_chars(&cell.text)).collect_vec());
    let lines = [headings].into_iter().chain(rows).collect_vec();
    let width =
        |column: usize| lines.iter().map(|line| line[column].chars().count()).max().unwrap_or(0).min(80);
    let widths = (0..data_table.headings.len()).map(width).collect_vec();
    let padded =
        |line: &Vec<String>| {
            let cells = line.iter().zip(&widths).zip(&data_table.headings);
            let mut cells = cells.map(|((text, width), heading)| {
                if heading.is_numeric { format!("{text:>width$}") } else { format!("{text:width$}") }
            });
            cells.join("  ").trim_end().to_owned()
        };
    lines.iter().map(padded).join("\n")
}
