//! The matrix of pairwise model comparisons, and the details of the selected pair.

use holdout_evaluation::compute_losses;
use holdout_spec::text::pluralize;
use holdout_spec::{Alternative, Comparison, Results, SignificanceTests};
use itertools::Itertools;

use super::{
    describe_alternative, describe_test, format_confidence, format_level, get_loss_name, intervals, tables,
};
use crate::figure::FigureBuilder;
use crate::numbers::{Format, format_p_value, format_probability, format_short};
use crate::traces::Stroke;
use crate::views::ViewContext;
use crate::views::forecasts::compute_cumulative_sum;
use crate::{Card, CardId, Cell, Content, DataTable, Heading};

/// Returns the models that have pairwise tests, best first.
fn list_paired_models(results: &Results) -> Vec<&str> {
    results
        .significance
        .iter()
        .flat_map(|significance| significance.pairs.keys())
        .map(String::as_str)
        .collect()
}

fn get_comparison<'a>(results: &'a Results, model: &str, other: &str) -> Option<&'a Comparison> {
    results.significance.as_ref()?.pairs.get(model)?.get(other)
}

pub fn build_matrix_card(context: &ViewContext) -> Option<Card> {
    let (results, names) = (context.results, list_paired_models(context.results));
    let cell = |model: &str, other: &str| {
        let Some(comparison) = get_comparison(results, model, other) else { return Cell::default() };
        let selection = results.models.get_index_of(model).zip(results.models.get_index_of(other));
        let Some(test) = comparison.dm else { return Cell { selection, ..Cell::text("no test") } };
        let is_significant = test.p_adjusted < results.compare.level;
        let side = if test.statistic < 0.0 { "better, " } else { "worse, " };
        let format_p = |p| format!("{}{}", if is_significant { side } else { "" }, format_probability(p));
        let annotation = format!("adj. {}", format_probability(test.p_adjusted));
        Cell { selection, annotation, ..Cell::number(Some(test.p_value), format_p) }
            .with_emphasis(is_significant)
    };
    let row = |&model: &&str| {
        [context.build_name_cell(model)]
            .into_iter()
            .chain(names.iter().map(|other| cell(model, other)))
            .collect()
    };
    let headings =
        [Heading::text("Model")].into_iter().chain(names.iter().map(|&name| Heading::number(name)));
    let data_table = DataTable { headings: headings.collect(), rows: names.iter().map(row).collect() };
    let truncation_note = if results.rank_models().len() > names.len() {
        format!(" The best {} models are shown.", SignificanceTests::MAX_PAIRED_MODELS)
    } else {
        String::new()
    };
    let caption = format!(
        "The alternative hypothesis is that the {} of the row's model is {} that of the column's model. Each cell shows \
         the raw p-value and, below it, the Holm-adjusted p-value over all pairs. Click a cell to compare that pair.{truncation_note}",
        get_loss_name(results),
        describe_alternative(results),
    );
    let title = format!("All pairs: {} p-values", describe_test(results));
    (!names.is_empty()).then(|| {
        Card::new(CardId::PairwiseTests, title, caption, Content::Table(data_table)).with_full_width()
    })
}

/// Lists all pairwise tests. Returns `None` if the baseline tests already cover every pair.
pub fn build_list_card(context: &ViewContext) -> Option<Card> {
    let (results, names) = (context.results, list_paired_models(context.results));
    let is_two_sided = results.compare.alternative == Alternative::TwoSided;
    let pairs = (0..names.len()).cartesian_product(0..names.len()).filter(|(a, b)| a < b || !is_two_sided);
    let pairs =
        pairs.filter_map(|(a, b)| Some((names[a], names[b], get_comparison(results, names[a], names[b])?)));
    let data_table = tables::build_pairs_table(context, pairs)
        .filter(|_| names.len() > 2 || results.comparisons.is_empty())?;
    Some(Card::new(
        CardId::PairwiseTests,
        format!("All pairs: {} p-values", describe_test(results)),
        "",
        Content::Table(data_table),
    ))
}

