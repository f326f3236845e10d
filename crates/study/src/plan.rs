use std::sync::Arc;

use holdout_dataset::{DatasetMetadata, DatasetRequest, Folds, PreviewRequest, RecipeStepPreview};
use holdout_spec::schema::TaskType;
use holdout_spec::{
    Aggregate, Candidate, Diagnostic, Experiment, JsonPath, KeptCandidate, ModelParams, ModelSpec, Segment,
    Workflow,
};
use itertools::Itertools;

use crate::search::SearchSpace;
use crate::search::grid::{generate_all_candidates, generate_candidates};

/// An experiment resolved against its data: all rows, folds and initial candidates are known, and nothing is fitted
/// yet.
#[derive(Clone, Debug)]
pub struct ExperimentPlan {
    pub experiment: Experiment,
    /// By model.
    pub candidates: Vec<Vec<Candidate>>,
    pub dataset: DatasetRequest,
    pub metadata: Arc<DatasetMetadata>,
    pub folds: Folds,
    /// This plan is for the shortest horizon. These are the plans for the others.
    pub other_horizons: Vec<Arc<ExperimentPlan>>,
}

impl ExperimentPlan {
    /// `load_metadata` runs the request for the dataset of each horizon.
    pub async fn new(
        experiment: Experiment,
        table: u64,
        load_metadata: impl AsyncFn(DatasetRequest) -> Result<Arc<DatasetMetadata>, Diagnostic>,
    ) -> Result<Self, Diagnostic> {
        let candidates = generate_all_candidates(&experiment)?;
        let mut experiment = experiment;
        if experiment.has_default_table_split()
            && let Some(subjects) =
                &load_metadata(DatasetRequest::new(table, &experiment, 1, &candidates)).await?.subjects
        {
            experiment = experiment.with_groups(&subjects.column, subjects.count)?;
        }
        let mut studies = Vec::new();
        for &horizon in &experiment.dataset.target.horizons {
            let dataset = DatasetRequest::new(table, &experiment, horizon, &candidates);
            let metadata = load_metadata(dataset.clone()).await?;
            let experiment = experiment.resolve_defaults(metadata.classes.is_some())?;
            let candidates = if metadata.classes.is_some() {
                generate_all_candidates(&experiment)?
            } else {
                candidates.clone()
            };
            let folds = Folds::new(&experiment, &metadata)?;
            let mut study =
                Self { experiment, candidates, dataset, metadata, folds, other_horizons: Vec::new() };
            study.resolve_candidates(&[])?;
            study.check_platform_memory()?;
            studies.push(study);
        }
        studies.iter().try_for_each(Self::check_transforms)?;
        let shortest = studies.remove(0);
        Ok(Self { other_horizons: studies.into_iter().map(Arc::new).collect(), ..shortest })
    }

    /// Ends each range that runs up to `"features"` at the feature count after the model's recipe. Until this is
    /// called, such a range ends at the count before the recipe. `preview` runs a request.
    pub async fn resolve_feature_ranges(
        mut self,
        preview: impl AsyncFn(PreviewRequest) -> Result<Vec<RecipeStepPreview>, Diagnostic>,
    ) -> Result<Self, Diagnostic> {
        let mut widths = vec![Vec::new(); self.candidates.len()];
        for (entry, widths) in self.experiment.models.iter().zip(&mut widths) {
            if !entry.dimensions.iter().any(|dimension| dimension.ends_at_features) {
                continue;
            }
            let task = PreviewRequest {
                dataset: self.dataset.clone(),
                recipe: entry.build_largest_candidate()?.workflow.recipe,
                recipe_path: entry.recipe_path.clone(),
                train: self.folds.test[0].train.clone(),
                seed: self.experiment.seed,
            };
            // The run reports a recipe that fails.
            if !task.recipe.is_empty() {
                *widths = preview(task).await.iter().flatten().map(|stage| stage.names.len()).collect();
            }
        }
        if widths.iter().any(|step_widths| !step_widths.is_empty()) {
            self.resolve_candidates(&widths)?;
            self.other_horizons
                .iter_mut()
                .try_for_each(|plan| Arc::make_mut(plan).resolve_candidates(&widths))?;
        }
        Ok(self)
    }

