//! The confusion matrix and the other cards that depend on the classification threshold.

use std::cell::RefCell;

use holdout_codec::hash_bytes;
use holdout_evaluation::{compute_confusion_metrics, create_class_predictions};
use holdout_spec::text::pluralize;
use holdout_spec::{Classes, Metric, Partition};
use holdout_stats::{ClassPredictions, Confusion};
use itertools::Itertools;
use plotly::common::{Marker, MarkerSymbol, Mode};

use super::predictions::{MAX_ROWS, build_rows_table};
use super::probabilities::{add_curve, create_roc_chart, downsample_curve, select_curve_classes};
use super::{PartitionPredictions, ViewContext};
use crate::numbers::{build_metric_formatter, format_short};
use crate::traces::build_scatter_trace;
use crate::{Card, CardId, Cell, Content, DataTable, Heading};

pub fn build_cards(context: &ViewContext) -> Vec<Card> {
    let Some((partition, classes)) = context.get_predictions().zip(context.results.target.classes.as_ref())
    else {
        return vec![Card::empty("There are no predictions for this set.")];
    };
    let scored = create_class_predictions(classes, partition.actual, partition.predicted);
    let threshold = context.resolve_threshold(partition.model);
    let uses_threshold = scored.class_count == 2 && !partition.model.ignores_threshold();
    let thresholds =
        [threshold].into_iter().chain(context.options.pinned_threshold.filter(|_| uses_threshold));
    let matrices = thresholds.map(|threshold| (threshold, scored.compute_confusion(threshold))).collect_vec();
    let mut cards = matrices
        .iter()
        .enumerate()
        .map(|(index, entry)| build_matrix_card(context, &partition, classes, entry, index == 0))
        .collect_vec();
    cards.insert(1, build_roc_card(context, &partition, classes, &scored, &matrices));
    cards.push(build_scores_card(context, classes, &matrices, uses_threshold));
    cards.extend(
        context
            .options
            .cell
            .filter(|cell| cell.0.max(cell.1) < scored.class_count)
            .map(|cell| build_cell_rows_card(context, &partition, classes, cell, threshold)),
    );
    cards
}

fn build_matrix_card(
    context: &ViewContext,
    partition: &PartitionPredictions,
    classes: &Classes,
    (threshold, confusion): &(f64, Confusion),
    is_interactive: bool,
) -> Card {
    let line = |(actual, counts): (usize, &Vec<usize>)| {
        let total: usize = counts.iter().sum();
        let cell = |(predicted, &count): (usize, &usize)| {
            let percentage_cell = Cell::number(Some(count as f64 / total as f64), |fraction| {
                format!("{:.1}%", 100.0 * fraction)
            });
            let cell = if context.options.shows_percentages { percentage_cell } else { Cell::count(count) };
            let outcome = match (counts.len(), actual == predicted, predicted == classes.event) {
                (2, true, true) => "TP",
                (2, true, false) => "TN",
                (2, false, true) => "FP",
                (2, false, false) => "FN",
                _ => "",
            };
            Cell {
                annotation: outcome.into(),
                selection: is_interactive.then_some((actual, predicted)),
                ..cell.with_emphasis(actual == predicted)
            }
        };
        let annotation = if actual == classes.event && counts.len() == 2 { "positive" } else { "" };
        [Cell { annotation: annotation.into(), ..Cell::text(&classes.names[actual]) }]
            .into_iter()
            .chain(counts.iter().enumerate().map(cell))
            .collect()
    };
    let headings = [Heading::text("Actual")]
        .into_iter()
        .chain(classes.names.iter().map(|name| Heading::number(format!("Predicted {name}"))));
    let data_table = DataTable {
        headings: headings.collect(),
        rows: confusion.counts.iter().enumerate().map(line).collect(),
    };
    let title = match (classes.names.len(), is_interactive) {
        _ if partition.model.ignores_threshold() => "Confusion matrix of the majority class".into(),
        (2, true) => format!("Confusion matrix at a cut-off of {}", format_short(*threshold)),
        (2, false) => format!("Pinned at a cut-off of {}", format_short(*threshold)),
        _ => "Confusion matrix".into(),
    };
    let percentage_note = if context.options.shows_percentages { " Each row adds up to 100%." } else { "" };
    let baseline_note = match partition.model.ignores_threshold() {
        true => " This baseline predicts the majority class at any cut-off.",
        false => "",
    };
    let help = match classes.names.len() {
        2 => {
            "TP and TN are true positives and true negatives: correct predictions. FP (false positive) is a negative case that is predicted positive, and FN (false negative) is a positive case that is predicted negative."
        }
        _ => "The diagonal holds the correct predictions.",
    };
    let id = if is_interactive { CardId::ConfusionMatrix } else { CardId::PinnedConfusionMatrix };
    let click = if is_interactive { " Click a cell to list its rows." } else { "" };
    let card = Card::new(
        id,
        title,
        format!("{} on {}.{baseline_note}{percentage_note}{click}", partition.name, partition.rows_label),
        Content::Table(data_table),
    );
    Card { help: help.into(), ..card }
}

