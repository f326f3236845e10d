//! Curves of predicted probabilities, which do not depend on a threshold.

use holdout_evaluation::create_class_predictions;
use holdout_spec::Classes;
use itertools::Itertools;
use plotly::common::{Anchor, Line, Mode};
use plotly::layout::{BarMode, Legend};

use super::predictions::add_histogram;
use super::{MAX_LINES, ViewContext};
use crate::colour::COLOURS;
use crate::figure::FigureBuilder;
use crate::labels::escape_label;
use crate::traces::{Stroke, build_scatter_trace};
use crate::{Card, CardId};

const CALIBRATION_BINS: usize = 10;

pub fn build_cards(context: &ViewContext) -> Vec<Card> {
    let Some((partition, classes)) = context.get_predictions().zip(context.results.target.classes.as_ref())
    else {
        return vec![Card::empty("There are no predictions for this set.")];
    };
    let scored = create_class_predictions(classes, partition.actual, partition.predicted);
    let (rows, is_class) =
        (0..partition.actual.len(), |row: usize, class: usize| partition.actual[row] as usize == class);
    let mut precision = create_unit_square_chart(context, "Recall", "Precision");
    let mut calibration = create_unit_square_chart(context, "Predicted probability", "Observed frequency");
    calibration.add_reference_line((0.0, 0.0), (1.0, 1.0), context.theme.muted);
    for (class, colour) in select_curve_classes(context, partition.name, classes) {
        add_curve(
            &mut precision,
            &classes.names[class],
            scored.rank_rows(class, None).iter_precision_recall_curve(),
            colour,
        );
        let prevalence = rows.clone().filter(|&row| is_class(row, class)).count() as f64 / rows.len() as f64;
        precision.add_reference_line((0.0, prevalence), (1.0, prevalence), colour);
        let mut bins = [[0.0; 3]; CALIBRATION_BINS];
        for (row, probability) in rows.clone().map(|row| (row, scored.get_probability(row, class))) {
            let bin = &mut bins[((probability * CALIBRATION_BINS as f64) as usize).min(CALIBRATION_BINS - 1)];
            *bin = [bin[0] + 1.0, bin[1] + probability, bin[2] + f64::from(is_class(row, class))];
        }
        let bins = bins.into_iter().filter(|bin| bin[0] > 0.0).collect_vec();
        let means = |index: usize| bins.iter().map(|bin| bin[index] / bin[0]).collect_vec();
        let points = build_scatter_trace(means(1), means(2))
            .text_array(bins.iter().map(|bin| format!("{} rows", bin[0])).collect());
        calibration.add_trace(
            points
                .mode(Mode::LinesMarkers)
                .line(Line::new().color(colour))
                .name(escape_label(&classes.names[class])),
        );
    }
    let axis = if scored.class_count == 2 {
        format!("Predicted probability of {}", classes.event_name())
    } else {
        "Predicted probability of the actual class".into()
    };
    let mut histogram_chart = FigureBuilder::new(context.theme, &axis, "Rows");
    for (class, name) in classes.names.iter().enumerate() {
        let predicted_class = if scored.class_count == 2 { classes.event } else { class };
        let probabilities = rows
            .clone()
            .filter(|&row| is_class(row, class))
            .map(|row| scored.get_probability(row, predicted_class));
        add_histogram(&mut histogram_chart, name, probabilities, (0.0, 1.0), get_class_colour(class));
    }
    histogram_chart.layout = histogram_chart.layout.bar_mode(if scored.class_count == 2 {
        BarMode::Overlay
    } else {
        BarMode::Stack
    });
    vec![
        histogram_chart
            .into_card(
                CardId::ProbabilityHistogram,
                "Predicted probabilities, by actual class",
                format!("{} on {}.", partition.name, partition.rows_label),
            )
            .with_full_width(),
        precision.into_card(
            CardId::PrecisionRecall,
            "Precision-recall curve",
            "The dotted line is the precision of random guessing.",
        ),
        calibration.into_card(
            CardId::Calibration,
            "Calibration plot",
            "A calibrated model follows the dotted line: of the rows with a predicted probability of 70%, 70% belong to the class.",
        ),
    ]
}

pub fn get_class_colour(class: usize) -> &'static str {
    COLOURS[[0, 2, 1, 3, 4, 5, 6, 7, 8][class % COLOURS.len()]]
}

/// Returns the classes that get a one-vs-rest curve, with colours. With two classes it is only the event, in the
/// model's colour.
pub fn select_curve_classes(
    context: &ViewContext,
    model: &str,
    classes: &Classes,
) -> Vec<(usize, &'static str)> {
    match classes.names.len() {
        2 => vec![(classes.event, context.get_colour(model))],
        count => (0..count).map(|class| (class, get_class_colour(class))).collect(),
    }
}

fn create_unit_square_chart(context: &ViewContext, x: &str, y: &str) -> FigureBuilder {
    let mut builder = FigureBuilder::new(context.theme, x, y);
    (builder.x, builder.y) =
        (builder.x.range(vec![-0.02, 1.02]).hover_format(".3f"), builder.y.range(vec![-0.02, 1.03]));
    builder.height = 320;
    builder
}

pub fn create_roc_chart(context: &ViewContext) -> FigureBuilder {
    let mut builder = create_unit_square_chart(
        context,
        "False positive rate (1 − specificity)",
        "True positive rate (sensitivity)",
    );
    // All ROC curves end at (1, 1), so end labels would not identify them. The lower right corner is empty.
    let legend = Legend::new().x(1.0).x_anchor(Anchor::Right).y(0.02).y_anchor(Anchor::Bottom);
    builder.layout = builder.layout.legend(legend.background_color("rgba(0,0,0,0)"));
    builder.add_reference_line((0.0, 0.0), (1.0, 1.0), context.theme.muted);
    builder
}

/// Adds `curve` as a line, without points that are too close to distinguish.
pub fn add_curve(
    builder: &mut FigureBuilder,
    name: &str,
    curve: impl Iterator<Item = (f64, f64)>,
    colour: &'static str,
) {
    let (x, y): (Vec<_>, Vec<_>) = downsample_curve(curve).unzip();
    builder.add_line(name, |index| x[index], &y, Stroke::solid(colour, 2.0));
}

/// Drops points of `curve` within an L1 distance of 0.003 of the last retained point.
pub fn downsample_curve(curve: impl Iterator<Item = (f64, f64)>) -> impl Iterator<Item = (f64, f64)> {
    curve.dedup_by(|a, b| (a.0 - b.0).abs() + (a.1 - b.1).abs() < 0.003)
}

/// Plots the top models' ROC curves for the event class.
pub fn build_roc_comparison_card(context: &ViewContext) -> Option<Card> {
    let (classes, (part, rows)) = (context.results.target.classes.as_ref()?, context.get_ranking_partition());
    let mut builder = create_roc_chart(context);
    let (models, note) = context.select_top_models(MAX_LINES);
    for (name, model) in models {
        let (_, actual, predicted) = context.results.get_partition(model, part)?;
        add_curve(
            &mut builder,
            name,
            create_class_predictions(classes, actual, predicted)
                .rank_rows(classes.event, None)
                .iter_roc_curve(),
            context.get_colour(name),
        );
    }
    let multiclass_note =
        if classes.names.len() > 2 { " The ROC AUC in the table covers all classes." } else { "" };
    Some(builder.into_card(
        CardId::Roc,
        "ROC curves",
        format!(
            "Class \"{}\" against the rest, on {rows}. A curve nearer the top left is better.{multiclass_note}{note}",
            classes.event_name()
        ),
    ))
}