    /// Generates the candidates that depend on the data or on another model. `widths` holds, by model, the feature
    /// count before each step and after the last, where it is known.
    fn resolve_candidates(&mut self, widths: &[Vec<usize>]) -> Result<(), Diagnostic> {
        for (model, entry) in self.experiment.models.iter_mut().enumerate() {
            let widths = widths.get(model).map_or(&[][..], Vec::as_slice);
            for dimension in &mut entry.dimensions {
                let width = match &dimension.path.0[..] {
                    [Segment::Key(key), Segment::Index(step), ..] if key == "recipe" => widths.get(*step),
                    _ => widths.last(),
                };
                dimension.resolve_feature_range(width.copied().unwrap_or(self.metadata.features.len()));
            }
            if entry.dimensions.iter().any(|dimension| dimension.ends_at_features) {
                self.candidates[model] = generate_candidates(entry, self.experiment.seed)?;
            }
        }
        for (model, entry) in self.experiment.models.iter().enumerate() {
            if let Some(source) = entry.start_from {
                self.candidates[model] = self.filter_inherited_candidates(entry, source)?;
            }
            let max_candidates = self.candidates[model].len() + entry.search.max_iterations();
            if matches!(entry.keep, Some(KeptCandidate::Index(index)) if index >= max_candidates) {
                let message = format!("The last candidate is number {max_candidates}.");
                return Err(entry.path.key("search").key("keep").to_diagnostic(message));
            }
        }
        Ok(())
    }

    /// Returns the candidates of the model `source` that lie within the ranges of `entry`.
    fn filter_inherited_candidates(
        &self,
        entry: &ModelSpec,
        source: usize,
    ) -> Result<Vec<Candidate>, Diagnostic> {
        let space = SearchSpace::from_dimensions(&entry.dimensions);
        let points = self.candidates[source].iter().map(|candidate| candidate.point.clone());
        let within = points.filter(|point| space.to_position(point).is_some());
        let inherited: Vec<_> = within.map(|point| entry.build_candidate(point)).try_collect()?;
        let message = "None of that model's candidates is within this model's tuning ranges.";
        if inherited.is_empty() {
            Err(entry.path.key("search").key("from").to_diagnostic(message))
        } else {
            Ok(inherited)
        }
    }

    pub fn list_workflows(&self, model: usize) -> Vec<Workflow> {
        self.candidates[model].iter().map(|candidate| candidate.workflow.clone()).collect()
    }

    /// Creates a request that previews the shared recipe on the first test fit's rows, with the parameters of the
    /// first model that uses it.
    pub fn create_shared_preview_request(&self) -> Option<PreviewRequest> {
        let recipe_path = JsonPath::from_dotted("recipe");
        let model = self.experiment.models.iter().position(|entry| entry.recipe_path == recipe_path)?;
        Some(self.create_preview_request(model))
    }

    /// Creates a request that previews the recipe of a model's first candidate on the first test fit's rows.
    pub fn create_preview_request(&self, model: usize) -> PreviewRequest {
        PreviewRequest {
            dataset: self.dataset.clone(),
            recipe: self.candidates[model][0].workflow.recipe.clone(),
            recipe_path: self.experiment.models[model].recipe_path.clone(),
            train: self.folds.test[0].train.clone(),
            seed: self.experiment.seed,
        }
    }

    pub fn get_model(&self, model: usize) -> &ModelParams {
        &self.candidates[model][0].workflow.model
    }

    /// Whether a series model's steps are values of the target, and not parts of a sum or a mean.
    pub fn has_steps(&self) -> bool {
        self.experiment.dataset.target.aggregate == Aggregate::Last
            && !self.metadata.is_tabular()
            && self.metadata.classes.is_none()
    }

    pub fn get_task_type(&self) -> TaskType {
        TaskType {
            is_series: !self.metadata.is_tabular(),
            has_classes: Some(self.metadata.classes.is_some()),
        }
    }

    /// Whether a series is resampled at random.
    pub fn has_leaky_resampling(&self) -> bool {
        !self.metadata.is_tabular()
            && matches!(self.experiment.resampling, Some(holdout_spec::Resampling::Vfold { .. }))
    }

    /// Returns the runtime that serves every model of the experiment.
    pub fn get_runtime(&self) -> holdout_spec::Runtime {
        holdout_spec::Workflow::get_runtime(
            self.candidates.iter().flatten().map(|candidate| &candidate.workflow),
        )
    }

    pub fn has_networks(&self) -> bool {
        (0..self.candidates.len()).any(|model| self.supports_gpu(model))
    }

    pub fn supports_gpu(&self, model: usize) -> bool {
        self.is_network(model) || self.get_model(model).is_pretrained()
    }

    /// Whether the model with index `model`, or a member of it, is pretrained.
    pub fn is_pretrained(&self, model: usize) -> bool {
        self.get_model(model).is_pretrained()
            || self.experiment.models[model].members.iter().any(|&member| self.is_pretrained(member))
    }

    pub fn is_network(&self, model: usize) -> bool {
        matches!(self.get_model(model).descriptor().batching, holdout_spec::BatchingPolicy::Stacked)
    }
}
