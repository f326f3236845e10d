//! The Shapley values of one prediction.

use holdout_protocol::explain::{Shapley, ShapleyValues};
use holdout_spec::text::{capitalize, pluralize};
use itertools::Itertools;
use plotly::common::{Font, HoverInfo, Line, Mode, Position};

use super::shapley::describe_method;
use super::{
    ExplanationContext, NEGATIVE_COLOUR, POSITIVE_COLOUR, build_group_cell, choose_format, format_datum,
    format_signed,
};
use crate::figure::FigureBuilder;
use crate::numbers::{Format, format_percent};
use crate::traces::build_scatter_trace;
use crate::{Card, CardId, Cell, Content, DataTable, Heading};

const MAX_PLOTTED_FEATURES: usize = 10;

pub(super) fn build_cards(context: &ExplanationContext, shapley: &Shapley) -> Vec<Card> {
    let Some(row) = shapley.rows.first() else { return Vec::new() };
    let ranked =
        (0..row.values.len()).sorted_by(|&a, &b| row.values[b].abs().total_cmp(&row.values[a].abs()));
    let ranked = ranked.collect_vec();
    let (format, quantity) = (
        choose_format(row.values.iter().copied(), 3),
        context.describe_quantity(&shapley.class, shapley.is_log_odds),
    );
    let value = |group: usize| match &row.data[group] {
        None if shapley.groups[group].features.len() == 1 => "missing".into(),
        value => format_datum(value.as_ref()),
    };
    let label = |group: usize| match &shapley.groups[group] {
        column_group if column_group.features.len() == 1 => {
            format!("{} = {}", column_group.name, value(group))
        }
        column_group => column_group.name.clone(),
    };

    let is_drawn =
        |&(rank, &group): &(usize, &usize)| rank < MAX_PLOTTED_FEATURES && row.values[group] != 0.0;
    let drawn = ranked.iter().enumerate().take_while(is_drawn);
    let mut steps = drawn.map(|(_, &group)| (label(group), row.values[group])).collect_vec();
    let rest = &ranked[steps.len()..];
    if !rest.is_empty() {
        steps.push((
            pluralize(rest.len(), "other feature"),
            rest.iter().map(|&group| row.values[group]).sum(),
        ));
    }
    let prediction_text = match &shapley.class {
        Some(class) if shapley.is_log_odds => {
            format!("a {} probability of {class}", format_percent(1.0 / (1.0 + (-row.prediction).exp())))
        }
        Some(class) => format!("a {} probability of {class}", format_percent(row.prediction)),
        None => Format::from_values([row.prediction], 4).format_value(row.prediction),
    };
    let strongest = ranked.first().filter(|&&group| row.values[group] != 0.0).map(|&group| {
        let direction = if row.values[group] > 0.0 { "raises" } else { "lowers" };
        format!(", and {} {direction} the prediction most", label(group))
    });
    let title = format!(
        "For {}{}, {} predicts {prediction_text}{}",
        row.name,
        context.describe_horizon(),
        context.model,
        strongest.unwrap_or_default()
    );
    let caption = format!(
        "Each bar is a feature's Shapley value: its contribution to {quantity}. The bars add up to the difference between this prediction and the average. {}",
        describe_method(shapley)
    );

    let total_row = |name: &str, value: f64| {
        let total = Cell::number(Some(value), |number| format.format_value(number)).with_emphasis(true);
        vec![Cell::text(name).with_emphasis(true), Cell::default(), total]
    };
    let parts = ranked.iter().map(|&group| {
        let effect = Cell::number(Some(row.values[group]), |number| format_signed(format, number));
        vec![build_group_cell(&shapley.groups[group]), Cell::text(value(group)), effect]
    });
    let data_table = DataTable {
        headings: vec![
            Heading::text("Feature"),
            Heading::text("Value"),
            Heading::number(capitalize(&quantity)),
        ],
        rows: [total_row("Average prediction", row.base)]
            .into_iter()
            .chain(parts)
            .chain([total_row("This prediction", row.prediction)])
            .collect(),
    };
    vec![
        build_waterfall_chart(context, row, &steps, format, &quantity)
            .into_card(CardId::Breakdown, title, caption)
            .with_full_width(),
        Card::new(
            CardId::BreakdownTable,
            format!("Shapley values for {}", row.name),
            "",
            Content::Table(data_table),
        )
        .with_full_width(),
    ]
}

fn build_waterfall_chart(
    context: &ExplanationContext,
    row: &ShapleyValues,
    steps: &[(String, f64)],
    format: Format,
    quantity: &str,
) -> FigureBuilder {
    let (mut builder, theme) = (FigureBuilder::new(context.theme, &capitalize(quantity), ""), context.theme);
    let last = -(steps.len() as f64) - 1.0;
    let (mut running_total, mut lowest) = (row.base, row.base);
    let mut labels = vec![(row.base, 0.0, format.format_value(row.base))];
    for (y, (_, value)) in (1..).map(|index| -f64::from(index)).zip(steps) {
        builder.add_reference_line((running_total, y + 1.0), (running_total, y), theme.muted);
        let line =
            Line::new().color(if *value > 0.0 { POSITIVE_COLOUR } else { NEGATIVE_COLOUR }).width(16.0);
        let bar = build_scatter_trace(vec![running_total, running_total + value], vec![y; 2])
            .mode(Mode::Lines)
            .line(line);
        builder.add_trace(bar.hover_info(HoverInfo::Skip));
        labels.push((running_total.max(running_total + value), y, format_signed(format, *value)));
        running_total += value;
        lowest = lowest.min(running_total);
    }
    builder.add_reference_line((running_total, last + 1.0), (running_total, last), theme.muted);
    builder.add_points("", &[(row.base, 0.0), (row.prediction, last)], theme.foreground);
    labels.push((row.prediction, last, format.format_value(row.prediction)));

    let highest = labels.iter().map(|label| label.0).fold(lowest, f64::max);
    let (x, y, texts): (Vec<_>, Vec<_>, Vec<_>) =
        labels.into_iter().map(|(x, y, text)| (x, y, format!("\u{a0} {text}"))).multiunzip();
    let texts =
        build_scatter_trace(x, y).mode(Mode::Text).text_array(texts).text_position(Position::MiddleRight);
    builder.add_trace(
        texts.text_font(Font::new().color(theme.foreground)).clip_on_axis(false).hover_info(HoverInfo::Skip),
    );
    if lowest < highest {
        let span = highest - lowest;
        builder.x = builder.x.range(vec![lowest - 0.05 * span, highest + 0.3 * span]);
    }
    let names = steps.iter().map(|step| step.0.as_str());
    builder.set_row_labels(["Average prediction"].into_iter().chain(names).chain(["This prediction"]));
    builder.layout = builder.layout.show_legend(false);
    builder.height = 120 + 24 * steps.len();
    builder
}
