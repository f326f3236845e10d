//! Plots a search's candidates before the run.

use holdout_spec::text::pluralize;
use holdout_spec::{Domain, MAX_CANDIDATES, Search};
use holdout_study::ExperimentPlan;
use plotly::common::{HoverInfo, Marker, Mode};

use crate::figure::FigureBuilder;
use crate::numbers::format_approximate_duration;
use crate::traces::build_scatter_trace;
use crate::views::tuning::configure_parameter_axis;
use crate::{Card, CardId, Theme, get_model_colour};

/// Plots the initial candidates of the model at `model_index` over its first two tuned parameters.
pub fn build_candidate_card(study: &ExperimentPlan, model_index: usize, theme: Theme) -> Option<Card> {
    let models = &study.experiment.models;
    let (entry, points) = (models.get(model_index)?, &study.candidates[model_index]);
    let (first, second) = (entry.dimensions.first()?, entry.dimensions.get(1));
    let mut builder = FigureBuilder::new(theme, &first.label, second.map_or("", |second| &second.label));
    // The domain bounds are appended as invisible points, so that all grids of a model have the same axis ranges.
    let values = |dimension_index: usize| -> Vec<_> {
        let bounds = [0.0, 1.0].map(|fraction| entry.dimensions[dimension_index].domain.value_at(fraction));
        points.iter().map(|candidate| candidate.point[dimension_index].clone()).chain(bounds).collect()
    };
    let ((axis, mut x), mut y) =
        (configure_parameter_axis(builder.x, first, values(0).iter()), vec![0.0; points.len() + 2]);
    builder.x = axis.show_grid(true).fixed_range(true);
    match second {
        Some(second) => {
            (builder.y, y) = configure_parameter_axis(builder.y.fixed_range(true), second, values(1).iter())
        }
        None => builder.y = builder.y.show_tick_labels(false).dtick(10.0).fixed_range(true),
    }
    let bounds_trace = build_scatter_trace(x.split_off(points.len()), y.split_off(points.len()));
    builder.add_trace(bounds_trace.mode(Mode::Markers).opacity(0.0).hover_info(HoverInfo::Skip));
    builder.layout = builder.layout.show_legend(false);
    let colour = get_model_colour(
        &entry.name,
        models.iter().map(|entry| &entry.name),
        &study.experiment.compare.baselines,
    );
    let marker = Marker::new().color(colour).size(if points.len() > 200 { 5 } else { 10 }).opacity(0.85);
    let hover =
        if second.is_some() { "%{x:.3~r}, %{y:.3~r}<extra></extra>" } else { "%{x:.3~r}<extra></extra>" };
    builder.add_trace(build_scatter_trace(x, y).mode(Mode::Markers).marker(marker).hover_template(hover));
    builder.height = if second.is_some() { 260 } else { 120 };

    let mut caption = format!(
        "{}: {}{}, {} on one worker.",
        entry.search.label(),
        if entry.search.is_grid() { "" } else { "up to " },
        pluralize(study.count_model_fits(model_index), "fit"),
        format_approximate_duration(study.estimate_model_cost(model_index).iter().sum()),
    );
    if entry.dimensions.len() > 2 {
        caption += " Only the first two tuned parameters are shown.";
    }
    let iterations_note = match entry.search.max_iterations() {
        0 => String::new(),
        more => format!(" initially, and up to {more} more"),
    };
    Some(builder.into_card(
        CardId::CandidateGrid,
        format!("{}: {}{iterations_note}", entry.name, pluralize(points.len(), "candidate")),
        caption,
    ))
}

/// Plots a regular, a random and a space-filling grid of about the configured size for the model at `model_index`.
pub fn build_grid_comparison_cards(study: &ExperimentPlan, model_index: usize, theme: Theme) -> Vec<Card> {
    let Some(entry) = study.experiment.models.get(model_index) else { return Vec::new() };
    let size = study.count_max_candidates(model_index).min(MAX_CANDIDATES);
    let listed = entry.dimensions.iter().filter_map(|dimension| match &dimension.domain {
        Domain::Values(values) => Some(values.len() as f64),
        Domain::Range { .. } => None,
    });
    let ranges = (entry.dimensions.len() - listed.clone().count()).max(1);
    let levels = match entry.search {
        Search::Regular { levels } => levels,
        _ => (size as f64 / listed.product::<f64>()).powf(1.0 / ranges as f64).round().max(2.0) as usize,
    };
    let build_card = |search: Search| {
        let other = study.with_search(model_index, search).ok()?;
        let title =
            format!("{}: {}", search.label(), pluralize(other.candidates[model_index].len(), "candidate"));
        let card = build_candidate_card(&other, model_index, theme)?;
        let caption = card.caption.split_once(": ").map_or("", |parts| parts.1).to_owned();
        Some(Card { title, caption, ..card })
    };
    [Search::Regular { levels }, Search::Random { size }, Search::SpaceFilling { size }]
        .into_iter()
        .filter_map(build_card)
        .collect()
}
