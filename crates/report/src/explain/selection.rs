use holdout_protocol::explain::{SelectedTerm, Selection};
use holdout_spec::text::{format_list, format_thousands, pluralize};
use holdout_stats::compute_mean;
use itertools::Itertools;
use plotly::common::{Marker, MarkerSymbol, Mode};
use plotly::layout::{HoverMode, RangeMode};

use super::{ExplanationContext, NEGATIVE_COLOUR, POSITIVE_COLOUR, choose_format, describe_skipped_fits};
use crate::figure::FigureBuilder;
use crate::labels::escape_label;
use crate::numbers::format_percent;
use crate::traces::{Stroke, build_scatter_trace};
use crate::{Card, CardId, Cell, Content, DataTable, Heading};

const MAX_PLOTTED_FEATURES: usize = 16;

pub(super) fn build_cards(context: &ExplanationContext, selection: &Selection) -> Vec<Card> {
    let (Selection { terms, offered, .. }, times, model) =
        (selection, selection.list_timestamps(), context.model);
    let (frequency, refits) = (context.results.target.frequency, pluralize(times.len(), "refit"));
    if terms.is_empty() {
        return vec![Card::empty(&format!(
            "{model} selected no feature in any of {refits}, so it predicts the mean."
        ))];
    }
    let always = terms
        .iter()
        .filter(|term| term.count_selections() == times.len())
        .map(|term| &term.name)
        .collect_vec();
    let kept =
        if (1..=3).contains(&always.len()) { format_list(&always) } else { format_thousands(always.len()) };
    let title = format!(
        "{model} selected {} of {} at least once, and {} in all {refits}",
        format_thousands(terms.len()),
        pluralize(*offered, "feature"),
        if always.is_empty() { "none" } else { &kept }
    );
    let caption = format!(
        "Each point is a refit that selected the feature, and its size shows the size of the coefficient. The most frequently selected features are shown.{}",
        describe_skipped_fits(&selection.basis)
    );

    let mut sizes = FigureBuilder::new_time_series(context.theme, frequency, "Selected features");
    let counts = (0..times.len())
        .map(|refit_index| terms.iter().filter(|term| term.coefficients[refit_index] != 0.0).count() as f64);
    sizes.add_sampled_series(model, &times, &counts.collect_vec(), Stroke::solid(context.colour, 2.0));
    (sizes.y, sizes.height) = (sizes.y.range_mode(RangeMode::ToZero), 200);

    let mean_coefficient = |term: &SelectedTerm| {
        compute_mean(
            &term.coefficients.iter().copied().filter(|&coefficient| coefficient != 0.0).collect_vec(),
        )
    };
    let format = choose_format(terms.iter().map(mean_coefficient), 3);
    let date = |refit_index: Option<usize>| {
        refit_index.map_or_else(Cell::default, |index| Cell::date(times[index], frequency))
    };
    let row = |term: &SelectedTerm| {
        vec![
            Cell::text(&term.name),
            Cell::number(Some(term.count_selections() as f64 / times.len() as f64), format_percent),
            date(term.coefficients.iter().position(|&coefficient| coefficient != 0.0)),
            date(term.coefficients.iter().rposition(|&coefficient| coefficient != 0.0)),
            Cell::number(Some(mean_coefficient(term)), |value| format.format_value(value)),
        ]
    };
    let headings = vec![
        Heading::text("Feature"),
        Heading::number("Share of refits"),
        Heading::text("First selected"),
        Heading::text("Last selected"),
        Heading::number("Mean coefficient"),
    ];
    let data_table = Content::Table(DataTable { headings, rows: terms.iter().map(row).collect() });
    vec![
        plot_timeline(context, selection)
            .into_card(CardId::SelectionTimeline, title, caption)
            .with_full_width(),
        sizes
            .into_card(
                CardId::SelectionCount,
                "Number of selected features by refit",
                "The lasso selects its features again in every refit.",
            )
            .with_full_width(),
        Card::new(
            CardId::SelectionTable,
            "Selected features",
            "The mean is over the refits that selected the feature. The coefficients are standardized.",
            data_table,
        )
        .with_full_width(),
    ]
}

fn plot_timeline(context: &ExplanationContext, selection: &Selection) -> FigureBuilder {
    let (frequency, terms) = (
        context.results.target.frequency,
        &selection.terms[..selection.terms.len().min(MAX_PLOTTED_FEATURES)],
    );
    let mut builder = FigureBuilder::new_time_series(context.theme, frequency, "");
    let largest = terms
        .iter()
        .flat_map(|term| &term.coefficients)
        .fold(0.0, |max, coefficient| coefficient.abs().max(max));
    let format = choose_format([largest], 3);
    let signs = [
        ("Positive", 1.0, POSITIVE_COLOUR, MarkerSymbol::TriangleUp),
        ("Negative", -1.0, NEGATIVE_COLOUR, MarkerSymbol::TriangleDown),
    ];
    for (name, sign, colour, symbol) in signs {
        let all = terms.iter().enumerate().cartesian_product(selection.times.iter().enumerate());
        let marks = all.filter_map(|((rank, term), (refit_index, date))| {
            let value = Some(term.coefficients[refit_index]).filter(|value| value * sign > 0.0)?;
            let size = (5.0 + 9.0 * (value.abs() / largest).sqrt()) as usize;
            let text = escape_label(&format!("{}: {}", term.name, format.format_value(value)));
            Some((frequency.format_iso(date.0), -(rank as f64), size, text))
        });
        let (x, y, sizes, texts): (Vec<_>, Vec<_>, Vec<_>, Vec<_>) = marks.multiunzip();
        let metadata = plotly::common::Line::new().width(0.0);
        let marker = Marker::new().color(colour).symbol(symbol).size_array(sizes).opacity(0.9).line(metadata);
        let trace = build_scatter_trace(x, y).mode(Mode::Markers).marker(marker).text_array(texts);
        builder.add_trace(trace.hover_template("%{x}<br>%{text}<extra></extra>").name(name));
    }
    builder.set_row_labels(terms.iter().map(|term| term.name.as_str()));
    builder.layout = builder.layout.hover_mode(HoverMode::Closest);
    builder.height = 130 + 19 * terms.len();
    builder
}
