//! The scores of a model's candidates and the history of its search.

mod axes;
mod parameters;
mod ranking;
mod search_history;
mod surrogate;

pub(crate) use axes::configure_parameter_axis;
use holdout_spec::{Metric, ModelResults, Search, SearchHistory};
use holdout_study::search::Observation;
use itertools::Itertools;
use serde_json::{Value, json};

use self::axes::RawTrace;
use super::ViewContext;
use crate::figure::FigureBuilder;
use crate::labels::escape_label;
use crate::numbers::format_setting;
use crate::{Card, Cell, DataTable, Heading};

/// The user's display options for the tuning views.
#[derive(Clone, Copy, Debug, Default, PartialEq, serde::Serialize, serde::Deserialize)]
#[serde(default)]
pub struct TuningViewOptions {
    pub metric: Option<Metric>,
    /// The indices of the two parameters that are plotted together. If they are equal, that parameter is plotted
    /// alone.
    pub first: usize,
    pub second: Option<usize>,
    /// The 1-based iteration of a Bayesian search. `None` selects the latest.
    pub iteration: Option<usize>,
}

impl TuningViewOptions {
    pub fn resolve_parameter_pair(&self, model: &ModelResults) -> [usize; 2] {
        let count = model.tuned.len().max(1);
        let first = if self.first < count { self.first } else { 0 };
        [first, self.second.filter(|&index| index < count).unwrap_or((first + 1) % count)]
    }

    /// Returns the selected and the last iteration, or `None` if no Gaussian process has proposed a candidate.
    pub fn resolve_iteration(&self, model: &ModelResults) -> Option<(usize, usize)> {
        let last = model
            .candidates
            .iter()
            .rev()
            .find_map(|candidate| candidate.search_history.as_ref())
            .filter(|history| !history.kernel.is_empty())?
            .iteration;
        Some((self.iteration.unwrap_or(last).min(last), last))
    }

    /// Returns the index and description of each scored candidate, best first.
    pub fn list_candidates(model: &ModelResults, first: Metric) -> Vec<(usize, String)> {
        let (metric, _) = Observation::from_candidates(first, model.candidates.iter());
        rank_candidates(model, metric)
            .into_iter()
            .map(|candidate| (candidate, describe_candidate(model, candidate)))
            .collect()
    }
}

/// One tuned model with the resolved display options.
struct TuningContext<'a> {
    context: &'a ViewContext<'a>,
    name: &'a str,
    model: &'a ModelResults,
    colour: &'static str,
    metric: Metric,
    /// The candidates that have a score, best first.
    scored: Vec<usize>,
    /// The index of the selected candidate, or of the best so far.
    highlighted: usize,
    first: usize,
    second: usize,
}

/// Returns the scored candidates' indices, best first. Those eliminated from a race have fewer resamples and come
/// last.
fn rank_candidates(model: &ModelResults, metric: Metric) -> Vec<usize> {
    let all = model.candidates.iter().enumerate();
    let scored = all.filter_map(|(index, candidate)| {
        let resample_count =
            candidate.search_history.as_ref().and_then(|history| history.dropped_after).unwrap_or(usize::MAX);
        Some((index, resample_count, metric.as_loss(candidate.metrics.get(&metric)?.mean)))
    });
    scored.sorted_by(|a, b| b.1.cmp(&a.1).then(a.2.total_cmp(&b.2))).map(|entry| entry.0).collect()
}

fn describe_candidate(model: &ModelResults, candidate: usize) -> String {
    let point = model.tuned.iter().zip(&model.candidates[candidate].point);
    point
        .map(|(dimension, value)| format!("{} {}", dimension.label.to_lowercase(), format_setting(value)))
        .join("; ")
}

impl<'a> TuningContext<'a> {
    /// Uses `requested_metric` if any candidate has it, otherwise the ranking metric.
    fn new(context: &'a ViewContext, requested_metric: Option<Metric>) -> Option<Self> {
        let (name, model) = context.get_focused_model().filter(|entry| supports_model(entry.1))?;
        let (ranking_metric, _) =
            Observation::from_candidates(context.results.metrics[0], model.candidates.iter());
        let metric = requested_metric
            .filter(|metric| model.candidates.iter().any(|candidate| candidate.metrics.contains_key(metric)));
        let metric = metric.unwrap_or(ranking_metric);
        let (scored, [first, second]) =
            (rank_candidates(model, metric), context.options.tuning.resolve_parameter_pair(model));
        let highlighted = model
            .best
            .or(rank_candidates(model, ranking_metric).first().copied())
            .filter(|_| !scored.is_empty())?;
        Some(Self {
            context,
            name,
            model,
            colour: context.get_colour(name),
            metric,
            scored,
            highlighted,
            first,
            second,
        })
    }