fn build_scores_card(
    context: &ViewContext,
    classes: &Classes,
    matrices: &[(f64, Confusion)],
    uses_threshold: bool,
) -> Card {
    let is_binary = classes.names.len() == 2;
    let names = (
        Heading::text("Metric"),
        Metric::THRESHOLD_DEPENDENT.map(|metric| Cell::text(metric.label())).to_vec(),
    );
    let column = |(threshold, confusion): &(f64, Confusion)| {
        let heading =
            if uses_threshold { format!("At {}", format_short(*threshold)) } else { "Score".into() };
        (
            Heading::number(heading),
            compute_confusion_metrics(confusion)
                .map(|(metric, value)| Cell::number(value, build_metric_formatter(metric, value)))
                .collect(),
        )
    };
    let mut caption = match is_binary {
        true => format!(
            "Sensitivity is the true positive rate, and specificity the true negative rate. Positive class: \"{}\".",
            classes.event_name()
        ),
        false => "Each row is assigned its most probable class. Sensitivity, specificity, precision and F1 are macro-averaged.".into(),
    };
    let is_resampled = context.options.resolve_partition(context.results) == Partition::Resampled;
    if is_resampled
        && context.results.models.values().any(|model| !model.folds.is_empty())
        && context.results.rows.resamples > 1
    {
        caption += " These scores pool the resamples, whereas the Overview averages them.";
    }
    Card::new(
        CardId::Scores,
        "Scores",
        caption,
        Content::Table(DataTable::from_columns(
            [names].into_iter().chain(matrices.iter().map(column)).collect(),
        )),
    )
}

fn build_roc_card(
    context: &ViewContext,
    partition: &PartitionPredictions,
    classes: &Classes,
    scored: &ClassPredictions,
    matrices: &[(f64, Confusion)],
) -> Card {
    let mut builder = create_roc_chart(context);
    for (class, colour) in select_curve_classes(context, partition.name, classes) {
        add_curve(
            &mut builder,
            &classes.names[class],
            compute_roc_curve(partition, scored, class).into_iter(),
            colour,
        );
    }
    if scored.class_count > 2 {
        return builder.into_card(
            CardId::Roc,
            "ROC curves",
            "Each curve compares one class with all the others.",
        );
    }
    for ((threshold, confusion), symbol) in
        matrices.iter().zip([MarkerSymbol::Circle, MarkerSymbol::DiamondOpen])
    {
        let point = build_scatter_trace(
            vec![confusion.compute_specificity().map(|specificity| 1.0 - specificity)],
            vec![confusion.compute_sensitivity()],
        );
        let marker = Marker::new().size(12).symbol(symbol).color(context.theme.foreground);
        builder.add_trace(
            point.mode(Mode::Markers).marker(marker).name(format!("Cut-off {}", format_short(*threshold))),
        );
    }
    builder.into_card(
        CardId::Roc,
        "ROC curve",
        "A lower cut-off gives more true positives and more false positives.",
    )
}

/// Computes the ROC curve and caches the last result: it sorts all rows and does not depend on the threshold.
fn compute_roc_curve(
    partition: &PartitionPredictions,
    scored: &ClassPredictions,
    class: usize,
) -> Vec<(f64, f64)> {
    type CacheEntry = (([u64; 2], usize, usize), Vec<(f64, f64)>);
    thread_local!(static LATEST: RefCell<Option<CacheEntry>> = const { RefCell::new(None) });
    let hashes =
        [partition.actual, partition.predicted].map(|values| hash_bytes(bytemuck::cast_slice(values)));
    let key = (hashes, scored.event, class);
    LATEST.with_borrow_mut(|cache| {
        cache.take_if(|entry| entry.0 != key);
        cache
            .get_or_insert_with(|| {
                (key, downsample_curve(scored.rank_rows(class, None).iter_roc_curve()).collect())
            })
            .1
            .clone()
    })
}

fn build_cell_rows_card(
    context: &ViewContext,
    partition: &PartitionPredictions,
    classes: &Classes,
    (actual, predicted): (usize, usize),
    threshold: f64,
) -> Card {
    let scored = create_class_predictions(classes, partition.actual, partition.predicted);
    let is_inside = |&row: &usize| {
        partition.actual[row] as usize == actual && scored.predict_class(row, threshold) == predicted
    };
    let inside = (0..partition.actual.len()).filter(is_inside).collect_vec();
    let (listed, class) = (
        &inside[..inside.len().min(MAX_ROWS)],
        if scored.class_count == 2 { classes.event } else { predicted },
    );
    let probabilities = listed.iter().map(|&row| {
        Cell::number(Some(scored.get_probability(row, class)), |probability| format!("{probability:.3}"))
    });
    let probability_column =
        (Heading::number(format!("Probability of {}", classes.names[class])), probabilities.collect());
    let title = format!(
        "{}: actual {}, predicted {}",
        pluralize(inside.len(), if partition.has_repeats { "prediction" } else { "row" }),
        classes.names[actual],
        classes.names[predicted]
    );
    let caption =
        if inside.len() > MAX_ROWS { format!("The first {MAX_ROWS} are listed.") } else { String::new() };
    Card::new(
        CardId::CellRows,
        title,
        caption,
        Content::Table(build_rows_table(context, partition, listed, vec![probability_column])),
    )
    .with_full_width()
}
