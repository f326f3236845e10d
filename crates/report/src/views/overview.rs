use holdout_spec::text::pluralize;
use holdout_spec::{EvaluationInfo, Metric, ModelKind, ModelResults, Results, Status};
use itertools::Itertools;
use plotly::common::{DashType, Line, Mode};

use super::{ViewContext, forecasts, is_forecast, predictions, probabilities, significance};
use crate::figure::FigureBuilder;
use crate::numbers::{
    MISSING_TEXT, build_metric_formatter, format_metric_name, format_percent, format_probability,
};
use crate::traces::build_scatter_trace;
use crate::{Card, CardId, Cell, Content, DataTable, Heading};

const MAX_FORECAST_LINES: usize = 3;
const CHART_HEIGHT: usize = 250;

pub fn build_cards(context: &ViewContext) -> Vec<Card> {
    let (results, scores) = (context.results, build_score_card(&context.with_selected_period()));
    let ranked = results.rank_models();
    let Some(&(best, model)) = ranked.first() else { return vec![scores] };
    if is_forecast(results) {
        let model_count = ranked.iter().filter(|(name, _)| !results.is_baseline(name)).count();
        let line_count = if model_count > MAX_FORECAST_LINES { 1 } else { model_count };
        let mut cards = vec![
            forecasts::build_forecast_card(context, line_count, CHART_HEIGHT),
            forecasts::build_cumulative_error_card(context, CHART_HEIGHT),
            scores,
        ];
        cards.extend([Metric::Rmse, Metric::Mae].map(|metric| build_error_card(context, metric)));
        cards.extend(build_direction_card(context).map(Card::with_full_width));
        return cards;
    }
    let ((part, rows), metric) = (context.get_ranking_partition(), results.metrics[0]);
    let fit_chart = match results.target.classes {
        Some(_) => probabilities::build_roc_comparison_card(context),
        None => results.get_partition(model, part).map(|(_, actual, predicted)| {
            predictions::build_observed_card(context, best, actual, predicted, rows)
        }),
    };
    let caption =
        format!("Measured on {rows}. {} is better.", if metric.is_error() { "Lower" } else { "Higher" });
    let bars = plot_score_bars(context, metric, &metric.label())
        .map(|builder| builder.into_card(CardId::ScoreBars, format!("{} by model", metric.label()), caption));
    fit_chart.into_iter().chain(bars).chain([scores]).collect()
}

pub fn build_score_card(context: &ViewContext) -> Card {
    let results = context.results;
    let (mut title, mut caption) = match results.evaluation {
        EvaluationInfo { hides_test: true, .. } => (
            "Scores on the validation sets".to_owned(),
            format!("Means over {}.", pluralize(results.rows.resamples, "resample")),
        ),
        EvaluationInfo { is_table, .. } => {
            let unit = if is_table { "row" } else { results.target.frequency.unit() };
            (
                "Scores on the test set".to_owned(),
                format!("The test set has {}.", pluralize(results.rows.test, unit)),
            )
        }
    };
    if let Some(classes) = results.target.classes.as_ref().filter(|classes| classes.names.len() == 2) {
        caption += &format!(" Positive class: \"{}\".", classes.event_name());
    }
    if !list_tested_baselines(results).is_empty() {
        title += &format!(", with {} p-values", significance::describe_test(results));
        caption += " Holm-adjusted p-values are in brackets.";
    }
    let card = Card::new(CardId::Scores, title, caption, Content::Table(build_score_table(context)));
    context.label_period(Card { help: build_help_text(results), ..card.with_full_width() })
}

/// Lists the baselines against which at least one model has a test.
fn list_tested_baselines(results: &Results) -> Vec<&String> {
    let has_test = |baseline: &&String| {
        results
            .comparisons
            .values()
            .any(|against| against.get(*baseline).is_some_and(|pair| pair.dm.is_some()))
    };
    results.compare.baselines.iter().filter(has_test).filter(|_| !results.evaluation.hides_test).collect()
}

/// Explains the columns of the score table.
fn build_help_text(results: &Results) -> String {
    if results.evaluation.hides_test {
        return String::new();
    }
    let loss = significance::get_loss_name(results);
    let sentences = [
        (results.rows.resamples > 0, "The selected model is the one with the best validation score.".into()),
        (
            !list_tested_baselines(results).is_empty(),
            format!(
                "The alternative hypothesis is that the model's expected {loss} is {} the baseline's. Holm's \
                 adjustment allows for testing several models, and decides what is significant.",
                significance::describe_alternative(results)
            ),
        ),
        (
            results.significance.as_ref().is_some_and(|significance| significance.best_set.is_some()),
            format!(
                "The model confidence set contains the model with the lowest expected {loss}, with {} confidence.",
                significance::format_confidence(results)
            ),
        ),
    ];
    sentences.into_iter().filter(|entry| entry.0).map(|entry| entry.1).join(" ")
}

