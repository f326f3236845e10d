//! The candidates from best to worst, and the selected one.

use holdout_spec::schema::FieldType;
use holdout_spec::text::{format_list, pluralize};
use holdout_spec::{AnnealingMove, Domain, ModelKind, Partition, SelectionRule};
use itertools::Itertools;
use serde_json::{Value, json};

use super::{TuningContext, describe_candidate};
use crate::figure::FigureBuilder;
use crate::numbers::{build_metric_formatter, format_setting};
use crate::views::predictions::build_observed_card;
use crate::{Card, CardId, Cell, Content, DataTable, Heading};

const MAX_TOP_CANDIDATES: usize = 10;

impl TuningContext<'_> {
    pub(super) fn build_summary_card(&self) -> Card {
        let (results, model) = (self.context.results, self.model);
        let (first, _) = super::Observation::from_candidates(results.metrics[0], model.candidates.iter());
        let resamples = pluralize(results.rows.resamples, self.get_resample_noun());
        let scored_on =
            model.candidates[self.highlighted].metrics.values().map(|estimate| estimate.n).max().unwrap_or(0);
        let (best, candidates_text) = (
            format!("the best {} on", crate::numbers::format_metric_name(first)),
            pluralize(model.candidates.len(), "candidate"),
        );
        let predicate = match (model.best, results.evaluation.select) {
            (None, _) if scored_on < results.rows.resamples => {
                format!("has {best} {scored_on} of the {resamples}")
            }
            (None, _) => format!("has {best} the {resamples}"),
            _ if model.search.as_ref().is_some_and(|search| search.is_manual) => {
                "was selected manually".into()
            }
            (_, SelectionRule::Best) => format!("has {best} the {resamples}"),
            (_, SelectionRule::OneStdErr) => {
                format!("is the simplest within one standard error of {best} the {resamples}")
            }
        };
        let mut caption = format!(
            "Of {candidates_text}, number {} {predicate}. It is circled in the charts.",
            self.highlighted + 1
        );
        let edges = model.tuned.iter().zip(&model.candidates[self.highlighted].point).filter(|(dimension, value)| {
            matches!(dimension.domain, Domain::Range { low, high, .. } if [Some(low), Some(high)].contains(&value.as_f64()))
                && !is_limit(model.model, &dimension.name, value)
        });
        let edges = edges.map(|(dimension, _)| dimension.label.to_lowercase()).collect_vec();
        if model.best.is_none() {
            caption += " The search has not finished, so no candidate has been selected or tested yet.";
        } else if model.search.as_ref().is_some_and(|search| search.is_manual) {
            caption += " Selecting a candidate by its test score makes that score optimistic.";
        } else if !edges.is_empty() {
            caption += &format!(
                " It is at the edge of the search range for {}, so a wider range may do better.",
                format_list(edges)
            );
        }
        let prefix = if model.best.is_some() { "Selected" } else { "Best so far" };
        Card::new(
            CardId::SelectedCandidate,
            format!("{prefix}: {}", describe_candidate(model, self.highlighted)),
            caption,
            Content::Sentences(Vec::new()),
        )
        .with_full_width()
    }

    pub(super) fn build_top_candidates_card(&self) -> Card {
        let completed =
            self.scored.iter().copied().filter(|&candidate| self.get_dropped_after(candidate).is_none());
        let plotted = completed.take(MAX_TOP_CANDIDATES).chain([self.highlighted]).unique().collect_vec();
        let error = |candidate: usize| self.model.candidates[candidate].metrics.get(&self.metric)?.std_err;
        let position = |candidate: usize| {
            (
                self.get_score(candidate),
                -(plotted.iter().position(|&other| other == candidate).unwrap_or(0) as f64),
            )
        };
        let mut builder =
            FigureBuilder::new(self.context.theme, &format!("Validation {}", self.metric.label()), "");
        let bound = error(plotted[0]).map(|error| self.get_score(plotted[0]) + self.metric.as_loss(error));
        if let Some(bound) = bound {
            builder.add_reference_line(
                (bound, 0.6),
                (bound, 0.4 - plotted.len() as f64),
                self.context.theme.muted,
            );
        }
        let bars = json!({"array": plotted.iter().map(|&candidate| error(candidate)).collect_vec(), "color": self.colour, "width": 0});
        builder.add_trace(self.build_marker_trace(
            &plotted,
            position,
            json!({"marker": {"color": self.colour, "size": 8}, "error_x": bars}),
        ));
        builder.add_trace(self.build_highlight_trace(self.highlighted, position));
        builder.set_row_labels(
            plotted
                .iter()
                .map(|candidate| format!("No. {}", candidate + 1))
                .collect_vec()
                .iter()
                .map(String::as_str),
        );
        let caption = "The bars are ±1 standard error. Candidates up to the dotted line are within one standard error of the best.";
        builder.into_card(
            CardId::TopCandidates,
            "Best candidates",
            if bound.is_some() { caption } else { "Each point is a candidate's validation score." },
        )
    }

    pub(super) fn build_held_out_card(&self) -> Option<Card> {
        let results = self.context.results;
        let pairs = self.model.search.iter().flat_map(|search| search.held_out.iter().copied());
        let (actual, predicted): (Vec<_>, Vec<_>) = pairs.unzip();
        let resampled = results
            .get_partition(self.model, Partition::Resampled)
            .map(|(_, actual, predicted)| (actual, predicted));
        let (actual, predicted) = resampled.unwrap_or((&actual, &predicted));
        (results.target.classes.is_none() && !actual.is_empty())
            .then(|| build_observed_card(self.context, self.name, actual, predicted, "the validation sets"))
    }

    /// Describes the search's decision on `candidate`.
    fn describe_outcome(&self, candidate: usize) -> String {
        let history = self.get_history(candidate);
        match (
            self.get_dropped_after(candidate),
            history.and_then(|history| history.r#move),
            history.map_or(0, |history| history.iteration),
        ) {
            _ if self.model.candidates[candidate].metrics.is_empty() => {
                if self.model.best.is_some() { "failed" } else { "no score" }.into()
            }
            (Some(resamples), ..) => {
                format!("eliminated after {}", pluralize(resamples, self.get_resample_noun()))
            }
            (_, Some(decision), iteration) => {
                format!("iteration {iteration}: {}", get_move_label(decision).to_lowercase())
            }
            (.., 0) => String::new(),
            (.., iteration) => format!("iteration {iteration}"),
        }
    }

    pub(super) fn build_table_card(&self) -> Card {
        let model = self.model;
        let order = self.scored.iter().copied().chain(0..model.candidates.len()).unique().collect_vec();
        let column = |cell: &dyn Fn(usize) -> Cell| {
            order
                .iter()
                .map(|&candidate| cell(candidate).with_emphasis(candidate == self.highlighted))
                .collect_vec()
        };
        let mut columns = vec![(Heading::number("No."), column(&|candidate| Cell::count(candidate + 1)))];
        for (position, dimension) in model.tuned.iter().enumerate() {
            let value = |candidate: usize| self.get_value(candidate, position);
            let cells = column(&|candidate| Cell {
                value: value(candidate).as_f64(),
                ..Cell::text(format_setting(value(candidate)))
            });
            columns.push((Heading::text(&dimension.label), cells));
        }
        for &metric in &self.context.results.metrics {
            let estimate = |candidate: usize| model.candidates[candidate].metrics.get(&metric);
            let format_score = build_metric_formatter(
                metric,
                order.iter().filter_map(|&candidate| Some(estimate(candidate)?.mean)),
            );
            let error = |candidate| {
                estimate(candidate)
                    .and_then(|summary| summary.std_err)
                    .map(|error| format!("± {}", format_score(error)))
            };
            let cell = |candidate| Cell {
                annotation: error(candidate).unwrap_or_default(),
                ..Cell::number(estimate(candidate).map(|summary| summary.mean), &format_score)
            };
            columns.push((Heading::number(metric.label()), column(&cell)));
        }
        let outcomes = column(&|candidate| Cell::text(self.describe_outcome(candidate)));
        if outcomes.iter().any(|cell| !cell.text.is_empty()) {
            columns.push((Heading::text("Search outcome"), outcomes));
        }
        let data_table = Content::Table(DataTable::from_columns(columns));
        Card::new(
            CardId::AllCandidates,
            "All candidates",
            "The table shows the validation scores with their standard errors.",
            data_table,
        )
        .with_full_width()
    }
}

pub(super) fn get_move_label(decision: AnnealingMove) -> &'static str {
    match decision {
        AnnealingMove::Best => "New best",
        AnnealingMove::Better => "Better",
        AnnealingMove::Accepted => "Accepted",
        AnnealingMove::Discarded => "Discarded",
        AnnealingMove::Restart => "Restarted from the best",
    }
}

/// Whether `value` is the minimum or maximum that the schema allows for `parameter`.
fn is_limit(kind: ModelKind, parameter: &str, value: &Value) -> bool {
    let field = kind.descriptor().schema.fields.iter().find(|field| field.key == parameter);
    matches!(field.map(|field| field.kind), Some(FieldType::Number(limits)) if [Some(limits.min), Some(limits.max)].contains(&value.as_f64()))
}
