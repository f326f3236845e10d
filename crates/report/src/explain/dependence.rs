use holdout_protocol::explain::{Curves, Dependence, FeatureValue};
use holdout_spec::text::capitalize;
use holdout_table::ColumnKind;
use itertools::Itertools;
use plotly::common::{HoverInfo, Line, Marker, Mode};
use plotly::layout::AxisType;

use super::{ExplanationContext, choose_format, describe_skipped_fits, format_datum};
use crate::figure::FigureBuilder;
use crate::labels::{escape_label, truncate_label};
use crate::numbers::format_percent;
use crate::traces::build_scatter_trace;
use crate::{Card, CardId, Cell, Content, DataTable, Heading};

pub(super) fn build_cards(context: &ExplanationContext, dependence: &Dependence) -> Vec<Card> {
    let quantity = context.describe_quantity(&dependence.class, false);
    let format = choose_format(dependence.features.iter().flat_map(|curves| curves.mean.iter().copied()), 4);
    let format_value = |value: f64| {
        if dependence.class.is_some() { format_percent(value) } else { format.format_value(value) }
    };
    // All charts share one y range, so that slopes are comparable between features.
    let all =
        dependence.features.iter().flat_map(|curves| curves.individual.iter().flatten().chain(&curves.mean));
    let (low, high) = all.copied().minmax().into_option().unwrap_or_default();
    let chart = |curves: &Curves| {
        let mut builder = plot_curves(context, curves, &capitalize(&quantity));
        if low < high {
            builder.y = builder.y.range(vec![low - 0.04 * (high - low), high + 0.04 * (high - low)]);
        }
        if dependence.class.is_some() {
            builder.y = builder.y.tick_format(".0%").hover_format(".1%");
        }
        builder.into_card(
            CardId::Dependence,
            format_title(curves, &quantity, &format_value),
            "The thick line is the partial dependence (the mean prediction). Each thin line is one row.",
        )
    };

    let grid_points = || {
        dependence
            .features
            .iter()
            .flat_map(|curves| curves.grid.iter().zip(&curves.mean).map(move |point| (curves, point)))
    };
    let data_table = DataTable::from_columns(vec![
        (Heading::text("Feature"), grid_points().map(|(curves, _)| Cell::text(&curves.name)).collect()),
        (
            Heading::text("Value"),
            grid_points().map(|(_, point)| Cell::text(format_datum(Some(point.0)))).collect(),
        ),
        (
            Heading::number("Mean prediction"),
            grid_points()
                .map(|(_, point)| Cell::number(Some(*point.1), |value| format.format_value(value)))
                .collect(),
        ),
    ]);
    let caption = format!(
        "One feature is set to each value in turn in {}, while the other features keep their values. The result describes what {} has learned, and is not a causal effect.{}",
        context.describe_sample(&dependence.basis),
        context.model,
        describe_skipped_fits(&dependence.basis)
    );
    let table = Card::new(CardId::DependenceTable, "Partial dependence", caption, Content::Table(data_table))
        .with_full_width();
    dependence.features.iter().map(chart).chain([table]).collect()
}

fn format_title(curves: &Curves, quantity: &str, format_value: &dyn Fn(f64) -> String) -> String {
    let (Curves { name, mean, grid, .. }, is_ordered) = (curves, curves.kind != ColumnKind::Text);
    let (lowest, highest) =
        mean.iter().position_minmax_by(|a, b| a.total_cmp(b)).into_option().unwrap_or_default();
    let (low, high, format_grid_value) =
        (format_value(mean[lowest]), format_value(mean[highest]), |index: usize| {
            format_datum(grid.get(index))
        });
    let has_no_step = |is_step: fn(&f64, &f64) -> bool| {
        is_ordered && !mean.iter().tuple_windows().any(|(a, b)| is_step(a, b))
    };
    let quantity = capitalize(quantity);
    if low == high {
        format!("{quantity} stays at about {low} for all values of {name}")
    } else if has_no_step(f64::gt) {
        format!("{quantity} rises with {name}, from {low} to {high}")
    } else if has_no_step(f64::lt) {
        format!("{quantity} falls as {name} rises, from {high} to {low}")
    } else {
        format!(
            "{quantity} goes from {low} where {name} is {} to {high} where it is {}",
            format_grid_value(lowest),
            format_grid_value(highest)
        )
    }
}

fn plot_curves(context: &ExplanationContext, curves: &Curves, y_title: &str) -> FigureBuilder {
    let mut builder = FigureBuilder::new(context.theme, &curves.name, y_title);
    let has_levels = curves.kind == ColumnKind::Text;
    let x_values = if has_levels {
        let positions = (0..curves.grid.len()).map(|index| index as f64).collect_vec();
        let levels = curves
            .grid
            .iter()
            .map(|level| escape_label(&truncate_label(&format_datum(Some(level)))))
            .collect();
        builder.x = builder.x.tick_values(positions.clone()).tick_text(levels);
        positions.into_iter().map(FeatureValue::Number).collect()
    } else {
        let is_dated = curves.kind == ColumnKind::Date;
        builder.x = builder.x.type_(if is_dated { AxisType::Date } else { AxisType::Linear });
        curves.grid.clone()
    };
    let points = curves.individual.iter().flat_map(|curve| {
        x_values.iter().cloned().zip(curve).map(|(x, &y)| (Some(x), Some(y))).chain([(None, None)])
    });
    let (x, y): (Vec<_>, Vec<_>) = points.unzip();
    let individual_trace =
        build_scatter_trace(x, y).mode(Mode::Lines).line(Line::new().color(context.theme.muted).width(0.8));
    builder.add_trace(individual_trace.opacity(0.35).hover_info(HoverInfo::Skip).name("Individual rows"));
    builder.add_trace(
        build_scatter_trace(x_values, curves.mean.clone())
            .mode(Mode::LinesMarkers)
            .line(Line::new().color(context.colour).width(3.0))
            .marker(Marker::new().size(if has_levels { 10 } else { 5 }))
            .name("Mean"),
    );
    builder.layout = builder.layout.show_legend(false);
    builder
}
