//! The conditional volatility and parameters of a GARCH model.

use holdout_spec::text::pluralize;
use holdout_spec::{Coefficient, ModelResults, Volatility};
use itertools::Itertools;

use super::ViewContext;
use crate::numbers::{Format, format_probability, format_short};
use crate::traces::Stroke;
use crate::{Card, CardId, Cell, Content, DataTable, Heading};

/// At or above this persistence, the variance has no long-run level.
const INTEGRATED_PERSISTENCE: f64 = 0.9999;

pub fn supports_model(model: &ModelResults) -> bool {
    model.volatility.is_some()
}

pub fn build_cards(context: &ViewContext) -> Vec<Card> {
    let Some((name, model, volatility)) =
        context.get_focused_model().and_then(|(name, model)| Some((name, model, model.volatility.as_ref()?)))
    else {
        return vec![Card::empty("Only GARCH models have a conditional volatility.")];
    };
    [build_chart_card(context, name, model, volatility)]
        .into_iter()
        .chain(build_parameters_card(context, name, model))
        .collect()
}

fn build_chart_card(
    context: &ViewContext,
    name: &str,
    model: &ModelResults,
    volatility: &Volatility,
) -> Card {
    let estimate = |term: &str| model.coefficients.get(term).map_or(0.0, |coefficient| coefficient.estimate);
    let (times, frequency) =
        (volatility.time.iter().map(|date| date.0).collect_vec(), context.results.target.frequency);
    let returns = volatility.returns.iter().map(|value| value.unwrap_or(f64::NAN)).collect_vec();
    let mut builder = context.create_time_chart("Return");
    builder.add_series("Return", &times, &returns, Stroke::solid("#a3aab6", 0.8));
    for (label, multiplier) in [("+2 SD", 2.0), ("−2 SD", -2.0)] {
        let edge = volatility
            .conditional
            .iter()
            .map(|deviation| estimate("mu") + multiplier * deviation)
            .collect_vec();
        builder.add_series(label, &times, &edge, Stroke::solid(context.get_colour(name), 1.4));
    }
    builder.height = 380;

    let pairs = returns.iter().zip(&volatility.conditional).filter(|(value, _)| !value.is_nan());
    let inside =
        pairs.clone().filter(|&(value, deviation)| (value - estimate("mu")).abs() <= 2.0 * deviation);
    let coverage = 100.0 * inside.count() as f64 / pairs.count().max(1) as f64;
    let (unit, persistence) = (frequency.unit(), volatility.persistence);
    let half_life = 0.5_f64.ln() / persistence.ln();
    let alphas =
        model.coefficients.iter().filter(|term| term.0.starts_with("alpha")).map(|term| term.1.estimate);
    let ignores_shocks = alphas.sum::<f64>() < 5e-4;
    let (title, level) = match persistence {
        _ if ignores_shocks => (
            "Shocks do not affect the variance".into(),
            "but it has little meaning when the alphas are zero".into(),
        ),
        INTEGRATED_PERSISTENCE.. => {
            ("Shocks to the variance are permanent".into(), "so the variance has no long-run level".into())
        }
        _ => (
            match half_life {
                ..1.0 => format!("The half-life of a shock to the variance is less than one {unit}"),
                _ => format!(
                    "The half-life of a shock to the variance is about {}",
                    pluralize(half_life.round() as usize, unit)
                ),
            },
            format!(
                "and the long-run standard deviation is {}",
                format_short((estimate("omega") / (1.0 - persistence)).sqrt())
            ),
        ),
    };
    let caption = format!(
        "The persistence is {persistence:.4}, {level}. The band is ±2 conditional standard deviations (SD), estimated from earlier returns. It contains {coverage:.1}% of the returns."
    );
    builder.into_card(CardId::Volatility, title, caption).with_full_width()
}

pub fn build_parameters_card(context: &ViewContext, name: &str, model: &ModelResults) -> Option<Card> {
    let volatility = model.volatility.as_ref()?;
    let caption = format!(
        "Fitted to the returns up to {}, with a log-likelihood of {}. The standard errors are robust. An estimate at the boundary of its range has no standard error.",
        context.results.target.frequency.format_label(volatility.fitted_to.0),
        Format::from_values([1.0], 2).format_value(volatility.log_likelihood),
    );
    Some(
        Card::new(
            CardId::VolatilityParameters,
            format!("Parameters of {name}"),
            caption,
            Content::Table(build_table(name, model)),
        )
        .with_full_width(),
    )
}

/// Builds the parameter table, which is empty for models other than GARCH.
pub fn build_table(name: &str, model: &ModelResults) -> DataTable {
    let Some(volatility) = &model.volatility else { return DataTable::default() };
    let persistence = Coefficient { estimate: volatility.persistence, ..Default::default() };
    let terms = model.coefficients.iter().map(|(term, coefficient)| (term.as_str(), coefficient));
    let digits = |value: f64| Format::from_values([value], 4).format_value(value);
    let row = |(term, coefficient): (&str, &Coefficient)| {
        let meaning = match term.trim_end_matches(char::is_numeric) {
            "mu" => "Mean return",
            "omega" => "Constant of the variance equation",
            "alpha" => "Weight of a past squared shock (ARCH term)",
            "beta" => "Weight of a past variance (GARCH term)",
            "nu" => "Degrees of freedom (fewer give heavier tails)",
            _ => "Sum of the alphas and betas",
        };
        vec![
            Cell::text(term),
            Cell::number(Some(coefficient.estimate), digits),
            Cell::number(coefficient.std_error, digits),
            Cell::number(coefficient.statistic, |statistic| {
                Format::from_values([1.0], 3).format_value(statistic)
            }),
            Cell::number(coefficient.p_value, format_probability),
            Cell::text(meaning),
        ]
    };
    let numbers = ["Estimate", "Standard error", "z", "p"].map(Heading::number);
    DataTable {
        headings: [Heading::text(name)]
            .into_iter()
            .chain(numbers)
            .chain([Heading::text("Meaning")])
            .collect(),
        rows: terms.chain([("persistence", &persistence)]).map(row).collect(),
    }
}