fn build_score_table(context: &ViewContext) -> DataTable {
    let results = context.results;
    let unfinished = results.models.iter().filter(|(_, model)| model.status != Status::Done);
    let models = results
        .rank_models()
        .into_iter()
        .chain(unfinished.map(|(name, model)| (name.as_str(), model)))
        .collect_vec();
    let name = |&(name, model): &(&str, &ModelResults)| {
        let annotation = match model.status {
            Status::Resampling | Status::Testing => "not finished",
            Status::Failed if model.model == ModelKind::Supplied => "not scored",
            Status::Failed => "failed",
            Status::Done if results.chosen.as_deref() == Some(name) && models.len() > 1 => "selected",
            Status::Done if results.is_baseline(name) => "baseline",
            Status::Done => "",
        };
        Cell { annotation: annotation.into(), ..context.build_name_cell(name) }
    };
    let column = |metric: Metric, value: &dyn Fn(&ModelResults) -> Option<f64>| {
        let format_score =
            build_metric_formatter(metric, models.iter().filter_map(|(_, model)| value(model)));
        models.iter().map(|(_, model)| Cell::number(value(model), &format_score)).collect_vec()
    };

    let mut columns = vec![(Heading::text("Model"), models.iter().map(name).collect_vec())];
    for (position, &metric) in results.metrics.iter().enumerate() {
        let cells = column(metric, &|model| results.get_score(model, metric));
        if position == 0 || cells.iter().any(|cell| cell.value.is_some()) {
            columns.push((Heading::number(metric.label()), cells));
        }
    }
    if results.evaluation.hides_test {
        return DataTable::from_columns(columns);
    }
    if results.rows.resamples > 0 {
        let metric = results.metrics[0];
        let cells = column(metric, &|model| Some(model.resampled.get(&metric)?.mean));
        columns.push((Heading::number(format!("Validation {}", format_metric_name(metric))), cells));
    }
    for baseline in list_tested_baselines(results) {
        let cell = |name: &str| {
            let Some(test) = results.comparisons.get(name).and_then(|against| against.get(baseline)?.dm)
            else {
                return Cell::text(MISSING_TEXT);
            };
            let is_significant = test.p_adjusted < results.compare.level;
            let format_both =
                |p| format!("{} ({})", format_probability(p), format_probability(test.p_adjusted));
            Cell {
                annotation: if is_significant && test.statistic > 0.0 { "worse" } else { "" }.into(),
                parts: vec![("raw", test.p_value), ("Holm-adjusted", test.p_adjusted)],
                ..Cell::number(Some(test.p_value), format_both).with_emphasis(is_significant)
            }
        };
        columns.push((
            Heading::number(format!("p vs {baseline}")),
            models.iter().map(|(name, _)| cell(name)).collect(),
        ));
    }
    if let Some(set) = results.significance.as_ref().and_then(|significance| significance.best_set.as_ref()) {
        let cell = |name: &str| {
            let is_in = set.models.iter().any(|member| member == name);
            Cell::number(set.p_values.get(name).copied(), |_| if is_in { "✓ yes" } else { "no" }.into())
                .with_emphasis(is_in)
        };
        columns
            .push((Heading::text("In confidence set"), models.iter().map(|(name, _)| cell(name)).collect()));
    }
    DataTable::from_columns(columns)
}

fn plot_score_bars(context: &ViewContext, metric: Metric, axis: &str) -> Option<FigureBuilder> {
    let scored = context
        .results
        .rank_models()
        .into_iter()
        .filter_map(|(name, model)| Some((name, context.results.get_score(model, metric)?)));
    let scored = scored.sorted_by(|a, b| metric.as_loss(a.1).total_cmp(&metric.as_loss(b.1))).collect_vec();
    let format_score = build_metric_formatter(metric, scored.iter().map(|entry| entry.1));
    let mut builder = FigureBuilder::new(context.theme, axis, "");
    builder.add_bars(
        &scored
            .iter()
            .map(|&(name, value)| (name, value, context.get_colour(name), format_score(value)))
            .collect_vec(),
    );
    (!scored.is_empty()).then_some(builder)
}

fn build_error_card(context: &ViewContext, metric: Metric) -> Card {
    let (id, title, caption) = match metric {
        Metric::Rmse => (
            CardId::RmseBars,
            "Root mean squared error",
            "Lower is better. Squaring gives large errors more weight.",
        ),
        _ => {
            (CardId::MaeBars, "Mean absolute error", "Lower is better. This is the average size of an error.")
        }
    };
    let builder = plot_score_bars(context, metric, &context.results.target.label);
    Card::new(
        id,
        title,
        caption,
        builder.map_or(Content::Sentences(Vec::new()), |builder| Content::Figure(builder.build())),
    )
}

fn build_direction_card(context: &ViewContext) -> Option<Card> {
    let mut builder =
        plot_score_bars(context, Metric::DirectionalAccuracy, "Forecasts with the correct direction")?;
    let count = context
        .results
        .rank_models()
        .iter()
        .filter(|(_, model)| model.test.contains_key(&Metric::DirectionalAccuracy))
        .count();
    let mean_accuracy = context.results.test.direction_of_mean;
    let marks = [("Coin toss", Some(0.5), DashType::Dot), ("Mean forecast", mean_accuracy, DashType::Dash)];
    for (name, accuracy, dash) in
        marks.into_iter().filter_map(|(name, accuracy, dash)| Some((name, accuracy?, dash)))
    {
        let line = Line::new().color(context.theme.foreground).width(1.5).dash(dash);
        let mark = build_scatter_trace(vec![accuracy; 2], vec![0.5, 0.5 - count as f64])
            .mode(Mode::Lines)
            .line(line);
        builder.add_trace(
            mark.name(format!("{name}, {}", format_percent(accuracy)))
                .hover_info(plotly::common::HoverInfo::Skip),
        );
    }
    builder.x = builder.x.range(vec![0.0, 1.0]).tick_format(".0%");
    builder.layout = builder.layout.show_legend(true);
    builder.height += 30;
    let caption = "The proportion of forecasts that correctly predict a rise or a fall from the latest value. The benchmark \
                   is the mean forecast, which scores about 75% even on pure noise. A random walk predicts no change, so it has no score.";
    Some(Card::new(
        CardId::DirectionalAccuracy,
        "Directional accuracy",
        caption,
        Content::Figure(builder.build()),
    ))
}
