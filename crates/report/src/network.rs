//! A network's architecture: its diagram, layer shapes and activation functions.

use holdout_spec::text::{format_thousands, pluralize};
use holdout_spec::{Activation, Network, Saturation};
use itertools::Itertools;
use plotly::common::{HoverInfo, Line, Marker, MarkerSymbol, Mode};

use crate::figure::FigureBuilder;
use crate::numbers::format_percent;
use crate::traces::{Stroke, build_bar_trace, build_scatter_trace};
use crate::{Card, CardId, Cell, Content, DataTable, Heading, Theme};

/// A layer with more units is drawn with an ellipsis in the middle.
const MAX_PLOTTED_UNITS: usize = 10;

/// A network with its input and output sizes.
#[derive(Clone, Copy)]
pub struct NetworkDiagram<'a> {
    pub network: &'a Network,
    pub feature_count: usize,
    pub class_count: Option<usize>,
}

impl NetworkDiagram<'_> {
    fn output_count(self) -> usize {
        self.class_count.unwrap_or(1)
    }

    fn get_layer_label(self, layer: usize) -> &'static str {
        if self.network.is_recurrent() { "LSTM" } else { self.network.activation_at(layer).label() }
    }

    fn count_parameters(self) -> Vec<usize> {
        let counts = self.network.count_parameters(self.feature_count, self.output_count());
        counts.into_iter().map(|layer_count| layer_count.try_into().unwrap_or(usize::MAX)).collect()
    }

    /// `trained` has the per-layer saturation from a run, and is empty before one.
    pub fn build_cards(
        self,
        name: &str,
        row_count: usize,
        trained: &[Saturation],
        theme: Theme,
    ) -> Vec<Card> {
        let total = self.count_parameters().into_iter().fold(0, usize::saturating_add);
        let title = format!(
            "{name} has {}, for {}",
            pluralize(total, "parameter"),
            pluralize(row_count, "training row")
        );
        let mut cards = vec![self.build_diagram_card(title, theme), self.build_summary_card()];
        if trained.is_empty() {
            let used =
                (0..self.network.hidden_units.len()).flat_map(|layer| match self.network.is_recurrent() {
                    true => vec![Activation::Sigmoid, Activation::Tanh],
                    false => vec![self.network.activation_at(layer)],
                });
            let caption = "A unit learns slowly where the slope is near zero. Run the study to see how often that happens.";
            let card = |activation: Activation| {
                plot_activation(activation, None, theme).into_card(
                    CardId::Activation,
                    format!("The {} activation", activation.label()),
                    caption,
                )
            };
            cards.extend(used.unique().map(card));
        }
        cards.extend(
            trained.iter().map(|layer| build_saturation_card(layer, self.network.is_recurrent(), theme)),
        );
        cards
    }

    fn build_diagram_card(self, title: String, theme: Theme) -> Card {
        let hidden = &self.network.hidden_units;
        let sizes = [&[self.feature_count], &hidden[..], &[self.output_count()]].concat();
        let heights = |size: usize| {
            let slot_count = size.min(MAX_PLOTTED_UNITS + 1);
            let drawn = (0..slot_count)
                .filter(move |&slot| size <= MAX_PLOTTED_UNITS || slot != MAX_PLOTTED_UNITS / 2);
            drawn.map(move |slot| slot as f64 - (slot_count - 1) as f64 / 2.0)
        };
        let mut builder = FigureBuilder::new(theme, "", "");
        let (mut x, mut y) = (Vec::new(), Vec::new());
        for (layer, (&from, &to)) in sizes.iter().tuple_windows().enumerate() {
            for (start, end) in heights(from).cartesian_product(heights(to)) {
                x.extend([Some(layer), Some(layer + 1), None]);
                y.extend([Some(start), Some(end), None]);
            }
        }
        let edge_style = Line::new().color(theme.muted).width(0.6);
        builder.add_trace(
            build_scatter_trace(x, y)
                .mode(Mode::Lines)
                .line(edge_style)
                .opacity(0.3)
                .hover_info(HoverInfo::Skip),
        );
        for (layer_index, &size) in sizes.iter().enumerate() {
            let is_hidden = (1..=hidden.len()).contains(&layer_index);
            let has_memory = is_hidden && self.network.is_recurrent();
            let marker = Marker::new()
                .size(14)
                .symbol(if has_memory { MarkerSymbol::Square } else { MarkerSymbol::Circle })
                .color(if is_hidden { theme.accent } else { theme.surface })
                .line(Line::new().color(if is_hidden { theme.accent } else { theme.foreground }).width(1.5));
            let units =
                build_scatter_trace(heights(size).map(|_| layer_index).collect(), heights(size).collect());
            builder.add_trace(units.mode(Mode::Markers).marker(marker).hover_info(HoverInfo::Skip));
            if size > MAX_PLOTTED_UNITS {
                let dots =
                    build_scatter_trace(vec![layer_index; 3], vec![-0.25, 0.0, 0.25]).mode(Mode::Markers);
                builder.add_trace(
                    dots.marker(Marker::new().size(3).color(theme.foreground)).hover_info(HoverInfo::Skip),
                );
            }
        }
        let kinds = (0..hidden.len()).map(|layer| self.get_layer_label(layer));
        let names = ["input"].into_iter().chain(kinds).chain(["output"]).zip(&sizes);
        let labels =
            names.map(|(name, &size)| format!("<b>{}</b><br>{name}", format_thousands(size))).collect();
        let (positions, half_height) =
            ((0..sizes.len()).map(|index| index as f64).collect(), MAX_PLOTTED_UNITS as f64 / 2.0 + 0.6);
        builder.x = builder.x.tick_values(positions).tick_text(labels).tick_angle(0.0).fixed_range(true);
        builder.y = builder.y.visible(false).range(vec![-half_height, half_height]).fixed_range(true);
        builder.layout = builder.layout.show_legend(false);
        let caption = match self.network.steps {
            Some(steps) => format!(
                "Each line is a weight. The network reads a sequence of {}, oldest first. Each square is an LSTM unit, which carries its state from one time step to the next.",
                pluralize(steps, "row")
            ),
            None => "Each line is a weight, and each unit also has a bias.".into(),
        };
        builder.into_card(CardId::NetworkDiagram, title, caption).with_full_width()
    }

    fn build_summary_card(self) -> Card {
        let (network, parameters) = (self.network, self.count_parameters());
        let depth = network.hidden_units.len();
        // Only the last step of the last layer's sequence is passed to the output.
        let shape = |size: usize, is_sequence: bool| match network.steps.filter(|_| is_sequence) {
            Some(steps) => format!("{steps} steps × {}", format_thousands(size)),
            None => format_thousands(size),
        };
        let row = |texts: [&str; 4], parameters: usize| {
            texts.into_iter().map(Cell::text).chain([Cell::count(parameters)]).collect_vec()
        };
        let mut rows = vec![row(["Input", "", &shape(self.feature_count, true), ""], 0)];
        for (layer, &units) in network.hidden_units.iter().enumerate() {
            let (name, shape) = (format!("Layer {}", layer + 1), shape(units, layer + 1 < depth));
            let dropout = Some(network.dropout_at(layer))
                .filter(|&rate| rate > 0.0)
                .map(format_percent)
                .unwrap_or_default();
            rows.push(row([&name, self.get_layer_label(layer), &shape, &dropout], parameters[layer]));
        }
        let last = if self.class_count.is_some() { "softmax" } else { "linear" };
        rows.push(row(["Output", last, &shape(self.output_count(), false), ""], parameters[depth]));
        let headings = ["Layer", "Type"].map(Heading::text).into_iter();
        let headings =
            headings.chain(["Output shape", "Dropout", "Parameters"].map(Heading::number)).collect();
        let caption = "The output shape is that of a single prediction.";
        Card::new(
            CardId::LayerShapes,
            "Shapes and parameters",
            caption,
            Content::Table(DataTable { headings, rows }),
        )
        .with_full_width()
    }
}

