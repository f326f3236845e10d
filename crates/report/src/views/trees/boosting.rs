//! A boosted model, tree by tree.

use holdout_spec::text::{format_thousands, pluralize};
use holdout_spec::{BoostingHistory, BoostingRound};
use itertools::Itertools;
use plotly::layout::HoverMode;

use super::diagram;
use crate::figure::FigureBuilder;
use crate::numbers::format_short;
use crate::traces::Stroke;
use crate::views::ViewContext;
use crate::views::probabilities::get_class_colour;
use crate::{Card, CardId};

pub fn build_cards(context: &ViewContext, name: &str, rounds: &BoostingHistory) -> Vec<Card> {
    let step = &rounds.steps[context.options.resolve_round(rounds)];
    let classes = context.results.target.classes.as_ref();
    let (noun, loss) = match classes.map(|classes| classes.names.len()) {
        None => ("tree", "RMSE"),
        Some(2) => ("tree", "log loss"),
        Some(_) => ("round", "log loss"),
    };
    let mut cards = vec![
        build_residuals_card(context, name, rounds, step, [noun, loss]),
        build_learning_curve_card(context, name, rounds, step, [noun, loss]),
    ];
    cards.extend(step.tree.as_ref().map(|root| {
        let adds = match classes.map(|classes| &classes.names[..]) {
            None => "the predictions for its rows. The value is their mean residual times the learning rate"
                .into(),
            Some([_, second]) => format!("the log odds of {second} for its rows"),
            Some(names) => {
                format!("the score of {} for its rows. Each other class has its own tree", names[0])
            }
        };
        let title = format!("Contribution of {noun} {}", format_thousands(step.number));
        Card::new(
            CardId::BoostedTree,
            title,
            format!("Each leaf adds its value to {adds}."),
            diagram::build_boosted_diagram(root),
        )
        .with_full_width()
    }));
    cards
}

fn build_residuals_card(
    context: &ViewContext,
    name: &str,
    rounds: &BoostingHistory,
    step: &BoostingRound,
    [noun, loss]: [&str; 2],
) -> Card {
    let (first, results) = (&rounds.steps[0], context.results);
    let (mut builder, caption) = match &results.target.classes {
        None => {
            let mut builder = FigureBuilder::new(context.theme, &results.target.label, "Residual");
            let points = |step: &BoostingRound| {
                rounds.actual.iter().copied().zip(step.residuals.iter().copied()).collect_vec()
            };
            builder.add_points("Before boosting", &points(first), context.theme.muted);
            builder.add_points("Current", &points(step), context.get_colour(name));
            let (low, high) = rounds.actual.iter().copied().minmax().into_option().unwrap_or_default();
            builder.add_reference_line((low, 0.0), (high, 0.0), context.theme.muted);
            (
                builder,
                "A residual is the target minus the prediction. Boosting starts from the mean and fits each tree to the current residuals.",
            )
        }
        Some(classes) => {
            let mut builder = FigureBuilder::new(context.theme, "Training rows, by class", "Residual");
            let rows =
                (0..rounds.actual.len()).sorted_by_key(|&row| rounds.actual[row] as usize).collect_vec();
            for (class, class_rows) in
                &rows.iter().enumerate().chunk_by(|entry| rounds.actual[*entry.1] as usize)
            {
                let points =
                    class_rows.map(|(position, &row)| (position as f64, step.residuals[row])).collect_vec();
                builder.add_points(&classes.names[class], &points, get_class_colour(class));
            }
            (builder.x, builder.y) = (builder.x.show_tick_labels(false), builder.y.range(vec![-0.03, 1.03]));
            (
                builder,
                "A residual is 1 minus the predicted probability of the actual class. Each tree is fitted to the current residuals.",
            )
        }
    };
    builder.layout = builder.layout.show_legend(true);
    let title = match step.number {
        0 => format!("Before any tree, the training {loss} is {}", format_short(step.train)),
        number => format!(
            "After {}, the training {loss} is {} (initially {})",
            pluralize(number, noun),
            format_short(step.train),
            format_short(first.train)
        ),
    };
    builder.into_card(
        CardId::BoostingResiduals,
        title,
        format!("{caption} The points are {}.", pluralize(rounds.actual.len(), "training row")),
    )
}

fn build_learning_curve_card(
    context: &ViewContext,
    name: &str,
    rounds: &BoostingHistory,
    step: &BoostingRound,
    [noun, loss]: [&str; 2],
) -> Card {
    let capitalise = holdout_spec::text::capitalize;
    let mut builder = FigureBuilder::new(context.theme, &(capitalise(noun) + "s"), &capitalise(loss));
    let losses =
        |get_loss: fn(&BoostingRound) -> Option<f64>| rounds.steps.iter().filter_map(get_loss).collect_vec();
    let lines = [
        ("Training", losses(|round| Some(round.train)), Stroke::solid(context.theme.muted, 1.4)),
        (
            "Validation",
            losses(|round| round.held),
            Stroke { is_dashed: true, ..Stroke::solid(context.theme.foreground, 2.0) },
        ),
        ("Test", losses(|round| round.test), Stroke::solid(context.get_colour(name), 2.8)),
    ];
    for (label, losses, stroke) in lines.iter().filter(|line| !line.1.is_empty()) {
        builder.add_line(label, |index| rounds.steps[index].number, losses, *stroke);
    }
    let highest = lines.iter().flat_map(|line| &line.1).copied().fold(0.0, f64::max);
    builder.add_reference_line(
        (step.number as f64, 0.0),
        (step.number as f64, highest),
        context.theme.accent,
    );
    builder.layout = builder.layout.show_legend(true).hover_mode(HoverMode::XUnified);
    let caption = match rounds.held_rows {
        0 => {
            "The training loss keeps falling. Once the held-out loss stops falling, more trees only overfit."
                .into()
        }
        held_out_count => format!(
            "Early stopping held out {}, and kept the {} that had the lowest loss on them.",
            pluralize(held_out_count, "training row"),
            pluralize(rounds.kept, noun)
        ),
    };
    builder.into_card(
        CardId::LearningCurve,
        "Learning curve",
        caption + " The vertical line marks the selected number of trees.",
    )
}
