//! A recipe and a model that were fitted together.

use std::sync::Arc;

use holdout_dataset::{FitWarnings, Fold, Rows};
use holdout_features::{Coverage, Dataset, FittedRecipe, PcaCache};
use holdout_protocol::{FitDiagnostics, FitError, Member};
use holdout_spec::{Classes, Diagnostic, Workflow};
use serde::{Deserialize, Serialize};

use crate::adapters::create_estimator;
use crate::contract::FitReport;
use crate::fitted_model::FittedModel;
use crate::predictions::Predictions;
use crate::views::{FitSettings, PredictionView, WorkflowInput, get_encoding, get_sequence_length};

/// Predicts any rows that have the features of its dataset. A fit depends only on its training rows and the seed,
/// so on the CPU this is the same model that the run tested.
#[derive(Serialize, Deserialize)]
pub struct FittedWorkflow {
    /// The steps, the target's transform and the model's parameters.
    pub spec: Workflow,
    /// The features before the recipe. Empty if the model reads none.
    feature_names: Vec<Arc<str>>,
    classes: Option<Classes>,
    pub recipe: FittedRecipe,
    pub model: FittedModel,
}

impl FittedWorkflow {
    /// Fits `member` on the training rows of `fold`. The diagnostics are empty unless `collects_diagnostics`.
    pub fn fit(
        member: &Member,
        dataset: &Dataset,
        fold: &Fold,
        pca_cache: &PcaCache,
        settings: FitSettings,
        collects_diagnostics: bool,
    ) -> Result<(Self, FitDiagnostics), Diagnostic> {
        let (spec, mut report) = (&member.workflow, FitReport::default());
        let input = WorkflowInput::new(spec, dataset, &mut report.warnings);
        let context = (&member.recipe_path, pca_cache);
        let (mut training, recipe) =
            input.fit_recipe(fold, context, settings, Coverage::AnyRows, &mut report.warnings)?;
        training.collects_diagnostics = collects_diagnostics;
        let models = create_estimator(&spec.model).fit_batch(&[&spec.model], &training, &mut report);
        let workflow = Self {
            spec: spec.clone(),
            feature_names: get_encoding(&spec.model).map_or_else(Vec::new, |_| dataset.names.clone()),
            classes: dataset.metadata.classes.clone(),
            recipe,
            model: models.and_then(|mut models| models.remove(0)).map_err(convert_fit_error)?,
        };
        Ok((workflow, report.diagnostics))
    }

    pub fn uses_features(&self) -> bool {
        get_encoding(&self.spec.model).is_some()
    }

    pub fn sequence_length(&self) -> usize {
        get_sequence_length(&self.spec.model)
    }

    /// Predicts `input`, whose features have not passed through the recipe, on the target's original scale.
    pub fn predict(&self, input: PredictionView) -> Result<Predictions, Diagnostic> {
        let input = input.apply_recipe(&self.recipe, &mut FitWarnings::new())?;
        let predictions = self.model.as_predictor().predict(&input).map_err(convert_fit_error)?;
        predictions
            .finalise(self.classes.as_ref(), self.spec.transform, |index| input.get_latest_target(index))
            .map_err(convert_fit_error)
    }

    /// Predicts `rows` of `dataset`, which may have been built from another file. Features are matched by name.
    pub fn predict_rows(
        &self,
        dataset: &Dataset,
        rows: &Rows,
        path_stride: Option<usize>,
    ) -> Result<Predictions, Diagnostic> {
        let input = WorkflowInput::new(&self.spec, dataset, &mut FitWarnings::new());
        let mut view = input.select_rows(rows);
        view.features.reorder_features(&self.feature_names)?;
        view.path_stride = path_stride;
        self.predict(view)
    }
}

pub fn convert_fit_error(error: FitError) -> Diagnostic {
    Diagnostic::from_message(format!("The model could not predict these rows, because {error}."))
}
