use holdout_protocol::explain::{Importance, PermutationImportance};
use holdout_stats::Moments;
use itertools::Itertools;

use super::{ExplanationContext, build_group_cell, choose_format, describe_skipped_fits, format_signed};
use crate::figure::FigureBuilder;
use crate::numbers::build_metric_formatter;
use crate::{Card, CardId, Cell, Content, DataTable, Heading};

const MAX_PLOTTED_FEATURES: usize = 15;

pub(super) fn build_cards(context: &ExplanationContext, importance: &Importance) -> Vec<Card> {
    let (Importance { basis, metric, score, groups }, model) = (importance, context.model);
    let Some(first) = groups.first() else { return Vec::new() };
    let format = choose_format(groups.iter().map(|entry| entry.importance), 4);
    let std_dev = |entry: &PermutationImportance| Moments::from_values(&entry.shuffles).compute_std_dev();
    let change = format!("{} in {}", if metric.is_error() { "Increase" } else { "Decrease" }, metric.label());
    let format_score = build_metric_formatter(*metric, [*score]);
    let shuffled_score = |entry: &PermutationImportance| score + metric.as_loss(entry.importance);

    let mut builder = FigureBuilder::new(context.theme, &format!("{change} when shuffled"), "");
    let bars = groups.iter().take(MAX_PLOTTED_FEATURES);
    let bars = bars.map(|entry| {
        (entry.group.name.as_str(), entry.importance, context.colour, format_signed(format, entry.importance))
    });
    builder.add_bars(&bars.collect_vec());
    let title = match first.importance > std_dev(first) {
        true => format!(
            "{model} relies most on {}: shuffling it changes {} from {} to {}",
            first.group.name,
            metric.label(),
            format_score(*score),
            format_score(shuffled_score(first))
        ),
        false => format!("No feature is clearly important to {model}"),
    };
    let grouped = groups.iter().any(|entry| entry.group.features.len() > 1);
    let caption = format!(
        "Permutation importance: each feature is shuffled {} times among {}, and the model is scored again.{} Correlated features can substitute for each other, which lowers the importance of each.{}",
        first.shuffles.len(),
        context.describe_sample(basis),
        if grouped { " The lags and rolling windows of one series are shuffled together." } else { "" },
        describe_skipped_fits(basis),
    );

    let column =
        |label: &str, value: &dyn Fn(&PermutationImportance) -> f64, format_value: &dyn Fn(f64) -> String| {
            (
                Heading::number(label),
                groups.iter().map(|entry| Cell::number(Some(value(entry)), format_value)).collect_vec(),
            )
        };
    let data_table = DataTable::from_columns(vec![
        (Heading::text("Feature"), groups.iter().map(|entry| build_group_cell(&entry.group)).collect()),
        column(&change, &|entry| entry.importance, &|value| format.format_value(value)),
        column("Standard deviation", &std_dev, &|value| format.format_value(value)),
        column(&format!("{} when shuffled", metric.label()), &shuffled_score, &format_score),
    ]);
    let table_caption = "The standard deviation is over the shuffles. A negative importance means that the model scored better with the feature shuffled.";
    vec![
        builder.into_card(CardId::Importance, title, caption).with_full_width(),
        Card::new(
            CardId::ImportanceTable,
            "Permutation importance",
            table_caption,
            Content::Table(data_table),
        )
        .with_full_width(),
    ]
}