/// Builds the interpretation of the selected pair's test, and the charts of its cumulative and per-row loss
/// differential.
pub fn build_selected_pair_cards(context: &ViewContext) -> Option<[Card; 3]> {
    let (period_context, results) = (context.with_selected_period(), context.results);
    let pair = context.options.resolve_model_pair(period_context.results)?;
    let get_name = |index| Some(period_context.results.models.get_index(index)?.0.as_str());
    let (model, other) = (get_name(pair.0)?, get_name(pair.1)?);
    let comparison = get_comparison(period_context.results, model, other)?;
    let sentences = Content::Sentences(describe_comparison(period_context.results, model, other, comparison));
    let summary = Card::new(CardId::SelectedPair, format!("{model} against {other}"), "", sentences);

    let [model_losses, other_losses] =
        [model, other].map(|name| compute_losses(results, &results.models[name], results.compare.loss));
    let differences = model_losses
        .iter()
        .zip(other_losses)
        .map(|(model_loss, other_loss)| model_loss - other_loss)
        .collect_vec();
    let chart = |axis: &str, values: &[f64], width| {
        let stroke = Stroke::solid(context.get_colour(model), width);
        let mut builder = if results.evaluation.is_table {
            let mut builder = FigureBuilder::new(context.theme, "Test row", axis);
            builder.add_line(axis, |index| index + 1, values, stroke);
            builder
        } else {
            let mut builder = context.create_brushable_chart(axis);
            builder.add_series(axis, &context.collect_test_times(), values, stroke);
            builder
        };
        builder.y = builder.y.zero_line(true).zero_line_color(context.theme.muted);
        builder.height = 250;
        builder
    };
    let differential = chart("Loss differential", &differences, 1.4).into_card(
        CardId::LossDifferential,
        "Loss differential",
        format!("The loss of {model} minus that of {other}. Below zero, {model} was more accurate."),
    );
    let cumulative = chart("Cumulative difference", &compute_cumulative_sum(differences.iter().copied()), 2.0).into_card(
        CardId::CumulativeLossDifferential,
        "Cumulative loss differential",
        format!("A steady decline means that {model} is consistently more accurate than {other}. A single drop comes from one prediction."),
    );
    Some([period_context.label_period(summary), cumulative, differential])
}

fn describe_comparison(results: &Results, model: &str, other: &str, comparison: &Comparison) -> Vec<String> {
    let Some(test) = comparison.dm else { return comparison.warning.iter().cloned().collect() };
    let (is_ahead, loss) = (test.statistic < 0.0, get_loss_name(results));
    let (leader, level) = (if is_ahead { model } else { other }, format_level(results));
    let conclusion = match (test.p_adjusted < results.compare.level, is_ahead, results.compare.alternative) {
        (true, ..) => format!(
            "{model} is significantly {} than {other} at the {level} level.",
            if is_ahead { "better" } else { "worse" }
        ),
        (_, false, Alternative::Less) => format!("{model} did no better than {other}."),
        (_, true, Alternative::Greater) => format!("{model} did no worse than {other}."),
        _ => format!("{leader} did better, but the difference is not significant at the {level} level."),
    };
    let means = [model, other].map(|name| {
        holdout_stats::compute_mean(&compute_losses(results, &results.models[name], results.compare.loss))
    });
    let [model_mean, other_mean] = means.map(|mean| Format::from_values(means, 4).format_value(mean));
    let unit = if results.evaluation.is_table { "test row" } else { results.target.frequency.unit() };
    let mut sentences = vec![
        conclusion,
        format!(
            "Over {}, the {}{loss} was {model_mean} for {model} and {other_mean} for {other}.",
            pluralize(results.rows.test, unit),
            if results.target.classes.is_some() { "" } else { "mean " },
        ),
        format!(
            "The {} statistic is {}, with {} (Holm-adjusted over all pairs, {}).",
            describe_test(results),
            format_short(test.statistic),
            format_p_value(test.p_value),
            format_p_value(test.p_adjusted),
        ),
    ];
    let against_baseline = results.comparisons.get(model).and_then(|comparisons| comparisons.get(other)?.dm);
    sentences.extend(
        against_baseline.filter(|baseline_test| baseline_test.p_adjusted != test.p_adjusted).map(
            |baseline_test| {
                format!(
                    "The Overview adjusts only over the tests against this baseline, which gives {}.",
                    format_p_value(baseline_test.p_adjusted)
                )
            },
        ),
    );
    sentences.extend(comparison.warning.clone());
    let Some(significance) = &results.significance else { return sentences };
    for (larger, smaller) in [(model, other), (other, model)] {
        sentences.extend(significance.clark_west.get(larger).and_then(|tests| tests.get(smaller)).map(|test| {
            format!(
                "{} is nested in {larger}, so this test is conservative. The Clark-West test corrects for that, and gives {}.",
                smaller,
                format_p_value(test.p_value)
            )
        }));
    }
    let metric = results.metrics[0];
    sentences.extend(
        significance.differences.get(model).and_then(|differences| differences.get(other)?.get(&metric)).map(
            |interval| {
                let [estimate, range] = intervals::format_difference(metric, *interval);
                format!(
                    "The difference in {} is {estimate}, with a {} confidence interval of {range}.",
                    metric.label(),
                    format_confidence(results)
                )
            },
        ),
    );
    sentences
}