/// Plots a trained layer's activation function over the histogram of its pre-activations.
pub(crate) fn build_saturation_card(layer: &Saturation, is_recurrent: bool, theme: Theme) -> Card {
    let (percentage, number) = (format_percent(layer.saturated), layer.layer + 1);
    let state = if layer.activation == Activation::Relu { "inactive" } else { "saturated" };
    let units = match layer.activation {
        Activation::Sigmoid if is_recurrent => "gates".into(),
        _ if is_recurrent => "cell inputs".into(),
        activation => format!("{} units", activation.label()),
    };
    let caption = format!(
        "The bars are a histogram of the pre-activations on the training set. A unit is {state} where its slope is below {:.0}% of the maximum.{}",
        100.0 * Activation::SATURATION_THRESHOLD,
        if layer.activation == Activation::Relu { " For ReLU, about half is typical." } else { "" },
    );
    plot_activation(layer.activation, Some(&layer.histogram), theme).into_card(
        CardId::Saturation,
        format!("Layer {number}: {percentage} of its {units} are {state}"),
        caption,
    )
}

fn plot_activation(activation: Activation, histogram: Option<&[f64]>, theme: Theme) -> FigureBuilder {
    let mut builder = FigureBuilder::new(theme, "Pre-activation (weighted sum)", "");
    let sum_at = |fraction: f64| Saturation::HISTOGRAM_LIMIT * (2.0 * fraction - 1.0);
    if let Some(fractions) = histogram {
        let centres =
            (0..fractions.len()).map(|bin| sum_at((bin as f64 + 0.5) / fractions.len() as f64)).collect();
        let max_fraction = fractions.iter().copied().fold(f64::MIN_POSITIVE, f64::max);
        let bars =
            build_bar_trace(centres, fractions.iter().map(|fraction| fraction / max_fraction).collect())
                .hover_text_array(fractions.iter().map(|&fraction| format_percent(fraction)).collect())
                .hover_info(HoverInfo::Text);
        builder
            .add_trace(bars.name("Pre-activations").marker(Marker::new().color(theme.muted)).opacity(0.25));
    }
    let x_at = |index: usize| sum_at(index as f64 / 240.0);
    let (values, slopes): (Vec<_>, Vec<_>) = (0..=240).map(|index| activation.evaluate(x_at(index))).unzip();
    builder.add_line("Output", x_at, &values, Stroke::solid(theme.accent, 2.4));
    builder.add_line(
        "Slope",
        x_at,
        &slopes,
        Stroke { colour: theme.foreground, width: 1.8, is_dashed: true },
    );
    let [low, high] = [values[0].max(-2.0) - 0.1, values[240].min(2.0) + 0.1];
    builder.y = builder.y.range(vec![low, high]).fixed_range(true);
    builder.x =
        builder.x.range(vec![-Saturation::HISTOGRAM_LIMIT, Saturation::HISTOGRAM_LIMIT]).fixed_range(true);
    builder.height = 220;
    builder
}
