//! Backtest accuracy at each forecast step.

use holdout_spec::text::pluralize;
use holdout_spec::{Backtest, BacktestMetrics, FutureForecast, ModelInputs, Results, Role};
use itertools::Itertools;

use super::ViewContext;
use super::history::{extract_history, has_ratio_scale};
use crate::figure::FigureBuilder;
use crate::numbers::{Format, build_metric_formatter, format_difference, format_percent};
use crate::pretrained::{describe_pretrained_gain, describe_pretraining_overlap};
use crate::traces::Stroke;
use crate::{Card, CardId, Cell, Content, DataTable, Heading};

/// An MAE difference below this fraction of the baseline's MAE counts as a tie.
const TIE_TOLERANCE: f64 = 0.03;
/// With fewer origins, the backtest is reported as unreliable.
const MIN_RELIABLE_ORIGINS: usize = 8;
/// An 80% interval whose coverage is below `MIN_COVERAGE` is too narrow, and above `MAX_COVERAGE` too wide.
const MIN_COVERAGE: f64 = 0.65;
const MAX_COVERAGE: f64 = 0.92;

pub fn build_cards(context: &ViewContext) -> Vec<Card> {
    if !context.results.horizons.is_empty() {
        return build_horizon_cards(context);
    }
    match build_reliability_card(context.results) {
        Some(reliability_card) => {
            [reliability_card.with_full_width()].into_iter().chain(build_detail_cards(context)).collect()
        }
        None => vec![Card::empty(
            "To see how the error grows with the horizon, list several horizons in the Target step, such as 1, 3, 12.",
        )],
    }
}

/// The forecasting model's backtest, if it has one with intervals.
fn get_backtest(results: &Results) -> Option<(&str, &Backtest)> {
    let name = &results.future_forecast.as_ref()?.model;
    Some((
        name,
        results
            .models
            .get(name)?
            .backtest
            .as_ref()
            .filter(|backtest| backtest.overall.coverage_counts.is_some())?,
    ))
}

/// The MAE with the target's unit, and as a percentage of the mean actual value where that has a meaning.
fn format_mae(metrics: &BacktestMetrics, label: &str, future: &FutureForecast) -> String {
    let (percentage, unit) = (100.0 * metrics.mae / metrics.level, future.unit.as_deref());
    let mae = format_difference(if is_exact(metrics) { 0.0 } else { metrics.mae }, unit);
    match has_ratio_scale(label, future) && (0.05..1000.0).contains(&percentage) {
        true => format!("{mae} ({percentage:.1}%)"),
        false => mae,
    }
}

fn is_exact(metrics: &BacktestMetrics) -> bool {
    metrics.mae <= 1e-9 * metrics.level
}

/// The fractions of the actual values inside the 80% and the 95% intervals.
fn compute_coverage(metrics: &BacktestMetrics) -> Option<[f64; 2]> {
    Some(metrics.coverage_counts?.map(|covered_count| covered_count as f64 / metrics.count as f64))
}

pub fn build_reliability_card(results: &Results) -> Option<Card> {
    Some(Card::new(
        CardId::Reliability,
        "Can you trust it?",
        "",
        Content::Sentences(describe_backtest(results)?),
    ))
}

/// Describes the backtest: its error against the best baseline first, then the coverage of its intervals.
pub fn describe_backtest(results: &Results) -> Option<Vec<String>> {
    let ((name, backtest), future) = (get_backtest(results)?, results.future_forecast.as_ref()?);
    let (metrics, label) = (&backtest.overall, &results.target.label);
    let baselines = results.models.iter().filter(|(other, _)| *other != name && results.is_baseline(other));
    let baselines = baselines.filter_map(|(_, model)| Some((model.model, model.backtest.as_ref()?.overall)));
    let comparison = baselines.min_by(|a, b| a.1.mae.total_cmp(&b.1.mae)).map(|(model, baseline)| {
        let rule = match model.capabilities().role {
            Role::Baseline { rule: Some(rule) } => rule,
            Role::Baseline { rule: None } | Role::Contender => "using the baseline",
        };
        let margin = TIE_TOLERANCE * baseline.mae + 1e-9 * baseline.level;
        match baseline.mae - metrics.mae {
            improvement if improvement > margin => format!(
                " That is {} lower than the error of the best simple method ({rule}).",
                format_percent(improvement / baseline.mae)
            ),
            improvement if improvement < -margin => {
                format!(
                    " Simply {rule} did better, with an average error of {}.",
                    format_mae(&baseline, label, future)
                )
            }
            _ => format!(" That is no better than simply {rule}."),
        }
    });
    let mut sentences = vec![format!(
        "In {}, its average error was {}.{}",
        pluralize(backtest.origins, "backtest"),
        format_mae(metrics, label, future),
        comparison.unwrap_or_default(),
    )];
    sentences.extend(describe_pretrained_gain(results));
    let [coverage, _] = compute_coverage(metrics)?;
    let verdict = match coverage {
        ..MIN_COVERAGE => ", so it may be too narrow",
        // An exact forecast covers every value with an interval of no width.
        _ if coverage > MAX_COVERAGE && !is_exact(metrics) => ", so it may be too wide",
        _ => "",
    };
    sentences.push(format!(
        "The 80% prediction interval covered {} of the actual values{verdict}.",
        format_percent(coverage)
    ));
    if results.forecast.len() > backtest.steps.len() {
        let tested = pluralize(backtest.steps.len(), results.target.frequency.unit());
        sentences.push(format!("It has not been tested more than {tested} ahead."));
    }
    if backtest.origins < MIN_RELIABLE_ORIGINS {
        sentences.push("With so few backtests, these figures are uncertain.".into());
    }
    sentences.extend(describe_pretraining_overlap(results));
    Some(sentences)
}

