//! The structure of the first test fit of a tree, forest or boosted model.

mod boosting;
mod diagram;

use holdout_spec::text::{format_thousands, pluralize};
use holdout_spec::{Branch, Metric, ModelResults, OutOfBag, TreeResults};
use itertools::Itertools;

use super::ViewContext;
use crate::figure::FigureBuilder;
use crate::numbers::build_metric_formatter;
use crate::{Card, CardId, Cell, Content, DataTable, Heading};

const MAX_BARS: usize = 15;

pub fn supports_model(model: &ModelResults) -> bool {
    model.trees.is_some()
}

pub fn build_cards(context: &ViewContext) -> Vec<Card> {
    let Some((name, model, trees)) =
        context.get_focused_model().and_then(|(name, model)| Some((name, model, model.trees.as_ref()?)))
    else {
        return vec![Card::empty("No tree, forest or boosted model has been tested.")];
    };
    let mut cards = Vec::from_iter(context.build_transform_notice());
    cards.extend(trees.drawing.as_ref().map(|root| build_tree_card(context, name, root)));
    cards.extend(
        trees
            .out_of_bag
            .iter()
            .flat_map(|out_of_bag| build_out_of_bag_cards(context, name, model, out_of_bag)),
    );
    cards.extend(trees.boosting.iter().flat_map(|rounds| boosting::build_cards(context, name, rounds)));
    cards.extend(build_importance_card(context, name, trees));
    super::move_first_chart_to_front(cards)
}

fn build_tree_card(context: &ViewContext, name: &str, root: &Branch) -> Card {
    let Some(first) = root.children.first().and_then(|child| child.when.as_ref()) else {
        let caption = "No split improved the fit enough to be kept, so the tree makes the same prediction for every row.";
        return Card::new(
            CardId::Tree,
            format!("{name} is a single leaf"),
            caption,
            diagram::build_tree_diagram(context, name, root),
        )
        .with_full_width();
    };
    let title =
        format!("{name} has {} leaves, and splits first on {}", format_thousands(root.leaves), first.feature);
    let caption = match context.results.target.classes {
        Some(_) => {
            "Start at the root and follow the conditions that a row meets. Each node shows the majority class of its training rows and that class's proportion."
        }
        None => {
            "Start at the root and follow the conditions that a row meets. Each node shows the mean target of its training rows. A leaf's mean is the prediction."
        }
    };
    Card::new(CardId::Tree, title, caption, diagram::build_tree_diagram(context, name, root))
        .with_full_width()
}

fn build_out_of_bag_cards(
    context: &ViewContext,
    name: &str,
    model: &ModelResults,
    bag: &OutOfBag,
) -> Vec<Card> {
    let metric = context.results.metrics[0];
    let mut builder = FigureBuilder::new(context.theme, "Trees", &format!("Out-of-bag {}", metric.label()));
    let scores = bag.curve.iter().map(|point| point.1).collect_vec();
    builder.add_line(name, |index| bag.curve[index].0, &scores, context.get_stroke(name));
    let title = bag.metrics.get(&metric).map_or("Out-of-bag score".into(), |&score| {
        format!(
            "The out-of-bag {} is {}",
            crate::numbers::format_metric_name(metric),
            build_metric_formatter(metric, [score])(score)
        )
    });
    let caveat = match context.results.evaluation.is_table {
        true => "Once the line is flat, more trees change little.",
        false => "In a time series those trees have seen later data, so this score can be very optimistic.",
    };
    let caption = format!(
        "Each of {} is predicted by the trees whose bootstrap sample did not include it. {caveat}",
        pluralize(bag.rows, "training row")
    );

    let row = |metric: &Metric| {
        let resampled = model.resampled.get(metric).map(|estimate| &estimate.mean);
        let scores = [model.train.get(metric), bag.metrics.get(metric), resampled, model.test.get(metric)];
        let format_score = build_metric_formatter(*metric, scores.into_iter().flatten().copied());
        [Cell::text(metric.label())]
            .into_iter()
            .chain(scores.map(|score| Cell::number(score.copied(), &format_score)))
            .collect()
    };
    let parts = ["Training", "Out of bag", "Validation", "Test"].map(Heading::number);
    let headings = [Heading::text("Metric")].into_iter().chain(parts).collect();
    let data_table = DataTable { headings, rows: context.results.metrics.iter().map(row).collect() };
    let table_caption =
        "A forest fits its training set almost perfectly, so its training score is uninformative.";
    vec![
        builder.into_card(CardId::OutOfBagCurve, title, caption),
        Card::new(
            CardId::OutOfBagScores,
            "Out-of-bag and other scores",
            table_caption,
            Content::Table(data_table),
        ),
    ]
}

fn build_importance_card(context: &ViewContext, name: &str, trees: &TreeResults) -> Option<Card> {
    let (first, _) = trees.importance.first()?;
    let bar = |(feature, &fraction): (_, &f64)| {
        (
            String::as_str(feature),
            100.0 * fraction,
            context.get_colour(name),
            format!("{:.1}%", 100.0 * fraction),
        )
    };
    let mut builder = FigureBuilder::new(context.theme, "Share of the total gain (%)", "");
    builder.add_bars(&trees.importance.iter().take(MAX_BARS).map(bar).collect_vec());
    let gain = match (&trees.boosting, &context.results.target.classes) {
        (_, None) => "squared error",
        (None, Some(_)) => "Gini impurity",
        (Some(_), Some(_)) => "log loss",
    };
    let caption = format!(
        "The gain is the reduction in training {gain} from a feature's splits. The splits use {}. This measure is biased towards features with many distinct values.",
        pluralize(trees.importance.len(), "feature"),
    );
    Some(
        builder
            .into_card(
                CardId::SplitGain,
                format!("Split importance: {name} gains the most from {first}"),
                caption,
            )
            .with_full_width(),
    )
}
