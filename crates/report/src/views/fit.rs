//! The fitted curve, or the decision boundary, over one or two features.

use holdout_evaluation::create_class_predictions;
use itertools::Itertools;
use plotly::HeatMap;
use plotly::common::{ColorScale, ColorScaleElement, HoverInfo};

use super::ViewContext;
use super::probabilities::{get_class_colour, select_curve_classes};
use crate::figure::FigureBuilder;
use crate::traces::Stroke;
use crate::{Card, CardId};

pub fn build_cards(context: &ViewContext) -> Vec<Card> {
    let results = context.results;
    let Some(((name, model), (grid, actual))) =
        context.get_focused_model().zip(results.prediction_grid.as_ref())
    else {
        return vec![Card::empty(
            "To see the fitted curve or the decision boundary, choose one or two features to plot in the Target and features step.",
        )];
    };
    let (x_axis, y_axis, classes) = (&grid.axes[0], grid.axes.get(1), results.target.classes.as_ref());
    let scored = classes.map(|classes| create_class_predictions(classes, &[], &model.grid_predictions));
    let y_title = y_axis
        .map_or(if classes.is_some() { "Probability" } else { &results.target.label }, |y_axis| &y_axis.name);
    let mut builder = FigureBuilder::new(context.theme, &x_axis.name, y_title);
    if let Some(y_axis) = y_axis {
        let threshold = context.resolve_threshold(model);
        let height = |index: usize| {
            scored.map_or_else(
                || model.grid_predictions[index],
                |predictions| predictions.predict_class(index, threshold) as f64,
            )
        };
        let heights = (0..grid.point_count()).map(height).collect_vec();
        let map = HeatMap::new(
            x_axis.grid.clone(),
            y_axis.grid.clone(),
            heights.chunks(x_axis.grid.len()).map(<[f64]>::to_vec).collect(),
        );
        builder.add_trace(match scored.map(|predictions| predictions.class_count - 1) {
            None => {
                map.color_scale(ColorScale::Palette(plotly::common::ColorScalePalette::Viridis)).opacity(0.7)
            }
            Some(last) => {
                let scale = (0..=last).map(|class| {
                    ColorScaleElement(class as f64 / last as f64, get_class_colour(class).into())
                });
                let map = map.color_scale(ColorScale::Vector(scale.collect())).zmin(0.0).zmax(last as f64);
                map.show_scale(false).opacity(0.25).hover_info(HoverInfo::Skip)
            }
        });
    }
    let height = |row: usize| match y_axis {
        Some(y_axis) => y_axis.values[row],
        None => Some(classes.map_or(actual[row], |classes| f64::from(actual[row] as usize == classes.event))),
    };
    let points = |predicate: &dyn Fn(f64) -> bool| {
        (0..actual.len())
            .filter(|&row| predicate(actual[row]))
            .filter_map(|row| x_axis.values[row].zip(height(row)))
            .collect_vec()
    };
    match classes {
        None => builder.add_points("Training set", &points(&|_| true), context.theme.muted),
        Some(classes) => classes.names.iter().enumerate().for_each(|(class, name)| {
            builder.add_points(
                name,
                &points(&|actual_class| actual_class as usize == class),
                get_class_colour(class),
            );
        }),
    }
    match (y_axis, classes.zip(scored)) {
        (Some(_), _) => {}
        (None, None) => {
            builder.add_line(
                name,
                |index| x_axis.grid[index],
                &model.grid_predictions,
                Stroke::solid(context.get_colour(name), 2.6),
            );
        }
        (None, Some((classes, scored))) => {
            for (class, _) in select_curve_classes(context, name, classes) {
                let probabilities =
                    (0..grid.point_count()).map(|index| scored.get_probability(index, class)).collect_vec();
                let label = format!("Probability of {}", classes.names[class]);
                builder.add_line(
                    &label,
                    |index| x_axis.grid[index],
                    &probabilities,
                    Stroke::solid(get_class_colour(class), 2.6),
                );
            }
        }
    }
    builder.height = 440;
    let title = if y_axis.is_some() && classes.is_some() {
        format!("Decision regions of {name}")
    } else {
        format!("Fitted values of {name}")
    };
    let others = if grid.has_fixed_features {
        " The other features are held at their median or most frequent value."
    } else {
        ""
    };
    vec![
        builder
            .into_card(CardId::FittedValues, title, format!("The points are the training set.{others}"))
            .with_full_width(),
    ]
}
