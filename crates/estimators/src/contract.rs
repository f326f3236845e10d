//! The contract that every model implements. An [`Estimator`] fits candidates on a [`TrainingView`], and each fit
//! is a [`Predictor`] of a [`PredictionView`].

use futures::future::LocalBoxFuture;
use holdout_dataset::{FitWarning, FitWarnings};
use holdout_models::linear::SolverWarning;
use holdout_protocol::{FitDiagnostics, FitError};
use holdout_spec::ModelParams;

use crate::fitted_model::FittedModel;
use crate::host::DynHost;
use crate::predictions::Predictions;
use crate::views::{EvaluationView, FoldView, PredictionView, TrainingView};

/// One result for each candidate, in order. The outer error fails all of them.
pub type BatchResult<T> = Result<Vec<Result<T, FitError>>, FitError>;

/// Receives a fold's index and the predictions of its assessment rows. Folds arrive in order.
pub type PredictionSink<'a> = dyn FnMut(usize, BatchResult<Predictions>) + 'a;

/// Fits candidates of one kind of model. An instance sees the folds of one request in order, so it can keep warm
/// starts.
///
/// Only [`Self::fit_batch`] is required. An override of another method must give the same predictions.
pub trait Estimator {
    fn fit_batch(
        &mut self,
        candidates: &[&ModelParams],
        training: &TrainingView,
        report: &mut FitReport,
    ) -> BatchResult<FittedModel>;

    /// Override it if candidates can share the work of predicting, or if fits are too large to keep.
    fn fit_predict_fold(
        &mut self,
        candidates: &[&ModelParams],
        fold: &FoldView,
        report: &mut FitReport,
    ) -> BatchResult<Predictions> {
        let models = self.fit_batch(candidates, &fold.training, report)?;
        Ok(models.into_iter().map(|model| model?.as_predictor().predict(&fold.input)).collect())
    }

    /// Override it to train on several folds at once. `folds` applies the recipe as it is iterated.
    fn fit_predict<'a>(
        &'a mut self,
        candidates: &'a [&ModelParams],
        folds: &'a mut dyn Iterator<Item = FoldView<'_>>,
        _host: &'a dyn DynHost,
        report: &'a mut FitReport,
        sink: &'a mut PredictionSink,
    ) -> LocalBoxFuture<'a, ()> {
        Box::pin(async move {
            for (fold_index, fold) in folds.enumerate() {
                sink(fold_index, self.fit_predict_fold(candidates, &fold, report));
            }
        })
    }
}

/// A fitted model.
pub trait Predictor {
    /// Predicts on the scale of the training target, with the probability of every class in classification.
    fn predict(&self, input: &PredictionView) -> Result<Predictions, FitError>;

    /// Whether it stores training rows, which a model file then discloses.
    fn holds_training_rows(&self) -> bool {
        false
    }
}

type DeferredDiagnostics = Box<dyn FnOnce(&EvaluationView, &mut FitDiagnostics)>;

/// What an estimator reports besides its fits. It sets the diagnostics of its first candidate, and only if
/// [`TrainingView::collects_diagnostics`] is true.
#[derive(Default)]
pub struct FitReport {
    pub warnings: FitWarnings,
    pub diagnostics: FitDiagnostics,
    /// The predictions of all the training rows.
    pub fitted_values: Option<Predictions>,
    /// Adds the diagnostics that need observations after the origin. It runs once the predictions are final.
    pub deferred: Option<DeferredDiagnostics>,
    /// The GPU was requested, and training fell back to the CPU.
    pub fell_back: bool,
}

impl FitReport {
    pub fn add_solver_warning(&mut self, warning: Option<&SolverWarning>, training: &TrainingView) {
        let (warning, feature_indices): (_, &[usize]) = match warning {
            None => return,
            Some(SolverWarning::Collinear(features)) => (FitWarning::Collinear, features),
            Some(SolverWarning::Separated(features)) => (FitWarning::Separated, features),
            Some(SolverWarning::Underdetermined) => (FitWarning::Underdetermined, &[]),
            Some(SolverWarning::NotConverged) => (FitWarning::NotConverged, &[]),
        };
        let names = feature_indices.iter().map(|&index| training.features().features[index].name.to_string());
        self.warnings.entry(warning).or_default().extend(names);
    }
}

/// Extracts the parameters of one `ModelParams` variant from candidates that are all of that variant.
macro_rules! select_params {
    ($candidates:expr, $variant:path) => {
        Vec::from_iter($candidates.iter().map(|candidate| match candidate {
            $variant(params) => params,
            _ => unreachable!("the candidates of a batch are of one kind"),
        }))
    };
}
pub(crate) use select_params;
