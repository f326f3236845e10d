//! Significance tests of the differences between models.

mod intervals;
mod pairs;
mod tables;

use holdout_evaluation::compute_losses;
use holdout_spec::{Alternative, Results};

use super::forecasts::compute_cumulative_sum;
use super::{MAX_LINES, ViewContext};
use crate::numbers::format_short;
use crate::{Card, CardId};

pub fn build_cards(context: &ViewContext) -> Vec<Card> {
    let period_context = context.with_selected_period();
    let mut cards = Vec::from_iter(intervals::build_chart_card(&period_context));
    let pair_cards = pairs::build_selected_pair_cards(context);
    let matrix = pairs::build_matrix_card(&period_context).map(|card| period_context.label_period(card));
    match pair_cards {
        Some([summary, cumulative, differential]) if cards.is_empty() => {
            cards.extend(
                [cumulative, summary].into_iter().chain(matrix).chain([differential.with_full_width()]),
            );
        }
        Some([summary, cumulative, differential]) => {
            cards.extend([summary].into_iter().chain(matrix).chain([differential, cumulative]));
        }
        None => cards.extend(matrix),
    }
    cards.extend(build_table_cards(&period_context).map(|card| period_context.label_period(card)));
    cards.extend(
        context
            .results
            .compare
            .baselines
            .iter()
            .filter_map(|baseline| build_cumulative_loss_card(context, baseline)),
    );
    if cards.is_empty() {
        cards.push(Card::empty("A significance test needs two models that have finished."));
    }
    cards
}

/// Builds the cards for terminal output, which lists the pairs instead of showing the matrix.
pub fn build_terminal_cards(context: &ViewContext) -> impl Iterator<Item = Card> {
    pairs::build_list_card(context).into_iter().chain(build_table_cards(context))
}

fn build_table_cards(context: &ViewContext) -> impl Iterator<Item = Card> + use<> {
    let all = [
        tables::build_confidence_set_card(context),
        tables::build_baseline_tests_card(context),
        tables::build_relative_errors_card(context),
        intervals::build_scores_card(context),
        intervals::build_differences_card(context),
        tables::build_clark_west_card(context),
    ];
    all.into_iter().flatten().chain(tables::build_direction_cards(context))
}

/// Returns the name of the per-row loss that the tests use.
pub fn get_loss_name(results: &Results) -> &'static str {
    results.compare.loss.name(results.target.classes.is_some())
}

/// `one-sided Diebold-Mariano`
pub fn describe_test(results: &Results) -> String {
    let side = if results.compare.alternative == Alternative::TwoSided { "two-sided" } else { "one-sided" };
    format!("{side} {}", if results.evaluation.is_table { "paired t-test" } else { "Diebold-Mariano" })
}

/// Describes how one model's loss relates to another's under the alternative hypothesis.
pub fn describe_alternative(results: &Results) -> &'static str {
    match results.compare.alternative {
        Alternative::Less => "lower than",
        Alternative::Greater => "higher than",
        Alternative::TwoSided => "different from",
    }
}

/// `5%`
fn format_level(results: &Results) -> String {
    format_short(100.0 * results.compare.level) + "%"
}

/// `95%`
pub fn format_confidence(results: &Results) -> String {
    format_short(100.0 - 100.0 * results.compare.level) + "%"
}

fn build_cumulative_loss_card(context: &ViewContext, baseline: &str) -> Option<Card> {
    let (ranked, times, loss) =
        (context.results.rank_models(), context.collect_test_times(), context.results.compare.loss);
    // With only two models, this chart would duplicate the cumulative sum of the selected pair.
    let is_informative = ranked.len() > 2 && !context.results.evaluation.is_table;
    let (_, baseline_results) = ranked.iter().find(|(name, _)| *name == baseline && is_informative)?;
    let baseline_losses = compute_losses(context.results, baseline_results, loss);
    let mut builder = context.create_brushable_chart("Cumulative loss differential");
    let (models, note) = context.select_top_models(MAX_LINES);
    for (name, model) in models.iter().filter(|(name, _)| *name != baseline) {
        let rows = baseline_losses.iter().zip(compute_losses(context.results, model, loss));
        let excess =
            compute_cumulative_sum(rows.map(|(baseline_loss, model_loss)| model_loss - baseline_loss));
        builder.add_series(name, &times, &excess, context.get_stroke(name));
    }
    builder.y = builder.y.zero_line(true).zero_line_color(context.theme.muted);
    builder.layout = builder.layout.show_legend(true);
    Some(builder.into_card(
        CardId::CumulativeLossAgainstBaseline,
        format!("Cumulative loss relative to {baseline}"),
        format!("Each model's loss minus that of {baseline}, summed over time. Below zero, the model is ahead.{note}"),
    ))
}
