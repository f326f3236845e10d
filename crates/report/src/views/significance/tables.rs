//! One table for each kind of test.

use holdout_spec::{Alternative, Comparison, DirectionKind, DirectionTest, Results, TestResult};
use itertools::Itertools;

use super::{describe_test, format_confidence, format_level, get_loss_name};
use crate::numbers::{Format, format_percent, format_probability};
use crate::views::ViewContext;
use crate::{Card, CardId, Cell, Content, DataTable, Heading};

/// Builds a table with text, numeric and optional `last` headings. Returns `None` if `rows` is empty.
fn build_table(texts: &[&str], numbers: &[&str], last: &str, rows: Vec<Vec<Cell>>) -> Option<DataTable> {
    let headings = texts
        .iter()
        .map(|&label| Heading::text(label))
        .chain(numbers.iter().map(|&label| Heading::number(label)));
    let headings = headings.chain((!last.is_empty()).then(|| Heading::text(last))).collect();
    (!rows.is_empty()).then_some(DataTable { headings, rows })
}

const TEST_HEADINGS: [&str; 3] = ["Statistic", "p", "Holm-adjusted p"];

/// Builds the cells for [`TEST_HEADINGS`], followed by the result of `interpret`, which receives whether the test
/// rejects.
fn build_test_cells(
    results: &Results,
    test: Option<TestResult>,
    interpret: impl Fn(bool) -> Cell,
) -> [Cell; 4] {
    let is_significant = test.is_some_and(|test| test.p_adjusted < results.compare.level);
    [
        Cell::number(test.map(|test| test.statistic), |statistic| {
            Format::from_values([1.0], 3).format_value(statistic)
        }),
        Cell::number(test.map(|test| test.p_value), format_probability),
        Cell::number(test.map(|test| test.p_adjusted), format_probability).with_emphasis(is_significant),
        interpret(is_significant).with_emphasis(is_significant),
    ]
}

type Pair<'a> = (&'a str, &'a str, &'a Comparison);

pub fn build_pairs_table<'a>(
    context: &ViewContext,
    pairs: impl Iterator<Item = Pair<'a>>,
) -> Option<DataTable> {
    let row = |(model, other, comparison): Pair| {
        let test = build_test_cells(context.results, comparison.dm, |is_significant| {
            build_interpretation_cell(comparison, is_significant, context.results.compare.alternative)
        });
        [context.build_name_cell(model), Cell::text(other)].into_iter().chain(test).collect()
    };
    build_table(&["Model", "Compared with"], &TEST_HEADINGS, "Conclusion", pairs.map(row).collect())
}

fn build_interpretation_cell(
    comparison: &Comparison,
    is_significant: bool,
    alternative: Alternative,
) -> Cell {
    let Some(test) = comparison.dm else { return Cell::text(comparison.warning.clone().unwrap_or_default()) };
    let text = match (is_significant, test.statistic < 0.0, alternative) {
        (true, true, _) => "Significantly better",
        (true, false, _) => "Significantly worse",
        (false, false, Alternative::Less) => "No better",
        (false, true, Alternative::Greater) => "No worse",
        (false, ..) => "Not significant",
    };
    Cell {
        annotation: comparison.warning.as_ref().map_or("", |_| "Bartlett weights").into(),
        ..Cell::text(text)
    }
}

fn iter_baseline_pairs(results: &Results) -> impl Iterator<Item = Pair<'_>> {
    let pairs = results.compare.baselines.iter().cartesian_product(results.rank_models());
    pairs.filter_map(|(baseline, (name, _))| {
        Some((name, baseline.as_str(), results.comparisons.get(name)?.get(baseline)?))
    })
}

pub fn build_baseline_tests_card(context: &ViewContext) -> Option<Card> {
    let results = context.results;
    let title = format!("Tests against the baselines: {} p-values", describe_test(results));
    let caption = format!(
        "A negative statistic means that the model's loss is lower than the baseline's. One of many models may win by chance, so the conclusion uses Holm's adjustment over all tests against the same baseline, at the {} level.",
        format_level(results)
    );
    let data_table = build_pairs_table(context, iter_baseline_pairs(results))?;
    Some(Card::new(CardId::BaselineTests, title, caption, Content::Table(data_table)).with_full_width())
}

