//! Builds an `Experiment` from its JSON: resolves defaults and runs the cross-field checks.

use itertools::Itertools;
use serde::de::DeserializeOwned;
use serde_json::Value;

use crate::schema::TaskType;
use crate::text::format_unknown_name;
use crate::validate::Validator;
use crate::{
    Compare, DatasetSpec, Diagnostic, Experiment, ExperimentJson, JsonPath, KeptCandidate, Levels, ModelSpec,
    Resampling, Split, TargetKind,
};

const MAX_HORIZONS: usize = 60;

impl ExperimentJson {
    /// The same document with every default written out.
    pub fn with_defaults(&self) -> Self {
        let mut root = self.0.clone();
        Validator::validate_root(&mut root);
        Self(root)
    }

    /// Whether the documents differ at most in their titles, and in which defaults they write out.
    pub fn has_same_settings(&self, other: &Self) -> bool {
        let normalize = |document: &Self| {
            let mut document = document.with_defaults();
            document.set(&JsonPath::from_dotted("title"), None);
            document
        };
        normalize(self) == normalize(other)
    }

    /// With defaults filled in so that a control can edit them. `metrics` stays absent, because its default depends
    /// on the data.
    pub fn with_control_defaults(&self) -> Self {
        let (mut filled, metrics) = (self.with_defaults(), JsonPath::from_dotted("metrics"));
        filled.set(&metrics, self.get(&metrics).cloned());
        filled
    }

    /// Returns the experiment, or every error that can be found without the data.
    pub fn validate(&self) -> Result<Experiment, Vec<Diagnostic>> {
        self.validate_for_task(TaskType::from_json(&self.0))
    }

    pub(crate) fn validate_for_task(&self, task_type: TaskType) -> Result<Experiment, Vec<Diagnostic>> {
        let mut root = self.0.clone();
        let Validator { diagnostics, dimensions } = Validator::validate_root(&mut root);
        let diagnostics = if diagnostics.is_empty() {
            crate::compatibility::find_incompatible_parts(&root, task_type)
        } else {
            diagnostics
        };
        if !diagnostics.is_empty() {
            return Err(diagnostics);
        }
        let count = root["models"].as_array().map_or(0, Vec::len);
        let models = (0..count).map(|index| ModelSpec::new(&root, index, &dimensions)).try_collect();
        let experiment = models
            .and_then(|models| build_experiment(self, &root, models))
            .map_err(|diagnostic| vec![diagnostic])?;
        let diagnostics = find_conflicts(&experiment);
        if diagnostics.is_empty() { Ok(experiment) } else { Err(diagnostics) }
    }
}

fn build_experiment(
    document: &ExperimentJson,
    root: &Value,
    mut models: Vec<ModelSpec>,
) -> Result<Experiment, Diagnostic> {
    fn deserialize_value<T: DeserializeOwned>(value: &Value) -> Result<T, Diagnostic> {
        T::deserialize(value).map_err(|error| Diagnostic::from_message(error.to_string()))
    }
    let mut compare: Compare = deserialize_value(&root["compare"])?;
    if root["compare"].get("baselines").is_none() {
        let default_baselines = models.iter().filter(|entry| entry.kind.capabilities().is_default_baseline());
        compare.baselines = default_baselines.map(|entry| entry.name.clone()).collect();
    }
    compare.baselines = compare.baselines.into_iter().unique().collect();
    for index in models.iter().positions(ModelSpec::is_combination).collect_vec() {
        models[index].members = ModelSpec::resolve_members(&models, index, &compare.baselines)?;
    }
    let filled_document = ExperimentJson(root.clone());
    for index in 0..models.len() {
        models[index].keep = KeptCandidate::from_document(&filled_document, &models[index])?;
        models[index].start_from = ModelSpec::resolve_initial_grid(&models, index)?;
    }
    let mut dataset: DatasetSpec = deserialize_value(root)?;
    dataset.target.horizons = dataset.target.horizons.into_iter().sorted().dedup().collect();
    // A series of 0 and 1 is forecast as numbers, unless a model requires classes.
    if dataset.data.is_series() && models.iter().all(|entry| entry.kind.capabilities().supports_regression) {
        dataset.target.r#as.get_or_insert(TargetKind::Number);
    }
    let (split, hide_test): (Split, bool) =
        (deserialize_value(&root["split"])?, deserialize_value(&root["hide_test"])?);
    let is_tuned = models.iter().any(|entry| !entry.dimensions.is_empty());
    Ok(Experiment {
        title: deserialize_value(&root["title"])?,
        seed: deserialize_value(&root["seed"])?,
        dataset,
        resampling: deserialize_value::<Option<_>>(&root["resampling"])?
            .or((is_tuned || hide_test).then(|| Resampling::default_for(&split))),
        split,
        hide_test,
        select: deserialize_value(&root["select"])?,
        threshold: deserialize_value(&root["threshold"])?,
        uses_common_rows: root["compare"]["common_rows"] == true,
        document: document.clone(),
        metrics: deserialize_value::<Vec<_>>(&root["metrics"])?.into_iter().unique().collect(),
        models,
        compare,
    })
}

