//! The content of the quick forecast page.

use holdout_authoring::AutoForecastPlan;
use holdout_spec::{Diagnostic, MAX_FORECAST_STEPS, Results};
use holdout_table::{Combine, Frequency};
use itertools::Itertools;
use plotly::common::{Font, Title};
use plotly::layout::Margin;

use crate::labels::escape_label;
use crate::numbers::{attach_unit, build_range_formatter, format_short};
use crate::time_labels::Duration;
use crate::views::headline::KeyFigure;
use crate::views::{backtest, build_note_cards, decomposition, forecast};
use crate::{Card, Cell, DataTable, Figure, Heading, Theme, ViewContext};

pub use crate::anomalies::{AnomalyDescription, SuggestedAction, describe_anomalies};
pub use crate::overrides::{Override, list_overrides};
pub use crate::pretrained::describe_pretrained_gain;
pub use crate::time_labels::format_step_label;
pub use crate::views::backtest::describe_backtest;
pub use crate::views::decomposition::describe_seasons;
pub use crate::views::drivers::{Driver, format_future_heading, list_drivers};
pub use crate::views::forecast::{build_chart_card, build_table_card};
pub use crate::views::headline::summarise_forecast;

/// A secondary tab of the quick forecast.
pub struct DetailTab {
    pub label: &'static str,
    cards: fn(&ViewContext) -> Vec<Card>,
}

pub static DETAIL_TABS: &[DetailTab] = &[
    DetailTab { label: "Backtest", cards: backtest::build_detail_cards },
    DetailTab { label: "Trend and seasonality", cards: decomposition::build_component_cards },
    DetailTab {
        label: "Growth",
        cards: |context| forecast::build_growth_card(context).into_iter().collect(),
    },
    DetailTab { label: "Residuals", cards: decomposition::build_residual_cards },
    DetailTab { label: "Method and notes", cards: build_method_and_notes_cards },
];

impl DetailTab {
    pub fn build_cards(&self, context: &ViewContext) -> Vec<Card> {
        Some((self.cards)(context))
            .filter(|cards| !cards.is_empty())
            .unwrap_or_else(|| vec![Card::empty("The series is too short or too regular to show this.")])
    }
}

fn build_method_and_notes_cards(context: &ViewContext) -> Vec<Card> {
    decomposition::build_method_card(context.results)
        .map(Card::with_full_width)
        .into_iter()
        .chain(build_note_cards(context))
        .collect()
}

/// Returns the selectable horizons with their labels.
pub fn list_horizons(plan: &AutoForecastPlan) -> Vec<(usize, String)> {
    let (frequency, season) = (plan.frequency, plan.calendar_season);
    let standard_horizons = match frequency {
        Frequency::Hourly if season == 24 => vec![1, 6, 12, 24, 48, 72, 168, 336],
        _ if frequency.is_subdaily() && season > 1 => {
            [1, 2, 3, 7].iter().map(|days| days * season).chain([1]).collect()
        }
        Frequency::Daily => vec![1, 7, 14, 28, 56, 91, 182, 364],
        Frequency::BusinessDaily => {
            [1, 2, 4, 12, 24, 50].iter().map(|weeks| weeks * season).chain([1]).collect()
        }
        Frequency::Weekly => vec![1, 4, 8, 13, 26, 52, 104],
        Frequency::Monthly | Frequency::Retail => vec![1, 3, 6, 12, 18, 24, 36, 60],
        Frequency::Quarterly => vec![1, 2, 4, 8, 12, 20],
        Frequency::Yearly => vec![1, 2, 3, 5, 10, 20],
        _ => vec![1, 3, 6, 12, 24, 50, 100],
    };
    let offered =
        standard_horizons.into_iter().filter(|&horizon| horizon <= MAX_FORECAST_STEPS).chain([plan.horizon]);
    offered
        .sorted()
        .dedup()
        .map(|horizon| (horizon, Duration::new(horizon, frequency, season).format_label()))
        .collect()
}

