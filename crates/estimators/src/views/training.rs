//! The rows that a model is fitted on.

use std::borrow::Cow;

use holdout_codec::hash_value;
use holdout_dataset::{FitWarning, FitWarnings, Fold, FoldOrdering, Rows};
use holdout_features::{
    Coverage, Dataset, FeatureMatrix, FeatureType, FittedRecipe, PcaCache, Recipe, TrainingData,
};
use holdout_models::tree::Feature;
use holdout_protocol::{FitError, ForestShard};
use holdout_spec::{Classes, Device, Diagnostic, JsonPath, Transform, Workflow};

use super::{PredictionView, SequenceIndex, SeriesView, ValidationSplit, get_encoding, get_sequence_length};

/// What a fit depends on besides its workflow and its rows.
#[derive(Clone, Copy)]
pub struct FitSettings {
    pub seed: u64,
    /// Whether early stopping purges the rows before its validation rows.
    pub is_purged: bool,
    pub device: Device,
    pub shard: ForestShard,
}

/// A dataset as one workflow reads it.
pub struct WorkflowInput<'a> {
    workflow: &'a Workflow,
    dataset: Cow<'a, Dataset>,
}

pub struct TrainingView<'a> {
    /// The features after the recipe, and the transformed target.
    pub data: TrainingData<'a>,
    pub classes: Option<&'a Classes>,
    pub settings: FitSettings,
    pub collects_diagnostics: bool,
    /// Whether the assessment rows follow the training rows in time, without random assignment.
    pub is_ordered: bool,
    /// For a sequence model, the sequence that ends at each row of `data.get_all_rows()`.
    pub sequences: Option<PredictionView<'a>>,
    dataset: &'a Dataset,
    rows: Rows,
    /// The first row that the fit forecasts from.
    origin_row: usize,
}

impl<'a> WorkflowInput<'a> {
    pub fn new(workflow: &'a Workflow, dataset: &'a Dataset, warnings: &mut FitWarnings) -> Self {
        let mut input = Cow::Borrowed(dataset);
        if get_encoding(&workflow.model).is_some() {
            for carried in dataset.list_carried(&workflow.recipe) {
                let name = dataset.names[carried.feature].to_string();
                warnings.entry(FitWarning::CarriedForward).or_default().insert(name);
            }
            input = dataset.prepare_for_recipe(&workflow.recipe);
        }
        if get_sequence_length(&workflow.model) > 1 {
            input = Cow::Owned(input.with_skipped_periods().into_owned());
        }
        Self { workflow, dataset: input }
    }

    /// Returns `rows` before the recipe.
    pub fn select_rows(&self, rows: &Rows) -> PredictionView<'_> {
        let model = &self.workflow.model;
        PredictionView::from_dataset(
            &self.dataset,
            rows,
            get_sequence_length(model),
            get_encoding(model).is_some(),
        )
    }

    /// Returns the targets of `rows` after the workflow's transform.
    pub fn transform_targets(&self, rows: &Rows) -> Cow<'_, [f64]> {
        let (dataset, transform) = (&self.dataset, self.workflow.transform);
        let mut targets = rows.select_values(&dataset.metadata.target);
        if transform != Transform::None {
            for (target, row) in targets.to_mut().iter_mut().zip(rows.iter()) {
                *target = transform.apply(*target, dataset.get_latest_target(row));
            }
        }
        targets
    }

    /// Fits the recipe on the training rows of `fold`.
    pub fn fit_recipe(
        &self,
        fold: &Fold,
        (recipe_path, pca_cache): (&JsonPath, &PcaCache),
        settings: FitSettings,
        coverage: Coverage,
        warnings: &mut FitWarnings,
    ) -> Result<(TrainingView<'_>, FittedRecipe), Diagnostic> {
        let (dataset, model) = (&*self.dataset, &self.workflow.model);
        let encoding = get_encoding(model);
        let features = match encoding {
            Some(_) => FeatureMatrix::new(dataset, &fold.train),
            None => FeatureMatrix::without_features(&fold.train),
        };
        let mut data =
            TrainingData::new(features, self.transform_targets(&fold.train), settings.seed, coverage);
        let recipe = Recipe { steps: &self.workflow.recipe, path: recipe_path, pca_cache };
        let recipe = encoding.map(|encoding| recipe.fit(&mut data, encoding, warnings)).transpose()?;
        let recipe = recipe.unwrap_or_default();
        let sequences = (get_sequence_length(model) > 1)
            .then(|| self.select_rows(&fold.train).apply_recipe(&recipe, warnings))
            .transpose()?;
        let view = TrainingView {
            data,
            classes: dataset.metadata.classes.as_ref(),
            settings,
            collects_diagnostics: false,
            is_ordered: fold.ordering == FoldOrdering::Chronological,
            sequences,
            dataset,
            rows: fold.train.clone(),
            origin_row: fold.assess.get_row(0),
        };
        Ok((view, recipe))
    }
}

impl<'a> TrainingView<'a> {
    /// The rows to fit on, after any downsampling.
    pub fn features(&self) -> &FeatureMatrix<'a> {
        &self.data.matrix
    }

    /// Lists the features for an algorithm that reads categories and missing values as they are.
    pub fn list_native_features(&self) -> Vec<Feature<'_>> {
        let features = self.features().features.iter();
        features
            .map(|feature| Feature {
                values: &feature.values,
                is_category: matches!(feature.feature_type, FeatureType::Category(_)),
            })
            .collect()
    }

    pub fn target(&self) -> &[f64] {
        &self.data.target
    }

    pub fn class_count(&self) -> Option<usize> {
        self.classes.map(|classes| classes.names.len())
    }

    pub fn output_count(&self) -> usize {
        self.class_count().unwrap_or(1)
    }

    pub fn is_tabular(&self) -> bool {
        self.dataset.metadata.is_tabular()
    }

    pub fn horizon(&self) -> usize {
        self.dataset.metadata.horizon
    }

    /// Derives a seed from the experiment's seed and the training rows.
    pub fn derive_seed(&self) -> u64 {
        hash_value(&(self.settings.seed, &self.rows))
    }

    /// Returns the training origins, and the history up to the first origin that the fit forecasts from.
    pub fn get_series(&self) -> Result<SeriesView<'a>, FitError> {
        SeriesView::new(self.dataset, &self.rows, Some(self.origin_row)).ok_or(FitError::NeedsDatasetRows)
    }

    /// Returns the first period of a rolling training window, or 0 for an expanding one.
    pub fn get_window_start(&self) -> usize {
        match self.rows.span().start {
            0 => 0,
            first_row => self.dataset.origins[first_row],
        }
    }

    /// Returns the dataset rows to fit on whose sequences of `sequence_length` rows need no padding.
    pub fn list_complete_rows(&self, sequence_length: usize) -> Rows {
        let index = SequenceIndex::new(&self.dataset.origins, sequence_length);
        self.features().rows().iter().filter(|&row| index.is_complete(row)).collect()
    }

    /// Holds out `fraction` of the non-empty `rows` for early stopping.
    pub fn split_validation(&self, rows: &Rows, fraction: f64) -> ValidationSplit {
        ValidationSplit::new(
            rows,
            fraction,
            &self.dataset.metadata,
            self.settings.seed,
            self.settings.is_purged,
        )
    }
}
