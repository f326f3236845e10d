//! An item of `models`, and the candidates that its search can make of it.

use itertools::Itertools;
use serde::Deserialize;
use serde_json::{Map, Value};

use crate::text::format_unknown_name;
use crate::{
    Diagnostic, Dimension, JsonPath, KeptCandidate, ModelInputs, ModelKind, Search, Transform, Workflow,
};

/// One point of a model's search.
#[derive(Clone, Debug, PartialEq)]
pub struct Candidate {
    /// Its value in each tuned dimension.
    pub point: Vec<Value>,
    /// All the model's parameters, and those of its recipe that are tuned.
    pub params: Map<String, Value>,
    pub workflow: Workflow,
}

/// One item of `models`: a workflow in which some parameters may be tuned.
#[derive(Clone, Debug)]
pub struct ModelSpec {
    pub name: String,
    pub kind: ModelKind,
    pub path: JsonPath,
    /// The path of its recipe: inside this item, or at the top level of the experiment.
    pub recipe_path: JsonPath,
    pub dimensions: Vec<Dimension>,
    pub search: Search,
    pub keep: Option<KeptCandidate>,
    /// The index of the model whose candidates initialize its search.
    pub start_from: Option<usize>,
    /// For a combination, the indices of the models that it averages.
    pub members: Vec<usize>,
    pub(crate) template: Value,
}

impl ModelSpec {
    /// From the validated item `index` of `root`'s models, and all the tuned dimensions of the experiment.
    pub(crate) fn new(root: &Value, index: usize, tuned: &[Dimension]) -> Result<Self, Diagnostic> {
        let path = JsonPath::from_dotted("models").index(index);
        let mut template = root["models"][index].clone();
        let kind = ModelKind::from_json(&template)
            .ok_or_else(|| path.to_diagnostic("This is not a known model."))?;
        let uses_features = kind.capabilities().uses_features();
        let shares_recipe = uses_features && template.get("recipe").is_none();
        let recipe_path = if shares_recipe { JsonPath::from_dotted("recipe") } else { path.key("recipe") };
        template["recipe"] = recipe_path.find(root).cloned().unwrap_or(Value::Array(Vec::new()));
        let shared = root["target"].get("transform").filter(|transform| **transform != "none");
        if let Some(shared) = shared.filter(|_| uses_features && template.get("transform").is_none()) {
            template["transform"] = shared.clone();
        }

        let mut dimensions: Vec<Dimension> = Vec::new();
        for dimension in tuned {
            let shared =
                (shares_recipe && dimension.path.starts_with(&recipe_path)).then(|| dimension.path.clone());
            let Some(path) = dimension.path.strip_prefix(&path).or(shared) else { continue };
            let same_key = dimensions.iter().filter(|other| other.path.0.last() == path.0.last());
            let (name, label) = match same_key.filter(|other| other.name.starts_with(&dimension.name)).count()
            {
                0 => (dimension.name.clone(), dimension.label.clone()),
                duplicate_count => (
                    format!("{}_{}", dimension.name, duplicate_count + 1),
                    format!("{} {}", dimension.label, duplicate_count + 1),
                ),
            };
            dimensions.push(Dimension { path, name, label, ..dimension.clone() });
        }
        let search_json = if dimensions.is_empty() { &Value::Null } else { &template["search"] };
        let search =
            Search::deserialize(search_json).unwrap_or_else(|_| Search::default_grid(&dimensions, 10));
        let name = template["name"].as_str().unwrap_or(kind.name()).to_owned();
        Ok(Self {
            name,
            kind,
            path,
            recipe_path,
            dimensions,
            search,
            keep: None,
            start_from: None,
            members: Vec::new(),
            template,
        })
    }

    /// Whether it reads the features. Other models read only the target's history.
    pub fn uses_features(&self) -> bool {
        self.kind.capabilities().uses_features()
    }

    /// The transform of the target that it is trained on.
    pub fn transform(&self) -> Transform {
        Transform::deserialize(&self.template["transform"]).unwrap_or_default()
    }

    pub fn is_combination(&self) -> bool {
        self.kind.capabilities().inputs == ModelInputs::Members
    }

    /// Whether a combination takes the median, and not the mean.
    pub fn uses_median(&self) -> bool {
        self.template["average"] == "median"
    }

    /// The members of the combination at `index`. It may contain only earlier combinations, which rules out cycles.
    pub(crate) fn resolve_members(
        models: &[Self],
        index: usize,
        baselines: &[String],
    ) -> Result<Vec<usize>, Diagnostic> {
        let path = models[index].path.key("members");
        let named =
            models[index].template["members"].as_array().into_iter().flatten().filter_map(Value::as_str);
        let find = |name: &str| match models.iter().position(|model| model.name == name) {
            None => Err(path.to_diagnostic(format_unknown_name(
                "model",
                name,
                models.iter().map(|model| model.name.as_str()),
            ))),
            Some(member_index) if member_index >= index && models[member_index].is_combination() => Err(path
                .to_diagnostic(
                    "A combination cannot include itself or a combination that is listed after it.",
                )),
            Some(member_index) => Ok(member_index),
        };
        let named: Vec<usize> = named.unique().map(find).try_collect()?;
        let base_models = (0..models.len()).filter(|&model_index| !models[model_index].is_combination());
        let (baseline_indices, others) =
            base_models.partition(|&model_index| baselines.contains(&models[model_index].name));
        let members = [named, others, baseline_indices].into_iter().find(|members| !members.is_empty());
        members.ok_or_else(|| path.to_diagnostic("Add the models that this combination should average."))
    }