/// The scores over all steps of every model that has a backtest.
fn build_score_card(context: &ViewContext, backtest: &Backtest, future: &FutureForecast) -> Card {
    let models = context.results.models.iter();
    let models =
        models.filter_map(|(name, model)| Some((name, model.backtest.as_ref()?.overall))).collect_vec();
    let format = Format::from_values(
        models.iter().flat_map(|(_, metrics)| [Some(metrics.mae), metrics.pinball]).flatten(),
        4,
    );
    let to_row = |(name, metrics): &(&String, BacktestMetrics)| {
        let losses = [Some(metrics.mae), metrics.pinball];
        let losses = losses.map(|loss| Cell::number(loss, |loss| format.format_value(loss)));
        let coverage = [0, 1].map(|level| compute_coverage(metrics).map(|coverage| coverage[level]));
        let name = Cell::text(*name).with_emphasis(**name == future.model);
        [name]
            .into_iter()
            .chain(losses)
            .chain(coverage.map(|value| Cell::number(value, format_percent)))
            .collect()
    };
    let scores = ["MAE", "Pinball loss", "80% coverage", "95% coverage"].map(Heading::number);
    let table = DataTable {
        headings: [Heading::text("Model")].into_iter().chain(scores).collect(),
        rows: models.iter().map(to_row).collect(),
    };
    let caption = format!(
        "Computed from {}, at every horizon up to {} ahead. The pinball loss also scores the prediction \
         intervals: it is lowest when they are narrow and still cover the actual values.",
        pluralize(backtest.origins, "forecast origin"),
        pluralize(backtest.steps.len(), context.results.target.frequency.unit()),
    );
    Card::new(CardId::BacktestScores, "Backtest scores", caption, Content::Table(table)).with_full_width()
}

