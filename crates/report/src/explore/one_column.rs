use holdout_protocol::explore::{Correlogram, Profile, TimeSeriesPlot};
use holdout_spec::text::{format_thousands, pluralize};
use holdout_table::Frequency;
use itertools::Itertools;
use plotly::common::Marker;

use super::tables::{format_fraction, summarise_column};
use crate::figure::FigureBuilder;
use crate::numbers::build_range_formatter;
use crate::traces::{Stroke, build_bar_trace};
use crate::{Card, CardId, Cell, Content, DataTable, Heading, Theme};

pub(super) fn build_distribution_cards(profile: &Profile, theme: Theme) -> Vec<Card> {
    let Profile { name, summary, histogram } = profile;
    let missing = format_fraction(summary.missing as f64 / summary.rows as f64);
    let caption = format!("{}; {missing} missing.", pluralize(summary.distinct, "distinct value"));
    let chart = |builder: FigureBuilder, caption| {
        Card::new(CardId::Distribution, name, caption, Content::Figure(builder.build())).with_full_width()
    };
    if let (Some(histogram), Some(statistics)) = (histogram, &summary.numbers) {
        let edge = |bin: usize| histogram.start + bin as f64 * histogram.width;
        let (bins, format_value) =
            (0..histogram.counts.len(), build_range_formatter(statistics.min, statistics.max));
        let mut builder = FigureBuilder::new(theme, name, "Rows");
        let bars = build_bar_trace(
            bins.clone().map(|bin| edge(bin).midpoint(edge(bin + 1))).collect(),
            histogram.counts.clone(),
        )
        .hover_template_array(
            bins.map(|bin| {
                format!(
                    "{} to {}: %{{y:,}}<extra></extra>",
                    format_value(edge(bin)),
                    format_value(edge(bin + 1))
                )
            })
            .collect(),
        );
        builder.add_trace(bars.marker(Marker::new().color(theme.accent)));
        builder.layout = builder.layout.bar_gap(0.06);
        let summary_values = [
            ("Minimum", Some(statistics.min)),
            ("Lower quartile", Some(statistics.lower_quartile)),
            ("Median", Some(statistics.median)),
            ("Upper quartile", Some(statistics.upper_quartile)),
            ("Maximum", Some(statistics.max)),
            ("Mean", Some(statistics.mean)),
            ("Standard deviation", statistics.sd),
        ];
        let column = |(label, value)| (Heading::number(label), vec![Cell::number(value, format_value)]);
        let data_table = Content::Table(DataTable::from_columns(summary_values.map(column).into()));
        return vec![
            chart(builder, caption),
            Card::new(CardId::ColumnSummary, "Summary", "", data_table).with_full_width(),
        ];
    }
    if summary.commonest.is_empty() {
        return vec![
            Card::new(
                CardId::ColumnSummary,
                name,
                caption,
                Content::Sentences(vec![summarise_column(profile)]),
            )
            .with_full_width(),
        ];
    }
    let mut builder = FigureBuilder::new(theme, "Rows", "");
    let levels = summary.commonest.iter();
    builder.add_bars(
        &levels
            .map(|(level, rows)| (level.as_str(), *rows as f64, theme.accent, format_thousands(*rows)))
            .collect_vec(),
    );
    let truncation_note =
        if summary.distinct > summary.commonest.len() { " The most frequent values are shown." } else { "" };
    vec![chart(builder, caption + truncation_note)]
}

pub(super) fn build_time_series_cards(series: &TimeSeriesPlot, theme: Theme) -> Vec<Card> {
    let mut builder = FigureBuilder::new_time_series(theme, series.frequency, &series.name);
    builder.add_sampled_series(&series.name, &series.times, &series.values, Stroke::solid(theme.accent, 1.4));
    let caption = match series.frequency {
        Frequency::Numbered => "The values are in row order. Drag to zoom in.",
        _ => "Drag to zoom in, and double-click to zoom out.",
    };
    let texts = [
        (
            "Autocorrelation",
            "Each bar is the correlation of the series with its own past values. Bars between the dotted lines are not significant.",
        ),
        (
            "Autocorrelation of the differences",
            "Differencing removes the trend, so seasonality appears as a peak at the seasonal period.",
        ),
    ];
    let correlograms =
        series.correlograms.iter().zip(texts).filter_map(|(autocorrelation, (title, caption))| {
            let builder = plot_correlogram(autocorrelation.as_ref()?, series.frequency, theme);
            Some(
                Card::new(CardId::Autocorrelation, title, caption, Content::Figure(builder.build()))
                    .with_full_width(),
            )
        });
    [Card::new(CardId::Series, &series.name, caption, Content::Figure(builder.build())).with_full_width()]
        .into_iter()
        .chain(correlograms)
        .collect()
}

fn plot_correlogram(autocorrelation: &Correlogram, frequency: Frequency, theme: Theme) -> FigureBuilder {
    let lags = format!("Lag, in {}s", frequency.unit());
    let mut builder =
        FigureBuilder::new_correlogram(theme, &lags, &autocorrelation.values, autocorrelation.bound);
    builder.height = 190;
    builder
}