    /// The index of the model whose grid initializes the search of the model at `index`.
    pub(crate) fn resolve_initial_grid(models: &[Self], index: usize) -> Result<Option<usize>, Diagnostic> {
        let entry = &models[index];
        let Some(name) = entry.template["search"]["from"].as_str().filter(|_| !entry.dimensions.is_empty())
        else {
            return Ok(None);
        };
        let list_tuned_names =
            |entry: &Self| entry.dimensions.iter().map(|dimension| dimension.name.clone()).collect_vec();
        let message = match models.iter().find_position(|model| model.name == name) {
            None => format_unknown_name("model", name, models.iter().map(|model| model.name.as_str())),
            Some((_, source))
                if source.kind != entry.kind || list_tuned_names(source) != list_tuned_names(entry) =>
            {
                format!("\"{name}\" must be the same kind of model, with the same tuned parameters.")
            }
            Some((_, source)) if !source.search.is_grid() => {
                format!("\"{name}\" must be tuned on a regular, random or space-filling grid.")
            }
            Some((source_index, _)) => return Ok(Some(source_index)),
        };
        Err(entry.path.key("search").key("from").to_diagnostic(message))
    }

    /// The candidate that has the largest number in each dimension.
    pub fn build_largest_candidate(&self) -> Result<Candidate, Diagnostic> {
        let size = |value: &&Value| value.as_f64().unwrap_or(0.0);
        let largest = |dimension: &Dimension| match &dimension.domain {
            crate::Domain::Values(values) => {
                values.iter().max_by(|a, b| size(a).total_cmp(&size(b))).cloned().unwrap_or_default()
            }
            range => range.value_at(1.0),
        };
        self.build_candidate(self.dimensions.iter().map(largest).collect())
    }

    /// Returns the kept candidate, unless its point is one of `points` or only its index is known.
    pub fn build_missing_kept_candidate<'a>(
        &self,
        points: impl Iterator<Item = &'a Vec<Value>>,
    ) -> Result<Option<Candidate>, Diagnostic> {
        let point = self.keep.as_ref().and_then(|keep| keep.find_missing_point(points));
        point.map(|point| self.build_candidate(point)).transpose()
    }

    pub fn build_candidate(&self, point: Vec<Value>) -> Result<Candidate, Diagnostic> {
        let mut filled = self.template.clone();
        for (dimension, value) in self.dimensions.iter().zip(&point) {
            if let Some(slot) = dimension.path.find_mut(&mut filled) {
                *slot = value.clone();
            }
        }
        let workflow =
            Workflow::deserialize(&filled).map_err(|error| self.path.to_diagnostic(error.to_string()))?;
        let keys = self.kind.descriptor().schema.fields.iter().map(|field| field.key);
        let parameter_keys = keys.filter(|key| !["name", "search", "recipe"].contains(key));
        let step_parameters = self
            .dimensions
            .iter()
            .zip(&point)
            .filter(|(dimension, _)| dimension.path.starts_with(&JsonPath::from_dotted("recipe")));
        let params = parameter_keys
            .filter_map(|key| Some((key.to_owned(), filled.get(key)?.clone())))
            .chain(step_parameters.map(|(dimension, value)| (dimension.name.clone(), value.clone())))
            .collect();
        Ok(Candidate { point, params, workflow })
    }

    /// Returns the errors that involve more than one field of this model.
    pub(crate) fn find_conflicts(&self) -> Vec<Diagnostic> {
        let mut diagnostics = Vec::new();
        if self.name.trim().is_empty() {
            diagnostics.push(self.path.key("name").to_diagnostic("Enter a name for this model."));
        }
        if let Search::Race { size: Some(_), levels: Some(_), .. } = self.search {
            let message =
                "Set either the levels of a regular grid or the number of candidates, but not both.";
            diagnostics.push(self.path.key("search").key("levels").to_diagnostic(message));
        }
        let length = |key: &str| self.template[key].as_array().map(Vec::len);
        for (key, noun) in [("dropout", "rates"), ("activation", "activations")] {
            if let Some((depth, given)) = length("hidden_units").or(length("units")).zip(length(key))
                && given != depth
                && given != 1
            {
                let message = format!(
                    "There are {given} {noun} for {}. Give one value for all layers, or one for each layer.",
                    crate::text::pluralize(depth, "layer")
                );
                diagnostics.push(self.path.key(key).to_diagnostic(message));
            }
        }
        diagnostics
    }
}