/// The ways to aggregate that are offered: a frequency, a method, and a label such as `summed by day`. `None` for the
/// method is the file's own rows. Empty if there is no choice.
pub fn list_aggregations(plan: &AutoForecastPlan) -> Vec<(Frequency, Option<Combine>, String)> {
    let standard = [
        Frequency::Hourly,
        Frequency::Daily,
        Frequency::Weekly,
        Frequency::Monthly,
        Frequency::Quarterly,
        Frequency::Yearly,
    ];
    let default = plan.default_frequency;
    let is_offered = |frequency: &Frequency| match plan.is_log || default == Frequency::Irregular {
        true => frequency.unit() != default.unit() && (!frequency.is_subdaily() || default.is_subdaily()),
        false => *frequency > default && frequency.unit() != default.unit(),
    };
    let frequencies = standard.into_iter().filter(is_offered).chain(plan.is_log.then_some(default)).sorted();
    let current = plan.aggregation.map(|method| (plan.frequency, method));
    let pairs = frequencies.cartesian_product([Combine::Sum, Combine::Mean]).chain(current);
    let options = pairs.map(|(frequency, method)| {
        (frequency, Some(method), format!("{} by {}", method.label(), frequency.unit()))
    });
    let options = options.unique_by(|(.., label)| label.clone()).collect_vec();
    let unaggregated =
        (!plan.is_log && !options.is_empty()).then(|| (default, None, format!("by {}", default.unit())));
    unaggregated.into_iter().chain(options).collect()
}

/// Builds the chart for image export, with a white background and the headline as its title.
pub fn build_export_figure(results: &Results) -> Option<Figure> {
    let (summary, mut builder) =
        (summarise_forecast(results)?, forecast::plot_forecast(&ViewContext::new(results, Theme::LIGHT))?);
    let title =
        format!("<b>{}</b><br><sub>{}</sub>", escape_label(&summary.headline), escape_label(&summary.detail));
    let title =
        Title::with_text(title).x(0.02).y(0.93).font(Font::new().size(19).color(Theme::LIGHT.foreground));
    let margin = Margin::new().left(70).right(30).top(135).bottom(50);
    builder.layout = builder.layout.title(title).margin(margin).paper_background_color(Theme::LIGHT.surface);
    builder.height = 600;
    Some(builder.build())
}

/// Returns the table of all columns' forecasts, with headings and no rows.
pub fn create_columns_table() -> DataTable {
    let headings = ["Column", "Period"]
        .map(Heading::text)
        .into_iter()
        .chain(["Forecast", "80% interval"].map(Heading::number));
    DataTable { headings: headings.chain([Heading::text("Backtest result")]).collect(), rows: Vec::new() }
}

/// Builds the row for column `name`: its total or its last forecast step, or the error message.
pub fn build_column_row(name: &str, outcome: Result<&Results, &Diagnostic>) -> Vec<Cell> {
    let note = outcome.map_or_else(
        |diagnostic| Some(diagnostic.message.clone()),
        |results| backtest::describe_backtest(results)?.into_iter().next(),
    );
    let cells = outcome.ok().and_then(|results| {
        let KeyFigure { prediction, step_index } = KeyFigure::from_results(results)?;
        let unit = results.future_forecast.as_ref()?.unit.as_deref();
        let period = match step_index {
            Some(index) => Cell::date(results.forecast[index].time.0, results.target.frequency),
            None => Cell::text(format!("Total of {}", Duration::from_forecast(results).format_label())),
        };
        let format_bound = build_range_formatter(prediction.lower80, prediction.upper80);
        Some([
            period,
            Cell::number(Some(prediction.value), |value| attach_unit(format_short(value), unit)),
            Cell::range(prediction.lower80, prediction.upper80, |bound| {
                attach_unit(format_bound(bound), unit)
            }),
        ])
    });
    let note = Cell::text(note.unwrap_or_default());
    [Cell::text(name)].into_iter().chain(cells.unwrap_or_default()).chain([note]).collect()
}