pub fn build_detail_cards(context: &ViewContext) -> Vec<Card> {
    let results = context.results;
    let Some(((name, backtest), future)) = get_backtest(results).zip(results.future_forecast.as_ref()) else {
        return Vec::new();
    };
    let (times, values) = extract_history(future);
    let span = backtest.origins + backtest.steps.len();
    let first = times.len().saturating_sub(span + span / 2 + 2);
    let mut chart = context.create_time_chart(&results.target.label);
    for (position, path) in backtest.paths.iter().enumerate() {
        chart.add_fan_chart(None, path, context.theme.accent, position == 0);
    }
    chart.add_series(
        "Actual",
        &times[first..],
        &values[first..],
        Stroke::solid(context.theme.foreground, 1.8),
    );
    chart.height = 340;

    let ahead = format!("{}s ahead", holdout_spec::text::capitalize(results.target.frequency.unit()));
    let by_step = |y_title: &str| {
        let mut builder = FigureBuilder::new(context.theme, &ahead, y_title);
        builder.x = builder.x.dtick(backtest.steps.len().div_ceil(12) as f64);
        builder.y = builder.y.range_mode(plotly::layout::RangeMode::ToZero);
        builder
    };
    let collect_by_step = |source: &Backtest, value: &dyn Fn(BacktestMetrics) -> f64| {
        source.steps.iter().map(|step| step.map_or(f64::NAN, value)).collect_vec()
    };
    let mut errors = by_step("Mean absolute error");
    let (drawn, note) = context.select_top_models(super::MAX_LINES);
    for (other, model) in results
        .models
        .iter()
        .filter(|(model_name, _)| *model_name == name || drawn.iter().any(|drawn| drawn.0 == *model_name))
    {
        // The mean forecast of a trending series has errors large enough to flatten the other lines.
        let is_near = |candidate: &&Backtest| {
            model.model.capabilities().inputs != ModelInputs::None
                || candidate.overall.mae <= 2.0 * backtest.overall.mae
        };
        let Some(model_backtest) = model.backtest.as_ref().filter(is_near) else { continue };
        let stroke =
            if other == name { Stroke::solid(context.theme.accent, 2.4) } else { context.get_stroke(other) };
        errors.add_line(
            other,
            |index| index + 1,
            &collect_by_step(model_backtest, &|metrics| metrics.mae),
            stroke,
        );
    }
    let mut coverage_chart = by_step("Coverage (%)");
    for (level, (nominal, colour)) in
        [(80.0, context.theme.accent), (95.0, context.theme.muted)].into_iter().enumerate()
    {
        let coverage = |metrics: BacktestMetrics| {
            compute_coverage(&metrics).map_or(f64::NAN, |both| 100.0 * both[level])
        };
        coverage_chart.add_line(
            &format!("{nominal}% interval"),
            |index| index + 1,
            &collect_by_step(backtest, &coverage),
            Stroke::solid(colour, 2.0),
        );
        let x_at = |index: usize| 0.5 + (index * backtest.steps.len()) as f64;
        coverage_chart.add_line(
            &format!("{nominal}%"),
            x_at,
            &[nominal; 2],
            Stroke { colour, width: 1.0, is_dashed: true },
        );
    }
    let figure = |builder: FigureBuilder| Content::Figure(builder.build());
    vec![
        Card::new(
            CardId::Backtest,
            "Backtest forecasts",
            "A sample of the backtest's forecasts. Each was made using only earlier values.",
            figure(chart),
        )
        .with_full_width(),
        build_score_card(context, backtest, future),
        Card::new(
            CardId::ErrorByHorizon,
            "Error by horizon",
            format!("Lower is better.{note}"),
            figure(errors),
        ),
        Card::new(
            CardId::CoverageByHorizon,
            "Coverage by horizon",
            "Coverage is the percentage of actual values that fall inside a prediction interval. It \
             should stay close to that interval's dotted line.",
            figure(coverage_chart),
        ),
    ]
}

/// Each model's first metric at each of a list of horizons.
pub fn build_horizon_table(results: &Results) -> DataTable {
    let metric = results.metrics[0];
    let column = |horizon_results: &Results| {
        let scores =
            horizon_results.models.values().map(|model| model.test.get(&metric).copied()).collect_vec();
        let format_score = build_metric_formatter(metric, scores.iter().flatten().copied());
        let best =
            horizon_results.rank_models().first().and_then(|(_, model)| model.test.get(&metric).copied());
        let heading = format!("{}, {} ahead", metric.label(), horizon_results.target.horizon);
        (
            Heading::number(heading),
            scores
                .iter()
                .map(|&score| {
                    Cell::number(score, &format_score).with_emphasis(score.is_some() && score == best)
                })
                .collect(),
        )
    };
    let names = (Heading::text("Model"), results.models.keys().map(Cell::text).collect());
    let columns = results.horizons.values().map(column).collect_vec();
    if columns.is_empty() {
        DataTable::default()
    } else {
        DataTable::from_columns([vec![names], columns].concat())
    }
}

fn build_horizon_cards(context: &ViewContext) -> Vec<Card> {
    let (results, metric) = (context.results, context.results.metrics[0]);
    let mut builder = FigureBuilder::new(context.theme, "Periods ahead", &metric.label());
    for name in results.models.keys() {
        let scores = results.horizons.values().map(|horizon_results| {
            horizon_results.models[name].test.get(&metric).copied().unwrap_or(f64::NAN)
        });
        builder.add_line(
            name,
            |index| results.horizons[index].target.horizon,
            &scores.collect_vec(),
            context.get_stroke(name),
        );
    }
    builder.x = builder.x.tick_values(
        results.horizons.values().map(|horizon_results| horizon_results.target.horizon as f64).collect(),
    );
    let caption = "Every horizon is tested from the same forecast origins. In the other views, use the Horizon switch to choose one.";
    vec![
        Card::new(CardId::ScoresByHorizon, "Scores by horizon", caption, Content::Figure(builder.build()))
            .with_full_width(),
        Card::new(CardId::HorizonTable, "Test set scores", "", Content::Table(build_horizon_table(results)))
            .with_full_width(),
    ]
}
