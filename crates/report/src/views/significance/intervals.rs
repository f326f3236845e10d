//! Bootstrap intervals of the scores on tabular data.

use holdout_spec::text::pluralize;
use holdout_spec::{Interval, Intervals, Metric, Results};
use itertools::Itertools;
use plotly::common::{HoverInfo, Line, Marker, Mode};

use super::format_confidence;
use crate::figure::FigureBuilder;
use crate::numbers::MISSING_TEXT;
use crate::numbers::build_metric_formatter;
use crate::traces::build_scatter_trace;
use crate::views::ViewContext;
use crate::{Card, CardId, Cell, Content, DataTable, Heading};

const MAX_PLOTTED_MODELS: usize = 15;

/// Formats `interval` as [estimate, range].
fn format_interval(interval: Interval, format_value: impl Fn(f64) -> String) -> [String; 2] {
    let format_signed = |value| format_value(value).replace('-', "−");
    [
        format_signed(interval.estimate),
        format!("{} to {}", format_signed(interval.lower), format_signed(interval.upper)),
    ]
}

pub fn format_difference(metric: Metric, interval: Interval) -> [String; 2] {
    format_interval(
        interval,
        build_metric_formatter(metric, [interval.upper - interval.lower].map(|width| 10.0 * width)),
    )
}

fn build_cell(interval: Option<&Interval>, format_parts: impl Fn(Interval) -> [String; 2]) -> Cell {
    let Some(&interval) = interval else { return Cell::text(MISSING_TEXT) };
    let [estimate, range] = format_parts(interval);
    let parts = vec![("estimate", interval.estimate), ("from", interval.lower), ("to", interval.upper)];
    Cell { parts, ..Cell::number(Some(interval.estimate), |_| format!("{estimate} ({range})")) }
}

fn build_headings(results: &Results, texts: &[&str]) -> Vec<Heading> {
    texts
        .iter()
        .map(|&text| Heading::text(text))
        .chain(results.metrics.iter().map(|metric| Heading::number(metric.label())))
        .collect()
}

pub fn build_scores_card(context: &ViewContext) -> Option<Card> {
    let results = context.results;
    let all = Some(&results.significance.as_ref()?.intervals).filter(|intervals| !intervals.is_empty())?;
    let row = |(name, intervals): (&String, &Intervals)| {
        let cells = results.metrics.iter().map(|&metric| {
            let format_score = build_metric_formatter(
                metric,
                all.values().filter_map(|other| Some(other.get(&metric)?.estimate)),
            );
            build_cell(intervals.get(&metric), |interval| format_interval(interval, &format_score))
        });
        [context.build_name_cell(name)].into_iter().chain(cells).collect()
    };
    let data_table =
        DataTable { headings: build_headings(results, &["Model"]), rows: all.iter().map(row).collect() };
    let caption = format!(
        "The intervals are from {} of the test {}. The models are not refitted.",
        pluralize(results.compare.bootstrap_count(), "bootstrap sample"),
        if results.test.group.is_empty() { "rows" } else { "groups" },
    );
    Some(
        Card::new(
            CardId::ScoreIntervals,
            format!("Test scores, with {} confidence intervals", format_confidence(results)),
            caption,
            Content::Table(data_table),
        )
        .with_full_width(),
    )
}

pub fn build_differences_card(context: &ViewContext) -> Option<Card> {
    let results = context.results;
    let all =
        Some(&results.significance.as_ref()?.differences).filter(|differences| !differences.is_empty())?;
    let row = |(model, other): (&String, &String)| {
        let cells = results.metrics.iter().map(|&metric| {
            let interval = all[model].get(other).and_then(|intervals| intervals.get(&metric));
            let is_significant =
                interval.is_some_and(|interval| interval.lower > 0.0 || interval.upper < 0.0);
            build_cell(interval, |interval| format_difference(metric, interval)).with_emphasis(is_significant)
        });
        [context.build_name_cell(model), Cell::text(other)].into_iter().chain(cells).collect()
    };
    let pairs = all
        .keys()
        .enumerate()
        .flat_map(|(index, model)| all.keys().skip(index + 1).map(move |other| (model, other)));
    let data_table =
        DataTable { headings: build_headings(results, &["Model", "Minus"]), rows: pairs.map(row).collect() };
    let caption = "Both models are scored on the same bootstrap samples, so a difference can be significant even if their own intervals overlap. Intervals in bold exclude zero. They are not adjusted for multiple comparisons.";
    Some(
        Card::new(
            CardId::DifferenceIntervals,
            format!("Differences, with {} confidence intervals", format_confidence(results)),
            caption,
            Content::Table(data_table),
        )
        .with_full_width(),
    )
}

pub fn build_chart_card(context: &ViewContext) -> Option<Card> {
    let (results, metric) = (context.results, context.results.metrics[0]);
    let all = results.significance.as_ref()?.intervals.iter();
    let all = all
        .filter_map(|(name, intervals)| Some((name.as_str(), intervals.get(&metric)?)))
        .take(MAX_PLOTTED_MODELS)
        .collect_vec();
    let mut builder = FigureBuilder::new(context.theme, &metric.label(), "");
    for (rank, &(name, interval)) in all.iter().enumerate() {
        let (y, colour) = (-(rank as f64), context.get_colour(name));
        let range = build_scatter_trace(vec![interval.lower, interval.upper], vec![y; 2]).mode(Mode::Lines);
        builder.add_trace(range.line(Line::new().color(colour).width(3.0)).hover_info(HoverInfo::Skip));
        let dot = build_scatter_trace(vec![interval.estimate], vec![y]).mode(Mode::Markers);
        builder.add_trace(dot.marker(Marker::new().color(colour).size(11)).hover_info(HoverInfo::X));
    }
    builder.set_row_labels(all.iter().map(|entry| entry.0));
    (builder.x, builder.layout) = (builder.x.show_grid(true), builder.layout.show_legend(false));
    builder.height = (80 + 24 * all.len()).max(200);
    let caption = format!(
        "Each line is a {} bootstrap confidence interval for the test score.",
        format_confidence(results)
    );
    let title = format!("{} with confidence intervals", metric.label());
    (!all.is_empty()).then(|| builder.into_card(CardId::IntervalChart, title, caption))
}
