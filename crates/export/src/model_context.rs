//! One model's parameters, as script code.

use holdout_spec::{
    Aggregate, CandidateResults, JsonPath, KeptCandidate, Metric, ModelKind, ModelResults, ModelSpec,
    SelectionRule, Transform,
};
use itertools::Itertools;
use serde_json::{Value, json};

use crate::features::list_forward_filled;
use crate::rows::format_scaled_column;
use crate::{Export, Language};

pub struct ModelContext<'a> {
    pub export: Export<'a>,
    pub entry: &'a ModelSpec,
    pub language: Language,
    model_index: usize,
    /// Where this model's code differs from Holdout.
    pub limitations: Vec<String>,
    /// The candidate that Holdout chose, or else the first.
    workflow: Value,
    /// The candidates to choose among. Empty if the script does not choose.
    points: Vec<Vec<Value>>,
    /// The indices of the tuned dimensions that the code has referenced.
    used_dimensions: Vec<usize>,
}

/// The candidates that `model` was selected from, if selecting the best by `metric` reproduces Holdout's choice.
fn list_selectable_points(model: &ModelResults, metric: Metric) -> Option<Vec<Vec<Value>>> {
    let is_eliminated = |candidate: &CandidateResults| {
        candidate.search_history.as_ref().is_some_and(|history| history.dropped_after.is_some())
    };
    let losses = model.candidates.iter().enumerate().filter(|(_, candidate)| !is_eliminated(candidate));
    let losses = losses
        .filter_map(|(index, candidate)| Some((index, metric.as_loss(candidate.metrics.get(&metric)?.mean))))
        .collect_vec();
    // The scripts select the first candidate within this tolerance of the best.
    let best_loss = losses.iter().map(|&(_, loss)| loss).fold(f64::INFINITY, f64::min);
    let &(best, _) = losses.iter().find(|&&(_, loss)| loss <= best_loss + 1e-12 * best_loss.abs())?;
    let is_manual = model.search.as_ref().is_some_and(|search| search.is_manual);
    (model.best == Some(best) && !is_manual)
        .then(|| losses.iter().map(|&(index, _)| model.candidates[index].point.clone()).collect())
}

impl<'a> ModelContext<'a> {
    pub fn new(export: Export<'a>, model: usize, language: Language) -> Self {
        let (entry, planned) = (&export.study.experiment.models[model], &export.study.candidates[model]);
        let results = export.results.and_then(|results| results.models.get(&entry.name));
        let chosen = results.and_then(|model| model.candidates.get(model.best?));
        let kept_point = entry.keep.as_ref().and_then(|keep| match keep {
            KeptCandidate::Point(point) => Some(point),
            KeptCandidate::Index(index) => Some(&planned.get(*index)?.point),
        });
        let workflow = chosen
            .map(|candidate| &candidate.point)
            .or(kept_point)
            .and_then(|point| entry.build_candidate(point.clone()).ok())
            .unwrap_or_else(|| planned[0].clone());

        let (experiment, mut limitations) = (&export.study.experiment, Vec::new());
        let points = match results.filter(|_| chosen.is_some()) {
            _ if entry.dimensions.is_empty() => Some(Vec::new()),
            Some(model) => list_selectable_points(model, experiment.metrics[0]),
            None if kept_point.is_some() => None,
            None => {
                if entry.keep.is_some() || experiment.select == SelectionRule::OneStdErr {
                    limitations.push(
                        "it selects the best candidate; run the study first to export its choice".into(),
                    );
                }
                Some(planned.iter().map(|candidate| candidate.point.clone()).collect())
            }
        };
        let points = points.unwrap_or_else(|| {
            limitations.push("it fits the candidate that was selected in Holdout, and does not tune".into());
            Vec::new()
        });
        let points =
            if export.study.folds.resamples.is_empty() || points.len() < 2 { Vec::new() } else { points };
        let mut workflow = json!(workflow.workflow);
        // An LSTM's layers go by this name in an experiment.
        workflow["units"] = workflow["hidden_units"].clone();
        Self {
            export,
            entry,
            language,
            model_index: model,
            limitations,
            workflow,
            points,
            used_dimensions: Vec::new(),
        }
    }

    pub fn kind(&self) -> ModelKind {
        self.entry.kind
    }

    pub fn is_standardized(&self) -> bool {
        self.get_value("standardize") == true
    }

    /// None unless all the members of the combination are among `written_models`.
    pub fn format_combination(&self, written_models: &[String]) -> Option<String> {
        let models = &self.export.study.experiment.models;
        let members = self.entry.members.iter().map(|&index| &models[index].name).collect_vec();
        members.iter().all(|member| written_models.contains(member)).then(|| {
            let average = if self.entry.uses_median() { "median" } else { "mean" };
            self.language.format_literal_call(
                "combine_predictions",
                [json!(self.entry.name), json!(members), json!(average)],
            )
        })
    }

    /// The call that predicts with a model that needs no features, if `kind` is one. Both languages have the same.
    pub fn format_featureless_model(&self) -> Option<String> {
        let (study, language) = (self.export.study, self.language);
        let horizon = language.format_named_argument("horizon", study.metadata.horizon.to_string());
        let (function, arguments) = match self.kind() {
            ModelKind::Naive => ("predict_latest", vec![]),
            ModelKind::Mean => ("predict_training_mean", vec![]),
            ModelKind::Drift if study.experiment.dataset.target.aggregate == Aggregate::Last => {
                ("predict_drift", vec![horizon])
            }
            ModelKind::Supplied => {
                let column = format_scaled_column(study, language, self.get_value("column").as_str()?);
                let horizon = (!study.metadata.is_tabular()).then_some(horizon);
                ("predict_from_column", [column].into_iter().chain(horizon).collect())
            }
            _ => return None,
        };
        Some(language.format_call(function, [self.format_name()].into_iter().chain(arguments)))
    }

