use holdout_spec::text::{format_thousands, pluralize};
use holdout_spec::{Coefficient, ModelResults};
use itertools::Itertools;
use plotly::common::{Line, Marker, Mode};
use plotly::layout::{AxisType, RangeMode};

use super::ViewContext;
use crate::colour::COLOURS;
use crate::figure::FigureBuilder;
use crate::numbers::{Format, format_probability};
use crate::traces::{Stroke, build_line_trace, build_scatter_trace};
use crate::{Card, CardId, Cell, Content, DataTable, Heading};

const MAX_PLOTTED_TERMS: usize = 15;
const MAX_PATH_TERMS: usize = 30;

pub fn supports_model(model: &ModelResults) -> bool {
    !model.coefficients.is_empty()
}

pub fn build_cards(context: &ViewContext) -> Vec<Card> {
    let Some((name, model)) = context.get_focused_model() else {
        return vec![Card::empty(
            "Only linear and logistic regressions and autoregressions have coefficients.",
        )];
    };
    if let Some(parameters) = super::volatility::build_parameters_card(context, name, model) {
        return vec![parameters];
    }
    build_plot_card(context, name, model)
        .into_iter()
        .chain(context.build_transform_notice())
        .chain([build_table_card(context, name, model)])
        .chain(build_path_card(context, model))
        .chain(build_comparison_card(context))
        .collect()
}

/// Returns the factor that scales `coefficient` for display, or `None` for a standardized intercept, which is
/// hidden.
fn get_scale_factor(context: &ViewContext, coefficient: &Coefficient) -> Option<f64> {
    if context.options.is_standardized { coefficient.feature_std_dev } else { Some(1.0) }
}

fn describe_units(context: &ViewContext) -> &'static str {
    if context.options.is_standardized {
        "per standard deviation of each feature"
    } else {
        "in the units of the preprocessed features"
    }
}

fn format_coefficient(value: f64) -> String {
    Format::from_values([value], 4).format_value(value)
}

/// Returns the nonzero coefficients other than the intercept.
fn iter_nonzero_slopes(model: &ModelResults) -> impl Iterator<Item = (&String, &Coefficient)> {
    model
        .coefficients
        .iter()
        .filter(|(_, coefficient)| coefficient.feature_std_dev.is_some() && coefficient.estimate != 0.0)
}

fn build_table_card(context: &ViewContext, name: &str, model: &ModelResults) -> Card {
    let terms = model
        .coefficients
        .iter()
        .filter(|(_, coefficient)| coefficient.feature_std_dev.is_none() || coefficient.estimate != 0.0);
    let terms = terms
        .filter_map(|(term, coefficient)| Some((term, coefficient, get_scale_factor(context, coefficient)?)))
        .collect_vec();
    let column =
        |label: &str, value: fn(&Coefficient, f64) -> Option<f64>, format_value: &dyn Fn(f64) -> String| {
            (
                Heading::number(label),
                terms
                    .iter()
                    .map(|&(_, coefficient, scale)| Cell::number(value(coefficient, scale), format_value))
                    .collect_vec(),
            )
        };
    let mut columns = vec![
        (Heading::text("Term"), terms.iter().map(|entry| Cell::text(entry.0)).collect()),
        column("Estimate", |coefficient, scale| Some(coefficient.estimate * scale), &format_coefficient),
    ];
    let classes = context.results.target.classes.as_ref();
    let has_errors = terms.iter().any(|entry| entry.1.std_error.is_some());
    if has_errors {
        let interval = |&(_, coefficient, scale): &(_, &Coefficient, f64)| {
            Cell::text(
                coefficient
                    .interval
                    .into_iter()
                    .flatten()
                    .map(|end| format_coefficient(end * scale))
                    .join(" to "),
            )
        };
        columns.extend([
            column(
                "Standard error",
                |coefficient, scale| Some(coefficient.std_error? * scale),
                &format_coefficient,
            ),
            column(
                if classes.is_some() { "z" } else { "t" },
                |coefficient, _| coefficient.statistic,
                &|statistic| Format::from_values([1.0], 3).format_value(statistic),
            ),
            column("p", |coefficient, _| coefficient.p_value, &format_probability),
            (Heading::number("95% confidence interval"), terms.iter().map(interval).collect()),
        ]);
    }
    let odds = classes.filter(|classes| classes.names.len() == 2 || has_errors).map(|classes| match &classes
        .names[..]
    {
        [_, _] => format!(" They are effects on the log odds of \"{}\".", classes.event_name()),
        names => format!(" They are effects on the log odds relative to \"{}\".", names[0]),
    });
    columns.extend(odds.iter().map(|_| {
        column(
            "Odds ratio",
            |coefficient, scale| coefficient.feature_std_dev.map(|_| (coefficient.estimate * scale).exp()),
            &format_coefficient,
        )
    }));
    let slopes =
        model.coefficients.values().filter(|coefficient| coefficient.feature_std_dev.is_some()).count();
    let noun = if classes.is_some_and(|classes| classes.names.len() > 2) { "coefficient" } else { "feature" };
    let title = format!(
        "Coefficients: {name} uses {} of {}",
        format_thousands(iter_nonzero_slopes(model).count()),
        pluralize(slopes, noun)
    );
    let overlap = match has_errors && context.results.target.horizon > 1 {
        true => " The standard errors are Newey-West, because multi-step forecast errors are autocorrelated.",
        false => "",
    };
    let caption = format!(
        "The estimates are from the first test fit, {}.{} Zero coefficients are omitted.{overlap}",
        describe_units(context),
        odds.unwrap_or_default()
    );
    Card::new(CardId::CoefficientTable, title, caption, Content::Table(DataTable::from_columns(columns)))
        .with_full_width()
}

