//! The history of a race or an iterative search.

use holdout_spec::text::{format_thousands, pluralize};
use holdout_spec::{AnnealingMove, Search, StopReason};
use itertools::Itertools;
use serde_json::{Value, json};

use super::axes::{RawTrace, configure_parameter_axis};
use super::ranking::get_move_label;
use super::{TuningContext, describe_candidate};
use crate::figure::FigureBuilder;
use crate::numbers::{build_metric_formatter, format_percent};
use crate::{Card, CardId, Content};

/// `Racing: 20 candidates, 74 fits`
pub(super) fn describe_search_size(method: Search, candidate_count: usize, fit_count: usize) -> String {
    format!(
        "{}: {}, {}",
        method.label(),
        pluralize(candidate_count, "candidate"),
        pluralize(fit_count, "fit")
    )
}

fn build_headline_card(title: String, caption: String) -> Card {
    Card::new(CardId::SearchSummary, title, caption, Content::Sentences(Vec::new())).with_full_width()
}

impl TuningContext<'_> {
    pub(super) fn build_race_cards(&self) -> Vec<Card> {
        let (candidate_count, theme, noun) =
            (self.model.candidates.len(), self.context.theme, self.get_resample_noun());
        let (fits, full_grid_fits) = (
            self.model.search.as_ref().map_or(0, |search| search.fits),
            candidate_count * self.context.results.rows.resamples,
        );
        let (eliminated, remaining): (Vec<usize>, Vec<_>) =
            self.scored.iter().partition(|&&candidate| self.get_dropped_after(candidate).is_some());
        let title = match self.model.best {
            Some(_) => format!(
                "{} of {} finished the race",
                format_thousands(remaining.len()),
                pluralize(candidate_count, "candidate")
            ),
            None => format!(
                "Still in the race: {} of {}",
                format_thousands(remaining.len()),
                pluralize(candidate_count, "candidate")
            ),
        };
        let caption = format!(
            "The race {} {}, which is {} of the {} that the full grid needs. A candidate is eliminated once it is significantly worse than the best.",
            if self.model.best.is_some() { "took" } else { "has taken" },
            pluralize(fits, "fit"),
            format_percent(fits as f64 / full_grid_fits as f64),
            format_thousands(full_grid_fits),
        );

        let race_scores =
            |candidate: usize| self.get_history(candidate).map_or(&[][..], |history| &history.race_scores);
        let last = |candidate: usize| {
            let elimination = race_scores(candidate)
                .iter()
                .find(|entry| Some(entry.0) == self.get_dropped_after(candidate));
            elimination
                .or(race_scores(candidate).last())
                .map_or((f64::NAN, f64::NAN), |entry| (entry.0 as f64, entry.1))
        };
        let x_title = format!("{}s so far", holdout_spec::text::capitalize(noun));
        let mut score_chart = self.create_score_chart(&x_title);
        for (members, colour, width, name, symbol) in [
            (&eliminated, "#a3aab6", 1.0, "Eliminated", "x"),
            (&remaining, self.colour, 1.8, "Remaining", "circle"),
        ] {
            // A null point separates one candidate's line from the next.
            let points =
                members.iter().flat_map(|&candidate| race_scores(candidate).iter().map(Some).chain([None]));
            let (x, y): (Vec<_>, Vec<_>) = points.map(|point| point.copied().unzip()).unzip();
            let line = json!({"color": colour, "width": width});
            score_chart.add_trace(Box::new(RawTrace(json!({"mode": "lines", "x": x, "y": y, "line": line, "hoverinfo": "skip", "showlegend": false}))));
            let marker = json!({"color": colour, "size": 8, "symbol": symbol});
            score_chart.add_trace(self.build_marker_trace(
                members,
                last,
                json!({"marker": marker, "name": name, "showlegend": true}),
            ));
        }
        score_chart.add_trace(self.build_highlight_trace(self.highlighted, |candidate| {
            race_scores(candidate).last().map_or(last(candidate), |entry| (entry.0 as f64, entry.1))
        }));
        score_chart.height = 380;

        let mut count_chart = FigureBuilder::new(theme, &x_title, "Candidates in the race");
        let reached = self
            .scored
            .iter()
            .filter_map(|&candidate| Some(race_scores(candidate).last()?.0))
            .max()
            .unwrap_or(0);
        let stages = [0]
            .into_iter()
            .chain(eliminated.iter().filter_map(|&candidate| self.get_dropped_after(candidate)))
            .chain([reached]);
        let stages = stages.sorted().dedup().collect_vec();
        let count_remaining = |stage: &usize| {
            remaining.len()
                + eliminated
                    .iter()
                    .filter(|&&candidate| self.get_dropped_after(candidate) > Some(*stage))
                    .count()
        };
        count_chart.add_trace(Box::new(RawTrace(json!({
            "mode": "lines", "x": stages, "y": stages.iter().map(count_remaining).collect_vec(), "fill": "tozeroy",
            "line": {"color": self.colour, "shape": "hv"}, "hovertemplate": "%{y} after %{x}<extra></extra>",
        }))));
        count_chart.height = 380;
        vec![
            build_headline_card(title, caption),
            score_chart.into_card(
                CardId::RaceScores,
                "Scores during the race",
                "Each line is a candidate's score on the resamples so far. The selected or leading candidate is circled.",
            ),
            count_chart.into_card(CardId::RaceSize, "Remaining candidates", "The shaded area is the number of fits."),
            self.build_table_card(),
        ]
    }

    fn get_iteration(&self, candidate: usize) -> usize {
        self.get_history(candidate).map_or(0, |history| history.iteration)
    }

    pub(super) fn build_iteration_cards(&self) -> Vec<Card> {
        let iterations = (0..self.model.candidates.len()).map(|candidate| self.get_iteration(candidate));
        let (best, last) = (self.scored[0], iterations.max().unwrap_or(0));
        let start =
            self.scored.iter().copied().find(|&candidate| self.get_iteration(candidate) == 0).unwrap_or(best);
        let format_score = build_metric_formatter(self.metric, [self.get_score(best)]);
        let (metric, reached) =
            (crate::numbers::format_metric_name(self.metric), format_score(self.get_score(best)));
        let title = match self.get_iteration(best) {
            0 => format!("No iteration has improved on the initial {metric} of {reached}"),
            best_iteration => format!(
                "The {metric} improved from {} to {reached} by iteration {best_iteration}",
                format_score(self.get_score(start))
            ),
        };
        let iterations_text = pluralize(last, "iteration");
        let stop_text = match self.model.search.as_ref().and_then(|search| search.stop_reason) {
            None => format!("The search has run {iterations_text} so far."),
            Some(StopReason::Complete) => {
                format!(
                    "The search completed its {iterations_text}. To continue it, increase the number of iterations and run again."
                )
            }
            Some(StopReason::NoImprovement) => {
                format!(
                    "The search ended after {iterations_text}, because the last {} brought no improvement.",
                    last - self.get_iteration(best)
                )
            }
            Some(StopReason::Exhausted) => {
                format!("The search ended after {iterations_text}, because it found no new candidate to try.")
            }
            Some(StopReason::Failed) => {
                format!(
                    "The search ended after {iterations_text}, because the next candidate could not be computed."
                )
            }
        };
        let step = self.context.options.tuning.resolve_iteration(self.model);
        let proposed = step.and_then(|(iteration, _)| {
            (0..self.model.candidates.len()).find(|&candidate| self.get_iteration(candidate) == iteration)
        });
        let highlighted = proposed.unwrap_or(best);
        let summary = build_headline_card(
            title,
            format!("The best candidate has {}. {stop_text}", describe_candidate(self.model, best)),
        );
        [summary]
            .into_iter()
            .chain(
                proposed
                    .into_iter()
                    .flat_map(|candidate| self.build_surrogate_cards(candidate).unwrap_or_default()),
            )
            .chain([self.build_score_history_card(highlighted)])
            .chain(
                (0..self.model.tuned.len())
                    .map(|dimension| self.build_parameter_history_card(dimension, highlighted)),
            )
            .collect()
    }

    /// Adds a marker for every candidate, styled by the search's decision on it, and highlights `highlighted`.
    fn add_candidate_markers(
        &self,
        builder: &mut FigureBuilder,
        height: impl Fn(usize) -> f64,
        highlighted: usize,
        has_legend: bool,
    ) {
        let position = |candidate: usize| (self.get_iteration(candidate) as f64, height(candidate));
        let kind = |&candidate: &usize| match self.get_history(candidate).and_then(|history| history.r#move) {
            _ if self.get_iteration(candidate) == 0 => (0, "Initial", "square"),
            None => (1, "Proposed", "circle"),
            Some(decision @ AnnealingMove::Best) => (2, get_move_label(decision), "star"),
            Some(decision @ AnnealingMove::Better) => (3, get_move_label(decision), "circle"),
            Some(decision @ AnnealingMove::Accepted) => (4, get_move_label(decision), "circle-open"),
            Some(decision @ AnnealingMove::Discarded) => (5, get_move_label(decision), "x"),
            Some(decision @ AnnealingMove::Restart) => (6, get_move_label(decision), "triangle-left"),
        };
        for ((rank, name, symbol), members) in
            (0..self.model.candidates.len()).into_group_map_by(kind).into_iter().sorted()
        {
            let colour = if (1..=4).contains(&rank) { self.colour } else { "#8a929f" };
            let marker: Value =
                json!({"color": colour, "size": if symbol == "star" { 11 } else { 8 }, "symbol": symbol});
            builder.add_trace(self.build_marker_trace(
                &members,
                position,
                json!({"marker": marker, "name": name, "showlegend": has_legend}),
            ));
        }
        builder.add_trace(self.build_highlight_trace(highlighted, position));
        if self.get_iteration(self.model.candidates.len() - 1) < 10 {
            builder.x = builder.x.clone().dtick(1.0);
        }
    }

    fn build_score_history_card(&self, highlighted: usize) -> Card {
        let mut builder = self.create_score_chart("Iteration");
        let iterations = (0..=self.get_iteration(self.model.candidates.len() - 1)).collect_vec();
        let best_score = |&until: &usize| {
            self.scored
                .iter()
                .find(|&&candidate| self.get_iteration(candidate) <= until)
                .map(|&candidate| self.get_score(candidate))
        };
        builder.add_trace(Box::new(RawTrace(json!({
            "mode": "lines", "x": iterations, "y": iterations.iter().map(best_score).collect_vec(), "name": "Best so far",
            "line": {"color": self.context.theme.foreground, "width": 1.4, "shape": "hv"}, "hoverinfo": "skip",
        }))));
        self.add_candidate_markers(&mut builder, |candidate| self.get_score(candidate), highlighted, true);
        builder
            .into_card(
                CardId::ScoreByIteration,
                format!("{} by iteration", self.metric.label()),
                "Each point is a candidate, and the line is the best score so far.",
            )
            .with_full_width()
    }

    fn build_parameter_history_card(&self, dimension: usize, highlighted: usize) -> Card {
        let tuned = &self.model.tuned[dimension];
        let mut builder = FigureBuilder::new(self.context.theme, "Iteration", &tuned.label);
        let heights;
        (builder.y, heights) = configure_parameter_axis(
            builder.y,
            tuned,
            self.model.candidates.iter().map(|candidate| &candidate.point[dimension]),
        );
        self.add_candidate_markers(&mut builder, |candidate| heights[candidate], highlighted, false);
        builder.height = 240;
        builder.into_card(
            CardId::ParameterByIteration,
            format!("{} by iteration", tuned.label),
            "Each point is the value that the search tried in that iteration.",
        )
    }
}