    pub fn has_classes(&self) -> bool {
        self.export.study.metadata.classes.is_some()
    }

    pub fn format_name(&self) -> String {
        self.language.quote_string(&self.entry.name)
    }

    pub fn get_value(&self, key: &str) -> &Value {
        &self.workflow[key]
    }

    /// The steps of the recipe that transform features. Downsampling is an argument of `evaluate_model`.
    pub fn list_steps(&self) -> Vec<(JsonPath, Value)> {
        let steps = self.workflow["recipe"].as_array().into_iter().flatten().cloned().enumerate();
        steps
            .filter(|(_, step)| step["step"] != "downsample")
            .map(|(index, step)| (JsonPath::from_dotted("recipe").index(index), step))
            .collect()
    }

    fn find_dimension(&self, path: &JsonPath) -> Option<usize> {
        self.entry
            .dimensions
            .iter()
            .position(|dimension| dimension.path == *path)
            .filter(|_| !self.points.is_empty())
    }

    /// Every value that a parameter of the model takes.
    pub fn list_values(&self, key: &str) -> Vec<Value> {
        match self.find_dimension(&JsonPath::from_dotted(key)) {
            Some(index) => self.points.iter().map(|point| point[index].clone()).unique().collect(),
            None => vec![self.get_value(key).clone()],
        }
    }

    pub fn is_always(&self, key: &str, number: f64) -> bool {
        self.list_values(key).iter().all(|value| value.as_f64() == Some(number))
    }

    /// The code for the parameter at `path`. None if it is omitted.
    pub fn format_parameter_at(&mut self, path: &JsonPath) -> Option<String> {
        if let Some(index) = self.find_dimension(path) {
            self.used_dimensions.push(index);
            let name = self.format_identifier(index);
            return Some(self.language.select(format!("tune(\"{name}\")"), format!("params[\"{name}\"]")));
        }
        match path.find(&self.workflow).filter(|value| !value.is_null())?.clone() {
            Value::Array(items)
                if (0..items.len()).any(|index| self.find_dimension(&path.index(index)).is_some()) =>
            {
                Some(format!(
                    "[{}]",
                    (0..items.len())
                        .filter_map(|index| self.format_parameter_at(&path.index(index)))
                        .join(", ")
                ))
            }
            value => Some(self.language.format_literal(&value)),
        }
    }

    pub fn format_parameter(&mut self, key: &str) -> Option<String> {
        self.format_parameter_at(&JsonPath::from_dotted(key))
    }

    /// Named arguments, from pairs of an argument name and the key of its parameter under `parent`.
    pub fn format_arguments_at(&mut self, parent: &JsonPath, pairs: &[(&str, &str)]) -> Vec<String> {
        let language = self.language;
        pairs
            .iter()
            .filter_map(|(name, key)| {
                Some(language.format_named_argument(name, self.format_parameter_at(&parent.key(key))?))
            })
            .collect()
    }

    pub fn format_arguments(&mut self, pairs: &[(&str, &str)]) -> Vec<String> {
        self.format_arguments_at(&JsonPath::default(), pairs)
    }

    fn format_identifier(&self, dimension: usize) -> String {
        self.entry.dimensions[dimension]
            .name
            .replace(|character: char| !character.is_ascii_alphanumeric(), "_")
    }

    pub fn tunes_recipe(&self) -> bool {
        self.used_dimensions
            .iter()
            .any(|&index| self.entry.dimensions[index].path.starts_with(&JsonPath::from_dotted("recipe")))
    }

    /// The last arguments of `evaluate_model`. Call it after all parameters have been formatted.
    pub fn format_evaluation_options(&mut self) -> Vec<String> {
        let language = self.language;
        let (used, others): (Vec<_>, Vec<_>) =
            (0..self.entry.dimensions.len()).partition(|index| self.used_dimensions.contains(index));
        if !self.points.is_empty() && !others.is_empty() {
            let names =
                holdout_spec::text::format_list(others.iter().map(|&index| self.format_identifier(index)));
            self.limitations.push(format!("it does not tune {names}"));
        }
        let column = |&index: &usize| {
            let values = self.points.iter().map(|point| point[index].clone()).collect();
            language.format_named_argument(&self.format_identifier(index), language.format_literal(&values))
        };
        let grid = language.format_call(language.select("tibble", "dict"), used.iter().map(column));
        let grid = (!used.is_empty()).then(|| language.format_named_argument("grid", grid));
        let mut steps = self.workflow["recipe"].as_array().into_iter().flatten();
        let under_ratio = steps.find(|step| step["step"] == "downsample").map(|step| &step["under_ratio"]);
        if under_ratio.is_some() {
            self.limitations
                .push("it downsamples different rows from Holdout, so its results will be similar but not identical".into());
        }
        let forward_filled = list_forward_filled(self.export.study, self.model_index);
        let options = language.format_named_arguments([
            (
                "transform",
                json!(Some(self.entry.transform()).filter(|transform| *transform != Transform::None)),
            ),
            ("under_ratio", json!(under_ratio)),
            ("forward_filled", json!((!forward_filled.is_empty()).then_some(forward_filled))),
        ]);
        grid.into_iter().chain(options).collect()
    }
}
