//! The surrogate posterior of a Bayesian search when it proposed a candidate. The results store only the kernel,
//! from which the Gaussian process is refitted in about a millisecond.

use holdout_study::search::{Observation, Posterior, SearchSpace, Surrogate};
use itertools::Itertools;
use serde_json::{Value, json};

use super::TuningContext;
use super::axes::{RawTrace, build_colour_bar, configure_parameter_axis};
use crate::figure::FigureBuilder;
use crate::{Card, CardId};

const IMPROVEMENT_LABEL: &str = "Expected improvement";

/// A slice of the surrogate along one or two parameters, through the proposed candidate.
struct SurrogateSlice<'a> {
    tuned: &'a TuningContext<'a>,
    space: &'a SearchSpace,
    surrogate: Surrogate<'a>,
    proposed: usize,
    position: Vec<f64>,
}

/// One parameter axis of a slice.
struct SliceAxis {
    dimension: usize,
    axis: plotly::layout::Axis,
    /// The points at which the surrogate is evaluated, in search space coordinates. `grid` has them in axis
    /// coordinates.
    coordinates: Vec<f64>,
    grid: Vec<f64>,
    /// The candidates' axis coordinates.
    candidates: Vec<f64>,
}

impl TuningContext<'_> {
    pub(super) fn build_surrogate_cards(&self, proposed: usize) -> Option<Vec<Card>> {
        let (space, history) = (SearchSpace::from_dimensions(&self.model.tuned), self.get_history(proposed)?);
        let (_, observations) =
            Observation::from_candidates(self.metric, self.model.candidates[..proposed].iter());
        let slice = SurrogateSlice {
            tuned: self,
            space: &space,
            surrogate: Surrogate::new(&space, &observations, Some(&history.kernel))?,
            proposed,
            position: space.to_position(&self.model.candidates[proposed].point)?,
        };
        let (mut cards, plotted_count) = if self.first == self.second {
            (slice.build_curve_cards(), 1)
        } else {
            (slice.build_heat_map_cards(), 2)
        };
        cards[0].title = format!(
            "Predicted {} before iteration {}",
            crate::numbers::format_metric_name(self.metric),
            history.iteration
        );
        if self.model.tuned.len() > plotted_count {
            cards[0].caption += " The other parameters are fixed at the proposed candidate's values, so the points need not match the prediction.";
        }
        cards.last_mut()?.caption =
            "Expected improvement is large where the predicted score is good or uncertain. Its maximum, circled, was tried next. The unit is one standard deviation of the log-scaled scores so far."
                .into();
        Some(cards)
    }
}

