//! The terms that a lasso selected in each of its refits.

use std::cmp::Reverse;

use holdout_protocol::explain::{SelectedTerm, Selection};
use holdout_spec::{Diagnostic, ModelParams};
use indexmap::IndexMap;
use itertools::Itertools;

use super::context::Explainer;
use crate::ensemble::create_fit_settings;
use crate::workflow::FittedWorkflow;

fn has_l1_penalty(model: &ModelParams) -> bool {
    matches!(model, ModelParams::Linear(params) | ModelParams::Logistic(params) if params.penalty * params.mixture > 0.0)
}

impl Explainer<'_> {
    pub(super) fn compute_selection(&self) -> Result<Selection, Diagnostic> {
        let (folds, dataset) = (&self.request.folds, self.dataset);
        let member = self.get_single_member().filter(|member| has_l1_penalty(&member.workflow.model));
        let member = member
            .ok_or_else(|| Diagnostic::from_message("Only the lasso and the elastic net drop features."))?;
        if dataset.metadata.is_tabular() || self.request.basis.total_fits < 2 {
            return Err(Diagnostic::from_message(
                "This model is fitted only once. To see how its selected features change over time, \
                 refit it during the test period of a time series.",
            ));
        }
        let (mut terms, mut offered) = (IndexMap::<String, Vec<f64>>::new(), 0);
        let settings = create_fit_settings(&self.request.model);
        for (index, fold) in folds.iter().enumerate() {
            let (_, diagnostics) =
                FittedWorkflow::fit(member, dataset, fold, self.pca_cache, settings, true)?;
            let slopes = diagnostics.coefficients.into_iter();
            let slopes = slopes
                .filter_map(|(name, term)| Some((name, term.estimate * term.feature_std_dev?)))
                .collect_vec();
            offered = offered.max(slopes.len());
            for (name, slope) in slopes.into_iter().filter(|&(_, slope)| slope != 0.0) {
                terms.entry(name).or_insert_with(|| vec![0.0; folds.len()])[index] = slope;
            }
            (self.report_progress)((index + 1) as f64 / folds.len() as f64);
        }
        let sum_magnitudes =
            |term: &SelectedTerm| term.coefficients.iter().map(|slope| slope.abs()).sum::<f64>();
        let terms = terms
            .into_iter()
            .map(|(name, coefficients)| SelectedTerm { name, coefficients })
            .sorted_by(|first, second| sum_magnitudes(second).total_cmp(&sum_magnitudes(first)))
            .sorted_by_key(|term| Reverse(term.count_selections()));
        let origins = folds.iter().map(|fold| dataset.origins[fold.assess.get_row(0)]);
        Ok(Selection {
            basis: self.sample_folds(usize::MAX).1,
            times: origins
                .map(|origin| dataset.metadata.get_date(origin + dataset.metadata.horizon))
                .collect(),
            offered,
            terms: terms.collect(),
        })
    }
}
