//! Regression predictions for tabular data.

use itertools::Itertools;
use plotly::common::Marker;

use super::{PartitionPredictions, ViewContext};
use crate::figure::FigureBuilder;
use crate::labels::escape_label;
use crate::numbers::{Format, MISSING_TEXT};
use crate::traces::build_bar_trace;
use crate::{Card, CardId, Cell, Content, DataTable, Heading};

pub const MAX_ROWS: usize = 500;
const MAX_COLUMNS: usize = 30;

pub fn build_cards(context: &ViewContext) -> Vec<Card> {
    let Some(partition) = context.get_predictions() else {
        return vec![Card::empty("There are no predictions for this set.")];
    };
    let (colour, residual) =
        (context.get_colour(partition.name), |row: usize| partition.actual[row] - partition.predicted[row]);
    let rows = 0..partition.actual.len();
    let mut residual_chart =
        FigureBuilder::new(context.theme, "Predicted", "Residual (observed − predicted)");
    residual_chart.add_points(
        "Residual",
        &rows.clone().map(|row| (partition.predicted[row], residual(row))).collect_vec(),
        colour,
    );
    residual_chart.y = residual_chart.y.zero_line(true).zero_line_color(context.theme.muted);
    residual_chart.height = 320;
    let mut histogram_chart = FigureBuilder::new(context.theme, "Residual (observed − predicted)", "Rows");
    let bounds = rows.clone().map(residual).minmax().into_option().unwrap_or_default();
    add_histogram(&mut histogram_chart, "Rows", rows.clone().map(residual), bounds, colour);

    let worst =
        rows.k_largest_by(MAX_ROWS, |&a, &b| residual(a).abs().total_cmp(&residual(b).abs())).collect_vec();
    let format = Format::from_values(worst.iter().map(|&row| partition.actual[row]), 4);
    let column = |label: &str, value: &dyn Fn(usize) -> f64| {
        (
            Heading::number(label),
            worst
                .iter()
                .map(|&row| Cell::number(Some(value(row)), |number| format.format_value(number)))
                .collect(),
        )
    };
    let columns = vec![
        column("Observed", &|row| partition.actual[row]),
        column("Predicted", &|row| partition.predicted[row]),
        column("Residual", &residual),
    ];
    vec![
        build_observed_card(
            context,
            partition.name,
            partition.actual,
            partition.predicted,
            &partition.rows_label,
        ),
        residual_chart.into_card(
            CardId::Residuals,
            "Residuals against predicted values",
            "A curve suggests a nonlinear effect that the model misses. A funnel suggests non-constant variance.",
        ),
        histogram_chart
            .into_card(
                CardId::ResidualHistogram,
                "Distribution of the residuals",
                "The residuals of an unbiased model are centred on zero.",
            )
            .with_full_width(),
        Card::new(
            CardId::LargestResiduals,
            "Largest residuals",
            "",
            Content::Table(build_rows_table(context, &partition, &worst, columns)),
        )
        .with_full_width(),
    ]
}

pub fn build_observed_card(
    context: &ViewContext,
    name: &str,
    actual: &[f64],
    predicted: &[f64],
    rows_label: &str,
) -> Card {
    let label = &context.results.target.label;
    let mut builder =
        FigureBuilder::new(context.theme, &format!("Predicted {label}"), &format!("Observed {label}"));
    builder.add_points(
        name,
        &predicted.iter().copied().zip(actual.iter().copied()).collect_vec(),
        context.get_colour(name),
    );
    let (low, high) = actual.iter().copied().minmax().into_option().unwrap_or_default();
    builder.add_reference_line((low, low), (high, high), context.theme.foreground);
    builder.layout = builder.layout.show_legend(false);
    builder.height = 320;
    builder.into_card(
        CardId::ObservedAndPredicted,
        "Observed against predicted",
        format!("{name} on {rows_label}. Perfect predictions would lie on the dotted line."),
    )
}

pub fn add_histogram(
    builder: &mut FigureBuilder,
    name: &str,
    values: impl Iterator<Item = f64>,
    (low, high): (f64, f64),
    colour: &'static str,
) {
    const BINS: usize = 40;
    let width = if high > low { (high - low) / BINS as f64 } else { 1.0 };
    let mut counts = vec![0; BINS];
    values.for_each(|value| counts[(((value - low) / width) as usize).min(BINS - 1)] += 1);
    let centres = (0..BINS).map(|bin| low + (bin as f64 + 0.5) * width).collect();
    builder.add_trace(
        build_bar_trace(centres, counts)
            .width(0.92 * width)
            .marker(Marker::new().color(colour))
            .opacity(0.65)
            .name(escape_label(name)),
    );
}

/// Builds a table of the rows at indices `listed`: the row number, then `columns`, then the source table's cells.
pub(super) fn build_rows_table(
    context: &ViewContext,
    partition: &PartitionPredictions,
    listed: &[usize],
    columns: Vec<(Heading, Vec<Cell>)>,
) -> DataTable {
    let numbers =
        (Heading::number("Row"), listed.iter().map(|&index| Cell::count(partition.rows[index])).collect());
    let table = context.table.filter(|table| {
        context.results.evaluation.is_table
            && listed.iter().all(|&index| partition.rows[index] <= table.row_count())
    });
    let cells = table.iter().flat_map(|table| &table.columns).take(MAX_COLUMNS).map(|column| {
        let cell = |row: usize| Cell {
            value: column.as_numbers().map(|values| values[row]).filter(|value| !value.is_nan()),
            ..Cell::text(column.format_cell(row).unwrap_or(MISSING_TEXT.into()))
        };
        let heading = Heading { label: column.name.clone(), is_numeric: column.as_numbers().is_some() };
        (heading, listed.iter().map(|&index| cell(partition.rows[index] - 1)).collect())
    });
    DataTable::from_columns([numbers].into_iter().chain(columns).chain(cells).collect())
}