pub fn build_relative_errors_card(context: &ViewContext) -> Option<Card> {
    let row = |(model, baseline, comparison): Pair| {
        let relative = comparison.relative?;
        let ratio_cells = [relative.rmse, relative.mae, relative.r2].map(|ratio| {
            Cell::number(Some(ratio), |value| Format::from_values([0.1], 3).format_value(value))
        });
        Some([context.build_name_cell(model), Cell::text(baseline)].into_iter().chain(ratio_cells).collect())
    };
    let rows = iter_baseline_pairs(context.results).filter_map(row).collect();
    let data_table =
        build_table(&["Model", "Compared with"], &["RMSE ratio", "MAE ratio", "Out-of-sample R²"], "", rows)?;
    let caption = "A ratio below 1 means a smaller error than the baseline's. The R² is the proportion of the baseline's squared \
                   error that the model removes.";
    Some(
        Card::new(CardId::RelativeErrors, "Relative errors", caption, Content::Table(data_table))
            .with_full_width(),
    )
}

pub fn build_confidence_set_card(context: &ViewContext) -> Option<Card> {
    let results = context.results;
    let set = results.significance.as_ref()?.best_set.as_ref()?;
    let row = |(name, &p): (&String, &f64)| {
        let is_in = set.models.contains(name);
        let membership = Cell::text(if is_in { "In the set" } else { "Excluded" }).with_emphasis(is_in);
        vec![context.build_name_cell(name), Cell::number(Some(p), format_probability), membership]
    };
    let data_table = build_table(&["Model"], &["p"], "Conclusion", set.p_values.iter().map(row).collect())?;
    let blocks = if set.block > 1 { format!(", in blocks of {} rows", set.block) } else { String::new() };
    let caption = format!(
        "With {} confidence, the set contains the model with the lowest expected {}. It is computed from {}{blocks}.",
        format_confidence(results),
        get_loss_name(results),
        holdout_spec::text::pluralize(results.compare.bootstrap_count(), "bootstrap sample"),
    );
    Some(
        Card::new(CardId::ConfidenceSet, "Model confidence set", caption, Content::Table(data_table))
            .with_full_width(),
    )
}

pub fn build_clark_west_card(context: &ViewContext) -> Option<Card> {
    let mut rows = Vec::new();
    for (larger, tests) in &context.results.significance.as_ref()?.clark_west {
        for (smaller, &test) in tests {
            let interpret = |is_significant| {
                Cell::text(if is_significant { "The extra terms help" } else { "Not significant" })
            };
            let test = build_test_cells(context.results, Some(test), interpret);
            rows.push(
                [context.build_name_cell(larger), Cell::text(smaller)].into_iter().chain(test).collect(),
            );
        }
    }
    let data_table = build_table(&["Model", "Nested model"], &TEST_HEADINGS, "Conclusion", rows)?;
    let caption = "When one model is nested in another, estimating the extra terms adds noise to the larger model's forecasts. This one-sided test corrects the squared errors for that noise, and asks whether the extra terms have predictive value.";
    Some(
        Card::new(
            CardId::ClarkWestTests,
            "Clark-West tests of nested models",
            caption,
            Content::Table(data_table),
        )
        .with_full_width(),
    )
}

pub fn build_direction_cards(context: &ViewContext) -> Vec<Card> {
    let row = |(name, direction): (&String, &DirectionTest)| {
        let interpret = |is_significant| {
            Cell::text(if is_significant { "Better than chance" } else { "Not significant" })
        };
        let rate_cells =
            [direction.hits, direction.by_chance].map(|rate| Cell::number(Some(rate), format_percent));
        [context.build_name_cell(name)]
            .into_iter()
            .chain(rate_cells)
            .chain(build_test_cells(context.results, Some(direction.test), interpret))
            .collect()
    };
    let mut cards = Vec::new();
    for (kind, tests) in
        context.results.significance.iter().flat_map(|significance| &significance.pesaran_timmermann)
    {
        let (title, question) = match kind {
            DirectionKind::Change => (
                "rise or fall",
                "The test asks whether the model predicts a rise or a fall from the latest value. Even the mean forecast does so on pure noise.",
            ),
            DirectionKind::Sign => {
                ("above or below zero", "The test asks whether the model predicts the sign of the target.")
            }
            DirectionKind::Class => (
                "positive or negative class",
                "The test asks whether the predicted class is associated with the actual class.",
            ),
        };
        let caption = format!(
            "{question} \"By chance\" is the expected accuracy of the same predictions in a random order. A model whose prediction never changes cannot be tested."
        );
        let numbers = [&["Correct", "By chance"][..], &TEST_HEADINGS].concat();
        cards.extend(build_table(&["Model"], &numbers, "Conclusion", tests.iter().map(row).collect()).map(
            |listing| {
                Card::new(
                    CardId::DirectionTests,
                    format!("Pesaran-Timmermann tests: {title}"),
                    caption,
                    Content::Table(listing),
                )
                .with_full_width()
            },
        ));
    }
    cards
}
