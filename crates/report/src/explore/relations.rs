use holdout_codec::hash_bytes;
use holdout_protocol::explore::{Coordinate, ScatterPlot};
use holdout_spec::text::{format_thousands, pluralize};
use holdout_table::explore::{ClassMeans, Correlations};
use holdout_table::{ColumnKind, Timestamp};
use itertools::Itertools;
use plotly::HeatMap;
use plotly::common::{ColorScale, ColorScaleElement, Marker, Mode};
use plotly::layout::{Axis, AxisType};
use serde_json::Value;

use crate::colour::COLOURS;
use crate::figure::FigureBuilder;
use crate::labels::{escape_label, label_axis, label_axis_top_down, truncate_label};
use crate::numbers::{MISSING_TEXT, format_short};
use crate::traces::build_scatter_trace;
use crate::{Card, CardId, Content, Theme};

/// More tick labels than this would overlap.
const MAX_TICKS: usize = 30;
const MAX_COMPARED_COLUMNS: usize = 150;

fn configure_axis(axis: Axis, coordinate: &Coordinate, salt: u8) -> (Axis, Vec<Value>) {
    let values = coordinate.values.iter();
    match coordinate.kind {
        ColumnKind::Number => (axis, values.map(|&value| value.into()).collect()),
        ColumnKind::Date => (
            axis.type_(AxisType::Date),
            values.map(|&seconds| Timestamp(seconds as i64).to_string().into()).collect(),
        ),
        ColumnKind::Text | ColumnKind::Boolean => {
            // Jitters the points of a category so that they do not overlap.
            let jitter = |index: usize| {
                (hash_bytes(&[index as u8, (index >> 8) as u8, salt]) % 600) as f64 / 1000.0 - 0.3
            };
            let levels = &coordinate.levels;
            let axis = if levels.len() <= MAX_TICKS {
                label_axis(axis, levels.iter())
            } else {
                axis.show_tick_labels(false)
            };
            (axis, values.enumerate().map(|(index, position)| (position + jitter(index)).into()).collect())
        }
    }
}

pub(super) fn build_scatter_card(plot: &ScatterPlot, theme: Theme) -> Card {
    let [x, y] = &plot.axes;
    if plot.pairs == 0 {
        return Card::empty("No row has a value in both columns.");
    }
    let mut builder = FigureBuilder::new(theme, &x.name, &y.name);
    let (xs, ys, plotted_count);
    ((builder.x, xs), (builder.y, ys), plotted_count) =
        (configure_axis(builder.x, x, 0), configure_axis(builder.y, y, 1), x.values.len());
    let (size, opacity) = if plotted_count > 1000 { (4, 0.4) } else { (6, 0.7) };
    let marker = Marker::new().color(theme.accent).size(size).opacity(opacity);
    builder.add_trace(build_scatter_trace(xs, ys).mode(Mode::Markers).marker(marker).name(""));
    builder.height = 400;
    let sample = if plotted_count < plot.pairs {
        format!("A sample of {} of the ", format_thousands(plotted_count))
    } else {
        String::new()
    };
    let correlation =
        plot.correlation.map_or(String::new(), |r| format!(" Their correlation is {}.", format_short(r)));
    let caption = format!("{sample}{} with both values.{correlation}", pluralize(plot.pairs, "row"));
    Card::new(
        CardId::Scatter,
        format!("{} against {}", y.name, x.name),
        caption,
        Content::Figure(builder.build()),
    )
    .with_full_width()
}

pub(super) fn build_correlation_card(matrix: &Correlations, column_count: usize, theme: Theme) -> Card {
    let names = &matrix.names;
    if names.len() < 2 {
        return Card::empty("Correlations need at least two numeric columns.");
    }
    let mut builder = FigureBuilder::new(theme, "", "");
    let scale = [(0.0, COLOURS[2]), (0.5, theme.grid), (1.0, COLOURS[0])]
        .map(|(position, colour)| ColorScaleElement(position, colour.into()));
    let texts = matrix.values.iter().zip(names).map(|(row, one)| {
        let text = |(r, other): (&Option<f64>, &String)| {
            escape_label(&format!("{one} and {other}: {}", r.map_or(MISSING_TEXT.into(), format_short)))
        };
        row.iter().zip(names).map(text).collect_vec()
    });
    let map = HeatMap::new_z(matrix.values.clone()).zmin(-1.0).zmax(1.0).x_gap(1).y_gap(1);
    builder.add_trace(
        map.color_scale(ColorScale::Vector(scale.into()))
            .text_matrix(texts.collect())
            .hover_template("%{text}<extra></extra>"),
    );
    builder.x = label_axis(builder.x, names.iter()).tick_angle(-45.0).fixed_range(true);
    builder.y = label_axis_top_down(builder.y, names.iter()).show_grid(false);
    builder.height = 170 + 20 * names.len();
    let which = if column_count > names.len() {
        format!("the {} of {} that are", names.len(), pluralize(column_count, "column"))
    } else {
        "first the columns that are".into()
    };
    let caption = format!(
        "Pearson correlations, computed on the rows that have both values. The chart shows {which} most correlated with {}.",
        names[0]
    );
    Card::new(CardId::Correlations, "Correlations", caption, Content::Figure(builder.build()))
        .with_full_width()
}

pub(super) fn build_class_means_card(class: &str, means: &ClassMeans, theme: Theme) -> Card {
    let columns = &means.columns[..means.columns.len().min(MAX_COMPARED_COLUMNS)];
    if columns.is_empty() {
        return Card::empty("There is no other numeric column to compare.");
    }
    let mut builder = FigureBuilder::new(theme, "Standard deviations from the column's mean", "");
    for (class_index, (name, size)) in means.classes.iter().zip(&means.sizes).enumerate() {
        let text = |column: &holdout_table::explore::ColumnMeans| {
            escape_label(&format!(
                "Mean {} of {name}: {}",
                column.name,
                column.means[class_index].map_or(MISSING_TEXT.into(), format_short)
            ))
        };
        let dots = build_scatter_trace(
            columns.iter().map(|column| column.standardized[class_index]).collect(),
            (0..columns.len()).collect(),
        )
        .mode(Mode::Markers)
        .name(escape_label(&format!("{} ({})", truncate_label(name), format_thousands(*size))))
        .marker(Marker::new().color(COLOURS[2 * class_index % COLOURS.len()]).size(10).opacity(0.9))
        .text_array(columns.iter().map(text).collect());
        builder.add_trace(dots.hover_template("%{text}<extra></extra>"));
    }
    builder.x = builder.x.zero_line(true).zero_line_color(theme.muted).fixed_range(true);
    builder.y = label_axis_top_down(builder.y, columns.iter().map(|column| &column.name));
    builder.height = 110 + 8 * means.classes.len() + 24 * columns.len();
    let truncation_note = if columns.len() < means.columns.len() {
        format!(" These are the first {} of {}.", columns.len(), format_thousands(means.columns.len()))
    } else {
        String::new()
    };
    let caption = format!("The columns that best separate the classes are listed first.{truncation_note}");
    Card::new(CardId::ClassMeans, format!("Means by {class}"), caption, Content::Figure(builder.build()))
        .with_full_width()
}