fn build_plot_card(context: &ViewContext, name: &str, model: &ModelResults) -> Option<Card> {
    let size =
        |coefficient: &Coefficient| (coefficient.estimate * coefficient.feature_std_dev.unwrap_or(0.0)).abs();
    let terms = iter_nonzero_slopes(model)
        .k_largest_by(MAX_PLOTTED_TERMS, |a, b| size(a.1).total_cmp(&size(b.1)))
        .collect_vec();
    let mut builder = FigureBuilder::new(context.theme, "Estimate", "");
    let (mut estimates, mut ends, mut levels) = (Vec::new(), Vec::new(), Vec::new());
    for (rank, (_, coefficient)) in terms.iter().enumerate() {
        let scale = get_scale_factor(context, coefficient)?;
        estimates.push(coefficient.estimate * scale);
        ends.extend(
            coefficient
                .interval
                .into_iter()
                .flat_map(|[low, high]| [Some(low * scale), Some(high * scale), None]),
        );
        levels.resize(ends.len(), -(rank as f64));
    }
    let (colour, positions) =
        (context.get_colour(name), (0..terms.len()).map(|rank| -(rank as f64)).collect());
    builder.add_trace(
        build_scatter_trace(ends, levels)
            .mode(Mode::Lines)
            .line(Line::new().color(colour).width(2.0))
            .hover_template("%{x:.4~r}<extra></extra>"),
    );
    builder.add_trace(
        build_scatter_trace(estimates, positions)
            .mode(Mode::Markers)
            .marker(Marker::new().color(colour).size(8))
            .hover_template("%{x:.4~r}<extra></extra>"),
    );
    builder.set_row_labels(terms.iter().map(|term| term.0.as_str()));
    builder.x = builder.x.range_mode(RangeMode::ToZero).zero_line(true).zero_line_color(context.theme.muted);
    builder.layout = builder.layout.show_legend(false);
    builder.height = 100 + 20 * terms.len();
    let caption = "The terms are ordered by the size of their standardized coefficient. Lines are 95% confidence intervals, which penalized fits do not have.";
    (!terms.is_empty()).then(|| {
        builder.into_card(CardId::CoefficientPlot, "Largest coefficients", caption).with_full_width()
    })
}

fn build_path_card(context: &ViewContext, model: &ModelResults) -> Option<Card> {
    let (path, penalty) = (model.path.as_ref()?, model.params.get("penalty")?.as_f64()?);
    let mut builder = FigureBuilder::new(context.theme, "Penalty", "Standardized coefficient");
    // The first terms to enter the path are coloured and drawn on top.
    for (term_index, (term, values)) in path.terms.iter().enumerate().take(MAX_PATH_TERMS).rev() {
        let stroke = COLOURS
            .get(term_index)
            .map_or(Stroke::solid(context.theme.muted, 0.6), |colour| Stroke::solid(colour, 1.8));
        let line = build_line_trace(term, |index| path.penalties[index], values, stroke);
        builder.add_trace(line.show_legend(term_index < COLOURS.len()));
    }
    let (low, high) = path.terms.iter().flat_map(|term| term.1.iter().copied()).minmax().into_option()?;
    builder.add_reference_line((penalty, low), (penalty, high), context.theme.foreground);
    // The penalty decreases to the right, so that the lines end apart from each other, at their labels.
    let (lowest, highest) = path.penalties.iter().copied().chain([penalty]).minmax().into_option()?;
    builder.x = builder.x.type_(AxisType::Log).dtick(1.0).range(vec![highest.log10(), lowest.log10()]);
    builder.height = 380;
    Some(builder.into_card(CardId::CoefficientPath, "Coefficient path", "As the penalty decreases from left to right, more coefficients become nonzero. The first to do so are labelled. The dotted line marks this model's penalty.").with_full_width())
}

fn build_comparison_card(context: &ViewContext) -> Option<Card> {
    let models = context
        .results
        .models
        .iter()
        .filter(|(_, model)| supports_model(model) && model.volatility.is_none())
        .collect_vec();
    let terms = models
        .iter()
        .flat_map(|(_, model)| iter_nonzero_slopes(model).map(|term| term.0))
        .unique()
        .collect_vec();
    let column =
        |&(name, model): &(&String, &ModelResults)| {
            let value = |term: &String| {
                model.coefficients.get(term).and_then(|coefficient| {
                    Some(coefficient.estimate * get_scale_factor(context, coefficient)?)
                })
            };
            let cells = terms.iter().map(|term| {
                Cell::number(value(term), |estimate| {
                    if estimate == 0.0 { "0".into() } else { format_coefficient(estimate) }
                })
            });
            (
                Heading::number(name),
                [Cell::count(iter_nonzero_slopes(model).count()).with_emphasis(true)]
                    .into_iter()
                    .chain(cells)
                    .collect(),
            )
        };
    let names = [Cell::text("Nonzero coefficients").with_emphasis(true)]
        .into_iter()
        .chain(terms.iter().map(|term| Cell::text(*term)));
    let data_table = DataTable::from_columns(
        [(Heading::text("Term"), names.collect())].into_iter().chain(models.iter().map(column)).collect(),
    );
    (models.len() > 1).then(|| {
        Card::new(
            CardId::CoefficientComparison,
            "Coefficients of all models",
            format!("The coefficients are {}.", describe_units(context)),
            Content::Table(data_table),
        )
        .with_full_width()
    })
}
