//! Diagnostics of a series model's final fit: members, regressors, trend, seasonal components and residuals.

use holdout_spec::text::{format_list, pluralize};
use holdout_spec::{FutureForecast, Results, Season, SeriesDiagnostics};
use holdout_table::{DAY, Frequency};
use itertools::Itertools;

use super::ViewContext;
use super::drivers::{describe_effects, describe_unused_regressors};
use super::history::extract_history;
use crate::figure::FigureBuilder;
use crate::numbers::format_p_value;
use crate::result_summary::SIGNIFICANCE_LEVEL;
use crate::traces::Stroke;
use crate::{Card, CardId, Content};

fn get_diagnostics(results: &Results) -> Option<(&FutureForecast, &SeriesDiagnostics)> {
    let future = results.future_forecast.as_ref()?;
    Some((future, future.diagnostics.as_ref()?))
}

pub fn build_method_card(results: &Results) -> Option<Card> {
    let mut sentences = vec![match &get_diagnostics(results)?.1.members[..] {
        [only] => format!("The model is {only}."),
        members => {
            format!(
                "The forecast is an average of {}: {}.",
                pluralize(members.len(), "model"),
                members.join("; ")
            )
        }
    }];
    sentences.extend(describe_effects(results));
    sentences.extend(describe_unused_regressors(results));
    Some(Card::new(CardId::Method, "Method", "", Content::Sentences(sentences)))
}

/// `yearly`, `10-row`
pub(super) fn format_season_name(period: usize, frequency: Frequency) -> String {
    // Closed periods have no rows, so a season can have fewer rows than its duration implies.
    let days = frequency.mean_seconds().map_or(0.0, |step| period as f64 * step as f64 / DAY as f64);
    match frequency {
        _ if frequency.is_subdaily() && (0.15..=1.0).contains(&days) => "daily".into(),
        _ if frequency.is_subdaily() && (1.0..=7.0).contains(&days) => "weekly".into(),
        Frequency::BusinessDaily if period < 7 => "weekly".into(),
        Frequency::Daily if period == 7 => "weekly".into(),
        Frequency::BusinessDaily
            if (2..7).any(|open_days| period == open_days * 365 / 7 || period == open_days * 365 / 7 + 1) =>
        {
            "yearly".into()
        }
        _ if (360.0..=370.0).contains(&days) => "yearly".into(),
        _ => format!("{period}-{}", frequency.unit()),
    }
}

/// `a daily and weekly pattern`, `no clear seasonality`
pub fn describe_seasons(results: &Results) -> Option<String> {
    let names = get_diagnostics(results)?
        .1
        .seasons
        .iter()
        .map(|season| format_season_name(season.period, results.target.frequency));
    Some(
        Some(format_list(names))
            .filter(|text| !text.is_empty())
            .map_or("no clear seasonality".into(), |text| format!("a {text} pattern")),
    )
}

pub fn build_component_cards(context: &ViewContext) -> Vec<Card> {
    let Some((future, diagnostics)) =
        get_diagnostics(context.results).filter(|pair| !pair.1.trend.is_empty())
    else {
        return Vec::new();
    };
    let ((times, values), label) = (extract_history(future), &context.results.target.label);
    let mut builder = context.create_time_chart(label);
    builder.add_series("Actual", &times, &values, Stroke::solid(context.theme.muted, 1.0));
    builder.add_series("Trend", &times, &diagnostics.trend, Stroke::solid(context.theme.accent, 2.6));
    let caption = if diagnostics.seasons.is_empty() {
        "The series shows no clear seasonality."
    } else {
        "The trend is the series with its seasonality and noise removed."
    };
    let trend =
        Card::new(CardId::Trend, "Trend", caption, Content::Figure(builder.build())).with_full_width();

    let season = |Season { period, values }: &Season| {
        let first = times.len().saturating_sub(period * if *period > 30 { 3 } else { 6 });
        let to_display_value =
            |&value: &f64| if diagnostics.multiplicative { 100.0 * (value - 1.0) } else { value };
        let mut builder = context.create_time_chart(if diagnostics.multiplicative {
            "% above or below the trend"
        } else {
            "Above or below the trend"
        });
        let values = values[first..].iter().map(to_display_value).collect_vec();
        builder.add_series(
            "Seasonal component",
            &times[first..],
            &values,
            Stroke::solid(context.theme.accent, 1.8),
        );
        builder.y = builder.y.zero_line(true).zero_line_color(context.theme.muted);
        builder.height = 240;
        let title =
            format!("The {} seasonal pattern", format_season_name(*period, context.results.target.frequency));
        Card::new(
            CardId::Seasonality,
            title,
            "The chart shows the most recent cycles.",
            Content::Figure(builder.build()),
        )
        .with_full_width()
    };
    [trend].into_iter().chain(diagnostics.seasons.iter().map(season)).collect()
}

pub fn build_residual_cards(context: &ViewContext) -> Vec<Card> {
    let Some((future, diagnostics)) = get_diagnostics(context.results) else { return Vec::new() };
    let Some(checks) = &diagnostics.residual_checks else { return Vec::new() };
    let residuals = diagnostics.residuals.iter().map(|residual| residual.unwrap_or(f64::NAN)).collect_vec();
    let mut residual_chart = context.create_time_chart("Residual");
    residual_chart.add_series(
        "Residual",
        &extract_history(future).0,
        &residuals,
        Stroke::solid(context.theme.accent, 1.2),
    );
    residual_chart.y = residual_chart.y.zero_line(true).zero_line_color(context.theme.muted);

    let bars = FigureBuilder::new_correlogram(context.theme, "Lag", &checks.autocorrelation, checks.bound);
    let interpretation = if checks.ljung_box < SIGNIFICANCE_LEVEL {
        "The residuals are autocorrelated"
    } else {
        "The residuals are consistent with white noise"
    };
    let caption = format!(
        "{interpretation} (Ljung-Box test, {}). For white noise, about 95% of the bars lie between the dotted lines.",
        format_p_value(checks.ljung_box)
    );
    vec![
        Card::new(
            CardId::Residuals,
            "Residuals",
            "The residuals are the errors of the one-step forecasts on the training data.",
            Content::Figure(residual_chart.build()),
        ),
        Card::new(
            CardId::ResidualAutocorrelation,
            "Autocorrelation of the residuals",
            caption,
            Content::Figure(bars.build()),
        ),
    ]
}
