//! Learning curves of networks, which update during training.

use holdout_spec::text::pluralize;
use holdout_spec::{Curves, ModelKind, ModelResults, Status};
use itertools::Itertools;
use plotly::common::{Fill, HoverInfo, Line, Marker, MarkerSymbol, Mode};
use plotly::layout::{AxisType, HoverMode, RangeMode};

use super::ViewContext;
use crate::attention::build_attention_cards;
use crate::figure::FigureBuilder;
use crate::network::build_saturation_card;
use crate::numbers::format_short;
use crate::traces::{Stroke, build_scatter_trace};
use crate::{Card, CardId};

pub fn supports_model(model: &ModelResults) -> bool {
    !model.loss_curve.is_empty()
}

pub fn build_cards(context: &ViewContext) -> Vec<Card> {
    let Some((name, model)) = context.get_focused_model().filter(|entry| supports_model(entry.1)) else {
        return Vec::new();
    };
    let source_note = format!(
        "The curves are from each network's first test fit, which ran on {}.",
        context.results.run.format_device()
    );
    let mut cards = vec![
        plot_curves(context, 0)
            .into_card(
                CardId::LossCurves,
                "Loss curves",
                format!("{} {source_note}", describe_training(name, model)),
            )
            .with_full_width(),
    ];
    if let Some(history) = &model.training_history {
        if let Some(attention) = &history.attention {
            cards.extend(build_attention_cards(attention, name, context.get_colour(name), context.theme));
        }
        let caption = "This metric is monitored but not optimized. The training score is computed during each epoch, with dropout on.";
        cards.push(
            plot_curves(context, 1)
                .into_card(CardId::MetricCurves, "Monitored metric", caption)
                .with_full_width(),
        );
        cards.extend(
            history
                .layers
                .iter()
                .map(|layer| build_saturation_card(layer, model.model == ModelKind::Lstm, context.theme)),
        );
    }
    cards.extend(build_ensemble_range_card(context, name, model));
    cards
}

fn describe_training(name: &str, model: &ModelResults) -> String {
    let epochs = model.loss_curve.len();
    let validation = model.training_history.as_ref().map_or(&[][..], |history| &history.validation.loss);
    let lowest = validation.iter().position_min_by(|a, b| a.total_cmp(b)).map(|index| index + 1);
    match (model.status, model.training_history.as_ref().and_then(|history| history.best_epoch), lowest) {
        (Status::Failed, ..) => format!("{name} failed. The Notes tab gives the reason."),
        (_, Some(best), _) => format!(
            "{name} ran for {} and kept the weights of epoch {best}, where its validation loss was lowest.",
            pluralize(epochs, "epoch")
        ),
        (Status::Done, _, Some(lowest)) => {
            format!("The validation loss of {name} was lowest at epoch {lowest} of {epochs}.")
        }
        (Status::Done, ..) => format!(
            "The training loss of {name} went from {} to {} in {}.",
            format_short(model.loss_curve[0]),
            format_short(model.loss_curve[epochs - 1]),
            pluralize(epochs, "epoch")
        ),
        _ => format!("{name} has reached epoch {epochs}."),
    }
}

/// The names of a network's loss and of its second metric.
fn get_metric_labels(context: &ViewContext, model: &ModelResults) -> [String; 2] {
    let is_raw = model.params.get("standardize_target").is_some_and(|value| value == false);
    let error = |kind: &str| format!("Mean {kind} error{}", if is_raw { "" } else { ", standardized" });
    match model.params.get("loss") {
        _ if context.results.target.classes.is_some() => ["Cross-entropy", "Accuracy"].map(String::from),
        Some(loss) if loss == "mae" => ["absolute", "squared"].map(error),
        _ => ["squared", "absolute"].map(error),
    }
}

