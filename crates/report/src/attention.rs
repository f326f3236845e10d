//! Heat maps of the attention between features in SAINT and AutoInt.

use holdout_spec::FeatureAttention;
use holdout_spec::text::pluralize;
use itertools::Itertools;
use plotly::HeatMap;
use plotly::common::{ColorScale, ColorScaleElement};

use crate::figure::FigureBuilder;
use crate::labels::{escape_label, label_axis, label_axis_top_down};
use crate::{Card, CardId, Theme};

/// More tick labels than this would overlap.
const MAX_FEATURES: usize = 30;
const CLASS_TOKEN_LABEL: &str = "[CLS]";

/// Returns a card for each layer of the model `name`, or none if it has fewer than two features.
pub fn build_attention_cards(
    attention: &FeatureAttention,
    name: &str,
    colour: &str,
    theme: Theme,
) -> Vec<Card> {
    let token_count = attention.features.len() + usize::from(attention.has_class_token);
    let is_square = |weights: &[Vec<f64>]| {
        weights.len() == token_count && weights.iter().all(|keys| keys.len() == token_count)
    };
    let layers = attention.layers.iter().enumerate();
    let layers = layers.filter(|(_, weights)| attention.features.len() > 1 && is_square(weights));
    layers.map(|(layer_index, _)| build_layer_card(attention, layer_index, name, colour, theme)).collect()
}

fn build_layer_card(
    attention: &FeatureAttention,
    layer_index: usize,
    name: &str,
    colour: &str,
    theme: Theme,
) -> Card {
    let (weights, first_feature) = (&attention.layers[layer_index], usize::from(attention.has_class_token));
    let get_label = |token: usize| {
        token.checked_sub(first_feature).map_or(CLASS_TOKEN_LABEL, |index| &attention.features[index])
    };
    let mean_weights = (0..weights.len())
        .map(|key| weights.iter().map(|keys| keys[key]).sum::<f64>() / weights.len() as f64)
        .collect_vec();
    let ranked =
        (first_feature..weights.len()).sorted_by(|&a, &b| mean_weights[b].total_cmp(&mean_weights[a]));
    let tokens = (0..first_feature).chain(ranked.take(MAX_FEATURES)).collect_vec();
    let labels = tokens.iter().map(|&token| get_label(token).to_owned()).collect_vec();

    let (mut percentages, mut texts) = (Vec::new(), Vec::new());
    for &query in &tokens {
        let describe_cell = |&key: &usize| {
            let percentage = 100.0 * weights[query][key];
            escape_label(&format!(
                "{} gives {percentage:.1}% of its attention to {}",
                get_label(query),
                get_label(key)
            ))
        };
        percentages.push(tokens.iter().map(|&key| (1e4 * weights[query][key]).round() / 100.0).collect_vec());
        texts.push(tokens.iter().map(describe_cell).collect_vec());
    }
    let max_percentage = percentages.iter().flatten().copied().fold(0.0, f64::max);
    let scale = [(0.0, theme.grid), (1.0, colour)]
        .map(|(position, colour)| ColorScaleElement(position, colour.into()));
    let mut builder = FigureBuilder::new(theme, "Feature attended to (key)", "Attending feature (query)");
    builder.add_trace(
        HeatMap::new_z(percentages)
            .zmin(0.0)
            .zmax(max_percentage)
            .x_gap(1)
            .y_gap(1)
            .color_scale(ColorScale::Vector(scale.into()))
            .color_bar(plotly::common::ColorBar::new().tick_suffix("%").thickness(12).outline_width(0))
            .text_matrix(texts)
            .hover_template("%{text}<extra></extra>"),
    );
    builder.x = label_axis(builder.x, labels.iter()).tick_angle(-45.0).show_grid(false).fixed_range(true);
    builder.y = label_axis_top_down(builder.y, labels.iter()).show_grid(false);
    builder.height = 200 + 16 * labels.len();

    let top_token = tokens[first_feature];
    let mut caption = format!(
        "In {name}, {} receives the most attention: {:.1}% on average, against {:.1}% if attention were uniform.",
        get_label(top_token),
        100.0 * mean_weights[top_token],
        100.0 / weights.len() as f64
    );
    if tokens.len() < weights.len() {
        let total = pluralize(attention.features.len(), "feature");
        caption += &format!(" Of {total}, the {MAX_FEATURES} that receive the most attention are shown.");
    }
    let mut help = "Each row shows how one feature divides its attention among the features, averaged over the heads and \
        over a sample of the training rows. Attention shows what a layer reads, not how much a feature changes the \
        predictions. Permutation importance measures that."
        .to_owned();
    if attention.has_class_token {
        help += &format!(" {CLASS_TOKEN_LABEL} is an extra token, from which the prediction is made.");
    }
    let title = match attention.layers.len() {
        1 => "Attention between features".into(),
        _ => format!("Attention between features, layer {}", layer_index + 1),
    };
    Card { help, ..builder.into_card(CardId::Attention, title, caption) }.with_full_width()
}

#[cfg(test)]
mod tests {
    use serde_json::{Value, json};

    use super::*;

    fn build_cards(attention: &FeatureAttention) -> Vec<Card> {
        build_attention_cards(attention, "SAINT", "#0072b2", Theme::LIGHT)
    }

    #[test]
    fn features_are_sorted_by_the_attention_that_they_receive() {
        let layers = vec![vec![vec![0.1, 0.2, 0.7], vec![0.2, 0.3, 0.5], vec![0.3, 0.1, 0.6]]];
        let features = vec!["age".into(), "<b>income".into()];
        let cards = build_cards(&FeatureAttention { features, has_class_token: true, layers });
        assert!(
            cards[0]
                .caption
                .contains("<b>income receives the most attention: 60.0% on average, against 33.3%")
        );
        let figure: Value = serde_json::from_str(&cards[0].as_figure().unwrap().json).unwrap();
        assert_eq!(
            figure["data"][0]["z"],
            json!([[10.0, 70.0, 20.0], [30.0, 60.0, 10.0], [20.0, 50.0, 30.0]])
        );
        assert_eq!(figure["layout"]["xaxis"]["ticktext"], json!(["[CLS]", escape_label("<b>income"), "age"]));
    }

    #[test]
    fn many_features_are_truncated_and_inconsistent_layers_are_skipped() {
        let features = (0..40).map(|index| format!("x{index}")).collect();
        let layers = vec![vec![vec![1.0]], vec![vec![0.025; 40]; 40]];
        let cards = build_cards(&FeatureAttention { features, has_class_token: false, layers });
        assert_eq!(
            cards.iter().map(|card| &card.title).collect_vec(),
            ["Attention between features, layer 2"]
        );
        assert!(cards[0].caption.contains("Of 40 features, the 30"));
        assert_eq!(cards[0].to_table().rows.len(), MAX_FEATURES * MAX_FEATURES);
    }
}