/// Returns the errors that involve more than one field.
fn find_conflicts(experiment: &Experiment) -> Vec<Diagnostic> {
    let mut diagnostics = experiment.models.iter().flat_map(ModelSpec::find_conflicts).collect_vec();
    let names = || experiment.models.iter().map(|entry| entry.name.as_str());
    if experiment.models.is_empty() {
        diagnostics.push(JsonPath::from_dotted("models").to_diagnostic("Add at least one model."));
    }
    for entry in
        experiment.models.iter().filter(|entry| names().filter(|name| *name == entry.name).count() > 1)
    {
        diagnostics.push(entry.path.key("name").to_diagnostic(format!(
            "Another model is also called \"{}\". Give each model a different name.",
            entry.name
        )));
    }
    for entry in &experiment.models {
        let target = experiment.dataset.target.column.as_str();
        for key in ["past_covariates", "known_covariates"] {
            if entry.template[key].as_array().is_some_and(|names| names.iter().any(|name| name == target)) {
                diagnostics
                    .push(entry.path.key(key).to_diagnostic("The target cannot be its own covariate."));
            }
        }
    }
    let Compare { baselines, nested, from, to, .. } = &experiment.compare;
    for (path, named) in [("compare.baselines", baselines), ("compare.nested", nested)] {
        let unknown = named.iter().filter(|name| !names().contains(name.as_str()));
        diagnostics.extend(unknown.map(|name| {
            JsonPath::from_dotted(path).to_diagnostic(format_unknown_name("model", name, names()))
        }));
    }
    if from.zip(*to).is_some_and(|(from, to)| from.0 > to.0) {
        diagnostics.push(
            JsonPath::from_dotted("compare.to")
                .to_diagnostic("The period ends before it starts. Choose a later end date."),
        );
    }
    if experiment.split == Split::All {
        let trained_model =
            experiment.models.iter().find(|entry| entry.kind.capabilities().needs_training_rows);
        let validation = experiment.resampling.as_ref().map(|_| "Validation".to_owned());
        diagnostics.extend(trained_model.map(|entry| format!("\"{}\"", entry.name)).or(validation).map(
            |subject| {
                let message = format!(
                    "{subject} needs a training set, but every row is in the test set. Hold out only some of the rows."
                );
                JsonPath::from_dotted("split.kind").to_diagnostic(message)
            },
        ));
    }
    if let Some(Resampling::Rolling { window: Some(_), initial: Some(_), .. }) = experiment.resampling {
        let message = "A window is either rolling or expanding. Set the initial window or the training window, but not both.";
        diagnostics.push(JsonPath::from_dotted("resampling.initial").to_diagnostic(message));
    }
    if let Some(Resampling::Nested { .. }) = experiment.resampling {
        let message = "This search would learn from the outer folds, which nested cross-validation reserves for \
         evaluation. Use a grid search or ordinary cross-validation.";
        let adaptive = experiment.models.iter().filter(|entry| !entry.search.is_grid());
        diagnostics.extend(adaptive.map(|entry| entry.path.key("search").key("kind").to_diagnostic(message)));
    }
    if experiment.dataset.target.horizons.len() > MAX_HORIZONS {
        diagnostics.push(
            JsonPath::from_dotted("target.horizon")
                .to_diagnostic(format!("Choose at most {MAX_HORIZONS} horizons.")),
        );
    }
    if experiment.dataset.target.levels.0.len() > Levels::MAX_COUNT {
        let message = format!("Choose at most {} levels.", Levels::MAX_COUNT);
        diagnostics.push(JsonPath::from_dotted("target.levels").to_diagnostic(message));
    }
    if experiment.dataset.target.multiply == 0.0 {
        diagnostics.push(
            JsonPath::from_dotted("target.multiply")
                .to_diagnostic("Multiplying by 0 leaves nothing to forecast. Enter another number."),
        );
    }
    diagnostics
}