impl SurrogateSlice<'_> {
    fn build_axis(&self, dimension: usize, count: usize, axis: plotly::layout::Axis) -> SliceAxis {
        let tuned = &self.tuned.model.tuned[dimension];
        let uniform = (0..count).map(|index| tuned.domain.snap_fraction(index as f64 / (count - 1) as f64));
        let grid_points = uniform.filter_map(|coordinate| {
            let point = self.space.to_point(&self.replace_coordinates(&[(dimension, coordinate)]));
            Some((self.space.to_position(&point)?[dimension], point[dimension].clone()))
        });
        let (coordinates, values): (Vec<f64>, Vec<Value>) = grid_points.dedup().unzip();
        let candidate_values =
            (0..=self.proposed).map(|candidate| self.tuned.get_value(candidate, dimension));
        let (axis, mut grid) = configure_parameter_axis(axis, tuned, values.iter().chain(candidate_values));
        SliceAxis { dimension, axis, candidates: grid.split_off(coordinates.len()), coordinates, grid }
    }

    fn replace_coordinates(&self, coordinates: &[(usize, f64)]) -> Vec<f64> {
        let mut position = self.position.clone();
        coordinates.iter().for_each(|&(dimension, coordinate)| position[dimension] = coordinate);
        position
    }

    fn list_earlier_candidates(&self) -> Vec<usize> {
        (0..self.proposed).collect()
    }

    fn build_curve_cards(&self) -> Vec<Card> {
        let (tuned, proposed) = (self.tuned, self.proposed);
        let label = &tuned.model.tuned[tuned.first].label;
        let mut score = tuned.create_score_chart(label);
        let slice_axis = self.build_axis(tuned.first, 161, score.x.clone());
        let posterior = |&coordinate: &f64| {
            self.surrogate.predict_posterior(&self.replace_coordinates(&[(slice_axis.dimension, coordinate)]))
        };
        let posteriors = slice_axis.coordinates.iter().map(posterior).collect_vec();
        let line = |height: &dyn Fn(&Posterior) -> f64, width: f64, fill: &str| {
            let y = posteriors.iter().map(height).collect_vec();
            Box::new(RawTrace(
                json!({"mode": "lines", "x": slice_axis.grid, "y": y, "line": {"color": tuned.colour, "width": width},
                "fill": fill, "fillcolor": format!("{}33", tuned.colour), "hoverinfo": "skip", "showlegend": false}),
            ))
        };
        score.x = slice_axis.axis.clone();
        score.add_trace(line(&|posterior| tuned.metric.as_loss(posterior.interval[0]), 0.0, "none"));
        score.add_trace(line(&|posterior| tuned.metric.as_loss(posterior.interval[1]), 0.0, "tonexty"));
        score.add_trace(line(&|posterior| tuned.metric.as_loss(posterior.loss), 2.2, "none"));
        let position = |candidate: usize| (slice_axis.candidates[candidate], tuned.get_score(candidate));
        score.add_trace(tuned.build_marker_trace(
            &self.list_earlier_candidates(),
            position,
            json!({"marker": {"color": tuned.context.theme.foreground, "size": 7}}),
        ));
        score.add_trace(tuned.build_highlight_trace(proposed, position));

        let mut gain = FigureBuilder::new(tuned.context.theme, label, IMPROVEMENT_LABEL);
        gain.x = slice_axis.axis.clone();
        gain.add_trace(line(&|posterior| posterior.improvement, 2.2, "tozeroy"));
        gain.add_trace(tuned.build_highlight_trace(proposed, |candidate| {
            (slice_axis.candidates[candidate], self.surrogate.predict_posterior(&self.position).improvement)
        }));
        let caption = "The line and its 95% band are a Gaussian process fitted to the points. The circle is the score that the next candidate achieved.";
        vec![
            score.into_card(CardId::SurrogateMean, "", caption),
            gain.into_card(CardId::ExpectedImprovement, "Expected improvement", ""),
        ]
    }

    fn build_heat_map_cards(&self) -> Vec<Card> {
        let (tuned, metric) = (self.tuned, self.tuned.metric);
        let [x, y] = [tuned.first, tuned.second].map(|dimension| &tuned.model.tuned[dimension].label);
        let blank = || FigureBuilder::new(tuned.context.theme, x, y);
        let (x_axis, y_axis) =
            (self.build_axis(tuned.first, 33, blank().x), self.build_axis(tuned.second, 33, blank().y));
        let posterior = |x: f64, y: f64| {
            self.surrogate
                .predict_posterior(&self.replace_coordinates(&[(x_axis.dimension, x), (y_axis.dimension, y)]))
        };
        let posteriors = y_axis
            .coordinates
            .iter()
            .map(|&y| x_axis.coordinates.iter().map(|&x| posterior(x, y)).collect_vec())
            .collect_vec();
        let map = |height: &dyn Fn(&Posterior) -> f64, scale: &str, is_reversed: bool| {
            let z = posteriors.iter().map(|row| row.iter().map(height).collect_vec()).collect_vec();
            let mut builder = blank();
            (builder.x, builder.y) = (x_axis.axis.clone(), y_axis.axis.clone().show_grid(false));
            builder.add_trace(Box::new(RawTrace(json!({
                "type": "heatmap", "x": x_axis.grid, "y": y_axis.grid, "z": z, "colorscale": "Viridis", "colorbar": build_colour_bar(scale),
                "reversescale": is_reversed, "hovertemplate": "%{z:.4~r}<extra></extra>",
            }))));
            let position = |candidate: usize| (x_axis.candidates[candidate], y_axis.candidates[candidate]);
            let dots = json!({"color": "#ffffff", "size": 7, "line": {"color": "#1b2230", "width": 1}});
            builder.add_trace(tuned.build_marker_trace(
                &self.list_earlier_candidates(),
                position,
                json!({"marker": dots}),
            ));
            let ring = json!({"color": "#e4002b", "size": 17, "symbol": "circle-open", "line": {"width": 3}});
            builder.add_trace(tuned.build_marker_trace(&[self.proposed], position, json!({"marker": ring})));
            builder
        };
        vec![
            map(&|posterior| metric.as_loss(posterior.loss), &metric.label(), metric.is_error()).into_card(
                CardId::SurrogateMean,
                "",
                "Brighter is better. The points are the candidates tried so far.",
            ),
            map(
                &|posterior| (posterior.interval[1] - posterior.interval[0]) / 2.0,
                &format!("± {}", metric.label()),
                false,
            )
            .into_card(
                CardId::SurrogateUncertainty,
                "Uncertainty of the prediction",
                "The colour shows half the width of the 95% interval. Brighter is more uncertain.",
            ),
            map(&|posterior| posterior.improvement, IMPROVEMENT_LABEL, false).into_card(
                CardId::ExpectedImprovement,
                "Expected improvement",
                "",
            ),
        ]
    }
}
