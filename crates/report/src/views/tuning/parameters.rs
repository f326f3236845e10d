//! The score against the tuned parameters.

use std::collections::HashMap;

use holdout_spec::{CandidateResults, Dimension};
use itertools::Itertools;
use serde_json::{Value, json};

use super::TuningContext;
use super::axes::{RawTrace, build_colour_bar, configure_parameter_axis};
use crate::colour::COLOURS;
use crate::figure::FigureBuilder;
use crate::labels::escape_label;
use crate::numbers::{build_metric_formatter, format_setting};
use crate::traces::Stroke;
use crate::{Card, CardId};

const SYMBOLS: [&str; 6] = ["circle", "square", "diamond", "triangle-up", "triangle-down", "hexagon"];
const MAX_CURVES: usize = 12;

impl TuningContext<'_> {
    /// Returns the sorted distinct values of the parameter at index `dimension`.
    fn list_levels(&self, dimension: usize) -> Vec<&Value> {
        let values = self.scored.iter().map(|&candidate| self.get_value(candidate, dimension)).unique();
        let order = |value: &Value| {
            value.as_f64().or_else(|| self.model.tuned[dimension].domain.find_fraction(value))
        };
        values.sorted_by(|a, b| order(a).unwrap_or(0.0).total_cmp(&order(b).unwrap_or(0.0))).collect()
    }

    pub(super) fn build_parameter_card(&self, dimension: usize) -> Card {
        let (tuned, all) = (&self.model.tuned[dimension], &self.model.candidates);
        let mut builder = self.create_score_chart(&tuned.label);
        let x_values;
        (builder.x, x_values) = configure_parameter_axis(
            builder.x,
            tuned,
            all.iter().map(|candidate| &candidate.point[dimension]),
        );
        let second = [self.second, self.first].into_iter().find(|&index| index != dimension);
        let levels = second.map(|index| self.list_levels(index)).unwrap_or_default();
        let positions: HashMap<_, _> = levels.iter().copied().zip(0_usize..).collect();
        let level = |candidate: usize| positions.get(self.get_value(candidate, second?)).copied();
        let is_scale = levels.len() > SYMBOLS.len();
        let colour = |candidate: usize| match level(candidate) {
            None => self.colour,
            Some(_) if is_scale => self.context.theme.muted,
            Some(level) => COLOURS[level],
        };

        // Candidates that differ in this parameter alone are joined.
        let others =
            |&candidate: &usize| [&all[candidate].point[..dimension], &all[candidate].point[dimension + 1..]];
        let completed =
            self.scored.iter().copied().filter(|&candidate| self.get_dropped_after(candidate).is_none());
        let in_order = completed.sorted_by(|&a, &b| x_values[a].total_cmp(&x_values[b]));
        let curves =
            in_order.into_group_map_by(others).into_values().filter(|curve| curve.len() > 1).sorted();
        if curves.len() <= MAX_CURVES {
            for curve in curves {
                let style = json!({"mode": "lines", "opacity": 0.6, "line": {"color": colour(curve[0]), "width": 1.2}});
                builder.add_trace(self.build_marker_trace(
                    &curve,
                    |candidate| (x_values[candidate], self.get_score(candidate)),
                    style,
                ));
            }
        }
        let groups = self
            .scored
            .iter()
            .copied()
            .into_group_map_by(|&candidate| level(candidate).filter(|_| !is_scale));
        for (group, members) in groups.into_iter().sorted() {
            let symbol = |&candidate: &usize| {
                SYMBOLS[group.unwrap_or(0)].to_owned()
                    + if self.get_dropped_after(candidate).is_some() { "-open" } else { "" }
            };
            let symbols = members.iter().map(symbol).collect_vec();
            let mut style = json!({"marker": {"color": colour(members[0]), "size": 8, "symbol": symbols}});
            if let Some(level) = group {
                (style["name"], style["showlegend"]) =
                    (escape_label(&format_setting(levels[level])).into(), true.into());
            } else if let Some(second) = second {
                let ticks = (0..5).map(|tick| tick * (levels.len() - 1) / 4);
                let ticks = ticks.unique_by(|&index| format_setting(levels[index])).collect_vec();
                let mut bar = build_colour_bar(&self.model.tuned[second].label);
                bar["ticktext"] =
                    ticks.iter().map(|&index| escape_label(&format_setting(levels[index]))).collect();
                bar["tickvals"] = ticks.into();
                style["marker"]["color"] = members.iter().map(|&candidate| level(candidate)).collect();
                (style["marker"]["colorscale"], style["marker"]["colorbar"]) = ("Viridis".into(), bar);
                style["marker"]["line"] = json!({"color": self.context.theme.muted, "width": 0.6});
            }
            builder.add_trace(self.build_marker_trace(
                &members,
                |candidate| (x_values[candidate], self.get_score(candidate)),
                style,
            ));
        }
        builder.add_trace(self.build_highlight_trace(self.highlighted, |candidate| {
            (x_values[candidate], self.get_score(candidate))
        }));
        builder.height = 270;
        let colours = second
            .map(|index| format!("The colour shows the {}.", self.model.tuned[index].label.to_lowercase()));
        let has_eliminated = self.scored.iter().any(|&candidate| self.get_dropped_after(candidate).is_some());
        let hollow = has_eliminated.then(|| "Hollow points were eliminated early.".to_owned());
        let title = format!("{} by {}", self.metric.label(), tuned.label.to_lowercase());
        builder.into_card(
            CardId::ScoreByParameter,
            title,
            ["Each point is a candidate.".into()].into_iter().chain(colours).chain(hollow).join(" "),
        )
    }

    /// Groups a parameter's values into at most `max_bins` consecutive bins, each with a label.
    fn bin_levels(&self, dimension: usize, max_bins: usize) -> Vec<(Vec<&Value>, String)> {
        let levels = self.list_levels(dimension);
        let count = max_bins.min(levels.len());
        let band = |index: usize| {
            let values = levels[index * levels.len() / count..(index + 1) * levels.len() / count].to_vec();
            let ends = values
                .first()
                .into_iter()
                .chain(values.last())
                .map(|value| format_setting(value))
                .dedup()
                .join(" to ");
            (values, escape_label(&ends))
        };
        (0..count).map(band).collect()
    }

    pub(super) fn build_heat_map_card(&self) -> Option<Card> {
        let pair = (self.first != self.second).then_some([self.first, self.second])?;
        let cells: usize = pair.map(|dimension| self.list_levels(dimension).len()).iter().product();
        let max_bins =
            if cells <= 2 * self.scored.len() { 40 } else { self.scored.len().isqrt().clamp(2, 8) };
        let [x_bins, y_bins] = pair.map(|dimension| self.bin_levels(dimension, max_bins));
        let mut best = vec![vec![None; x_bins.len()]; y_bins.len()];
        let [column, row] = [&x_bins, &y_bins].map(|bands| -> HashMap<&Value, usize> {
            bands
                .iter()
                .enumerate()
                .flat_map(|(index, band)| band.0.iter().map(move |&value| (value, index)))
                .collect()
        });
        for &candidate in self.scored.iter().rev() {
            best[row[self.get_value(candidate, pair[1])]][column[self.get_value(candidate, pair[0])]] =
                Some(self.get_score(candidate));
        }
        let format_score = build_metric_formatter(self.metric, best.iter().flatten().flatten().copied());
        let text = best
            .iter()
            .map(|row| row.iter().map(|score| score.map(&format_score).unwrap_or_default()).collect_vec());
        let [x, y]: [&Dimension; 2] = pair.map(|dimension| &self.model.tuned[dimension]);
        let mut builder = FigureBuilder::new(self.context.theme, &x.label, &y.label);
        for (axis, bands) in [(&mut builder.x, &x_bins), (&mut builder.y, &y_bins)] {
            let ticks = bands.iter().enumerate().step_by(bands.len().div_ceil(10));
            let (positions, labels) = ticks.map(|(index, band)| (index as f64, band.1.clone())).unzip();
            *axis = axis.clone().tick_values(positions).tick_text(labels).show_grid(false).fixed_range(true);
        }
        builder.add_trace(Box::new(RawTrace(json!({
            "type": "heatmap", "z": best, "text": text.collect_vec(), "xgap": 2, "ygap": 2, "hoverongaps": false,
            "texttemplate": if x_bins.len().max(y_bins.len()) <= 8 { "%{text}" } else { "" },
            "hovertemplate": "<b>%{text}</b><extra></extra>", "colorbar": build_colour_bar(&self.metric.label()),
            "colorscale": "Viridis", "reversescale": self.metric.is_error(),
        }))));
        let is_pooled = best.iter().flatten().flatten().count() < self.scored.len();
        let caption = if is_pooled {
            "Brighter is better. Each cell shows its best candidate."
        } else {
            "Brighter is better."
        };
        Some(builder.into_card(CardId::ScoreHeatMap, format!("{} heat map", self.metric.label()), caption))
    }

    /// Plots training and validation scores against the first parameter, with the others at their selected values.
    pub(super) fn build_overfitting_card(&self) -> Option<Card> {
        let (metric, tuned, theme) = (self.metric, &self.model.tuned[self.first], self.context.theme);
        let chosen = &self.model.candidates[self.model.best?];
        let with_training_score = self
            .scored
            .iter()
            .map(|&index| &self.model.candidates[index])
            .filter(|candidate| candidate.train.contains_key(&metric));
        let flexibility =
            |candidate: &CandidateResults| tuned.score_flexibility(&candidate.point[self.first]);
        let all =
            with_training_score.sorted_by(|a, b| flexibility(a).total_cmp(&flexibility(b))).collect_vec();
        let is_alike = |candidate: &&CandidateResults| {
            (0..candidate.point.len()).all(|dimension| {
                dimension == self.first || candidate.point[dimension] == chosen.point[dimension]
            })
        };
        let alike = all.iter().copied().filter(is_alike).collect_vec();
        let plotted = if alike.len() > 2 { alike } else { all };
        let mut builder =
            FigureBuilder::new(theme, &format!("{} (least to most flexible)", tuned.label), &metric.label());
        let training = plotted.iter().map(|candidate| candidate.train[&metric]).collect_vec();
        builder.add_line(
            "Training",
            |index| index,
            &training,
            Stroke { is_dashed: true, ..Stroke::solid(theme.muted, 2.0) },
        );
        let validation = plotted.iter().map(|candidate| candidate.metrics[&metric].mean).collect_vec();
        builder.add_line("Validation", |index| index, &validation, Stroke::solid(self.colour, 2.4));
        let ticks = plotted.iter().enumerate().step_by(plotted.len().div_ceil(10).max(1));
        let (positions, labels) = ticks
            .map(|(index, candidate)| {
                (index as f64, escape_label(&format_setting(&candidate.point[self.first])))
            })
            .unzip();
        builder.x = builder.x.tick_values(positions).tick_text(labels);
        let caption = "The model overfits where the training score keeps improving while the validation score gets worse.";
        (plotted.len() > 1).then(|| {
            builder.into_card(CardId::Flexibility, "Training and validation scores by flexibility", caption)
        })
    }
}