    fn get_value(&self, candidate: usize, dimension: usize) -> &'a Value {
        &self.model.candidates[candidate].point[dimension]
    }

    fn get_score(&self, candidate: usize) -> f64 {
        self.model.candidates[candidate].metrics.get(&self.metric).map_or(f64::NAN, |estimate| estimate.mean)
    }

    fn get_history(&self, candidate: usize) -> Option<&'a SearchHistory> {
        self.model.candidates[candidate].search_history.as_ref()
    }

    fn get_dropped_after(&self, candidate: usize) -> Option<usize> {
        self.get_history(candidate)?.dropped_after
    }

    fn get_search_method(&self) -> Option<Search> {
        self.model.search.as_ref().map(|search| search.method)
    }

    fn get_resample_noun(&self) -> &'static str {
        if self.context.results.evaluation.is_table { "resample" } else { "validation window" }
    }

    fn create_score_chart(&self, x_title: &str) -> FigureBuilder {
        let mut builder =
            FigureBuilder::new(self.context.theme, x_title, &format!("Validation {}", self.metric.label()));
        if self.metric == Metric::DirectionalAccuracy {
            builder.y = builder.y.tick_format(".0%").hover_format(".0%");
        }
        builder
    }

    fn format_hover_text(&self, candidate: usize) -> String {
        let values = escape_label(&describe_candidate(self.model, candidate).replace("; ", "\n"))
            .replace('\n', "<br>");
        let score = crate::numbers::build_metric_formatter(self.metric, [self.get_score(candidate)])(
            self.get_score(candidate),
        );
        let score = if self.get_score(candidate).is_nan() { "failed" } else { &score };
        format!("No. {}: <b>{score}</b><br>{values}", candidate + 1)
    }

    /// Builds a marker trace with hover text for `candidates`. The keys of `style` are merged into the trace.
    fn build_marker_trace(
        &self,
        candidates: &[usize],
        position: impl Fn(usize) -> (f64, f64),
        style: Value,
    ) -> Box<RawTrace> {
        let (x, y): (Vec<_>, Vec<_>) = candidates.iter().map(|&candidate| position(candidate)).unzip();
        let text = candidates.iter().map(|&candidate| self.format_hover_text(candidate)).collect_vec();
        let mut trace = json!({"type": "scatter", "mode": "markers", "x": x, "y": y, "text": text,
            "hovertemplate": "%{text}<extra></extra>", "showlegend": false});
        style.as_object().into_iter().flatten().for_each(|(key, value)| trace[key] = value.clone());
        Box::new(RawTrace(trace))
    }

    fn build_highlight_trace(
        &self,
        candidate: usize,
        position: impl Fn(usize) -> (f64, f64),
    ) -> Box<RawTrace> {
        let marker = json!({"symbol": "circle-open", "color": self.context.theme.foreground, "size": 17, "line": {"width": 2}});
        self.build_marker_trace(&[candidate], position, json!({"marker": marker}))
    }
}

pub fn supports_model(model: &ModelResults) -> bool {
    !model.tuned.is_empty() && model.candidates.iter().any(|candidate| !candidate.metrics.is_empty())
}

/// Whether the model was tuned by a race or an iterative search.
pub fn has_search_history(model: &ModelResults) -> bool {
    supports_model(model) && model.search.as_ref().is_some_and(|search| !search.method.is_grid())
}

pub fn build_cards(context: &ViewContext) -> Vec<Card> {
    let Some(tuned) = TuningContext::new(context, context.options.tuning.metric) else {
        let has_tuned_model = context.results.models.values().any(|model| !model.tuned.is_empty());
        return vec![Card::empty(if has_tuned_model {
            "No candidate has a score."
        } else {
            "No model has been tuned. In the Models step, switch a parameter to Tune."
        })];
    };
    let by_parameter = (0..tuned.model.tuned.len()).map(|dimension| tuned.build_parameter_card(dimension));
    let others = [
        tuned.build_heat_map_card(),
        Some(tuned.build_top_candidates_card()),
        tuned.build_overfitting_card(),
        tuned.build_held_out_card(),
    ];
    [tuned.build_summary_card()]
        .into_iter()
        .chain(by_parameter)
        .chain(others.into_iter().flatten())
        .chain([tuned.build_table_card()])
        .collect()
}

pub fn build_search_history_cards(context: &ViewContext) -> Vec<Card> {
    match TuningContext::new(context, None) {
        None => vec![Card::empty("No race, Bayesian search or simulated annealing has a score.")],
        Some(tuned) if matches!(tuned.get_search_method(), Some(Search::Race { .. })) => {
            tuned.build_race_cards()
        }
        Some(tuned) => tuned.build_iteration_cards(),
    }
}

/// The chosen values of every tuned model.
pub fn build_selection_table(context: &ViewContext) -> DataTable {
    let tuned = context.results.models.iter().filter(|(_, model)| supports_model(model));
    let rows = tuned.filter_map(|(name, model)| {
        let search = model.search.as_ref().map(|search| {
            search_history::describe_search_size(search.method, model.candidates.len(), search.fits)
        });
        Some(vec![
            context.build_name_cell(name),
            Cell::text(describe_candidate(model, model.best?)),
            Cell::text(search.unwrap_or_default()),
        ])
    });
    DataTable { headings: ["Model", "Selected", "Search"].map(Heading::text).to_vec(), rows: rows.collect() }
}
