//! The Shapley values of many rows.

use holdout_protocol::explain::{FeatureValue, Shapley};
use holdout_spec::text::pluralize;
use holdout_stats::{Moments, compute_mean, dot};
use itertools::Itertools;
use plotly::common::{Marker, MarkerSymbol, Mode};

use super::{
    ExplanationContext, NEGATIVE_COLOUR, POSITIVE_COLOUR, build_group_cell, choose_format,
    describe_skipped_fits, format_datum,
};
use crate::figure::FigureBuilder;
use crate::labels::escape_label;
use crate::numbers::MISSING_TEXT;
use crate::traces::build_scatter_trace;
use crate::{Card, CardId, Cell, Content, DataTable, Heading};

const MAX_PLOTTED_FEATURES: usize = 12;

/// Describes whether the values are exact or sampled, and the size of the background set.
pub fn describe_method(shapley: &Shapley) -> String {
    let method =
        if shapley.is_exact { "exact" } else { "estimated from random permutations of the features" };
    format!(
        "The values are {method}, with {} as the background data.",
        pluralize(shapley.background, "training row")
    )
}

pub(super) fn build_cards(context: &ExplanationContext, shapley: &Shapley) -> Vec<Card> {
    let size =
        |group: usize| compute_mean(&shapley.rows.iter().map(|row| row.values[group].abs()).collect_vec());
    let ranked = (0..shapley.groups.len()).map(|group| (group, size(group)));
    let ranked = ranked.sorted_by(|a, b| b.1.total_cmp(&a.1)).collect_vec();
    let Some(&(first, largest)) = ranked.first() else { return Vec::new() };
    let (format, quantity) =
        (choose_format([largest], 3), context.describe_quantity(&shapley.class, shapley.is_log_odds));
    let title = match largest > 0.0 {
        true => format!(
            "{} has the largest effect on the predictions of {}: {} on average",
            shapley.groups[first].name,
            context.model,
            format.format_value(largest)
        ),
        false => format!("No feature affects the predictions of {}", context.model),
    };
    let caption = format!(
        "Each point is one of {}. Its position is the feature's Shapley value for that row. {}{}",
        context.describe_sample(&shapley.basis),
        describe_method(shapley),
        describe_skipped_fits(&shapley.basis)
    );
    let drawn = ranked.iter().map(|entry| entry.0).take(MAX_PLOTTED_FEATURES).collect_vec();
    let sizes = ranked.iter().map(|&(_, size)| Cell {
        bar: Some(if largest > 0.0 { size / largest } else { 0.0 }),
        colour: Some(context.colour),
        ..Cell::number(Some(size), |value| format.format_value(value))
    });
    let mut columns = vec![
        (
            Heading::text("Feature"),
            ranked.iter().map(|entry| build_group_cell(&shapley.groups[entry.0])).collect(),
        ),
        (Heading::number("Mean absolute value"), sizes.collect()),
        (
            Heading::text("Effect of higher values"),
            ranked.iter().map(|entry| Cell::text(describe_direction(shapley, entry.0))).collect_vec(),
        ),
    ];
    columns.pop_if(|(_, cells)| cells.iter().all(|cell| cell.text == MISSING_TEXT));
    let data_table = DataTable::from_columns(columns);
    vec![
        plot_beeswarm(context, shapley, &drawn, &quantity)
            .into_card(CardId::ShapleySummary, title, caption)
            .with_full_width(),
        Card::new(
            CardId::ShapleyTable,
            "Summary of the Shapley values",
            format!("The values are contributions to {quantity}."),
            Content::Table(data_table),
        )
        .with_full_width(),
    ]
}

/// Returns the value of `group` in each row, or NaN where it is not a single number.
fn collect_group_values(shapley: &Shapley, group: usize) -> Vec<f64> {
    let number = |datum: &Option<FeatureValue>| {
        if let Some(FeatureValue::Number(number)) = datum { *number } else { f64::NAN }
    };
    shapley.rows.iter().map(|row| number(&row.data[group])).collect()
}

fn describe_direction(shapley: &Shapley, group: usize) -> &'static str {
    let pairs = collect_group_values(shapley, group)
        .into_iter()
        .zip(shapley.rows.iter().map(|row| row.values[group]));
    let (data, values): (Vec<f64>, Vec<f64>) = pairs.filter(|pair| !pair.0.is_nan()).unzip();
    let (data_moments, value_moments) = (Moments::from_values(&data), Moments::from_values(&values));
    if data_moments.sum_of_squares == 0.0 || value_moments.sum_of_squares == 0.0 {
        return MISSING_TEXT;
    }
    let centred = data.iter().map(|value| value - data_moments.mean).collect_vec();
    match dot(&centred, &values) / (data_moments.sum_of_squares * value_moments.sum_of_squares).sqrt() {
        0.5.. => "raise the prediction",
        ..-0.5 => "lower the prediction",
        _ => "mixed",
    }
}

fn plot_beeswarm(
    context: &ExplanationContext,
    shapley: &Shapley,
    groups: &[usize],
    quantity: &str,
) -> FigureBuilder {
    let mut builder = FigureBuilder::new(context.theme, &format!("Effect on {quantity}"), "");
    let mut marks: [Vec<(f64, f64, String)>; 3] = Default::default();
    for (rank, &group) in groups.iter().enumerate() {
        let data = collect_group_values(shapley, group);
        let data_mean = Moments::from_values(&data).mean;
        for (index, (row, number)) in shapley.rows.iter().zip(data).enumerate() {
            // A golden-ratio sequence gives evenly distributed, deterministic jitter.
            let height = 0.56 * ((index as f64 * 0.618_034).fract() - 0.5) - rank as f64;
            let value = row.data[group]
                .as_ref()
                .map(|feature_value| format!(", {}", format_datum(Some(feature_value))))
                .unwrap_or_default();
            let kind = if number.is_nan() { 2 } else { usize::from(number <= data_mean) };
            marks[kind].push((row.values[group], height, escape_label(&format!("{}{value}", row.name))));
        }
    }
    let has_numbers = !marks[1].is_empty();
    let kinds = [
        ("Feature above its mean", POSITIVE_COLOUR, MarkerSymbol::TriangleUp),
        ("Below its mean", NEGATIVE_COLOUR, MarkerSymbol::TriangleDown),
        (
            "Category, group or missing",
            if has_numbers { context.theme.muted } else { context.colour },
            MarkerSymbol::Circle,
        ),
    ];
    for (marks, (name, colour, symbol)) in marks.into_iter().zip(kinds).filter(|entry| !entry.0.is_empty()) {
        let (x, y, texts): (Vec<_>, Vec<_>, Vec<_>) = marks.into_iter().multiunzip();
        let marker = Marker::new().color(colour).symbol(symbol).size(7).opacity(0.6);
        let trace = build_scatter_trace(x, y).mode(Mode::Markers).marker(marker).text_array(texts);
        builder.add_trace(trace.hover_template("%{text}: %{x:.3~r}<extra></extra>").name(name));
    }
    builder.set_row_labels(groups.iter().map(|&group| shapley.groups[group].name.as_str()));
    builder.x = builder.x.zero_line(true).zero_line_color(context.theme.muted);
    builder.layout = builder.layout.show_legend(has_numbers);
    builder.height = 100 + 34 * groups.len();
    builder
}
