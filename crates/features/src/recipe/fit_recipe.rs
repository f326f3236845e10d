//! Fits the steps of a recipe in turn, and then the implicit steps that the model's encoding needs.

use holdout_dataset::{FitWarning, FitWarnings};
use holdout_spec::{Diagnostic, FeatureEncoding, JsonPath, Selection, Step, StepKind};
use holdout_stats::{Moments, find_mode};
use itertools::Itertools;
use serde::{Deserialize, Serialize};

use super::fitted_step::{FittedStep, StepOperation};
use super::levels::Recoding;
use super::matrix::FeatureMatrix;
use super::pca_cache::PcaCache;
use super::training_data::TrainingData;
use crate::dataset::FeatureType;

/// The steps of a recipe, and their path in the experiment.
#[derive(Clone, Copy)]
pub struct Recipe<'a> {
    pub steps: &'a [Step],
    pub path: &'a JsonPath,
    pub pca_cache: &'a PcaCache,
}

/// Model files store this type, so its serialised form and that of its steps are a stored format.
#[derive(Default, Serialize, Deserialize)]
pub struct FittedRecipe {
    steps: Vec<LocatedStep>,
}

#[derive(Serialize, Deserialize)]
struct LocatedStep {
    step: FittedStep,
    /// Whether the encoding needs it, and the experiment does not list it.
    is_implicit: bool,
    /// Where in the experiment its errors are reported.
    #[serde(skip)]
    path: JsonPath,
}

impl Recipe<'_> {
    /// Fits the recipe on `training`, which it transforms.
    pub fn fit(
        &self,
        training: &mut TrainingData,
        encoding: FeatureEncoding,
        warnings: &mut FitWarnings,
    ) -> Result<FittedRecipe, Diagnostic> {
        let mut fitted = FittedRecipe::default();
        let mut append =
            |training: &mut TrainingData, step: Result<FittedStep, Diagnostic>, index: Option<usize>| {
                let path = index.map_or_else(|| self.path.clone(), |index| self.path.index(index));
                let step = step.map_err(|diagnostic| diagnostic.with_parent(&path))?;
                step.record_warnings(&training.matrix, index.is_none(), warnings);
                step.apply_to_training(training).map_err(|diagnostic| diagnostic.with_parent(&path))?;
                // Downsampling affects only the training rows.
                if !matches!(step.operation, StepOperation::Keep(_)) {
                    fitted.steps.push(LocatedStep { step, is_implicit: index.is_none(), path });
                }
                Ok::<_, Diagnostic>(())
            };
        for (index, step) in self.steps.iter().enumerate() {
            let step = FittedStep::fit(step, training, self.pca_cache);
            append(training, step, Some(index))?;
        }

        let features = &training.matrix.features;
        if encoding == FeatureEncoding::Native {
            let categories = features.iter().enumerate().filter(|(_, feature)| !feature.levels().is_empty());
            let (columns, recodings) =
                categories.map(|(index, feature)| (index, Recoding::fit_unseen(feature))).unzip();
            append(training, Ok(FittedStep { columns, operation: StepOperation::Recode(recodings) }), None)?;
            return Ok(fitted);
        }
        let categories = features
            .iter()
            .positions(|feature| matches!(feature.feature_type, FeatureType::Category(_)))
            .collect_vec();
        if !categories.is_empty() {
            let imputation = FittedStep::fit_imputation(&categories, training, find_mode);
            append(training, Ok(imputation), None)?;
            let step = Step { columns: Selection::All, action: StepKind::Dummy { one_hot: false } };
            let dummies = FittedStep::fit(&step, training, self.pca_cache);
            append(training, dummies, None)?;
        }
        let columns = (0..training.matrix.features.len()).collect_vec();
        let imputation =
            FittedStep::fit_imputation(&columns, training, |values| Some(Moments::from_values(values).mean));
        append(training, Ok(imputation), None)?;
        if columns.is_empty() {
            warnings.entry(FitWarning::NoFeatures).or_default();
        }
        Ok(fitted)
    }
}

impl FittedRecipe {
    /// `matrix` must have the features that the recipe was fitted on, in the same order.
    pub fn transform(
        &self,
        matrix: &mut FeatureMatrix,
        warnings: &mut FitWarnings,
    ) -> Result<(), Diagnostic> {
        self.steps.iter().try_for_each(|LocatedStep { step, is_implicit, path }| {
            step.record_warnings(matrix, *is_implicit, warnings);
            step.apply(matrix).map_err(|diagnostic| diagnostic.with_parent(path))
        })
    }
}

impl FittedStep {
    /// Applies the step to the rows that it was fitted on.
    pub(super) fn apply_to_training(&self, training: &mut TrainingData) -> Result<(), Diagnostic> {
        if let StepOperation::Keep(positions) = &self.operation {
            training.retain_rows(positions);
        }
        training
            .before_downsampling
            .iter_mut()
            .chain([&mut training.matrix])
            .try_for_each(|matrix| self.apply(matrix))
    }
}