/// Plots every network's loss (`metric_index` 0) or second metric (`metric_index` 1) by epoch.
fn plot_curves(context: &ViewContext, metric_index: usize) -> FigureBuilder {
    let networks = context.results.models.iter().filter(|entry| supports_model(entry.1)).collect_vec();
    let name_of = |model| get_metric_labels(context, model)[metric_index].clone();
    let shared = networks.iter().map(|entry| name_of(entry.1)).all_equal_value().ok();
    let mut builder = FigureBuilder::new(context.theme, "Epoch", shared.as_deref().unwrap_or("Error"));
    let select_curve = |curves: &Curves| [&curves.loss, &curves.metric][metric_index].clone();
    let mut plotted_values = Vec::new();
    for (name, model) in networks {
        let history = model.training_history.clone().unwrap_or_default();
        let train = if metric_index == 0 { model.loss_curve.clone() } else { select_curve(&history.train) };
        let (validation, colour) = (select_curve(&history.validation), context.get_colour(name));
        let label = if shared.is_some() {
            name.clone()
        } else {
            format!("{name} ({})", name_of(model).to_lowercase())
        };
        builder.add_line(&label, |epoch| epoch + 1, &train, Stroke::solid(colour, 1.8));
        if !validation.is_empty() {
            let stroke = Stroke { colour, width: 2.2, is_dashed: true };
            builder.add_line(&format!("{name}, validation"), |epoch| epoch + 1, &validation, stroke);
        }
        if let Some((epoch, &value)) =
            history.best_epoch.and_then(|epoch| Some((epoch, validation.get(epoch.checked_sub(1)?)?)))
        {
            let marker = Marker::new().size(11).symbol(MarkerSymbol::Diamond).color(colour);
            let best_epoch_trace =
                build_scatter_trace(vec![epoch], vec![value]).mode(Mode::Markers).marker(marker);
            builder.add_trace(best_epoch_trace.name("Best epoch").show_legend(false));
        }
        plotted_values.extend(train.into_iter().chain(validation));
    }
    builder.layout = builder.layout.show_legend(true).hover_mode(HoverMode::XUnified);
    // Plotly would put ticks between a few epochs.
    if context.results.models.values().all(|model| model.loss_curve.len() <= 10) {
        builder.x = builder.x.dtick(1.0);
    }
    let (low, high) = plotted_values.into_iter().minmax().into_option().unwrap_or_default();
    builder.y = match low > 0.0 && high > 50.0 * low {
        true => builder.y.type_(AxisType::Log).dtick(1.0),
        false => builder.y.range_mode(RangeMode::ToZero),
    };
    builder
}

/// Plots the range of the predictions of a bagged ensemble's members.
fn build_ensemble_range_card(context: &ViewContext, name: &str, model: &ModelResults) -> Option<Card> {
    let (results, colour) = (context.results, context.get_colour(name));
    if model.ensemble_range.is_empty() || model.ensemble_range.len() != model.predictions.len() {
        return None;
    }
    let classes = results.target.classes.as_ref();
    let label = classes
        .map_or(results.target.label.clone(), |classes| format!("Probability of {}", classes.event_name()));
    let mut rows = (0..model.ensemble_range.len()).collect_vec();
    let (mut builder, x_values): (_, Vec<serde_json::Value>) = if results.evaluation.is_table {
        rows.sort_by(|&a, &b| model.predictions[a].total_cmp(&model.predictions[b]));
        let builder = FigureBuilder::new(context.theme, "Test rows, sorted by prediction", &label);
        (builder, (1..=rows.len()).map(Into::into).collect())
    } else {
        let stamp = |time| serde_json::json!(results.target.frequency.format_iso(time));
        (context.create_time_chart(&label), context.collect_test_times().into_iter().map(stamp).collect())
    };
    let (x_values, rows): (Vec<_>, Vec<_>) =
        x_values.into_iter().zip(rows).step_by(model.ensemble_range.len().div_ceil(1500)).unzip();
    let bound = |side: usize| rows.iter().map(move |&row| model.ensemble_range[row][side]);
    let band = build_scatter_trace(
        x_values.iter().chain(x_values.iter().rev()).cloned().collect(),
        bound(0).chain(bound(1).rev()).collect(),
    )
    .mode(Mode::Lines)
    .fill(Fill::ToSelf)
    .fill_color(colour)
    .line(Line::new().color(colour).width(0.0));
    builder.add_trace(band.opacity(0.22).hover_info(HoverInfo::Skip).name("Range of the members"));
    let select_rows = |values: &[f64]| rows.iter().map(|&row| values[row]).collect_vec();
    builder.add_line(
        "Ensemble mean",
        |index| x_values[index].clone(),
        &select_rows(&model.predictions),
        Stroke::solid(colour, 2.0),
    );
    if classes.is_none() && !results.evaluation.is_table {
        builder.add_line(
            "Actual",
            |index| x_values[index].clone(),
            &select_rows(&results.test.actual),
            Stroke::solid(context.theme.foreground, 1.4),
        );
    }
    let width = model.ensemble_range.iter().map(|[low, high]| high - low).sum::<f64>()
        / model.ensemble_range.len() as f64;
    let caption = format!(
        "The predictions of the members of {name} span {} on average. This range shows the randomness of training, and is not a prediction interval.",
        format_short(width)
    );
    Some(builder.into_card(CardId::EnsembleRange, "Spread of the bagged ensemble", caption).with_full_width())
}
