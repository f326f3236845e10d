use holdout_spec::{Metric, ModelResults};
use itertools::Itertools;
use plotly::common::{Line, Marker, MarkerSymbol, Mode};

use super::{ViewContext, learning};
use crate::figure::FigureBuilder;
use crate::numbers::build_metric_formatter;
use crate::traces::build_scatter_trace;
use crate::{Card, CardId, Cell, Content, DataTable, Heading};

pub fn build_cards(context: &ViewContext) -> Vec<Card> {
    let mut cards = learning::build_cards(context);
    if !context.results.rank_models().is_empty() {
        cards.extend([build_overfitting_chart(context), build_overfitting_card(context)]);
    } else if cards.is_empty() {
        cards.push(Card::empty(
            "No model has been tested. A network's loss curves appear once its tuning has finished.",
        ));
    }
    cards
}

const SET_NAMES: [&str; 3] = ["Training", "Validation", "Test"];
const MAX_PLOTTED_MODELS: usize = 15;

/// Returns the scores of `model` in the order of [`SET_NAMES`].
fn get_scores(model: &ModelResults, metric: Metric) -> [Option<f64>; 3] {
    [
        model.train.get(&metric).copied(),
        model.resampled.get(&metric).map(|estimate| estimate.mean),
        model.test.get(&metric).copied(),
    ]
}

fn build_overfitting_chart(context: &ViewContext) -> Card {
    let (mut ranked, metric) = (context.results.rank_models(), context.results.metrics[0]);
    ranked.truncate(MAX_PLOTTED_MODELS);
    let mut builder = FigureBuilder::new(context.theme, &metric.label(), "");
    let symbols = [MarkerSymbol::CircleOpen, MarkerSymbol::DiamondOpen, MarkerSymbol::Circle];
    for (set_index, (set_name, symbol)) in SET_NAMES.into_iter().zip(symbols).enumerate() {
        let points = ranked.iter().enumerate().filter_map(|(rank, (name, model))| {
            Some((get_scores(model, metric)[set_index]?, -(rank as f64), context.get_colour(name)))
        });
        let (x, y, colours): (Vec<_>, Vec<_>, Vec<_>) = points.multiunzip();
        if !x.is_empty() {
            let marker =
                Marker::new().symbol(symbol).size(11).color_array(colours).line(Line::new().width(2.0));
            let trace = build_scatter_trace(x, y).mode(Mode::Markers).marker(marker);
            builder.add_trace(trace.name(set_name).hover_template("%{x:.4~r}"));
        }
    }
    builder.set_row_labels(ranked.iter().map(|entry| entry.0));
    (builder.x, builder.height) = (builder.x.show_grid(true), 130 + 24 * ranked.len());
    builder.layout = builder.layout.show_legend(true);
    let caption = "A model that scores much better on the training set than on held-out data is overfitting.";
    builder.into_card(CardId::TrainingAndTestChart, "Training and held-out scores", caption)
}

fn build_overfitting_card(context: &ViewContext) -> Card {
    let (ranked, metric) = (context.results.rank_models(), context.results.metrics[0]);
    let scores = ranked.iter().map(|(_, model)| get_scores(model, metric));
    let format_score = build_metric_formatter(metric, scores.clone().flatten().flatten());
    let row = |((name, _), scores): (&(&str, _), [Option<f64>; 3])| {
        [context.build_name_cell(name)]
            .into_iter()
            .chain(scores.map(|score| Cell::number(score, &format_score)))
            .collect()
    };
    let headings = [Heading::text("Model")].into_iter().chain(SET_NAMES.map(Heading::number));
    let data_table =
        DataTable { headings: headings.collect(), rows: ranked.iter().zip(scores).map(row).collect() };
    let caption = "A large gap between the training score and the others indicates overfitting.";
    Card::new(
        CardId::TrainingAndTestScores,
        format!("{} on training and held-out data", metric.label()),
        caption,
        Content::Table(data_table),
    )
}
